# SPDX-License-Identifier: GPL-2.0-only
"""Builds the programs in tests/programs, and reads the stacks of their recordings."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import ROOT, report, wplat

PROGRAMS = ROOT / "tests/programs"
# The C library's own frames, whose names depend on its version and on its debug symbols.
LIBC = r"(?:[^;]+;)+"
MAIN = rf"_start;{LIBC}main"
# A user stack at the entry point of a program or of the dynamic linker.
ENTRY = r"(?!\[cut\]|\[unknown\]).*"


def run(*command: object, **options: Any) -> str:
    output: str = subprocess.check_output(list(map(str, command)), text=True, **options)
    return output


def build(output: Path, source: str, *flags: str, compiler: str = "gcc", name: str = "") -> Path:
    """Optimised, and so without frame pointers. `name` is for the function in named.c."""
    run(compiler, "-O2", "-D_GNU_SOURCE", "-pthread", *([f'-DNAME="{name}"'] if name else []),
        "-o", output, PROGRAMS / f"{source}.c", *flags)
    return output


class Shares(Counter[str]):
    """CPU time by name, or by stack: names from the outside in, with semicolons between."""

    def of(self, pattern: str) -> float:
        """The part of the sampled time that matches."""
        matching = sum(ns for name, ns in self.items() if re.fullmatch(pattern, name))
        return matching / sum(self.values())

    def under(self, function: str) -> "Shares":
        """Only the stacks that hold this function."""
        return Shares({stack: ns for stack, ns in self.items() if function in stack.split(";")})


def sampled(counter: Mapping[str, int]) -> Shares:
    return Shares({name: ns for name, ns in counter.items()
                   if ns and name not in ("[unsampled]", "[lost]")})


def paths(tree: Any) -> Counter[str]:
    """The time of each node of a tree in a report, by its path from the top."""
    path, times = list[str](), Counter[str]()
    for node in tree:
        path[node["level"]:] = [node["sym"]]
        times[";".join(path)] += node["cpu_ns"]
    return times


@dataclass
class Recording:
    path: Path
    engine: str = "perf"
    output: str = ""  # what the command printed

    def rows(self, *args: str) -> Any:
        (scope,) = report(self.path, *args, engine=self.engine)["scopes"]
        return scope["rows"]

    def names(self, keys: str = "sym", *args: str) -> Shares:
        """By the values of these sort keys, with spaces between."""
        return sampled({" ".join(row[key] for key in keys.split(",")): row["cpu_ns"]
                        for row in self.rows("-s", keys, *args)})

    def stacks(self, *args: str) -> Shares:
        own = Counter[str]()
        for row in self.rows("-s", "comm", "-g", "caller,0", *args):
            for path, ns in paths(row.get("callees", [])).items():
                own[path] += ns
                if ";" in path:
                    own[path.rpartition(";")[0]] -= ns
        return sampled(own)

    def text(self, *args: str) -> "subprocess.CompletedProcess[str]":
        return wplat("report", "-i", self.path, *args)


def record(folder: Path, *command: object, how: Sequence[str] = ("-g",),
           **variables: str) -> Recording:
    """Sample user mode. No debug symbols are found but those that `variables` point to."""
    environment = {name: value for name, value in os.environ.items() if "DEBUGINFOD" not in name}
    done = wplat("record", "--engine", "perf", "-e", "cpu-clock:u", *how, "--", *command,
                 cwd=folder, env=environment | {"WPLAT_DEBUG_PATH": ""} | variables)
    return Recording(folder / "wplat.data", output=done.stdout)
