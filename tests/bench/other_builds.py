# SPDX-License-Identifier: GPL-2.0-only
"""Predictions for Gradle and Bazel, with and without their daemons. They have no target."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from figures import Row
from forecasts import (HEADER, chosen, elapsed, emptied, on_cpus, record, recordings_folder, rounds,
                       two_cpus)
from harness import HarnessError
from harness.host import call, note
from native import lua
from projects import Build, write_files

__all__ = ["HEADER", "measure"]

# Gradle's projects, each with those that it uses.
LIBRARIES: dict[str, list[str]] = {
    "base": [], "left": ["base"], "middle": ["base"], "right": ["base"], "other": [],
    "app": ["left", "middle", "right", "other"]}
CLASSES = 30
METHODS = 20
# Rules of its own would have Bazel fetch their sets, and a genrule needs nothing.
_BAZEL_RULES = """
SOURCES = glob(["*.c"], exclude = ["luac.c"])
[genrule(name = source + "_object", srcs = [source] + glob(["*.h"]), outs = [source[:-1] + "o"],
         cmd = "gcc -O2 -DLUA_USE_POSIX -c -o $@ $(location %s)" % source) for source in SOURCES]
genrule(name = "program", srcs = [source[:-1] + "o" for source in SOURCES], outs = ["lua"],
        cmd = "gcc -o $@ $(SRCS) -lm")
"""


class Commands(NamedTuple):
    build: list[str]
    clean: list[str]
    stop: list[str]  # ends the daemon


def _java_class(package: str, number: int) -> str:
    used = "".join(f" + {other}.C{number}.f0(words)" for other in LIBRARIES[package])
    methods = "".join(
        f"  public static int f{method}(List<String> words) {{ return words.stream()"
        f".map(word -> word + {method}).mapToInt(String::length).sum(){used}; }}\n"
        for method in range(METHODS))
    return f"package {package};\nimport java.util.List;\npublic class C{number} {{\n{methods}}}\n"


def _gradle(folder: Path, jobs: int, daemon: bool) -> Commands:
    files = {"settings.gradle": "".join(f"include '{name}'\n" for name in LIBRARIES)}
    for name, used in LIBRARIES.items():
        files[f"{name}/build.gradle"] = "apply plugin: 'java'\n" + "".join(
            f"dependencies {{ implementation project(':{other}') }}\n" for other in used)
        for number in range(CLASSES):
            files[f"{name}/src/main/java/{name}/C{number}.java"] = _java_class(name, number)
    write_files(folder, files)
    gradle = ["gradle", "--offline", f"--gradle-user-home={folder.parent / 'home'}"]
    run = [*gradle, "--daemon" if daemon else "--no-daemon", "--parallel", f"--max-workers={jobs}"]
    return Commands([*run, "jar"], [*run, "clean"], [*gradle, "--stop"])


def _bazel(folder: Path, jobs: int, daemon: bool) -> Commands:
    shutil.copytree(lua(), folder, dirs_exist_ok=True)
    write_files(folder, {"WORKSPACE": "", "BUILD": _BAZEL_RULES})
    bazel = ["bazel", "--nohome_rc", f"--output_user_root={folder.parent / 'home'}",
             "--nobatch" if daemon else "--batch"]
    return Commands([*bazel, "build", f"--jobs={jobs}", "//:program"], [*bazel, "clean"],
                    [*bazel, "shutdown"])


TOOLS: dict[str, Callable[[Path, int, bool], Commands]] = {"gradle": _gradle, "bazel": _bazel}


@contextmanager
def _cleaned(tool: str, folder: Path, cpus: int, daemon: bool) -> Iterator[Build]:
    """Cleaning starts the daemon, outside the recording and on the build's CPUs."""
    commands = TOOLS[tool](emptied(folder), cpus, daemon)
    try:
        call(*on_cpus(cpus), *commands.clean, cwd=folder)
        yield Build(commands.build)
    finally:
        if daemon:
            call(*commands.stop, cwd=folder)


def _try(tool: str, daemon: bool, kept: Path, scratch: Path) -> Iterator[Row]:
    mode = "daemon" if daemon else "no-daemon"
    folder = scratch / "build"
    runs: dict[int, list[Path]] = {1: [], 2: []}
    for number in rounds():
        for cpus, paths in runs.items():
            with _cleaned(tool, folder, cpus, daemon) as build:
                paths.append(record(build, folder, cpus, kept / f"{mode}-{cpus}-{number}.data"))
    what = f"{tool}, {'with its' if daemon else 'with no'} daemon: two CPUs, from one"
    real = [elapsed(path) for path in runs[2]]
    try:
        yield two_cpus(what, runs[1], real)
    except HarnessError as refusal:
        note(f"{what}: it took {min(real):.2f} to {max(real):.2f} s, and {refusal}")


def measure() -> Iterator[Row]:
    for tool in chosen(TOOLS):
        kept = recordings_folder(tool)
        with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
            for daemon in False, True:
                yield from _try(tool, daemon, kept, Path(scratch))
