# SPDX-License-Identifier: GPL-2.0-only
"""Seeded graphs of jobs that sleep, and that read the files of the jobs they depend on."""

import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from support import report, wplat

JOBS = 24
LONGEST_SECONDS = 2


class Job(NamedTuple):
    name: str
    seconds: float
    needs: list[str]

    @property
    def command(self) -> str:
        return f"sleep {self.seconds}; cat /dev/null {' '.join(self.needs)} > {self.name}"


def random_jobs(seed: int, count: int, longest: float) -> list[Job]:
    """Some graphs are wide and some deep. They come in an order that says nothing of the graph."""
    chance = random.Random(seed)
    reach = chance.choice([count // 3, count])
    jobs = []
    for number in range(count):
        earlier = range(max(number - reach, 0), number)
        needs = chance.sample(earlier, min(chance.choice([0, 0, 1, 1, 2, 3]), len(earlier)))
        jobs.append(Job(f"out{number}", round(chance.uniform(longest / 5, longest), 3),
                        [f"out{other}" for other in needs]))
    chance.shuffle(jobs)
    return jobs


def write_build(folder: Path, jobs: list[Job]) -> None:
    """For both make and ninja, with nothing built yet."""
    for job in jobs:
        (folder / job.name).unlink(missing_ok=True)
    (folder / "Makefile").write_text(
        f"all: {' '.join(job.name for job in jobs)}\n"
        + "".join(f"{job.name}: {' '.join(job.needs)}\n\t@{job.command}\n" for job in jobs))
    (folder / "build.ninja").write_text("rule run\n  command = $line\n" + "".join(
        f"build {job.name}: run {' '.join(job.needs)}\n  line = {job.command}\n" for job in jobs))


def _record(folder: Path, driver: str, seed: int, slots: int) -> Path:
    folder = folder / f"{driver}-{seed}-{slots}"
    folder.mkdir()
    write_build(folder, random_jobs(seed, JOBS, LONGEST_SECONDS))
    wplat("record", "--engine", "perf", "--", driver, f"-j{slots}", cwd=folder)
    return folder / "wplat.data"


def prediction_errors(folder: Path, builds: list[tuple[str, int]]) -> dict[str, float]:
    """Of -j16 predicted from -j1 and -j2, in percent. The builds sleep, so they run together."""
    with ThreadPoolExecutor(3 * len(builds)) as pool:
        runs = {(build, slots): pool.submit(_record, folder, *build, slots)
                for slots in (1, 2, 16) for build in builds}
    errors = {}
    for build, slots in itertools.product(builds, (1, 2)):
        real = report(runs[build, 16].result(), engine="perf")["scopes"][0]["elapsed_ns"]
        done = wplat("predict", "--json", "--jobs", "16", "-i", runs[build, slots].result())
        (prediction,) = json.loads(done.stdout)["scopes"][0]["predictions"]
        assert not prediction["range_only"]
        errors[f"{build[0]} -j{slots}, seed {build[1]}"] = 100 * (
            prediction["elapsed_ns"] / real - 1)
    return errors
