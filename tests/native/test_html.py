# SPDX-License-Identifier: GPL-2.0-only
"""The HTML report in a browser, against `report --json`."""

import re
import shutil

import pytest
from selenium.webdriver import Keys

import invented
from pages import engines_and_browsers, scope, time_in
from simulated import TICK, Simulated
from span_story import random_server
from story import MS, Story, small_build
from support import ROOT, totals, wplat

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "</script><img src=x onerror=alert(1)>&amp;"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "project"
    shutil.copytree(ROOT / "tests/demo/project", folder)
    wplat("record", "--engine", "perf", "--off-cpu", "--", "make", "-j2", cwd=folder)
    return folder / "wplat.data"


def column(page, name, title="Wall"):
    return {re.sub(r" \(\d+ runs\)$", "", row[name]): row[title] for row in page.rows()
            if row[name] != "[idle]" and not isinstance(row[title], str)}


def assert_same_numbers(page, path, *args):
    for view, name, key in [("Steps", "Step", "step"), ("Commands", "Command", "comm")]:
        page.click(view)
        expected = scope(path, "-s", key, *args)
        # A stretch with no room to spare may have been scaled to fit, which rounds each row.
        slack = 20 if expected.get("stretch", {}).get("unplaced_ns") == 0 else 0
        for title, field in (("Wall", "wall_ns"), ("CPU", "cpu_ns")):
            assert column(page, name, title) == pytest.approx(+totals(expected, key, field),
                                                              rel=0, abs=slack)
        if key == "step":
            assert column(page, name, "Idle") == +totals(expected, key, "idle_ns")
    page.click("Functions")
    expected = {(row["sym"], row["dso"]): row["wall_ns"]
                for row in scope(path, "-s", "sym,dso", *args)["rows"]}
    rows = [row for row in page.rows() if row["Function"] != "[idle]"]
    assert len(rows) >= min(len(expected), 50)
    for row in rows:
        key = row["Function"], row["Object"] or row["Function"]
        assert row["Wall"] == pytest.approx(expected[key], abs=1000)


def flame_figure(page, selector="#flame-status"):
    """The time that the status line leads with, to compare with one in nanoseconds."""
    return time_in(page.text(selector))


def test_a_real_build_has_the_numbers_of_the_report(view, real):
    page, whole = view(real), scope(real)
    assert_same_numbers(page, real)
    bars = page.driver.find_elements("css selector", "#histogram [data-value]")
    assert [int(bar.get_attribute("data-value")) for bar in bars] == whole["parallelism_ns"]
    assert whole["elapsed_ns"] == flame_figure(page)
    assert whole["elapsed_ns"] == flame_figure(page, "#elapsed")
    assert "critical path" in page.text("#timeline-legend")


@engines_and_browsers
def test_either_engine_in_either_browser_has_the_numbers_of_the_report(each_view, build):
    page = each_view(build)
    assert_same_numbers(page, build)
    page.type("#from", 1)
    page.type("#to", 4)
    assert_same_numbers(page, build, "--time", "1,4")


def test_dragging_filters_everything(view, real):
    page = view(real)
    page.mouse("#timeline", 0.3, 60).click_and_hold().move_by_offset(350, 0).release().perform()
    start, end = (page.find(field).get_property("value") for field in ("#from", "#to"))
    length = (float(end) - float(start)) * 1e9
    assert 0.2 < length / scope(real)["elapsed_ns"] < 0.4
    assert_same_numbers(page, real, "--time", f"{start},{end}")
    assert length == flame_figure(page, "#elapsed")
    page.click("CPU")
    assert totals(scope(real, "--time", f"{start},{end}"), field="cpu_ns").total() == flame_figure(
        page)
    page.click("Show all")
    assert scope(real)["cpu_ns"] == flame_figure(page)


@pytest.mark.parametrize("seed", [0, 2, 3, 6, 14])
def test_a_range_holds_its_own_length(view, tmp_path, seed):
    made = Simulated(seed, tmp_path / "data")
    page, last = view(made.path), made.length * TICK // 10**6
    start, end = last // 3 / 1000, 2 * last // 3 / 1000
    for field, value in (("#to", end), ("#from", start)):
        page.type(field, value)
    assert_same_numbers(page, made.path, "--time", f"{start},{end}")
    page.click("Commands")
    assert sum(row["Wall"] for row in page.rows()) == pytest.approx((end - start) * 1e9, abs=10)


def test_counts_of_events_are_not_shown_as_time(view, tmp_path):
    story = Story(weights="cpu", unit="events", event="page-faults", clock="no")
    story.start("app", 0).runs(0, 3)
    page = view(story.finish(tmp_path / "story", 3))
    assert (page.text("#cpu-title"), page.text("#cpu")) == ("Events", "3,000,000 page-faults")
    assert page.text("#flame-status").startswith("3,000,000 page-faults")
    assert [row["Events"] for row in page.rows()] == [3_000_000]


def test_zooming_searching_and_filtering_the_flame_graph(view, real):
    page = view(real)
    page.click("CPU")
    page.keys("#flame", Keys.DOWN, Keys.ENTER)
    ((busiest, ns),) = totals(scope(real), field="cpu_ns").most_common(1)
    assert page.text("#flame-status").endswith(f": {busiest}") and ns == flame_figure(page)
    page.mouse("#flame", 0.98, 28).perform()
    assert page.text("#flame-status").endswith(f": {busiest}")
    page.mouse("#flame", 0.5, 8).click().perform()
    assert not page.find("#flame-unzoom").is_enabled()

    page.find("#flame").send_keys("/")
    page.driver.switch_to.active_element.send_keys("/^toplev::main$/")
    (row,) = [row for row in scope(real, "--children", "-s", "sym")["rows"]
              if row["sym"] == "toplev::main"]
    assert row["children_cpu_ns"] == flame_figure(page, "#flame-matches")

    page.click("1 (alone)")
    assert totals(scope(real, "--parallelism", "1"), field="cpu_ns").total() == flame_figure(page)


def test_sorting_and_filtering_a_table(view, real):
    page = view(real)
    for title, descending in [("Start", False), ("Start", True), ("Duration", True),
                              ("Step", False)]:
        page.find("#table thead").find_element("xpath", f".//button[.='{title}']").click()
        values = [row[title] for row in page.rows() if row["Step"] != "[idle]"]
        assert values == sorted(values, reverse=descending) and len(values) > 8
    page.find("#table-filter").send_keys("compile jul")
    assert [row["Step"] for row in page.rows()] == ["compile julia.c"]
    page.find("#table-filter").send_keys("?!(")
    assert "No row matches" in page.text("#table-empty")


def test_the_timeline_by_keyboard(view, tmp_path):
    page = view(small_build(tmp_path / "build"))
    assert "while 'link app' waited for the disk" in page.text("#findings")
    assert [page.text(tile) for tile in ("#cpu", "#parallelism", "#efficiency", "#idle")] == [
        "940 ms", "0.9 of 4", "24%", "260 ms"]
    timeline = page.find("#timeline")
    timeline.send_keys(Keys.DOWN * 3)
    assert page.text("#timeline-status") == (
        "compile src/b.c · 200 ms from 0.01 s · wall 100 ms · CPU 200 ms · exit 0")
    timeline.send_keys(Keys.DOWN, Keys.ENTER)
    assert page.text("#timeline-status").endswith("300 ms on the critical path")
    assert [(row["Step"], row["Wall"], row["Idle"]) for row in page.rows()] == [
        ("link app", 100 * MS, 180 * MS), ("[idle]", "", 20 * MS)]
    timeline.send_keys(Keys.ESCAPE, Keys.ESCAPE, "+", "+", Keys.RIGHT * 4, Keys.ENTER)
    assert [page.find(field).get_property("value") for field in ("#from", "#to")] == ["0.5", "0.75"]
    page.mouse("#timeline", 0.5, 60).perform()
    assert "idle for 200 ms · disk · until ld ran" in page.text("#timeline-status")


def test_markup_stays_text(view, tmp_path):
    story = Story(command=MARKUP, host=MARKUP)
    story.start(f"'<i>x' '{MARKUP}'", 0).runs(0, 500, calls=[MARKUP])
    page = view(story.finish(tmp_path / "story", 500))
    assert page.text("#title") == MARKUP and page.text("#origin").startswith(MARKUP)
    assert page.rows()[0]["Step"] == f"<i>x {MARKUP}"
    assert f"'<i>x {MARKUP}' ran alone" in page.text("#findings")
    page.click("Functions")
    assert page.rows()[0]["Function"] == MARKUP
    assert page.driver.find_elements("css selector", "img, td i") == []

    page = view(invented.awkward(tmp_path / "awkward"))
    page.click("Commands")
    assert {row["Command"] for row in page.rows()} == {shown for _, shown, _ in invented.AWKWARD}


def test_scopes_themes_and_empty_states(view, tmp_path):
    page = view(invented.build(tmp_path / "two", scopes=2))
    page.click("web")
    assert page.text("#title") == "web" and page.text("#elapsed") == "1.00 s"
    light = page.find("body").value_of_css_property("background-color")
    page.click("Dark")
    assert page.find("body").value_of_css_property("background-color") != light

    story = Story(stacks="none", engine="perf", **{"off-cpu": "no"})
    story.start("app", 0).runs(0, 5)
    page = view(story.finish(tmp_path / "plain", 5))
    assert "record with -g" in page.text("#flame-flat")
    assert "--off-cpu" in page.text("#timeline-empty")
    assert "--engine module" in page.text("#timeline-empty")


def test_the_page_takes_no_filter(real):
    assert "filters of its own" in wplat("export", real, "--format", "html", "-c", "cc1",
                                         status=2).stderr


def test_the_page_can_be_of_the_slowest_spans(view, tmp_path):
    path = tmp_path / "data"
    random_server(path, 0)
    page = view(path, "--slowest", 3)
    for by, name, key in [("Commands", "Command", "comm"), ("Functions", "Function", "sym")]:
        page.click(by)
        expected = totals(scope(path, "-s", key, "--slowest", 3), key, "cpu_ns")
        assert {row[name]: row["CPU"] for row in page.rows()} == expected
    assert "in 3 spans: " in page.text("#warnings")
