# SPDX-License-Identifier: GPL-2.0-only
"""Writes recordings with any names and times, from the description in docs/format.md."""

import struct
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

INFO, STRING, OBJECT, SYMBOL, FRAME, STACKS, SCOPE, SCOPE_TIME, ACCOUNT, ACCOUNT_TIME, SAMPLES = \
    range(1, 12)
SPAN_KIND, SPANS, SPAN_COUNTS = range(22, 25)

# Each as it is recorded, as a report shows it, and as a frame of a folded stack.
AWKWARD = [
    (b"two words", "two words", "two words"),
    (b"worker 12", "worker 12", "worker_12"),
    (b"version 1.5", "version 1.5", "version_1.5"),
    (b" 7 1.0: up ", " 7 1.0: up ", "_7_1.0: up_"),
    (b"[u8;N]", "[u8;N]", "[u8:N]"),
    (b"\"it's\"", "\"it's\"", "\"it's\""),
    (b"map<a&b>(c)", "map<a&b>(c)", "map<a&b>(c)"),
    (b"]]></svg>", "]]></svg>", "]]></svg>"),
    (b"a\n\nb\tc\r", r"a\x0a\x0ab\x09c\x0d", r"a\x0a\x0ab\x09c\x0d"),
    (b"\x1b[31mred", r"\x1b[31mred", r"\x1b[31mred"),
    (b"\xff\xc3(\xed\xa0\x80", r"\xff\xc3(\xed\xa0\x80", r"\xff\xc3(\xed\xa0\x80"),
    ("größe".encode(), "größe", "größe"),
    (b"#1", "#1", "_1"),
    (b"x", "x", "x"),
]


class Call(NamedTuple):
    name: bytes
    path: bytes = b"/bin/app"
    file: bytes = b""
    line: int = 0


class Sample(NamedTuple):
    time_us: int
    calls: Sequence[Call]  # outermost first
    parallelism: int = 1


class Span(NamedTuple):
    """Times are in nanoseconds."""
    tid: int
    began: int
    running: int
    runnable: int = 0
    blocked: int = 0
    kind: int = 0
    flags: int = 0
    pid: int = 0  # the same as its tid
    scope: int = 1

    @property
    def length(self) -> int:
        return self.running + self.runnable + self.blocked


class SpanCount(NamedTuple):
    """So many spans of this length. Runnable and blocked are of all, and the rest is running."""
    number: int
    length: int
    runnable: int = 0
    blocked: int = 0


def _numbers(*values: int) -> bytes:
    data = bytearray()
    for value in values:
        while value >= 128:
            data.append(value % 128 + 128)
            value //= 128
        data.append(value)
    return bytes(data)


def _zigzag(step: int) -> int:
    return 2 * step if step >= 0 else -2 * step - 1


def _column(values: Sequence[int]) -> bytes:
    data = _numbers(*(_zigzag(now - before) for before, now in zip([0, *values], values)))
    return _numbers(len(data)) + data


def _plain_column(values: Sequence[int]) -> bytes:
    data = _numbers(*values)
    return _numbers(len(data)) + data


class Recording:
    def __init__(self, **info: str) -> None:
        self._records = bytearray()
        self._counts = [0] * (SPAN_COUNTS + 1)
        self._latest = {"account": 0, "time": 0, "pid": 0}
        for key, value in info.items():
            self._add(INFO, _numbers(self._string(key.encode()), self._string(value.encode())))

    def _add(self, kind: int, body: bytes) -> int:
        self._records += _numbers(kind, len(body)) + body
        self._counts[kind] += 1
        return self._counts[kind]

    def _delta(self, field: str, value: int) -> int:
        step, self._latest[field] = value - self._latest[field], value
        return _zigzag(step)

    def _open(self, number: int, scope: int, time: int, pid: int, comm: bytes) -> None:
        self._add(ACCOUNT, _numbers(self._delta("account", number), scope,
                                    self._delta("time", time), self._delta("pid", pid), 0, 0,
                                    self._string(comm)))

    def _string(self, text: bytes) -> int:
        return self._add(STRING, text) if text else 0

    def _stack(self, calls: Sequence[Call]) -> int:
        for depth, call in enumerate(calls):
            dso = self._add(OBJECT, _numbers(self._string(call.path), 0, call.path == b"[kernel]"))
            self._add(SYMBOL, _numbers(dso, self._string(call.name), 0x1000))
            frame = self._add(FRAME, _numbers(0, 0x10, self._string(call.file), call.line))
            stack = self._add(STACKS, _numbers(min(depth, 1), frame))
        return stack

    def scope(self, name: bytes, elapsed_ns: int, idle_ns: int) -> None:
        number = self._add(SCOPE, _numbers(self._counts[SCOPE] + 1, self._string(name)))
        self._add(SCOPE_TIME, _numbers(number, 0, elapsed_ns, 1, idle_ns))

    def thread(self, comm: bytes, wall_ns: int, cpu_ns: int, samples: Sequence[Sample] = (),
               lost: int = 0) -> None:
        """One of the latest scope. Its samples, and `lost` more, share its time equally."""
        number = self._counts[ACCOUNT] + 1
        self._open(number, self._counts[SCOPE], 0, 10000 + number, comm)
        self._add(ACCOUNT_TIME, _numbers(0, wall_ns, cpu_ns, lost, lost))
        rows = [(number, time, 3, parallelism, 1, 0, self._stack(calls))
                for time, calls, parallelism in samples]
        if rows:
            self._add(SAMPLES, _numbers(len(rows)) + b"".join(map(_column, zip(*rows))))

    def span_kind(self, name: bytes, over_ns: int = 0, cost_ns: int = 0,
                  overhead_ns: int = 0) -> int:
        body = _numbers(self._string(name), over_ns, cost_ns, overhead_ns)
        return self._add(SPAN_KIND, body) - 1

    def spans(self, spans: Sequence[Span]) -> None:
        """Each thread's come in the order in which they ended."""
        ends = [0, *(span.began + span.length for span in spans)]
        named = [(span.scope, span.pid or span.tid, span.tid) for span in spans]
        rows = [(span.kind, span.flags, _zigzag(span.began - end), span.running, span.runnable,
                 span.blocked, 0) for span, end in zip(spans, ends)]
        self._add(SPANS, _numbers(len(spans)) + b"".join(map(_column, zip(*named)))
                  + b"".join(map(_plain_column, zip(*rows))))

    def span_counts(self, since: int, until: int, counts: Sequence[SpanCount], kind: int = 0,
                    scope: int = 1) -> None:
        numbers, lengths, runnable, blocked = zip(*counts)
        self._add(SPAN_COUNTS, _numbers(scope, kind, since, until - since, len(counts))
                  + _plain_column(numbers) + _column(lengths)
                  + b"".join(map(_plain_column, (runnable, blocked, [0] * len(counts)))))

    def _compressed(self) -> bytes:
        return subprocess.run(["zstd"], input=self._records, capture_output=True, check=True).stdout

    def write(self, path: Path) -> Path:
        stored = self._compressed()
        header = struct.pack("<III", len(stored), len(self._records), 3)
        path.write_bytes(b"WPLATREC" + struct.pack("<II", 1, 0) + header
                         + struct.pack("<I", zlib.crc32(header + stored)) + stored)
        return path


def build(path: Path, scopes: int = 1) -> Path:
    """Ten seconds with every kind of time. A second scope has one more."""
    second = 10**9
    main = Call(b"main", file=b"src/main.c", line=7)
    parse = [main, Call(b"parse", file=b"src/parse.c", line=42)]
    read = [main, Call(b"read", b"/lib/libc.so"), Call(b"vfs_read", b"[kernel]")]
    recording = Recording()
    recording.scope(b"ci", 10 * second, 2 * second)
    recording.thread(b"cc", 3 * second, 12 * second,
                     [Sample(1_000_001, parse, 4), Sample(3_000_000, read, 4),
                      Sample(4_000_000, parse, 4)])
    recording.thread(b"ld", 4 * second, 4 * second,
                     [Sample(2_000_000, [main, Call(b"")])], lost=1)
    recording.thread(b"sh", second, 2 * second)
    if scopes == 2:
        recording.scope(b"web", second, second // 4)
        recording.thread(b"cc", 3 * second // 4, second, [Sample(5, parse)])
    return recording.write(path)


def awkward(path: Path) -> Path:
    """A millisecond for each awkward name, as a command, a function, a path and a file."""
    recording = Recording()
    recording.scope(b"".join(name for name, _, _ in AWKWARD), len(AWKWARD) * 10**6, 0)
    for name, _, _ in AWKWARD:
        calls = [Call(b"main"), Call(name, name, name, 1)]
        recording.thread(name, 10**6, 10**6, [Sample(1000, calls), Sample(2000, calls)])
    return recording.write(path)
