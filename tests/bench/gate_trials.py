# SPDX-License-Identifier: GPL-2.0-only
"""How often diff --fail-over 5% fails, in seeded trials on made-up builds."""

import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import Figure
from noisy_builds import Noise, Trial, write_side
from support import WPLAT

MANY, FEW = 1000, 200  # trials: where a rate can be near its target, and elsewhere
NOISES = {"each step": Noise(of_step=0.1), "the whole run": Noise(of_run=0.1),
          "both": Noise(0.1, 0.1)}
ONE_STEP = {"cc -c a.c": 100}
FIVE_STEPS = {f"cc -c {name}.c": share for name, share in zip("abcde", (40, 20, 15, 15, 10))}


def memory(folder: Path) -> Iterator[Figure]:
    steps = {f"cc -c src/{number}.c": 1 for number in range(10000)}
    paths = write_side(folder, "large", Noise(0.1).runs(steps, 40, random.Random(1)))
    for count in 1, 5, 20:
        done = subprocess.run(["/usr/bin/time", "-f", "%M", WPLAT, "diff", "--before",
                               *paths[:count], "--after", *paths[-count:]],
                              capture_output=True, text=True, check=True)
        yield Figure(f"Memory for 10,000 steps, {count} a side", "MB", int(done.stderr) / 1000)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        def failed(trial: Trial, count: int = FEW) -> float:
            return trial.percent_failed(Path(scratch), range(1000, 1000 + count))

        yield from memory(Path(scratch))
        targeted = {f"Noise in {where}": Trial(noise) for where, noise in NOISES.items()}
        targeted["A build of one step"] = Trial(Noise(0.1), steps=ONE_STEP)
        for what, trial in targeted.items():
            yield Figure(f"{what}: like pairs", "%", failed(trial, MANY), most=5)
            yield Figure(f"{what}: 25% slower", "%", least=90, ours=failed(
                trial._replace(growth=0.25), MANY if trial.steps is ONE_STEP else FEW))
        for what, trial in {"One run in ten stalls": Trial(Noise(0.1, stalls=0.1)),
                            "One run after": Trial(Noise(0.1, 0.1), runs=(5, 1))}.items():
            yield Figure(f"{what}: like pairs", "%", failed(trial))
            yield Figure(f"{what}: 25% slower", "%", failed(trial._replace(growth=0.25)))
        for where, noise in NOISES.items():
            yield Figure(f"Noise in {where}: every step is 25% slower", "%",
                         failed(Trial(noise, 0.25, grown="all")))
            yield Figure(f"Noise in {where}: a step of 40% is 25% slower", "%",
                         failed(Trial(noise, 0.1, FIVE_STEPS, grown="cc -c a.c")))
