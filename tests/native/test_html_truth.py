# SPDX-License-Identifier: GPL-2.0-only
"""The page says what the terminal says: notes, units, percentages, and why a view is empty."""

import re

import pytest
from selenium.webdriver import Keys

import invented
from pages import both_engines, scope, time_in
from perf_writer import BASIC, TEXT, TIME, Event, PerfData
from released import V1_BUILDS, V1_LOSSY
from retained import NOON, TICK, Process, Run, Turn, write_run
from span_story import random_server
from story import MS, Story
from support import totals, wplat

pytestmark = pytest.mark.xdist_group("browser")


def page_faults(path):
    """Most of the time led up to one sample of `compute`, and most faults were in `touch`."""
    recording = invented.Recording(event="page-faults", clock="no")
    recording.scope(b"app", 100 * MS, 0)
    recording.thread(b"work", 90 * MS, 90 * MS, [invented.Sample(9, [invented.Call(b"compute")])])
    recording.thread(b"fill", 10 * MS, 10 * MS,
                     [invented.Sample(90_000 + i, [invented.Call(b"touch")]) for i in range(9)])
    return recording.write(path)


def perf_data(path, times=(MS, 2 * MS, 300 * MS), switches=False, **options):
    event = Event("cpu-clock", **options)
    data = PerfData(event)
    data.process(100, "app")
    for time in times:
        if switches:
            data.switch(time - MS // 2, 100, out=False)
        data.sample(event, time, 100, ip=TEXT + 16)
        if switches:
            data.switch(time + MS // 4, 100, out=True)
    return data.write(path)


def cut_short(path):
    path.write_bytes(V1_BUILDS["perf"].read_bytes()[:-100])
    return path


def bare(path):
    story = Story(stacks="none", arguments="no")
    story.start("app", 0).runs(0, 5).runs(5, 9, calls=["other"])
    return story.finish(path, 9)


def with_spans(path):
    random_server(path, 0)
    return path


NOTED = {"lossy": lambda path: V1_LOSSY, "cut-short": cut_short, "bare": bare, "spans": with_spans,
         "page-faults": page_faults, "no-switches": perf_data,
         "switches": lambda path: perf_data(path, switches=True),
         "module": lambda path: V1_BUILDS["module"]}


@pytest.mark.parametrize("make", NOTED.values(), ids=list(NOTED))
def test_every_note_of_the_terminal_is_on_the_page(view, tmp_path, make):
    path, notes = make(tmp_path / "data"), set()
    for args in (["report"], ["report", "-s", "step"], ["report", "-s", "sym", "-g"],
                 ["export", "-o", tmp_path / "page.html"]):
        done = wplat(*args, "-i", path)
        notes |= {re.sub(r"^(wplat: (warning: )?| +)", "", line)
                  for line in done.stderr.splitlines()}
        notes |= set(done.stdout.partition("\n\n")[0].splitlines()[1:])
    page = view(tmp_path / "page.html")
    shown = "\n".join(note.text for note in page.find_all(".note"))
    assert notes and [note for note in notes if note not in shown] == []


def test_an_event_that_is_no_clock_is_shown_by_its_samples(view, tmp_path):
    path = page_faults(tmp_path / "data")
    page = view(path, at="table.by=functions&flame.find=touch")
    assert "sampled on page-faults, which is no clock" in page.text("#warnings")
    assert page.text("#flame-view label:has(:checked)") == "Samples of page-faults"
    assert page.text("#flame-matches") == "Matches: 9 samples, 90.0%"
    assert ([(row["Function"], row["Samples"]) for row in page.rows()]
            == totals(scope(path, "-s", "sym"), "sym", "samples").most_common())
    page.click("Commands")
    assert ({row["Command"]: row["Samples"] for row in page.rows()}
            == totals(scope(path), field="samples"))


def test_without_switches_there_are_no_gaps(view, tmp_path):
    page = view(perf_data(tmp_path / "data"))
    page.mouse("#timeline", 0.5, 60).perform()
    for part in ("#timeline-status", "#timeline-legend", "#summary-view", "#flame-legend"):
        assert "idle" not in page.text(part).lower()
    assert "Without context switches" in page.text("#timeline-empty")
    page.type("#from", 0.1)
    page.type("#to", 0.2)
    assert page.text("#flame-empty") == "No sample lies in the range: widen it."


def test_an_empty_view_gives_its_true_cause(view, tmp_path):
    recording = invented.Recording()
    recording.scope(b"app", 300, 0)
    recording.thread(b"app", 300, 300, [invented.Sample(0, [invented.Call(b"main")])])
    page = view(recording.write(tmp_path / "data"), at="table.by=functions")
    for empty in ("#flame-empty", "#table-empty"):
        assert page.text(empty) == (
            "All its samples together stand for less than 1 us: record for longer.")
    page = view(perf_data(tmp_path / "data", times=[MS]))
    assert page.text("#flame-status").endswith(", 100.0%: all") and len(page.rows()) == 1
    assert "NaN" not in page.text("body")
    page = view(V1_BUILDS["module"], at="running=4&table.by=functions")
    for empty in ("#flame-empty", "#table-empty"):
        assert page.text(empty) == "No sample was taken with 4 running: choose another number."


def test_time_that_was_not_recorded_is_not_idle(view, tmp_path):
    for name, date in (("a", NOON), ("b", NOON + 120 * TICK)):
        busy = Process(10, "/app", ["app"], [Turn(0, 0, 100)])
        write_run(Run([busy], 100, name, boot=name, date=date), tmp_path / "folder")
    page, whole = view(tmp_path / "folder"), scope(tmp_path / "folder")
    (gap,) = whole["recording_gaps"]
    assert page.text("#idle") == "0 s" and whole["elapsed_ns"] == time_in(page.text("#elapsed"))
    assert "not recorded" in page.text("#timeline-legend") and "a gap" in page.text("#notes")
    page.mouse("#timeline", 0.526, 60).perform()
    at, told = page.text("#timeline-status").split(": ")
    assert (gap["at_ns"], gap["missing_ns"]) == (time_in(at), time_in(told))
    assert told.endswith("not recorded · reboot")


def test_a_count_of_page_faults_is_no_time(view, tmp_path):
    path = tmp_path / "data"
    wplat("record", "--engine", "perf", "-e", "page-faults", "-c", 1, "-o", path, "--", "true")
    page = view(path, at="table.by=functions")
    assert "sampled on page-faults, which is no clock" in page.text("#warnings")
    assert "This page counts page-faults" in page.text("#timeline-empty")
    shown = {(row["Function"], row["Object"]): row["Events"] for row in page.rows()}
    counted = {(row["sym"], row["dso"]): row["events"]
               for row in scope(path, "-s", "sym,dso")["rows"]}
    assert shown.items() <= counted.items() and len(shown) == min(len(counted), 100) > 0


def test_without_timestamps_there_is_no_elapsed_time(view, tmp_path):
    page = view(perf_data(tmp_path / "data", fields=BASIC & ~TIME))
    assert page.text("#summary-view") == "CPU time\n3.0 ms"
    assert not page.find("#timeline-view").is_displayed()


@both_engines
@pytest.mark.parametrize("at, args", [("running=1", ["--parallelism", "1"]),
                                      ("from=1&to=4&running=2-",
                                       ["--time", "1,4", "--parallelism", "2-"])])
def test_percentages_have_the_terminals_base(view, build, at, args):
    printed = wplat("report", "-i", build, "--scope", "build", "-s", "sym", *args).stdout
    elapsed = re.search(r"(\S+ s) elapsed", printed)[1]
    time, percent = re.search(r"selected: (.*), (\S+) of the elapsed time", printed).groups()
    page = view(build, at=f"{at}&table.by=functions")
    assert page.text("#flame-status") == f"{time}, {percent}: all"
    for base in ("#flame-base", "#table-base"):
        assert re.search(f"of the elapsed time( in the range)?, {elapsed}", page.text(base))
    _, _, latency, _, _, overhead, *_ = printed.split("Function\n")[1].split()
    cells = [cell.text for cell in page.find_all("#table tbody tr:first-child td")]
    assert (cells[3], cells[5]) == (latency, overhead)


def test_latency_leaves_out_idle_time_where_perf_does(view, tmp_path):
    path = perf_data(tmp_path / "data", switches=True)
    assert re.search(r"ms +100.0% .* app\n", wplat("report", "-i", path).stdout)
    page = view(path, at="table.by=commands")
    assert [cell.text for cell in page.find_all("#table [data-title=Latency]")] == ["", "100.0%"]
    assert "of the busy time" in page.text("#flame-base")


@both_engines
def test_a_row_of_the_histogram_says_why_its_samples_differ(view, build):
    page, exact = view(build), scope(build)["parallelism_ns"][1]
    page.find("#histogram button:nth-child(2)").click()
    sampled = totals(scope(build, "--parallelism", "1")).total()
    assert sampled == time_in(page.text("#flame-status")) != exact
    for note in ("#histogram-note", "#flame-base"):
        selected, why = page.text(note).split("Selected")[1].split("The histogram's")
        assert (sampled, exact) == (time_in(selected), time_in(why)) and "from samples" in why


def test_offsets_have_units_that_fit(view, tmp_path):
    story = Story()
    story.start("second", 4, story.start("first", 0).runs(0, 4)).runs(4, 6)
    page = view(story.finish(tmp_path / "story", 6))
    page.mouse("#timeline", 0.5, 60).perform()
    assert re.match(r"At 2\.\d\d ms: 1.0 threads", page.text("#timeline-status"))
    assert [cell.text for cell in page.find_all("#table [data-title=Start]")] == [
        "0.00 ms", "4.00 ms"]
    page = view(V1_BUILDS["module"], at="view=2,2.001")
    page.mouse("#timeline", 0.5, 60).perform()
    assert re.match(r"At 2\.0004\d s", page.text("#timeline-status"))


def test_a_command_name_that_the_kernel_cut_keeps_whole_characters(view, tmp_path):
    names = {"😀😀😀😀": "😀😀😀", "worker-größte-ö": "worker-größte", "ab日本語の名前": "ab日本語の",
             "é" * 7 + "x": "é" * 7 + "x"}
    recording = invented.Recording()
    recording.scope(b"app", 5 * MS, 0)
    for name in [*(name.encode()[:15] for name in names), b"short\xf0\x9f"]:
        recording.thread(name, MS, MS, [invented.Sample(1, [invented.Call(b"main")])])
    path = recording.write(tmp_path / "data")
    page = view(path, at="table.by=commands")
    expected = {*names.values(), r"short\xf0\x9f"}
    assert {row["Command"] for row in page.rows()} == set(totals(scope(path))) == expected
    page.keys("#flame", Keys.DOWN, Keys.RIGHT * 5)
    assert page.text("#flame-status").endswith(": 😀😀😀")
