# SPDX-License-Identifier: GPL-2.0-only
"""Runs make in a chroot of Debian 11, which has the oldest compiler and libraries that we use."""

import re
from pathlib import Path

import debian_disk
from harness import CHECKOUT, cache
from harness.host import call

# The chroot's /mnt. Its compiler cache outlasts a run.
FOLDER = CHECKOUT / "build/debian-11"
_TOOLS = ["build-essential", "pkg-config", "debhelper", "dkms", "ccache"]
# The mounts end with their namespace.
_ENTER = 'mount --bind "$0" "$1/mnt" && mount -t proc proc "$1/proc" && exec chroot "$@"'


def _root() -> Path:
    libraries = re.findall(r"(\S+-dev) +build ", (CHECKOUT / "scripts/install-deps").read_text())

    def fill(folder: Path, scratch: Path) -> None:
        debian_disk.bootstrap(debian_disk.DEBIAN_11.suite, [*_TOOLS, *libraries], folder)

    return cache.entry("bullseye-root", (_TOOLS, libraries), "installing Debian 11's tools", fill)


def make(*args: str) -> Path:
    """Build in a new copy of the sources, and return its build folder."""
    tree = FOLDER / "wplat"
    call("rm", "-rf", tree)
    tree.mkdir(parents=True)
    call("cp", "--parents", "--target-directory", tree,
         *call("git", "ls-files", cwd=CHECKOUT).splitlines(), cwd=CHECKOUT)
    call("unshare", "--mount", "sh", "-c", _ENTER, FOLDER, _root(), "env", "-i",
         "PATH=/usr/lib/ccache:/usr/sbin:/usr/bin:/sbin:/bin", "CCACHE_DIR=/mnt/ccache",
         "make", "-C", "/mnt/wplat", *args)
    return tree / "build"
