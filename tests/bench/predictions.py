# SPDX-License-Identifier: GPL-2.0-only
"""Predictions for real builds, on the perf engine, beside what then happens."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from counting import PROGRAMS
from figures import Figure, Row
from forecasts import (HEADER, Forecast, Outcome, ask, chosen, elapsed, emptied, record,
                       recordings_folder, rounds, two_cpus)
from harness.host import note
from projects import PROJECTS, Build

__all__ = ["HEADER", "measure"]

BEST = 3
# From a step's name to a pattern for the command lines that do it. The first that fits counts.
COMMAND_LINES = [
    (r"compile \S+ -o (\S+)", r"* -o \1 *"),
    (r"compile (?:\S+/)?(\S+)", r"*[ /]\1 *"),
    (r"crate (\S+)/build\.rs", r"* --out-dir */build/\1-???????????????? *"),
    (r"crate (\S+)", r"* --crate-name \1 *"),
    (r"package (?:\./\S+|main)", "* -p main *"),
    (r"package (\S+)", r"* -p \1 *"),
    (r"link (?:\./\S+|main|a\.out)", "*/link -o *"),
    (r"link (\S+)", r"* -o \1 *"),
]


def command_lines(step: str) -> str | None:
    """None for a step that no compiler launcher starts."""
    for name, pattern in COMMAND_LINES:
        if match := re.fullmatch(name, step):
            return match.expand(pattern)
    return None


class Trial:
    """One project's recordings, by the kind of run and then by round."""

    def __init__(self, name: str, scratch: Path) -> None:
        self.name = name
        self.scratch = scratch
        self.kept = recordings_folder(name)
        self.runs: dict[str, list[Path]] = defaultdict(list)
        # wplat knows a launcher by its name, and makes one step of it and all that it starts.
        self.launcher = scratch / "distcc"
        self.launcher.symlink_to(PROGRAMS / "twice")

    def run(self, kind: str, cpus: int, once: str | None = None) -> Path:
        """With `once`, every command whose line does not match it is done twice."""
        folder = emptied(self.scratch / "build")
        build = PROJECTS[self.name](folder, cpus, "" if once is None else str(self.launcher))
        settings = {"ONCE": once or "", "REHEARSALS": str(emptied(self.scratch / "rehearsals"))}
        label = re.sub(r"[^\w.]+", "-", f"{kind} {len(self.runs[kind]) + 1}")
        self.runs[kind].append(record(Build(build.words, build.environment | settings), folder,
                                      cpus, self.kept / f"{label}.data"))
        return self.runs[kind][-1]

    def times(self, kind: str) -> list[float]:
        return [elapsed(path) for path in self.runs[kind]]


def _best_steps(baseline: Path) -> list[str]:
    steps = []
    for entry in ask("predict", baseline)["what_ifs"]:
        if command_lines(entry["step"]):
            steps.append(entry["step"])
        elif len(steps) < BEST:
            note(f"passing over `{entry['step']}`, which the launcher cannot make faster")
    return steps[:BEST]


def _forecast(baseline: Path, step: str) -> Forecast:
    """The steps were chosen in the first round, and another round may rank them lower."""
    listed = [entry for entry in ask("predict", baseline)["what_ifs"] if entry["step"] == step]
    return Forecast.of((listed or ask("predict", baseline, "--cpus", "2", "--what-if",
                                      f"{step}=2x")["predictions"])[0])


def _against_the_rest(path: Path, step: str) -> float:
    """A step's CPU time over that of all others, which cancels the machine's changes of pace."""
    own, whole = (sum(row["cpu_ns"] for row in ask("report", path, *options)["rows"])
                  for options in (("--step", step), ()))
    return float(own / (whole - own))


def _what_if(trial: Trial, step: str) -> Outcome:
    before, after = (median(_against_the_rest(path, step) for path in trial.runs[kind])
                     for kind in ("baseline", step))
    return Outcome(f"{trial.name}: `{step}` twice as fast", trial.times("baseline"),
                   [_forecast(path, step) for path in trial.runs["baseline"]], trial.times(step),
                   f"the step became {before / after:.2f} times as fast", needs_range=True)


def _try(trial: Trial) -> Iterator[Row]:
    """The kinds of run alternate, so that a slow spell of the machine's falls on all of them."""
    steps = []
    for number in rounds():
        trial.run("one cpu", 1)
        trial.run("two cpus", 2)
        baseline = trial.run("baseline", 2, once="")
        if number == 1:
            steps = _best_steps(baseline)
        for step in steps:
            trial.run(step, 2, command_lines(step))
    yield two_cpus(f"{trial.name}: two CPUs, from one", trial.runs["one cpu"],
                   trial.times("two cpus"))._replace(needs_accuracy=True)
    for step in steps:
        yield _what_if(trial, step)
    if len(steps) < BEST:
        yield Figure(f"{trial.name}: what-ifs to try", "", len(steps), least=BEST)


def measure() -> Iterator[Row]:
    for name in chosen(PROJECTS):
        with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
            yield from _try(Trial(name, Path(scratch)))
