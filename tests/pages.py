# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of the HTML page share: recordings, and the command line's numbers for them."""

import json
import re
from pathlib import Path
from typing import Any

import pytest

from released import V1_BUILDS
from support import wplat

both_engines = pytest.mark.parametrize("build", V1_BUILDS.values(), ids=list(V1_BUILDS))
# For each_view: both engines in Chromium, and one in Firefox, which costs more.
engines_and_browsers = pytest.mark.parametrize(
    "each_view, build", [("chromium", V1_BUILDS["module"]), ("chromium", V1_BUILDS["perf"]),
                         ("firefox", V1_BUILDS["module"])],
    ids=["module", "perf", "firefox"], indirect=["each_view"])


def scope(path: Path, *args: object, verb: str = "report") -> Any:
    """The first scope of a verb's JSON."""
    return json.loads(wplat(verb, "--json", "-i", path, *args).stdout)["scopes"][0]


def time_in(text: str) -> object:
    """The first time in a text, to compare with one in nanoseconds."""
    number, unit = re.findall(r"([\d.]+) (s|ms|us)\b", text)[0]
    worth = {"s": 1e9, "ms": 1e6, "us": 1e3}[unit]
    return pytest.approx(float(number) * worth, abs=0.6 * worth / 10**len(number.partition(".")[2]))


def range_of(page: Any) -> list[str]:
    """What the fields From and To hold."""
    return [page.find(field).get_property("value") for field in ("#from", "#to")]
