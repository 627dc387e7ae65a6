# SPDX-License-Identifier: GPL-2.0-only
"""Builds of wplat.ko, one folder for each kernel."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from . import cache
from .errors import HarnessError
from .host import CHECKOUT, JOBS, call
from .kernels import DEFAULT_KERNEL, fetch_kernel

_SOURCE_FOLDERS = ("kmod", "include")
# What a build leaves among the sources. Kbuild's other products start with a dot.
_PRODUCTS = (".o", ".ko", ".mod", ".mod.c", ".order", ".symvers")


def _sources() -> set[str]:
    paths = (path for folder in _SOURCE_FOLDERS for path in (CHECKOUT / folder).rglob("*"))
    return {"Kbuild"} | {
        str(path.relative_to(CHECKOUT)) for path in paths
        if path.is_file() and not path.name.startswith(".") and not path.name.endswith(_PRODUCTS)}


def _update(copy: Path, original: Path) -> None:
    """A copy that is already right is left alone, for make and for a guest that has it open."""
    if not copy.exists() or copy.read_bytes() != original.read_bytes():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, copy)


def _mirror(output: Path, identity: str) -> None:
    """Copy the sources that changed. Start afresh if the kernel or the list of files did."""
    sources = sorted(_sources())
    stamp, wanted = output / ".mirrored", "\n".join([identity, *sources])
    if not stamp.exists() or stamp.read_text() != wanted:
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir(parents=True)
        stamp.write_text(wanted)
    for name in sources:
        _update(output / name, CHECKOUT / name)


def build_module(kernel: str = DEFAULT_KERNEL, make_args: Sequence[str] = (),
                 variant: str = "") -> Path:
    """Bring build/kernels/KERNEL[-VARIANT]/wplat.ko up to date and return its path."""
    if make_args and not variant:
        raise HarnessError("a build with make arguments of its own needs a variant name")
    target = fetch_kernel(kernel)
    name = f"{kernel}-{variant}" if variant else kernel
    # Variants share the kernel's objects, unless an option changes how all of them are compiled.
    reconfigured = any(arg.startswith("CONFIG_") for arg in make_args)
    objects = CHECKOUT / "build/kernels" / f"{name if reconfigured else kernel}.objects"
    module = CHECKOUT / "build/kernels" / name / "wplat.ko"
    # KCFLAGS from the caller add to -Werror.
    flags = [arg.removeprefix("KCFLAGS=") for arg in make_args if arg.startswith("KCFLAGS=")]
    with cache.locked(objects):
        _mirror(objects, f"{target.folder} {target.image.stat().st_mtime_ns}")
        call("make", JOBS, "-s", "-C", target.kdir, f"M={objects}", "W=1", *target.make_args,
             *make_args, " ".join(["KCFLAGS=-Werror", *flags]), "modules")
        _update(module, objects / "wplat.ko")
    return module
