# SPDX-License-Identifier: GPL-2.0-only
"""Reads the spans in a recording as docs/format.md gives them, without the tool's analysis."""

from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from invented import SPAN_COUNTS, SPAN_KIND, SPANS
from stored_waits import StoredWaits, _number, _numbers, _signed

OPEN_AT_START, OPEN_AT_STOP, THREAD_ENDED, ABANDONED, TAIL_CALL, NESTED, CROSSED = \
    (1 << bit for bit in range(7))
PARTIAL = OPEN_AT_START | OPEN_AT_STOP | THREAD_ENDED | ABANDONED
EXAMPLE = 1 << 15
LOSS, LOSS_SPAN = 13, 10


class Kind(NamedTuple):
    name: str
    over: int
    cost: int
    overhead: int


class Span(NamedTuple):
    scope: int
    pid: int
    tid: int
    kind: int
    flags: int
    began: int
    length: int
    running: int
    runnable: int
    blocked: int


class Count(NamedTuple):
    scope: int
    kind: int
    since: int
    until: int
    number: int
    length: int
    running: int
    runnable: int
    blocked: int


def _fields_and_columns(body: bytes, nr_fields: int) -> tuple[list[int], list[list[int]]]:
    fields, columns, at = [], [], 0
    for _ in range(nr_fields):
        value, at = _number(body, at)
        fields.append(value)
    while at < len(body):
        size, at = _number(body, at)
        columns.append(_numbers(body[at:at + size], size))
        at += size
    return fields, columns


def _sums(column: list[int]) -> list[int]:
    return list(accumulate(map(_signed, column)))


class StoredSpans(StoredWaits):
    def __init__(self, path: Path) -> None:
        self.kinds: list[Kind] = []
        self.spans: list[Span] = []
        self.counts: list[Count] = []
        self.losses: dict[int, int] = {}
        super().__init__(path)

    def _take_spans(self, body: bytes) -> None:
        _, columns = _fields_and_columns(body, 1)
        end = 0
        for row in zip(*map(_sums, columns[:3]), *columns[3:10]):
            scope, pid, tid, kind, flags, start, running, runnable, blocked, rest = row
            began, length = end + _signed(start), running + runnable + blocked + _signed(rest)
            self.spans.append(Span(scope, pid, tid, kind, flags, began, length, running, runnable,
                                   blocked))
            end = began + length

    def _take_counts(self, body: bytes) -> None:
        (scope, kind, since, interval, _), columns = _fields_and_columns(body, 5)
        for number, length, runnable, blocked, rest in zip(columns[0], _sums(columns[1]),
                                                           *columns[2:5]):
            running = number * length + _signed(rest) - runnable - blocked
            self.counts.append(Count(scope, kind, since, since + interval, number, length, running,
                                     runnable, blocked))

    def _take(self, tag: int, body: bytes) -> None:
        if tag == SPAN_KIND:
            name, over, cost, overhead = _numbers(body, 4)
            self.kinds.append(Kind(self._strings[name], over, cost, overhead))
        elif tag == SPANS:
            self._take_spans(body)
        elif tag == SPAN_COUNTS:
            self._take_counts(body)
        elif tag == LOSS:
            cause, count = _numbers(body, 2)
            self.losses[cause] = count
        else:
            super()._take(tag, body)

    def whole(self, kind: int = 0) -> list[Span]:
        """Those whose beginning and end were both seen."""
        return [span for span in self.spans if span.kind == kind and not span.flags & PARTIAL]
