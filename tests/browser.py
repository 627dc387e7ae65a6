# SPDX-License-Identifier: GPL-2.0-only
"""Opens an HTML report in headless Chromium, and reads it as its user would."""

import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

_FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
          "--disable-component-update --disable-sync --hide-scrollbars --window-size=1280,2200")

_ROWS = """
const titles = [...document.querySelectorAll("#table th")].map(title => title.textContent);
return [...document.querySelectorAll("#table tbody tr")].map(row => Object.fromEntries(
    [...row.cells].map((cell, i) => [titles[i], +cell.dataset.value || cell.textContent])));
"""


class Browser:
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        for flag in _FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver: Any = webdriver.Chrome(
            service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)

    def open(self, path: Path) -> None:
        self.driver.get(path.as_uri())
        WebDriverWait(self.driver, 60, 0.02).until(
            lambda _: self.find("#report").is_displayed() or self.text("#notice"))

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        return str(self.find(selector).text)

    def click(self, label: str) -> None:
        self.driver.find_element(
            "xpath", f"//*[self::button or self::label or self::option][.='{label}']").click()

    def mouse(self, selector: str, across: float, down: int) -> Any:
        """Actions that start at a fraction of an element's width, and `down` from its top."""
        element = self.find(selector)
        return webdriver.ActionChains(self.driver, duration=0).move_to_element_with_offset(
            element, int((across - 0.5) * element.size["width"]),
            down - element.size["height"] // 2)

    def rows(self) -> list[dict[str, Any]]:
        """The table, with each figure as the number behind it."""
        return list(self.driver.execute_script(_ROWS))

    def complaints(self) -> list[Any]:
        """Console messages since the last call, and whatever the page has fetched."""
        return [*self.driver.get_log("browser"),
                *self.driver.execute_script("return performance.getEntriesByType('resource')")]
