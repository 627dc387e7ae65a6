# SPDX-License-Identifier: GPL-2.0-only
"""Programs of another Debian release, made to run on this host with no chroot."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import cache
from .arch import HOST, Arch
from .archive import open_archive, unpack
from .host import CHECKOUT

_GUEST_PROGRAMS = ["coreutils", "bash", "dash", "findutils", "grep", "kmod", "procps", "util-linux"]

# The link to the loader has the program's name, which the process then takes as its own.
_WRAPPER = """#!/bin/sh
self=$(readlink -f "$0")
root=${{self%/*}}/{root}
exec "$self.run/{name}" --argv0 "$0" \\
\t--library-path "$root/usr/lib/{triplet}:$root/lib/{triplet}" "$self.elf" "$@"
"""


@dataclass(frozen=True)
class Release:
    name: str
    compiler: str  # the package that built its kernels
    libraries: tuple[str, ...]  # what kbuild's programs link to


BULLSEYE = Release("bullseye", "gcc-10", ("libelf1",))
BOOKWORM = Release("bookworm", "gcc-12", ("libelf1",))
TRIXIE = Release("trixie-backports", "gcc-14", ("libelf1t64", "libdw1t64"))


def wrap_programs(folder: Path, root: Path, arch: Arch) -> None:
    """Make each dynamic program under `folder` use the loader and the libraries under `root`."""
    loader = root / "usr/lib" / arch.triplet / arch.loader
    if not loader.exists():
        loader = root / "lib" / arch.triplet / arch.loader
    for path in list(folder.rglob("*")):
        if path.is_symlink() or not path.is_file() or ".so" in path.name:
            continue
        with path.open("rb") as file:
            head = file.read(4096)
        if not head.startswith(b"\x7fELF") or f"/{arch.loader}\0".encode() not in head:
            continue
        wrapper = _WRAPPER
        if b"--argv0" not in loader.read_bytes():  # before glibc 2.33
            wrapper = wrapper.replace(' --argv0 "$0"', "")
        path.rename(f"{path}.elf")
        link = Path(f"{path}.run", path.name)
        link.parent.mkdir()
        link.symlink_to(os.path.relpath(loader, link.parent))
        path.write_text(wrapper.format(root=os.path.relpath(root, path.parent), name=path.name,
                                       triplet=arch.triplet))
        path.chmod(0o755)


def _make_links_relative(root: Path) -> None:
    """A cross linker follows them on the host."""
    for path in list(root.rglob("*")):
        if path.is_symlink() and (target := path.readlink()).is_absolute():
            path.unlink()
            path.symlink_to(os.path.relpath(f"{root}{target}", path.parent))


def _fetch(name: str, release: Release, packages: list[str], arch: Arch) -> Path:
    def fill(folder: Path, scratch: Path) -> None:
        with open_archive(release.name, arch) as archive:
            debs = archive.download_closure(packages, scratch)
        unpack(debs, folder)
        if arch == HOST:
            wrap_programs(folder, folder, arch)
        else:
            _make_links_relative(folder)

    return cache.entry(f"{name}-{arch.debian}", (packages, _WRAPPER),
                       f"fetching {packages[0]} from Debian {release.name}", fill)


def toolchain(release: Release, arch: Arch) -> Path:
    """A root with the compiler and the binutils for a release's kernels. They run on the host."""
    compiler = release.compiler if arch == HOST else f"{release.compiler}-{arch.triplet}"
    return _fetch(compiler, release, [compiler, *release.libraries], HOST)


def foreign_root(arch: Arch) -> Path:
    """The root of a guest that cannot run the host's programs, with the tool's libraries."""
    libraries = re.findall(r"(\S+-dev) +build ", (CHECKOUT / "scripts/install-deps").read_text())
    return _fetch("root", BOOKWORM, [*_GUEST_PROGRAMS, *libraries], arch)


def busybox(arch: Arch) -> Path:
    return _fetch("busybox", BOOKWORM, ["busybox-static"], arch) / "bin/busybox"


def recent_qemu() -> Path:
    """A root with QEMU 11.1 or later."""
    return _fetch("qemu", TRIXIE, ["qemu-system-x86", "qemu-system-arm"], HOST)


def perf(arch: Arch = HOST) -> Path:
    """A perf that has --latency. The same path runs on the host and in any guest."""
    root = _fetch("perf", TRIXIE, ["linux-perf"], arch)
    # perf puts its own folder first on its command's PATH, so nothing else may be in there.
    link = root / "alone/perf"
    link.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to("../usr/bin/perf")
    return link
