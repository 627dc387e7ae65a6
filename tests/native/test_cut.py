# SPDX-License-Identifier: GPL-2.0-only
"""export --format wplat: a stretch of a recording, as a recording."""

import random
import subprocess
from collections import Counter

import pytest

from counted import MS, NANOSECONDS, Counted, EventRecording
from retained import (IN_UTC, NOON, TICK, Process, Run, Turn, answer, check_balance, random_run,
                      write_run, write_whole)
from story import Story, small_build
from support import ROOT, SECOND, WPLAT, records_of, wplat

# Each with the fields that tell its rows apart.
QUESTIONS = [
    (["report", "-s", "pid,cgroup"], ["pid", "comm", "cgroup"]),
    (["report", "-s", "step"], ["step", "exit_status"]),
    (["report", "-s", "comm,sym,parallelism"], ["comm", "sym", "parallelism"]),
    (["report", "-s", "sym", "--step", "driver*"], ["sym"]),
    (["waits"], ["comm", "reason", "waker", "object", "syscall"]),
    (["waits", "--off-cpu"], ["comm", "reason", "waker", "object", "syscall"]),
    (["waits", "--runnable", "-s", "comm,behind"], ["comm", "behind"]),
]
AMOUNTS = ["wall_ns", "cpu_ns", "idle_ns", "samples", "count"]


def cut_of(source, *options):
    cut = source.with_name("cut.data")
    wplat("export", "--format", "wplat", "-i", source, *options, "-o", cut, env=IN_UTC)
    return cut


def amounts(whole, keys):
    sums = Counter()
    for scope in whole["scopes"]:
        for row in scope["rows"]:
            for amount in AMOUNTS:
                sums[scope["name"], *map(row.get, keys), amount] += row.get(amount, 0)
    return sums


def check_equal(source, cut, options, period_ns, questions=QUESTIONS):
    """A thread's time is rounded to nanoseconds, and a sample at an edge to a part in 1,024."""
    for question, keys in questions:
        wanted, got = (amounts(answer(*question, "--percent-limit=0", "-i", *each), keys)
                       for each in ([source, *options], [cut]))
        slack = period_ns / 256 if "sym" in keys else 100
        assert {key: (wanted[key], got[key]) for key in wanted.keys() | got.keys()
                if abs(wanted[key] - got[key]) > slack * key[-1].endswith("_ns")} == {}, question
    parts = {scope["name"]: scope.get("stretch", scope)
             for scope in answer("report", "-i", source, *options)["scopes"]}
    for scope in check_balance(cut, slack_ns=10)["scopes"]:
        assert [scope[field] for field in ("elapsed_ns", "idle_ns", "cpu_ns")] \
            == [parts[scope["name"]][field] for field in ("elapsed_ns", "idle_ns", "cpu_ns")]


def spans_of(*args):
    return [[span[field] for field in ("name", "count", "max_ns", "p50_ns")]
            for scope in answer("spans", "-i", *args)["scopes"] for span in scope["spans"]]


@pytest.mark.parametrize("seed", range(12))
def test_a_cut_has_the_rows_of_its_stretch(tmp_path, seed):
    run, dice = random_run(seed), random.Random(seed)
    run.info["off-cpu"] = "no" if seed % 3 == 2 else "yes"
    if seed % 2:
        source = write_whole(run, tmp_path / "whole.data")
    else:
        source = tmp_path / "folder"
        write_run(run, source, dice.sample(range(25, 200), 8), killed=True)
        later = random_run(seed + 100, 60)
        later.name, later.boot, later.date, later.info = "b", "next", NOON + 10**12, run.info
        write_run(later, source)
    start = dice.uniform(0, 450)
    options = ["--time", f"{start:.4f},{start + dice.uniform(20, 300):.4f}"]
    cut = cut_of(source, *options)
    check_equal(source, cut, options, TICK,
                QUESTIONS if run.info["off-cpu"] == "yes" else QUESTIONS[:5])
    assert spans_of(cut) == spans_of(source, *options)


@pytest.mark.parametrize("window", ["0.1005,0.6", "0.45,0.8702", "0.52,0.53"])
def test_a_cut_of_a_build_has_its_steps(tmp_path, window):
    source = small_build(tmp_path / "build.data")
    check_equal(source, cut_of(source, "--time", window), ["--time", window], 10**6)


@pytest.mark.parametrize("fixture", sorted((ROOT / "tests/fixtures").glob("*.wplat")),
                         ids=lambda path: path.name)
def test_a_released_recording_can_be_cut(tmp_path, fixture):
    cut = tmp_path / "cut.data"
    wplat("export", "-i", fixture, "--time", "23%-71%", "-o", cut)
    check_equal(fixture, cut, ["--time", "23%-71%"], 10**7, QUESTIONS[:5])


def test_a_step_keeps_a_name_that_it_owes_to_what_is_left_out(tmp_path):
    """The shell is part of the compile that it starts later, and the two a.c differ in output."""
    story = Story()
    make = story.start("make", 0).runs(0, 1)
    shell = story.start("sh -c 'gcc -c secret.c'", 1, make).runs(1, 20)
    story.start("gcc -c a.c -o a.o", 1, make).runs(1, 20)
    story.start("gcc -c a.c -o b.o", 50, make).runs(50, 60)
    shell.runs(70, 71, story.start("gcc -c secret.c", 60, shell).runs(60, 70))
    make.runs(71, 72, shell)
    source = story.finish(tmp_path / "build.data", 72)
    cut = cut_of(source, "--time", "5ms,15ms")
    check_equal(source, cut, ["--time", "5ms,15ms"], 10**6)
    assert {row["step"] for row in answer("report", "-s", "step", "-i", cut)["scopes"][0]["rows"]} \
        == {"compile secret.c", "compile a.c -o a.o"}


def test_a_cut_keeps_every_event_and_the_counters_of_a_group(tmp_path):
    made = EventRecording(busy_ms=1000)
    clock, faults = made.event(b"cpu-clock", NANOSECONDS), made.event(b"page-faults")
    made.event(b"major-faults", member=True)
    app = made.account(b"app", 1000)
    made.samples(clock, app, [Counted(100 * i, f"main;f{i % 3}", [100 * MS]) for i in range(1, 11)])
    made.samples(faults, app, [Counted(70 * i, f"main;g{i % 4}", [10 + i, i])
                               for i in range(1, 14)])
    source, window = made.write(tmp_path / "events.data"), ["--time", "0.23,0.76"]
    cut = cut_of(source, *window)
    check_equal(source, cut, window, 100 * MS, QUESTIONS[:3])
    for event, total in ("page-faults", 119), ("major-faults", 49):
        wanted, got = (answer("report", "-s", "sym", "--event", event, "-i", *each)["scopes"][0]
                       for each in ([source, *window], [cut]))
        assert got["rows"] == wanted["rows"]
        assert got["events"] == total


def with_secrets():
    def job(name, start, end, pid, scope="/a"):
        turns = [Turn(start, start, start + 2, function=f"{name}_function"),
                 Turn(start + 4, start + 4, end, function=f"{name}_function")]
        return Process(pid, scope, [f"{name}_command", f"{name}_argument"], turns, start,
                       exits=True)

    return Run([job("before", 0, 20, 10), job("inside", 30, 50, 11), job("after", 60, 80, 12),
                job("beside", 0, 80, 13, "/beside")], 80)


@pytest.mark.parametrize("options, kept", [
    (["--time", "84,150"], {"inside", "beside"}),
    (["--time", "84,150", "--scope", "/a"], {"inside"}),
    (["--scope", "/a"], {"before", "inside", "after"}),
])
def test_a_cut_holds_nothing_that_it_does_not_need(tmp_path, options, kept):
    source = write_whole(with_secrets(), tmp_path / "whole.data")
    cut = cut_of(source, *options)
    records = records_of(cut)
    for pid, name in enumerate(["before", "inside", "after", "beside"], 10):
        for secret in f"{name}_command", f"{name}_argument", f"{name}_function":
            assert (secret.encode() in records) == (name in kept), secret
        assert (f"/w/{pid}.out".encode() in records) == (name in kept - {"beside"})
    check_equal(source, cut, options, TICK)
    assert cut.stat().st_mode & 0o777 == 0o600


def test_a_cut_keeps_its_times_of_day_and_its_gaps(tmp_path):
    folder = tmp_path / "folder"
    write_run(Run([Process(10, "/a", ["a"], [Turn(0, 0, 100)])], 100), folder, [50])
    write_run(Run([Process(10, "/a", ["b"], [Turn(0, 0, 100)])], 100, "b", "next", 9 * SECOND,
                  NOON + 600 * SECOND), folder, [50])
    cut = cut_of(folder, "--time", "12:04,12:12")
    [gap] = check_balance(cut)["recording_gaps"]
    assert (gap["at_ns"], gap["missing_ns"], gap["date_before_ns"]) \
        == (60 * SECOND, 300 * SECOND, NOON + 300 * SECOND)
    again = tmp_path / "again.data"
    wplat("export", "-i", cut, "--time", "12:04:30,+6m", "-o", again, env=IN_UTC)
    check_equal(folder, again, ["--time", "12:04:30,+6m"], TICK)
    assert "from 2026-03-01T12:04:30+0000 to 2026-03-01T12:10:30+0000" \
        in wplat("report", "-i", again, "--time", "13:00,+1s", status=1, env=IN_UTC).stderr


def test_a_whole_folder_goes_into_one_file_or_a_pipe(tmp_path):
    write_run(random_run(1), tmp_path / "folder", [50, 120])
    piped = subprocess.check_output([WPLAT, "export", "--format", "wplat", "-i",
                                     tmp_path / "folder", "-o", "-"])
    cut = cut_of(tmp_path / "folder")
    assert cut.read_bytes() == piped
    assert answer("report", "-i", cut, "-s", "step") \
        == answer("report", "-i", tmp_path / "folder", "-s", "step")


@pytest.mark.parametrize("option", ["--step=cc", "--comms=cc", "--dsos=a", "--symbols=a",
                                    "--parallelism=1", "--in-span=a", "--slowest=1", "--native",
                                    "--weight=cpu", "--event=cycles", "--label=a=b", "--mem-mode"])
def test_a_filter_that_a_cut_cannot_honour_is_refused_by_name(tmp_path, option):
    done = wplat("export", option, "-o", "cut.data", status=2, cwd=tmp_path)
    assert f"but no {option.split('=')[0]}\n" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_cut_that_fails_leaves_the_earlier_file(tmp_path):
    source = write_whole(with_secrets(), tmp_path / "whole.data")
    (tmp_path / "cut.data").write_text("earlier")
    done = subprocess.run(["prlimit", "--fsize=100", WPLAT, "export", "-i", source, "--time=1,99",
                           "-o", tmp_path / "cut.data"], capture_output=True, text=True)
    assert (done.returncode, "File too large" in done.stderr) == (1, True)
    assert [path.read_text() for path in tmp_path.glob("cut.data*")] == ["earlier"]
