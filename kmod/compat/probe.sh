#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: probe.sh PROBES HEADER CC FLAGS...
# Writes "#define WPLAT_HAVE_<NAME> 1" to HEADER for each PROBES/<name>.c that compiles.
set -eu

probes=$1
header=$2
shift 2
set -- "$@" -fsyntax-only -Wno-error -Werror=implicit-function-declaration \
	-Werror=incompatible-pointer-types

# If nothing compiles, that is the toolchain's fault and must not read as missing features.
if ! "$@" "$probes/empty.c"; then
	echo "wplat: the compiler cannot build against these kernel headers" >&2
	exit 1
fi

# Status 1 is the compiler's "no". Any other, as when it is killed, is no answer.
# shellcheck disable=SC2016
found=$(printf '%s\0' "$probes"/*.c | grep -zv '/empty\.c$' |
	xargs -0 -n 1 -P "$(nproc)" sh -c '
		for probe; do :; done
		"$@" 2>/dev/null && echo "${probe##*/}" || [ $? = 1 ]' sh "$@")
echo "$found" | tr '[:lower:]' '[:upper:]' | sort |
	sed -n 's/\(.*\)\.C$/#define WPLAT_HAVE_\1 1/p' >"$header"
