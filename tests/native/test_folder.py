# SPDX-License-Identifier: GPL-2.0-only
"""Reading the folder of record --retain as one recording, on made-up segments."""

import json
import os
import random
import re
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from counted import EVENT, EVENT_SAMPLES
from invented import _column, _numbers
from retained import (IN_UTC, NOON, TICK, Process, Run, Turn, answer, check_balance, chunk,
                      random_run, segment_of, write_run, write_whole)
from support import SECOND, WPLAT, totals, wplat

QUESTIONS = [
    ["report", "-s", "step"],
    ["report", "-s", "pid,cgroup,sym,parallelism", "--children"],
    ["report", "-s", "time,comm", "--time-quantum", "30s"],
    ["report", "-s", "file"],
    ["report", "--tree"],
    ["report", "-s", "sym", "--in-span", "handle"],
    ["waits"],
    ["waits", "--off-cpu"],
    ["waits", "--runnable", "-s", "comm,behind"],
    ["path"],
    ["spans"],
    ["predict"],
]


def plain(value):
    """Without the fields that only a folder has, and with ties in one order."""
    if isinstance(value, dict):
        return {key: sorted(plain(item), key=json.dumps) if key == "rows" else plain(item)
                for key, item in value.items() if key not in ("recording_gaps", "clock_steps")}
    return [plain(item) for item in value] if isinstance(value, list) else value


def scope_of(whole, name):
    [scope] = [scope for scope in whole["scopes"] if scope["name"] == name]
    return scope


def busy(name, start, end, pid=10, scope="/a", **more):
    return Process(pid, scope, name.split(), [Turn(start, start, end)], **more)


@pytest.mark.parametrize("seed", range(8))
def test_a_run_split_anywhere_gives_the_answers_of_the_whole(tmp_path, seed):
    run, dice = random_run(seed), random.Random(seed)
    run.info["off-cpu"] = "no" if seed % 4 == 3 else "yes"
    whole = write_whole(run, tmp_path / "whole.data")
    first = min(map(run.first_tick, run.running))
    write_run(run, tmp_path / "folder", dice.sample(range(first + 1, 200), dice.choice([1, 6, 40])))
    assert check_balance(tmp_path / "folder")["recording_gaps"] == []
    for question in QUESTIONS:
        if run.info["off-cpu"] == "yes" or not {"--off-cpu", "path"} & set(question):
            assert plain(answer(*question, "-i", tmp_path / "folder")) \
                == plain(answer(*question, "-i", whole)), question
    for command in ["script"], ["export", "--format", "folded", "-o", "-"]:
        assert sorted(wplat(*command, "-i", tmp_path / "folder").stdout.splitlines()) \
            == sorted(wplat(*command, "-i", whole).stdout.splitlines())


def test_what_began_in_a_deleted_segment_keeps_its_name_and_its_sleep(tmp_path):
    make = Process(10, "/a", ["make"], [Turn(0, 0, 1), Turn(90, 90, 100, object=1)])
    paths = write_run(Run([make, busy("cc -c a.c", 1, 60, 11, born=1, parent=make, exits=True)],
                          100), tmp_path, [20, 40, 70, 80])
    paths[0].unlink()
    paths[1].unlink()
    whole = check_balance(tmp_path)
    assert whole["recording_gaps"] == []
    rows = answer("report", "-s", "step", "-i", tmp_path)["scopes"][0]["rows"]
    assert {row["step"]: (row["wall_ns"], row["runs"]) for row in rows if row["wall_ns"]} \
        == {"compile a.c": (20 * TICK, 1), "driver make": (10 * TICK, 1)}
    [sleep] = answer("waits", "--off-cpu", "-c", "make", "-i", tmp_path)["scopes"][0]["rows"]
    assert (sleep["wall_ns"], sleep["count"], sleep["began_before"]) == (50 * TICK, 1, 1)


def test_a_sleep_goes_on_through_a_segment_that_is_still_open(tmp_path):
    wakes = Process(12, "/a", ["wakes"], [Turn(0, 0, 1), Turn(30, 30, 40)])
    write_run(Run([busy("hangs", 0, 5), wakes], 40), tmp_path, [20], killed=True)
    rows = answer("waits", "--off-cpu", "-i", tmp_path)["scopes"][0]["rows"]
    assert {row["comm"]: (row["wall_ns"], row["count"]) for row in rows} \
        == {"hangs": (35 * TICK, 1), "wakes": (29 * TICK, 1)}


@pytest.fixture(scope="module")
def three_runs(tmp_path_factory):
    """12:00 to 12:05, killed; 12:06 to 12:11; and after a reboot, 12:20 to 12:25."""
    folder = tmp_path_factory.mktemp("runs")
    first = Run([busy("daemon -x", 0, 50), busy("old job", 50, 60, 11)], 100)
    second = Run([busy("daemon -x", 0, 30), busy("new job", 30, 100, 11)], 100, "b",
                 clock=first.at(120), date=NOON + 120 * TICK)
    third = Run([busy("daemon -x", 10, 20), busy("other job", 20, 100, 11)], 100, "c", "second",
                clock=30 * SECOND, date=NOON + 400 * TICK)
    write_run(first, folder, [30, 70], killed=True)
    write_run(second, folder, [50])
    write_run(third, folder, [40, 80])
    return folder


def test_a_gap_between_runs_is_a_gap_and_not_idle_time(three_runs):
    whole = check_balance(three_runs)
    [scope] = whole["scopes"]
    assert (scope["elapsed_ns"], scope["idle_ns"]) == (290 * TICK, 40 * TICK)
    assert whole["recording_gaps"] == scope["recording_gaps"] == [
        {"at_ns": 100 * TICK, "missing_ns": 20 * TICK, "cause": "restart",
         "date_before_ns": NOON + 100 * TICK, "date_after_ns": NOON + 120 * TICK},
        {"at_ns": 200 * TICK, "missing_ns": 190 * TICK, "cause": "reboot",
         "date_before_ns": NOON + 220 * TICK, "date_after_ns": NOON + 410 * TICK}]
    quanta = answer("report", "-i", three_runs, "-s", "time", "--time-quantum", "60s")
    assert [row["wall_ns"] // TICK for row in quanta["scopes"][0]["rows"]] \
        == [20, 20, 20, *[20] * 9, 10]


@pytest.mark.parametrize("verb", ["report", "waits", "path"])
def test_each_verb_tells_of_the_gaps(three_runs, verb):
    done = wplat(verb, "-i", three_runs, env=IN_UTC)
    assert "870.0 s elapsed (and 2 gaps of 630.0 s in all, not recorded)" in done.stdout
    assert done.stderr.splitlines()[:2] == [
        f"wplat: in {three_runs}, there is a gap of 60.0 s from 2026-03-01 12:05:00 to "
        "2026-03-01 12:06:00: the recorder was not running",
        f"wplat: in {three_runs}, there is a gap of 570.0 s from 2026-03-01 12:11:00 to "
        "2026-03-01 12:20:30: the machine was restarted"]


def test_a_trace_marks_the_gaps(three_runs):
    trace = json.loads(wplat("export", "--format", "trace", "-o", "-", "-i", three_runs).stdout)
    assert [(event["ts"] * 1000, event["args"]["missing_ns"]) for event in trace["traceEvents"]
            if event["name"] == "not recorded"] == [(100 * TICK, 20 * TICK),
                                                    (200 * TICK, 190 * TICK)]


def test_a_process_outlives_a_restart_but_a_reused_id_is_another(three_runs):
    rows = answer("report", "-i", three_runs, "-s", "step")["scopes"][0]["rows"]
    assert {row["step"]: [row["wall_ns"] // TICK, row["runs"], row["start_ns"] // TICK,
                          row["duration_ns"] // TICK] for row in rows if row["wall_ns"]} == {
        "daemon -x": [90, 2, 0, 290], "old job": [10, 1, 0, 100], "new job": [70, 1, 100, 100],
        "other job": [80, 1, 200, 90]}


def test_a_sleep_ends_at_a_gap_and_owns_no_later_idle_time(tmp_path):
    write_run(Run([busy("first", 0, 10)], 40), tmp_path)
    write_run(Run([busy("second", 0, 10)], 30, "b", "second", date=NOON + 50 * TICK), tmp_path,
              killed=True)
    asleep = answer("waits", "--off-cpu", "-i", tmp_path)["scopes"][0]["rows"]
    assert [(row["comm"], row["wall_ns"]) for row in asleep] == [("first", 30 * TICK)]
    assert "first" not in totals(answer("waits", "--time", "150,", "-i", tmp_path)["scopes"][0])


def test_a_scope_that_a_run_takes_up_late_was_idle_meanwhile(tmp_path):
    write_run(Run([busy("a", 0, 20), busy("b", 0, 20, 11, "/b")], 20), tmp_path)
    write_run(Run([busy("a", 0, 40), busy("b", 30, 40, 11, "/b")], 40, "b", clock=6000 * SECOND,
                  date=NOON + 1000 * SECOND), tmp_path, [15])
    scope = scope_of(check_balance(tmp_path), "/b")
    assert (scope["elapsed_ns"], scope["idle_ns"]) == (60 * TICK, 30 * TICK)
    stretch = scope_of(check_balance(tmp_path, "--time", "90,156"), "/b")["stretch"]
    assert stretch["cpu_ns"] == 2 * TICK


def test_a_scope_is_not_idle_while_a_run_watches_another(tmp_path):
    for number, scope in enumerate(["/a", "/b", "/a"]):
        write_run(Run([busy("a", 0, 10, scope=scope)], 10, str(number),
                      clock=(number + 1) * 100 * SECOND, info={"split": "none"}), tmp_path)
    assert [(scope["name"], scope["idle_ns"]) for scope in check_balance(tmp_path)["scopes"]] \
        == [("/a", 0), ("/b", 0), ("/a", 0)]


def test_scopes_of_processes_do_not_join_across_a_reboot(tmp_path):
    run = Run([busy("sh", 0, 10, scope="10:sh")], 10, info={"split": "process"})
    write_run(run, tmp_path)
    write_run(replace(run, name="b", clock=run.at(20)), tmp_path)
    write_run(replace(run, name="c", boot="second"), tmp_path)
    whole = check_balance(tmp_path)
    assert [scope["elapsed_ns"] for scope in whole["scopes"]] == [20 * TICK, 10 * TICK]
    assert [gap["missing_ns"] for gap in whole["recording_gaps"]] == [10 * TICK, 0]
    assert "a gap of unknown length" in wplat("report", "-i", tmp_path).stderr


def ticks_by_command(folder, window):
    scope = check_balance(folder, "--time", window)["scopes"][0]
    return {comm: ns / TICK for comm, ns in totals(scope).items() if ns} \
        | {"all": scope["stretch"]["elapsed_ns"] / TICK}


@pytest.mark.parametrize("window, expected", [
    ("12:02,+1m", {"daemon": 10, "old": 10, "all": 20}),
    ("12:07,12:08", {"daemon": 10, "new": 10, "all": 20}),
    ("12:04,+3m", {"daemon": 20, "all": 40}),
    ("12:05:30,+1m", {"daemon": 10, "all": 10}),
    ("12:10,+5m", {"new": 20, "all": 20}),
    ("2026-03-01T13:20:45+01:00,13:22", {"daemon": 5, "other": 20, "all": 25}),
    ("11:00,12:01", {"daemon": 20, "all": 20}),
    ("12:24,", {"other": 20, "all": 20}),
    ("300,+90s", {"daemon": 30, "all": 30}),
])
def test_times_of_day_hold_across_runs(three_runs, window, expected):
    assert ticks_by_command(three_runs, window) == expected


@pytest.mark.parametrize("window, remedy", [
    ("12:12,+5m", "nothing was recorded from 2026-03-01T12:11:00+0000 to 2026-03-01T12:20:30+0000"),
    ("12:30,+5m", "it runs from 2026-03-01T12:00:00+0000 to 2026-03-01T12:25:00+0000"),
])
def test_a_stretch_that_was_not_recorded_is_refused(three_runs, window, remedy):
    assert remedy in wplat("report", "-i", three_runs, "--time", window, status=1,
                           env=IN_UTC).stderr


def test_times_of_day_follow_steps_of_the_clock(tmp_path):
    """a has 12:00 to 12:05, b 13:05 to 13:10, and c 13:08 to 13:13."""
    run = Run([busy("a", 0, 100), busy("b", 100, 200, 11), busy("c", 200, 300, 12)], 300,
              steps={100: 3600 * SECOND, 200: -120 * SECOND})
    run.processes[1].spans = [(0, 0)]
    write_run(run, tmp_path, [50, 100, 200, 250])
    whole = check_balance(tmp_path)
    assert whole["recording_gaps"] == []
    assert [(step["at_ns"], step["date_after_ns"] - step["date_before_ns"])
            for step in whole["clock_steps"]] == [(100 * TICK, 3600 * SECOND),
                                                  (200 * TICK, -120 * SECOND)]
    assert ticks_by_command(tmp_path, "12:04,13:06") == {"a": 20, "b": 20, "all": 40}
    assert ticks_by_command(tmp_path, "13:07,+4m") == {"b": 60, "c": 20, "all": 80}
    assert ticks_by_command(tmp_path, "13:09,+30s") == {"c": 10, "all": 10}
    done = wplat("spans", "-i", tmp_path, env=IN_UTC)
    assert "13:05:00.000000" in done.stdout
    assert "the time of day jumps from 2026-03-01 12:05:00 to 2026-03-01 13:05:00" in done.stderr


def test_a_time_of_day_is_that_of_the_latest_day_that_has_it(tmp_path):
    write_run(Run([busy("sunday", 0, 100)], 100), tmp_path)
    write_run(Run([busy("monday", 0, 40)], 40, "b", "second", date=NOON + 86400 * SECOND), tmp_path)
    assert ticks_by_command(tmp_path, "12:01,+30s") == {"monday": 10, "all": 10}
    assert ticks_by_command(tmp_path, "12:03,+30s") == {"sunday": 10, "all": 10}
    assert ticks_by_command(tmp_path, "2026-03-01T12:01,+30s") == {"sunday": 10, "all": 10}


def flip_last_byte(path):
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def test_a_stretch_reads_only_the_segments_that_it_needs(tmp_path):
    paths = write_run(Run([busy("a", 0, 200)], 200), tmp_path, range(10, 200, 10))
    expected = answer("report", "-i", tmp_path, "--time", "12:05:10,+30s")
    for path in paths[1:10] + paths[13:-1]:
        flip_last_byte(path)
    done = wplat("report", "-i", tmp_path, "--time", "12:05:10,+30s", env=IN_UTC)
    assert done.stderr == ""
    assert "30.0 s elapsed (from 310.0 s, of 600.0 s)" in done.stdout
    assert answer("report", "-i", tmp_path, "--time", "12:05:10,+30s") == expected
    assert "10 more segments" in wplat("report", "-i", tmp_path).stderr


def refer_to_nothing(path):
    data = path.read_bytes()
    first = 32 + int.from_bytes(data[16:20], "little")
    path.write_bytes(data[:first] + chunk(b"\x07\x02\x00\x7f", 3))


@pytest.mark.parametrize("harm, warning, cause", [
    (flip_last_byte, "is damaged", "damage"),
    (refer_to_nothing, "holds a record that makes no sense", "damage"),
    (lambda path: path.write_text("text"), "is not a recording", "damage"),
    (lambda path: os.truncate(path, path.stat().st_size - 5), None, "missing"),
    (lambda path: os.truncate(path, 0), None, "missing"),
    (lambda path: path.unlink(), None, "missing"),
    (lambda path: (path.unlink(), os.mkfifo(path)), None, "missing"),
])
def test_a_bad_segment_costs_only_itself(tmp_path, harm, warning, cause):
    paths = write_run(Run([busy("a b", 0, 100)], 100), tmp_path, [20, 40, 50, 80])
    harm(paths[2])
    whole = check_balance(tmp_path)
    assert (whole["scopes"][0]["cpu_ns"], whole["scopes"][0]["idle_ns"]) == (90 * TICK, 0)
    assert [(gap["at_ns"], gap["missing_ns"], gap["cause"]) for gap in whole["recording_gaps"]] \
        == [(40 * TICK, 10 * TICK, cause)]
    done = wplat("report", "-i", tmp_path, "-s", "step", "--json")
    assert [row["runs"] for row in json.loads(done.stdout)["scopes"][0]["rows"]] == [1]
    assert re.findall(f"warning: {paths[2]} (.*); that segment is left out", done.stderr) \
        == [warning] * bool(warning)
    assert ticks_by_command(tmp_path, "12:01:30,12:03") == {"a": 20, "all": 20}


def test_a_segment_that_is_there_twice_counts_once(tmp_path):
    paths = write_run(Run([busy("a", 0, 30)], 30), tmp_path, [10, 20])
    paths[1].with_name("00000000030001" + paths[1].name[14:]).write_bytes(paths[1].read_bytes())
    assert check_balance(tmp_path)["scopes"][0]["cpu_ns"] == 30 * TICK
    assert "repeats an earlier segment" in wplat("report", "-i", tmp_path).stderr


def test_the_newest_segment_may_have_any_length(tmp_path):
    paths = write_run(Run([busy("a", 0, 30)], 30), tmp_path, [20])
    data = paths[1].read_bytes()
    first = 32 + int.from_bytes(data[16:20], "little")
    for size in 0, 7, 16, 30, first - 1, first, first + 16, len(data) - 1:
        paths[1].write_bytes(data[:size])
        done = wplat("report", "--json", "-i", tmp_path)
        assert (json.loads(done.stdout)["scopes"][0]["elapsed_ns"], done.stderr) == (20 * TICK, "")


def test_a_folder_is_read_while_segments_come_and_go(tmp_path):
    """Whenever it is read, it is some stretch of the run, with no gap."""
    run = Run([busy("a", 0, 400)], 400)
    paths = write_run(run, tmp_path / "all", range(1, 400))
    folder = tmp_path / "live"
    folder.mkdir()
    turns = threading.Semaphore(0)

    def record(start, end):
        for number in range(start, end):
            data = paths[number].read_bytes()
            with open(folder / paths[number].name, "wb", buffering=0) as file:
                for at in range(0, len(data), 64):
                    file.write(data[at:at + 64])
            if number >= 100:
                (folder / paths[number - 100].name).unlink()

    def keep_recording():
        for start in range(100, 400, 10):
            turns.acquire()
            record(start, start + 10)

    record(0, 100)
    recorder = threading.Thread(target=keep_recording, daemon=True)
    recorder.start()
    for _ in range(30):
        reader = subprocess.Popen([WPLAT, "report", "--json", "-i", folder],
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        turns.release()
        out, errors = reader.communicate()
        assert errors == b"" or b"no recorded time yet" in errors
        if not errors:
            whole = json.loads(out)
            assert whole["recording_gaps"] == []
            assert whole["scopes"][0]["cpu_ns"] == whole["scopes"][0]["elapsed_ns"] > 0
    recorder.join()
    assert check_balance(folder)["scopes"][0]["elapsed_ns"] == 100 * TICK


def test_runs_that_differ_get_a_warning_and_the_lesser_claim(tmp_path):
    run = Run([busy("a", 0, 10)], 20, info={"off-cpu": "no"})
    write_run(run, tmp_path)
    write_run(replace(run, name="b", clock=run.at(30), info={}), tmp_path)
    done = wplat("waits", "--off-cpu", "-i", tmp_path, status=1)
    assert "differ in off-cpu: no, then yes" in done.stderr
    assert wplat("waits", "--off-cpu", "-i", tmp_path, "--time", "70,").stderr == ""


def test_several_events_carry_through_and_other_ones_are_refused(tmp_path):
    def declare(run, paths, names):
        for number, path in enumerate(paths):
            segment = segment_of(run, number, 10 * number, 10 * number + 10)
            sample = 10, run.at(10 * number + 5) // 1000, 0, 1, 0, 0, 0
            for name in names:
                segment.add_record(EVENT, _numbers(len(name)) + name + _numbers(0, 0, 0, 0))
            for event in range(len(names)):
                segment.add_record(EVENT_SAMPLES, _numbers(event) + _column([100 * event + number])
                                   + _numbers(1) + b"".join(_column([each]) for each in sample))
            segment.write(path)

    run = Run([busy("a", 0, 30, sampled=False)], 30)
    declare(run, write_run(run, tmp_path, [10, 20]), [b"faults", b"misses"])
    assert [answer("report", "--event", event, "-i", tmp_path)["scopes"][0]["events"]
            for event in ("faults", "misses")] == [3, 303]
    later = replace(run, name="b", clock=run.at(40))
    declare(later, write_run(later, tmp_path, [10, 20]), [b"misses"])
    assert "sampled different events: faults, misses, then misses" \
        in wplat("report", "-i", tmp_path, status=1).stderr
    assert answer("report", "--time", "90,", "-i", tmp_path)["scopes"][0]["events"] == 3


def test_a_real_run_reads_as_the_sum_of_its_segments(tmp_path):
    """The command ends once the recorder has begun a fourth segment."""
    folder, cut = tmp_path / "folder", tmp_path / "cut.data"
    script = tmp_path / "work.py"
    script.write_text("import glob, sys, time\n"
                      "while len(glob.glob(sys.argv[1] + '/*Z.wplat')) < 4:\n"
                      "    sum(range(100000)), time.sleep(0.03)\n")
    wplat("record", "--engine", "perf", "--off-cpu", "--retain", "8s", "-o", folder, "--",
          sys.executable, script, folder)
    parts = [answer("report", "-i", path)["scopes"][0] for path in sorted(folder.glob("*Z.wplat"))]
    whole = check_balance(folder, slack_ns=10**6)
    assert (whole["engine"], whole["recording_gaps"]) == ("perf", [])
    for field in "elapsed_ns", "idle_ns", "cpu_ns":
        assert whole["scopes"][0][field] == sum(part[field] for part in parts)
    rows = answer("report", "-s", "step", "-i", folder)["scopes"][0]["rows"]
    assert [row["runs"] for row in rows if "work.py" in row["step"]] == [1]
    wplat("export", "-i", folder, "--time", "30%-70%", "-o", cut)
    stretch = answer("report", "-i", folder, "--time", "30%-70%")["scopes"][0]["stretch"]
    [scope] = check_balance(cut, slack_ns=10**6)["scopes"]
    for field in "elapsed_ns", "idle_ns", "cpu_ns":
        assert scope[field] == stretch[field]


def test_a_record_of_a_later_release_is_not_dropped_in_silence(tmp_path):
    run = Run([busy("a", 0, 10)], 10)
    [path] = write_run(run, tmp_path)
    segment_of(run, 0, 0, 10).add_record(50, b"new").write(path)
    assert "records of type 50" in wplat("report", "-i", tmp_path).stderr
    for source in [tmp_path], [path, "--time", "1,2"]:
        assert "records of type 50" in wplat("export", "-o", tmp_path / "cut.data", "-i", *source,
                                             status=1).stderr
    assert not list(tmp_path.glob("cut.data*"))


def test_a_folder_that_is_no_recording_is_refused(tmp_path):
    write_whole(Run([busy("a", 0, 10)], 10), tmp_path / "wplat.data")
    assert "a folder with no segments" in wplat("report", "-i", tmp_path, status=1).stderr
    [path] = write_run(Run([busy("a", 0, 10)], 10), tmp_path)
    os.truncate(path, 16)
    assert "holds no recorded time yet" in wplat("report", "-i", tmp_path, status=1).stderr
    path.write_text("text")
    assert f"{path} is not a recording" in wplat("report", "-i", tmp_path, status=1).stderr
