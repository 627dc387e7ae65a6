# SPDX-License-Identifier: GPL-2.0-only
"""The tool and the workloads, built for the guest's architecture."""

from pathlib import Path

from . import cache, sysroot
from .arch import HOST, Arch
from .host import CHECKOUT, JOBS, call
from .kernels import Kernel

_SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_WORKLOADS = ("play", "probed", "wplat-client")


def cross_compiler(arch: Arch) -> list[str]:
    """The command that compiles and links a program for a guest of another architecture."""
    toolchain = sysroot.toolchain(sysroot.BOOKWORM, arch)
    return [f"{toolchain}/usr/bin/{arch.triplet}-{sysroot.BOOKWORM.compiler}",
            f"--sysroot={sysroot.foreign_root(arch)}"]


def _cross_build(arch: Arch) -> Path:
    """The Makefile always writes to build/, so it runs in a folder of links to the sources."""
    root, folder = sysroot.foreign_root(arch), CHECKOUT / "build" / arch.debian
    with cache.locked(folder):
        folder.mkdir(exist_ok=True)
        for name in ("Makefile", "dkms", "include", "tests", "user"):
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(f"../../{name}")
        call("make", JOBS, "-s", f"CC={' '.join(cross_compiler(arch))}", "CFLAGS=-O1",
             "WERROR=-Werror", "tool", *(f"build/tests/workloads/{name}" for name in _WORKLOADS),
             cwd=folder,
             env={"PKG_CONFIG_SYSROOT_DIR": str(root), "PKG_CONFIG_PATH": "",
                  "PKG_CONFIG_LIBDIR": f"{root}/usr/lib/{arch.triplet}/pkgconfig"})
    return folder


def path(kernel: Kernel) -> str:
    """A guest's PATH. One that boots from a disk has only what is installed there."""
    if kernel.root.parent == Path("/dev"):
        return _SYSTEM_PATH
    build = (CHECKOUT if kernel.arch == HOST else _cross_build(kernel.arch)) / "build"
    return f"{build}:{build}/tests/workloads:{_SYSTEM_PATH}"
