# SPDX-License-Identifier: GPL-2.0-only
"""What --off-cpu says that waits were for, and the sleeps that it finds in /proc."""

import os
import signal
import subprocess
import sys

import pytest

from sleepers import Truth, check_brief, check_open, check_stuck
from stored_waits import BEGAN_BEFORE, UNFINISHED, StoredWaits
from support import WORKLOADS, wplat

RECORD = ["record", "-q", "--engine", "perf", "--off-cpu"]
SLEEPERS = WORKLOADS / "sleepers"


def record_until_ready(folder, *command, options=(), **settings):
    """The recorded command starts a workload, and exits once all its threads are asleep."""
    script = '"$@" >truth 2>&1 & echo $! >pid; until [ -e ready ]; do sleep 0.05; done; sleep 0.1'
    try:
        wplat(*RECORD, *options, "--", "sh", "-c", script, "-", *command, cwd=folder, **settings)
    finally:
        os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
    return StoredWaits(folder / "wplat.data")


@pytest.mark.parametrize("debug_files", [True, False])
def test_sleeps_that_outlast_the_recording(tmp_path, debug_files):
    """With one sample a second, only a thread's CPU time can tell when it left its CPU."""
    environment = os.environ | ({} if debug_files else {"WPLAT_DEBUG_PATH": ""})
    stored = record_until_ready(tmp_path, SLEEPERS, "stuck", "60", options=["-F", "1"],
                                env=environment)
    check_open(stored, Truth((tmp_path / "truth").read_text(), tmp_path))


def test_a_command_that_exits_in_a_deadlock_leaves_the_holders(tmp_path):
    done = wplat(*RECORD, "--", SLEEPERS, "stuck", "2", cwd=tmp_path)
    longest = check_stuck(StoredWaits(tmp_path / "wplat.data"), Truth(done.stdout, tmp_path))
    assert not any(wait.flags & (BEGAN_BEFORE | UNFINISHED) for wait in longest.values())


def test_every_one_of_many_threads(tmp_path):
    stored = record_until_ready(tmp_path, SLEEPERS, "crowd", "1000")
    waits = [wait for wait in stored.waits
             if wait.flags & UNFINISHED and wait.name == "queue_filled"]
    assert len({wait.tid for wait in waits}) == len(waits) == 1000
    assert len({wait.object_id for wait in waits}) == 1


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-O0"]])
def test_a_lock_in_a_library_by_its_demangled_name(tmp_path, flags):
    """At -O0 the walk needs a frame pointer, which /proc does not give."""
    (tmp_path / "library.c").write_text("""
        #include <fcntl.h>
        #include <pthread.h>
        static pthread_mutex_t guard __asm__("_ZN5store5guardE");
        int lock_twice(void)
        {
            pthread_mutex_lock(&guard);
            creat("ready", 0600);
            return pthread_mutex_lock(&guard) + 1;
        }""")
    (tmp_path / "main.c").write_text("int lock_twice(void); int main() { return !lock_twice(); }")
    for arguments in (["-shared", "-fPIC", "-o", "libstore.so", "library.c"],
                      ["-o", "main", "main.c", tmp_path / "libstore.so"]):
        subprocess.run(["gcc", "-O2", *flags, *arguments], cwd=tmp_path, check=True)
    stored = record_until_ready(tmp_path, tmp_path / "main")
    (wait,) = [wait for wait in stored.waits if wait.flags & UNFINISHED]
    assert (wait.kind, wait.name, wait.holder_tid) == ("mutex", "store::guard", wait.tid)
    assert wait.stack[wait.stack.index("lock_twice") + 1] == "main" and "[cut]" not in wait.stack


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


def test_a_socket_that_was_first_seen_before_it_connected(tmp_path):
    """It is in none of the kernel's tables then."""
    script = """
import os, socket, struct
def time_out(times):
    for _ in range(times):
        try: client.recv(1)
        except BlockingIOError: pass
client = socket.socket(type=socket.SOCK_DGRAM)
client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 0, 50000))
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.1", 0))
time_out(2)
client.connect(server.getsockname())
time_out(10)
print(os.getpid(), server.getsockname()[1])
"""
    done = wplat(*RECORD, "--", sys.executable, "-c", script, cwd=tmp_path)
    pid, port = map(int, done.stdout.split())
    names = [wait.name for wait in sampled(tmp_path / "wplat.data").sleeps(pid)
             if wait.syscall == "recvfrom" and wait.name]
    assert names[-1] == f"udp 127.0.0.1:{port}"


def test_a_child_goes_by_the_program_that_it_ran(tmp_path):
    script = """
import os
child = os.spawnlp(os.P_NOWAIT, "sleep", "sleep", "0.1")
os.waitpid(child, 0)
print(os.getpid(), child)
"""
    done = wplat(*RECORD, "--", sys.executable, "-c", script, cwd=tmp_path)
    pid, child = map(int, done.stdout.split())
    assert ("wait4", "child", f"pid {child} (sleep)") in sampled(
        tmp_path / "wplat.data").by_object(pid)
