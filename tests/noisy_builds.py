# SPDX-License-Identifier: GPL-2.0-only
"""Made-up builds whose steps take a noisy time, and trials of wplat diff's gate on them."""

import json
import random
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from invented import ACCOUNT_TIME, SCOPE, SCOPE_TIME, Recording, _numbers
from story import ACCOUNT_WAITS, BEGAN, EXEC, FORK, TASK
from support import SECOND, wplat

# Seconds. Forty steps, of which the longest takes a quarter of the time and the shortest 0.6%.
STEPS = {f"cc -c {number}.c": 23.4 / number for number in range(1, 41)}


class Serial(Recording):
    """One step after another. Each is a command line, with its seconds on a CPU.

    `ready` is the part of the idle seconds in which the last step waited for a CPU.
    """

    def __init__(self, steps: Mapping[str, float], idle: float = 0, scope: str = "make",
                 ready: float = 0, **info: str) -> None:
        super().__init__(**info)
        lengths, idle_ns = [round(seconds * SECOND) for seconds in steps.values()], idle * SECOND
        self._add(SCOPE, _numbers(1, self._string(scope.encode())))
        self._add(SCOPE_TIME, _numbers(1, BEGAN, sum(lengths) + round(idle_ns), 2, round(idle_ns),
                                       sum(lengths)))
        now = BEGAN
        for pid, (line, length) in enumerate(zip(steps, lengths), 100):
            words = line.encode(errors="surrogateescape").split(b" ")
            args = b"".join(word + b"\0" for word in words)
            for kind, tail in (FORK, b"\0\0\0"), (EXEC, _numbers(self._string(words[0]), 0,
                                                                 len(args)) + args):
                self._add(TASK, _numbers(kind, 0, self._delta("time", now),
                                         self._delta("pid", pid), 0, 0, 0, 0) + tail)
            self._open(pid, 1, now, pid, words[0])
            self._add(ACCOUNT_TIME, _numbers(0, length, length))
            now += length
        if ready:
            self._add(ACCOUNT_WAITS, _numbers(0, 0, 0, 0, 1, round(ready * SECOND), 0))

    def _compressed(self) -> bytes:
        """A zstd frame of raw blocks, since a trial would spend most of its time starting zstd."""
        size, most = len(self._records), 1 << 16
        return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", size) + b"".join(
            struct.pack("<I", min(size - at, most) << 3 | (at + most >= size))[:3]
            + self._records[at:at + most] for at in range(0, size, most))


def write_side(folder: Path, name: str, runs: Sequence[Mapping[str, float]]) -> list[Path]:
    return [Serial(steps).write(folder / f"{name}{i}.data") for i, steps in enumerate(runs, 1)]


class Noise(NamedTuple):
    """Standard deviations, as parts of the time."""
    of_step: float = 0
    of_run: float = 0
    stalls: float = 0  # the chance that a run takes two to four times as long

    def runs(self, steps: Mapping[str, float], count: int,
             chance: random.Random) -> list[dict[str, float]]:
        paces = [chance.gauss(1, self.of_run)
                 * (chance.uniform(2, 4) if chance.random() < self.stalls else 1)
                 for _ in range(count)]
        return [{line: seconds * pace * chance.gauss(1, self.of_step)
                 for line, seconds in steps.items()} for pace in paces]


def gate(folder: Path, before: Sequence[Mapping[str, float]], after: Sequence[Mapping[str, float]],
         *options: object) -> Any:
    """The one scope that the command prints as JSON. Its exit status must agree."""
    done = wplat("diff", "--before", *write_side(folder, "old", before),
                 "--after", *write_side(folder, "new", after), "--json", *options, status=None)
    assert done.returncode in (0, 3), done.stderr
    whole = json.loads(done.stdout)
    assert (done.returncode == 3) == (whole.get("outcome") == "fail")
    (scope,) = whole["scopes"]
    return scope


class Trial(NamedTuple):
    noise: Noise
    growth: float = 0  # of the whole build, all of it in one step
    steps: Mapping[str, float] = STEPS
    runs: tuple[int, int] = (5, 5)
    grown: str = ""  # that step; by default any; "all" spreads it over them

    def percent_failed(self, folder: Path, seeds: range) -> float:
        """Where a step has grown, a failure counts only with that step first."""
        failed = 0
        for seed in seeds:
            chance = random.Random(seed)
            line = self.grown or chance.choice(list(self.steps))
            later = {each: seconds + self.growth * (
                seconds if line == "all" else sum(self.steps.values()) * (each == line))
                for each, seconds in self.steps.items()}
            scope = gate(folder, self.noise.runs(self.steps, self.runs[0], chance),
                         self.noise.runs(later, self.runs[1], chance), "--fail-over", "5%")
            failed += scope["gate"]["outcome"] == "fail" and (
                not self.growth or line == "all"
                or scope["rows"][0]["step"] == line.replace("cc -c", "compile"))
        return 100 * failed / len(seeds)
