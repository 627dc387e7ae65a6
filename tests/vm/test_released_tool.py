# SPDX-License-Identifier: GPL-2.0-only
"""The released tool drives today's module."""

import json

import pytest

from released import released_tool
from stacks import MAIN, Recording, build, run
from support import check_ledgers, intervals, near, totals


@pytest.fixture(scope="module")
def released():
    """The folder that holds the released tool."""
    return released_tool()


def test_it_records_stacks_and_waits_in_two_scopes(lab, released):
    program = build(lab.folder / "calls", "calls")
    lab.run(f"""
        PATH={released}:$PATH
        cp {program} prog
        cgroups one two
        stage job pin=1 cgroup=one hold spin=first:0.3 sleep=0.2 spin=second:0.1
        start wplat.data -G one,two -g --off-cpu -F 200
        wplat list >list
        go job; wait $job
        (echo 0 >$CG/two/cgroup.procs; exec taskset -c 2 ./prog chain 200)
        finish
    """)
    assert "running" in (lab.folder / "list").read_text()
    wall = totals(lab.scopes()["one"])
    for name in ("first", "second"):
        assert wall[name] == near(lab.played.wall(name), 0.05)
    stacks = Recording(lab.folder / "wplat.data", engine="module").stacks("--scope", "two")
    assert stacks.under("leaf").of(f"{MAIN};chain;realigned;leaf.*") == 1
    waits = json.loads(run(released / "wplat", "waits", "--json", "--scope", "one",
                           "-i", lab.folder / "wplat.data"))
    assert totals(waits["scopes"][0], "reason")["timer"] >= 0.19e9


def test_it_counts_and_watches(lab, released):
    lab.run(f"""
        PATH={released}:$PATH
        wplat stat --engine module --json -o stat -- play pin=1 spin=busy:0.3 >played
        wplat top --engine module --json -a -F 100 -d 0.5 >top
    """)
    stat = json.loads((lab.folder / "stat").read_text())
    assert stat["engine"] == "module"
    assert stat["scopes"][0]["cpu_ns"] == near(lab.played.wall("busy"), 0.2)
    assert intervals((lab.folder / "top").read_text(), "module")


def test_it_skips_a_loss_that_it_does_not_know(lab, released):
    """It asks for more than the kernel's limit, and so the module counts throttling."""
    lab.run(f"""
        PATH={released}:$PATH
        limit_sample_rate 500
        record -F 4000 -- play pin=1 spin=busy:0.3 >played
    """)
    whole = json.loads(run(released / "wplat", "report", "--json", "-i", lab.folder / "wplat.data"))
    check_ledgers(whole, "module")
    assert whole["complete"] and whole["losses"] == {}
    assert totals(whole["scopes"][0])["busy"] == near(lab.played.wall("busy"), 0.05)
