# SPDX-License-Identifier: GPL-2.0-only
"""The instructions that Python's frames add, to a Python program and to others."""

from collections.abc import Iterator

import pythons
from counting import PROGRAMS, WPLAT, CountingGuest
from figures import Figure

HEADER = "| What | wplat | py-spy | Ratio | Target |\n|---|---|---|---|---|"

CGROUP = "/sys/fs/cgroup/bench"
RATE, HIGH_RATE = 997, 10_000
FEW_ROUNDS, ROUNDS, SPY_ROUNDS = 2, 100, 4
# It goes in and out of a few dozen functions, in stacks that are about 20 frames deep.
UNPARSE = """
import ast, sys, textwrap
tree = ast.parse(open(textwrap.__file__).read())
for _ in range(int(sys.argv[1])):
    ast.unparse(tree)
"""
PYTHON = "/usr/bin/python3 -S unparse.py"
RELAY = f"chrt --fifo 1 {PROGRAMS}/relay processes 2"
TIMED_SEQ = "began=${EPOCHREALTIME/.}; seq 9999999 >/dev/null; echo $((${EPOCHREALTIME/.} - began))"


def _used_ns(guest: CountingGuest, command: str) -> float:
    """The CPU time of the profiler and the program together."""
    return 1000 * guest.number(f"""
        used() {{ read -r _ usec <{CGROUP}/cpu.stat; echo $usec; }}
        before=$(used)
        (echo 0 >{CGROUP}/cgroup.procs; PYTHONHASHSEED=0 {command} >/dev/null)
        echo $(($(used) - before))""")


def _round_ns(guest: CountingGuest, command: str, rounds: int) -> float:
    """A short run is taken off a long one, which leaves out what a recording costs only once."""
    short = _used_ns(guest, f"{command} {FEW_ROUNDS}")
    return (_used_ns(guest, f"{command} {FEW_ROUNDS + rounds}") - short) / rounds


def _python(guest: CountingGuest) -> Iterator[Figure]:
    def steady(profiler: str, rounds: int = ROUNDS) -> float:
        return _round_ns(guest, f"{profiler} {PYTHON}", rounds)

    spy = f"./py-spy record --format raw --output spy.txt --rate {RATE} --"
    guest.run(f"cd /tmp; cp {pythons.py_spy()} .; cat >unparse.py <<'END'{UNPARSE}END")
    for options in ("-g", "-g --no-python"):
        _used_ns(guest, f"{WPLAT} {options} -- {PYTHON} {FEW_ROUNDS}")
    bare = steady("")
    theirs = 100 * (steady(f"sh -c '{spy} \"$@\"; test -s spy.txt' -", SPY_ROUNDS) / bare - 1)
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
    def after_python(options: str, script: str) -> float:
        """The module then knows an interpreter, and so has to look into every other process.

        The recorder is stopped, since one checkpoint more or less would outweigh the difference.
        """
        return guest.number(f"""{WPLAT} -q -m 8M {options} -- bash -c '
            /usr/bin/python3 -S -c pass; seq 0; {RELAY} 2; sleep 0.3
            kill -STOP $PPID; {script}; kill -CONT $PPID'""")

    def added(options: str, script: str) -> tuple[float, float]:
        without = after_python(f"{options} --no-python", script)
        return after_python(options, script) - without, without

    after_python("", TIMED_SEQ)  # the first run reads the programs from the host
    more, without = added(f"-F {HIGH_RATE}", TIMED_SEQ)
    yield Figure("A sample of another program, over `--no-python`", "",
                 1e9 * more / (without * HIGH_RATE), most=100)
    relay = f"{RELAY} 10000"
    yield Figure("A switch of another program", "", added("", relay)[0], most=10)
    yield Figure("The same with `--off-cpu`", "", added("--off-cpu", relay)[0], most=50)


def measure() -> Iterator[Figure]:
    with CountingGuest() as guest:
        guest.run(f'mkdir {CGROUP}; insmod "$WPLAT_KO"')
        yield from _python(guest)
        yield from _others(guest)
