# SPDX-License-Identifier: GPL-2.0-only
"""Seeded graphs of jobs that sleep, and that read the files of the jobs they depend on."""

import random
from pathlib import Path
from typing import NamedTuple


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
