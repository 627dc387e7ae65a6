# SPDX-License-Identifier: GPL-2.0-only
"""Reports of ten million spans, with a sleep after each."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from counting import PROGRAMS
from figures import Figure
from native import WPLAT, cost

SPANS = 10_000_000
COMMANDS = ["spans", "report -s sym --slowest 1%", "report -s sym --in-span handle",
            "waits --slowest 1%", "export -o - --format folded --slowest 1%"]
CAUSES = {("lock", "look_up", "sweep"), ("function", "slow_path", None)}


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data"
        with open(path, "wb") as file:
            subprocess.run([PROGRAMS / "invent_spans", str(SPANS)], stdout=file, check=True)
        answer = json.loads(subprocess.check_output([WPLAT, "spans", "--json", path]))
        (spans,) = answer["scopes"][0]["spans"]
        found = {(cause["kind"], cause.get("function"), cause.get("holder_function"))
                 for cause in spans["causes"]}
        yield Figure("spans counted", "", spans["count"], least=SPANS)
        yield Figure("of its two causes, found", "", len(found & CAUSES), least=len(CAUSES))
        for command in COMMANDS:
            seconds, megabytes, _ = cost(WPLAT, *command.split(), "-i", path)
            yield Figure(f"`{command}`, time", "s", seconds, most=10)
            yield Figure(f"`{command}`, memory", "MB", megabytes, most=500)
        page = path.with_suffix(".html")
        seconds, megabytes, _ = cost(WPLAT, "export", "-i", path, "-o", page)
        yield Figure("the HTML page, time", "s", seconds)
        yield Figure("the HTML page, memory", "MB", megabytes)
        yield Figure("the HTML page, size", "MB", page.stat().st_size / 1e6, most=12)
