# SPDX-License-Identifier: GPL-2.0-only
"""The host's places and programs."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .errors import HarnessError

HARNESS = Path(__file__).resolve().parent
CHECKOUT = HARNESS.parents[2]
JOBS = f"-j{len(os.sched_getaffinity(0))}"

# An outer make's flags and variables must not reach a kernel or module build.
_NOT_INHERITED = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "CC", "CFLAGS", "LDFLAGS"}
ENVIRONMENT = {key: value for key, value in os.environ.items() if key not in _NOT_INHERITED}


def note(message: str) -> None:
    print(f"wplat: {message}", file=sys.stderr, flush=True)


def tail(text: str, lines: int = 60) -> str:
    return "\n".join(text.splitlines()[-lines:])


def require(program: str) -> str:
    """Return the path of a program that must be installed."""
    path = shutil.which(program)
    if path is None:
        raise HarnessError(f"{program} is not installed: run scripts/install-deps kernels")
    return path


def call(*command: str | Path, cwd: Path | None = None, stdin: str = "",
         env: dict[str, str] | None = None) -> str:
    """Run a program quietly and return its standard output. A failure shows what it printed."""
    words = [str(word) for word in command]
    require(words[0])
    done = subprocess.run(words, cwd=cwd, input=stdin, capture_output=True, errors="replace",
                          env=ENVIRONMENT | {"LC_ALL": "C"} | (env or {}))
    if done.returncode != 0:
        raise HarnessError(f"{shlex.join(words)} exited with status {done.returncode}:\n"
                           + tail(done.stdout + done.stderr, 200))
    return done.stdout
