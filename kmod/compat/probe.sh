#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: probe.sh PROBES HEADER CC FLAGS...
# Writes "#define WPLAT_HAVE_<NAME>" to HEADER for each PROBES/<name>.c that compiles.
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

for probe in "$probes"/*.c; do
	if "$@" "$probe" 2>/dev/null; then
		echo "#define WPLAT_HAVE_$(basename "$probe" .c | tr '[:lower:]' '[:upper:]')"
	fi
done >"$header"
