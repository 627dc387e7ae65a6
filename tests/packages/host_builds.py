# SPDX-License-Identifier: GPL-2.0-only
"""The modules that DKMS would build, made on the host. Emulated, each takes ten minutes."""

import tempfile
from pathlib import Path

from harness import cache, fetch_kernel
from harness.host import JOBS, call

# For /etc/dkms/wplat.conf in the guest, whose DKMS then does all but compile.
OVERRIDE = """MAKE[0]="cp {folder}/$kernelver-$PACKAGE_VERSION wplat.ko"; CLEAN=true"""


def unpack(package: Path, folder: Path) -> None:
    """A .deb or an .rpm."""
    if package.suffix == ".deb":
        call("dpkg-deb", "--extract", package, folder)
    else:
        call("bash", "-o", "pipefail", "-c", 'rpm2cpio "$0" | cpio -idm', package, cwd=folder)


def set_version(sources: Path, old: str, new: str) -> None:
    header = sources / "include/wplat/version.h"
    header.write_text(header.read_text().replace(f'"{old}"', f'"{new}"'))


def build(package: Path, kernel_name: str, version: str, earlier: str) -> Path:
    """A folder with the package's module, and the same as an earlier one, named RELEASE-VERSION."""
    kernel = fetch_kernel(kernel_name)
    (headers,) = kernel.folder.glob("usr/src/linux-headers-*-amd64")
    release = headers.name.removeprefix("linux-headers-")

    def fill(folder: Path, scratch: Path) -> None:
        for name in (version, earlier):
            if name != version:
                set_version(sources, version, name)
            # DKMS's own command.
            call("make", JOBS, f"KERNELRELEASE={release}", "-C", kernel.kdir, f"M={sources}",
                 "modules")
            call("strip", "-g", "-o", folder / f"{release}-{name}", sources / "wplat.ko")

    with tempfile.TemporaryDirectory() as files:
        unpack(package, Path(files))
        sources = Path(files, f"usr/src/wplat-{version}")
        contents = [(str(path.relative_to(sources)), path.read_bytes())
                    for path in sorted(sources.rglob("*"))
                    if path.is_file() and path.name != "dkms.conf"]
        return cache.entry(f"dkms-module-{kernel_name}", (release, earlier, contents),
                           f"building the package's module for {release}", fill)
