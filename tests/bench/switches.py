# SPDX-License-Identifier: GPL-2.0-only
"""The instructions that a profiler adds to a context switch and its wake-up."""

import json
from collections.abc import Iterator

from counting import PROGRAMS, WPLAT, CountingGuest, perf_record
from figures import Figure
from harness import perf

CGROUPS = "/sys/fs/cgroup"
PAIR = f"{PROGRAMS}/relay processes 2 20000"
# Between two runs with no profiler, the figure moves by a few instructions.
NOISE = 10
GROWTH = 1.1
OLDER_KERNELS = ("6.1", "6.12")
FEW_HOPS, MANY_HOPS = 10_000, 50_000


def _in_cgroup(command: str) -> str:
    return f"sh -c 'echo $$ >{CGROUPS}/relay/cgroup.procs; {command}; :'"


def _beside(profiler: str, command: str) -> str:
    """The profiler records something else, which sleeps."""
    return f"""
        rm -f ready gate; mkfifo ready gate
        {profiler} -- sh -c ': >ready; read line <gate' &
        : <ready; {command}; echo >gate; wait $!"""


def _prepare(guest: CountingGuest) -> float:
    """Returns the instructions for a hop with no module."""
    guest.run(f"mkdir {CGROUPS}/relay; chrt -f 1 {PROGRAMS}/relay threads 2 10")
    bare = guest.number(_in_cgroup(PAIR))
    guest.run('insmod "$WPLAT_KO"')
    return bare


def _in_scope(guest: CountingGuest, bare: float) -> Figure:
    pair = _in_cgroup(PAIR)
    return Figure(f"A switch inside a scope, on Linux {guest.kernel}", "",
                  guest.number(f"{WPLAT} -- {pair}") - bare,
                  guest.number(f"{perf_record()} -- {pair}") - bare, times_less=8)


def _defaults(guest: CountingGuest) -> Iterator[Figure]:
    pair = _in_cgroup(PAIR)
    bare = _prepare(guest)
    yield Figure("A switch, with the module loaded and not recording", "",
                 round(guest.number(pair) - bare), most=NOISE)
    yield _in_scope(guest, bare)
    yield Figure("A switch outside every scope", "", guest.number(_beside(WPLAT, pair)) - bare,
                 guest.number(_beside(perf_record(), pair)) - bare, most=60)


def _in_all(guest: CountingGuest, profiler: str, kind: str) -> float:
    """By the CPU time of the profiler and the pair together, from its start to its exit.

    A short run is taken off a long one, which leaves out what a recording costs only once.
    """
    def used_ns(hops: int) -> float:
        command = _in_cgroup(f"{profiler} {PROGRAMS}/relay {kind} 2 {hops} >/dev/null || exit")
        return 1000 * guest.number(f"""
            used() {{ read -r _ usec <{CGROUPS}/relay/cpu.stat; echo $usec; }}
            before=$(used); {command}; echo $(($(used) - before))""")

    used_ns(2)
    short, long = used_ns(FEW_HOPS), used_ns(MANY_HOPS)
    # The relay goes round half as often again before it starts its own clock.
    return (long - short) / (1.5 * (MANY_HOPS - FEW_HOPS))


def _off_cpu(guest: CountingGuest) -> Iterator[Figure]:
    for kind in ("processes", "threads"):
        bare = _in_all(guest, "", kind)
        ours = _in_all(guest, f"{WPLAT} --off-cpu --", kind)
        waits = json.loads(guest.run("wplat waits --off-cpu -s syscall --json"
                                     " -i /tmp/wplat.data").stdout)
        if any(waits["losses"].values()):
            raise RuntimeError(f"the recording is not whole: {waits['losses']}")
        theirs = _in_all(guest, f"{perf()} sched record -o /tmp/perf.data --", kind)
        yield Figure(f"`--off-cpu` and `perf sched record`, between {kind}", "", ours - bare,
                     theirs - bare, times_less=3)


def _probes_alone(guest: CountingGuest, threads: int) -> tuple[float, float]:
    """The recorders are stopped, and the scheduler's own work is kept constant."""
    ring = f"ulimit -n 30000; chrt --fifo 1 {PROGRAMS}/relay threads {threads} 10000"
    bare = guest.number(_in_cgroup(ring))
    stopped = _in_cgroup(f"kill -STOP $PPID; {ring}; kill -CONT $PPID")
    return (guest.number(f"{WPLAT} -a --cgroup relay -- {stopped}") - bare,
            guest.number(f"{perf_record()} -m 16M -- {stopped}") - bare)


def measure() -> Iterator[Figure]:
    for kernel in OLDER_KERNELS:
        with CountingGuest(kernel) as guest:
            yield _in_scope(guest, _prepare(guest))
    with CountingGuest() as guest:
        yield from _defaults(guest)
        yield from _off_cpu(guest)
        few, perf_few = _probes_alone(guest, 10)
        yield Figure("The probes alone, with 10 threads and 1 cgroup", "", few, perf_few)
        yield Figure("The probes alone, with 10,000 threads", "", *_probes_alone(guest, 10000),
                     most=round(few * GROWTH))
        guest.run(f"mkdir {CGROUPS}/other{{2..1000}}")
        yield Figure("The probes alone, with 1,000 cgroups", "", *_probes_alone(guest, 10),
                     most=round(few * GROWTH))
