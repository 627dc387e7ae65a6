# SPDX-License-Identifier: GPL-2.0-only
"""The system call and the object of each wait, as the module's own records give them."""

import json

import pytest

from lab import Lab
from lacks import LACKS, lacking
from module_client import CALLS, CGROUPS, KERNEL_STACK, MACHINE, OFF_CPU
from wait_scenes import (FAULT, FUTEX, INTERRUPT, KERNEL_LOCK, NONE, TASK, TRUTHS, X86_64, Log,
                         block)

pytestmark = pytest.mark.matrix

OVER_LOOPBACK = ("tcp", "tcp-accept", "udp", "epoll-tcp")


def lacks(guest, scene):
    return scene == "tcp6" and guest.kernel_name == "debug"


@pytest.fixture(scope="module")
def log(guest):
    with Lab(guest) as lab:
        scenes = [name for name in (*TRUTHS, "replaced", "mutex") if not lacks(guest, name)]
        return Log(lab, block(lab, *scenes))


@pytest.fixture(scope="module")
def busy_log(guest):
    with Lab(guest) as lab:
        return Log(lab, block(lab, "inode-lock", "rally", "busy-reading", "busy-faulting"))


@pytest.mark.sanitized
@pytest.mark.parametrize("scene", [pytest.param(name, marks=[pytest.mark.not_on("debug")]
                                                if name == "tcp6" else []) for name in TRUTHS])
def test_a_sleep_has_its_call_and_object(log, guest, scene):
    by_senders_end = "ready-sockets" in LACKS[guest.kernel] and (
        scene in ("epoll-tcp", "epoll-accept"))
    log.check(scene, knows_inode=scene != "fifo-open" and not by_senders_end)


def test_a_reused_descriptor_is_not_taken_for_the_object(log):
    wait = log.last_long_sleep("replaced")
    assert (wait["syscall"], wait["object"], wait["id"]) == (X86_64["read"], NONE, 0)


def test_a_stopped_thread_is_not_waiting_for_its_futex(log):
    objects = [wait["object"] for wait in log.sleeps("restarted-futex")
               if wait["object"] != KERNEL_LOCK and wait["syscall"] != FAULT]
    assert objects == [FUTEX, NONE, FUTEX]


@pytest.mark.parametrize("scene", OVER_LOOPBACK)
def test_a_wake_up_over_loopback_is_the_senders(log, scene):
    wait = log.last_long_sleep(scene)
    assert (wait["reason"], wait["waker"]) == (TASK, "partner")
    assert wait["waker_tid"] == log.scenes[scene].partner


def test_a_packet_that_comes_by_interrupt_is_not_from_the_task_that_it_lands_on(lab):
    steering = "/sys/class/net/lo/queues/rx-0/rps_cpus"
    log = Log(lab, f"trap 'echo 0 >{steering}' EXIT; echo 4 >{steering}; {block(lab, 'steered')}")
    wait = log.last_long_sleep("steered")
    if lab.guest.kernel_name == "6.12-rt":
        assert wait["waker"] in ("", "backlog_napi/2")
    else:
        assert (wait["reason"], wait["waker"]) == (INTERRUPT, "")
    peer = f"tcp 127.0.0.7:{log.scenes['steered'].port}"
    assert wait["name"] == ("" if "ready-sockets" in LACKS[lab.guest.kernel] else peer)


@pytest.mark.not_on(*lacking("kernel-locks"))
def test_a_kernel_mutex_is_the_object_in_place_of_the_file(log):
    wait = max(log.sleeps("mutex"), key=lambda wait: wait["ready"] - wait["left"])
    assert (wait["syscall"], wait["object"], wait["name"]) == (X86_64["write"], KERNEL_LOCK, "")
    assert wait["id"] >= 1 << 63


@pytest.mark.only_on(*lacking("kernel-locks"))
def test_without_the_tracepoints_a_wait_for_a_mutex_keeps_its_call_and_file(log):
    wait = max(log.sleeps("mutex"), key=lambda wait: wait["ready"] - wait["left"])
    assert wait["syscall"] == X86_64["write"]
    assert wait["object"] not in (NONE, KERNEL_LOCK)


@pytest.mark.not_on(*lacking("kernel-locks"))
def test_a_files_own_lock_is_named_by_its_path(busy_log):
    locks = {wait["name"] for wait in busy_log.sleeps("inode-lock")
             if wait["object"] == KERNEL_LOCK}
    assert f"i_rwsem of {busy_log.lab.inside}/lock" in locks


@pytest.mark.not_on(*lacking("kernel-locks"))
def test_a_static_kernel_lock_has_its_symbol(lab):
    """A move between cgroups holds cgroup_mutex through a grace period."""
    lab.run("cgroups a")
    log = Log(lab, f"""(for turn in 1 2 3 4; do sleep 0.1; echo 0 >{CGROUPS}/a/cgroup.procs; done
                        : >moved) &
                       until [ -e moved ]; do echo max >{CGROUPS}/a/cgroup.max.depth; done""")
    addresses = {wait["id"] for wait in log.records if wait.get("name") == "cgroup_mutex"}
    symbol = lab.run("grep -m1 ' cgroup_mutex$' /proc/kallsyms").stdout
    assert addresses == {int(symbol.split()[0], 16)}


def test_short_sleeps_are_all_recorded_and_few_have_stacks(busy_log):
    rallies = 1500
    waits = busy_log.during("rally", "left")
    assert len(waits) >= rallies
    scene = busy_log.scenes["rally"]
    sleeps = [wait for wait in busy_log.records if wait.get("name") == "unix"
              and scene.began < wait["left"] < scene.ended]
    short = [wait for wait in sleeps if wait["ready"] - wait["left"] < 1_000_000]
    with_stack = [wait for wait in short if wait["kernel_frames"]]
    assert len(sleeps) >= rallies
    assert 0 < len(with_stack) <= 40 + (scene.ended - scene.began) / 2_000_000
    assert {wait["site"] for wait in short} == {wait["site"] for wait in with_stack}
    assert all(wait["kernel_frames"] for wait in busy_log.records
               if wait.get("reason") and wait["ready"] - wait["left"] >= 1_000_000)


@pytest.mark.parametrize("scene, call", [("busy-reading", "read"), ("busy-faulting", "fault")])
def test_a_sample_in_the_kernel_has_its_call(busy_log, scene, call):
    samples = busy_log.during(scene, "time")
    assert not [sample for sample in samples if "syscall" in sample and not sample["kernel_frames"]]
    calls = [sample.get("syscall") for sample in samples if sample["kernel_frames"]]
    assert calls.count(X86_64[call]) > 0.8 * len(calls) > 20


def test_the_ends_of_gaps_have_objects_without_off_cpu(lab):
    lab.run("cgroups a")
    log = Log(lab, f"echo 0 >{CGROUPS}/a/cgroup.procs; {block(lab, 'poll-timeout')}",
              flags=CALLS, target=f"cgroups={CGROUPS}/a")
    log.check("poll-timeout")


def test_without_the_flag_records_are_as_released(lab):
    log = Log(lab, block(lab, "tcp", "rally", "busy-reading"),
              flags=MACHINE | OFF_CPU | KERNEL_STACK)
    assert not [record for record in log.records if "syscall" in record]
    assert [wait["reason"] for wait in log.sleeps("tcp")][-1] == INTERRUPT
    assert all(wait["kernel_frames"] for wait in log.sleeps("rally"))


def test_the_tool_asks_for_objects_and_shows_them(lab):
    lab.run(f"record --off-cpu -- {block(lab, 'fifo', 'tcp')} >scenes")
    port = (lab.folder / "scenes").read_text().split()[-1]
    shown = lab.run("wplat waits --off-cpu -s syscall,object --json").stdout
    (scope,) = json.loads(shown)["scopes"]
    rows = {(row["syscall"], row["object"]) for row in scope["rows"]}
    assert {("read", f"{lab.inside}/fifo"), ("read", f"tcp 127.0.0.7:{port}")} <= rows
