# SPDX-License-Identifier: GPL-2.0-only
"""Times programs on this machine, and fetches the projects that the smaller builds compile."""

import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from harness import CHECKOUT, HarnessError, cache
from harness.arch import HOST
from harness.archive import open_archive
from harness.host import call

WPLAT = CHECKOUT / "build/wplat"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


def _cost_once(command: tuple[str | Path, ...]) -> Cost:
    """A child of this process would start with Python's own peak memory, so GNU time runs it."""
    began = time.monotonic()
    done = subprocess.run(["time", "--format=%M %U %S", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, errors="replace")
    if done.returncode:
        raise HarnessError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    seconds = time.monotonic() - began
    kibibytes, user, system = map(float, done.stderr.split()[-3:])
    return Cost(seconds, kibibytes * 1024 / 1e6, user + system)


def cost(*command: str | Path) -> Cost:
    """The fastest of three runs, or the only one if it is so long that chance averages out."""
    first = _cost_once(command)
    return first if first.seconds > 15 else min(first, _cost_once(command), _cost_once(command))


def upstream(name: str, package: str) -> Path:
    """The folder with the sources that Debian's `package` is made from."""
    def fill(folder: Path, scratch: Path) -> None:
        with open_archive("bookworm", HOST, sources=True) as archive:
            tarball = archive.download_upstream(package, scratch)
        call("tar", "--extract", "--strip-components=1", "--file", tarball, "--directory", folder)

    return cache.entry(name, package, f"fetching the source of {package}", fill)


def lua() -> Path:
    """The folder with Lua's sources and their Makefile."""
    return upstream("lua", "lua5.4") / "src"
