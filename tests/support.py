# SPDX-License-Identifier: GPL-2.0-only
"""Runs the tool on this machine and reads what it prints."""

import json
import struct
import subprocess
import tempfile
from collections import Counter, namedtuple
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parent.parent
WPLAT = ROOT / "build/wplat"
WORKLOADS = ROOT / "build/tests/workloads"
SECOND = 1_000_000_000
CHAINED, HISTORY_BYTES = 4, 32 << 10  # of docs/format.md


def wplat(*args: object, status: int | None = 0,
          **options: Any) -> "subprocess.CompletedProcess[str]":
    """Run the tool. `status` is the exit status to insist on, or None for any."""
    done = subprocess.run([WPLAT, *map(str, args)], capture_output=True, text=True, timeout=300,
                          **options)
    assert status is None or done.returncode == status, done.stderr
    return done


def check_ledgers(whole: Any, engine: str) -> None:
    assert whole["engine"] == engine
    for scope in whole["scopes"]:
        elapsed = pytest.approx(scope["elapsed_ns"], rel=0.001)
        assert sum(row["wall_ns"] for row in scope["rows"]) + scope["idle_ns"] == elapsed
        assert sum(scope["parallelism_ns"]) == elapsed
        busy = sum(k * ns for k, ns in enumerate(scope["parallelism_ns"]))
        assert scope["cpu_ns"] == pytest.approx(busy, rel=0.001)


def report(path: Path, *args: object, engine: str) -> Any:
    """`report --json`, after checking the engine and that each scope's ledger balances."""
    whole = json.loads(wplat("report", "--json", "-i", path).stdout)
    check_ledgers(whole, engine)
    return json.loads(wplat("report", "--json", "-i", path, *args).stdout) if args else whole


def intervals(output: str, engine: str) -> list[Any]:
    """The scopes of each object that `top --json` printed, after the same checks."""
    objects = [json.loads(line) for line in output.splitlines()]
    for whole in objects:
        check_ledgers(whole, engine)
    return [whole["scopes"] for whole in objects]


def records_of(path: Path) -> bytes:
    """The decompressed chunks of a recording, end to end."""
    data, at, records, history = path.read_bytes(), 16, b"", b""
    while at < len(data):
        size, _, flags = struct.unpack_from("<III", data, at)
        with tempfile.NamedTemporaryFile(buffering=0) as prefix:
            prefix.write(history if flags & CHAINED else b"")
            chunk = subprocess.check_output(["zstd", "-d", "--patch-from", prefix.name],
                                            input=data[at + 16:at + 16 + size])
        if flags & CHAINED:
            history = (history + chunk)[-HISTORY_BYTES:]
        records += chunk
        at += 16 + size
    return records


def totals(scope: Any, key: str = "comm", field: str = "wall_ns") -> Counter[Any]:
    """A scope's rows, added up by one key."""
    sums: Counter[Any] = Counter()
    for row in scope["rows"]:
        sums[row[key]] += row[field]
    return sums


def near(expected: float, rel: float = 0.02) -> object:
    return pytest.approx(expected, rel=rel)


Span = namedtuple("Span", "name pid tid cpu begin end")


class Played(list[Span]):
    """The spans that the `play` workload measured for itself."""

    def __init__(self, output: str) -> None:
        lines = (line.split() for line in output.splitlines())
        super().__init__(Span(words[0], *map(int, words[1:])) for words in lines
                         if len(words) == 6 and all(word.isdigit() for word in words[1:]))

    def named(self, *names: str) -> list[Span]:
        return [span for span in self if span.name in names]

    def one(self, name: str) -> Span:
        (span,) = self.named(name)
        return span

    def levels(self, *names: str) -> Counter[int]:
        """The time for which exactly k of these spans were open, by k."""
        edges = sorted(edge for span in self.named(*names)
                       for edge in ((span.begin, 1), (span.end, -1)))
        levels, open_now = Counter[int](), 0
        for (time, change), (following, _) in zip(edges, edges[1:]):
            open_now += change
            levels[open_now] += following - time
        return levels

    def wall(self, *names: str) -> int:
        """The time for which any of these spans was open."""
        wall = sum(ns for k, ns in self.levels(*names).items() if k)
        assert wall, f"no span is named {names}"
        return wall
