# SPDX-License-Identifier: GPL-2.0-only
"""The recorder on a stream from 256 CPUs, and reports as a recording grows."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from counting import PROGRAMS
from figures import Figure
from harness.host import call
from native import WPLAT, cost, lua

# What 256 busy CPUs give, with no thinning.
LEAST_THOUSANDS = 256 * 997 / 1000
# High, so that a short build gives as many different samples as a long one.
STREAM_HZ = "20000"
REPORTS = [(), ("-s", "comm,dso,sym"), ("--children", "-g")]
# A larger recording fits the caches less well.
SLACK = 1.25


def _throughput(folder: Path) -> Iterator[Figure]:
    shutil.copytree(lua(), folder / "lua")
    for method, title in ("none", "no stacks"), ("fp", "frame pointers"), ("dwarf", "`-g`"):
        rate = float(call(PROGRAMS / "restream", method, STREAM_HZ, "make", "-sB", "a",
                          cwd=folder / "lua"))
        yield Figure(f"Samples a second, {title}", "thousand", rate / 1000, least=LEAST_THOUSANDS)


def _growth(folder: Path) -> Iterator[Figure]:
    for millions in 1, 10:
        with open(folder / f"{millions}.data", "wb") as file:
            subprocess.run([PROGRAMS / "invent", f"{millions}000000"], stdout=file, check=True)
    for options in REPORTS:
        title = " ".join(("report", *options))
        small, large = (cost(WPLAT, "report", "-i", folder / name, *options)
                        for name in ("1.data", "10.data"))
        for unit, one, ten in zip(("s", "MB"), small, large):
            yield Figure(f"`{title}`, 1 million samples", unit, one)
            yield Figure(f"`{title}`, 10 million", unit, ten, most=10 * one * SLACK)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _throughput(Path(folder))
        yield from _growth(Path(folder))
