# SPDX-License-Identifier: GPL-2.0-only
"""A made-up machine, written as one recording or as the segments of a --retain folder.

It follows docs/format.md. Times are in ticks, which up to six running threads divide exactly.
"""

import json
import os
import random
import struct
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from invented import (ACCOUNT, ACCOUNT_TIME, SAMPLES, SCOPE, SCOPE_TIME, Call, Recording, Span,
                      SpanCount, _column, _numbers)
from support import SECOND, wplat

IN_UTC = {**os.environ, "TZ": "UTC"}
TICK = 3 * SECOND
NOON = 1_772_366_400 * SECOND  # 2026-03-01T12:00:00Z
TASK, LOSS, ACCOUNT_WAITS, WAIT, OPEN_GAP, FILE_USES, WAIT_OBJECT, OPEN_WAIT, DELAY_SHARE = \
    12, 13, 15, 16, 17, 18, 19, 20, 21
FORK, EXEC, EXIT, FOUND = 1, 3, 4, 5
PROCESS_ENDS, REPEATED = 4, 32
BEGAN_BEFORE, GAP_CUT = 1, 8
RUNNABLE, DISK, TIMER, OTHER_TASK = range(4)
OBJECTS = [(1, b"/var/db/log"), (2, b"10.0.0.7:5432"), (3, b"pipe:[9]")]


@dataclass
class Turn:
    """A time on a CPU, and the wait that led to it."""
    ready: int
    start: int
    end: int
    reason: int = TIMER
    function: str = "work"
    object: int = 0  # from 1


@dataclass
class Process:
    pid: int
    scope: str
    words: list[str]
    turns: list[Turn]
    born: int | None = None  # it was there before the run
    parent: "Process | None" = None
    exits: bool = False
    status: int = 0
    sampled: bool = True
    loses: bool = False  # every third of its samples
    spans: list[tuple[int, int]] = field(default_factory=list)  # the first and last of its turns

    @property
    def comm(self) -> bytes:
        return self.words[0].encode()[:15]

    def lives_at(self, tick: int) -> bool:
        """Just before that tick."""
        return ((self.born is None or self.born < tick)
                and not (self.exits and self.turns[-1].end <= tick))


@dataclass
class Run:
    """One start of the recorder."""
    processes: list[Process]
    length: int
    name: str = "a"
    boot: str = "first"
    clock: int = 5000 * SECOND  # at tick 0, as is the date
    date: int = NOON
    info: dict[str, str] = field(default_factory=dict)
    steps: dict[int, int] = field(default_factory=dict)  # the wall clock's, in ns, by tick

    def __post_init__(self) -> None:
        self.running: dict[str, Counter[int]] = {}
        for process in self.processes:
            self.running.setdefault(process.scope, Counter()).update(
                tick for turn in process.turns for tick in range(turn.start, turn.end))

    def at(self, tick: int) -> int:
        return self.clock + tick * TICK

    def date_at(self, tick: int) -> int:
        return self.date + tick * TICK + sum(ns for at, ns in self.steps.items() if at <= tick)

    def first_tick(self, scope: str) -> int:
        """A scope is made when a thread first runs in it."""
        return min(self.running[scope])

    def idle_before(self, scope: str, tick: int) -> int:
        return tick - max((at + 1 for at in self.running[scope] if at < tick), default=tick)


def _frame(data: bytes) -> bytes:
    """A zstd frame of blocks that are not compressed."""
    blocks = [data[at:at + 65536] for at in range(0, max(len(data), 1), 65536)]
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + b"".join(
        (len(block) << 3 | (number == len(blocks))).to_bytes(3, "little") + block
        for number, block in enumerate(blocks, 1))


def chunk(records: bytes, flags: int) -> bytes:
    stored = _frame(records)
    header = struct.pack("<III", len(stored), len(records), flags)
    return header + struct.pack("<I", zlib.crc32(header + stored)) + stored


def _weight_code(ns: int) -> int:
    shift = max(ns.bit_length() - 10, 0)
    return shift * 512 + (ns >> shift)


def _weight(code: int) -> int:
    return code if code < 1024 else (code % 512 + 512) << (code // 512 - 1)


class Segment(Recording):
    """The ticks from `since` to `until` of a run."""

    def __init__(self, run: Run, since: int, until: int, closed: bool = True, /,
                 **info: str) -> None:
        self._strings: dict[bytes, int] = {}
        self._stacks: dict[str, int] = {}
        super().__init__(**{
            "engine": "module", "cpus": "6", "off-cpu": "yes", "stacks": "fp", "split": "cgroup",
            "wait-objects": "observed", "files": "observed", "file-reads": "all",
            "event": "cpu-clock",
            "date": str(run.date_at(since) // SECOND),
            "clock-zero": str(run.date_at(since) - run.at(since)), **run.info, **info})
        self._first_chunk = len(self._records)
        self._counts += [0] * 64
        self._run, self._since, self._until, self._closed = run, since, until, closed
        self._delay_time = 0
        self._every_wait = run.info.get("off-cpu", "yes") == "yes"
        self._scopes = {name: number for number, name in enumerate(run.running, 1)
                        if run.first_tick(name) < until}
        self._objects: dict[int, int] = {}
        self._gaps_ended: set[tuple[str, int]] = set()
        self._lost = 0
        if any(process.spans for process in run.processes):
            self.span_kind(b"handle", over_ns=SECOND)
        for name, number in self._scopes.items():
            self._ledger(name, number)
        for process in run.processes:
            self._tasks(process)
            if process.scope in self._scopes:
                self._thread(process)
        if self._lost:
            self._add(LOSS, _numbers(0, self._lost))

    def _string(self, text: bytes) -> int:
        if text not in self._strings:
            self._strings[text] = super()._string(text)
        return self._strings[text]

    def _stack_in(self, function: str) -> int:
        if function not in self._stacks:
            self._stacks[function] = self._stack([Call(b"main"), Call(function.encode())])
        return self._stacks[function]

    def _object(self, number: int) -> int:
        if number and number not in self._objects:
            kind, name = OBJECTS[number - 1]
            self._objects[number] = self._add(WAIT_OBJECT,
                                              _numbers(kind, self._string(name), number))
        return self._objects.get(number, 0)

    def _has(self, tick: int) -> bool:
        return self._since <= tick < self._until

    def _ledger(self, name: str, number: int) -> None:
        since = max(self._since, self._run.first_tick(name))
        levels = Counter(self._run.running[name][tick] for tick in range(since, self._until))
        self._add(SCOPE, _numbers(number, self._string(name.encode())))
        self._add(SCOPE_TIME, _numbers(number, self._run.at(since), (self._until - since) * TICK,
                                       max(levels) + 1,
                                       *(levels[k] * TICK for k in range(max(levels) + 1))))
        idle = min(self._run.idle_before(name, self._until), self._until - since)
        self._add(OPEN_GAP, _numbers(number, idle * TICK))

    def _task(self, kind: int, process: Process, at: int, flags: int = 0) -> None:
        parent = process.parent.pid if process.parent and kind == FORK else 0
        names, args = (0, 0), b""
        if kind in (EXEC, FOUND):
            names = self._string(process.words[0].encode()), self._string(b"/w")
            args = "".join(word + "\0" for word in process.words).encode()
        self._add(TASK, _numbers(kind, flags, self._delta("time", at),
                                 self._delta("pid", process.pid), 0, parent, 0,
                                 process.status if kind == EXIT else 0, *names, len(args)) + args)

    def _tasks(self, process: Process) -> None:
        born = process.born or 0
        repeated = REPEATED if born < self._since and process.lives_at(self._since) else 0
        if self._has(born) or repeated:
            for kind in [FOUND] if process.born is None else [FORK, EXEC]:
                self._task(kind, process, self._run.at(born), repeated)
        if process.exits and self._has(process.turns[-1].end - 1):
            end = self._run.at(process.turns[-1].end) - 1000
            self._task(EXIT, process, end, PROCESS_ENDS)
            path = self._string(f"/w/{process.pid}.out".encode())
            self._add(FILE_USES, _numbers(1, process.pid, 1, end - 1, 2 * path))

    def _label(self, process: Process, number: int, tick: int) -> None:
        self._add(ACCOUNT, _numbers(
            self._delta("account", number), self._scopes[process.scope],
            self._delta("time", self._run.at(tick)), self._delta("pid", process.pid), 0, 0,
            self._string(process.comm), self._string(process.scope.encode())))

    def _thread(self, process: Process) -> None:
        ticks = [(tick, turn) for turn in process.turns for tick in range(turn.start, turn.end)]
        if any(self._has(tick) for tick, _ in ticks):
            self._label(process, process.pid, ticks[0][0])
            self._times(process, ticks)
            self._waits(process)
            self._spans(process)
        if self._closed and self._every_wait and process.lives_at(self._until):
            self._open_wait(process)

    def _times(self, process: Process, ticks: Sequence[tuple[int, Turn]]) -> None:
        rows, ran_us, wall, cpu, lost_wall, lost_cpu = [], 0, 0, 0, 0, 0
        for index, (tick, turn) in enumerate(ticks):
            if not self._has(tick):
                continue
            running = self._run.running[process.scope][tick]
            wall, cpu = wall + TICK // running, cpu + TICK
            codes = _weight_code(TICK // running), _weight_code(TICK)
            if process.loses and index % 3 == 2:
                lost_wall, lost_cpu = lost_wall + _weight(codes[0]), lost_cpu + _weight(codes[1])
                self._lost += 1
            elif process.sampled:
                ran_us += _weight(codes[1]) // 1000
                rows.append((process.pid, self._run.at(tick + 1) // 1000 - ran_us, 0, running,
                             codes[1], codes[1] - codes[0], self._stack_in(turn.function)))
        self._add(ACCOUNT_TIME, _numbers(0, wall, cpu, lost_wall, lost_cpu))
        if rows:
            self._add(SAMPLES, _numbers(len(rows)) + b"".join(map(_column, zip(*rows))))

    def _waits(self, process: Process) -> None:
        gaps, delays = [0] * 6, []
        for before, turn in pairwise([None, *process.turns]):
            if not turn or not self._has(turn.start):
                continue
            whole = self._run.idle_before(process.scope, turn.start)
            if (process.scope, turn.start) in self._gaps_ended:
                whole = 0
            self._gaps_ended.add((process.scope, turn.start))
            gap, delay = min(whole, turn.start - self._since), turn.start - turn.ready
            gaps[RUNNABLE] += min(gap, delay) * TICK
            gaps[turn.reason] += (gap - min(gap, delay)) * TICK
            delays.append(delay * TICK)
            flags = GAP_CUT * (gap < whole) | BEGAN_BEFORE * (not before and process.born is None)
            if whole or self._every_wait:
                self._add(WAIT, _numbers(
                    self._delta("account", process.pid),
                    self._delta("time", self._run.at(turn.start)), delay * TICK + 1,
                    (turn.start - before.end) * TICK + 1 if before else 0, gap * TICK, turn.reason,
                    0, self._string(b"kworker" * (turn.reason == OTHER_TASK)),
                    self._stack_in(f"wait_{turn.object}"), self._string(b"read"),
                    self._object(turn.object), flags))
            if delay and self._every_wait:
                step = self._run.at(turn.start) - self._delay_time
                self._delay_time += step
                self._add(DELAY_SHARE, _numbers(2 * step if step >= 0 else -2 * step - 1,
                                                process.pid, TICK // 2, self._string(b"/x/hog")))
        buckets = Counter(min(max(delay.bit_length() - 10, 0), 23) for delay in delays)
        self._add(ACCOUNT_WAITS, _numbers(
            self._delta("account", process.pid), 0, sum(delays), max(delays, default=0), len(gaps),
            *gaps, 24, *(buckets[k] for k in range(24))))

    def _open_wait(self, process: Process) -> None:
        turns = [turn for turn in process.turns if turn.start < self._until]
        if turns and turns[-1].end >= self._until or not turns and process.born is not None:
            return
        number = process.pid if turns else 1 << 49 | self._scopes[process.scope] << 32 | process.pid
        self._label(process, number, turns[0].start if turns else 0)
        self._add(OPEN_WAIT, _numbers(
            number, self._run.at(self._until), 1,
            (self._until - turns[-1].end) * TICK + 1 if turns else 0, 0, 5, 0, 0,
            self._stack_in("wait_2"), self._string(b"read"), self._object(2),
            2 | BEGAN_BEFORE * (not turns)))

    def _spans(self, process: Process) -> None:
        spans = []
        for first, last in process.spans:
            turns = process.turns[first:last + 1]
            running = sum(turn.end - turn.start for turn in turns) * TICK
            runnable = sum(turn.start - turn.ready for turn in turns[1:]) * TICK
            blocked = (turns[-1].end - turns[0].start) * TICK - running - runnable
            if self._has(turns[-1].end - 1):
                spans.append(Span(process.pid, self._run.at(turns[0].start), running, runnable,
                                  blocked, scope=self._scopes[process.scope]))
                self.span_counts(self._run.at(turns[-1].end - 1), self._run.at(turns[-1].end),
                                 [SpanCount(10, 1000)], scope=self._scopes[process.scope])
        if spans:
            self.spans(spans)

    def add_record(self, kind: int, body: bytes) -> "Segment":
        self._add(kind, body)
        return self

    def write(self, path: Path) -> Path:
        records = bytes(self._records)
        path.write_bytes(b"WPLATREC" + struct.pack("<II", 1, 0)
                         + chunk(records[:self._first_chunk], 1)
                         + chunk(records[self._first_chunk:], 3 if self._closed else 1))
        return path


def write_whole(run: Run, path: Path) -> Path:
    return Segment(run, 0, run.length).write(path)


def segment_of(run: Run, number: int, since: int, until: int, closed: bool = True) -> Segment:
    return Segment(run, since, until, closed, run=run.name, boot=run.boot, segment=str(number),
                   **{"segment-start": str(run.at(since) + 1234)})


def write_run(run: Run, folder: Path, cuts: Sequence[int] = (), killed: bool = False) -> list[Path]:
    """Adds it to the folder, with a new segment at each of the `cuts`."""
    folder.mkdir(exist_ok=True)
    before = max((int(path.name[:14]) + 1 for path in folder.glob("*Z.wplat")), default=0)
    paths = []
    for number, (since, until) in enumerate(pairwise([0, *sorted(cuts), run.length])):
        date = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(run.date_at(since) // SECOND))
        segment = segment_of(run, number, since, until, not killed or until < run.length)
        paths.append(segment.write(folder / f"{before + since * 3000:014}-{date}.wplat"))
    return paths


def _turns(dice: random.Random, since: int, until: int, longest_sleep: int) -> list[Turn]:
    turns = [Turn(since, since, min(since + dice.randint(1, 4), until))]
    while True:
        ready = turns[-1].end + dice.randint(1, longest_sleep)
        start = ready + dice.choice([0, 0, 1, 2])
        if start >= until:
            return turns
        turns.append(Turn(ready, start, min(start + dice.randint(1, 5), until),
                          dice.choice([DISK, TIMER, OTHER_TASK]),
                          dice.choice(["parse", "optimise", "emit"]), dice.randint(0, 3)))


def random_run(seed: int, length: int = 200) -> Run:
    """A build in one cgroup, and in another a service with spans and a thread that never runs."""
    dice = random.Random(seed)
    make = Process(100, "/build", ["make", "-j4"], _turns(dice, 0, length, 60))
    server = Process(50, "/db", ["server", "--port=5432"],
                     _turns(dice, dice.randint(0, 20), length, 25))
    server.spans = [(first, first + 1) for first in range(0, len(server.turns) - 1, 2)]
    processes = [make, server, Process(51, "/db", ["sleeper"], [])]
    for _ in range(3):
        at = dice.randint(1, 20)
        while at < length - 2:
            pid, end = 200 + len(processes), min(at + dice.randint(2, 50), length)
            processes.append(Process(
                pid, "/build", ["cc", "-c", f"file{pid}.c"], _turns(dice, at, end, 20), at, make,
                exits=end < length, status=dice.choice([0, 0, 256]), sampled=dice.random() < 0.8,
                loses=dice.random() < 0.2))
            at = end + dice.randint(0, 25)
    return Run(processes, length)


def answer(*args: object) -> Any:
    """What a verb prints as JSON, with times of day in UTC."""
    return json.loads(wplat(*args, "--json", env=IN_UTC).stdout)


def check_balance(path: Path, *args: object, slack_ns: int = 0) -> Any:
    """The report by command, after checking that each scope adds up."""
    whole = answer("report", "-i", path, "-s", "comm", *args)
    for scope in whole["scopes"]:
        part = scope.get("stretch", scope)
        busy = sum(row["wall_ns"] for row in scope["rows"])
        assert abs(busy + part["idle_ns"] - part["elapsed_ns"]) <= slack_ns
        assert abs(sum(scope["parallelism_ns"]) - scope["elapsed_ns"]) <= slack_ns
    return whole
