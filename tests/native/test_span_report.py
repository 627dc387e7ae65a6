# SPDX-License-Identifier: GPL-2.0-only
"""wplat spans: its figures, and the causes that it gives for the slow ones."""

import json
import math
import os
import random
import re
import shutil

import pytest

import invented
from invented import Span, SpanCount
from span_story import (ABANDONED, CROSSED, EXAMPLE, NESTED, OPEN_AT_START, OPEN_AT_STOP,
                        TAIL_CALL, THREAD_ENDED, Server, Wait, Work, check_shop, spans_of)
from story import BEGAN, MS
from support import WORKLOADS, wplat

PERCENTILES = {"p50_ns": 500, "p90_ns": 900, "p99_ns": 990, "p999_ns": 999, "max_ns": 1000}


def plain(path, spans, **options):
    """One second, in which a thread that has no samples has these spans."""
    server = Server(**options)
    server.thread("worker").runs(0, 1)
    server.served = [span._replace(began=BEGAN + span.began) for span in spans]
    return server.finish(path, 1000)


def serving(path, slow, typical=(Work(1, "parse"),), nr_slow=3, count=300, server=None):
    """One worker's requests. The slow ones come among the others."""
    server = server or Server()
    worker, at = server.thread("worker"), 1
    for number in range(count):
        steps = slow if number % (count // nr_slow) == 7 else typical
        at = server.request(worker, at, *steps) + 1
    return server.finish(path, at)


def causes(spans):
    return [(cause["text"], round(cause["added_ns"] / MS)) for cause in spans["causes"]]


@pytest.mark.parametrize("count", [1, 2, 100, 1001, 4000])
def test_percentiles_are_exact(tmp_path, count):
    rng = random.Random(count)
    lengths = [int(10 ** rng.uniform(0, rng.choice([1, 5]))) for _ in range(count)]
    spans = spans_of(plain(tmp_path / "data", [Span(100, 200_000 * i, length, 3, 4)
                                               for i, length in enumerate(lengths)]))
    lengths = sorted(length + 7 for length in lengths)
    for field, permille in PERCENTILES.items():
        assert spans[field] == lengths[math.ceil(count * permille / 1000) - 1]
    assert (spans["name"], spans["count"], spans["per_second"]) == ("handle", count, count)
    assert (spans["runnable_ns"], spans["blocked_ns"]) == (3 * count, 4 * count)
    for bucket in spans["histogram"]:
        assert bucket["count"] == sum(bucket["from_ns"] <= n < bucket["to_ns"] for n in lengths)
    assert [single["length_ns"] for single in spans["longest"]] == lengths[::-1][:10]


def test_a_length_that_is_only_a_bound_is_in_no_percentile(tmp_path):
    flags = [OPEN_AT_START, OPEN_AT_STOP, THREAD_ENDED, ABANDONED, ABANDONED]
    path = plain(tmp_path / "data", [
        *(Span(100, i * MS, 1000, flags=flag) for i, flag in enumerate([0, TAIL_CALL, NESTED,
                                                                        CROSSED])),
        *(Span(100, (100 + 100 * i) * MS, 0, 0, 90 * MS, flags=flag)
          for i, flag in enumerate(flags))])
    spans = spans_of(path)
    assert (spans["count"], spans["max_ns"], spans["partial"]) == (4, 1000, 5)
    assert [spans[mark] for mark in ("open_at_start", "open_at_stop", "thread_ended", "abandoned",
                                     "tail_call", "nested", "crossed")] == [1, 1, 1, 2, 1, 1, 1]
    assert [single["start_ns"] for single in spans["unfinished"]] == [200 * MS]
    text = wplat("spans", path).stdout
    assert "2 more never returned" in text and "1 of them ended at a tail call" in text


def test_the_probes_cost_is_stated_and_distortion_is_warned_of(tmp_path):
    spans = [Span(100, 5000 * i, 3000) for i in range(200)]
    done = wplat("spans", plain(tmp_path / "data", spans, cost_ns=1200, overhead_ns=2500))
    assert "includes about 1.20 us" in done.stdout
    assert "about 50% of the CPU time, which distorts" in done.stderr
    assert "distorts" not in wplat("spans", plain(tmp_path / "data", spans, overhead_ns=25)).stderr


@pytest.mark.parametrize("slow, typical, expected", [
    # The outermost function that typical ones lack, and not those above or below it.
    ([Work(1, "route", "parse"), Work(40, "route", "search", "compare", "__memcmp")],
     [Work(1, "route", "parse")], [("running search", 120)]),
    # Its caller is also in some typical ones.
    ([Work(60, "route", "search")], [Work(9, "parse"), Work(1, "route")],
     [("running search", 180)]),
    # The usual code, for longer.
    ([Work(41, "parse", "__memcpy")], [Work(1, "parse", "__memcpy")], [("running parse", 120)]),
    ([Work(1, "parse"), Work(30, "sort", "swap"), Work(10, "pack")], [Work(1, "parse")],
     [("running sort", 90), ("running pack", 30)]),
    # A library's function is named if the program has none there, and otherwise passed over.
    ([Work(1, "parse"), Work(40, "__qsort")], [Work(1, "parse")], [("running __qsort", 120)]),
    ([Work(1, "parse"), Work(40, "__qsort", "order")], [Work(1, "parse")],
     [("running order", 120)]),
    # The callers of the span's function explain nothing, even after it has left by a tail call.
    ([Work(41, "parse", outer=("other", "handle"))], [Work(1, "parse")], [("running parse", 120)]),
    ([Work(1, "parse"), Work(40, "search", outer=("main",))], [Work(1, "parse")],
     [("running search", 120)]),
])
def test_the_function_that_tells_them_apart(tmp_path, slow, typical, expected):
    spans = spans_of(serving(tmp_path / "data", slow, typical))
    assert causes(spans) == expected
    assert spans["causes"][0]["spans"] == spans["slow"]["count"] == 3
    assert spans["longest"][0]["cause"]["text"] == expected[0][0]


def test_nothing_is_named_on_thin_evidence(tmp_path):
    path = serving(tmp_path / "data", [Work(1, "parse"), Work(3, "search")], nr_slow=1, count=100)
    assert causes(spans_of(path)) == [("running, where no function stands out", 3)]
    assert "raise -F" in wplat("spans", path).stderr
    spans = spans_of(serving(tmp_path / "data", [Work(11, "search")], [Work(10, "parse")]))
    assert (spans["verdict"], spans["causes"]) == ("alike", [])
    assert not any("cause" in single for single in spans["longest"])
    spans = spans_of(plain(tmp_path / "data", [Span(100, 0, 5), Span(100, 9, 5000)]))
    assert (spans["verdict"], spans["causes"]) == ("too-few", [])


def test_waits_and_neighbours_count_only_beyond_what_typical_ones_have(tmp_path):
    server = Server()
    log, peer = server.object("file", "/var/log/app"), server.object("socket", "tcp 10.0.0.1:5432")
    query = Wait(20, "ask", "read", peer, "interrupt")
    typical = [Work(1), query, Work(1), Wait(2, "commit", "fsync", log, "disk"), Work(1)]
    slow = [Work(1), query, Work(1),
            Wait(102, "commit", "fsync", log, "disk", 60, {"batch/hog": 40, "[cpu.max]": 15}),
            Work(1)]
    assert causes(spans_of(serving(tmp_path / "data", slow, typical, server=server))) == [
        ("the disk, for /var/log/app in commit", 300), ("no CPU, behind batch/hog", 120),
        ("no CPU, under cpu.max", 45), ("no CPU", 15)]


def test_a_delay_is_tied_to_the_function_that_ran_long(tmp_path):
    slow = [Work(20, "search"), Wait(0, by="runnable", delay=90), Work(20, "search")]
    spans = spans_of(serving(tmp_path / "data", slow))
    assert causes(spans) == [("no CPU, while running search", 270), ("running search", 120)]
    assert spans["longest"][0]["cause"]["text"] == "no CPU, while running search"


@pytest.fixture(scope="module")
def convoys(tmp_path_factory):
    """Locks fill the slowest 1%, and one request that ran long lies just below it."""
    server = Server(date="1800000000")
    lock, janitor = server.object("mutex", "cache_mu"), server.thread("janitor")
    worker, at = server.thread("worker"), 1
    for number in range(400):
        steps = [Work(1, "parse")]
        if number % 80 == 40:
            janitor.sleeps(calls=("loop", "idle")).runs(at - 1, at, calls=("loop", "sweep"))
            janitor.sleeps("fsync", by="disk", calls=("loop", "sweep", "save", "flush"))
            janitor.runs(at + 80, at + 81, calls=("loop", "sweep"))
            steps += [Wait(80, "look_up", "futex", lock, janitor), Work(1, "look_up")]
        elif number == 77:
            steps = [Work(31, "search")]
        at = server.request(worker, at, *steps) + 1
    janitor.sleeps(calls=("loop", "idle"))
    return server.finish(tmp_path_factory.mktemp("convoys") / "data", at)


def test_a_lock_s_holder_and_the_function_that_held_it(convoys):
    spans = spans_of(convoys)
    assert causes(spans)[:2] == [("cache_mu, held by 'janitor' in sweep", 400),
                                 ("running search", 31)]
    lock = spans["causes"][0]
    assert (lock["function"], lock["object_kind"], lock["spans"]) == ("look_up", "mutex", 5)
    assert lock["activity"] == {"state": "blocked", "syscall": "fsync", "function": "flush",
                                "caller": "save"}
    assert "Let go of the lock before that wait." in wplat("spans", convoys).stdout
    exact = spans_of(convoys, "--slowest", "1%")
    assert exact["slow"]["count"] == 4 and "running search" not in dict(causes(exact))


def test_a_listed_span_is_found_again_by_either_of_its_times(convoys):
    zone = {**os.environ, "TZ": "XXX-2"}
    line = wplat("spans", convoys, "--longest", 6, env=zone).stdout.splitlines()[-1]
    offset, clock = re.search(r"([\d.]+) s  (10:00:[\d.]+)  101:worker  running search$",
                              line).groups()
    for start in (offset, clock):
        listed = json.loads(wplat("spans", convoys, "--list", "--json", "--time", f"{start},+1ms",
                                  env=zone).stdout)["list"]
        assert [span["length_ns"] for span in listed] == [31 * MS]


def test_the_list_has_every_span_in_order_and_stretches_share_them_out(convoys):
    listed = json.loads(wplat("spans", convoys, "--list", "--json").stdout)["list"]
    starts = [span["monotonic_ns"] for span in listed]
    assert len(listed) == 400 and starts == sorted(starts) and starts[0] == BEGAN + MS
    assert listed[0]["date_ns"] == 1800000000 * 10**9 + MS
    assert len(wplat("spans", convoys, "--list", "--slowest", 2).stdout.splitlines()) == 3
    assert [spans_of(convoys, "--time", half)["count"] for half in (",0.1", "0.1,")] == [41, 359]
    assert spans_of(convoys, "--comms", "janitor")["count"] == 0


def test_spans_that_were_only_counted(tmp_path):
    server = Server(over_ns=20 * MS)
    worker, at = server.thread("worker"), 1
    for _ in range(30):
        at = server.request(worker, at, Work(2, "parse"), flags=EXAMPLE) + 1
    for _ in range(4):
        at = server.request(worker, at, Work(2, "parse"), Work(30, "search")) + 1
    server.span_counts(BEGAN, BEGAN + 2000 * MS, [SpanCount(980, 2 * MS + 5000),
                                                  SpanCount(16, 3 * MS, blocked=MS)])
    path = server.finish(tmp_path / "data", 2000)
    spans = spans_of(path)
    assert (spans["count"], spans["only_counted"], spans["blocked_ns"]) == (1000, 996, MS)
    assert [spans[field] for field in ("p50_ns", "p99_ns", "p999_ns")] == [2 * MS + 5000, 3 * MS,
                                                                           32 * MS]
    assert (spans["typical"]["count"], spans["slow"]["only_counted"]) == (30, 6)
    assert causes(spans) == [("running search", 120)]
    assert spans_of(path, "--time", "1,2")["count"] == 498
    assert spans_of(path, "--time", "1,2")["verdict"] == "not-kept"
    for command in (["spans", "-c", "worker"], ["report", "--in-span", "handle"]):
        assert "under 20 ms were only counted" in wplat(*command, "-i", path).stderr


def test_a_span_counts_in_each_scope_that_its_thread_is_in(tmp_path):
    recording = invented.Recording(split="none")
    recording.span_kind(b"handle")
    groups = {name: recording._string(name) for name in (b"a/b", b"c")}
    # The thread came to a/b, which lies in a, from c.
    for scope, (name, group) in enumerate([(b"a", b"a/b"), (b"a/b", b"a/b"), (b"c", b"c")], 1):
        recording.scope(name, 10 * MS, 0)
        recording._add(invented.ACCOUNT, invented._numbers(
            recording._delta("account", scope), scope, 0, recording._delta("pid", 7), 0, 0, 0,
            groups[group]))
    recording.spans([Span(7, MS, 1000, scope=3), Span(7, 5 * MS, 2000, scope=2)])
    recording.span_counts(0, 10 * MS, [SpanCount(5, 10)], scope=2)
    whole = json.loads(wplat("spans", "--json", recording.write(tmp_path / "data")).stdout)
    assert {scope["name"]: scope["spans"][0]["total_ns"] for scope in whole["scopes"]} == {
        "a": 2050, "a/b": 2050, "c": 1000}


def test_names_stay_text(tmp_path):
    name = b"\x1b[31m\n\xff"
    path = serving(tmp_path / "data", [Work(40, "\x1b]0;x\n")], server=Server(name))
    assert spans_of(path)["name"] == r"\x1b[31m\x0a\xff"
    for command in (["spans"], ["spans", "--list"], ["diff", path], ["report", "--in-span", "no"],
                    ["export", "--format", "trace", "-o", "-"]):
        done = wplat(*command, "-i", path, status=None)
        assert "\x1b" not in done.stdout + done.stderr and "x1b[31m" in done.stdout + done.stderr


def test_mistakes(convoys, tmp_path):
    without = invented.build(tmp_path / "data")
    for command in (["spans"], ["report", "--slowest", 5], ["export", "--weight", "span"]):
        assert "wplat record --span" in wplat(*command, "-i", without, status=1).stderr
    assert "its spans are: handle" in wplat("waits", convoys, "--in-span", "x", status=1).stderr
    for value in ("0", "0%", "101%", "1.5", "-1", "many", "", "1e2", "nan%"):
        assert "such as 1% or 20" in wplat("spans", convoys, "--slowest", value, status=2).stderr
    assert "counted whole" in wplat("spans", convoys, "-S", "parse", status=2).stderr
    assert "wplat spans" in wplat("report", convoys).stderr
    assert "wplat spans" not in wplat("report", without).stderr


def test_a_real_service_s_tail_is_explained_with_no_hint(tmp_path):
    shop = shutil.copy(WORKLOADS / "shop", tmp_path)
    done = wplat("record", "--engine", "perf", "--span", "serve", "--", shop, 1200, cwd=tmp_path)
    check_shop(tmp_path / "wplat.data", done.stdout, 1200, "perf")
    assert "read_order" in wplat("annotate", "read_order", "--in-span", "serve",
                                 cwd=tmp_path).stdout
    assert "search_discounts" in wplat("annotate", "--slowest", "5%", cwd=tmp_path).stdout


def test_without_wake_ups_a_bystander_is_not_taken_for_the_regular_holder(tmp_path):
    server = Server(engine="perf")
    lock, janitor = server.object("mutex", "cache_mu"), server.thread("janitor")
    worker, bystander, at = server.thread("worker", janitor), server.thread("other", janitor), 5
    for number in range(400):
        steps = [Work(1, "parse")]
        if number % 100 == 50:
            janitor.sleeps(calls=("loop", "idle")).runs(at - 1, at, calls=("loop", "sweep"))
            janitor.sleeps(calls=("loop", "sweep", "save"))
            janitor.runs(at + 71, at + 72, calls=("loop", "sweep"))
            steps += [Wait(80, "look_up", "futex", lock), Work(1)]
        if number == 150:
            bystander.sleeps().runs(at + 79, at + 80)
        at = server.request(worker, at, *steps) + 1
    janitor.sleeps(calls=("loop", "idle"))
    found = spans_of(server.finish(tmp_path / "data", at))["causes"]
    assert [(cause["holder"], cause["holder_function"])
            for cause in found if "holder" in cause] == [("janitor", "sweep")]
