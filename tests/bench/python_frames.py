# SPDX-License-Identifier: GPL-2.0-only
"""The instructions that Python's frames add, to a Python program and to others."""

from collections.abc import Iterator

import pythons
from counting import PROGRAMS, WPLAT, CountingGuest
from figures import Figure

HEADER = "| What | wplat | py-spy | Ratio | Target |\n|---|---|---|---|---|"

CGROUP = "/sys/fs/cgroup/bench"
RATE, HIGH_RATE = 997, 10_000
FEW_ROUNDS, MANY_ROUNDS = 2, 22
# It goes in and out of some 50 functions, in stacks that are about 20 frames deep.
UNPARSE = """
import ast, sys, textwrap
tree = ast.parse(open(textwrap.__file__).read())
for _ in range(int(sys.argv[1])):
    ast.unparse(tree)
"""
PYTHON = "/usr/bin/python3 -S unparse.py"
# The module then knows an interpreter, and so has to look into every other process.
AFTER_PYTHON = "sh -c '/usr/bin/python3 -S -c pass; exec \"$@\"' -"


def _used_ns(guest: CountingGuest, command: str) -> float:
    """The CPU time of the profiler and the program together."""
    return 1000 * guest.number(f"""
        used() {{ read -r _ usec <{CGROUP}/cpu.stat; echo $usec; }}
        before=$(used)
        (echo 0 >{CGROUP}/cgroup.procs; PYTHONHASHSEED=0 {command} >/dev/null)
        echo $(($(used) - before))""")


def _steady_ns(guest: CountingGuest, command: str, few: int, many: int) -> float:
    """A short run is taken off a long one, which leaves out what a recording costs only once."""
    return _used_ns(guest, f"{command} {many}") - _used_ns(guest, f"{command} {few}")


def _python(guest: CountingGuest) -> Iterator[Figure]:
    def steady(profiler: str) -> float:
        return _steady_ns(guest, f"{profiler} {PYTHON}", FEW_ROUNDS, MANY_ROUNDS)

    spy = f"./py-spy record --format raw --output spy.txt --rate {RATE} --"
    guest.run(f"cd /tmp; cp {pythons.py_spy()} .; cat >unparse.py <<'END'{UNPARSE}END")
    _used_ns(guest, f"{WPLAT} -g -- {PYTHON} 0")
    bare = steady("")
    theirs = 100 * (steady(f"sh -c '{spy} \"$@\"; test -s spy.txt' -") / bare - 1)
    for options, what in (("", "The innermost frame"), ("-g", "All frames, with `-g`"),
                          ("--engine perf", "The innermost frame, on the perf engine"),
                          ("--engine perf -g", "All frames, on the perf engine")):
        without = steady(f"{WPLAT} -q {options} --no-python --")
        ours = steady(f"{WPLAT} -q {options} --")
        guest.run("wplat report -s sym -i /tmp/wplat.data | grep -q 'visit (ast.py)'")
        yield Figure(f"{what}, over `--no-python`", "%", 100 * (ours - without) / bare, most=2)
        yield Figure("The whole of that recording", "%", 100 * (ours / bare - 1), theirs)
    script = "sh -c 'for i in $(seq 100); do /bin/true; done; seq 3000000'"
    ours, without = (_used_ns(guest, f"{WPLAT} -q --engine perf {options} -- {script}")
                     for options in ("", "--no-python"))
    yield Figure("100 processes with no Python, on the perf engine", "%",
                 100 * (ours / without - 1), most=0.5)


def _others(guest: CountingGuest) -> Iterator[Figure]:
    def per_sample(options: str) -> tuple[float, float]:
        used = _steady_ns(guest, f"{WPLAT} -q -F {HIGH_RATE} {options} -- {AFTER_PYTHON} sh -c "
                          "'sleep 0.1; seq $0'", 1000, 10_000_000)
        return used, used * HIGH_RATE / 1e9

    def per_switch(options: str) -> float:
        return guest.number(f"{WPLAT} -q {options} -- {AFTER_PYTHON} sh -c "
                            f"'sleep 0.1; {PROGRAMS}/relay processes 2 10000'")

    (ours, samples), (without, _) = per_sample(""), per_sample("--no-python")
    yield Figure("A sample of another program", "", (ours - without) / samples, most=100)
    yield Figure("A switch of another program", "", per_switch("") - per_switch("--no-python"),
                 most=10)
    yield Figure("The same with `--off-cpu`", "",
                 per_switch("--off-cpu") - per_switch("--off-cpu --no-python"), most=50)


def measure() -> Iterator[Figure]:
    with CountingGuest() as guest:
        guest.run(f'mkdir {CGROUP}; insmod "$WPLAT_KO"')
        yield from _python(guest)
        yield from _others(guest)
