# SPDX-License-Identifier: GPL-2.0-only
"""Real waits go to the right object and culprit, and agree with the program's own clock."""

import json

import pytest

from harness import DEFAULT_KERNEL, Guest
from lab import Lab
from support import ROOT, SECOND, near, wplat

pytestmark = pytest.mark.slow
# Each case's threads may use every CPU but the recorder's.
RECORD = "record -q --off-cpu -- taskset -c 1-3"

both_engines = pytest.mark.parametrize("engine", ["module", "perf"])


def truth(lab, name="waited"):
    return int(dict(line.split() for line in (lab.folder / "told").read_text().splitlines())[name])


def record(lab, script, engine="module"):
    lab.run(f"ENGINE={engine}\n{script}")
    lab.report(engine=engine)


def rows(lab, *args, verb="waits"):
    done = wplat(verb, "--json", "-i", lab.folder / "wplat.data", *args)
    (scope,) = json.loads(done.stdout)["scopes"]
    return scope["rows"]


def time_of(found, **fields):
    return sum(row["wall_ns"] for row in found if fields.items() <= row.items())


def time_in(stacks, function, **fields):
    return time_of([each for each in stacks if function in each.get("stack", [])], **fields)


@pytest.mark.parametrize("option", ["--off-cpu", ""])
def test_a_stall_is_the_reader_s_and_not_the_heartbeat_s(lab, option):
    record(lab, f"""
        mkfifo gate
        (until [ -e reading ]; do sleep 0.05; done; sleep 1.5; exec tee gate <<<x >/dev/null) &
        record -q {option} -- taskset -c 1-3 culprits stall gate >told
    """)
    call = {"syscall": "read", "object": f"{lab.inside}/gate"} if option else {}
    assert time_of(rows(lab), comm="culprits", waker="tee", **call) == near(truth(lab), 0.05)
    if option:
        assert time_of(rows(lab, "--off-cpu"), holder="tee", **call) == near(truth(lab), 0.05)
        assert time_of(rows(lab, verb="path"), **call) == near(truth(lab), 0.05)


@both_engines
def test_a_convoy_is_its_owner_s(lab, engine):
    record(lab, f"{RECORD} culprits convoy >told", engine)
    first = rows(lab, "--off-cpu", "-s", "object,holder")[0]
    assert (first["object"], first["object_kind"], first["holder"], first["count"]) == (
        "table_lock", "mutex", "owner", 6)
    assert first["wall_ns"] == near(truth(lab), 0.05)


@pytest.mark.parametrize("engine, family", [("module", "tcp"), ("module", "unix"), ("perf", "tcp")])
def test_a_front_end_waits_for_its_back_end(lab, engine, family):
    record(lab, f"{RECORD} culprits rpc {family} >told", engine)
    first = rows(lab, "--off-cpu", "-c", "front", "-s", "reason,object,holder")[0]
    assert (first["reason"], first["object_kind"], first["holder"]) == ("inside", "socket", "back")
    assert family == "unix" or first["object"] == f"tcp 127.0.0.1:{truth(lab, 'port')}"
    assert first["wall_ns"] == near(truth(lab, "slept"), 0.05)
    assert time_of(rows(lab, verb="path"), comm="back") == near(truth(lab), 0.05)


@both_engines
def test_a_server_s_tail_is_what_its_janitor_does_with_the_lock(lab, engine):
    record(lab, f"{RECORD} culprits server >told", engine)
    first = rows(lab, "--off-cpu", "-c", "worker", "-s", "object,holder", "-g")[0]
    assert (first["object"], first["holder"]) == ("table_lock", "janitor")
    assert first["wall_ns"] == near(truth(lab), 0.05)
    running = time_in(first["holder_stacks"], "rebuild_table", state="running")
    asleep = time_in(first["holder_stacks"], "sync_table", state="blocked")
    assert running + asleep > 0.9 * truth(lab) and min(running, asleep) > 0.3 * truth(lab)
    longest = rows(lab, "--off-cpu", "-c", "worker", "--longest", 9)
    assert time_of(longest, object="table_lock", holder="janitor") == near(truth(lab), 0.05)


def test_a_chain_of_locks_leads_to_the_flusher(lab):
    record(lab, f"{RECORD} culprits chain >told")
    first = rows(lab, "--off-cpu", "-c", "reader", "-s", "object,holder", "-g")[0]
    assert (first["object"], first["holder"]) == ("table_lock", "writer")
    assert time_in(first["holder_stacks"], "sync_table", comm="flusher",
                   through="journal_lock") == near(truth(lab), 0.05)


def test_python_s_threads_wait_for_the_gil(lab):
    record(lab, f"{RECORD} /usr/bin/python3 -S {ROOT}/tests/programs/gil_turns.py >told")
    found = rows(lab, "--off-cpu", "-c", "counter", "-s", "object,holder")
    queued = time_of(rows(lab, "--runnable"), comm="counter")
    assert time_of(found, object="GIL") + queued == near(truth(lab), 0.05)
    assert time_of(found, object="GIL", holder="counter") > 0.9 * time_of(found, object="GIL")


@both_engines
def test_a_thread_that_wakes_late_was_ready_and_not_asleep(lab, engine):
    record(lab, "record -q --off-cpu -- taskset -c 1 culprits late >told", engine)
    stretch = ",".join(f"{truth(lab, edge) / SECOND:.6f}" for edge in ("began", "ended"))
    found = rows(lab, "--runnable", "-c", "culprits", "--time", stretch)
    assert time_of(found) == near(truth(lab), 0.05)


def test_misses_of_the_page_cache_name_their_file():
    """The CPUs take turns of up to 0.1 s, so a read may need no sleep. The truth leaves it out."""
    disk = ["-blockdev", f"null-co,node-name=slow,read-zeroes=on,latency-ns={SECOND // 10}",
            "-device", "virtio-blk-pci,drive=slow"]
    with Guest(DEFAULT_KERNEL, cpus=2, qemu_args=disk, steady=True) as guest, Lab(guest) as lab:
        record(lab, """
            insmod "$WPLAT_KO"
            record -q --off-cpu -- sh -c 'kill -STOP $PPID
                taskset -c 1 culprits cold /dev/vda 12 >told; kill -CONT $PPID'
        """)
        asleep, idle = rows(lab, "--off-cpu"), rows(lab)
        for syscall, name in ("pread64", "read"), ("[fault]", "faulted"):
            call = {"reason": "disk", "syscall": syscall, "object": "/dev/vda"}
            assert truth(lab, name) > 0.6 * SECOND
            assert time_of(asleep, **call) == near(truth(lab, name), 0.05)
            assert time_of(idle, **call) > 0.9 * truth(lab, name)
