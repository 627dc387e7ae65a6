# SPDX-License-Identifier: GPL-2.0-only
"""The page's prediction and comparison, against `wplat predict` and `wplat diff`."""

import pytest
from selenium.webdriver import Keys

from page_stories import COMM, MARKUP, SHOP, SHOP_UNLOCKED, build, scope_of
from story import MS
from support import ROOT, wplat

pytestmark = pytest.mark.xdist_group("browser")

FIXTURES = ROOT / "tests/fixtures"


def assert_same_prediction(page, path):
    scope = scope_of("predict", path)
    text = wplat("predict", path, "--scope", scope["name"]).stdout
    rows = page.rows("#prediction")
    assert [(row["CPUs"], row["Elapsed"], row.get("Peak memory")) for row in rows] == [
        (row["cpus"], "?" if row["range_only"] else row["elapsed_ns"], row["peak_rss_bytes"])
        for row in scope["predictions"]]
    lines = [line for line in text.splitlines() if " to " in line]
    for row, line in zip(rows, lines):
        assert f" {row['Range']} " in line
    assert [(row["Step"], row["Elapsed"]) for row in page.rows("#whatif")] == [
        (row["step"], row["elapsed_ns"]) for row in scope["what_ifs"]]
    assert page.text("#prediction-headline")[:-1] in text.splitlines()[0]
    assert page.text("#prediction-caveats").splitlines()[:-1] == [
        caveat["text"] for caveat in scope["caveats"]]
    return scope


def test_a_prediction_and_its_what_ifs(each_view, tmp_path):
    path = build(tmp_path / "data")
    page = each_view(path, at="tab=prediction&from=0.1")
    assert len(assert_same_prediction(page, path)["what_ifs"]) == 3
    best = page.rows("#whatif")[0]
    assert (best["Step"], round(best["Saves"] / MS)) == (f"compile {COMM}.c", 150)
    assert "does not apply" in page.text("#prediction-range")
    page.keys("#whatif tbody button", Keys.ENTER)
    assert page.state()["tab"] == "path" and COMM in page.text("#step-name")
    assert not page.find_all("img, b")


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_where_only_a_range_is_known_no_figure_is_given(view, engine):
    path = FIXTURES / f"v1-build-{engine}.wplat"
    scope = assert_same_prediction(view(path, at="tab=prediction"), path)
    assert scope["caveats"] and any(row["range_only"] for row in scope["predictions"])


def test_a_service_has_no_prediction(view):
    assert "Prediction" not in view(SHOP).text("#tabs")


def compare(view, folder, *args, at="", status=0):
    done = wplat("diff", *args, "--html", folder / "diff.html", status=status)
    assert done.stdout == wplat("diff", *args, status=status).stdout
    page = view(folder / "diff.html", at=at)
    notes = page.driver.execute_script("return document.body.innerText")
    for line in done.stderr.splitlines():
        if "over the limit" not in line:
            assert line.removeprefix("wplat: ").removeprefix("warning: ").strip() in notes
    return page, done.stdout


def assert_same_changes(page, *paths):
    for title, key in [("Command", "comm"), ("Step", "step"), ("Function", "sym")]:
        page.click(title, "#changes-view .tools")
        scope = scope_of("diff", *paths, "-s", key, "--percent-limit", "0.1")
        while page.find("#changes-view .more").is_displayed():
            page.find("#changes-view .more").click()
        rows = page.rows("#changes")
        assert {(row[title], row["Before"], row["After"], row["CPU change"] or 0) for row in rows
                if row[title] != "[idle]" and "smaller change" not in row[title]} == {
            (row[key], *(row[side]["wall_ns"] + row[side].get("idle_ns", 0)
                         for side in ("before", "after")), row["cpu_change_ns"])
            for row in scope["rows"]}
        assert sum(row["Change"] or 0 for row in rows) == scope["elapsed_change_ns"]
    return scope


def test_two_builds_compared(each_view, tmp_path):
    paths = build(tmp_path / "a"), build(tmp_path / "b", 100, "xz -T2 app")
    page, text = compare(each_view, tmp_path, *paths)
    assert page.text("#headline") == "200 ms faster (-26.8%)" == text.splitlines()[0].split(": ")[1]
    assert_same_changes(page, *paths)
    assert page.rows("#changes")[0]["Function"] == MARKUP
    page.back()
    assert page.rows("#changes")[0]["Step"] == f"compile {COMM}.c"
    page.keys("#shift", Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.LEFT)
    assert page.text("#shift-status").endswith(f"{MARKUP} · 300 ms to 100 ms, -200 ms")
    page.keys(None, Keys.ENTER)
    assert "shift.zoom" in page.state()
    page.click("CPU", "#shift-view")
    assert page.state() == {"changes.by": "step", "shift.weight": "cpu"}
    assert not page.find_all("img, b")


def test_the_engines_compared_with_the_warning_that_they_differ(view, tmp_path):
    paths = FIXTURES / "v1-build-module.wplat", FIXTURES / "v1-build-perf.wplat"
    page, _ = compare(view, tmp_path, *paths, at="from=0.01")
    assert_same_changes(page, *paths)
    assert "differ in engine" in page.text("#warnings")
    assert "does not apply" in page.text("#changes-range")
    page.resize(400)
    for tab in ("Comparison", "Prediction"):
        page.click(tab)
        assert page.layout_faults() == []


def test_spans_compared(view, tmp_path):
    page, _ = compare(view, tmp_path, SHOP, SHOP_UNLOCKED)
    (spans,) = scope_of("diff", SHOP, SHOP_UNLOCKED)["spans"]
    rows = page.rows("#percentiles")
    assert [(row["Before"], row["After"], row["Change"]) for row in rows] == [
        (spans["before"][field], spans["after"][field], change)
        for field, change in spans["change"].items()]
    assert [row["Percentile"] for row in rows if "detail" in row] == ["serve p99.9"]


def test_several_runs_a_side_have_intervals(view, tmp_path):
    before = [build(tmp_path / f"a{ms}", ms) for ms in (298, 300, 303)]
    after = [build(tmp_path / f"b{ms}", ms) for ms in (497, 500, 502)]
    args = ["--before", *before, "--after", *after, "--percent-limit", "0"]
    page, text = compare(view, tmp_path, *args, "--fail-over", "5%", status=3)
    assert page.text("#headline").startswith(text.splitlines()[0].split(": ")[1])
    assert page.text("#outcome").splitlines() == text.splitlines()[-2:]
    rows = page.rows("#changes")
    assert {(row["Step"], row["Change"] or 0, row["Before"]) for row in rows} == {
        (row["step"], row["elapsed_change_ns"], row["before"]["elapsed_ns"])
        for row in scope_of("diff", *args)["rows"]}
    assert rows[0]["Verdict"] == "slower" and f" {rows[0]['Interval']} " in text
    assert f"are of {after[-1]}." in page.text("#changes-remarks")


def test_what_html_cannot_be_combined_with(tmp_path):
    before, after = build(tmp_path / "a"), build(tmp_path / "b")
    size = before.stat().st_size
    assert "filters" in wplat("diff", before, after, "--html", tmp_path / "x", "-c", "gcc",
                              status=2).stderr
    assert "standard output" in wplat("diff", before, after, "--html", "-", status=2).stderr
    for sides in ([before, after], ["--before", before, "--after", after]):
        wplat("diff", *sides, "--html", before, status=1)
    assert before.stat().st_size == size and not (tmp_path / "x").exists()
