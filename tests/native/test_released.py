# SPDX-License-Identifier: GPL-2.0-only
"""A released format goes on giving the same results."""

import json
import re

import pytest

from released import FIXTURES, TABLES, V1, V1_FULL, V1_LOSSY
from support import Played, near, report, totals, wplat

ANSWERS = json.loads((FIXTURES / "v1-full.json").read_text())


def assert_has_fields(actual, expected):
    """A later release may add fields to its JSON, and may change none."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_has_fields(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_has_fields(*pair)
    else:
        assert actual == expected


@pytest.mark.parametrize("typed", TABLES)
def test_version_1_gives_the_same_tables(typed):
    done = wplat(*typed.split(), "-i", V1)
    assert done.stdout == TABLES[typed]
    assert re.fullmatch(r"(wplat: \S+ lacks symbols .*\n)*", done.stderr)


def test_version_1_gives_the_same_numbers():
    whole = report(V1, "-s", "tid,comm", engine="module")
    assert whole["complete"]
    assert_has_fields(whole, json.loads((FIXTURES / "v1.json").read_text()))


def test_version_1_agrees_with_what_its_workload_measured():
    (only,) = report(V1, engine="module")["scopes"]
    played, wall = Played((FIXTURES / "v1.played").read_text()), totals(only)
    for name in ("configure", "compile", "pack"):
        assert wall[name] == near(played.wall(name))


@pytest.mark.parametrize("typed", ANSWERS)
def test_version_1_keeps_its_header_steps_lines_and_waits(typed):
    done = wplat(*typed.split(), "--json", "-i", V1_FULL)
    assert_has_fields(json.loads(done.stdout), ANSWERS[typed])


def test_version_1_keeps_its_losses_and_late_names():
    whole = json.loads(wplat("report", "--json", "-s", "sym", "-i", V1_LOSSY).stdout)
    assert whole["losses"] == {"samples": 196}
    wall = totals(whole["scopes"][0], "sym")
    assert [round(wall[name] / 1e6) for name in ("late", "[lost]")] == [809, 394]
