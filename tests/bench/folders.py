# SPDX-License-Identifier: GPL-2.0-only
"""Reading a retained folder: a stretch of a long one and of a short one, and all of one."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import Figure
from native import WPLAT, cost
from retained import NOON, TICK, Process, Run, Turn, segment_of

TICKS = 5000  # of a segment, each with a sample of six threads
SHORT, LONG = 8, 64
MOST = 1.5


def write_folders(short: Path, long: Path) -> None:
    turns = [Turn(tick, tick, tick + 50, function=f"f{tick}") for tick in range(0, TICKS, 50)]
    processes = [Process(pid, "/a", ["work"], turns) for pid in range(10, 16)]
    for number in range(LONG):
        run = Run(processes, TICKS, clock=(number + 1) * TICKS * TICK,
                  date=NOON + number * TICKS * TICK)
        path = long / f"{number:014}-20260301T120000Z.wplat"
        segment_of(run, number, 0, TICKS).write(path)
        if number < SHORT:
            (short / path.name).hardlink_to(path)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as short, tempfile.TemporaryDirectory() as long:
        write_folders(Path(short), Path(long))
        joined = Path(short) / "joined.data"
        subprocess.run([WPLAT, "export", "-i", long, "-o", joined], check=True)
        report = WPLAT, "report", "-s", "sym", "-i"
        in_long, in_short = (cost(*report, folder, "--time", "40000,+600s")
                             for folder in (long, short))
        for what, ours, theirs in zip(("time", "memory"), in_long, in_short):
            yield Figure(f"a stretch of {LONG} segments against one of {SHORT}, {what}", "times",
                         ours / theirs, most=MOST)
        for what, ours, theirs in zip(("time", "memory"), cost(*report, long),
                                      cost(*report, joined)):
            yield Figure(f"all {LONG} segments against one file of them, {what}", "times",
                         ours / theirs)
