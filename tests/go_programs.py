# SPDX-License-Identifier: GPL-2.0-only
"""Stripped builds of tests/programs/go, with each layout of Go's table and each way of linking."""

import os
from pathlib import Path

from harness import cache, conda
from stacks import PROGRAMS, Shares, run

# The version from conda-forge, or "" for the system's; the linker's flags; go build's own.
BUILDS: dict[str, tuple[str, str, list[str]]] = {
    "oldest": ("1.16", "", []),
    "system": ("", "", []),
    "external": ("", "-linkmode=external", []),
    "newest-pie-lld": ("1.26", "-linkmode=external -extldflags=-fuse-ld=lld", ["-buildmode=pie"]),
}


def go_program(name: str) -> Path:
    """Cached, since a Go that has not run before first compiles its runtime."""
    version, linking, flags = BUILDS[name]
    sources = [PROGRAMS / "go/main.go", *([PROGRAMS / "go/cgo.go"] if linking else [])]

    def fill(folder: Path, scratch: Path) -> None:
        go = conda.environment("go", f"go-nocgo={version}") / "bin/go" if version else "go"
        variables = {key: value for key, value in os.environ.items() if not key.startswith("GO")}
        run(go, "build", *flags, f"-ldflags=-s -w {linking}", "-o", folder / "prog", *sources,
            env=variables | {"GOCACHE": str(scratch), "CGO_ENABLED": "1", "CC": "gcc"})

    recipe = (BUILDS[name], version or run("go", "version"), [path.read_text() for path in sources])
    return cache.entry(f"go-{name}", recipe, "building a Go program", fill) / "prog"


def assert_marking_is_under_its_goroutine(stacks: Shares) -> None:
    """Only the thread's own stack is copied then, and the goroutine's is reached from it."""
    marking = stacks.under("runtime.gcDrain")
    assert marking.of(r"runtime\.goexit;.*\.gcBgMarkWorker;runtime\.systemstack;.*") > 0.8
