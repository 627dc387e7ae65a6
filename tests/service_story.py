# SPDX-License-Identifier: GPL-2.0-only
"""Writes the recording of a made-up service, from what each thread did. Times are in milliseconds.

    service = Service()
    lock = service.object("mutex", "cache_mu")
    owner = service.thread("owner").runs(0, 100, calls=["main", "compact"])
    service.thread("worker").runs(0, 10).sleeps("futex", lock, by=owner).runs(100, 110)
    service.finish(path, 110)
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from invented import ACCOUNT_TIME, SAMPLES, SCOPE, SCOPE_TIME, ACCOUNT, Call, Recording
from invented import _column, _numbers, _zigzag
from story import (ACCOUNT_WAITS, BEGAN, EXIT, MS, OPEN_GAP, PROCESS_ENDS, REASONS, TASK, WAIT)

WAIT_OBJECT, OPEN_WAIT, DELAY_SHARE = 19, 20, 21
FOUND = 5
BEGAN_BEFORE, UNFINISHED, TO_WRITE = 1, 2, 4
KINDS = ["other", "file", "socket", "pipe", "child", "reclaim", "io-throttle", "condition", "futex",
         "mutex", "rwlock", "gil", "file-lock", "kernel-lock"]


@dataclass
class Sleep:
    syscall: str = ""
    on: int = 0
    by: "Thread | str" = "runnable"
    holder: "Thread | None" = None
    calls: Sequence[str] = ()
    to_write: bool = False


@dataclass
class Run:
    after: Sleep | None
    ready: int
    start: int
    end: int
    calls: Sequence[str]
    syscall: str
    behind: Mapping[str, int]


@dataclass
class Thread:
    comm: str
    pid: int
    tid: int
    turns: list[Run] = field(default_factory=list)
    asleep: Sleep | None = None
    ended: bool = False

    def sleeps(self, syscall: str = "clock_nanosleep", on: int = 0, by: "Thread | str" = "timer",
               holder: "Thread | None" = None, calls: Sequence[str] = (),
               to_write: bool = False) -> "Thread":
        """From its last run, or from before the recording, until its next run or past the end.

        `by` is a reason, the thread that wakes it, or the name of one outside.
        """
        self.asleep = Sleep(syscall, on, by, holder, calls or ("main", syscall), to_write)
        return self

    def runs(self, start: int, end: int, ready: int | None = None, calls: Sequence[str] = ("main",),
             syscall: str = "", behind: Mapping[str, int] | None = None) -> "Thread":
        """With no sleep since its last run, it was preempted. `behind` shares out its delay."""
        if self.turns and not self.asleep:
            self.asleep, ready = Sleep(), self.turns[-1].end
        self.turns.append(Run(self.asleep, start if ready is None else ready, start, end, calls,
                              syscall, behind or {}))
        self.asleep = None
        return self

    def exits(self) -> "Thread":
        self.ended = True
        return self


class Service(Recording):
    def __init__(self, cpus: int = 4, **info: str) -> None:
        """Underscores in a key stand for hyphens. With off_cpu="no", only long gaps have waits."""
        facts = {"engine": "module", "cpus": str(cpus), "off-cpu": "yes", "stacks": "dwarf",
                 "wait-objects": "observed", **{k.replace("_", "-"): v for k, v in info.items()}}
        super().__init__(**facts)
        self._counts += [0] * DELAY_SHARE
        self._latest["delay"] = 0
        self._every_wait = facts["off-cpu"] == "yes"
        self._sees_wakeups = facts["engine"] == "module"
        self._threads: list[Thread] = []
        self._stacks: dict[tuple[str, ...], int] = {(): 0}

    def object(self, kind: str, name: str) -> int:
        return self._add(WAIT_OBJECT, _numbers(KINDS.index(kind), self._string(name.encode())))

    def thread(self, comm: str, process: Thread | None = None) -> Thread:  # type: ignore[override]
        """A thread of `process`, or else a process of its own."""
        tid = 100 + len(self._threads)
        self._threads.append(Thread(comm, process.pid if process else tid, tid))
        return self._threads[-1]

    def _calls(self, names: Sequence[str]) -> int:
        if tuple(names) not in self._stacks:
            self._stacks[tuple(names)] = self._stack([Call(name.encode()) for name in names])
        return self._stacks[tuple(names)]

    def _reason(self, sleep: Sleep) -> int:
        reason = sleep.by if isinstance(sleep.by, str) and sleep.by in REASONS else "task"
        return REASONS.index(reason if self._sees_wakeups or reason == "runnable" else "unknown")

    def _sleep(self, sleep: Sleep, reason: int, flags: int) -> bytes:
        """A wait's fields, from its reason on."""
        tid, name = (0, sleep.by) if isinstance(sleep.by, str) else (sleep.by.tid, sleep.by.comm)
        woken, holder = REASONS[reason] == "task", sleep.holder
        return _numbers(reason, tid * woken * self._every_wait, self._string(name.encode() * woken),
                        self._calls(sleep.calls), self._string(sleep.syscall.encode()), sleep.on,
                        flags | TO_WRITE * sleep.to_write, holder.tid if holder else 0,
                        self._string(holder.comm.encode()) if holder else 0)

    def _waits(self, thread: Thread, gaps_at: dict[int, int], elapsed: int) -> None:
        gaps, delays, left = [0] * len(REASONS), [], 0
        for turn in thread.turns:
            if turn.after:
                gap, delay = gaps_at.pop(turn.start, 0) * MS, (turn.start - turn.ready) * MS
                reason, resumed = self._reason(turn.after), BEGAN + turn.start * MS
                delays.append(delay)
                gaps[0] += min(gap, delay)
                gaps[reason] += gap - min(gap, delay)
                if gap or self._every_wait:
                    body = self._sleep(turn.after, reason, 0 if left else BEGAN_BEFORE)
                    self._add(WAIT, _numbers(
                        self._delta("account", thread.tid), self._delta("time", resumed), delay + 1,
                        (turn.start - left) * MS + 1 if left else 0, gap) + body)
                for name, ms in turn.behind.items():
                    self._add(DELAY_SHARE, _numbers(self._delta("delay", resumed), thread.tid,
                                                    ms * MS, self._string(name.encode())))
            left = turn.end
        if thread.asleep:
            body = self._sleep(thread.asleep, REASONS.index("unknown"),
                               UNFINISHED | (0 if left else BEGAN_BEFORE))
            self._add(OPEN_WAIT, _numbers(thread.tid, BEGAN + elapsed * MS, 1,
                                          (elapsed - left) * MS + 1 if left else 0, 0) + body)
        buckets = Counter(min(max(delay.bit_length() - 10, 0), 23) for delay in delays)
        self._add(ACCOUNT_WAITS, _numbers(self._delta("account", thread.tid), 0, sum(delays),
                                          max(delays, default=0), len(gaps), *gaps, 24,
                                          *(buckets[k] for k in range(24))))

    def _task(self, kind: int, flags: int, thread: Thread, at: int, args: bytes = b"") -> None:
        self._add(TASK, _numbers(kind, flags, self._delta("time", BEGAN + at * MS),
                                 self._delta("pid", thread.pid), _zigzag(thread.tid - thread.pid),
                                 0, 0, 0, self._string(args[:-1]), 0, len(args)) + args)

    def _life(self, thread: Thread) -> None:
        if thread.pid == thread.tid:
            self._task(FOUND, 0, thread, 0, thread.comm.encode() + b"\0")
        if thread.ended:
            last = max((other for other in self._threads if other.pid == thread.pid),
                       key=lambda other: other.turns[-1].end if other.ended else float("inf"))
            self._task(EXIT, PROCESS_ENDS * (last is thread), thread, thread.turns[-1].end)

    def _account(self, thread: Thread, running: Counter[int]) -> None:
        rows = []
        for turn in thread.turns:
            stack, syscall = self._calls(turn.calls), self._string(turn.syscall.encode())
            rows += [(thread.tid, BEGAN // 1000 + (ms + 1) * 1000, 0, running[ms], 840,
                      840 - 840 // running[ms], stack, syscall)
                     for ms in range(turn.start, turn.end)]
        opened = BEGAN + (thread.turns[0].start * MS if thread.turns else 0)
        self._add(ACCOUNT, _numbers(self._delta("account", thread.tid), 1,
                                    self._delta("time", opened), self._delta("pid", thread.pid),
                                    _zigzag(thread.tid - thread.pid), 0,
                                    self._string(thread.comm.encode())))
        self._add(ACCOUNT_TIME, _numbers(0, sum(MS // row[3] for row in rows), len(rows) * MS))
        if rows:
            self._add(SAMPLES, _numbers(len(rows)) + b"".join(map(_column, zip(*rows))))

    def finish(self, path: Path, elapsed: int) -> Path:
        running = Counter(ms for thread in self._threads for turn in thread.turns
                          for ms in range(turn.start, turn.end))
        levels, busy = Counter(running[ms] for ms in range(elapsed)), [-1, *sorted(running)]
        gaps_at = {now: now - before - 1 for before, now in zip(busy, busy[1:])}
        self._add(SCOPE, _numbers(1, self._string(b"service")))
        self._add(SCOPE_TIME, _numbers(1, BEGAN, elapsed * MS, max(levels) + 1,
                                       *(levels[k] * MS for k in range(max(levels) + 1))))
        self._add(OPEN_GAP, _numbers(1, max(elapsed - busy[-1] - 1, 0) * MS))
        for thread in self._threads:
            self._life(thread)
            self._account(thread, running)
            self._waits(thread, gaps_at, elapsed)
        return self.write(path)


def random_service(path: Path, seed: int) -> tuple[list[Thread], int]:
    """Threads that sleep on anything, woken by anyone. Returns them and the elapsed time."""
    rng = random.Random(seed)
    service = Service(engine=rng.choice(["module", "module", "perf"]))
    objects = [0, *(service.object(kind, kind) for kind in rng.sample(KINDS, 3))]
    threads = [service.thread(rng.choice(["db", "web", "cron"])) for _ in range(rng.randint(1, 8))]
    causes: list[Thread | str] = [*threads, "timer", "timer", "timer", "disk", "stranger"]
    elapsed = rng.choice([50, 400, 3000])
    for thread in threads:
        at, lengths = 0, rng.choice([[1, 2], [20], [3, 100], [5000]])
        while True:
            thread.sleeps(rng.choice(["read", "futex"]), rng.choice(objects), rng.choice(causes),
                          rng.choice([None, None, *threads]), to_write=rng.random() < 0.2)
            ready, delay = at + rng.choice(lengths), rng.choice([0, 0, 1, 6])
            at = ready + delay + rng.choice([1, 1, 8])
            if at > elapsed:
                break
            thread.runs(ready + delay, at, ready, syscall=rng.choice(["", "write"]),
                        behind={"a/hog": delay // 2, "[cpu.max]": delay // 3})
    service.finish(path, elapsed)
    return threads, elapsed
