# SPDX-License-Identifier: GPL-2.0-only
"""Sleeps that outlast a recording, for each kind of target; and what finished waits were for."""

from collections import Counter

import pytest

from sleepers import Truth, check_brief, check_open, check_stuck
from stored_waits import BEGAN_BEFORE, INTERRUPT, TASK, TIMER, UNFINISHED, StoredWaits
from support import SECOND
from test_file_servers import PRELUDE

pytestmark = pytest.mark.slow
engines = pytest.mark.parametrize("engine", ["module", "perf"])
USER = "setpriv --reuid 1000 --regid 1000 --clear-groups"
UNTIL_READY = "until [ -e ready ]; do sleep 0.05; done"


def stored_by(lab, engine, file="wplat.data"):
    stored = StoredWaits(lab.folder / file)
    assert stored.info["engine"] == engine
    return stored


def truth_of(lab):
    return Truth((lab.folder / "truth").read_text(), lab.inside)


@engines
def test_every_kind_of_target(lab, engine):
    targets = {
        "process": ("-p $stuck", None),
        "cgroups": ("--cgroup job --cgroup job/inner --cgroup other", ["job", "job/inner"]),
        "machine": ("-a", ["machine"]),
        "user": ("--uid 1000", None),
        "its-cpu": ("-C 2", None),
        "split": ("--cgroup job --per process", None),
    }
    others = {"other-cpu": "-C 1", "other-user": "--uid 1001", "other-cgroup": "--cgroup other"}
    if engine == "perf":  # both look at /proc with the same code, and this one is slow to start
        targets, others = {"cgroups": targets["cgroups"]}, {}
    options = {name: typed for name, (typed, _) in targets.items()} | others
    records = "\n".join(f"record --off-cpu -F 1 -d 0.1 -o {name} {typed}"
                        for name, typed in options.items())
    lab.run(f"""ENGINE={engine}
        cgroups job/inner other
        ip link set lo up
        (echo $BASHPID >$CG/job/inner/cgroup.procs
         exec {USER} taskset -c 2 sleepers stuck 600 >truth) &
        stuck=$!
        {UNTIL_READY}
        {records}
        record --off-cpu -d 0.1 -o thread -t "$(awk '$1 == "forward" {{ print $2 }}' truth)"
    """)
    truth = truth_of(lab)
    for name, (_, scopes) in targets.items():
        stored = stored_by(lab, engine, name)
        for wait in check_stuck(stored, truth).values():
            assert wait.flags & (BEGAN_BEFORE | UNFINISHED) == BEGAN_BEFORE | UNFINISHED, name
            assert wait.left == 0
        found = [wait.scope for wait in stored.sleeps(truth.tids["forward"])]
        assert found == scopes if scopes else len(found) == 1, name
    (wait,) = stored_by(lab, engine, "thread").waits
    assert (wait.tid, wait.holder_tid) == (truth.tids["forward"], truth.tids["backward"])
    for keys in "comm", "tid", "cgroup", "step":
        assert not lab.scope("-s", keys, file="thread", engine=engine)["rows"]
    for name in others:
        assert not stored_by(lab, engine, name).sleeps(truth.tids["forward"]), name


def test_open_waits_start_at_the_last_switch(lab):
    lab.run(f"""
        cgroups job
        ip link set lo up
        start wplat.data --off-cpu -F 1 --cgroup job
        (echo $BASHPID >$CG/job/cgroup.procs; exec taskset -c 1-3 sleepers stuck 600 >truth) &
        {UNTIL_READY}
        sleep 1
        finish
    """)
    check_open(stored_by(lab, "module"), truth_of(lab))


@engines
def test_a_sleep_that_began_before_and_ends(lab, engine):
    lab.run(f"""ENGINE={engine}
        mkfifo gate
        sh -c 'exec 3<>gate; read -r line <&3; exec sleep 600' &
        sleeper=$!
        echo $sleeper >pid
        until grep -qs pipe /proc/$sleeper/wchan; do sleep 0.05; done
        start wplat.data --off-cpu -p $sleeper
        sleep 1
        echo >gate
        until grep -qs nanosleep /proc/$sleeper/wchan; do sleep 0.05; done
        sleep 0.1
        finish
    """)
    stored = stored_by(lab, engine)
    first, *between, last = stored.sleeps(int((lab.folder / "pid").read_text()))
    assert (first.flags, first.syscall, first.name) == (BEGAN_BEFORE, "read", f"{lab.inside}/gate")
    assert stored.length(first) >= SECOND
    assert not any(wait.flags for wait in between)
    assert (last.flags, last.syscall) == (UNFINISHED, "clock_nanosleep")


def test_a_holder_in_another_pid_namespace(lab):
    lab.run(f"""
        ip link set lo up
        unshare --pid --fork --kill-child sleepers stuck 600 >truth &
        {UNTIL_READY}
        record --off-cpu -d 0.1 -p $!
    """)
    waits = {wait.name: wait for wait in stored_by(lab, "module").waits}
    one, other = waits["first_lock"], waits["second+0x28"]
    assert (one.holder_tid, other.holder_tid) == (other.tid, one.tid)
    assert one.tid != truth_of(lab).tids["backward"]


def test_finished_waits(lab):
    lab.run("ip link set lo up; record --off-cpu -- taskset -c 1-3 sleepers brief 50 >truth")
    stored = stored_by(lab, "module")
    assert stored.info["wait-objects"] == "observed"
    check_brief(stored, truth_of(lab))


def test_a_command_that_exits_in_a_deadlock(lab):
    lab.run("ip link set lo up; record --off-cpu -- taskset -c 1-3 sleepers stuck 3 >truth")
    longest = check_stuck(stored_by(lab, "module"), truth_of(lab))
    assert not any(wait.flags & (BEGAN_BEFORE | UNFINISHED) for wait in longest.values())


def test_the_perf_engine_sees_wakeups_through_a_tracepoint(lab):
    """On one CPU with a spinner, so that each thread queues after its wake-up."""
    lab.run("""ENGINE=perf
        ip link set lo up
        play pin=1 spin=hog:600 &
        record --off-cpu -- taskset -c 1 chrt --batch 0 sleepers brief 50 >truth
    """)
    stored, truth = stored_by(lab, "perf"), truth_of(lab)
    assert stored.info["wake-ups"] == "sampled"
    check_brief(stored, truth)
    worker = truth.tids["worker"]
    for name in "pipe-reader", "tcp-client":
        reads = [wait for wait in stored.sleeps(truth.tids[name]) if wait.syscall == "read"]
        causes = Counter((wait.reason, wait.waker_tid) for wait in reads[:-1])
        # The kernel may leave a packet to ksoftirqd, and then nothing tells who sent it.
        deferred = causes.pop((INTERRUPT, 0), 0) if name == "tcp-client" else 0
        assert list(causes) == [(TASK, worker)] and deferred < len(reads) / 4
    naps = [wait for wait in stored.sleeps(worker) if wait.syscall == "clock_nanosleep"]
    assert len(naps) == 100 and {wait.reason for wait in naps} == {TIMER}
    queued = sum(wait.resumed - wait.ready for wait in stored.waits
                 if wait.tid == worker and wait.resumed < truth.began["worker-done"])
    # The kernel counts from the end of a wake-up, and the tracepoint is at its start.
    assert 0.95 < queued / truth.began["worker-queued"] < 1.2


def test_waits_keep_their_calls_while_the_perf_engine_is_held_up(lab):
    """The ring for their stacks overflows long before."""
    lab.run("""ENGINE=perf
        record --off-cpu -- sh -c 'sleep 0.5; kill -STOP $PPID
            play $(yes sleep=0.001 | head -300) >played; kill -CONT $PPID'
    """)
    sleeps = stored_by(lab, "perf").sleeps(lab.played[0].tid)
    assert Counter(wait.syscall for wait in sleeps)["clock_nanosleep"] > 290


@engines
def test_a_cgroup_over_its_memory_high(lab, engine):
    """With no swap there is nothing to reclaim, so the kernel makes it sleep."""
    lab.run(f"""ENGINE={engine}
        cgroups job
        echo +memory >$CG/cgroup.subtree_control
        trap 'echo -memory >$CG/cgroup.subtree_control' EXIT
        echo 4M >$CG/job/memory.high
        start wplat.data --off-cpu -F 1 --cgroup job
        (echo $BASHPID >$CG/job/cgroup.procs; exec dd if=/dev/zero of=/dev/null bs=64M) &
        echo $! >pid
        until grep -qs over_high /proc/$!/wchan; do sleep 0.1; done
        sleep 2
        finish
    """)
    stored = stored_by(lab, engine)
    sleeps = stored.sleeps(int((lab.folder / "pid").read_text()))
    sleeps = sleeps[[wait.name for wait in sleeps].index("memory.high"):]
    held = [wait for wait in sleeps if (wait.kind, wait.name) == ("reclaim", "memory.high")]
    assert sum(map(stored.length, held)) > 0.9 * sum(map(stored.length, sleeps))
    assert {wait.flags & UNFINISHED for wait in held} >= {0}


def test_an_ordinary_user_has_only_the_sleepers(lab):
    lab.run(f"""
        ip link set lo up
        setting=/proc/sys/kernel/perf_event_paranoid
        trap "echo $(<$setting) >$setting" EXIT
        echo 2 >$setting
        {USER} wplat record --engine perf --off-cpu -- sleepers stuck 3 >truth
    """)
    stored = stored_by(lab, "perf")
    assert stored.info["wait-objects"] == "sleepers"
    check_stuck(stored, truth_of(lab))


@engines
@pytest.mark.not_on("6.1", "debug")
def test_a_process_that_is_stuck_on_a_file_server(lab, engine):
    """It waits with a lock that reading its memory would take."""
    lab.run(f"""ENGINE={engine} {PRELUDE}
        client fault
        hang
        go fault
        sleep 0.3
        echo $fault >pid
        begin --off-cpu -p $fault -d 1
        ends
    """)
    waits = stored_by(lab, engine).sleeps(int((lab.folder / "pid").read_text()))
    assert [wait.flags & UNFINISHED for wait in waits] == [UNFINISHED]
