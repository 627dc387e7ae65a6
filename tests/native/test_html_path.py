# SPDX-License-Identifier: GPL-2.0-only
"""From a finding to its cause on the page: the critical path, and a step's neighbours."""

import re

import pytest
from selenium.webdriver import Keys

from pages import both_engines, engines_and_browsers, range_of, scope, time_in
from story import MS, Story, small_build
from support import totals, wplat

pytestmark = pytest.mark.xdist_group("browser")
STATES = ["Running", "Runnable", "Blocked"]


def facts(page):
    return page.driver.execute_script(
        "return Object.fromEntries([...document.querySelectorAll('#step-facts dd')].map("
        "value => [value.previousSibling.textContent, +value.dataset.value]))")


def neighbours(page, table):
    return {row["Step"]: row["detail"] for row in page.rows(table)}


def build_with_files(path):
    """Recorded without --off-cpu. Two compiles need a header, and the link needs both."""
    story = Story(files="observed", **{"off-cpu": "no"})
    make = story.start("make -j2", 0).runs(0, 10)
    story.start("perl gen.pl", 10, make).runs(10, 100).uses("gen.pl", "gen.h")
    story.start("gcc -c a.c", 100, make).runs(100, 500).uses("a.c gen.h", "a.o")
    story.start("gcc -c b.c", 100, make).runs(100, 200).uses("b.c gen.h", "b.o")
    link = story.start("ld -o app a.o b.o", 500, make).runs(500, 600).uses("a.o b.o", "app")
    make.runs(600, 610, link)
    return story.finish(path, 610)


@engines_and_browsers
def test_the_path_is_the_command_lines(each_view, build):
    page, parts = each_view(build, at="tab=path"), scope(build, verb="path")["rows"]
    printed = wplat("path", "-i", build, "--scope", "build").stdout.splitlines()[3:]
    shown = page.driver.execute_script(
        "return [...document.querySelectorAll('#path tbody tr')].map("
        "row => [...row.cells].map(cell => cell.firstChild?.textContent ?? ''))")
    assert len(shown) == len(printed) > 5
    for (name, *figures), line, row in zip(shown, printed, page.rows("#path")):
        assert " ".join(line.split()).startswith(" ".join(filter(None, [*figures, name])))
        assert row.get("detail", "") in line
    for state in STATES:
        assert (sum(row[state] or 0 for row in page.rows("#path"))
                == sum(part["wall_ns"] for part in parts if part["state"] == state.lower()))
    page.click("Over 0.01%")
    assert len(page.rows("#path")) > len(shown)


@both_engines
def test_each_step_has_its_time_on_the_path_and_its_slack(view, build):
    page, on_path = view(build), totals(scope(build, verb="path"), "step")
    steps = {row["step"]: row for row in scope(build, "-s", "step")["rows"]}
    for _ in steps:
        page.keys("#timeline", Keys.DOWN, Keys.SPACE)
        name, shown = page.text("#step-name"), facts(page)
        told = re.findall(r"[^·]* on the critical path", page.text("#timeline-status"))
        assert [time_in(text) for text in told] == ([on_path[name]] if on_path[name] else [])
        assert shown == {"On the path": on_path[name]} | {
            title: steps[name][f"{title.lower()}_ns"]
            for title in ("Start", "Duration", "Wall", "CPU", "Slack")
            if f"{title.lower()}_ns" in steps[name]}
        steps[name] = None
    assert not any(steps.values())


def test_keys_walk_the_path_and_go_to_neighbours(each_view, tmp_path):
    page = each_view(build_with_files(tmp_path / "build"))
    page.keys("#tabs button", Keys.RIGHT)
    page.keys("#path tbody button", Keys.DOWN, Keys.DOWN)
    assert page.text("#step-name") == "compile a.c" == page.text("#path [aria-current] button")
    assert neighbours(page, "#before") == {"script gen.pl": "for gen.h"}
    assert neighbours(page, "#after") == {"link app": "for a.o"}
    page.keys(None, Keys.DOWN)
    assert neighbours(page, "#before") == {"compile a.c": "for a.o", "compile b.c": "for b.o"}
    page.keys("#before tbody button", Keys.DOWN, Keys.ENTER)
    assert page.text("#step-name") == "compile b.c" and not page.find_all("#path [aria-current]")
    assert (facts(page)["Slack"], facts(page)["On the path"]) == (300 * MS, 0)
    page.back()
    assert page.text("#step-name") == "link app"
    page.keys("#path tbody button", Keys.END)
    assert page.rows("#path")[-1]["Step"] == page.text("#step-name") == "driver make"
    assert page.find_all("#path tbody tr")[-1].get_attribute("aria-current")


def test_a_click_on_the_timeline_opens_a_step_and_a_range_narrows_the_path(view, tmp_path):
    page = view(small_build(tmp_path / "build"))
    page.mouse("#timeline", 0.6, 185).click().perform()
    assert page.text("#step-name") == "link app" and page.state().keys() == {"step", "tab"}
    page.double_click("#timeline", 0.6, 185)
    assert range_of(page) == ["0.43", "0.73"]
    assert [[row[title] for title in ("Step", *STATES)] for row in page.rows("#path")] == [
        ["link app", 100 * MS, 20 * MS, 180 * MS]]
    page.back()
    assert page.state() == {}


@engines_and_browsers
def test_findings_come_first_and_show_their_evidence(each_view, build):
    page, findings = each_view(build, at="from=1&to=2&table.filter=x"), scope(build)["findings"]
    assert page.find("#overview > :not([hidden])").get_attribute("id") == "findings-view"
    assert len(page.find_all("#findings li")) == len(findings) > 1
    for number, finding in enumerate(findings, 1):
        item = f"#findings li:nth-child({number})"
        assert page.text(f"{item} .sentence") == finding["text"]
        assert int(page.find(f"{item} strong").get_attribute("data-value")) == finding["wall_ns"]
        page.keys(f"{item} button", Keys.ENTER)
        assert page.text("#step-name") == finding["steps"][0]
        assert page.state().keys() == {"finding", "tab", "step"}


def test_a_step_that_ran_alone_is_shown_by_its_functions(view, tmp_path):
    story = Story(**{"off-cpu": "no"})
    story.start("pack", 0).runs(0, 500, calls=["main", "squeeze"])
    for name in ("left", "right"):
        story.start(name, 500).runs(500, 600, calls=["main", "shared"])
    path = story.finish(tmp_path / "story", 600)
    assert scope(path)["findings"][0]["kind"] == "alone"
    page = view(path)
    page.find("#findings button").click()
    assert [row["Function"] for row in page.rows()] == ["squeeze"]
    page.click("Critical path")
    assert "--off-cpu" in page.text("#path-empty")
    assert "--off-cpu" in wplat("path", "-i", path, status=1).stderr
