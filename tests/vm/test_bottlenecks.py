# SPDX-License-Identifier: GPL-2.0-only
"""Findings for programs whose trouble is known, and what comes of following their advice."""

import pytest

from support import SECOND, near

pytestmark = pytest.mark.slow


def scope_of(lab, file):
    """The programs come from the host, whose files are as slow as the findings say."""
    scope = lab.scope(file=file)
    scope["findings"] = [finding for finding in scope["findings"]
                         if finding["kind"] not in ("slow-disk", "frequent-io")]
    return scope


def record(lab, name, command):
    """The scope, and the number that the command printed."""
    done = lab.run(f"LC_ALL=C record --off-cpu -F 199 -o {name} -- taskset -c 1-3 {command}")
    return scope_of(lab, name), int(done.stdout or 0)


def kinds(scope):
    return [finding["kind"] for finding in scope["findings"]]


def assert_deadlock(scope):
    top = scope["findings"][0]
    assert top["kind"] == "deadlock"
    assert [(link["comm"], link["object"], link["holder"]) for link in top["threads"]] == [
        ("deposit", "journal_lock", "audit"), ("audit", "accounts_lock", "deposit")]
    assert "lock" not in kinds(scope)


def test_a_deadlock_from_before_the_recording_names_its_threads_and_locks(lab):
    lab.run("""pools deadlock &
               in_futex() { grep -l '^202 ' /proc/$!/task/*/syscall | wc -l; }
               until (($(in_futex) == 3)); do sleep 0.1; done
               sleep 0.2
               record --off-cpu -p $! -d 0.5""")
    scope = lab.scope()
    assert_deadlock(scope)
    assert scope["findings"][0]["waited_ns"] == near(2 * scope["elapsed_ns"], 0.05)


def test_a_deadlock_is_found_in_a_program_that_was_killed_and_one_order_ends_it(lab):
    lab.run("record --off-cpu -- timeout 2 pools deadlock || (($? == 124))")
    assert_deadlock(lab.scope())
    assert "deadlock" not in kinds(record(lab, "ordered", "pools ordered")[0])


def test_a_convoy_is_put_down_to_what_the_holder_did(lab):
    scope, waited = record(lab, "convoy", "pools convoy")
    top = scope["findings"][0]
    assert (top["kind"], top["object"], top["holder"], top["comm"]) == (
        "lock", "journal_lock", "archiver", "worker")
    assert (top["activity"]["function"], top["activity"]["caller"]) == ("upload_journal", "archive")
    assert top["waited_ns"] == near(waited, 0.05)
    assert top["wall_ns"] == near(waited / 3, 0.1)
    after, waited_after = record(lab, "unlocked", "pools unlocked")
    assert "lock" not in kinds(after) and waited_after < waited / 20


@pytest.mark.parametrize("mode", ["pipes", "queues"])
def test_a_pipeline_gains_what_is_promised_for_its_slow_stage(lab, mode):
    scope, took = record(lab, "before", f"pools {mode} 1")
    top = scope["findings"][0]
    assert (top["kind"], top["stage"]) == ("pipeline", "lookup")
    assert sorted(top["waiting_stages"]) == ["parse", "render"]
    after, took_after = record(lab, "after", f"pools {mode} {top['threads_needed']}")
    assert 0.7 * top["wall_ns"] < took - took_after < 1.1 * top["wall_ns"]
    assert "lookup" not in [finding.get("stage") for finding in after["findings"]]


def test_workers_that_wait_for_work_are_no_finding(lab):
    assert kinds(record(lab, "idle", "pools idle")[0]) == []


def test_cpu_max_is_not_taken_for_a_neighbour(lab):
    """The limit comes and goes during the recording, which so has each throttle from end to end."""
    lab.run("""echo +cpu >$CG/cgroup.subtree_control
               cgroups limited
               (echo $BASHPID >$CG/limited/cgroup.procs; exec taskset -c 1 sha256sum /dev/zero) &
               until [ "$(</proc/$!/comm)" = sha256sum ]; do sleep 0.1; done
               start limited --off-cpu -F 199 --cgroup limited
               echo 20000 100000 >$CG/limited/cpu.max
               sleep 1
               echo max >$CG/limited/cpu.max
               finish
               record --off-cpu -F 199 -o raised --cgroup limited -d 0.3""")
    limited, raised = lab.scope(file="limited"), lab.scope(file="raised")
    (top,) = limited["findings"]
    assert (top["kind"], top["cgroup"]) == ("cpu-max", "limited")
    assert top["wall_ns"] == pytest.approx(limited["idle_ns"], abs=SECOND / 10)
    assert "cpu-max" not in kinds(raised) and raised["idle_ns"] < raised["elapsed_ns"] / 10


def test_a_cgroup_over_memory_high_is_told_so(lab):
    lab.run("""echo +memory >$CG/cgroup.subtree_control
               cgroups tight
               hoard() { (echo $BASHPID >$CG/tight/cgroup.procs; exec head -c 8M /dev/zero >$1); }
               echo 6M >$CG/tight/memory.high
               start tight --off-cpu -F 199 --cgroup tight
               hoard /dev/shm/hoard &
               until grep -q '^high [1-9]' $CG/tight/memory.events; do sleep 0.1; done
               sleep 1
               finish
               echo max >$CG/tight/memory.high
               wait
               start raised --off-cpu -F 199 --cgroup tight
               hoard /dev/shm/hoard
               finish
               rm /dev/shm/hoard""")
    top = scope_of(lab, "tight")["findings"][0]
    assert (top["kind"], top["object"]) == ("reclaim", "memory.high")
    assert "reclaim" not in kinds(scope_of(lab, "raised"))


CRUNCH = """
import os, sys, threading, time

# At each handing over, both threads count as running until their emulated CPUs get a turn.
sys.setswitchinterval(0.05)

def crunch():
    end = time.thread_time() + 0.6
    while time.thread_time() < end:
        sum(range(500))

if sys.argv[1] == "processes":
    child = os.fork()
    crunch()
    os.wait() if child else os._exit(0)
else:
    threading.Thread(target=crunch).start()
    crunch()
"""


def test_python_threads_wait_for_the_gil_and_processes_do_not(lab):
    (lab.folder / "crunch.py").write_text(CRUNCH)
    threads, processes = (record(lab, way, f"/usr/bin/python3 -S {lab.folder}/crunch.py {way}")[0]
                          for way in ("threads", "processes"))
    assert kinds(threads)[0] == "gil" and "gil" not in kinds(processes)
    assert sum(processes["parallelism_ns"][2:]) > 2 * sum(threads["parallelism_ns"][2:])
