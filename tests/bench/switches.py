# SPDX-License-Identifier: GPL-2.0-only
"""The instructions that a profiler adds to a context switch and its wake-up."""

from collections.abc import Iterator

from counting import PROGRAMS, WPLAT, CountingGuest, perf_record
from figures import Figure
from harness import perf

CGROUPS = "/sys/fs/cgroup"
PAIR = f"{PROGRAMS}/relay processes 2 20000"
# Between two runs with no profiler, the figure moves by a few instructions.
NOISE = 10
GROWTH = 1.1


def _in_cgroup(command: str) -> str:
    return f"sh -c 'echo $$ >{CGROUPS}/relay/cgroup.procs; {command}; :'"


def _beside(profiler: str, command: str) -> str:
    """The profiler records something else, which sleeps."""
    return f"""
        rm -f ready gate; mkfifo ready gate
        {profiler} -- sh -c ': >ready; read line <gate' &
        : <ready; {command}; echo >gate; wait $!"""


def _defaults(guest: CountingGuest) -> Iterator[Figure]:
    pair = _in_cgroup(PAIR)
    bare = guest.number(pair)
    guest.run('insmod "$WPLAT_KO"')
    yield Figure("A switch, with the module loaded and not recording", "",
                 round(guest.number(pair) - bare), most=NOISE)
    yield Figure("A switch inside a scope", "", guest.number(f"{WPLAT} -- {pair}") - bare,
                 guest.number(f"{perf_record()} -- {pair}") - bare, times_less=6)
    yield Figure("A switch outside every scope", "", guest.number(_beside(WPLAT, pair)) - bare,
                 guest.number(_beside(perf_record(), pair)) - bare, most=60)


def _probes_alone(guest: CountingGuest, threads: int) -> tuple[float, float]:
    """The recorders are stopped, and the scheduler's own work is kept constant."""
    ring = f"ulimit -n 30000; chrt --fifo 1 {PROGRAMS}/relay threads {threads} 10000"
    bare = guest.number(_in_cgroup(ring))
    stopped = _in_cgroup(f"kill -STOP $PPID; {ring}; kill -CONT $PPID")
    return (guest.number(f"{WPLAT} -a --cgroup relay -- {stopped}") - bare,
            guest.number(f"{perf_record()} -m 16M -- {stopped}") - bare)


def measure() -> Iterator[Figure]:
    with CountingGuest() as guest:
        guest.run(f"mkdir {CGROUPS}/relay; chrt -f 1 {PROGRAMS}/relay threads 2 10")
        yield from _defaults(guest)
        few, perf_few = _probes_alone(guest, 10)
        yield Figure("The probes alone, with 10 threads and 1 cgroup", "", few, perf_few)
        yield Figure("The probes alone, with 10,000 threads", "", *_probes_alone(guest, 10000),
                     most=round(few * GROWTH))
        guest.run(f"mkdir {CGROUPS}/other{{2..1000}}")
        yield Figure("The probes alone, with 1,000 cgroups", "", *_probes_alone(guest, 10),
                     most=round(few * GROWTH))
