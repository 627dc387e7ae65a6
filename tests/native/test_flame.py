# SPDX-License-Identifier: GPL-2.0-only
"""The SVG flame graph's script, in a browser."""

import pytest
from selenium.webdriver import ActionChains, Keys

import invented
from browser import Browser
from support import wplat


@pytest.fixture
def page(tmp_path):
    wplat("export", "-i", invented.build(tmp_path / "build.data"), "-o", tmp_path / "a.svg")
    browser = Browser()
    try:
        browser.driver.get((tmp_path / "a.svg").as_uri())
        yield browser
        assert browser.complaints() == []
    finally:
        browser.driver.quit()


def test_zoom_and_search(page):
    def press(*keys):
        ActionChains(page.driver).send_keys(*keys).perform()

    cc = "#frames .heading[data-start='2000000000']"
    assert page.find(cc).get_dom_attribute("width") == "30%"
    page.find(f"{cc} rect").click()
    assert page.find(cc).get_dom_attribute("width") == "100%"
    assert page.text("#status") == "3.00 s, 30.00%: cc"
    assert not page.find("#frames .idle").is_displayed()
    press(Keys.ESCAPE)
    assert page.find("#frames .idle").is_displayed()

    # vfs_read lies inside read, and so adds nothing.
    press("/", "read|parse")
    assert page.text("#matches") == "Found: 3.00 s, 30.00%"
    press(Keys.ESCAPE, "/", "[idle]")
    assert page.text("#matches") == "Found: 2.00 s, 20.00%"
