# SPDX-License-Identifier: GPL-2.0-only
"""Writes recordings that declare their events, from the description in docs/format.md."""

from collections.abc import Sequence
from typing import NamedTuple

from invented import ACCOUNT_TIME, SCOPE, SCOPE_TIME, Call, Recording, _column, _numbers

EVENT, EVENT_TIME, EVENT_SAMPLES = range(25, 28)
EVENTS, NANOSECONDS, CYCLES = range(3)
MS = 10**6


class Counted(NamedTuple):
    ms: int
    stack: str  # outermost first, with semicolons between
    counts: Sequence[int]  # the event's own, and then its members'
    parallelism: int = 1


class EventRecording(Recording):
    """One scope of `elapsed_ms`, in which one thread at a time runs for `busy_ms` in all."""

    def __init__(self, elapsed_ms: int = 1000, busy_ms: int = 600, **info: str) -> None:
        super().__init__(**{"engine": "perf", "cpus": "4", "stacks": "fp", **info})
        self._counts += [0] * EVENT_SAMPLES
        self._add(SCOPE, _numbers(1, self._string(b"app")))
        self._add(SCOPE_TIME, _numbers(1, 0, elapsed_ms * MS, 2, (elapsed_ms - busy_ms) * MS,
                                       busy_ms * MS))
        self._accounts = 0

    def event(self, name: bytes, unit: int = EVENTS, member: bool = False, period: int = 0) -> int:
        body = _numbers(len(name)) + name + _numbers(unit, member, 0, period)
        return self._add(EVENT, body) - 1

    def event_time(self, event: int, ns_per_count: float) -> None:
        self._add(EVENT_TIME, _numbers(event, round(ns_per_count * 2**32)))

    def account(self, comm: bytes, ms: int) -> int:
        self._accounts += 1
        self._open(self._accounts, 1, 0, 100 + self._accounts, comm)
        self._add(ACCOUNT_TIME, _numbers(0, ms * MS, ms * MS))
        return self._accounts

    def samples(self, event: int, account: int, samples: Sequence[Counted]) -> None:
        """Where they share out time, they do so equally."""
        rows = [(account, sample.ms * 1000, 0, sample.parallelism, 1, 0,
                 self._stack([Call(name.encode()) for name in sample.stack.split(";")]))
                for sample in samples]
        counts = b"".join(map(_column, zip(*(sample.counts for sample in samples))))
        self._add(EVENT_SAMPLES, _numbers(event) + counts + _numbers(len(rows))
                  + b"".join(map(_column, zip(*rows))))
