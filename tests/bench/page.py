# SPDX-License-Identifier: GPL-2.0-only
"""The HTML page of made-up recordings as large as a kernel build's, against the one before."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from browser import Browser
from counting import PROGRAMS
from figures import Figure
from native import WPLAT
from released import tool_at

# The last page without findings' evidence, the path's list and the views in tabs.
BEFORE = "b76b4bceb4d8f532b93999b30e915d170eaa4776"
MOST_MEGABYTES = 12
MOST_SLOWER = 1.25
OPENINGS = 7
# One has a kernel build's processes and their files; the other has its samples and deep stacks.
RECORDINGS = {"18,000 processes": ("invent_kbuild", "3900"),
              "1.55 million samples": ("invent", "1550000")}

# Both pages draw themselves as soon as they are shown, so the frame after that is the first whole.
_WAIT = """
const done = arguments[0];
const look = () => document.getElementById("report").hidden ? setTimeout(look, 5) :
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
look();
"""


def _cpu_seconds(browser: Browser) -> float:
    """Of the thread that runs the page, which a busy machine changes less than the time taken."""
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))


def _open(browser: Browser, page: Path) -> tuple[float, float]:
    """Seconds to the first frame, and CPU seconds. Each opening has a new tab."""
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    browser.driver.execute_cdp_cmd("Performance.enable", {})
    browser.driver.get(page.as_uri())
    costs = browser.driver.execute_async_script(_WAIT) / 1000, _cpu_seconds(browser)
    browser.driver.close()
    browser.driver.switch_to.window(first)
    return costs


def _compare(browser: Browser, name: str, pages: list[Path]) -> Iterator[Figure]:
    rounds = [[_open(browser, page) for page in pages] for _ in range(OPENINGS)]
    yield Figure(f"{name}: size", "MB", pages[0].stat().st_size / 1e6, most=MOST_MEGABYTES)
    yield Figure(f"{name}: size before", "MB", pages[1].stat().st_size / 1e6)
    for index, what in enumerate(("time to open", "CPU time to open")):
        now, then = (statistics.median(costs[index] for costs in side) for side in zip(*rounds))
        yield Figure(f"{name}: {what}", "s", now)
        yield Figure(f"{name}: {what}, against before", "times", now / then, most=MOST_SLOWER)


def measure() -> Iterator[Figure]:
    tools = WPLAT, os.environ.get("WPLAT_BEFORE") or tool_at(BEFORE) / "wplat"
    browser = Browser()
    try:
        with tempfile.TemporaryDirectory() as folder:
            path, *pages = (Path(folder) / name for name in ("data", "now.html", "then.html"))
            for name, (program, size) in RECORDINGS.items():
                with open(path, "wb") as file:
                    subprocess.run([PROGRAMS / program, size], stdout=file, check=True)
                for tool, page in zip(tools, pages):
                    subprocess.run([tool, "export", "-i", path, "-o", page], check=True)
                yield from _compare(browser, name, pages)
    finally:
        browser.driver.quit()
