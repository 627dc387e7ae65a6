# SPDX-License-Identifier: GPL-2.0-only
"""Reads the waits in a recording as docs/format.md gives them, without the tool's analysis."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support import records_of

KINDS = ("other file socket pipe child reclaim io-throttle condition futex mutex rwlock gil "
         "file-lock kernel-lock").split()
BEGAN_BEFORE, UNFINISHED, TO_WRITE = 1, 2, 4
RUNNABLE, DISK, TIMER, TASK, INTERRUPT = range(5)


@dataclass
class Wait:
    account: int
    left: int
    ready: int
    resumed: int
    reason: int
    waker_tid: int
    stack: list[str]  # innermost first
    syscall: str
    object_id: int
    kind: str
    name: str
    flags: int
    holder_tid: int
    holder: str
    scope: str = ""
    tid: int = 0


def _number(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        shift, at = shift + 7, at + 1
        if data[at - 1] < 0x80:
            return value, at


def _numbers(body: bytes, most: int) -> list[int]:
    values: list[int] = []
    at = 0
    while at < len(body) and len(values) < most:
        value, at = _number(body, at)
        values.append(value)
    return values


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag, at = _number(data, at)
        size, at = _number(data, at)
        yield tag, data[at:at + size]
        at += size


def _signed(zigzag: int) -> int:
    return zigzag >> 1 ^ -(zigzag & 1)


class StoredWaits:
    def __init__(self, path: Path) -> None:
        self.info: dict[str, str] = {}
        self.waits: list[Wait] = []
        self.began = self.ended = 0
        self._strings, self._symbols, self._frames = [""], [""], [""]
        self._stacks: list[list[str]] = [[]]
        self._objects = [("", "")]
        self._scopes: dict[int, str] = {}
        self._labels: dict[int, tuple[int, int]] = {}
        self._account = self._time = self._pid = self._newest_frame = 0
        for tag, body in _records(records_of(path)):
            self._take(tag, body)
        for wait in self.waits:
            if wait.account in self._labels:
                scope, wait.tid = self._labels[wait.account]
                wait.scope = self._scopes[scope]

    def _take_stacks(self, back: int, *frames: int) -> None:
        stack = self._stacks[-back] if back else []
        for frame in frames:
            frame = frame or self._newest_frame + 1
            self._newest_frame = max(self._newest_frame, frame)
            stack = [self._frames[frame], *stack]
            self._stacks.append(stack)

    def _take_wait(self, account: int, resumed: int, fields: list[int]) -> None:
        ready, left = (resumed - back + 1 if back else 0 for back in fields[:2])
        reason, waker_tid, _, stack, syscall, thing, flags, holder_tid, holder = fields[3:]
        self.waits.append(Wait(account, left, ready, resumed, reason,
                               waker_tid, self._stacks[stack], self._strings[syscall], thing,
                               *self._objects[thing], flags, holder_tid, self._strings[holder]))

    def _take(self, tag: int, body: bytes) -> None:
        if tag == 2:
            self._strings.append(body.decode(errors="replace"))
        elif tag == 6:
            self._take_stacks(*_numbers(body, len(body)))
        if tag in (2, 6):
            return
        fields = (_numbers(body, {11: 0, 12: 4}.get(tag, 14)) + [0] * 14)[:14]
        if tag in (9, 10, 15, 16):
            self._account += _signed(fields[0])
        if tag in (9, 12):
            self._time += _signed(fields[2])
            self._pid += _signed(fields[3])
        if tag == 1:
            self.info[self._strings[fields[0]]] = self._strings[fields[1]]
        elif tag == 4:
            self._symbols.append(self._strings[fields[1]])
        elif tag == 5:
            self._frames.append(self._symbols[-1 - fields[0]])
        elif tag == 7:
            self._scopes[fields[0]] = self._strings[fields[1]]
        elif tag == 8 and fields[0] == 0:
            self.began, self.ended = fields[1], fields[1] + fields[2]
        elif tag == 9:
            self._labels[self._account] = fields[1], self._pid + _signed(fields[4])
        elif tag == 16:
            self._time += _signed(fields[1])
            self._take_wait(self._account, self._time, fields[2:])
        elif tag == 19:
            self._objects.append((KINDS[fields[0]], self._strings[fields[1]]))
        elif tag == 20:
            self._take_wait(fields[0], fields[1], fields[2:])

    def length(self, wait: Wait) -> int:
        began = self.began if wait.flags & BEGAN_BEFORE else wait.resumed
        return wait.resumed - (wait.left or began)

    def sleeps(self, tid: int) -> list[Wait]:
        return [wait for wait in self.waits if wait.tid == tid and wait.reason != RUNNABLE]

    def longest(self, tid: int) -> Wait:
        return max(self.sleeps(tid), key=self.length)

    def by_object(self, *tids: int) -> Counter[tuple[str, str, str]]:
        """The time that these threads slept, by system call, kind and name."""
        sums: Counter[tuple[str, str, str]] = Counter()
        for tid in tids:
            for wait in self.sleeps(tid):
                sums[wait.syscall, wait.kind, wait.name] += self.length(wait)
        return sums
