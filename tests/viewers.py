# SPDX-License-Identifier: GPL-2.0-only
"""Other people's programs that read exports."""

import json
import subprocess
from pathlib import Path
from typing import Any

from harness import CHECKOUT, cache

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
GOPATH = Path("/usr/share/gocode")
PPROF = "github.com/google/pprof"


def _run(*command: str | Path) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr[-2000:]
    return done


def _build_pprof(folder: Path, scratch: Path) -> None:
    _run("env", "GO111MODULE=off", "CGO_ENABLED=0", "GOFLAGS=", f"GOPATH={GOPATH}",
         f"GOCACHE={scratch}", "go", "build", "-o", folder / "pprof", PPROF)


def pprof(*args: str | Path) -> str:
    """What Google's pprof prints. It must have no complaint."""
    version = (GOPATH / "src" / PPROF / "pprof.go").stat().st_mtime
    done = _run(cache.entry("pprof", version, "building pprof", _build_pprof) / "pprof", *args)
    assert not [line for line in done.stderr.splitlines() if "as range, not regexp" not in line]
    return done.stdout


def flamegraph(path: Path) -> str:
    """The SVG that flamegraph.pl draws. It must understand every line."""
    done = _run("perl", FLAMEGRAPH, "--countname=us", "--minwidth=0", path)
    assert not done.stderr
    return done.stdout


def speedscope(path: Path) -> Any:
    """A list of profiles, each with its name, unit, total and weighted stacks."""
    return json.loads(_run("node", CHECKOUT / "tests/speedscope.mjs", path).stdout)
