# SPDX-License-Identifier: GPL-2.0-only
"""A native kernel build, recorded by both tools at once. wplat is on its perf engine."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from figures import Figure
from harness import HarnessError, debug_kernel, perf
from harness.host import ENVIRONMENT, JOBS, call
from native import WPLAT, cost

# The debug kernel's sanitizers would only make each compilation longer.
SANITIZERS = re.compile("KASAN|UBSAN")
LEVEL = 1.25
FLAT = ("--no-children", "-g", "none", "-s")
REPORTS = [((), (*FLAT, "comm")), (("-s", "comm,dso,sym"), (*FLAT, "comm,dso,sym")),
           (("--children", "-g"), ())]


class Recorder:
    """A process whose memory and end are watched."""

    def __init__(self, cleanup: ExitStack, folder: Path, *command: str | Path) -> None:
        self.process = cleanup.enter_context(subprocess.Popen(
            command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            text=True))
        cleanup.callback(self.process.terminate)
        self.megabytes: list[float] = []
        self.peak = 0.0
        self.ended = 0.0

    def watch(self) -> None:
        if self.ended:
            return
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        if sizes := re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", status):
            self.peak, now = (int(size) * 1024 / 1e6 for size in sizes)
            self.megabytes.append(now)
        if self.process.poll() is not None:
            self.ended = time.time()
            if self.process.returncode:
                raise HarnessError(f"{self.process.args!r} failed")

    def usual(self, quarter: int) -> float:
        count = len(self.megabytes)
        return median(self.megabytes[(quarter - 1) * count // 4:quarter * count // 4])


def _record(source: Path) -> Iterator[Figure]:
    """One recorder starts a shell. The others attach to it before it starts the build."""
    record = (WPLAT, "record", "--engine", "perf", "-o")
    with ExitStack() as cleanup:
        ours = Recorder(cleanup, source, *record, "../g.data", "-g", "--", "sh", "-c",
                        f"echo $$; read line; make -s {JOBS} >&2 && date +%s.%N")
        assert ours.process.stdin and ours.process.stdout
        shell = ours.process.stdout.readline().strip()
        cheap = Recorder(cleanup, source, *record, "../fp.data", "--call-graph", "fp", "-p", shell)
        theirs = Recorder(cleanup, source, perf(), "record", "--latency", "-e", "cpu-clock", "-F",
                          "997", "-g", "--no-buildid-cache", "-o", "../perf.data", "-p", shell)
        time.sleep(5)
        ours.process.stdin.close()
        while not (ours.ended and cheap.ended and theirs.ended):
            time.sleep(0.02)
            for recorder in ours, cheap, theirs:
                recorder.watch()
        built = float(ours.process.stdout.read())
    yield Figure("From the command's exit to the finished file", "s", ours.ended - built,
                 theirs.ended - built, most=1)
    yield Figure("The recorder's peak memory, with `-g`", "MB", ours.peak, theirs.peak, most=200)
    yield Figure("Its median in the second quarter of the build", "MB", ours.usual(2),
                 theirs.usual(2))
    yield Figure("Its median in the last quarter", "MB", ours.usual(4), theirs.usual(4),
                 most=ours.usual(2) * LEVEL)


def _sizes(folder: Path) -> Iterator[Figure]:
    report = call(WPLAT, "report", "--json", "-s", "pid", "-i", folder / "fp.data")
    (scope,) = json.loads(report)["scopes"]
    size = {name: (folder / f"{name}.data").stat().st_size / 1e6 for name in ("fp", "g", "perf")}
    yield Figure("Processes", "", len(scope["rows"]))
    yield Figure("Samples", "", sum(row["samples"] for row in scope["rows"]))
    yield Figure("The file, with frame pointers", "MB", size["fp"], size["perf"], times_less=10)
    yield Figure("The file, with `-g`", "MB", size["g"])


def _reports(folder: Path) -> Iterator[Figure]:
    for options, perf_options in REPORTS:
        title = " ".join(("report", *options))
        ours = cost(WPLAT, "report", "-i", folder / "g.data", *options)
        theirs = cost(perf(), "report", "--stdio", "-i", folder / "perf.data", *perf_options)
        yield Figure(f"`{title}`: time", "s", ours.seconds, theirs.seconds, times_less=10)
        yield Figure(f"`{title}`: memory", "MB", ours.megabytes, theirs.megabytes, times_less=4)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        yield from _record(debug_kernel.prepare(
            folder, [line for line in debug_kernel.settings() if not SANITIZERS.search(line)]))
        yield from _sizes(folder)
        yield from _reports(folder)
