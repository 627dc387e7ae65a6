# SPDX-License-Identifier: GPL-2.0-only
"""Parallelism and waits from made-up samples of the scheduler's tracepoints."""

import json
import struct

import pytest

import perf_writer as pw
from schedules import DAEMON, HOG, IDLE, KERNEL_TEXT, MS, READER, Schedule
from support import totals, wplat


def scope(path, *args):
    (only,) = json.loads(wplat(*args, "--json", "-i", path).stdout)["scopes"]
    return only


def sleeps(path):
    return {(row["comm"], row["reason"], row.get("waker", "")): row["wall_ns"] / MS
            for row in scope(path, "waits", "--off-cpu")["rows"]}


@pytest.mark.parametrize("how", [
    {}, {"wake": "sched_wakeup"}, {"hidden": 5000}, {"padding": 8}, {"piped": True},
    {"records": True, "flags": pw.ENABLE_ON_EXEC}], ids=str)
def test_switches_and_wakes_give_parallelism_and_waits(tmp_path, how):
    how = dict(how)
    piped = how.pop("piped", False)
    path = Schedule(**how).play(tmp_path / "perf.data", piped=piped)
    idle = scope(path, "waits")
    assert idle["parallelism_ns"] == [30 * MS, 30 * MS, 40 * MS]
    assert totals(idle, "reason") == {"interrupt": 28 * MS, "runnable": 2 * MS}
    assert sleeps(path) == {("reader", "inside", "writer"): 20, ("writer", "interrupt", ""): 48,
                            ("reader", "unknown", ""): 50, ("hog", "unknown", ""): 40}
    assert totals(scope(path, "waits", "--runnable")) == {
        "reader": 5 * MS, "hog": 15 * MS, "writer": 2 * MS}


def test_a_sleep_has_its_stack_and_may_outlast_the_file(tmp_path):
    path = Schedule().play(tmp_path / "perf.data")
    rows = scope(path, "waits", "--off-cpu", "-g", "-c", "reader")["rows"]
    assert [(row["wall_ns"], row.get("unfinished", 0), row["stack"][:2]) for row in rows] == [
        (50 * MS, 1, ["[kernel]", f"reader+{READER:#x}"]),
        (20 * MS, 0, ["[kernel]", f"reader+{READER:#x}"])]


def test_the_kernels_names_give_timers_and_system_calls(tmp_path):
    schedule, build_id = Schedule(), bytes(range(20))
    schedule.data.mmap(2**32 - 1, KERNEL_TEXT, 4096, "[kernel.kallsyms]_text", KERNEL_TEXT,
                       misc=pw.KERNEL)
    schedule.data.features[2] = pw.framed(
        67, struct.pack("<i24s", -1, build_id) + pw.padded("[kernel.kallsyms]"), pw.KERNEL)
    path = schedule.play(tmp_path / "perf.data")
    assert "count as interrupt" in wplat("waits", "-i", path, env={"HOME": tmp_path}).stderr
    folder = tmp_path / ".debug/[kernel.kallsyms]" / build_id.hex()
    folder.mkdir(parents=True)
    (folder / "kallsyms").write_text("".join(
        f"{KERNEL_TEXT + 0x100 * i:x} T {name}\n"
        for i, name in enumerate(["_text", "__x64_sys_read", "hrtimer_wakeup", "pipe_write"])))
    done = wplat("waits", "--off-cpu", "-c", "writer", "-s", "reason,syscall", "--json", "-i", path,
                 env={"HOME": tmp_path})
    (row,) = json.loads(done.stdout)["scopes"][0]["rows"]
    assert (row["reason"], row["syscall"], row["wall_ns"]) == ("timer", "read", 48 * MS)


def test_a_report_has_the_threads_times_and_the_samples_stay_counts(tmp_path):
    path = Schedule().play(tmp_path / "perf.data")
    whole = scope(path, "report")
    assert totals(whole, field="cpu_ns") == {"reader": 25 * MS, "writer": 50 * MS, "hog": 35 * MS}
    assert sum(totals(whole).values()) + whole["idle_ns"] == whole["elapsed_ns"]
    assert "wplat waits --off-cpu" in wplat("report", "-i", path).stderr
    assert totals(scope(path, "report", "--event", "context-switches"), field="events") == {
        "reader": 2, "writer": 2, "hog": 2}


def test_what_ran_or_slept_at_the_start_did_so_from_then(tmp_path):
    schedule = Schedule()
    schedule.switch(0, 0, IDLE, READER)
    schedule.wake(15, 0, READER, DAEMON)
    schedule.switch(20, 1, HOG, DAEMON)
    schedule.switch(30, 1, DAEMON, IDLE)
    path = schedule.data.write(tmp_path / "perf.data")
    assert scope(path, "waits")["parallelism_ns"] == [0, 0, 30 * MS]
    (row,) = scope(path, "waits", "--off-cpu", "-c", "daemon")["rows"]
    assert (row["wall_ns"], row["began_before"], row["waker"]) == (15 * MS, 1, "reader")


@pytest.mark.parametrize("flags", [0, pw.ENABLE_ON_EXEC], ids=["-p", "command"])
def test_one_processs_switches_alone_give_no_waits(tmp_path, flags):
    schedule = Schedule(flags=flags)
    for ms in range(0, 100, 10):
        schedule.switch(ms, 0, READER, HOG)
    path = schedule.data.write(tmp_path / "perf.data")
    assert "do not say who ran when" in wplat("report", "-i", path).stderr
    assert "--switch-events" in wplat("waits", "-i", path, status=1).stderr


def test_missing_switches_are_counted(tmp_path):
    schedule = Schedule()
    for ms in range(0, 100, 10):
        schedule.switch(ms, 0, IDLE, READER)
        if ms != 50:
            schedule.switch(ms + 5, 0, READER, IDLE)
    path = schedule.data.write(tmp_path / "perf.data")
    assert "lacks at least 1 of the scheduler's switches" in wplat("waits", "-i", path).stderr


def test_a_thread_that_was_there_before_has_not_been_ready_since_boot(tmp_path):
    """perf describes those with forks that have no time, and turns its events on later."""
    schedule = Schedule()
    schedule.data.fork(0, READER, 1)
    schedule.data.fork(MS, HOG, READER)
    whole = scope(schedule.play(tmp_path / "perf.data"), "waits", "--runnable")
    assert (whole["elapsed_ns"], sum(totals(whole).values())) == (100 * MS, 22 * MS)
