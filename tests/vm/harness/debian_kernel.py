# SPDX-License-Identifier: GPL-2.0-only
"""Debian's own kernels, cut down to what boots a guest and builds a module."""

import lzma
import re
from collections.abc import Sequence
from pathlib import Path

from . import cache, sysroot
from .arch import HOST, Arch
from .archive import open_archive, unpack
from .errors import HarnessError

DRIVERS = ["virtio_pci", "virtio_console", "virtio_blk", "9pnet_virtio", "9p"]
# For a disk in memory, with a delay of a test's choice. A guest does not load them by itself.
DISK_DRIVERS = ("null_blk", "crc32c_generic", "ext4")
# The drivers and all that they can depend on are among these files.
_CANDIDATES = re.compile(
    r"/(virtio\w*|9p\w*|netfs|fscache|ext4|jbd2|mbcache|crc\w+|null_blk|configfs)\.ko(\.xz)?$")

# Debian's headers name their place under /usr/src. This stands in for them from anywhere.
_KDIR_MAKEFILE = """top := $(abspath $(CURDIR)/..)
export PATH := $(top)/toolchain/usr/bin:$(PATH)

.PHONY: forward
$(or $(MAKECMDGOALS),all): forward
\t@:
forward:
\t@$(MAKE) -C $(top)/usr/src/{common} O=$(top)/usr/src/{flavour} \\
\t\tCROSS_COMPILE={triplet}- CONFIG_DEBUG_INFO_BTF_MODULES= $(MAKECMDGOALS)
"""


def _keep_drivers(files: Path, drivers: Sequence[str], folder: Path) -> None:
    """Put them in a new folder, under names that sort in the order to load them."""
    built_in = next(files.rglob("modules.builtin")).read_text()
    found = {match[1]: path for path in files.rglob("*.ko*")
             if (match := _CANDIDATES.search(str(path)))}
    ordered: dict[str, bytes] = {}

    def add(name: str) -> None:
        if name in ordered or f"/{name}.ko\n" in built_in:
            return
        if name not in found:
            raise HarnessError(f"the guest needs the module {name}, which was not unpacked")
        data = found[name].read_bytes()
        if found[name].suffix == ".xz":
            data = lzma.decompress(data)
        for names in re.findall(rb"\0depends=([\w,-]+)\0", data):
            for dependency in names.decode().split(","):
                add(dependency)
        ordered[name] = data

    for name in drivers:
        add(name)
    folder.mkdir()
    for index, (name, data) in enumerate(ordered.items()):
        (folder / f"{index:02}-{name}.ko").write_bytes(data)


def unpack_image(debs: list[Path], drivers: list[str], folder: Path, scratch: Path,
                 spare_drivers: Sequence[str] = ()) -> None:
    """Keep the image and those drivers."""
    files = scratch / "image"
    unpack(debs, files)
    image = next(path for path in files.rglob("vmlinuz*") if not path.is_symlink())
    image.rename(folder / "vmlinuz")
    _keep_drivers(files, drivers, folder / "modules")
    _keep_drivers(files, spare_drivers, folder / "spare-modules")


def fetch(name: str, release: sysroot.Release, flavour: str, arch: Arch,
          spare_drivers: Sequence[str] = ()) -> Path:
    """Fetch linux-image-`flavour`, or the kernel behind it if that is a meta-package."""
    toolchain = sysroot.toolchain(release, arch)

    def fill(folder: Path, scratch: Path) -> None:
        with open_archive(release.name, arch) as archive:
            image = f"linux-image-{flavour}"
            if not re.match(r"\d+\.\d+\.\d", flavour):
                image = archive.resolve(image, "linux-image-")
            headers = image.replace("linux-image-", "linux-headers-")
            common = archive.resolve(headers, r"linux-headers-\S+-common")
            # Newer kernels split their files among packages that the image depends on.
            parts = archive.depends(image, r"linux-(?:binary|modules|base)-\d")
            image_debs = archive.download([image, *parts], scratch)
            header_debs = archive.download(
                [headers, common, *archive.depends(headers, r"linux-base-\d")], scratch)
            kbuild = archive.resolve(headers, r"linux-kbuild-\d")
            if arch == HOST:
                header_debs += archive.download([kbuild], scratch)
        if arch != HOST:
            with open_archive(release.name, HOST) as archive:
                header_debs += archive.download([kbuild], scratch)
        unpack_image(image_debs, DRIVERS, folder, scratch, spare_drivers)
        unpack(header_debs, folder)
        (folder / "toolchain").symlink_to(toolchain)
        sysroot.wrap_programs(folder / "usr/lib", folder / "toolchain", HOST)
        # Debian's modpost adds to its own name, which an old loader leaves ending in .elf.
        for real in list(folder.glob("usr/lib/*/scripts/mod/modpost.real-?sb-??")):
            real.with_name(f"modpost.elf{real.suffix}").symlink_to(real.name)
        (folder / "toolchain").unlink()
        (folder / "toolchain").symlink_to(f"../{toolchain.name}")
        (folder / "kdir").mkdir()
        (folder / "kdir/Makefile").write_text(
            _KDIR_MAKEFILE.format(common=common, flavour=headers, triplet=arch.triplet))

    return cache.entry(f"kernel-{name}-{arch.debian}",
                       (flavour, toolchain.name, DRIVERS, _KDIR_MAKEFILE, *spare_drivers),
                       f"fetching linux-image-{flavour} from Debian {release.name}", fill)
