# SPDX-License-Identifier: GPL-2.0-only
"""A small kernel with sanitizers, lock checking and fault injection, built from source."""

import shutil
from pathlib import Path

from . import cache, kernel_source
from .arch import Arch
from .errors import HarnessError
from .host import HARNESS, JOBS, call

_UNUSED = ["*/drivers/gpu/drm/amd/include", "*/boot/dts", "*/Documentation/devicetree",
           "*/tools/perf", "*/tools/testing"]


def _configure(source: Path, wanted: list[str]) -> None:
    config = source / ".config"
    call("make", JOBS, "tinyconfig", cwd=source)
    config.write_text(config.read_text() + "\n".join(wanted) + "\n")
    call("make", "olddefconfig", cwd=source)
    got = set(config.read_text().splitlines())
    dropped = [line for line in wanted
               if (f"{line.split()[1]}=y" in got if line.startswith("#") else line not in got)]
    if dropped:
        raise HarnessError("Kconfig did not accept these lines of debug.config:\n"
                           + "\n".join(dropped))


def settings() -> list[str]:
    return [line for line in (HARNESS / "debug.config").read_text().splitlines()
            if line.startswith(("CONFIG_", "# CONFIG_"))]


def prepare(scratch: Path, wanted: list[str]) -> Path:
    """Unpack the source under `scratch`, configure it, and return its folder."""
    source = scratch / "linux"
    source.mkdir()
    kernel_source.extract(source, scratch, *(f"--exclude={path}" for path in _UNUSED))
    _configure(source, wanted)
    return source


def fetch(arch: Arch) -> Path:
    wanted = settings()

    def fill(folder: Path, scratch: Path) -> None:
        source = prepare(scratch, wanted)
        call("make", JOBS, cwd=source)
        call("make", "run-command", cwd=source, env={
            "KBUILD_RUN_COMMAND": f"scripts/package/install-extmod-build '{folder}/kdir'"})
        shutil.copy(source / ".config", folder / "kdir")
        shutil.copy(source / arch.image, folder / "vmlinuz")
        (folder / "modules").mkdir()

    return cache.entry(f"kernel-debug-{arch.debian}", (kernel_source.PACKAGE, sorted(wanted)),
                       "building the debug kernel, which takes several minutes,", fill)
