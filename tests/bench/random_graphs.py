# SPDX-License-Identifier: GPL-2.0-only
"""Sixteen jobs predicted from one or two, on seeded graphs of sleeping jobs."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from figures import Figure
from forecasts import MOST_ERROR_PERCENT
from random_builds import prediction_errors

SEEDS = range(1, 11)


def measure() -> Iterator[Figure]:
    for driver in "make", "ninja":
        with tempfile.TemporaryDirectory() as scratch:
            errors = prediction_errors(Path(scratch), [(driver, seed) for seed in SEEDS])
        worst = max(errors, key=lambda name: abs(errors[name]))
        sizes = [abs(error) for error in errors.values()]
        yield Figure(f"{driver}: the median error", "%", median(sizes))
        yield Figure(f"The worst, from {worst}", "%", abs(errors[worst]), most=MOST_ERROR_PERCENT)
