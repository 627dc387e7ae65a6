# SPDX-License-Identifier: GPL-2.0-only
"""A recording neither waits for nor disturbs the CPUs that belong to other work."""

import pytest

from harness import Guest
from lab import Lab
from module_client import CGROUPS, MACHINE, SMALL, check_totals, command, expect, parse, succeeded
from stacks import build
from support import SECOND, near

pytestmark = pytest.mark.slow
ROUNDS = 60
# The guest's own work sends a CPU a few calls too.
STRAY_CALLS = ROUNDS // 6


def end_beside_a_real_time_spinner(lab, script, setup=""):
    """CPU 1 runs no other thread, but for PREEMPT_RT's interrupt threads. The thread that ends
    grace periods is put there, so that on some kernels none can end. Loading the module anew sees
    out those of earlier recordings, which the kernel would wait for before it hooked a tracepoint.
    A script that is stuck is released, so that the guest can go on."""
    lab.run(f"""
        rmmod wplat; insmod "$WPLAT_KO"
        {setup}
        limit=/proc/sys/kernel/sched_rt_runtime_us
        rcu=$(pgrep -x 'rcu_(preempt|sched)')
        usual=$(taskset -p $rcu)
        trap "echo $(<$limit) >$limit; taskset -p ${{usual##* }} $rcu" EXIT
        taskset -pc 1 $rcu
        stage hog pin=1 hold spin=hog:600
        echo -1 >$limit
        chrt --fifo --pid 10 $hog
        go hog
        {{ {script}; touch ended; }} &
        for _ in {{1..20}}; do [ -e ended ] || sleep 0.5; done
        [ -e ended ] || for pid in $(pgrep -g 0 wplat); do cat /proc/$pid/stack; done >stuck
        kill -KILL $hog
        wait $!
        [ -z "$recorder" ] || finish
    """)
    stuck = lab.folder / "stuck"
    assert not stuck.exists(), stuck.read_text()


@pytest.mark.matrix
@pytest.mark.not_on("6.12-rt")  # There the kernel takes a grace period to close a perf event.
@pytest.mark.parametrize("cpu", [0, 1])
@pytest.mark.parametrize("engine", ["module", "perf"])
def test_a_real_time_spinner_does_not_hold_up_the_recorder(lab, engine, cpu):
    """The kernel takes a grace period to open the machine's first event that reports switches, so
    on the perf engine another recording already has one."""
    first = "ENGINE=perf start first.data -C 0 -F 1" if engine == "perf" else ""
    end_beside_a_real_time_spinner(lab, f"ENGINE={engine} record -C {cpu} -d 1", first)
    scope = lab.scope(engine=engine)
    assert SECOND <= scope["elapsed_ns"] < 2 * SECOND
    if cpu == 1:
        assert scope["parallelism_ns"][1] == near(scope["elapsed_ns"])


@pytest.mark.matrix
@pytest.mark.not_on("6.12-rt")
def test_a_real_time_spinner_does_not_hold_up_the_opening_of_many_files(lab):
    """They are more than fit the table of descriptors that the recorder starts with."""
    build(lab.folder / "base.so", "named", "-shared", "-fPIC")
    end_beside_a_real_time_spinner(lab, "record -C 0 -d 0.1", f"""
        mkdir copies
        tee copies/{{1..300}}.so <{lab.folder}/base.so >/dev/null
        LD_PRELOAD=$(echo copies/*) play touch=loaded sleep=600 &
        until [ -e loaded ]; do sleep 0.05; done
    """)
    assert lab.report()["complete"]


@pytest.mark.matrix
def test_a_real_time_spinner_holds_up_no_command_and_no_wake_up(lab):
    """Its samples fill a small ring, so its own CPU has to wake the reader."""
    end_beside_a_real_time_spinner(lab, command(
        "open", "create", f"configure flags={MACHINE} cpus=1 freq=100 ring_pages=1", "map", "start",
        *["poll 2000"] * 3, "stop", "finish", "close") + " >lines")
    *_, totals, _ = succeeded(parse((lab.folder / "lines").read_text()))
    check_totals(totals, lab.guest.cpus)
    assert totals["samples"] > 0


@pytest.mark.matrix
def test_a_closed_recording_leaves_its_memory_to_the_next(guest):
    """It is freed in the background. Two of these do not fit into half of the guest's memory."""
    large = "open", "create", f"configure flags={MACHINE} ring_pages=1 max_threads=900000"
    expect(guest, *large, "start", "close", *large)


@pytest.fixture(scope="module")
def isolated_guest(kernel_name):
    """The kernel keeps its own threads, and the calls that wake them, to CPU 0."""
    with Guest(kernel_name, 4, append="isolcpus=1-3", steady=True) as guest:
        guest.run('insmod "$WPLAT_KO"')
        yield guest


@pytest.fixture
def quiet_lab(isolated_guest):
    with Lab(isolated_guest) as lab:
        yield lab


def count_calls(lab, setup, target, *steps):
    """The cross-CPU calls that each CPU took during the steps, and the recording's totals."""
    note = "sh grep CAL: /proc/interrupts >>calls"
    client = command("open", "create", f"configure {target} {SMALL}", "start", note, *steps, note,
                     "stop", "finish")
    lab.run(f"cgroups ours theirs elsewhere\n{setup}\n{client} >lines")
    before, after = ([int(word) for word in line.split()[1:lab.guest.cpus + 1]]
                     for line in (lab.folder / "calls").read_text().splitlines())
    totals = succeeded(parse((lab.folder / "lines").read_text()))[-1]
    check_totals(totals, lab.guest.cpus)
    return [last - first for first, last in zip(before, after)], totals


@pytest.mark.parametrize("target", [f"cgroups={CGROUPS}/ours", f"flags={MACHINE} uid=1234"])
def test_checkpoints_interrupt_only_the_cpus_that_run_the_scope(quiet_lab, target):
    """CPU 1 runs the scope, CPU 2 runs an outsider and CPU 3 is idle."""
    calls, totals = count_calls(quiet_lab, """
        stage member cgroup=ours uid=1234 pin=1 hold spin=member:600
        stage outsider pin=2 hold spin=outsider:600
        go member outsider
    """, target, *["record 0"] * ROUNDS)
    assert totals["checkpoints"] > ROUNDS
    assert calls[1] >= ROUNDS and max(calls[2:]) <= STRAY_CALLS, calls


def test_moves_interrupt_only_the_cpus_that_run_the_scope(quiet_lab):
    """On CPU 1 a thread goes in and out of the scope. On CPU 2 one has left it, and moves on. On
    CPU 3 one goes in and out in its sleep."""
    calls, _ = count_calls(quiet_lab, f"""
        stage visitor pin=1 hold spin=visitor:600
        stage outsider cgroup=ours pin=2 hold spin=outsider:600
        stage sleeper pin=3 hold
        go visitor outsider
        move() {{ echo $1 >$CG/$2/cgroup.procs; }}
        moves() {{
            for _ in {{1..{ROUNDS // 2}}}; do
                move $visitor ours; move $outsider theirs; move $sleeper ours; sleep 0.02
                move $visitor theirs; move $outsider elsewhere; move $sleeper theirs; sleep 0.02
            done
        }}
        {{ declare -p CG visitor outsider sleeper; declare -f move moves; echo moves; }} >moves
    """, f"cgroups={CGROUPS}/ours", "sh bash -e moves")
    assert calls[1] >= ROUNDS and max(calls[2:]) <= STRAY_CALLS, calls


@pytest.mark.parametrize("target", [f"flags={MACHINE}", f"cgroups={CGROUPS}/ours"])
def test_a_checkpoint_finds_a_thread_that_became_the_user_with_no_switch(quiet_lab, target):
    """The thread is real-time, so that nothing preempts it. It enters the cgroup as it runs."""
    move = "sh : >job.gate; sleep 0.1; echo $job >$CG/ours/cgroup.procs"
    _, totals = count_calls(quiet_lab, """
        stage job pin=1 hold spin=root:0.3 uid=1234 spin=user:600
        chrt --fifo --pid 50 $job
        export job CG
    """, f"{target} uid=1234", move, "record 700")
    assert totals["scopes"][0]["cpu"] > 0.2 * SECOND
