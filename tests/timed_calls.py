# SPDX-License-Identifier: GPL-2.0-only
"""Builds programs/timed_calls.c, and holds recorded spans to the clocks that it prints."""

import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stored_spans import Span, StoredSpans
from support import ROOT

PERCENTILES = {"p50_ns": 0.5, "p90_ns": 0.9, "p99_ns": 0.99, "p999_ns": 0.999, "max_ns": 1.0}


class Call(NamedTuple):
    tid: int
    length: int
    outer_length: int
    cpu: int
    sleep: int


def build(folder: Path) -> Path:
    """No other process has the file, so none but the test's meets its probes."""
    subprocess.run(["cc", "-D_GNU_SOURCE", "-O1", "-g", "-pthread", "-o", folder / "timed_calls",
                    ROOT / "tests/programs/timed_calls.c"], check=True)
    return folder / "timed_calls"


def parse(output: str) -> list[Call]:
    return [Call(*map(int, line.split())) for line in output.splitlines()]


def percentile(values: Sequence[int], rank: float) -> int:
    return sorted(values)[-int(-len(values) * rank // 1) - 1]


def paired(stored: StoredSpans, calls: Sequence[Call]) -> list[tuple[Span, Call]]:
    """Each call has exactly one span, which lies between its two lengths."""
    spans = sorted(stored.whole(), key=lambda span: span.tid)
    pairs = list(zip(spans, sorted(calls, key=lambda call: call.tid), strict=True))
    for span, call in pairs:
        assert span.tid == call.tid and call.length <= span.length <= call.outer_length
        assert span.running + span.runnable + span.blocked == span.length
    return pairs


def undisturbed(pairs: Sequence[tuple[Span, Call]]) -> list[tuple[Span, Call]]:
    """A thread that is preempted between a probe and its own clock has no one true length."""
    usual = statistics.median(call.outer_length - call.length for _, call in pairs)
    return [(span, call) for span, call in pairs if call.outer_length - call.length < 1.5 * usual]
