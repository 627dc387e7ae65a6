# SPDX-License-Identifier: GPL-2.0-only
"""Opens an HTML report in headless Chromium or Firefox, and reads it as its user would."""

import itertools
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

from harness import conda

WIDTH, HEIGHT = 1280, 1500

_CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
    # Tests change the address faster than any user.
    "--disable-ipc-flooding-protection", f"--window-size={WIDTH},{HEIGHT}"]

_FIREFOX_PREFERENCES: dict[str, bool | int] = {
    "network.dns.disabled": True, "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False, "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False, "dom.navigation.navigationRateLimit.count": 0}

_ROWS = """
const titles = [...arguments[0].querySelectorAll("th")].map(title => title.textContent);
const read = cell => cell.dataset.value ? +cell.dataset.value : cell.firstChild?.textContent ?? "";
return [...arguments[0].tBodies[0].rows].map(row => Object.fromEntries([
    ...[...row.cells].map((cell, i) => [titles[i], read(cell)]),
    ...[...row.querySelectorAll("small")].map(detail => ["detail", detail.textContent])]));
"""

# Scrolls only if the point that is so far down an element lies outside the window.
_REVEAL = """
const y = arguments[0].getBoundingClientRect().y + arguments[1];
if (y < 0 || y > window.innerHeight - 20)
    window.scrollBy(0, y - window.innerHeight / 2);
return arguments[0].getBoundingClientRect().toJSON();
"""

# Text that is cut off, pushed out of the window, or squeezed into a narrow column.
_LAYOUT_FAULTS = """
const faults = [], { clientWidth, scrollWidth } = document.documentElement;
if (scrollWidth > clientWidth)
    faults.push(`the page is ${scrollWidth} pixels wide`);
for (const element of document.querySelectorAll("h1, h2, p, li, dd, td, th, button, label")) {
    const box = element.getBoundingClientRect(), text = element.textContent.slice(0, 60);
    if (!box.width || !text)
        continue;
    if (box.right > clientWidth + 1 || element.scrollWidth > Math.ceil(box.width) + 1)
        faults.push(`cut off: ${text}`);
    if (element.matches("td, p") && text.length > 12 && box.width < 90)
        faults.push(`squeezed: ${text}`);
}
return faults;
"""


def _chromium() -> Any:
    options = webdriver.ChromeOptions()
    for flag in _CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(
        service=ChromiumService(shutil.which("chromedriver") or "chromedriver"), options=options)


def _firefox() -> Any:
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or "firefox-esr"
    for flag in ("--headless", f"--width={WIDTH}", f"--height={HEIGHT}"):
        options.add_argument(flag)
    for name, value in _FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    driver = conda.environment("geckodriver", "geckodriver") / "bin/geckodriver"
    return webdriver.Firefox(service=FirefoxService(str(driver), log_path=os.devnull),
                             options=options)


class Browser:
    def __init__(self, name: str = "chromium") -> None:
        self.name = name
        self.driver: Any = {"chromium": _chromium, "firefox": _firefox}[name]()
        self.driver.set_script_timeout(120)
        self._resized = False

    def until(self, condition: Callable[[], object]) -> None:
        WebDriverWait(self.driver, 120, 0.02).until(lambda _: condition())

    def settle(self) -> None:
        """Wait until the data is open and the address is written."""
        self.until(lambda: self.driver.execute_script(
            "return document.body.matches('[aria-busy=false]:not([data-unsaved])')"))

    def open(self, path: Path, at: str = "") -> None:
        """`at` is what follows the # of its address."""
        if self._resized:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
            self._resized = False
        if self.driver.current_url.startswith(path.as_uri()):
            self.driver.get("about:blank")
        self.driver.get(path.as_uri() + (at and f"#{at}"))
        self._loaded()

    def reload(self) -> None:
        self.settle()
        self.driver.refresh()
        self._loaded()

    def _loaded(self) -> None:
        self.settle()
        self.driver.execute_script("window.errors = []; window.addEventListener('error', "
                                   "event => window.errors.push(event.message))")

    def state(self) -> dict[str, str]:
        """The keys of the address."""
        self.settle()
        return dict(parse_qsl(self.driver.execute_script("return location.hash.slice(1)")))

    def back(self, steps: int = 1) -> None:
        self.settle()
        self.driver.execute_async_script(
            "window.addEventListener('popstate', () => arguments[1](), {once: true});"
            "window.history.go(-arguments[0])", steps)
        self.settle()

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def find_all(self, selector: str) -> list[Any]:
        return list(self.driver.find_elements("css selector", selector))

    def text(self, selector: str) -> str:
        return str(self.find(selector).text)

    def click(self, label: str, within: str = "body") -> None:
        """The first button, label or option of that text which is not in a closed tab."""
        self.find(within).find_element(
            "xpath", f'.//*[self::button or self::label or self::option][.="{label}"]'
                     "[not(ancestor::section[@hidden])]").click()
        self.settle()

    def keys(self, selector: str | None, *keys: str) -> None:
        """Press keys in an element or, with None, wherever the focus is."""
        if selector:
            self.driver.execute_script("arguments[0].focus({preventScroll: true})",
                                       self.find(selector))
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def type(self, selector: str, text: object) -> None:
        """Replace the text of a field, and press Enter."""
        self.driver.execute_script("arguments[0].focus(); arguments[0].select()",
                                   self.find(selector))
        self.keys(None, str(text) or Keys.BACKSPACE, Keys.ENTER)

    def mouse(self, selector: str, across: float, down: int) -> Any:
        """Actions that start at a fraction of an element's width, and `down` from its top."""
        box = self.driver.execute_script(_REVEAL, self.find(selector), down)
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(
            int(box["x"] + across * box["width"]), int(box["y"] + down))
        return actions

    def double_click(self, selector: str, across: float, down: int) -> None:
        """Only in Chromium. The clicks are numbered, so a pause between them does not part them."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()",
                                         self.find(selector))
        for count, kind in itertools.product((1, 2), ("mousePressed", "mouseReleased")):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": box["x"] + across * box["width"], "y": box["y"] + down,
                "button": "left", "clickCount": count})

    def rows(self, selector: str = "#table") -> list[dict[str, Any]]:
        """A table, with each figure as the number behind it, and any second line as "detail"."""
        return list(self.driver.execute_script(_ROWS, self.find(selector)))

    def resize(self, width: int, height: int = HEIGHT) -> None:
        """Only in Chromium, and until the next page is opened."""
        self._resized = True
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.until(lambda: self.driver.execute_script("return innerWidth") == width)
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame("
                                         "() => requestAnimationFrame(arguments[0])))")

    def theme(self, name: str) -> None:
        """Press the button if it offers "dark" or "light"."""
        if self.text("#theme").lower() == name:
            self.find("#theme").click()

    def screenshot(self, path: Path) -> None:
        self.driver.save_screenshot(str(path))

    def layout_faults(self) -> list[str]:
        return list(self.driver.execute_script(_LAYOUT_FAULTS))

    def complaints(self) -> list[Any]:
        """Console messages since the last call, errors, and whatever the page has fetched."""
        return [*(self.driver.get_log("browser") if self.name == "chromium" else []),
                *self.driver.execute_script(
                    "return [...window.errors ?? [], ...performance.getEntriesByType('resource')"
                    ".map(entry => entry.name).filter(name => !name.startsWith('data:'))]")]
