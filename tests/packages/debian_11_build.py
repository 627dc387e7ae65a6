# SPDX-License-Identifier: GPL-2.0-only
"""Runs make in a chroot of Debian 11, which has the oldest compiler and libraries that we use."""

import re
from pathlib import Path

import debian_disk
from harness import CHECKOUT, cache
from harness.host import call

_TREE = CHECKOUT / "build/debian-11"
_TOOLS = ["build-essential", "pkg-config", "debhelper", "dkms", "ccache"]
# The mounts end with their namespace.
_ENTER = """set -e; sources=$1 ccache=$2; shift 2
            mount --bind "$sources" "$1/mnt"; mount --bind "$ccache" "$1/opt"
            mount -t proc proc "$1/proc"; exec chroot "$@" """


def _root() -> Path:
    libraries = re.findall(r"(\S+-dev) +build ", (CHECKOUT / "scripts/install-deps").read_text())

    def fill(folder: Path, scratch: Path) -> None:
        debian_disk.bootstrap(debian_disk.DEBIAN_11.suite, [*_TOOLS, *libraries], folder)

    return cache.entry("bullseye-root", (_TOOLS, libraries), "installing Debian 11's tools", fill)


def make(*args: str) -> Path:
    """Build in a new copy of the sources, and return its build folder."""
    ccache = cache.root() / "bullseye-ccache"
    ccache.mkdir(exist_ok=True)
    call("rm", "-rf", _TREE)
    _TREE.mkdir(parents=True)
    call("cp", "--parents", "--target-directory", _TREE,
         *call("git", "ls-files", cwd=CHECKOUT).splitlines(), cwd=CHECKOUT)
    call("unshare", "--mount", "sh", "-c", _ENTER, "sh", _TREE, ccache, _root(), "env", "-i",
         "PATH=/usr/lib/ccache:/usr/sbin:/usr/bin:/sbin:/bin", "CCACHE_DIR=/opt",
         "CCACHE_MAXSIZE=500M", "make", "-C", "/mnt", *args)
    return _TREE / "build"
