# SPDX-License-Identifier: GPL-2.0-only
"""Random recordings whose truth is known: threads run in ticks, and are sampled now and then."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from invented import (ACCOUNT_TIME, SAMPLES, SCOPE, SCOPE_TIME, Call, Recording, _column, _numbers)
from story import ACCOUNT_WAITS, BEGAN, EXEC, EXIT, FORK, OPEN_GAP, PROCESS_ENDS, TASK, WAIT

TICK = 120_000  # nanoseconds; it divides evenly among up to six threads
LONG_GAP = 1_000_000
TIMER = 2
COMMANDS = ["cc", "ld", "xz"]
FUNCTIONS = ["parse", "emit", "copy"]


@dataclass
class Thread:
    pid: int
    comm: str
    ticks: list[int]  # in which it ran

    def runs(self) -> list[tuple[int, int]]:
        groups = groupby(enumerate(self.ticks), lambda pair: pair[1] - pair[0])
        return [(ticks[0][1], ticks[-1][1] + 1) for ticks in (list(run) for _, run in groups)]


def _coded(ns: int) -> int:
    shift = max(ns.bit_length() - 10, 0)
    return shift * 512 + (ns >> shift)


class Simulated(Recording):
    """Each seed has its own period, sleeps and losses. Odd ones record every wait."""

    def __init__(self, seed: int, path: Path) -> None:
        self.off_cpu = seed % 2 == 1
        super().__init__(**{"engine": "module", "cpus": "6", "stacks": "dwarf",
                            "off-cpu": "yes" if self.off_cpu else "no"})
        self._counts += [0] * OPEN_GAP
        self._random = random.Random(seed)
        self.period = self._random.choice([3, 8, 40])
        self.length = self._random.choice([60, 600, 2000])
        self.threads = [self._invent(100 + i) for i in range(self._random.randint(1, 6))]
        self.running = Counter(tick for thread in self.threads for tick in thread.ticks)
        self._write_scope()
        for thread in self.threads:
            self._write_life(thread)
            self._write_time(thread)
            self._write_waits(thread)
        self.path = self.write(path)

    def _invent(self, pid: int) -> Thread:
        choose, at = self._random.choice, self._random.randrange(self.length)
        end, ticks = self._random.randint(at + 1, self.length), list[int]()
        bursts, sleeps = choose([[1], [1, 30], [500]]), choose([[2, 5], [3, 60], [1]])
        while at < end:
            ticks += range(at, min(at + choose(bursts), end))
            at = ticks[-1] + 1 + choose(sleeps)
        return Thread(pid, choose(COMMANDS), ticks)

    def wall_ns(self, ticks: list[int]) -> int:
        return sum(TICK // self.running[tick] for tick in ticks)

    def gap_before(self, tick: int) -> int:
        """For how many ticks nothing had run."""
        return next(back for back in range(tick + 1)
                    if back == tick or self.running[tick - back - 1])

    def _write_scope(self) -> None:
        levels = Counter(self.running[tick] for tick in range(self.length))
        self._add(SCOPE, _numbers(1, self._string(b"scope")))
        self._add(SCOPE_TIME, _numbers(1, BEGAN, self.length * TICK, max(levels) + 1,
                                       *(levels[k] * TICK for k in range(max(levels) + 1))))
        self._add(OPEN_GAP, _numbers(1, self.gap_before(self.length) * TICK))

    def _write_life(self, thread: Thread) -> None:
        args = f"{thread.comm}\0".encode()
        for kind, flags, tick in ((FORK, 0, thread.ticks[0]), (EXEC, 0, thread.ticks[0]),
                                  (EXIT, PROCESS_ENDS, thread.ticks[-1] + 1)):
            self._add(TASK, _numbers(kind, flags, self._delta("time", BEGAN + tick * TICK),
                                     self._delta("pid", thread.pid), 0, 0, 0, 0,
                                     self._string(thread.comm.encode()), 0, len(args)) + args)

    def _write_time(self, thread: Thread) -> None:
        """A sample is lost if it falls in the third quarter of a recording that loses any."""
        loses, phase = self._random.random() < 0.25, self._random.randrange(self.period)
        rows, carried, lost, ran_us = [], list[int](), list[int](), 0
        for tick in thread.ticks:
            carried.append(tick)
            if tick % self.period != phase:
                continue
            if loses and 4 * tick // self.length == 2:
                lost += carried
            else:
                cpu, wall = _coded(len(carried) * TICK), _coded(self.wall_ns(carried))
                ran_us += (cpu % 512 + 512 << cpu // 512 - 1) // 1000
                calls = [Call(name.encode()) for name in self._random.sample(FUNCTIONS, 2)]
                rows.append((thread.pid, (BEGAN + (tick + 1) * TICK) // 1000 - ran_us, tick % 2,
                             self.running[tick], cpu, cpu - wall, self._stack(calls)))
            carried = []
        self._open(thread.pid, 1, BEGAN + thread.ticks[0] * TICK, thread.pid, thread.comm.encode())
        self._add(ACCOUNT_TIME, _numbers(0, self.wall_ns(thread.ticks), len(thread.ticks) * TICK,
                                         self.wall_ns(lost), len(lost) * TICK))
        if rows:
            self._add(SAMPLES, _numbers(len(rows)) + b"".join(map(_column, zip(*rows))))

    def _write_waits(self, thread: Thread) -> None:
        gaps = 0
        left: int | None = None
        for start, end in thread.runs():
            first = next(other for other in self.threads if start in other.ticks)
            gap = self.gap_before(start) * TICK if first is thread else 0
            gaps += gap
            if self.off_cpu or gap >= LONG_GAP:
                self._add(WAIT, _numbers(
                    self._delta("account", thread.pid), self._delta("time", BEGAN + start * TICK),
                    1, 0 if left is None else (start - left) * TICK + 1, gap, TIMER, 0, 0,
                    self._stack([Call(b"main"), Call(b"sleep")])))
            left = end
        self._add(ACCOUNT_WAITS,
                  _numbers(self._delta("account", thread.pid), 0, 0, 0, 3, 0, 0, gaps, 0))
