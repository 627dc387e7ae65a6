# SPDX-License-Identifier: GPL-2.0-only
"""The reasons that the module gives for a scope's idle time, read without the tool."""

import shlex

import pytest

from module_client import (
    CGROUPS,
    KERNEL_STACK,
    OFF_CPU,
    background,
    check_totals,
    command,
    parse,
    succeeded,
)
from support import near

pytestmark = [pytest.mark.slow, pytest.mark.matrix]


def record(lab, options, script):
    """The totals of the cgroup `job` while the script runs."""
    client = command("open", "create",
                     f"configure cgroups={CGROUPS}/job ring_pages=64 max_threads=64 {options}",
                     "map", "start", f"sh bash -ec {shlex.quote(script)} >played", "stop", "finish")
    totals = succeeded(parse(lab.run(f"cgroups job; {client}").stdout))[-1]
    check_totals(totals, lab.guest.cpus)
    return totals


@pytest.mark.parametrize("flags", [0, OFF_CPU | KERNEL_STACK])
def test_a_timer_and_another_task(lab, flags):
    totals = record(lab, f"flags={flags}", """
        mkfifo gate
        play pin=1 cgroup=job sleep=1 touch=slept gate=gate spin=woken:0.01 &
        until [ -e slept ]; do sleep 0.1; done
        sleep 1; : >gate; wait
    """)
    gaps, slept = totals["scopes"][0]["gaps"], lab.played.one("sleep")
    assert gaps["timer"] == near(slept.end - slept.begin)
    assert gaps["task"] == near(lab.played.one("woken").begin - slept.end)
    assert totals["waits"] >= 2 and totals["lost_wait"] == 0
    assert bool(totals["waits_with_stack"]) == bool(totals["waits_with_waker"]) == bool(flags)


def test_a_thread_that_is_preempted_and_then_sleeps_unseen(lab):
    """It leaves the recorded CPU while runnable, and is on it again by the end of its sleep."""
    totals = record(lab, "cpus=1", """
        play pin=1 cgroup=job spin=seen:0.01 pin=2 touch=left sleep=2 &
        until [ -e left ]; do sleep 0.02; done
        sleep 0.1; taskset -pc 1 $! >/dev/null; wait
    """)
    assert totals["scopes"][0]["gaps"]["timer"] >= 0.98 * lab.played.wall("sleep")


def test_delays_are_counted_only_between_the_start_and_the_stop(lab):
    """The probes are live for longer than that, and these two threads switch all the while."""
    with background(lab.guest, "job", "taskset -c 1 sh -c 'yes | cat >/dev/null'"):
        totals = record(lab, f"flags={OFF_CPU}", "true")
    assert totals["delays"] > 0
    # One switch can straddle the start, and one the stop.
    assert totals["delays"] == pytest.approx(totals["waits"] + totals["lost_wait"], abs=2)
