# SPDX-License-Identifier: GPL-2.0-only
"""Python on the perf engine: each version's accuracy, a real program beside py-spy, the cost."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import python_checks as checks
from figures import Figure
from pythons import VERSIONS, py_spy, python
from stacks import record
from support import WPLAT

HEADER = "| What | wplat | py-spy | Ratio | Target |\n|---|---|---|---|---|"

DEBIAN = python("debian")
LIBRARY = checks.SCRIPTS / "library.py"
RATE, ROUNDS = 997, 5


def _versions(folder: Path) -> Iterator[Figure]:
    for version in "debian", *VERSIONS:
        checks.check_layout(folder, version)
        checks.check_decoders(folder, version)
        recording = checks.record_shares(folder, version, 1.5, "--call-graph", "dwarf,16384")
        verdicts = checks.judge_callers(recording)
        yield Figure(f"{version}: the largest error in a share", "points",
                     checks.share_error(recording), most=3)
        for verdict in "unknown", "wrong":
            yield Figure(f"{version}: samples with {verdict} callers", "%",
                         100 * verdicts[verdict] / verdicts.total())


def _free_threaded(folder: Path) -> Iterator[Figure]:
    recording = record(folder, python("3.14t"), "-S", checks.SHARES, 0.1)
    assert "is a free-threaded build of Python 3.14" in recording.text().stderr
    yield Figure("3.14t, which is not supported: samples with Python's frames", "",
                 len(list(checks.samples(recording))), most=0)


def _spy(folder: Path, rate: int, *options: str) -> list[str | Path]:
    return [py_spy(), "record", "--format", "raw", "--output", folder / "spy.txt", "--rate",
            str(rate), *options, "--"]


def _top_ten(folder: Path) -> Iterator[Figure]:
    """py-spy's names have no class, so ours is left out."""
    ours, theirs = Counter[str](), Counter[str]()
    for name, ns in record(folder, DEBIAN, LIBRARY, 40, how=()).names().items():
        if match := re.fullmatch(r"(?:\S*\.)?([^. ]+) \((?:.*/)?(.*)\)", name):
            ours[" ".join(match.groups())] += ns
    subprocess.run([*_spy(folder, 300), DEBIAN, LIBRARY, "40"], capture_output=True)
    for line in (folder / "spy.txt").read_text().splitlines():
        if match := re.fullmatch(r"(?:.*;)?(\S+) \((?:[^;]*/)?([^;]*?)(?::\d+)?\) (\d+)", line):
            theirs[f"{match[1]} {match[2]}"] += int(match[3])
    tops = [{name for name, _ in each.most_common(10)} for each in (ours, theirs)]
    yield Figure("The top ten functions that are also py-spy's", "", len(tops[0] & tops[1]),
                 least=9)
    yield Figure("The largest difference in the share of either's", "points",
                 max(100 * abs(ours[name] / ours.total() - theirs[name] / theirs.total())
                     for name in tops[0] | tops[1]), most=3)


def _slowdown(folder: Path, *profiler: str | Path) -> float:
    """The profiler's CPU time, as a percentage of the program's, which times itself."""
    with subprocess.Popen([*profiler, DEBIAN, LIBRARY, "12"], cwd=folder, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        (own,) = re.findall(r"^[\d.]+$", process.stdout.read(), re.M)
        usage = os.wait4(process.pid, 0)[2]
    return 100 * (float(usage.ru_utime + usage.ru_stime) / float(own) - 1)


def _cost(folder: Path) -> Iterator[Figure]:
    def cost(*profiler: str | Path) -> float:
        return median(_slowdown(folder, *profiler) for _ in range(ROUNDS))

    theirs = cost(*_spy(folder, RATE))
    for options, what in ("", "the innermost frame"), ("-g", "`-g`"):
        wplat: list[str | Path] = [WPLAT, "record", "--engine", "perf", *options.split()]
        ours = cost(*wplat, "--")
        yield Figure(f"The recorder's CPU time for {what}, over `--no-python`", "%",
                     ours - cost(*wplat, "--no-python", "--"), most=2)
        yield Figure("All of that recorder's", "%", ours, theirs)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        for part in _versions, _free_threaded, _top_ten, _cost:
            yield from part(Path(name))
