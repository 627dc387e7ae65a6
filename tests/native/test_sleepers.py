# SPDX-License-Identifier: GPL-2.0-only
"""What --off-cpu finds in /proc: sleeps that begin before a recording, or outlast it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from sleepers import Truth, check_brief, check_stuck
from stored_waits import BEGAN_BEFORE, UNFINISHED, StoredWaits
from support import WORKLOADS, WPLAT, report, wplat

RECORD = ["record", "-q", "--engine", "perf", "--off-cpu"]
SLEEPERS = WORKLOADS / "sleepers"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def running(folder, *command):
    """A workload whose threads are all asleep."""
    with open(folder / "truth", "w") as truth:
        process = subprocess.Popen(command, cwd=folder, stdout=truth)
    try:
        wait_until((folder / "ready").exists)
        yield process
    finally:
        process.kill()
        process.wait()


def truth_in(folder):
    return Truth((folder / "truth").read_text(), folder)


@pytest.mark.parametrize("debug_files", [True, False])
def test_a_process_that_sleeps_throughout(tmp_path, debug_files):
    environment = os.environ | ({} if debug_files else {"WPLAT_DEBUG_PATH": ""})
    with running(tmp_path, SLEEPERS, "stuck", "60") as process:
        wplat(*RECORD, "-p", process.pid, "-d", "0.5", cwd=tmp_path, env=environment)
    stored = StoredWaits(tmp_path / "wplat.data")
    for wait in check_stuck(stored, truth_in(tmp_path)).values():
        assert wait.flags & (BEGAN_BEFORE | UNFINISHED) == BEGAN_BEFORE | UNFINISHED
        assert (wait.left, wait.resumed) == (0, stored.ended)
    for keys in "comm", "tid", "cgroup", "step":
        (scope,) = report(tmp_path / "wplat.data", "-s", keys, engine="perf")["scopes"]
        assert not scope["rows"]


def test_one_thread_of_it(tmp_path):
    with running(tmp_path, SLEEPERS, "stuck", "60"):
        tids = truth_in(tmp_path).tids
        wplat(*RECORD, "-t", tids["forward"], "-d", "0.1", cwd=tmp_path)
    (wait,) = StoredWaits(tmp_path / "wplat.data").waits
    assert (wait.tid, wait.holder_tid) == (tids["forward"], tids["backward"])


def test_a_command_that_exits_in_a_deadlock_leaves_the_holders(tmp_path):
    done = wplat(*RECORD, "--", SLEEPERS, "stuck", "2", cwd=tmp_path)
    longest = check_stuck(StoredWaits(tmp_path / "wplat.data"), Truth(done.stdout, tmp_path))
    assert not any(wait.flags & (BEGAN_BEFORE | UNFINISHED) for wait in longest.values())


def test_an_open_wait_starts_when_its_thread_left_the_cpu(tmp_path):
    """With one sample a second, only the thread's CPU time can tell."""
    with open(tmp_path / "truth", "w") as output:
        recorder = subprocess.Popen([WPLAT, *RECORD, "-F", "1", "-d", "2", "--", SLEEPERS,
                                     "stuck", "3"], cwd=tmp_path, stdout=output)
    recorder.wait(60)
    truth = truth_in(tmp_path)
    longest = check_stuck(StoredWaits(tmp_path / "wplat.data"), truth)
    for name, wait in longest.items():
        assert wait.flags & (BEGAN_BEFORE | UNFINISHED) == UNFINISHED
        assert truth.began[name] <= wait.left
    assert longest["backward"].left <= truth.began["boss"]


def test_a_sleep_that_began_before_and_ends(tmp_path):
    script = "mkfifo gate; exec 3<>gate; : >ready; read -r line <&3; exec sleep 60"
    with running(tmp_path, "sh", "-c", script) as process:
        wait_until(lambda: "pipe" in open(f"/proc/{process.pid}/wchan").read())
        recorder = subprocess.Popen([WPLAT, *RECORD, "-p", str(process.pid)], cwd=tmp_path)
        wait_until((tmp_path / "wplat.data").exists)
        time.sleep(0.5)
        woken = time.monotonic_ns()
        (tmp_path / "gate").write_text("\n")
        wait_until(lambda: "nanosleep" in open(f"/proc/{process.pid}/wchan").read())
        time.sleep(0.05)
        recorder.send_signal(signal.SIGINT)
        recorder.wait(60)
    first, *between, last = StoredWaits(tmp_path / "wplat.data").sleeps(process.pid)
    assert (first.flags, first.syscall, first.name) == (BEGAN_BEFORE, "read", f"{tmp_path}/gate")
    assert first.resumed >= woken
    assert not any(wait.flags for wait in between)
    assert (last.flags, last.syscall) == (UNFINISHED, "clock_nanosleep")


def test_every_one_of_many_threads(tmp_path):
    with running(tmp_path, SLEEPERS, "crowd", "2000") as process:
        wplat(*RECORD, "-p", process.pid, "-d", "0.1", cwd=tmp_path)
    waits = [wait for wait in StoredWaits(tmp_path / "wplat.data").waits
             if wait.flags & UNFINISHED and wait.name == "queue_filled"]
    assert len({wait.tid for wait in waits}) == len(waits) == 2000
    assert len({wait.object_id for wait in waits}) == 1


def sampled(path):
    stored = StoredWaits(path)
    if stored.info["wait-objects"] != "sampled":
        assert os.geteuid(), "root may sample switches"
        pytest.skip("this user may not sample the kernel")
    return stored


@pytest.mark.parametrize("debug_files", [True, False])
def test_short_waits_have_their_objects(tmp_path, debug_files):
    environment = os.environ | ({} if debug_files else {"WPLAT_DEBUG_PATH": ""})
    done = wplat(*RECORD, "--", SLEEPERS, "brief", "50", cwd=tmp_path, env=environment)
    check_brief(sampled(tmp_path / "wplat.data"), Truth(done.stdout, tmp_path))


def test_the_gil_is_one_object(tmp_path):
    script = """
import threading, time
def crunch():
    print(threading.get_native_id(), flush=True)
    while time.thread_time() < 0.2:
        sum(range(1000))
threads = [threading.Thread(target=crunch) for _ in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
"""
    done = wplat(*RECORD, "--", sys.executable, "-c", script, cwd=tmp_path)
    stored = sampled(tmp_path / "wplat.data")
    sums = stored.by_object(*map(int, done.stdout.split()))
    assert sums["futex", "gil", "GIL"] > 0.9 * sums.total()
    assert len({wait.object_id for wait in stored.waits if wait.kind == "gil"}) == 1


def test_a_descriptor_that_is_reused_is_not_mistaken(tmp_path):
    """Each short wait is on a new pipe, whose descriptor then goes to a new FIFO."""
    script = """
import os, threading, time
for number in range(100):
    os.mkfifo(f"{number}.fifo")
    out, into = os.pipe()
    threading.Timer(0.001, os.write, [into, b"."]).start()
    os.read(out, 1)
    os.close(out)
    fifo = os.open(f"{number}.fifo", os.O_RDWR)
    assert fifo == out
    time.sleep(0.003)
    os.close(fifo)
print(os.getpid())
"""
    done = wplat(*RECORD, "--", sys.executable, "-c", script, cwd=tmp_path)
    reads = [wait for wait in sampled(tmp_path / "wplat.data").sleeps(int(done.stdout))
             if wait.syscall == "read"]
    assert reads and not [wait for wait in reads if wait.name.endswith("fifo")]
