# SPDX-License-Identifier: GPL-2.0-only
"""Reading recordings of several events, of counts and of groups. All are made up."""

import gzip
import json
import re

import pytest

from counted import CYCLES, EVENT_SAMPLES, MS, NANOSECONDS, Counted, EventRecording
from support import check_ledgers, totals, wplat

A_TIME = re.compile(r"\d (?:[mnuµ]?s)\b")


def two_events(path, faults=500, **info):
    made = EventRecording(**info)
    clock, fault = made.event(b"cpu-clock", NANOSECONDS), made.event(b"page-faults:u", period=100)
    app, helper = made.account(b"app", 400), made.account(b"helper", 200)
    made.samples(clock, app, [Counted(100 * i, name, [100 * MS]) for i, name in enumerate(
        ["main;spin"] * 3 + ["main;touch"], 1)])
    made.samples(fault, app, [Counted(350, "main;touch", [faults]), Counted(390, "main", [100])])
    made.samples(fault, helper, [Counted(700, "main;load", [400], parallelism=4)])
    return made.write(path)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return two_events(tmp_path_factory.mktemp("events") / "both.data")


def document(path, *args):
    return json.loads(wplat("report", "--json", "-i", path, *args).stdout)


def scope_of(path, *args):
    (scope,) = document(path, *args)["scopes"]
    return scope


def folded(path, *args):
    lines = wplat("export", "--format", "folded", "-o", "-", "-i", path, *args).stdout.splitlines()
    return {stack: int(number) for stack, number in map(str.split, lines)}


def test_the_first_event_is_shown_and_the_others_are_named(both):
    done = wplat("report", "-s", "sym", "-i", both)
    assert "sampled on cpu-clock\n" in done.stdout
    assert "also has page-faults:u (3 samples): choose with --event" in done.stderr
    whole = document(both, "-s", "sym")
    check_ledgers(whole, "perf")
    assert whole["event"] == "cpu-clock"
    assert whole["sampled_events"] == [
        {"name": "cpu-clock", "samples": 4, "unit": "nanoseconds", "count": 400 * MS},
        {"name": "page-faults:u", "samples": 3, "unit": "events", "count": 1000}]
    assert totals(whole["scopes"][0], "sym") == {"spin": 300 * MS, "touch": 100 * MS,
                                                 "[unsampled]": 200 * MS}
    assert "also has" not in wplat("report", "--event", "cpu-clock", "-i", both).stderr


@pytest.mark.parametrize("verb", ["report", "script", "export -o - --format folded", "annotate",
                                  "waits", "path", "predict"])
def test_a_wrong_name_lists_the_right_ones(both, verb):
    errors = wplat(*verb.split(), "--event", "faults", "-i", both, status=1).stderr
    assert "no event 'faults'" in errors and "one of: cpu-clock, page-faults:u" in errors


def test_a_count_has_no_time(both):
    scope = scope_of(both, "--event", "page-faults", "-s", "sym")
    assert totals(scope, "sym", "events") == {"touch": 500, "load": 400, "main": 100}
    assert (scope["events"], scope["cpu_ns"], scope["idle_ns"]) == (1000, 0, 0)
    assert not any(row["wall_ns"] or row["cpu_ns"] for row in scope["rows"])
    assert not scope["findings"]


@pytest.mark.parametrize("view", ["", "-s sym", "-s sym -g", "-s sym --children", "-H"])
def test_no_table_of_a_count_shows_time(both, view):
    done = wplat("report", "--event", "page-faults", *view.split(), "-i", both)
    headline, table = done.stdout.split("\n", 1)
    assert headline == "app: 1.00 s elapsed, 1,000 events"
    assert "400" in table and not A_TIME.search(table) and "[idle]" not in table
    assert "context switches" not in done.stderr


def test_latency_divides_each_count_by_its_parallelism(both):
    args = "--event", "page-faults", "-s", "sym", "--children"
    assert totals(scope_of(both, *args), "sym", "events_over_parallelism") == {
        "touch": 500, "load": 100, "main": 100}
    text = wplat("report", "-i", both, *args).stdout
    assert re.search(r"1,000 +100.0% +100.0% +100 +1 +main", text)
    assert re.search(r"400 +40.0% +14.3% +400 +1 +load", text)
    cut = wplat("report", "-i", both, *args, "--time", "0.38,1").stdout
    assert re.search(r"400 +80.0% +50.0% +400 +1 +load", cut)


def test_filters_and_stretches_take_whole_counts(both):
    def counts(*args):
        return totals(scope_of(both, "--event", "page-faults", "-s", "sym", *args), "sym", "events")

    assert counts("--time", "0,0.36") == {"touch": 500}
    assert counts("--time", "0.36,1") == {"main": 100, "load": 400}
    assert counts("--parallelism", "2-") == counts("-c", "helper") == {"load": 400}


def test_every_export_has_the_count(both, tmp_path):
    stacks = {"app;main;touch": 500, "app;main": 100, "helper;main;load": 400}
    assert folded(both, "--weight", "events") == folded(both, "--event", "page-faults") == stacks
    script = wplat("script", "--weight", "events", "-i", both).stdout
    assert re.findall(r"(\d+) page-faults:u: ", script) == ["500", "100", "400"]
    svg = wplat("export", "--weight", "events", "--format", "svg", "-o", "-", "-i", both).stdout
    assert "<title>app: 1,000 events of page-faults:u</title>" in svg
    wplat("export", "--weight", "events", "-o", tmp_path / "a.pb.gz", "-i", both)
    profile = gzip.decompress((tmp_path / "a.pb.gz").read_bytes())
    assert b"events" in profile and b"nanoseconds" not in profile
    rows = wplat("export", "--format", "jsonl", "--event", "page-faults", "-o", "-", "-i", both)
    assert sum(json.loads(line).get("events", 0) for line in rows.stdout.splitlines()) == 1000
    assert "use --weight events" in wplat("script", "--event", "page-faults", "--weight", "wall",
                                          "-i", both, status=1).stderr


def test_threads_keep_their_times_beside_a_count(tmp_path):
    made = EventRecording()
    fault = made.event(b"page-faults")
    made.samples(fault, made.account(b"app", 400), [Counted(5, "main", [70])])
    made.account(b"quiet", 200)
    path = made.write(tmp_path / "faults.data")
    whole = document(path)
    check_ledgers(whole, "perf")
    assert [(row["comm"], row["wall_ns"], row["events"], row["samples"])
            for row in whole["scopes"][0]["rows"]] == [("app", 400 * MS, 70, 1),
                                                       ("quiet", 200 * MS, 0, 0)]
    assert whole["scopes"][0]["events"] == 70
    assert [row["wall_ns"] for row in scope_of(path, "-s", "sym")["rows"]] == [0]
    assert folded(path) == {"app;main": 70}


def test_diff_compares_counts(both, tmp_path):
    after, svg = two_events(tmp_path / "after.data", faults=2000), tmp_path / "diff.svg"
    args = "diff", both, after, "-s", "sym"
    text = wplat(*args, "--event", "page-faults", "--svg", svg).stdout
    assert text.startswith("app: page-faults:u 1,000 -> 2,500 (+150.0%)\n")
    assert re.search(r"\+1,500 +500 +2,000 +touch", text) and not A_TIME.search(text)
    assert "1,000 to 2,500, +1,500</title>" in svg.read_text()
    (scope,) = json.loads(wplat(*args, "--weight", "events", "--json").stdout)["scopes"]
    assert scope["events_change"] == 1500 and "cpu_change_ns" not in scope
    assert scope["rows"][0] == {"sym": "touch", "before": {"events": 500},
                                "after": {"events": 2000}, "events_change": 1500}
    assert "no change" in wplat(*args, "--event", "page-faults", "--fail-over", "1%").stdout


def test_diff_refuses_a_count_against_a_clock(both, tmp_path):
    made = EventRecording()
    fault = made.event(b"page-faults")
    made.samples(fault, made.account(b"app", 600), [Counted(5, "main", [70])])
    path = made.write(tmp_path / "faults.data")
    assert "only one of those is a count" in wplat("diff", both, path, status=1).stderr
    assert "no change" in wplat("diff", both, path, "--weight", "wall").stdout


def test_without_switches_nothing_shows_idle_time(tmp_path):
    path = two_events(tmp_path / "plain.data", weights="cpu")
    for event in "cpu-clock", "page-faults":
        for view in ("report", "report --tree", "report -s step", "report -s time", "script",
                     "export -o - --format folded", "export -o - --format trace"):
            assert "idle" not in wplat(*view.split(), "--event", event, "-i", path).stdout
    assert totals(scope_of(path, "-s", "sym"), "sym", "cpu_ns") == {"spin": 300 * MS,
                                                                    "touch": 100 * MS}
    for verb in "waits", "path", "predict":
        assert not wplat(verb, "-i", path, status=1).stdout


@pytest.fixture(scope="module")
def hybrid(tmp_path_factory):
    """A group on each kind of core. A small core's cycle is twice as long."""
    made = EventRecording(weights="perf")
    leaders = []
    for core, ns in (b"cpu_atom", 0.5), (b"cpu_core", 0.25):
        leaders.append(made.event(core + b"/cycles/u", CYCLES))
        made.event_time(leaders[-1], ns)
        for name in b"instructions", b"branches", b"branch-misses", b"cache-misses":
            made.event(b"%s/%s/u" % (core, name), member=True)
    app = made.account(b"app", 600)
    made.samples(leaders[0], app, [Counted(100, "main;chase", [4000, 1000, 200, 50, 30])])
    made.samples(leaders[1], app, [Counted(200, "main;chase", [4000, 3000, 200, 10, 10], 2),
                                   Counted(300, "main;add", [8000, 24000, 0, 0, 0])])
    return made.write(tmp_path_factory.mktemp("events") / "hybrid.data")


def test_a_hybrid_cpu_makes_one_profile(hybrid):
    whole = document(hybrid, "-s", "sym")
    assert whole["event"] == "cycles:u"
    assert [(row["sym"], row["samples"], row["cpu_ns"], row["wall_ns"])
            for row in whole["scopes"][0]["rows"]] == [("chase", 2, 3000, 2500),
                                                       ("add", 1, 2000, 2000)]
    assert "sampled on cycles:u of 2 kinds of core" in wplat("report", "-i", hybrid).stdout
    assert folded(hybrid, "--weight", "events") == {"app;main;chase": 8000, "app;main;add": 8000}
    assert folded(hybrid, "--weight", "events", "--event", "cpu_atom/cycles") == {
        "app;main;chase": 4000}
    assert "names several events" in wplat("report", "--event", "cpu_atom", "-i", hybrid,
                                           status=1).stderr


def test_a_group_gives_counters_and_ratios_for_each_function(hybrid):
    rows = {row["sym"]: row for row in scope_of(hybrid, "-s", "sym", "--children")["rows"]}
    assert rows["chase"]["counters"] == {"cycles:u": 8000, "instructions:u": 4000,
                                         "branches:u": 400, "branch-misses:u": 60,
                                         "cache-misses:u": 40}
    assert rows["chase"]["ratios"] == {"IPC": 0.5, "branches:u/kinsn": 100, "branch-misses:u%": 15,
                                       "cache-misses:u/kinsn": 10}
    assert (rows["add"]["ratios"]["IPC"], rows["add"]["ratios"]["branch-misses:u%"]) == (3, None)
    assert rows["main"]["children_ratios"]["IPC"] == 1.75
    assert scope_of(hybrid)["rows"][0]["counters"] == rows["main"]["children_counters"]
    text = wplat("report", "-s", "sym", "-i", hybrid).stdout
    assert re.search(r"cycles:u +instructions:u .* IPC .* Function", text)
    assert re.search(r"8,000 +24,000 +0 +0 +0 +3.00 +0.00 +- +0.00 +add", text)


def test_stretches_share_out_no_counter_twice(hybrid):
    rows = scope_of(hybrid, "-s", "time", "--time-quantum", "1ms")["rows"]
    assert sum(row["counters"]["instructions:u"] for row in rows) == 28000


def test_a_member_is_a_profile_of_its_deltas(hybrid):
    whole = document(hybrid, "--event", "branch-misses", "-s", "sym")
    assert [(row["sym"], row["events"], row["samples"])
            for row in whole["scopes"][0]["rows"]] == [("chase", 60, 2)]
    assert whole["sampled_events"][8] == {"name": "cpu_core/branch-misses/u", "samples": 1,
                                          "unit": "events", "count": 10,
                                          "leader": "cpu_core/cycles/u"}


def test_names_stay_text_and_twins_can_be_chosen(tmp_path):
    made, name = EventRecording(), b'\x1b[2J"<a>\xff'
    first, _, second = made.event(name), made.event(name + b"!", member=True), made.event(name)
    app = made.account(b"app", 600)
    made.samples(first, app, [Counted(1, "one", [1, 5])])
    made.samples(second, app, [Counted(2, "two", [2])])
    path, shown = made.write(tmp_path / "odd.data"), r'\x1b[2J"<a>\xff'
    done = wplat("report", "--header", "-s", "sym", "-i", path)
    assert "\x1b" not in done.stdout + done.stderr and f"{shown}#2 (1 sample)" in done.stderr
    assert scope_of(path)["rows"][0]["counters"] == {shown: 1, shown + "!": 5}
    assert folded(path, "--event", name.decode(errors="surrogateescape") + "#2") == {"app;two": 2}


@pytest.mark.parametrize("fault", ["no leader", "late", "unknown", "member", "short", "plain",
                                   "large group"])
def test_contradictions_are_refused(tmp_path, fault):
    made = EventRecording()
    event = made.event(b"a", member=fault == "no leader")
    nr_members = 64 if fault == "large group" else 1
    for _ in range(nr_members):
        made.event(b"b", member=True)
    app = made.account(b"app", 600)
    made.samples(event + {"unknown": 2, "member": 1}.get(fault, 0), app,
                 [Counted(1, "main", [1] * (1 + nr_members))])
    if fault == "late":
        made.event(b"c")
    if fault == "short":
        made._add(EVENT_SAMPLES, bytes([event, 0, 0, 1, *[1, 0] * 7]))
    if fault == "plain":
        made._add(11, bytes([1, *[1, 0] * 7]))
    assert "makes no sense" in wplat("report", "-i", made.write(tmp_path / "bad"), status=1).stderr
