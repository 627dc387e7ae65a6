# SPDX-License-Identifier: GPL-2.0-only
"""The options that every reading verb shares, on a made-up build whose answers are known."""

import json
import os
from datetime import datetime, timezone

import pytest

from story import BEGAN, MS, Story, small_build
from support import SECOND, totals, wplat


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return small_build(tmp_path_factory.mktemp("story") / "build")


def scope(verb, path, *args, **options):
    (only,) = json.loads(wplat(verb, "--json", "-i", path, *args, **options).stdout)["scopes"]
    return only


def in_ms(result, key="comm"):
    return {name: round(ns / MS) for name, ns in totals(result, key).items()}


@pytest.mark.parametrize("typed, expected", [
    ("--time 0.6,0.83", {"ld": 100, "xz": 30}), ("--comms xz", {"xz": 60}),
    ("--step link*", {"ld": 200}), ("--symbols wait_for_disk", {"ld": 180}),
    ("--parallelism 0", {"ld": 200, "xz": 60}), ("--parallelism 1-", {})])
def test_waits_take_the_filters(build, typed, expected):
    assert in_ms(scope("waits", build, *typed.split())) == expected


def test_a_stretch_cuts_the_waits_for_a_cpu(build):
    result = scope("waits", build, "--time", "0.69,1")
    assert [(row["comm"], row["total_ns"]) for row in result["run_queue"]
            if row["total_ns"]] == [("ld", 10 * MS)]
    assert result["run_queue_complete"]


@pytest.mark.parametrize("typed, expected", [
    ("--time 0.45,0.74", {"ld": 280, "make": 2, "xz": 8}), ("--comms cc1", {"cc1": 396}),
    ("--step link*", {"ld": 300}), ("--parallelism 2", {"sh": 2, "gcc": 2, "cc1": 196})])
def test_the_path_takes_the_filters(build, typed, expected):
    assert in_ms(scope("path", build, *typed.split())) == expected


def test_a_step_comes_with_all_that_it_started(build):
    assert set(in_ms(scope("report", build, "--step", "*a.c"))) >= {"gcc", "cc1", "as"}
    assert "ld" not in in_ms(scope("report", build, "--step", "*a.c"))
    assert in_ms(scope("report", build, "--step", "driver*")) == in_ms(scope("report", build))
    done = wplat("report", build, "--step", "nothing*")
    assert "--step matches no step" in done.stderr and "report -s step" in done.stderr


@pytest.mark.parametrize("typed, rows, field", [
    ("report -s pid --order-by cpu", "rows", "cpu_ns"),
    ("report -s step --order-by duration", "rows", "duration_ns"),
    ("report -s step --order-by COUNT", "rows", "runs"),
    ("report -s time --order-by samples", "rows", "samples"),
    ("diff BUILD --time 0,0.5 --order-by cpu", "rows", "cpu_change_ns")])
def test_rows_can_go_by_another_column(build, typed, rows, field):
    verb, *args = typed.replace("BUILD", str(build)).split()
    values = [row[field] for row in scope(verb, build, *args)[rows]]
    assert values == sorted(values, reverse=True) and len(values) > 3


def test_the_order_changes_what_comes_first(tmp_path):
    story = Story()
    story.start("alone", 0).runs(0, 30).runs(130, 131)
    often = story.start("often", 140)
    for turn in range(4):
        often.runs(140 + 50 * turn, 141 + 50 * turn)
    story.start("pair", 300).runs(300, 320)
    story.start("pair", 300).runs(300, 320)
    path = story.finish(tmp_path / "story", 320)

    def first(verb, *args):
        return scope(verb, path, *args)["rows"][0]["comm"]

    assert (first("report"), first("report", "--order-by", "cpu")) == ("alone", "pair")
    assert (first("waits"), first("waits", "--order-by", "max")) == ("often", "alone")
    assert "Longest  Reason" in wplat("waits", path, "--order-by", "max").stdout
    assert first("report", "--tree", "--order-by", "duration") == "often"
    assert wplat("path", path, "--order-by", "wall").stdout.count("pair") == 1


@pytest.mark.parametrize("typed, wanted", [
    ("report --order-by duration", "no column 'duration'"), ("waits --order-by cpu", "count, max"),
    ("report --time 25:00,+1s", "such as 03:12"), ("report --time 03:12", "a start and an end"),
    ("report --time 2026-02-30T03:12,+1s", "a date that there is")])
def test_a_mistake_is_named(build, typed, wanted):
    assert wanted in wplat(*typed.split(), "-i", build, status=2).stderr


@pytest.fixture(scope="module")
def midnight(tmp_path_factory):
    """Three seconds, from half a second before a new year in UTC."""
    start = int(datetime(2026, 1, 1, tzinfo=timezone.utc).timestamp()) * SECOND - 500 * MS
    story = Story(**{"clock-zero": str(start - BEGAN)})
    story.start("app", 0).runs(0, 3000)
    return story.finish(tmp_path_factory.mktemp("story") / "midnight", 3000)


@pytest.mark.parametrize("zone, typed, start, length", [
    ("UTC", "00:00:01,+1s", 1500, 1000), ("UTC", "23:59:59.75,00:00:01", 250, 1250),
    ("UTC", "23:59,+60s", 0, 500), ("UTC", "00:00:02,", 2500, 500), ("UTC", ",00:00", 0, 500),
    ("EST5", "19:00:00 , +250ms", 500, 250), ("EST5", "00:00Z,+1s", 500, 1000),
    ("EST5", "2025-12-31 19:00:01,+1", 1500, 1000), ("EST5", "05:30+05:30,+1s", 500, 1000),
    ("EST5", "2026-01-01T01:00:00+01:00/2025-12-31T16:00:02-0800", 500, 2000),
    ("EST5", "00:00:00Z,00:00:01", 500, 1000), ("UTC", "20%,+50%", 600, 1500),
    ("UTC", "1,+500ms", 1000, 500)])
def test_a_stretch_by_the_time_of_day(midnight, zone, typed, start, length):
    stretch = scope("report", midnight, "--time", typed, env={**os.environ, "TZ": zone})["stretch"]
    assert (stretch["start_ns"], stretch["elapsed_ns"]) == (start * MS, length * MS)


def test_a_time_of_day_that_cannot_be_found(midnight, build):
    done = wplat("report", midnight, "--time", "03:12,+2s", status=1, env={"TZ": "UTC"})
    assert "from 2025-12-31T23:59:59+0000 to 2026-01-01T00:00:02+0000" in done.stderr
    assert "when it was made" in wplat("report", build, "--time", "03:12,+2s", status=1).stderr
