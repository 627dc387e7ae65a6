# SPDX-License-Identifier: GPL-2.0-only
"""The released tool, and the recordings that stand for users' old ones, never to be made again."""

import functools
import os
import re
import subprocess
from pathlib import Path

from harness import CHECKOUT, HarnessError, cache
from harness.host import call

COMMIT = "a1978c010915b3ff95d415564dbb1c967e4794c3"
FIXTURES = CHECKOUT / "tests/fixtures"
V1 = FIXTURES / "v1.wplat"
# Made with -g, --off-cpu and counters, of tests/programs/jit.c and inlined.c. See its --header.
V1_FULL = FIXTURES / "v1-full.wplat"
# Its recorder was stopped for a while, and jit.c listed its code only after running it.
V1_LOSSY = FIXTURES / "v1-lossy.wplat"
# Made by COMMIT in a guest, with -g and --off-cpu. In the cgroup "build", make -j2 compiles, links
# and runs a program; in "service", play's threads work and sleep. Beside each recording is a .json
# of what COMMIT answered, by command line.
V1_BUILDS = {engine: FIXTURES / f"v1-build-{engine}.wplat" for engine in ("module", "perf")}
TABLES = dict(re.findall(r"^\$ wplat (.*)\n([^$]*\n)(?:\n|\Z)", (FIXTURES / "v1.txt").read_text(),
                         re.MULTILINE))


def _build_from_history(commit: str, folder: Path, scratch: Path) -> None:
    sources = subprocess.run(["git", "-C", CHECKOUT, "archive", commit], capture_output=True)
    if sources.returncode:
        raise HarnessError(f"the commit {commit} is not in this checkout's history: use "
                           f"a full clone, or git fetch --unshallow\n{sources.stderr.decode()}")
    subprocess.run(["tar", "-xC", scratch], input=sources.stdout, check=True)
    call("make", "-sC", scratch, f"-j{os.cpu_count()}", "CFLAGS=-O2", "tool")
    (scratch / "build/wplat").rename(folder / "wplat")


def tool_at(commit: str) -> Path:
    """The folder that holds the tool as it was at a later commit."""
    return cache.entry("tool", (commit, "-O2"), f"building the tool of {commit[:7]}",
                       functools.partial(_build_from_history, commit))


def released_tool() -> Path:
    """The folder that holds it."""
    return cache.entry("released", (COMMIT, "-O2"), "building the released tool",
                       functools.partial(_build_from_history, COMMIT))
