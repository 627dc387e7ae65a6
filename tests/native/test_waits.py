# SPDX-License-Identifier: GPL-2.0-only
"""What each wait was for and who is to blame, on made-up services whose answers are known."""

import json
from collections import Counter

import pytest

from released import V1_FULL
from service_story import Service
from story import MS
from support import wplat


def rows(path, *args, verb="waits"):
    (only,) = json.loads(wplat(verb, "--json", "-i", path, *args).stdout)["scopes"]
    return only["rows"]


def ms_by(found, *keys):
    sums = Counter()
    for row in found:
        sums[tuple(row.get(key) for key in keys) if keys[1:] else row[keys[0]]] += row["wall_ns"]
    return {key: ns / MS for key, ns in sums.items()}


def holders(path, name, *args):
    found = rows(path, "--off-cpu", "-s", "object,holder", *args)
    return ms_by([row for row in found if row["object"] == name], "holder")


@pytest.fixture(scope="module")
def convoy(tmp_path_factory):
    """The owner computes and then sleeps with the lock. Four waiters then hand it on."""
    service = Service()
    lock = service.object("mutex", "cache_mu")
    before = service.thread("owner").runs(0, 50, calls=["main", "compact", "merge"])
    before.sleeps(calls=["main", "compact", "flush"]).runs(209, 210, syscall="write")
    for turn in range(4):
        before = service.thread("waiter").runs(9, 10).sleeps("futex", lock, by=before)
        before.runs(210 + turn, 211 + turn)
    return service.finish(tmp_path_factory.mktemp("convoy") / "data", 214)


def test_a_convoy_goes_to_the_holder_and_not_to_the_wakers(convoy):
    assert holders(convoy, "cache_mu") == {"owner": 800, "waiter": 1 + 2 + 3}
    assert holders(convoy, "cache_mu", "--time", "0.2,0.212") == {"owner": 40, "waiter": 5}
    assert ms_by(rows(convoy, "--off-cpu", "-c", "waiter"), "waker") == {
        "owner": 200, "waiter": 606}


def test_the_default_table_names_the_object_and_the_culprit(convoy):
    assert wplat("waits", convoy, "--off-cpu").stdout.split("\n\n")[1] == """\
 Blocked  Latency    Times   Median      p99  Longest  Reason  Command  System call      \
Waited on  Holder or waker
  800 ms   373.8%        4   200 ms   200 ms   200 ms  inside  waiter   futex            \
cache_mu   owner
  159 ms    74.3%        1   159 ms   159 ms   159 ms  timer   owner    clock_nanosleep
  6.0 ms     2.8%        3   2.0 ms   3.0 ms   3.0 ms  inside  waiter   futex            \
cache_mu   waiter
"""


def test_what_the_holder_did_meanwhile(convoy):
    first = rows(convoy, "--off-cpu", "-s", "object,holder", "-g")[0]
    assert (first["object_kind"], first["stack"]) == ("mutex", ["futex", "main"])
    assert [(each["state"], each["stack"], each["wall_ns"] / MS)
            for each in first["holder_stacks"]] == [
        ("blocked", ["flush", "compact", "main"], 4 * 159),
        ("running", ["merge", "compact", "main"], 4 * 40), ("running", ["main"], 4)]
    assert "636 ms  meanwhile owner was asleep in clock_nanosleep\n" in wplat(
        "waits", convoy, "--off-cpu", "-g").stdout


def test_the_longest_waits_are_whole_and_say_when(convoy):
    found = rows(convoy, "--off-cpu", "--longest", 2)
    assert [(row["tid"], row["start_ns"] / MS, row["wall_ns"] / MS, row["holder"])
            for row in found] == [(104, 10, 203, "owner"), (103, 10, 202, "owner")]
    assert "  203 ms    94.9%    0.010 s  inside  104:waiter  futex" in wplat(
        "waits", convoy, "--off-cpu", "--longest", 2).stdout


def test_time_on_a_cpu_by_system_call(convoy):
    assert ms_by(rows(convoy, "-s", "syscall", verb="report"), "syscall") == {
        "[none]": 54, "write": 1}
    assert "[none]" not in wplat("report", V1_FULL, "-s", "syscall").stdout


def test_a_thread_that_barges_in_is_a_holder(tmp_path):
    service = Service()
    lock = service.object("mutex", "mu")
    first, barger = service.thread("first").runs(0, 100), service.thread("barger").runs(0, 400)
    victim = service.thread("victim").runs(0, 10).sleeps("futex", lock, by=first).runs(100, 101)
    victim.sleeps("futex", lock, by=barger).runs(400, 401)
    service.thread("last").runs(0, 20).sleeps("futex", lock, by=victim).runs(401, 402)
    assert holders(service.finish(tmp_path / "data", 402), "mu") == {
        "first": 90 + 80, "barger": 299 + 300, "victim": 1}


def test_retries_after_timeouts_are_one_wait_and_giving_up_is_not(tmp_path):
    service = Service()
    lock = service.object("mutex", "mu")
    owner = service.thread("owner").runs(200, 400)
    service.thread("quitter").runs(0, 10).sleeps("futex", lock).runs(60, 61)
    waiter = service.thread("waiter").runs(299, 300)
    for at in (320, 340, 360):
        waiter.sleeps("futex", lock).runs(at - 1, at)
    waiter.sleeps("futex", lock, by=owner).runs(400, 401)
    assert holders(service.finish(tmp_path / "data", 401), "mu") == {"owner": 97, "": 50}


@pytest.mark.parametrize("crowded, blamed", [(False, "owner"), (True, "")])
def test_without_wake_ups_the_only_thread_that_ran_let_go(tmp_path, crowded, blamed):
    service = Service(engine="perf")
    owner = service.thread("owner").runs(0, 10).sleeps().runs(100, 105)
    service.thread("waiter", owner).runs(0, 10).sleeps(
        "futex", service.object("mutex", "mu")).runs(102, 103)
    if crowded:
        service.thread("other", owner).runs(0, 10).sleeps().runs(101, 105)
    assert ms_by(rows(service.finish(tmp_path / "data", 105), "--locks"), "holder") == {blamed: 92}


def test_the_path_names_what_a_step_mostly_waited_on(tmp_path):
    service = Service()
    peer = service.object("socket", "tcp 10.0.0.2:5432")
    client = service.thread("client").runs(0, 1).sleeps().runs(50, 51)
    for at in range(70, 400, 20):
        client.sleeps("recvfrom", peer, by="interrupt").runs(at, at + 1)
    assert "client, waiting in recvfrom on tcp 10.0.0.2:5432 for the network" in wplat(
        "path", service.finish(tmp_path / "data", 391)).stdout


def test_the_path_follows_a_janitor_only_while_it_is_waited_for(tmp_path):
    service = Service()
    janitor = service.thread("janitor").runs(0, 1).sleeps().runs(900, 980).sleeps()
    service.thread("worker").runs(0, 920).sleeps(
        "futex", service.object("mutex", "mu"), by=janitor).runs(980, 1000)
    assert ms_by(rows(service.finish(tmp_path / "data", 1000), verb="path"), "comm", "state") == {
        ("worker", "running"): 940, ("janitor", "running"): 60}


def test_the_gil_changes_hands_without_a_wake_up(tmp_path):
    service = Service()
    gil = service.object("gil", "GIL")
    pair = service.thread("one").runs(0, 6), service.thread("two").runs(0, 1)
    for turn in range(1, 9):
        pair[turn % 2].sleeps("futex", gil).runs(5 * turn + 1, 5 * turn + 6)
    pair[1].sleeps("futex", gil)
    path = service.finish(tmp_path / "data", 46)
    found = ms_by(rows(path, "--off-cpu", "--time", "0,41ms"), "comm", "holder")
    assert found == {("two", "one"): 20, ("one", "two"): 20}
    assert ms_by(rows(path, verb="path"), "state") == {"running": 46}


def test_a_chain_of_locks_is_followed_to_its_end(tmp_path):
    service = Service()
    outer, inner = service.object("mutex", "outer"), service.object("rwlock", "inner")
    root = service.thread("root").runs(0, 100, calls=["main", "rehash"])
    middle = service.thread("middle").runs(0, 10).sleeps("futex", inner, by=root).runs(100, 110)
    service.thread("leaf").runs(0, 20).sleeps("futex", outer, by=middle).runs(110, 111)
    path = service.finish(tmp_path / "data", 111)
    (row,) = rows(path, "--off-cpu", "-c", "leaf", "-g")
    assert row["holder"] == "middle"
    assert row["holder_stacks"] == [
        {"comm": "root", "state": "running", "through": "inner", "wall_ns": 80 * MS,
         "stack": ["rehash", "main"]},
        {"comm": "middle", "state": "running", "wall_ns": 10 * MS, "stack": ["main"]}]


@pytest.mark.parametrize("killed", [False, True])
def test_a_deadlock_is_each_thread_s_fault(tmp_path, killed):
    service = Service()
    a, b = service.object("mutex", "A"), service.object("mutex", "B")
    main = service.thread("main").runs(0, 1).sleeps().runs(499, 500)
    ab, ba = service.thread("ab", main).runs(0, 100), service.thread("ba", main).runs(0, 100)
    ab.sleeps("futex", b, by=main, holder=ba)
    ba.sleeps("futex", a, by=main, holder=ab)
    if killed:
        main.exits(), ab.runs(500, 501).exits(), ba.runs(500, 501).exits()
    found = rows(service.finish(tmp_path / "data", 500 + killed), "--off-cpu", "-c", "ab,ba", "-g")
    assert ms_by(found, "comm", "object", "holder", "unfinished") == {
        ("ab", "B", "ba", None if killed else 1): 400,
        ("ba", "A", "ab", None if killed else 1): 400}
    assert {each["object"] for row in found for each in row["holder_stacks"]} == {"A", "B"}


def test_the_thread_that_ends_a_process_held_none_of_its_locks(tmp_path):
    service = Service()
    main = service.thread("main").runs(0, 100).exits()
    for name in "AB":
        service.thread("idle", main).runs(0, 1).sleeps(
            "futex", service.object("futex", name), by=main).runs(100, 101).exits()
    assert ms_by(rows(service.finish(tmp_path / "data", 101), "--off-cpu"), "holder") == {"": 198}


def test_a_pipe_s_holder_is_at_its_other_end(tmp_path):
    service = Service()
    pipe = service.object("pipe", "pipe:[7]")
    writer = service.thread("writer").runs(0, 100)
    reader = service.thread("reader").runs(0, 1).sleeps("read", pipe, by=writer).runs(100, 150)
    service.thread("reader").runs(0, 1).sleeps("read", pipe, by=reader).runs(101, 102)
    writer.sleeps("write", pipe, by=reader, to_write=True).runs(150, 151)
    assert ms_by(rows(service.finish(tmp_path / "data", 151), "--off-cpu"), "comm", "holder") == {
        ("reader", "writer"): 199, ("writer", "reader"): 50}


def test_a_wait_behind_many_holders_is_shared_out_fairly(tmp_path):
    service = Service()
    lock = service.object("mutex", "mu")
    service.thread("starved").sleeps("futex", lock)
    before = service.thread("slow").runs(0, 3)
    for turn in range(1, 601):
        start, name = 2 * turn + turn % 2, "quick" if turn % 2 else "slow"
        before = service.thread(name).runs(0, 1).sleeps("futex", lock, by=before)
        before.runs(start, start + (1 if turn % 2 else 3))
    found = holders(service.finish(tmp_path / "data", 1200), "mu", "-c", "starved")
    assert sum(found.values()) == pytest.approx(1200)
    assert found["slow"] == pytest.approx(900, rel=0.1)


def test_sleeps_that_outlast_the_recording_are_cut_to_it_and_marked(tmp_path):
    service = Service()
    service.thread("server").sleeps("accept", service.object("socket", "tcp listen [::]:80"))
    path = service.finish(tmp_path / "data", 300)
    for view in ([], ["--off-cpu"]):
        (row,) = rows(path, *view, "--time", "0.1,0.2")
        assert (row["comm"], row["wall_ns"], row["began_before"], row["unfinished"]) == (
            "server", 100 * MS, 1, 1)
    assert "  (began before)  (unfinished)\n" in wplat("waits", path, "--off-cpu").stdout
    assert ms_by(rows(path, verb="path"), "comm", "syscall") == {("server", "accept"): 300}


def test_percentiles_are_those_of_the_waits(tmp_path):
    service = Service()
    worker, at = service.thread("worker").runs(0, 1), 1
    for length in range(200, 0, -1):
        worker.sleeps().runs(at + length, at + length + 1)
        at += length + 1
    (row,) = rows(service.finish(tmp_path / "data", at), "--off-cpu")
    assert (row["count"], row["p50_ns"], row["p99_ns"], row["max_ns"]) == (
        200, 100 * MS, 198 * MS, 200 * MS)


def test_runnable_time_goes_to_who_had_the_cpu(tmp_path):
    service = Service()
    victim = service.thread("victim").runs(0, 10).runs(110, 120, behind={"batch/hog": 80})
    victim.sleeps().runs(200, 210, ready=150, behind={"[cpu.max]": 40, "batch/hog": 10})
    path = service.finish(tmp_path / "data", 210)
    expected = {"batch/hog": 90, "[cpu.max]": 40, "[unknown]": 20}
    assert ms_by(rows(path, "--runnable"), "behind") == expected
    assert ms_by(rows(path, "-s", "behind"), "behind") == {**expected, "": 30}
    assert ms_by(rows(path, "--runnable", "--time", "0,60ms"), "behind") == {
        "batch/hog": 40, "[unknown]": 10}
    assert [(row["start_ns"] / MS, row["wall_ns"] / MS, row["behind"])
            for row in rows(path, "--runnable", "--longest", 5)] == [
        (10, 100, "batch/hog"), (150, 50, "[cpu.max]")]


def stalled(path, ends=True, **info):
    """The main thread reads a FIFO that is written after a second, beside a heartbeat."""
    service = Service(**info)
    main = service.thread("main").runs(0, 2)
    main.sleeps("read", service.object("pipe", "/run/fifo"), by="writer")
    heartbeat = service.thread("heartbeat", main).runs(1, 2)
    for at in range(100, 1001, 100):
        heartbeat.sleeps().runs(at, at + 1)
    heartbeat.sleeps(by=main)
    if ends:
        main.runs(1050, 1052).exits()
        heartbeat.runs(1052, 1053).exits()
    return service.finish(path, 1053 if ends else 1050)


@pytest.mark.parametrize("ends", [True, False])
@pytest.mark.parametrize("off_cpu", ["yes", "no"])
@pytest.mark.parametrize("engine", ["module", "perf"])
def test_a_heartbeat_ends_no_stall(tmp_path, engine, off_cpu, ends):
    path = stalled(tmp_path / "data", ends, engine=engine, off_cpu=off_cpu)
    assert ms_by(rows(path), "comm", "syscall", "object") == {("main", "read", "/run/fifo"): 1038}
    if off_cpu == "yes":
        blocked = [row for row in rows(path, verb="path") if row.get("syscall")]
        assert ms_by(blocked, "comm", "syscall", "object") == {("main", "read", "/run/fifo"): 1048}
    events = json.loads(wplat("export", path, "--format", "trace", "-o", "-").stdout)["traceEvents"]
    assert sum(each["dur"] for each in events if each["args"].get("object")) == 1038_000


@pytest.mark.parametrize("engine", ["module", "perf"])
@pytest.mark.parametrize("ticker", ["works", "wakes", "finishes"])
def test_a_timer_that_drives_the_work_keeps_its_gaps(tmp_path, engine, ticker):
    service = Service(engine=engine)
    main = service.thread("main").runs(0, 1)
    helper = service.thread("helper", main).runs(0, 1)
    late = service.thread("late").runs(0, 1).sleeps("read", by="interrupt")
    for at in range(100, 501, 100):
        main.sleeps().runs(at, at + (30 if ticker == "works" else 1))
        if ticker == "wakes":
            helper.sleeps("futex", by=main).runs(at + 1, at + 40)
    late.runs(600, 601)
    if ticker == "finishes":
        main.exits(), helper.exits()
    found = ms_by(rows(service.finish(tmp_path / "data", 601), "--time", "0,0.5"), "comm")
    assert list(found) == ["main"]


def test_the_path_goes_from_a_poller_to_the_thread_that_it_polled_for(tmp_path):
    service = Service()
    main = service.thread("main").runs(0, 1)
    service.thread("worker", main).runs(0, 450).exits()
    for at in range(100, 501, 100):
        main.sleeps().runs(at, at + 1)
    main.exits()
    assert ms_by(rows(service.finish(tmp_path / "data", 501), verb="path"), "comm", "state") == {
        ("worker", "running"): 450, ("main", "blocked"): 50, ("main", "running"): 1}


@pytest.mark.parametrize("syscall, blocked", [("", 0), ("futex", 0), ("pread64", 390)])
def test_without_wake_ups_a_helper_s_sleep_is_its_busy_fellow_s(tmp_path, syscall, blocked):
    service = Service(engine="perf")
    main = service.thread("main").runs(0, 200).runs(250, 402).sleeps("futex")
    service.thread("helper", main).runs(0, 10).sleeps(syscall).runs(400, 500)
    found = ms_by(rows(service.finish(tmp_path / "data", 500), verb="path"), "state")
    assert found.get("blocked", 0) == blocked


@pytest.mark.parametrize("typed, status, message", [
    ("--off-cpu -s object", 0, "does not say what each wait was for"),
    ("--runnable", 0, "does not say who had the CPU"),
    ("--runnable --off-cpu", 2, "choose one"), ("--longest 0", 2, "--longest takes")])
def test_what_is_missing_is_said(typed, status, message):
    assert message in wplat("waits", V1_FULL, *typed.split(), status=status).stderr
