# SPDX-License-Identifier: GPL-2.0-only
"""A disk with Debian 12, its 6.1 kernel and DKMS, and the packages of a later kernel."""

from dataclasses import dataclass
from pathlib import Path

from harness import cache
from harness.arch import HOST
from harness.archive import mirrors, open_archive
from harness.debian_kernel import DRIVERS, unpack_image
from harness.host import call
from harness.kernels import Kernel

_FIRST, _SECOND = "amd64", "6.12-amd64"
# tiny-initramfs takes the place of initramfs-tools, which needs many minutes under emulation.
_PACKAGES = ["dkms", "tiny-initramfs", "openssl", "libcap2-bin", "man-db", "passwd", "pahole",
             "linux-base", "libdw1", "libjson-c5", "libnl-genl-3-200", "libncursesw6", "libpfm4",
             "libseccomp2", "libcapstone4", "systemd"]
# So does depmod, on four thousand drivers.
_NOT_UNPACKED = "path-exclude=/lib/modules/*/kernel/drivers/[!v]*.ko*"


@dataclass(frozen=True)
class Debian:
    folder: Path

    @property
    def image(self) -> Path:
        return self.folder / "root.ext4"

    @property
    def upgrade(self) -> Path:
        """A folder with the second kernel's packages."""
        return self.folder / "upgrade"

    def kernel(self, which: str) -> Kernel:
        """The "first" or the "second", with the harness's initramfs in place of its own."""
        return Kernel(which, HOST, self.folder / which, root=Path("/dev/vda"))


def _recompress(deb: Path, folder: Path, scratch: Path) -> None:
    """Undoing xz would take an emulated CPU minutes. The contents stay as they are."""
    call("dpkg-deb", "--raw-extract", deb, scratch / deb.stem)
    call("dpkg-deb", "--root-owner-group", "-Znone", "--build", scratch / deb.stem,
         folder / deb.name)


def _fill(folder: Path, scratch: Path) -> None:
    debs = {}
    with open_archive("bookworm", HOST) as archive:
        for which, flavour in (("first", _FIRST), ("second", _SECOND)):
            image = archive.resolve(f"linux-image-{flavour}", "linux-image-")
            headers = image.replace("linux-image-", "linux-headers-")
            parts = archive.depends(headers, r"linux-(?:kbuild|headers)-\d")
            debs[which] = archive.download([image], scratch)
            for parent in (folder, scratch):
                (parent / which).mkdir()
            unpack_image(debs[which], [*DRIVERS, "crc32c_generic", "ext4"], folder / which,
                         scratch / which)
            debs[which] += archive.download([headers, *parts], scratch)
    (folder / "upgrade").mkdir()
    for deb in debs["second"]:
        _recompress(deb, folder / "upgrade", scratch)

    main, security = mirrors()
    root = scratch / "root"
    call("mmdebstrap", "--mode=root", "--variant=apt", f"--dpkgopt={_NOT_UNPACKED}",
         "--dpkgopt=force-unsafe-io",
         "--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount",
         *(f"--include={package}" for package in [*_PACKAGES, *debs["first"]]),
         "--customize-hook=: >$1/etc/apt/sources.list", "bookworm", root,
         f"deb {main} bookworm main", f"deb {security} bookworm-security main")
    call("mkfs.ext4", "-q", "-O", "^has_journal", "-d", root, folder / "root.ext4", "3G")


def fetch() -> Debian:
    return Debian(cache.entry("debian-disk", (_FIRST, _SECOND, _PACKAGES, _NOT_UNPACKED, DRIVERS),
                              "installing Debian on a disk image", _fill))
