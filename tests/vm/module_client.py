# SPDX-License-Identifier: GPL-2.0-only
"""Runs wplat-client, whose source lists its steps, and judges the totals that it prints."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import Guest, build_module
from lab import EMPTY_GROUP

Line = dict[str, Any]

CGROUPS = "/sys/fs/cgroup"
MACHINE, KERNEL_STACK, USER_STACK, OFF_CPU = 1, 4, 8, 64
CALLS, SPANS, PYTHON = 512, 1024, 2048
BY_CGROUP, BY_PROCESS = 1, 2
SMALL = "ring_pages=4 max_threads=256"
GOOD = f"flags={MACHINE} {SMALL}"
FIRST_FD = 4  # after the standard three and the client's socket
START = ("open", "create", f"configure flags={MACHINE} freq=200 {SMALL}", "map", "start")

# Sums are cut to whole nanoseconds, and the clocks of two CPUs can differ by a few.
_SLACK_NS = 1000
# A storm on the debug kernel is one run, and takes minutes on a busy host.
_PATIENCE_S = 1200


def module_of_abi_99(guest: Guest) -> Path:
    return build_module(guest.kernel, ["CFLAGS_kmod/netlink.o=-DWPLAT_ABI_VERSION=99"], "abi99")


def command(*steps: str, prefix: str = "") -> str:
    return f"{prefix} {shlex.join(['wplat-client', *steps])}"


def parse(output: str) -> list[Line]:
    return [json.loads(line) for line in output.splitlines()]


def run(guest: Guest, *steps: str, prefix: str = "") -> list[Line]:
    return parse(guest.run(command(*steps, prefix=prefix), timeout=_PATIENCE_S).stdout)


def succeeded(lines: list[Line]) -> list[Line]:
    assert lines and not [line for line in lines if line["error"]]
    return lines


def expect(guest: Guest, *cases: str | tuple[str, int, str | None]) -> list[Line]:
    """Run steps that must succeed, and (step, errno, part of the sentence) that must not."""
    wanted = [(case, 0, None) if isinstance(case, str) else case for case in cases]
    lines = run(guest, *(step for step, _, _ in wanted))
    wrong = [f"{step[:100]}: {line}"
             for (step, error, words), line in zip(wanted, lines, strict=True)
             if line["error"] != error or (words and words not in line["message"])]
    assert not wrong, "\n".join(wrong)
    return lines


def check_totals(totals: Line, cpus: int) -> None:
    """Elapsed time, the levels and the accounts are measured apart, and must agree."""
    assert (totals["step"], totals["error"]) == ("finish", 0) and totals["scopes"]
    for scope in totals["scopes"]:
        slack = scope["elapsed"] / 1000 + _SLACK_NS
        assert scope["idle"] + scope["busy"] == scope["elapsed"], scope
        assert abs(scope["wall"] + scope["idle"] - scope["elapsed"]) <= slack, scope
        assert abs(scope["cpu"] - scope["level_cpu"]) <= slack, scope
        assert scope["worst"] <= slack, scope
        assert scope["peak"] <= cpus, scope
        assert sum(scope["gaps"].values()) <= scope["idle"] + _SLACK_NS, scope
    if totals["samples"]:
        assert 1 <= totals["lowest_stamp"] <= totals["highest_stamp"] <= cpus
    assert totals["sampled_wall"] <= sum(scope["wall"] + _SLACK_NS for scope in totals["scopes"])


@contextmanager
def background(guest: Guest, name: str, script: str, below: Sequence[str] = ()) -> Iterator[int]:
    """Keep a command running in a new cgroup, which goes with all in it. Gives its process id."""
    cgroup = f"{CGROUPS}/{name}"
    started = guest.run(f"""set -e
        mkdir -p {cgroup} {" ".join(below)}
        (echo 0 >{cgroup}/cgroup.procs; exec {script}) >/run/{name}.log 2>&1 &
        echo $!""")
    try:
        yield int(started.stdout)
    finally:
        if guest.alive:
            complaints = guest.run(f"""set -e
                cd /
                cat /run/{name}.log
                group={cgroup}
                {EMPTY_GROUP}
                find {cgroup} -depth -type d -delete""").stdout
            assert not complaints
