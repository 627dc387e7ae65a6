# SPDX-License-Identifier: GPL-2.0-only
"""Records builds on chosen CPUs, and sets what `wplat predict` says beside what happened."""

import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from harness import CHECKOUT, HarnessError
from harness.host import call, note
from native import WPLAT
from projects import Build

HEADER = ("| What | Before | Predicted | Its range | Real | Real runs | Error | In range | Notes |"
          "\n|---|---|---|---|---|---|---|---|---|")
MOST_ERROR_PERCENT = 10


def chosen(names: Collection[str]) -> list[str]:
    """Those that $BUILDS names, or all."""
    wanted = os.environ.get("BUILDS", "").split()
    if not set(wanted) <= set(names):
        raise HarnessError(f"BUILDS takes some of: {' '.join(names)}")
    return wanted or list(names)


def rounds() -> range:
    count = os.environ.get("RUNS") or "3"
    if not count.isdecimal() or not int(count):
        raise HarnessError("RUNS takes a number above 0")
    return range(1, int(count) + 1)


def recordings_path(build: str) -> Path:
    return Path(os.environ.get("RECORDINGS") or CHECKOUT / "build/recordings").resolve() / build


def recordings_folder(build: str) -> Path:
    """An empty folder, which outlasts the run."""
    folder = recordings_path(build)
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.data"):
        old.unlink()
    note(f"the recordings of {build} are kept in {folder}")
    return folder


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    return folder


def on_cpus(count: int) -> list[str]:
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < count:
        raise HarnessError(f"this part needs {count} CPUs")
    return ["taskset", "--cpu-list", ",".join(map(str, allowed[:count]))]


def record(build: Build, folder: Path, cpus: int, path: Path) -> Path:
    """The recorder shares the build's CPUs, as it would on a machine that has no others."""
    call(*on_cpus(cpus), WPLAT, "record", "--engine", "perf", "-o", path, "--", *build.words,
         cwd=folder, env=build.environment)
    return path


def ask(verb: str, path: Path, *options: str) -> dict[str, Any]:
    """The JSON for the recording's one scope."""
    scope: dict[str, Any]
    (scope,) = json.loads(call(WPLAT, verb, "--json", "-i", path, *options))["scopes"]
    return scope


def elapsed(path: Path) -> float:
    return float(ask("report", path)["elapsed_ns"]) / 1e9


class Forecast(NamedTuple):
    """In seconds."""

    elapsed: float
    low: float
    high: float

    @staticmethod
    def of(entry: dict[str, Any]) -> "Forecast":
        return Forecast(*(entry[field] / 1e9 for field in ("elapsed_ns", "low_ns", "high_ns")))


class Outcome(NamedTuple):
    """Each list has an item for each round, and their medians are compared."""

    what: str
    before: list[float]
    forecasts: list[Forecast]
    real: list[float]
    notes: str
    needs_accuracy: bool = False  # the error must be small, even if the range has the truth
    needs_range: bool = False  # the range must have the truth, unless the error is small

    @property
    def forecast(self) -> Forecast:
        return Forecast(*(median(values) for values in zip(*self.forecasts)))

    @property
    def error_percent(self) -> float:
        return 100 * (self.forecast.elapsed / median(self.real) - 1)

    @property
    def in_range(self) -> bool:
        return self.forecast.low <= median(self.real) <= self.forecast.high

    @property
    def missed(self) -> bool:
        return (abs(self.error_percent) > MOST_ERROR_PERCENT
                and (self.needs_accuracy or self.needs_range and not self.in_range))

    def row(self) -> str:
        cells = (self.what, f"{median(self.before):.2f} s", f"{self.forecast.elapsed:.2f} s",
                 f"{self.forecast.low:.2f} to {self.forecast.high:.2f}",
                 f"{median(self.real):.2f} s", f"{min(self.real):.2f} to {max(self.real):.2f}",
                 f"{self.error_percent:+.1f}%{': **missed**' if self.missed else ''}",
                 "yes" if self.in_range else "no", self.notes)
        return f"| {' | '.join(cells)} |"


def two_cpus(what: str, on_one: list[Path], real: list[float]) -> Outcome:
    """The notes have the replay's error and the kinds of caveat."""
    answers = [ask("predict", path, "--cpus", "2") for path in on_one]
    replay = median(answer["replay"]["error_percent"] for answer in answers)
    caveats = {caveat["kind"] for answer in answers for caveat in answer["caveats"]}
    return Outcome(what, [elapsed(path) for path in on_one],
                   [Forecast.of(answer["predictions"][0]) for answer in answers], real,
                   ", ".join((f"replay {replay:+.1f}%", *sorted(caveats))))
