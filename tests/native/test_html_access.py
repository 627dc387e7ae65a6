# SPDX-License-Identifier: GPL-2.0-only
"""The page in a narrow window, in both themes, and without a mouse."""

import pytest
from selenium.webdriver import Keys

from released import V1_BUILDS
from story import Story

pytestmark = pytest.mark.xdist_group("browser")
LONG = "a_namespace::with_a_class<and_its_arguments>::" * 3 + "method"

# Text whose contrast with what lies behind it is under the 4.5 to 1 of WCAG's level AA.
FAINT = """
const parts = colour => colour.match(/[\\d.]+/g).map(Number);
const light = colour => parts(colour).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = one => parts(getComputedStyle(one).backgroundColor)[3] === 0 ?
    behind(one.parentElement) : getComputedStyle(one).backgroundColor;
return [...document.querySelectorAll("body *")].filter(one => {
    const [a, b] = [getComputedStyle(one).color, behind(one)].map(light);
    return one.offsetParent && one.firstChild?.nodeType === 3 && Math.max(a / b, b / a) < 4.5;
}).map(one => one.textContent);
"""

# The controls that Tab has not stopped at. One stop serves a list of rows, tabs or radio buttons.
MISSED = """
const stop = one => one.closest("tbody, fieldset, #tabs") ?? one;
const reached = new Set(window.reached.map(stop));
return [...document.querySelectorAll("button, input, select, canvas")].filter(
    one => one.offsetParent && !one.disabled && !reached.has(stop(one))).map(one => one.outerHTML);
"""


def each_tab(page):
    for index in range(len(page.find_all("#tabs button"))):
        page.find_all("#tabs button")[index].click()
        page.settle()
        yield page.text("#tabs [aria-selected=true]")


def test_everything_can_be_read_at_400_pixels(view, tmp_path):
    story = Story(command=f"make {LONG}", files="observed")
    make = story.start("make -j2", 0).runs(0, 10)
    story.start(f"gcc -c {'folder/' * 9}file.c", 10, make).runs(10, 500, calls=["main", LONG])
    page = view(story.finish(tmp_path / "story", 500), at="step=1")
    page.resize(400)
    page.keys("#timeline", Keys.DOWN * 2)
    page.keys("#flame", Keys.DOWN * 3)
    assert page.text("#flame-status").endswith(LONG) and page.layout_faults() == []
    page.click("Functions")
    assert {tab: faults for tab in each_tab(page) if (faults := page.layout_faults())} == {}


def test_both_themes_have_enough_contrast(view):
    page, backgrounds = view(V1_BUILDS["perf"], at="step=3&running=1&from=9"), set()
    for theme in ("light", "dark"):
        page.theme(theme)
        backgrounds.add(page.find("body").value_of_css_property("background-color"))
        for tab in each_tab(page):
            assert page.driver.execute_script(FAINT) == [], (theme, tab)
    assert len(backgrounds) == 2


def test_tab_reaches_every_control_and_the_focus_stays_put(view):
    page = view(V1_BUILDS["module"], at="step=3")
    page.driver.execute_script(
        "window.reached = []; addEventListener('focusin', event => reached.push(event.target))")
    for tab in ("Profile", "Critical path"):
        page.click(tab)
        page.keys("#scope", Keys.TAB * 45)
        assert page.driver.execute_script(MISSED) == []
    for control in ("#path th:nth-child(3) button", "#histogram button:nth-child(2)"):
        before = page.state()
        page.keys(control, Keys.ENTER)
        assert page.state() != before
        assert page.driver.switch_to.active_element == page.find(control)
