# SPDX-License-Identifier: GPL-2.0-only
"""--in-span and --slowest in every view, and spans in diffs and traces."""

import itertools
import json
import re

import pytest

from invented import Span
from span_story import CROSSED, NESTED, Server, Wait, Work, random_server
from story import BEGAN, MS
from support import totals, wplat
from terminal import Terminal
from viewers import pprof


def scope_of(*args):
    (scope,) = json.loads(wplat(*args, "--json").stdout)["scopes"]
    return scope


def total(scope, field):
    return sum(row[field] for row in scope["rows"])


def folded(path, *args):
    lines = wplat("export", "-i", path, "--format", "folded", "-o", "-", *args).stdout.splitlines()
    return {stack: int(us) for stack, us in map(str.split, lines)}


def drawn(path, *args):
    done = wplat("export", "-i", path, "--format", "trace", "-o", "-", *args)
    events = json.loads(done.stdout)["traceEvents"]
    return events, [event for event in events if event.get("cat") == "span"], done.stderr


@pytest.mark.parametrize("seed", range(6))
def test_every_view_has_the_spans_own_times(tmp_path, seed):
    path = tmp_path / "data"
    spans = random_server(path, seed)
    slowest = sorted(spans, key=lambda span: -span.length)
    for chosen, options in ((spans, ["--in-span", "hand*"]), (slowest[:3], ["--slowest", 3]),
                            (slowest[:-(-len(spans) // 10)], ["--slowest", "10%"])):
        running, runnable, blocked = (sum(span[field] for span in chosen) for field in (2, 3, 4))
        for keys in ("comm", "sym", "time"):
            report = scope_of("report", path, "-s", keys, *options)
            assert total(report, "cpu_ns") == running
            assert "between" not in [row.get("sym") for row in report["rows"]]
        assert report["in_spans"] == {
            "count": len(chosen), "total_ns": running + runnable + blocked, "running_ns": running,
            "runnable_ns": runnable, "blocked_ns": blocked}
        assert total(scope_of("waits", path, *options), "wall_ns") == blocked
        assert total(scope_of("waits", path, "--runnable", *options), "wall_ns") == runnable
        assert sum(folded(path, *options).values()) * 1000 == running + runnable + blocked
        script = wplat("script", path, *options).stdout
        assert sum(map(int, re.findall(r"(\d+) cpu-clock", script))) == running
        assert sorted(event["dur"] * 1000 for event in drawn(path, *options)[1]) == sorted(
            span.length for span in chosen)


@pytest.fixture
def one_slow(tmp_path):
    server = Server()
    worker = server.thread("worker")
    server.request(worker, 10, Work(10, "search"), Wait(50, delay=20), Work(10, "reply"))
    server.request(worker, 110, Work(5, "parse"))
    return server.finish(tmp_path / "wplat.data", 200)


def test_a_flame_graph_of_spans_has_their_sleep_and_their_delays(one_slow):
    assert folded(one_slow, "--slowest", 1) == {
        "worker;main;handle;search": 10000, "worker;main;handle;nap": 50000,
        "worker;[runnable]": 20000, "worker;main;handle;reply": 10000}
    assert sum(folded(one_slow, "--slowest", 1, "--weight", "cpu").values()) == 20000
    assert sum(folded(one_slow, "--weight", "span").values()) == 95000
    assert "90 ms of time in spans" in wplat("export", one_slow, "--slowest", 1, "--format", "svg",
                                             "-o", "-").stdout
    wplat("export", one_slow, "--slowest", 1, "-o", one_slow.with_suffix(".pb.gz"))
    assert "100% of 90ms total" in pprof("-top", one_slow.with_suffix(".pb.gz"))
    assert "nap" in wplat("diff", one_slow, one_slow, "--slowest", 1, "--svg", "-").stdout


def test_a_stretch_cuts_the_spans(one_slow):
    options = ["--in-span", "handle", "--time", "0.015,0.06"]
    assert totals(scope_of("report", one_slow, "-s", "sym", *options), "sym", "cpu_ns") == {
        "search": 5 * MS}
    assert total(scope_of("waits", one_slow, *options), "wall_ns") == 40 * MS


def test_the_browser_and_the_report_say_what_they_leave_out(one_slow):
    done = wplat("report", one_slow, "--slowest", 1)
    assert "in 1 span: 90 ms, of which 20 ms running, 20 ms runnable and 50 ms" in done.stdout
    assert "wplat waits" in done.stderr
    with Terminal(one_slow.parent) as terminal:
        terminal.start("wplat report --tui --slowest 1")
        screen = terminal.shows("running in spans", "search", "reply")
    assert "parse" not in screen and "[idle]" not in screen


def test_time_that_spans_share_counts_once_and_each_is_drawn_whole(tmp_path):
    server = Server()
    worker = server.thread("worker").runs(0, 30).sleeps().runs(60, 100)
    server.served = [Span(worker.tid, BEGAN + start * MS, running * MS, 0, blocked * MS, 0, flags)
                     for start, running, blocked, flags in
                     [(5, 5, 0, NESTED), (0, 20, 0, 0), (50, 10, 10, CROSSED),
                      (65, 15, 0, CROSSED)]]
    path = server.finish(tmp_path / "data", 100)
    assert total(scope_of("report", path, "--in-span", "handle"), "cpu_ns") == 40 * MS
    assert total(scope_of("waits", path, "--in-span", "handle"), "wall_ns") == 10 * MS
    events, spans, _ = drawn(path)
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    assert {tracks[span["tid"]] for span in spans} == {"handle on 100:worker"}
    assert [(span["ts"], span["dur"], span["tid"] - spans[0]["tid"]) for span in spans] == [
        (0, 20000, 0), (5000, 5000, 0), (50000, 20000, 0), (65000, 15000, 1)]


def test_a_trace_has_the_longest_of_very_many_and_says_so(tmp_path):
    server = Server()
    server.thread("worker").runs(0, 1)
    server.served = [Span(100, BEGAN + 100 * i, 50 if i % 1000 else 1) for i in range(100_100)]
    events, spans, said = drawn(server.finish(tmp_path / "data", 20))
    assert len(spans) == 100_000 and sum(span["dur"] < 0.05 for span in spans) == 1
    assert [event["args"] for event in events if event["ph"] == "i"] == [{"spans_left_out": 100}]
    assert "100,000 longest of 100,100" in said


def test_diff_compares_percentiles(tmp_path):
    for name, slow in (("before", 80), ("after", 2)):
        server = Server()
        worker, at = server.thread("worker"), 1
        for ms in itertools.islice(itertools.cycle([1] * 19 + [slow]), 200):
            at = server.request(worker, at, Work(ms, "parse")) + 1
        if name == "after":
            kind = server.span_kind(b"new")
            server.served.append(Span(worker.tid, BEGAN + at * MS, 9, kind=kind))
        server.finish(tmp_path / name, at + 1)
    paths = tmp_path / "before", tmp_path / "after"
    handle, new = scope_of("diff", *paths)["spans"]
    assert (handle["before"]["p99_ns"], handle["after"]["p99_ns"]) == (80 * MS, 2 * MS)
    assert (handle["change"]["p50_ns"], handle["change"]["p99_ns"]) == (0, -78 * MS)
    assert new.keys() == {"name", "after"}
    text = wplat("diff", *paths).stdout
    assert re.search(r"-78 ms +80.0 ms +2.00 ms +-97.5% +p99 +\(rests on under 10 spans\)", text)
    assert "new: 0 -> 1 spans" in text and re.search(r"\+0.0% +p90\n", text)
