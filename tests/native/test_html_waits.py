# SPDX-License-Identifier: GPL-2.0-only
"""The page's waits, off-CPU flame graph and lanes of threads, against `wplat waits`."""

from collections import Counter

import pytest
from selenium.webdriver import Keys

from page_stories import (COMM, MARKUP, SHOP, drawn, folded, marked_up_server, notes_of, scope_of)
from service_story import Service
from story import MS
from support import ROOT, wplat

pytestmark = pytest.mark.xdist_group("browser")

TABLES = {"All sleep": "--off-cpu", "Object": "--off-cpu -s object",
          "Holder": "--off-cpu -s holder", "Locks": "--locks -s object,holder -g",
          "Neighbour": "--runnable", "Longest": "--off-cpu --longest 20", "Idle": "",
          "Run queue": ""}
FIELDS = {"Command": "comm", "Reason": "reason", "System call": "syscall", "Waited on": "object",
          "Kind": "object_kind", "Holder": "holder", "Woken by": "waker", "Behind": "behind",
          "Start": "start_ns", "Blocked": "wall_ns", "Wall": "wall_ns", "Delay": "wall_ns"}
LENGTHS = {"Times": "count", "Median": "p50_ns", "p90": "p90_ns", "p99": "p99_ns",
           "Longest": "max_ns"}


def assert_merged_as_in_the_terminal(shown, rows, *args):
    """There, rows of one holder are one whoever woke them."""
    merged = Counter()
    for row in rows:
        merged[row["comm"], row["reason"], row["syscall"], row["object"],
               row["holder"] or row.get("waker", "")] += row["wall_ns"]
    titles = "Command", "Reason", "System call", "Waited on", "Holder or waker"
    assert {tuple(line.get(title, "") for title in titles): line.get("Blocked", line.get("Wall"))
            for line in shown} == dict(merged.most_common(100))
    lines = wplat("waits", *args, "--percent-limit", 0).stdout.splitlines()[3:]
    for line, printed in zip(shown, lines):
        assert not line["Times"] or printed.split()[3] == f"{line['Times']:,}"


def assert_same_table(page, path, name):
    page.click(name, "#waits-view .tools")
    scope = scope_of("waits", path, *TABLES[name].split())
    rows = scope["rows"] if name != "Run queue" else [
        {**row, "wall_ns": row["total_ns"]} for row in scope["run_queue"]]
    shown = page.rows("#waits")
    if name in ("All sleep", "Idle"):
        assert_merged_as_in_the_terminal(shown, rows, path, *TABLES[name].split())
        rows = []
    else:
        assert len(shown) == min(len(rows), 30 if name == "Locks" else 100)
    for line, row in zip(shown, rows):
        for title in line.keys() & FIELDS:
            assert line[title] in (row.get(FIELDS[title], ""), "" if row.get(FIELDS[title]) else
                                   "[none]"), (name, title)
        for title in line.keys() & LENGTHS:
            assert line[title] == (row[LENGTHS[title]] if row["count"] else ""), (name, title)
    if name != "Run queue":  # the notes of `waits` are about the table before that one
        for note in notes_of("waits", path, *TABLES[name].split()):
            assert note in page.text("#waits-remarks")
    return shown


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_each_table_and_the_flame_graph_equal_the_command_line_s(view, shop_on, engine):
    path = shop_on[engine]
    page = view(path, at="tab=waits")
    assert f"{engine} engine" in page.text("#origin")
    sizes = {name: len(assert_same_table(page, path, name)) for name in TABLES}
    assert all(sizes[name] for name in ("All sleep", "Object", "Longest", "Run queue"))
    stacks, expected = drawn(page, "sleep_flame"), folded(path, "--weight", "off-cpu")
    assert expected and all(abs(stacks[key] - expected[key]) <= 2 for key in stacks | expected)


def test_from_a_finding_to_the_holder_s_stack(each_view, tmp_path):
    service = Service()
    lock = service.object("mutex", MARKUP)
    owner = service.thread(COMM).runs(0, 900, calls=["main", "compact"])
    service.thread("worker").runs(0, 10).sleeps("futex", lock, by=owner).runs(900, 1000)
    path = service.finish(tmp_path / "data", 1000)
    page = each_view(path)
    page.keys("#findings button", Keys.ENTER)
    assert page.state()["waits.by"] == "locks"
    (row,) = assert_same_table(page, path, "Locks")
    assert (row["Waited on"], row["Holder"], row["Blocked"]) == (MARKUP, COMM, 890 * MS)
    assert page.text("#waits-stacks").splitlines() == [
        f"890 ms: waiting for {MARKUP}", "futex", "main",
        f"890 ms: meanwhile {COMM} was running", "compact", "main"]
    page.type("#sleep-find", "futex")
    assert page.text("#sleep-matches") == "Matches: 890 ms, 100.0%"
    assert not page.find_all("img, b")


def test_choices_are_in_the_address_and_a_range_is_said_not_to_apply(view, tmp_path):
    page = view(marked_up_server(tmp_path / "data"), at="tab=waits&waits.by=holder")
    page.keys("#waits tbody button", Keys.END, Keys.ENTER)
    assert page.state() == {"tab": "waits", "waits.filter": COMM}
    assert [row["Waited on"] for row in page.rows("#waits")
            if row["Holder or waker"]] == [MARKUP]
    page.back()
    page.click("Longest", "#waits-view .tools")
    assert not page.find("#waits-range").is_displayed()
    page.type("#waits-filter", "futex")
    page.keys("#waits tbody button", Keys.ENTER)
    longest = page.rows("#waits")[0]
    assert longest["Blocked"] == 45 * MS
    assert float(page.state()["from"]) == longest["Start"] / 1e9
    page.reload()
    assert page.rows("#waits")[0] == longest
    assert "does not apply" in page.text("#sleep-range")
    advised = page.text("#waits-range").split("run: wplat ")[1].split()
    assert max(row["wall_ns"] for row in scope_of(*advised, "-i", tmp_path / "data")["rows"]
               if row["object"]) == 45 * MS


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_each_thread_s_times_equal_the_command_line_s(view, shop_on, engine):
    path = shop_on[engine]
    page = view(path, at="tab=threads")
    rows = {int(row["Thread"].split(":")[0]): row for row in page.rows("#threads")}
    assert len(rows) >= 5
    for titles, verb, field in [
            (["Running"], "report", "cpu_ns"), (["Runnable"], "waits --runnable", "wall_ns"),
            (["On a lock"], "waits --locks", "wall_ns"),
            (["On a lock", "On the disk", "Other sleep"], "waits --off-cpu", "wall_ns")]:
        expected = Counter()
        for row in scope_of(*verb.split(), "-i", path, "-s", "tid")["rows"]:
            expected[row["tid"]] += row[field]
        assert +Counter({tid: sum(row[title] or 0 for title in titles)
                         for tid, row in rows.items()}) == +expected, verb


def test_a_lane_says_what_its_thread_waited_for(each_view, tmp_path):
    page = each_view(marked_up_server(tmp_path / "data"), at="tab=threads&view=0.21,0.23")
    page.keys("#lanes", Keys.RIGHT, Keys.RIGHT)
    assert page.text("#lanes-status").startswith(f"101:{COMM}: running 100% ·")
    page.keys(None, Keys.DOWN)
    assert page.text("#lanes-status").startswith(
        f"100:worker: on a lock 100% · waiting in or for {MARKUP}, held by {COMM} ·")
    page.keys(None, Keys.ENTER)
    assert 0.21 <= float(page.state()["from"]) < float(page.state()["to"]) < 0.212
    page.keys(None, Keys.ESCAPE)
    assert page.state() == {"tab": "threads"}
    page.mouse("#lanes", 0.5, 30).click_and_hold().move_by_offset(200, 0).release().perform()
    assert 0.2 < float(page.state()["to"]) - float(page.state()["from"]) < 0.4


def test_what_is_left_out_is_stated(view, tmp_path):
    service = Service(80)
    for number in range(70):
        thread = service.thread(f"t{number}").runs(0, 1 + number)
        for turn in range(4):
            thread.sleeps("read", service.object("file", f"/{number}/{turn}"), "disk")
            thread.runs(100 + 10 * turn, 101 + 10 * turn)
    path = service.finish(tmp_path / "data", 140)
    page = view(path, at="tab=waits")
    rest = scope_of("waits", "--off-cpu", path)["rows"][200:]
    assert (len(rest), sum(row["wall_ns"] for row in rest)) == (80, 720 * MS)
    assert "80 more rows, with 720 ms, are left out." in page.text("#waits-remarks")
    page.click("Threads")
    assert "the 64 of 70 threads" in page.text("#lanes-remarks")
    assert {row["Thread"].split(":")[1] for row in page.rows("#threads")} == {
        f"t{number}" for number in range(6, 70)}


def test_without_off_cpu_only_what_is_known_is_offered(view, tmp_path):
    service = Service(off_cpu="no")
    service.thread("worker").runs(0, 10).sleeps().runs(50, 60)
    path = service.finish(tmp_path / "data", 60)
    page = view(path, at="tab=waits")
    assert page.text("#waits-view .switch").split("\n")[-3:] == ["Neighbour", "Idle", "Run queue"]
    assert assert_same_table(page, path, "Idle")[0]["Wall"] == 40 * MS
    assert "record with --off-cpu" in page.text("#waits-remarks")
    assert not page.find("#sleep-view").is_displayed()
    page.click("Threads")
    assert "Only running time is known" in page.text("#lanes-remarks")
    assert "Threads" not in view(ROOT / "tests/fixtures/v1-build-module.wplat").text("#tabs")


def test_they_fit_a_narrow_window(view):
    page = view(SHOP, at="tab=waits&from=1&to=2&theme=dark")
    page.resize(400)
    for name in ("All sleep", "Locks", "Longest", "Threads"):
        page.click(name, "#tabs" if name == "Threads" else "#waits-view .tools")
        assert page.layout_faults() == []


def test_a_flame_graph_keeps_its_widest_frames_and_all_its_time(view, tmp_path):
    service = Service()
    thread, at = service.thread("worker").runs(0, 1), 1
    for number in range(310):
        slept = 2 if number < 290 else 1
        thread.sleeps(calls=[f"f{number}", *["deep"] * 99]).runs(at + slept, at + slept + 1)
        at += slept + 1
    page = view(service.finish(tmp_path / "data", at), at="tab=waits&sleep.find=deep")
    assert "2,000 frames of 1.0 ms or less are left out" in page.text("#sleep-remarks")
    assert "sleep, 600 ms" in page.text("#sleep-base")
    assert page.text("#sleep-matches") == "Matches: 580 ms, 96.7%"
