# SPDX-License-Identifier: GPL-2.0-only
"""The findings for made-up services, whose answers are known. Times are in milliseconds."""

import json

import pytest

from service_story import Service, random_service
from story import MS
from support import wplat


def findings(service, tmp_path, elapsed=1000):
    path = service.finish(tmp_path / "service", elapsed)
    (scope,) = json.loads(wplat("report", "--json", path).stdout)["scopes"]
    return scope["findings"]


def summary(found):
    return [(finding["kind"], round(finding["wall_ns"] / MS)) for finding in found]


def queue_on(service, lock, holder, until, count=3, calls=()):
    """They fall asleep at 10, and are let through one by one."""
    for turn in range(count):
        holder = service.thread("worker").runs(9, 10).sleeps("futex", lock, by=holder, calls=calls)
        holder.runs(until + turn, until + turn + 1)


@pytest.mark.parametrize("syscall, kind, name, by", [
    ("accept4", "socket", "tcp listen [::]:80", "interrupt"),
    ("epoll_wait", "socket", "tcp 10.0.0.2:4000", "client"),
    ("read", "file", "/dev/kmsg", "kworker"),
    ("futex", "condition", "has_work", "timer"),
    ("futex", "futex", "0x7000", "client"),
    ("clock_nanosleep", "other", "", "timer")])
@pytest.mark.parametrize("info", [{}, {"command": "server"}, {"off_cpu": "no"}])
def test_waiting_for_work_is_no_finding(tmp_path, syscall, kind, name, by, info):
    service = Service(**info)
    on, worker = service.object(kind, name), service.thread("server")
    for at in range(0, 1000, 100):
        worker.runs(at, at + 60).sleeps(syscall, on, by=by)
    assert findings(service, tmp_path) == []


def test_only_a_record_of_every_wait_tells_io_uring_from_the_disk(tmp_path):
    for off_cpu, found in ("yes", []), ("no", [("wait", 800)]):
        service = Service(off_cpu=off_cpu)
        service.thread("server").runs(0, 100).sleeps("io_uring_enter", by="disk").runs(900, 1000)
        assert summary(findings(service, tmp_path)) == found


def test_a_service_that_fills_one_cpu_is_told_so_without_a_word_of_jobs(tmp_path):
    service = Service()
    service.thread("server").runs(0, 1000)
    assert summary(findings(service, tmp_path)) == [("alone", 750)]


def test_a_lock_is_told_with_its_holder_and_what_that_did(tmp_path):
    service = Service()
    owner = service.thread("compactor").runs(0, 10)
    owner.sleeps("recvfrom", service.object("socket", "tcp 10.0.0.9:443"), by="interrupt",
                 calls=["main", "compact", "upload"]).runs(609, 610)
    queue_on(service, service.object("mutex", "cache_mu"), owner, 610)
    (lock,) = findings(service, tmp_path)
    assert lock["text"] == (
        "'worker' waited 1.80 s for the mutex cache_mu, which cost 601 ms (60%). 'compactor' held "
        "it, and meanwhile waited for tcp 10.0.0.9:443 (recvfrom) in upload, called from compact. "
        "Let go of the lock before that wait.")
    assert (lock["object"], lock["holder"], lock["count"], lock["waited_ns"]) == (
        "cache_mu", "compactor", 3, 1803 * MS)
    for verb in ("report", "waits"):
        assert wplat(verb, tmp_path / "service").stdout.endswith(f"  - {lock['text']}\n")
        assert "Findings" not in wplat(verb, tmp_path / "service", "--comms", "worker").stdout


@pytest.mark.parametrize("kind, words", [
    ("rwlock", "'owner' held it, and meanwhile ran in rehash, called from main. Do less"),
    ("file-lock", "for the lock on x,"), ("kernel-lock", "for the kernel's lock x,"),
    ("gil", "for Python's GIL, which cost 45")])
def test_a_holder_that_runs_shares_the_time_with_its_waiters(tmp_path, kind, words):
    service = Service()
    owner = service.thread("owner").runs(0, 610, calls=["main", "rehash"])
    queue_on(service, service.object(kind, "x"), owner, 610)
    found = findings(service, tmp_path)
    assert summary(found) == [("gil" if kind == "gil" else "lock", 451)]
    assert words in found[0]["text"]


def test_workers_that_queue_for_their_turn_to_accept_are_idle(tmp_path):
    service = Service()
    leader = service.thread("worker").runs(0, 10).sleeps("accept4", by="interrupt").runs(899, 900)
    queue_on(service, service.object("mutex", "accept_mu"), leader, 900)
    assert findings(service, tmp_path) == []


@pytest.mark.parametrize("on, by, kind", [
    (("file", "/data/log"), "disk", "slow-disk"), (("file", "/nfs/log"), "rpciod", "slow-disk"),
    (("reclaim", "memory.high"), "timer", "reclaim"),
    (("io-throttle", "dirty-page throttling"), "disk", "throttled-io")])
def test_the_queue_behind_a_holder_goes_to_what_held_that_up(tmp_path, on, by, kind):
    service = Service()
    owner = service.thread("flusher").runs(0, 10).sleeps("write", service.object(*on), by=by)
    queue_on(service, service.object("mutex", "log_mu"), owner.runs(609, 610), 610)
    (top,) = findings(service, tmp_path)
    assert summary([top]) == [(kind, 599)]
    assert (top["object"], top["syscall"], top["count"]) == (on[1], "write", 1)
    assert (top["lock"], top["lock_waited_ns"]) == ("log_mu", 3 * 599 * MS)
    assert on[1] in top["text"] and "1.80 s of the waiting was for log_mu" in top["text"]


@pytest.mark.parametrize("each, kind", [(1, "frequent-io"), (9, "slow-disk")])
def test_a_disk_is_slow_only_if_its_waits_are_long(tmp_path, each, kind):
    service = Service()
    files, reader = [service.object("file", f"/db/{n}") for n in "aaab"], service.thread("db")
    files[1:3] = files[0], files[0]
    for turn, at in enumerate(range(0, 400, each + 1)):
        reader.runs(at, at + 1).sleeps("pread64", files[turn % 4], by="disk")
    reader.runs(400, 401)
    found = findings(service, tmp_path)
    assert summary(found) == [(kind, 400 * each // (each + 1))]
    assert f"took {each}.0 ms each, in pread64 on /db/a for 75% of that." in found[0]["text"]


def test_reclaim_on_a_cpu_counts(tmp_path):
    service = Service()
    service.thread("db").runs(0, 300, calls=["main", "try_to_free_mem_cgroup_pages", "shrink_node"])
    (top,) = findings(service, tmp_path)
    assert (top["kind"], top["object"]) == ("reclaim", "memory.max")
    assert top["wall_ns"] == pytest.approx(300 * MS, rel=0.02)


def test_neighbours_and_cpu_max_are_ranked_and_its_own_threads_are_neither(tmp_path):
    service = Service()
    behind = {"batch/hog": 200, "cron/gzip": 50, "[cpu.max]": 300, "/db": 150, "ops/wplat": 100}
    service.thread("db").runs(0, 100).runs(900, 1000, behind=behind)
    found = findings(service, tmp_path)
    assert summary(found) == [("cpu-max", 300), ("neighbour", 250)]
    assert found[1]["behind"] == "batch/hog"
    assert "'batch/hog' had it for 80% of that." in found[1]["text"]


def test_a_holder_without_a_cpu_makes_its_queue_the_neighbours(tmp_path):
    service = Service()
    owner = service.thread("owner").runs(0, 10).runs(609, 610, behind={"batch/hog": 599})
    queue_on(service, service.object("mutex", "m"), owner, 610)
    assert summary(findings(service, tmp_path)) == [("neighbour", 599)]


def test_small_waits_are_passed_over(tmp_path):
    service = Service(cpus=1)
    thread = service.thread("db").runs(0, 400).sleeps("fsync", service.object("file", "/f"), "disk")
    thread.runs(430, 800).runs(880, 1000, behind={"batch/hog": 70})
    assert "slow-disk" not in str(findings(service, tmp_path))
    assert "neighbour" not in str(findings(service, tmp_path))


def test_a_lock_of_postgres_is_known_by_its_stack_across_a_timeout(tmp_path):
    service = Service()
    latch, calls = service.object("other", "signalfd"), ["LockAcquire", "ProcSleep", "WaitLatch"]
    holder = service.thread("vacuum").runs(0, 900, calls=["main", "truncate"])
    waiter = service.thread("postgres").runs(9, 10).sleeps("epoll_wait", calls=calls)
    waiter.runs(700, 701).sleeps("epoll_wait", latch, holder, calls=calls).runs(900, 910)
    (top,) = findings(service, tmp_path)
    assert (top["object"], top["holder"], top["waited_ns"]) == (
        "a PostgreSQL table or row lock", "vacuum", 889 * MS)
    assert "'vacuum' held it, and meanwhile ran in truncate" in top["text"]


def cycle(service, length, since):
    threads = [service.thread(f"t{n}").runs(since - 1, since) for n in range(length)]
    locks = [service.object("mutex", f"m{n}") for n in range(length)]
    for n, thread in enumerate(threads):
        thread.sleeps("futex", locks[n], holder=threads[(n + 1) % length], calls=["main", f"f{n}"])
    return threads, locks


def test_a_deadlock_comes_before_what_cost_more_and_takes_in_its_victims(tmp_path):
    service = Service()
    service.thread("db").runs(0, 1).sleeps("fsync", service.object("file", "/f"), "disk").runs(
        800, 801)
    threads, locks = cycle(service, 2, 900)
    service.thread("victim").runs(919, 920).sleeps("futex", locks[0], holder=threads[1])
    found = findings(service, tmp_path)
    assert summary(found) == [("deadlock", 100), ("slow-disk", 799)]
    assert found[0]["text"] == (
        "Deadlock: 't0' (101) waits in f0 for the mutex m0, which 't1' holds; 't1' (102) waits in "
        "f1 for the mutex m1, which 't0' holds. Threads were stuck for 280 ms in all. Take those "
        "locks in one order everywhere.")


@pytest.mark.parametrize("length, shown, words", [(1, 1, "a second time"), (3, 3, "one order"),
                                                  (20, 8, "through 20 threads")])
def test_a_cycle_of_any_length_is_one_deadlock(tmp_path, length, shown, words):
    service = Service()
    cycle(service, length, 500)
    (top,) = findings(service, tmp_path)
    assert [(link["tid"], link["holder_tid"]) for link in top["threads"]] == [
        (100 + n, 100 + (n + 1) % length) for n in range(shown)]
    assert words in top["text"]


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_a_deadlock_that_an_exit_ended(tmp_path, engine):
    service = Service(engine=engine)
    main = service.thread("main").runs(0, 1).sleeps().runs(990, 991).exits()
    a, b = (service.thread(name, main).runs(9, 10) for name in "ab")
    a.sleeps("futex", service.object("mutex", "B"), main, holder=b).runs(991, 992).exits()
    b.sleeps("futex", service.object("mutex", "A"), main, holder=a).runs(991, 992).exits()
    assert summary(findings(service, tmp_path)) == [("deadlock", 981)]


def test_a_chain_or_a_cycle_of_a_moment_is_no_deadlock(tmp_path):
    service = Service()
    cycle(service, 2, 990)
    threads, _ = cycle(service, 3, 100)
    threads[-1].sleeps()
    assert {kind for kind, _ in summary(findings(service, tmp_path))} == {"lock"}


def pipeline(service, kind, names=("decode", "resize", "encode"), pushed=True, delay=0):
    """The middle stage takes 50 for an item, nearly all of it asleep, and the others 5 and 10."""
    before, after = service.object(kind, "before"), service.object(kind, "after")
    main = service.thread("app")
    first, slow, last = (service.thread(name, main) for name in names)
    first.runs(0, 5, calls=["read_frames"])
    if pushed:
        slow.runs(0, 1, calls=["scale_frames"])
        slow.sleeps("read", before, first, calls=["scale_frames"])
    last.runs(0, 1, calls=["write_frames"])
    for at in range(5, 950, 50):
        slow.runs(at, at + 1, calls=["scale_frames"]).sleeps(calls=["scale_frames", "ask_gpu"])
        first.sleeps("write", before, slow, calls=["read_frames"]).runs(at + 1, at + 6)
        last.sleeps("read", after, slow, calls=["write_frames"])
        last.runs(at + 1 + delay, at + 11 + delay, ready=at + 1)


@pytest.mark.parametrize("kind", ["pipe", "condition", "futex"])
def test_the_stage_that_the_others_wait_for(tmp_path, kind):
    service = Service()
    pipeline(service, kind, ["decode", "resize-1", "encode"])
    (top,) = findings(service, tmp_path)
    assert top["text"] == (
        "'resize' is the stage that the others wait for: 'decode' and 'encode' waited 1.54 s for "
        "it. It was busy for 100% of its time, and mostly slept (clock_nanosleep) in ask_gpu, "
        "called from scale_frames. Make it faster, or give it 6 threads in place of 1, to save up "
        "to 791 ms.")


def test_a_back_end_with_one_caller_is_not_told_to_add_threads(tmp_path):
    service = Service()
    socket = service.object("socket", "tcp 127.0.0.1:80")
    main = service.thread("app")
    front, back = service.thread("front", main), service.thread("back", main)
    front.runs(0, 10)
    back.runs(0, 1)
    for at in range(10, 950, 50):
        back.sleeps("read", socket, front).runs(at, at + 44)
        front.sleeps("read", socket, back).runs(at + 44, at + 50)
    (top,) = findings(service, tmp_path)
    assert top["stage"] == "back" and "threads_needed" not in top
    assert "Make it faster, to save" in top["text"]


def test_threads_without_names_go_by_their_functions(tmp_path):
    service = Service()
    pipeline(service, "pipe", ["app"] * 3)
    (top,) = findings(service, tmp_path)
    assert top["stage"] == "scale_frames"
    assert top["waiting_stages"] == ["read_frames", "write_frames"]


def test_without_wakeups_a_stage_is_known_by_the_pipe_that_it_shares(tmp_path):
    service = Service(engine="perf")
    pipeline(service, "pipe")
    assert [finding["stage"] for finding in findings(service, tmp_path)] == ["resize"]


def test_a_stage_that_never_waited_is_known_by_the_pools_on_its_two_sides(tmp_path):
    service = Service()
    pipeline(service, "condition", pushed=False)
    assert [finding["stage"] for finding in findings(service, tmp_path)] == ["resize"]


def test_a_crowded_host_does_not_hide_the_slow_stage(tmp_path):
    service = Service()
    pipeline(service, "pipe", delay=38)
    assert [finding["threads_needed"] for finding in findings(service, tmp_path)
            if finding["kind"] == "pipeline"] == [7]


def test_a_thread_that_hands_out_jobs_by_the_clock_is_no_stage(tmp_path):
    service = Service()
    pipeline(service, "condition", ["worker-1", "ticker", "worker-2"], pushed=False)
    assert findings(service, tmp_path) == []


@pytest.mark.parametrize("seed", range(30))
def test_holdups_never_cost_more_than_the_elapsed_time(tmp_path, seed):
    _, elapsed = random_service(tmp_path / "service", seed)
    (scope,) = json.loads(wplat("report", "--json", tmp_path / "service").stdout)["scopes"]
    costs = [finding["wall_ns"] for finding in scope["findings"]
             if "waited_ns" in finding and finding["kind"] != "pipeline"]
    assert sum(costs) <= elapsed * MS + len(costs)
