# SPDX-License-Identifier: GPL-2.0-only
"""Files from the kernel's source."""

from pathlib import Path

from . import cache
from .arch import AMD64
from .archive import open_archive, unpack
from .host import call

PACKAGE = "linux-source-6.12"
_CHECKPATCH = ["checkpatch.pl", "const_structs.checkpatch", "spelling.txt"]


def extract(folder: Path, scratch: Path, *selection: str) -> None:
    """Unpack the source into `folder`. `selection` is passed to tar."""
    with open_archive("bookworm", AMD64) as archive:
        debs = archive.download([PACKAGE], scratch)
    unpack(debs, scratch)
    call("tar", "--extract", "--use-compress-program=xz -T0", "--strip-components=1",
         "--no-same-owner", "--file", scratch / f"usr/src/{PACKAGE}.tar.xz",
         "--directory", folder, "--wildcards", *selection)


def checkpatch() -> Path:
    def fill(folder: Path, scratch: Path) -> None:
        extract(folder, scratch, *(f"{PACKAGE}/scripts/{name}" for name in _CHECKPATCH))

    folder = cache.entry("checkpatch", (PACKAGE, _CHECKPATCH), "fetching checkpatch.pl", fill)
    return folder / "scripts/checkpatch.pl"
