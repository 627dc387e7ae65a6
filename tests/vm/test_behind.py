# SPDX-License-Identifier: GPL-2.0-only
"""Time ready with no CPU goes to whoever had the CPU, or to cpu.max."""

import json
import re

import pytest

from support import near, totals, wplat

pytestmark = pytest.mark.slow
# The victim's parent stays out of its cgroup, and reads the scheduler's own figure at the end.
# On PREEMPT_RT an interrupt's thread is a true neighbour, so interrupts are sent to CPU 0.
SCRIPT = """
    undo=
    for irq in /proc/irq/*/smp_affinity; do
        was=$(<$irq); if echo 1 2>/dev/null >$irq; then undo+="echo $was >$irq;"; fi
    done
    trap "$undo" EXIT
    cgroups service service/inner noisy
    echo +cpu >$CG/cgroup.subtree_control
    echo +cpu >$CG/service/cgroup.subtree_control
    stage victim cgroup=service/inner pin=1 hold {work} touch=done gate=last
    mkfifo last
    {before}
    start wplat.data --off-cpu --cgroup service
    cp /proc/$victim/schedstat before
    go victim
    {meanwhile}
    until [ -e done ]; do sleep 0.2; done
    cp /proc/$victim/schedstat after; cp $CG/service/cpu.stat stat
    finish
    kill $(jobs -p); wait
    rmdir $CG/service/inner $CG/service $CG/noisy; echo -cpu >$CG/cgroup.subtree_control
"""
HOG = "play cgroup=noisy pin=1 spin=hog:60 &"
LIMIT = "echo 20000 100000 >$CG/service/cpu.max"
SERVE = "spin=victim:0.05 sleep=0.005 " * 30


def behind(lab, before, work=SERVE, meanwhile=""):
    """By culprit, after checking the total against the scheduler's."""
    lab.run(SCRIPT.format(before=before, work=work, meanwhile=meanwhile))
    lab.report()
    done = wplat("waits", "--runnable", "-s", "behind", "--json", "-i", lab.folder / "wplat.data")
    (scope,) = json.loads(done.stdout)["scopes"]
    return totals(scope, "behind")


def queued(lab):
    before, after = (int((lab.folder / name).read_text().split()[1])
                     for name in ("before", "after"))
    return after - before


def throttled(lab):
    return 1000 * int(re.search(r"throttled_usec (\d+)", (lab.folder / "stat").read_text())[1])


@pytest.mark.matrix
def test_a_neighbour(lab):
    culprits = behind(lab, HOG)
    assert culprits.total() == near(queued(lab), 0.05)
    assert culprits["noisy/hog"] >= 0.9 * culprits.total() and not culprits["[cpu.max]"]


@pytest.mark.matrix
def test_a_limit_on_an_ancestor(lab):
    culprits = behind(lab, LIMIT)
    assert culprits["[cpu.max]"] == near(throttled(lab), 0.05)
    assert culprits["[cpu.max]"] >= 0.9 * culprits.total()


def test_a_neighbour_is_not_blamed_for_running_during_a_throttle(lab):
    """The wait for a turn after each throttle counts as part of it, so these are few and long."""
    culprits = behind(lab, f"echo 80000 400000 >$CG/service/cpu.max; {HOG}", work="spin=victim:2")
    assert culprits["[cpu.max]"] == near(throttled(lab), 0.1)
    assert culprits["noisy/hog"] < 0.4 * culprits.total()


def test_a_thread_that_is_moved_was_behind_those_on_its_first_cpu(lab):
    culprits = behind(lab, "", work="touch=going spin=victim:2", meanwhile="""
        until [ -e going ]; do sleep 0.05; done
        chrt -f 1 play cgroup=noisy pin=1 spin=hog:0.8 &
        sleep 0.6; taskset -pc 2 $victim""")
    assert culprits.total() == near(queued(lab), 0.05)
    assert culprits["noisy/hog"] >= 0.9 * culprits.total()
