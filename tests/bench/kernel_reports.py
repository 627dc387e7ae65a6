# SPDX-License-Identifier: GPL-2.0-only
"""Reports on the recordings that the part kernel_build has left."""

from collections.abc import Iterator

from figures import Figure
from forecasts import recordings_path
from harness import HarnessError, perf
from native import WPLAT, cost

FLAT = ("--no-children", "-g", "none", "-s")
REPORTS = [((), (*FLAT, "comm")), (("-s", "comm,dso,sym"), (*FLAT, "comm,dso,sym")),
           (("--children", "-g"), ())]


def measure() -> Iterator[Figure]:
    folder = recordings_path("kernel")
    if not (folder / "perf.data").exists():
        raise HarnessError(f"{folder} has no recordings: run make bench PARTS=kernel_build first")
    for options, perf_options in REPORTS:
        title = " ".join(("report", *options))
        ours = cost(WPLAT, "report", "-i", folder / "g.data", *options)
        theirs = cost(perf(), "report", "--stdio", "-i", folder / "perf.data", *perf_options)
        yield Figure(f"`{title}`: time", "s", ours.seconds, theirs.seconds, times_less=20)
        yield Figure(f"`{title}`: CPU time", "s", ours.cpu_seconds, theirs.cpu_seconds)
        yield Figure(f"`{title}`: memory", "MB", ours.megabytes, theirs.megabytes, times_less=4)
