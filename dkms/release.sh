# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What make-debs and make-rpms share.

sources=(Kbuild LICENSE Makefile README.md dkms docs include kmod systemd user)
maintainer=$(sed -n 's/^Maintainer: //p' dkms/debian/control)
# The latest commit's time makes the packages reproducible. A tarball's files all have that time.
epoch=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)}

# An outer make's variables are not meant for the package's own build.
unset MAKEFLAGS DESTDIR PREFIX
