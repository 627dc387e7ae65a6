# SPDX-License-Identifier: GPL-2.0-only
"""Runs programs that generate code, and that wait to be told to go on."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from support import WPLAT

RECORD = [WPLAT, "record", "--engine", "perf", "-e", "cpu-clock:u"]
PATIENCE_SECONDS = 120


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def open_files(pid: int) -> list[str]:
    """The paths that a process has open."""
    paths = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            paths.append(os.readlink(link))
    return paths


class Stepper(subprocess.Popen[str]):
    """At each of its steps named "wait", the program prints "waiting" and reads a byte."""

    def until_waiting(self) -> list[str]:
        """Returns the lines that came before."""
        assert self.stdout
        lines = []
        while (line := self.stdout.readline()) != "waiting\n":
            assert line, "it has ended"
            lines.append(line)
        return lines

    def go_on(self) -> None:
        assert self.stdin
        self.stdin.write("x")
        self.stdin.flush()


@contextmanager
def started(folder: Path, *command: object, **options: Any) -> Iterator[Stepper]:
    """No debug files are read."""
    environment = os.environ | {"WPLAT_DEBUG_PATH": "", "DEBUGINFOD_URLS": ""}
    with Stepper(list(map(str, command)), cwd=folder, text=True, stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE, env=environment | options.pop("env", {}),
                 **options) as process:
        try:
            yield process
        finally:
            process.kill()
