# SPDX-License-Identifier: GPL-2.0-only
"""The page's state: its address, Back, the range, and searches."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

import invented
from pages import both_engines, range_of, scope, time_in
from released import V1_BUILDS
from story import Story
from support import totals

pytestmark = pytest.mark.xdist_group("browser")
BUILD = V1_BUILDS["module"]

# All that can be seen: the text, what the controls hold, and what is drawn.
SEEN = """
document.activeElement.blur();
const all = selector => [...document.querySelectorAll(selector)].filter(one => one.offsetParent);
const digest = text => [...text].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) | 0, 0);
return [document.body.innerText, document.documentElement.className,
    all("input, select").map(one => one.type === "radio" ? one.checked : one.value),
    all("canvas").map(canvas => digest(canvas.toDataURL()))];
"""


def seen(page):
    """The pointer rests in the margin, where no scrolling can bring anything under it."""
    actions = ActionBuilder(page.driver, duration=0)
    actions.pointer_action.move_to_location(1, 1)
    actions.perform()
    page.settle()
    return page.driver.execute_script(SEEN)


def test_a_reload_keeps_every_choice_and_back_undoes_each(each_view):
    page = each_view(BUILD)
    steps = [lambda: page.type("#to", 4),
             lambda: page.click("Zoom to range"),
             lambda: page.type("#flame-find", "toplev"),
             lambda: page.click("CPU", "#flame-view"),
             lambda: page.keys("#flame", Keys.DOWN, Keys.ENTER, Keys.UP),
             lambda: page.click("Functions"),
             lambda: page.type("#table-filter", "[kernel] & #=%"),
             lambda: page.find("#theme").click()]
    history = [seen(page)]
    for step in steps:
        step()
        history.append(seen(page))
        assert history[-1] != history[-2]
    page.reload()
    assert seen(page) == history.pop()
    while history:
        page.back()
        assert seen(page) == history.pop(), len(history)
    assert page.state() == {}


def test_a_copied_address_shows_the_same(view):
    page = view(BUILD)
    page.click("service")
    page.mouse("#timeline", 0.15, 60).click_and_hold().move_by_offset(200, 0).release().perform()
    page.keys("#timeline", "+", Keys.LEFT)
    page.click("1 (alone)")
    page.click("Functions")
    page.click("Object")
    before, address = seen(page), page.driver.execute_script("return location.hash.slice(1)")
    assert page.state().keys() == {"scope", "from", "to", "view", "running", "table.by",
                                   "table.sort"}
    assert seen(view(BUILD, at=address)) == before


def test_nonsense_in_the_address_gives_the_plain_page(view):
    plain = seen(view(BUILD))
    keys = ("scope from to view tab step running weight finding slow flame.zoom table.by "
            "table.sort").split()
    for value in ("constructor", "-7.5"):
        at = "&".join(f"{key}={value}" for key in keys if key not in ("from", "to") or value > "a")
        assert seen(view(BUILD, at=at)) == plain


def test_a_range_is_what_was_typed_or_the_page_says_why_not(each_view):
    page = each_view(BUILD)
    for start, end in [(1, 2), (3, 4), (0.5, 0.75)]:
        page.type("#from", start)
        page.type("#to", end)
        assert range_of(page) == [str(start), str(end)] and not page.text("#range-message")
        assert (end - start) * 1e9 == time_in(page.text("#elapsed"))
    page.type("#from", 50)
    page.type("#to", 60)
    assert page.text("#range-message") == (
        "A range cannot begin at 50 s: the recording ends at 4.92 s.")
    assert range_of(page) == ["50", "60"] and page.state() == {"from": "0.5", "to": "0.75"}
    page.type("#from", 4)
    assert page.text("#range-message") == "The recording ends at 4.92 s, and so does the range."
    page.type("#to", 3)
    assert page.text("#range-message") == "A range from 4 s needs a later end than 3 s."
    page.type("#from", 1.0004)
    assert page.text("#range-message") == "The range is widened to whole buckets of 1.0 ms."
    assert range_of(page) == ["1", "3"]


def test_a_zoomed_timeline_follows_the_range(view):
    page = view(BUILD, at="from=1&to=2")
    page.click("Zoom to range")
    page.type("#from", 3)
    page.type("#to", 4)
    for across in (0.1, 0.95):
        page.mouse("#timeline", across, 60).perform()
        assert page.text("#timeline-status").startswith("At 3.")


@both_engines
def test_a_search_is_text(view, build):
    page, whole = view(build), scope(build, "-s", "dso", "--children")
    page.type("#flame-find", "[idle]")
    assert whole["idle_ns"] == time_in(page.text("#flame-matches"))
    page.type("#flame-find", "[kernel]")
    assert totals(whole, "dso", "children_wall_ns")["[kernel]"] == time_in(
        page.text("#flame-matches"))
    page.type("#flame-find", "t.plev")
    assert page.text("#flame-matches") == "Matches: 0 s, 0.0%"
    page.click("Functions")
    page.type("#table-filter", "[kernel]")
    assert {row["Object"] for row in page.rows()} == {"[kernel]"}


def test_a_filter_takes_what_a_row_shows(view, tmp_path):
    story = Story()
    for start, name in enumerate(["inflate.c", "inflate.c", "inflate_c.c", "a+b.c"]):
        story.start(f"gcc -c {name}", start).runs(start, start + 1)
    page = view(story.finish(tmp_path / "story", 5))
    for typed, names in [("inflate.c (2 runs)", ["compile inflate.c (2 runs)"]),
                         ("A+B", ["compile a+b.c"]), ("[idle]", ["[idle]"]),
                         (r"/_.\.c$/", ["compile inflate_c.c"]), ("/(/", [])]:
        page.type("#table-filter", typed)
        assert [row["Step"] for row in page.rows()] == names


def test_another_scope_starts_whole(view, tmp_path):
    page = view(invented.build(tmp_path / "two", scopes=2), at="from=2&to=5&weight=cpu")
    page.click("web")
    assert page.state() == {"weight": "cpu", "scope": "1"} and page.text("#elapsed") == "1.00 s"
    page.back()
    assert page.text("#title") == "ci" and range_of(page) == ["2", "5"]
