# SPDX-License-Identifier: GPL-2.0-only
"""Disks with Debian, its kernel and DKMS."""

from dataclasses import dataclass
from pathlib import Path

from harness import cache
from harness.arch import HOST
from harness.archive import mirrors, open_archive
from harness.debian_kernel import DRIVERS, unpack_image
from harness.host import call
from harness.kernels import Kernel

# tiny-initramfs takes the place of initramfs-tools, which needs many minutes under emulation.
_PACKAGES = ["dkms", "tiny-initramfs", "openssl", "libcap2-bin", "man-db", "passwd",
             "linux-base", "libdw1", "libjson-c5", "libnl-genl-3-200", "libncursesw6", "libpfm4",
             "libseccomp2", "libcapstone4", "systemd"]
# So does depmod, on four thousand drivers.
_NOT_UNPACKED = "path-exclude=/lib/modules/*/kernel/drivers/[!v]*.ko*"


@dataclass(frozen=True)
class System:
    suite: str
    # By the harness's name, the end of the meta-package's. Only the first is installed.
    kernels: dict[str, str]
    packages: tuple[str, ...] = ()


DEBIAN_11 = System("bullseye", {"5.10": "amd64"})
DEBIAN_12 = System("bookworm", {"6.1": "amd64", "6.12": "6.12-amd64"}, ("pahole", "rpm"))


@dataclass(frozen=True)
class Debian:
    folder: Path

    @property
    def image(self) -> Path:
        return self.folder / "root.ext4"

    @property
    def upgrade(self) -> Path:
        """A folder with the later kernels' packages."""
        return self.folder / "upgrade"

    def kernel(self, name: str) -> Kernel:
        """It has the harness's initramfs in place of its own."""
        return Kernel(name, HOST, self.folder / name, root=Path("/dev/vda"))


def bootstrap(suite: str, packages: list[str], root: Path, *options: str) -> None:
    main, security = mirrors()
    call("mmdebstrap", "--mode=root", "--variant=apt", "--dpkgopt=force-unsafe-io", *options,
         *(f"--include={package}" for package in packages),
         "--customize-hook=: >$1/etc/apt/sources.list", suite, root,
         f"deb {main} {suite} main", f"deb {security} {suite}-security main")


def _recompress(deb: Path, folder: Path, scratch: Path) -> None:
    """Undoing xz would take an emulated CPU minutes. The contents stay as they are."""
    call("dpkg-deb", "--raw-extract", deb, scratch / deb.stem)
    call("dpkg-deb", "--root-owner-group", "-Znone", "--build", scratch / deb.stem,
         folder / deb.name)


def _fetch_kernels(system: System, folder: Path, scratch: Path) -> list[list[Path]]:
    """Each one's packages. What boots it goes in `folder`."""
    kernels = []
    with open_archive(system.suite, HOST) as archive:
        for name, flavour in system.kernels.items():
            image = archive.resolve(f"linux-image-{flavour}", "linux-image-")
            headers = image.replace("linux-image-", "linux-headers-")
            parts = archive.depends(headers, r"linux-(?:kbuild|headers)-\d")
            debs = archive.download([image], scratch)
            for parent in (folder, scratch):
                (parent / name).mkdir()
            unpack_image(debs, [*DRIVERS, "crc32c_generic", "ext4"], folder / name, scratch / name)
            kernels.append(debs + archive.download([headers, *parts], scratch))
    return kernels


def fetch(system: System) -> Debian:
    def fill(folder: Path, scratch: Path) -> None:
        first, *later = _fetch_kernels(system, folder, scratch)
        (folder / "upgrade").mkdir()
        for debs in later:
            for deb in debs:
                _recompress(deb, folder / "upgrade", scratch)
        bootstrap(system.suite, [*_PACKAGES, *system.packages, *map(str, first)], scratch / "root",
                  f"--dpkgopt={_NOT_UNPACKED}",
                  "--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount")
        call("mkfs.ext4", "-q", "-O", "^has_journal", "-d", scratch / "root", folder / "root.ext4",
             "3G")

    return Debian(cache.entry(f"{system.suite}-disk", (system, _PACKAGES, _NOT_UNPACKED, DRIVERS),
                              f"installing Debian {system.suite} on a disk image", fill))
