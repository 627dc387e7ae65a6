# SPDX-License-Identifier: GPL-2.0-only
"""Writes the recording of a made-up build, from who ran when. Times are in milliseconds."""

import os
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from invented import ACCOUNT_TIME, SAMPLES, SCOPE, SCOPE_TIME, Call, Recording, _column, _numbers

TASK, ACCOUNT_WAITS, WAIT, OPEN_GAP, FILE_USES = 12, 15, 16, 17, 18
FORK, EXEC, EXIT = 1, 3, 4
ARGUMENTS_MISSED, PROCESS_ENDS = 2, 4
REASONS = ["runnable", "disk", "timer", "task", "interrupt", "unknown"]
MS = 10**6
BEGAN = 5000 * 10**9


@dataclass
class Turn:
    """A time on a CPU, and the wait that led to it."""
    start: int
    end: int
    ready: int
    reason: str
    waker: "Process | str"
    calls: Sequence[str]


@dataclass
class Process:
    pid: int
    words: list[str]
    born: int
    parent: "Process | None"
    folder: str
    missed: bool
    turns: list[Turn] = field(default_factory=list)
    status: int = 0
    max_rss_bytes: int = 0
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)

    @property
    def comm(self) -> bytes:
        return Path(self.words[0]).name.encode()[:15]

    def runs(self, start: int, end: int, after: "Process | str" = "timer",
             ready: int | None = None, calls: Sequence[str] = ("main",)) -> "Process":
        """`after` is a reason, the process that woke it, or the name of one outside."""
        waker = after if self.turns else self.parent or ""
        reason = waker if isinstance(waker, str) and waker in REASONS else "task"
        self.turns.append(Turn(start, end, start if ready is None else ready, reason,
                               waker if reason == "task" else "", calls))
        return self

    def uses(self, reads: str, writes: str = "") -> "Process":
        """Paths with spaces between. It reads as it first runs, and writes as it ends."""
        self.reads, self.writes = reads.split(), writes.split()
        return self


class Story(Recording):
    def __init__(self, cpus: int = 4, **info: str) -> None:
        super().__init__(**{"engine": "module", "cpus": str(cpus), "off-cpu": "yes",
                            "stacks": "dwarf", **info})
        self._counts += [0] * FILE_USES
        self._processes: list[Process] = []

    def start(self, line: str, at: int, parent: Process | None = None, folder: str = "/w/app",
              missed: bool = False) -> Process:
        """It exits when its last turn ends."""
        self._processes.append(
            Process(100 + len(self._processes), shlex.split(line), at, parent, folder, missed))
        return self._processes[-1]

    def _task(self, kind: int, process: Process, at: int, flags: int = 0, *rest: int,
              args: bytes = b"") -> None:
        parent = process.parent.pid if process.parent and kind == FORK else 0
        self._add(TASK, _numbers(kind, flags, self._delta("time", BEGAN + at * MS),
                                 self._delta("pid", process.pid), 0, parent, 0,
                                 process.status, *(rest or (0, 0)), len(args)) + args
                  + (_numbers(process.max_rss_bytes) if kind == EXIT else b""))

    def _life(self, process: Process) -> None:
        self._task(FORK, process, process.born)
        args = b"" if process.missed else "".join(word + "\0" for word in process.words).encode()
        self._task(EXEC, process, process.born, ARGUMENTS_MISSED * process.missed,
                   self._string(process.words[0].encode()), self._string(process.folder.encode()),
                   args=args)
        self._task(EXIT, process, process.turns[-1].end, PROCESS_ENDS)

    def _files(self, process: Process) -> None:
        times = process.turns[0].start * MS + 1, process.turns[-1].end * MS - 1
        for written, paths in enumerate([process.reads, process.writes]):
            for path in paths:
                name = self._string(os.path.normpath(Path(process.folder, path)).encode())
                self._add(FILE_USES,
                          _numbers(written, process.pid, 1, BEGAN + times[written], 2 * name))

    def _waits(self, process: Process, running: Counter[int]) -> None:
        gaps, delays = [0] * len(REASONS), []
        left: int | None = None
        for turn in process.turns:
            gap = next(back for back in range(turn.start + 1)
                       if running[turn.start - back - 1] or back == turn.start)
            delays.append((turn.start - turn.ready) * MS)
            gaps[0] += min(gap * MS, delays[-1])
            gaps[REASONS.index(turn.reason)] += gap * MS - min(gap * MS, delays[-1])
            tid, name = ((0, turn.waker.encode()) if isinstance(turn.waker, str)
                         else (turn.waker.pid, turn.waker.comm))
            self._add(WAIT, _numbers(
                self._delta("account", process.pid), self._delta("time", BEGAN + turn.start * MS),
                delays[-1] + 1, 0 if left is None else (turn.start - left) * MS + 1, gap * MS,
                REASONS.index(turn.reason), tid, self._string(name),
                self._stack([Call(b"main"), Call(b"wait_for_" + turn.reason.encode())])))
            left = turn.end
        buckets = Counter(max(delay.bit_length() - 10, 0) for delay in delays)
        self._add(ACCOUNT_WAITS, _numbers(self._delta("account", process.pid), 0, sum(delays),
                                          max(delays), len(gaps), *gaps, 24,
                                          *(buckets[k] for k in range(24))))

    def _account(self, process: Process, running: Counter[int]) -> None:
        rows = []
        for turn in process.turns:
            stack = self._stack([Call(name.encode()) for name in turn.calls])
            rows += [(process.pid, BEGAN // 1000 + (ms + 1) * 1000, 0, running[ms], 840,
                      840 - 840 // running[ms], stack) for ms in range(turn.start, turn.end)]
        self._open(process.pid, 1, BEGAN + process.turns[0].start * MS, process.pid, process.comm)
        self._add(ACCOUNT_TIME, _numbers(0, sum(MS // row[3] for row in rows), len(rows) * MS))
        self._add(SAMPLES, _numbers(len(rows)) + b"".join(map(_column, zip(*rows))))

    def finish(self, path: Path, elapsed: int) -> Path:
        running = Counter(ms for process in self._processes for turn in process.turns
                          for ms in range(turn.start, turn.end))
        levels = Counter(running[ms] for ms in range(elapsed))
        self._add(SCOPE, _numbers(1, self._string(b"build")))
        self._add(SCOPE_TIME, _numbers(1, BEGAN, elapsed * MS, max(levels) + 1,
                                       *(levels[k] * MS for k in range(max(levels) + 1))))
        self._add(OPEN_GAP, _numbers(1, max(elapsed - max(running) - 1, 0) * MS))
        for process in self._processes:
            self._life(process)
            self._files(process)
            self._account(process, running)
            self._waits(process, running)
        return self.write(path)


def small_build(path: Path) -> Path:
    """Two compiles side by side, a link that waits for the disk, and a packer that fails."""
    story = Story()
    make = story.start("make -j2", 0).runs(0, 10)
    shell = story.start("sh -c 'cd src; gcc -c a.c; mv a.o out'", 10, make).runs(10, 12)
    gcc = story.start("gcc -c a.c", 12, shell, "/w/app/src").runs(12, 14)
    cc1 = story.start("cc1 a.c", 14, gcc, missed=True).runs(14, 410, calls=["main", "parse"])
    gcc.runs(410, 411, cc1)
    assembler = story.start("as -o a.o /tmp/cc1.s", 411, gcc).runs(411, 420)
    gcc.runs(420, 422, assembler)
    shell.runs(422, 423, gcc)
    move = story.start("mv a.o out", 423, shell).runs(423, 424)
    shell.runs(424, 426, move)
    story.start("gcc -c src/b.c", 10, make).runs(10, 210, calls=["main", "optimise"])
    make.runs(426, 430, shell)
    link = story.start("ld -o app a.o b.o", 430, make).runs(430, 500, calls=["main", "relocate"])
    link.runs(700, 730, "disk", ready=680)
    make.runs(730, 732, link)
    pack = story.start("xz '<b>app'", 732, make).runs(732, 800, calls=["main", "squeeze"])
    pack.runs(860, 990, "signer", calls=["main", "squeeze"]).status = 3 << 8
    make.runs(990, 1000, pack)
    return story.finish(path, 1000)
