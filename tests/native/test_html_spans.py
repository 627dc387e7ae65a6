# SPDX-License-Identifier: GPL-2.0-only
"""The page's spans, against `wplat spans`; and its choices of spans, against their filters."""

import pytest
from selenium.webdriver import Keys

from invented import SpanCount
from page_stories import (COMM, MARKUP, SHOP, drawn, folded, marked_up_server, notes_of, scope_of)
from span_story import EXAMPLE, OPEN_AT_STOP, Server, Work, spans_of
from story import BEGAN, MS
from support import totals

pytestmark = pytest.mark.xdist_group("browser")


def values(page, selector):
    return page.driver.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(each => +each.dataset.value)",
        f"{selector} [data-value]")


def histogram(page):
    return {start: count for start, count in page.driver.execute_script(
        "return [...document.querySelectorAll('#spans-histogram button')]"
        ".map(row => [+row.id.split('-')[1], +row.lastChild.dataset.value])") if count}


def buckets(spans):
    return {bucket["from_ns"]: bucket["count"] for bucket in spans["histogram"]}


def assert_same_spans(page, path, *args):
    spans = spans_of(path, *args)
    assert values(page, "#spans-tiles") == [
        spans[field] for field in ("count", "p50_ns", "p90_ns", "p99_ns", "p999_ns", "max_ns")]
    assert histogram(page) == buckets(spans)
    assert [(row["Cause"], row["Added"], row["Main in"] or 0) for row in page.rows("#causes")] == [
        (cause["text"], cause["added_ns"], cause["spans"]) for cause in spans["causes"]]
    if spans["verdict"] == "compared":
        assert values(page, "#averages") == [
            times["total_ns"] // times["count"]
            for times in (spans, spans["typical"], spans["slow"])]
    assert sorted((row["Length"], row["Start"], row["Blocked"], row["Main cause"])
                  for row in page.rows("#slowest")) == sorted(
        (span["length_ns"], span["start_ns"], span["blocked_ns"],
         span.get("cause", {"text": "[none]"})["text"])
        for span in spans["longest"] + spans["unfinished"])
    for note in notes_of("spans", path, *args):
        assert note in page.text("#causes-remarks")
    return spans


def assert_the_rest_is_filtered(page, path, *args):
    if page.name == "chromium":  # Firefox hides the page's constants from a script
        stacks, expected = drawn(page, "span_flame"), folded(path, *args)
        assert expected and all(abs(stacks[key] - expected[key]) <= 2 for key in stacks | expected)
    page.click("Profile")
    page.click("Commands")
    assert {row["Command"]: row["CPU"] for row in page.rows() if row["CPU"]} == +totals(
        scope_of("report", "-i", path, *args), "comm", "cpu_ns")
    page.click("Waits")
    assert sum(row["Blocked"] for row in page.rows("#waits")) == sum(
        row["wall_ns"] for row in scope_of("waits", path, *args)["rows"])
    page.click("Spans", "#tabs")


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_spans_and_a_choice_equal_the_command_line_s(view, shop_on, engine):
    path = shop_on[engine]
    page = view(path, at="tab=spans")
    assert f"{engine} engine" in page.text("#origin")
    assert assert_same_spans(page, path)["count"] == 1200
    assert page.text("#slow").split("\n")[2:] == [
        "All spans", "Slowest 10%", "Slowest 1%", "Slowest 0.1%"]
    label, count, args = {"module": ("Slowest 10%", 120, ["--slowest", "10%"]),
                          "perf": ("All spans", 1200, ["--in-span", "serve"])}[engine]
    page.click(label)
    assert f"which are {count:,}." in page.text("#choice")
    assert_same_spans(page, path, *args)
    assert_the_rest_is_filtered(page, path, *args)


def test_choosing_the_slow_ones_by_keyboard(each_view, tmp_path):
    path = marked_up_server(tmp_path / "data")
    page = each_view(path, at="tab=spans")
    assert assert_same_spans(page, path)["causes"][0]["object"] == MARKUP
    assert page.text("#spans-name") == MARKUP
    page.keys(f"#bucket-{20 * MS}", Keys.ENTER)
    assert page.state() == {"tab": "spans", "slow": "0-1"}
    assert page.driver.switch_to.active_element.get_attribute("id") == f"bucket-{20 * MS}"
    assert f"the slowest 1% of the spans of {MARKUP}, which are 4." in page.text("#choice")
    page.reload()
    assert_the_rest_is_filtered(page, path, "--slowest", "1%")
    assert f"behind /{COMM}" in page.text("#causes")
    assert not page.find_all("img, b")
    page.keys("#choice-view button", Keys.ENTER)
    assert "slow" not in page.state() and not page.find("#choice-view").is_displayed()
    page.back()
    assert page.find("#slow-1").get_attribute("aria-pressed") == "true"


def test_the_heat_map_chooses_a_range_and_the_histogram_follows(view, tmp_path):
    path = marked_up_server(tmp_path / "data")
    page = view(path, at="tab=spans")
    page.mouse("#heat", 0.3, 30).click_and_hold().move_by_offset(250, 0).release().perform()
    stretch = "{from},{to}".format(**page.state())
    assert 50 < sum(histogram(page).values()) < 150
    assert histogram(page) == buckets(spans_of(path, "--time", stretch))
    assert f"wplat spans --time {stretch}" in page.text("#spans-range")
    assert "does not apply" in page.text("#causes-range")
    page.keys("#slowest tbody button", Keys.ENTER)
    slowest = spans_of(path)["longest"][0]
    assert float(page.state()["from"]) == slowest["start_ns"] / 1e9
    page = view(path, at="tab=spans&view=0.201,0.3")
    page.keys("#heat", Keys.RIGHT)
    assert page.text("#heat-status").startswith("1 of 20 ms to 50 ms · 3.0 ms from 0.2010 s")


def test_spans_that_were_only_counted_or_never_ended(view, tmp_path):
    server = Server(over_ns=20 * MS, cost_ns=1700, overhead_ns=200_000)
    worker, at = server.thread("worker"), 1
    for _ in range(30):
        at = server.request(worker, at, Work(2, "parse"), flags=EXAMPLE) + 1
    for _ in range(4):
        at = server.request(worker, at, Work(2, "parse"), Work(30, "search")) + 1
    server.request(worker, 1900, Work(100, "search"), flags=OPEN_AT_STOP)
    server.span_counts(BEGAN, BEGAN + 2000 * MS, [SpanCount(980, 2 * MS + 5000),
                                                  SpanCount(16, 3 * MS, blocked=MS)])
    path = server.finish(tmp_path / "data", 2000)
    page = view(path, at="tab=spans")
    assert assert_same_spans(page, path)["count"] == 1000
    assert page.text("#spans-remarks").splitlines() == [
        "996 of them took under 20 ms, and were only counted, to within 1% of their length",
        "1 more had not ended at the stop: left out, as the length is only a bound",
        "each length includes about 1.70 us of the probes' own"]
    assert "Not ended" in page.rows("#slowest")[0]["detail"]
    assert "distorts the program" in page.text("#warnings")
    page.click("All spans")
    assert "Those under 20 ms were only counted" in page.text("#choice")
    assert histogram(view(path, at="tab=spans&from=1")) == buckets(spans_of(path, "--time", "1,2"))


def test_a_page_that_was_exported_with_a_filter_offers_no_other(view, tmp_path):
    path = marked_up_server(tmp_path / "data")
    page = view(path, "--slowest", "3", at="tab=spans&slow=0-1")
    assert assert_same_spans(page, path, "--slowest", "3")["slow"]["count"] == 3
    assert not page.find("#slow").is_displayed()
    page.click("Waits")
    assert "From: wplat waits --off-cpu --slowest 3" in page.text("#waits-remarks")


def test_of_many_names_the_slowest_of_each_come_first(view, tmp_path):
    server = Server()
    worker, at = server.thread("worker"), 1
    for kind in range(1, 12):
        server.span_kind(f"name{kind}".encode(), 0, 0, 0)
    for number in range(240):
        at = server.request(worker, at, Work(1 + number // 228, "parse")) + 1
        server.served[-1] = server.served[-1]._replace(kind=number % 12)
    page = view(server.finish(tmp_path / "data", at), at="tab=spans")
    page.click("name11")
    assert page.text("#slow").split("\n")[1:] == ["No filter", "Slowest 1%"]
    assert "no room for every choice" in page.text("#spans-remarks")
    page.click("Slowest 1%")
    assert "spans of name11, which are 1." in page.text("#choice")
    assert page.state() == {"tab": "spans", "spans.name": "11", "slow": "11-1"}


def test_it_fits_a_narrow_window(view):
    page = view(SHOP, at="tab=spans&slow=0-1&from=1&to=2")
    page.resize(400)
    assert page.layout_faults() == []
