# SPDX-License-Identifier: GPL-2.0-only
"""`wplat predict` on made-up recordings of a kernel's build, with 20,000 steps and 200,000."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from counting import PROGRAMS
from figures import Figure
from forecasts import ask, recordings_folder
from native import WPLAT, cost

STEPS = 20_000
MOST_SECONDS = 2
MOST_GROWTH = 15


def _invent(folder: Path, steps: int) -> Path:
    path = folder / f"{steps}.data"
    with open(path, "wb") as file:
        subprocess.run([PROGRAMS / "invent_kbuild", str(steps)], stdout=file, check=True)
    return path


def measure() -> Iterator[Figure]:
    folder = recordings_folder("simulator")
    small, large = _invent(folder, STEPS), _invent(folder, 10 * STEPS)
    rows = ask("report", small, "-s", "step")["rows"]
    yield Figure("Steps", "", sum(row.get("runs", 0) for row in rows), least=STEPS)
    yield Figure("Samples", "", sum(row["samples"] for row in rows))
    # A quick answer is worth nothing if it is wrong.
    yield Figure("The replay's error", "%", abs(ask("predict", small)["replay"]["error_percent"]),
                 most=10)
    first, second = (cost(WPLAT, "predict", "-i", path) for path in (small, large))
    yield Figure("Time", "s", first.seconds, most=MOST_SECONDS)
    yield Figure("Memory", "MB", first.megabytes)
    yield Figure("Time, with ten times the steps", "s", second.seconds,
                 most=MOST_GROWTH * first.seconds)
    yield Figure("Memory, with ten times the steps", "MB", second.megabytes)
