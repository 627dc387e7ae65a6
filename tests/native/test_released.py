# SPDX-License-Identifier: GPL-2.0-only
"""A released format goes on giving the same results."""

import json
import re

import pytest

from released import FIXTURES, TABLES, V1, V1_BUILDS, V1_FULL, V1_LOSSY
from support import Played, near, report, totals, wplat

ANSWERS = json.loads((FIXTURES / "v1-full.json").read_text())
BUILD_ANSWERS = {engine: json.loads(path.with_suffix(".json").read_text())
                 for engine, path in V1_BUILDS.items()}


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


def without_estimates(actual, expected):
    """Version 1 scaled wall time, which is wrong for work with slack, and left out the waiting.
    On these builds the step has no slack, so its figures are near."""
    scopes = []
    for ours, theirs in zip(actual["scopes"], expected["scopes"], strict=True):
        new, old = ours["what_if"], theirs["what_if"]
        assert set(new) >= set(old)
        assert new["estimated_elapsed_ns"] <= new["cautious_elapsed_ns"]
        for field in ("estimated_elapsed_ns", "affected_wall_ns", "alone_wall_ns"):
            assert new[field] == pytest.approx(old[field], abs=0.03 * ours["elapsed_ns"])
        scopes.append({field: value for field, value in theirs.items() if field != "what_if"})
    return {**expected, "scopes": scopes}


def assert_answers(typed, path, expected):
    """Version 1 let a stretch hold more or less than it lasted, so its rows are only near."""
    actual = json.loads(wplat(*typed.split(), "--json", "-i", path).stdout)
    if typed == "report -s step":
        # Version 1 ranked steps without the idle time in which they were waited for.
        for scope in actual["scopes"]:
            scope["rows"].sort(key=lambda row: -row["wall_ns"])
    if "--what-if" in typed:
        expected = without_estimates(actual, expected)
    if "--time" not in typed:
        assert_has_fields(actual, expected)
        return
    key = "time" if "-s time" in typed else "comm"
    assert_has_fields(actual, {**expected, "scopes": [
        {field: value for field, value in scope.items() if field != "rows"}
        for scope in expected["scopes"]]})
    for ours, theirs in zip(actual["scopes"], expected["scopes"]):
        assert set(ours["rows"][0]) >= set(theirs["rows"][0])
        for name in totals(ours, key) | totals(theirs, key):
            assert totals(ours, key)[name] == pytest.approx(totals(theirs, key)[name],
                                                            abs=0.01 * ours["elapsed_ns"])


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
    assert_answers(typed, V1_FULL, ANSWERS[typed])


def test_version_1_keeps_its_losses_and_late_names():
    whole = json.loads(wplat("report", "--json", "-s", "sym", "-i", V1_LOSSY).stdout)
    assert whole["losses"] == {"samples": 196}
    wall = totals(whole["scopes"][0], "sym")
    assert [round(wall[name] / 1e6) for name in ("late", "[lost]")] == [809, 394]


@pytest.mark.parametrize("engine", V1_BUILDS)
def test_a_released_recording_opens_whole(engine):
    whole = report(V1_BUILDS[engine], engine=engine)
    assert whole["complete"] and whole["losses"] == {}
    assert [scope["name"] for scope in whole["scopes"]] == ["build", "service"]
    assert wplat("report", "-i", V1_BUILDS[engine]).stderr == ""


@pytest.mark.parametrize("engine, typed", [(engine, typed) for engine in V1_BUILDS
                                           for typed in BUILD_ANSWERS[engine]])
def test_a_released_recording_gives_the_released_answers(engine, typed):
    assert_answers(typed, V1_BUILDS[engine], BUILD_ANSWERS[engine][typed])


@pytest.mark.parametrize("engine, said", [("module", "unknown"), ("perf", "none")])
def test_the_released_module_did_not_count_throttling(engine, said):
    header = wplat("report", "--header-only", "-i", V1_BUILDS[engine]).stdout
    assert re.search(rf"^throttling +{said}$", header, re.MULTILINE)
