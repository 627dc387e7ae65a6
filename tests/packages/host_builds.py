# SPDX-License-Identifier: GPL-2.0-only
"""DKMS's builds, made on the host in folders of their own. Emulated, each takes ten minutes."""

import shutil
from pathlib import Path

from harness import cache, fetch_kernel
from harness.arch import HOST
from harness.archive import open_archive, unpack
from harness.host import call

# For /etc/dkms/wplat.conf in the guest, whose DKMS then does all but compile.
OVERRIDE = """MAKE[0]="cp {folder}/$kernelver wplat.ko"; CLEAN=true"""


def _dkms() -> Path:
    def fill(folder: Path, scratch: Path) -> None:
        with open_archive("bookworm", HOST) as archive:
            unpack(archive.download(["dkms"], scratch), folder)

    return cache.entry("dkms", (), "fetching dkms", fill) / "usr/sbin/dkms"


def build(deb: Path, version: str, folder: Path, scratch: Path) -> None:
    """Leave in `folder` a module for each kernel, named by its release."""
    unpack([deb], scratch)
    for made in (folder, scratch / "tree", scratch / "kdir/include"):
        made.mkdir(parents=True)
    for kernel in map(fetch_kernel, ("6.1", "6.12")):
        (headers,) = kernel.folder.glob("usr/src/linux-headers-*-amd64")
        release = headers.name.removeprefix("linux-headers-")
        shutil.copy(headers / ".config", scratch / "kdir")
        (scratch / "kdir/Makefile").write_text(
            f"modules clean:\n\t$(MAKE) -C {kernel.kdir} $@\n")
        call(_dkms(), "build", f"wplat/{version}", "-k", release, "--dkmstree", scratch / "tree",
             "--sourcetree", scratch / "usr/src", "--kernelsourcedir", scratch / "kdir")
        (module,) = scratch.glob(f"tree/wplat/{version}/{release}/*/module/wplat.ko")
        shutil.copy(module, folder / release)
