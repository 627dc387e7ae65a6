# SPDX-License-Identifier: GPL-2.0-only
"""Real interpreters under the module, against the times that python_parts.py measures."""

import json
import re
from collections import Counter

import pytest

import pythons
from lab import Lab
from stacks import PROGRAMS, Recording, run
from support import near, wplat

PARTS = PROGRAMS / "python_parts.py"
EMBEDS = "int Py_BytesMain(int, char **); int main(int n, char **v) { return Py_BytesMain(n, v); }"


def told(lab):
    times = Counter()
    for name, ns in map(str.split, (lab.folder / "told").read_text().splitlines()):
        times[name] += int(ns)
    return times


def check_shares(lab, expected):
    """Of the time in these functions, each has its share to within 3 points."""
    stacks = Recording(lab.folder / "wplat.data", engine="module").stacks()
    truth = {name: told(lab)[name] for name in expected}
    found = {name: sum(ns for stack, ns in stacks.items()
                       if re.search(rf"(^|;){re.escape(name)} \(", stack)) for name in expected}
    assert sum(found.values()) == near(sum(truth.values()), 0.1)
    assert {name: ns / sum(found.values()) for name, ns in found.items()} == pytest.approx(
        {name: ns / sum(truth.values()) for name, ns in truth.items()}, abs=0.03)


METHODS = ["Child.__init__", "Base.inherited", "Base.of_class", "Child.größe"]


@pytest.fixture(scope="module")
def debian(guest):
    """Debian's build is stripped."""
    with Lab(guest) as lab:
        lab.run(f"""record -q --off-cpu -F 250 -- taskset -c 1 /usr/bin/python3 -IS {PARTS} 50 \\
                        methods callback forked threads recompiled long_sleep naps >told""")
    return lab


def test_known_shares(debian):
    check_shares(debian, [*METHODS, "鍵", "in_child", "with_gil", "compress", "made0", "made1",
                          "made2"])


def test_sleepers_are_named_and_told_apart(debian):
    done = wplat("waits", "--json", "--off-cpu", "-g", "-i", debian.folder / "wplat.data")
    counts, times = Counter(), Counter()
    for row in json.loads(done.stdout)["scopes"][0]["rows"]:
        innermost = next((name.split()[0] for name in row.get("stack", []) if ".py" in name), "")
        counts[innermost] += row["count"]
        times[innermost] += row["wall_ns"]
    assert times["long_sleep"] == near(told(debian)["long_sleep"], 0.05)
    assert counts["usual_nap"] > 400 and counts["rare_nap"] == near(counts["usual_nap"] / 3, 0.15)


def test_short_processes_of_a_library_that_only_a_container_has(lab):
    """The oldest version, which keeps no class in its code objects."""
    prefix = pythons.python("3.9").parents[1]
    run("gcc", "-xc", "-", "-o", lab.folder / "embeds", f"-L{prefix}/lib", "-lpython3.9",
        input=EMBEDS)
    lab.run(f"""mkdir box; record -q -g -F 500 -- taskset -c 1 unshare -mpf sh -ec '
        mount -t tmpfs none box; cp {lab.folder}/embeds {prefix}/lib/libpython3.9.so.1.0 box
        export PYTHONHOME={prefix} LD_LIBRARY_PATH=box
        for n in 1 2 3; do box/embeds -sS {PARTS} 10 methods; done' >told""")
    check_shares(lab, METHODS)


def test_without_stacks_the_innermost_function_is_named(lab):
    lab.run(f"record -q -F 250 -- taskset -c 1 /usr/bin/python3 -IS {PARTS} 60 recompiled >told")
    names = Recording(lab.folder / "wplat.data", engine="module").names()
    for name, ns in told(lab).items():
        assert names[f"{name} (<string>)"] == near(ns, 0.25)
