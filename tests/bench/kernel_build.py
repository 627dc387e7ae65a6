# SPDX-License-Identifier: GPL-2.0-only
"""A native kernel build, recorded by both tools at once. wplat is on its perf engine."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from figures import Figure
from forecasts import recordings_folder
from harness import HarnessError, debug_kernel, perf
from harness.host import ENVIRONMENT, JOBS, call
from native import WPLAT

# The debug kernel's sanitizers would only make each compilation longer.
SANITIZERS = re.compile("KASAN|UBSAN")
LEVEL = 1.25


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
        if found := re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", status):
            self.peak, now = (int(size) * 1024 / 1e6 for size in found)
            self.megabytes.append(now)
        if self.process.poll() is not None:
            self.ended = time.time()
            if self.process.returncode:
                raise HarnessError(f"{self.process.args!r} failed")

    def usual(self, quarter: int) -> float:
        count = len(self.megabytes)
        return median(self.megabytes[(quarter - 1) * count // 4:quarter * count // 4])


def record_three_ways(source: Path, build: str) -> Iterator[Figure]:
    """Leaves g.data, fp.data and perf.data beside `source`. One recorder starts a shell, and the
    others attach to it before it starts the build."""
    record = (WPLAT, "record", "--engine", "perf", "-o")
    with ExitStack() as cleanup:
        ours = Recorder(cleanup, source, *record, "../g.data", "-g", "--", "sh", "-c",
                        f"echo $$; read line; ({build}) >&2 && date +%s.%N")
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


def sizes(folder: Path) -> Iterator[Figure]:
    report = call(WPLAT, "report", "--json", "-s", "pid", "-i", folder / "fp.data")
    (scope,) = json.loads(report)["scopes"]
    size = {name: (folder / f"{name}.data").stat().st_size / 1e6 for name in ("fp", "g", "perf")}
    yield Figure("Elapsed", "s", scope["elapsed_ns"] / 1e9)
    yield Figure("Processes, by distinct ids", "", len(scope["rows"]))
    yield Figure("Samples", "", sum(row["samples"] for row in scope["rows"]))
    yield Figure("The file, with frame pointers", "MB", size["fp"], size["perf"], times_less=10)
    yield Figure("The file, with `-g`", "MB", size["g"])


def _keep_only_programs(folder: Path) -> None:
    """perf stores no names, so its reports need the programs that the build made for itself."""
    for path in folder.rglob("*"):
        if path.is_file() and path.parent != folder and not os.access(path, os.X_OK):
            path.unlink()


def measure() -> Iterator[Figure]:
    folder = recordings_folder("kernel")
    shutil.rmtree(folder / "linux", ignore_errors=True)
    source = debug_kernel.prepare(
        folder, [line for line in debug_kernel.settings() if not SANITIZERS.search(line)])
    yield from record_three_ways(source, f"make -s {JOBS}")
    _keep_only_programs(folder)
    yield from sizes(folder)
