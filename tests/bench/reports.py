# SPDX-License-Identifier: GPL-2.0-only
"""Reports and exports of three million samples, against the first release's."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from counting import PROGRAMS
from figures import Figure
from native import WPLAT, cost
from released import released_tool

COMMANDS = ["report", "report -s comm,dso,sym", "report --children -g", "report -s step",
            "report --tree", "report -s sym --time 10%-60%", "report -s time", "waits", "script",
            *(f"export -o - --format {form}" for form in ("folded", "pprof", "trace", "html"))]
MOST = 1.1


def measure() -> Iterator[Figure]:
    tools = WPLAT, released_tool() / "wplat"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data"
        with open(path, "wb") as file:
            subprocess.run([PROGRAMS / "invent", "3000000"], stdout=file, check=True)
        for command in COMMANDS:
            ours, theirs = (cost(tool, *command.split(), "-i", path) for tool in tools)
            for what, now, then in zip(("time", "memory"), ours, theirs):
                yield Figure(f"`{command}`, {what}", "times", now / then, most=MOST)
