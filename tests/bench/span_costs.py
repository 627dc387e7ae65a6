# SPDX-License-Identifier: GPL-2.0-only
"""The instructions and the bytes that a span costs, beside perf on the same two uprobes."""

import json
from collections.abc import Iterator

from counting import WPLAT, CountingGuest
from figures import Figure
from harness import perf

CGROUP = "/sys/fs/cgroup/spans"
FEW, MANY = 5_000, 30_000
UPROBES = "/sys/kernel/tracing/uprobe_events"


def _per_span(guest: CountingGuest, profiler: str, file: str) -> tuple[float, float]:
    """Instructions of the profiler and the program together, and bytes: a long run less a short."""
    def run(calls: int) -> tuple[float, float]:
        used_us = guest.number(f"""
            used() {{ read -r _ usec <{CGROUP}/cpu.stat; echo $usec; }}
            before=$(used)
            sh -c 'echo $$ >{CGROUP}/cgroup.procs; exec {profiler} ./probed brief={calls}'
            echo $(($(used) - before))""")
        return 1000 * used_us, guest.number(f"stat -c %s {file}")

    # The first run also reads the profiler's files from the host.
    run(1)
    short, long = run(FEW), run(MANY)
    return (long[0] - short[0]) / (MANY - FEW), (long[1] - short[1]) / (MANY - FEW)


def _ours(guest: CountingGuest, options: str) -> tuple[float, float]:
    cost = _per_span(guest, f"{WPLAT} --span through {options} --", "wplat.data")
    report = json.loads(guest.run("wplat spans --json -i /tmp/wplat.data").stdout)
    if report["scopes"][0]["spans"][0]["count"] != MANY:
        raise RuntimeError(f"the recording is not whole: {report['losses']}")
    return cost


def _theirs(guest: CountingGuest) -> tuple[float, float]:
    at = json.loads(guest.run("/tmp/probed places").stdout)
    for place in ("entry", "return"):
        guest.run(f"echo 'p:span/{place} /tmp/probed:{at[place]:#x}' >>{UPROBES}")
    cost = _per_span(guest, f"{perf()} record -m 8M -e span:entry,span:return -o perf.data --",
                     "perf.data")
    hits = guest.number(f"{perf()} report --stats | awk '/SAMPLE events/ {{ print $3; exit }}'")
    if hits != 2 * MANY:
        raise RuntimeError(f"perf recorded {hits} hits of {2 * MANY}")
    return cost


def measure() -> Iterator[Figure]:
    with CountingGuest() as guest:
        guest.run(f'mkdir {CGROUP}; cp "$(command -v probed)" /tmp; insmod "$WPLAT_KO"')
        bare, _ = _per_span(guest, "", "probed")
        instructions, size = _ours(guest, "")
        plain, _ = _ours(guest, "--no-off-cpu")
        _, counted = _ours(guest, "--span-over 1ms")
        perf_instructions, perf_size = _theirs(guest)
    yield Figure("Instructions for a span", "", instructions - bare, perf_instructions - bare,
                 times_less=1)
    yield Figure("The same with `--no-off-cpu`, which takes no stacks", "", plain - bare,
                 perf_instructions - bare)
    yield Figure("Bytes in the file for a span", "", size, perf_size, times_less=10)
    yield Figure("The same with `--span-over 1ms`", "", counted, perf_size)
