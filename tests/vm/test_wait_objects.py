# SPDX-License-Identifier: GPL-2.0-only
"""The system call and the object of each wait, as the module's own records give them."""

from collections import namedtuple

import pytest

from lab import Lab
from module_client import (CALLS, CGROUPS, KERNEL_STACK, MACHINE, OFF_CPU, check_totals, command,
                           parse, succeeded)

pytestmark = [pytest.mark.matrix, pytest.mark.sanitized]

NONE, OTHER, FILE, FILE_LOCK, PIPE, SOCKET, CHILD, FUTEX, KERNEL_LOCK = range(9)
COMPAT, WRITES, SHARED = 1, 2, 4
RUNNABLE, DISK, TIMER, TASK, INTERRUPT = range(5)
FAULT = -2
X86_64 = {"read": 0, "write": 1, "poll": 7, "wait4": 61, "fcntl": 72, "flock": 73, "fsync": 74,
          "futex": 202, "waitid": 247, "openat": 257, "pselect6": 270, "ppoll": 271,
          "epoll_pwait": 281, "accept4": 288, "fault": FAULT, "compat read": 3}
DETAILED = CALLS | OFF_CPU | KERNEL_STACK

Scene = namedtuple("Scene", "tid partner began ended id port")
Truth = namedtuple("Truth", "syscall object name flags", defaults=("", 0))

BY_ARGUMENTS = {
    "pipe": Truth("read", PIPE),
    "full-pipe": Truth("write", PIPE, flags=WRITES),
    "fifo": Truth("read", PIPE, "{here}/fifo"),
    "eventfd": Truth("read", OTHER, "anon_inode:[eventfd]"),
    "tcp": Truth("read", SOCKET, "tcp 127.0.0.7:{port}"),
    "tcp6": Truth("read", SOCKET, "tcp [::1]:{port}"),
    "tcp-accept": Truth("accept4", SOCKET, "tcp listen 127.0.0.7:{port}"),
    "udp": Truth("read", SOCKET, "udp listen 127.0.0.7:{port}"),
    "unix": Truth("read", SOCKET, "unix door"),
    "unix-accept": Truth("accept4", SOCKET, "unix listen door"),
    "abstract": Truth("read", SOCKET, "unix @a@b"),
    "socketpair": Truth("read", SOCKET, "unix"),
    "flock": Truth("flock", FILE_LOCK, "{here}/lock"),
    "fcntl": Truth("fcntl", FILE_LOCK, "{here}/lock"),
    "child": Truth("wait4", CHILD),
    "any-child": Truth("waitid", CHILD),
    "futex": Truth("futex", FUTEX),
    "shared-futex": Truth("futex", FUTEX, flags=SHARED),
    "restarted-futex": Truth("futex", FUTEX, flags=SHARED),
    "restarted-poll": Truth("poll", PIPE),
    "compat": Truth("compat read", PIPE, flags=COMPAT),
    "poll-timeout": Truth("ppoll", SOCKET, "tcp 127.0.0.7:{port}"),
}
ON_DISK = {name: Truth(name, FILE, "{disk}/data") for name in ("read", "fsync", "fault")}
BY_WAKER = {
    "fifo-open": Truth("openat", PIPE, "{here}/fifo"),
    "poll-pipe": Truth("ppoll", PIPE),
    "poll-room": Truth("ppoll", PIPE, flags=WRITES),
    "poll-fifo": Truth("ppoll", PIPE, "{here}/fifo"),
    "select-eventfd": Truth("pselect6", OTHER, "anon_inode:[eventfd]"),
    "epoll-tcp": Truth("epoll_pwait", SOCKET, "tcp 127.0.0.7:{port}"),
    "epoll-accept": Truth("epoll_pwait", SOCKET, "tcp listen 127.0.0.7:{port}"),
    "epoll-unix": Truth("epoll_pwait", SOCKET, "unix door"),
}
TRUTHS = BY_ARGUMENTS | ON_DISK | BY_WAKER
OVER_LOOPBACK = ("tcp", "tcp-accept", "udp", "epoll-tcp")
OTHERS = ("replaced", "mutex", "rally", "busy-reading", "busy-faulting")


class Log:
    """What the bare client read from the rings while a script ran."""

    def __init__(self, lab, script, flags=MACHINE | DETAILED, target="", numbers=X86_64):
        self.lab, self.numbers = lab, numbers
        configure = f"configure flags={flags} freq=500 ring_pages=512 {target}".strip()
        steps = ("open", "create", configure, "map", "log log", "start",
                 f"follow exec >scenes; {script}", "stop", "finish")
        result = lab.run(command(*steps))
        assert not result.stderr
        lines = succeeded(parse(result.stdout))
        check_totals(lines[-1], lab.guest.cpus)
        self.records = parse((lab.folder / "log").read_text())
        self.scenes = {name: Scene(*map(int, rest)) for name, *rest in
                       map(str.split, (lab.folder / "scenes").read_text().splitlines())}

    def during(self, name, time):
        scene = self.scenes[name]
        return [record for record in self.records
                if record["tid"] == scene.tid and scene.began < record.get(time, 0) < scene.ended]

    def sleeps(self, name):
        return [wait for wait in self.during(name, "left") if wait["reason"] != RUNNABLE]

    def last_long_sleep(self, name):
        """The partner lets it last 5 ms. Around it, the call may wait briefly for other things."""
        sleeps = [wait for wait in self.sleeps(name) if wait["object"] != KERNEL_LOCK
                  and wait["syscall"] != FAULT and wait["ready"] - wait["left"] > 1_000_000]
        assert sleeps, self.sleeps(name)
        return sleeps[-1]

    def check(self, name, knows_inode=True):
        truth, scene = TRUTHS[name], self.scenes[name]
        wanted = {"syscall": self.numbers[truth.syscall], "object": truth.object,
                  "flags": truth.flags, "id": scene.id if knows_inode else 0,
                  "name": truth.name.format(here=self.lab.inside, disk=self.lab.folder,
                                            port=scene.port)}
        waits = self.sleeps(name) if name in ON_DISK else [self.last_long_sleep(name)]
        assert wanted in [{key: wait[key] for key in wanted} for wait in waits]


def block(lab, *scenes):
    return f"taskset -c 1-3 block {lab.folder} {' '.join(scenes)}"


def lacks(guest, scene):
    return scene == "tcp6" and guest.kernel_name == "debug"


@pytest.fixture(scope="module")
def log(guest):
    with Lab(guest) as lab:
        scenes = [name for name in (*TRUTHS, *OTHERS) if not lacks(guest, name)]
        return Log(lab, block(lab, *scenes))


@pytest.mark.parametrize("scene", [pytest.param(name, marks=[pytest.mark.not_on("debug")]
                                                if name == "tcp6" else []) for name in TRUTHS])
def test_a_sleep_has_its_call_and_object(log, guest, scene):
    by_senders_end = guest.kernel_name == "6.1" and scene in ("epoll-tcp", "epoll-accept")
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
    assert wait["name"] == ("" if lab.guest.kernel_name == "6.1" else peer)


def test_a_kernel_mutex_is_the_object_in_place_of_the_file(log):
    wait = max(log.sleeps("mutex"), key=lambda wait: wait["ready"] - wait["left"])
    assert (wait["syscall"], wait["object"], wait["name"]) == (X86_64["write"], KERNEL_LOCK, "")
    assert wait["id"] >= 1 << 63


def test_a_static_kernel_lock_has_its_symbol(lab):
    """A move between cgroups holds cgroup_mutex through a grace period."""
    lab.run("cgroups a")
    log = Log(lab, f"""(for turn in 1 2 3 4; do sleep 0.1; echo 0 >{CGROUPS}/a/cgroup.procs; done
                        : >moved) &
                       until [ -e moved ]; do echo max >{CGROUPS}/a/cgroup.max.depth; done""")
    addresses = {wait["id"] for wait in log.records if wait.get("name") == "cgroup_mutex"}
    symbol = lab.run("grep -m1 ' cgroup_mutex$' /proc/kallsyms").stdout
    assert addresses == {int(symbol.split()[0], 16)}


def test_short_sleeps_are_all_recorded_and_few_have_stacks(log):
    rallies = 4000
    waits = log.during("rally", "left")
    assert len(waits) >= rallies
    scene = log.scenes["rally"]
    sleeps = [wait for wait in log.records if wait.get("name") == "unix"
              and scene.began < wait["left"] < scene.ended]
    short = [wait for wait in sleeps if wait["ready"] - wait["left"] < 1_000_000]
    with_stack = [wait for wait in short if wait["kernel_frames"]]
    assert len(sleeps) >= rallies
    assert 0 < len(with_stack) <= 40 + (scene.ended - scene.began) / 2_000_000
    assert {wait["site"] for wait in short} == {wait["site"] for wait in with_stack}
    assert all(wait["kernel_frames"] for wait in log.records
               if wait.get("reason") and wait["ready"] - wait["left"] >= 1_000_000)


@pytest.mark.parametrize("scene, call", [("busy-reading", "read"), ("busy-faulting", "fault")])
def test_a_sample_in_the_kernel_has_its_call(log, scene, call):
    samples = log.during(scene, "time")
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
