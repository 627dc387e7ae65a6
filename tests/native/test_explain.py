# SPDX-License-Identifier: GPL-2.0-only
"""Steps, waits, paths and advice, on made-up builds whose answers are known exactly."""

import json

import pytest

from story import MS, Story, small_build
from released import V1
from support import wplat


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return small_build(tmp_path_factory.mktemp("story") / "build")


def scope(verb, path, *args):
    (only,) = json.loads(wplat(verb, "--json", "-i", path, *args).stdout)["scopes"]
    return only


def ms(rows, *keys, field="wall_ns"):
    return [(*(row.get(key) for key in keys), round(row[field] / MS)) for row in rows]


def steps_of(story, tmp_path):
    rows = scope("report", story.finish(tmp_path / "story", 3000), "-s", "step")["rows"]
    return dict(ms(rows, "step", field="cpu_ns"))


def findings(path, *args):
    return wplat("report", "-i", path, *args).stdout.partition("Findings\n")[2].splitlines()


def test_a_step_takes_in_its_shell_its_passes_and_its_utilities(build):
    rows = scope("report", build, "-s", "step")["rows"]
    assert [(row["step"], row["wall_ns"] // MS, row["cpu_ns"] // MS, row["start_ns"] // MS,
             row["duration_ns"] // MS, row["exit_status"]) for row in rows] == [
        ("compile src/a.c", 316, 416, 10, 416, 0),
        ("link app", 100, 100, 430, 300, 0),
        ("xz <b>app", 198, 198, 732, 258, 3),
        ("compile src/b.c", 100, 200, 10, 200, 0),
        ("driver make", 26, 26, 0, 1000, 0)]


def test_the_step_table(build):
    assert wplat("report", "-i", build, "-s", "step", "--percent-limit", "15").stdout == """\
build: 1.00 s elapsed, 940 ms CPU, 0.9 of 4 CPUs busy on average

    Wall    Idle  Latency     CPU  Parallelism   Start  Duration  Slack  Step
  316 ms            31.6%  416 ms          1.3  0.01 s    416 ms    0 s  compile src/a.c
  100 ms  180 ms    28.0%  100 ms          1.0  0.43 s    300 ms    0 s  link app
  198 ms   60 ms    25.8%  198 ms          1.0  0.73 s    258 ms    0 s  xz <b>app (exit 3)

Findings
  - 'compile src/a.c' took 416 ms (42%), mostly alone. Split it in two, or make it twice as fast, \
to save about 208 ms.
  - Nothing ran for 180 ms (18%), while 'link app' waited for the disk. Keep those files in \
memory, to save about 180 ms.
  - 'xz <b>app' took 258 ms (26%), mostly alone. Split it in two, or make it twice as fast, to \
save about 129 ms.
  - Nothing ran for 60 ms (6%), while 'xz <b>app' waited for signer, outside the scope. Do away \
with that wait, to save about 60 ms.
"""


def test_functions_inside_a_step(build):
    rows = scope("report", build, "-s", "step,sym")["rows"]
    assert ms(rows, "step", "sym", field="cpu_ns")[0] == ("compile src/a.c", "parse", 396)


def test_with_children_a_filter_matches_callers(build):
    (row,) = scope("report", build, *"--children -g -s sym -S main -c xz".split())["rows"]
    assert (row["sym"], row["wall_ns"], row["children_wall_ns"]) == ("main", 0, 198 * MS)
    assert "squeeze" in [callee["sym"] for callee in row["callees"]]


def test_one_compiler_run_that_compiles_two_files_and_links(tmp_path):
    story = Story()
    gcc = story.start("gcc a.c b.c -o app", 0).runs(0, 1)
    for at, line in enumerate(["cc1 a.c", "as x.s", "cc1 b.c", "as y.s"]):
        story.start(line, 10 * at + 1, gcc).runs(10 * at + 1, 10 * at + 2 + at)
    collect2 = story.start("collect2 -o app", 50, gcc).runs(50, 60)
    story.start("make -f /tmp/lto.mk", 60, collect2).runs(60, 80)
    assert steps_of(story, tmp_path) == {"compile a.c and 1 more": 1, "compile a.c": 3,
                                         "compile b.c": 7, "link app": 30}


def test_what_stands_apart_from_a_script(tmp_path):
    story = Story()
    script = story.start("sh ./configure", 0).runs(0, 1)
    for line, start, end in [("sed x", 1, 200), ("probe", 200, 210), ("protoc a", 300, 400),
                             ("sort big", 400, 1900), ("cc -c t.c", 1900, 1905)]:
        story.start(line, start, script).runs(start, end)
    story.start("gcc", 2000, script, missed=True).runs(2000, 2100)
    assert steps_of(story, tmp_path) == {
        "script configure": 210, "protoc a": 100, "sort big": 1500, "compile t.c": 5,
        "gcc (arguments missed)": 100}


def test_a_driver_s_questions_are_its_own_time(tmp_path):
    story = Story()
    cargo = story.start("cargo build", 0).runs(0, 1)
    story.start("rustc -vV", 1, cargo).runs(1, 50)
    story.start("rustc @args", 50, cargo).runs(50, 70)
    assert steps_of(story, tmp_path) == {"driver cargo": 50, "rustc @args": 20}


def test_a_shell_with_two_steps_is_a_third(tmp_path):
    story = Story()
    shell = story.start("sh -c 'tar c x | xz'", 0).runs(0, 1)
    story.start("tar c x", 1, shell).runs(1, 3)
    story.start("xz", 1, shell).runs(1, 4)
    assert steps_of(story, tmp_path) == {"shell tar c x | xz": 1, "tar c x": 2, "xz": 3}


def test_paths_are_shown_from_where_the_driver_works(tmp_path):
    story = Story()
    ninja = story.start("ninja -C /x/out", 0, folder="/home").runs(0, 1)
    story.start("cc -c /x/src/a.c", 1, ninja, "/x/out").runs(1, 3)
    story.start("cc -c b.c", 3, ninja, "/x/out/gen").runs(3, 6)
    assert steps_of(story, tmp_path) == {"driver ninja": 1, "compile ../src/a.c": 2,
                                         "compile gen/b.c": 3}


def test_different_work_of_one_name_is_told_apart(tmp_path):
    story = Story()
    make = story.start("make", 0).runs(0, 1)
    for at, (line, folder) in enumerate([
            ("cc -c x.c -o debug.o", ""), ("cc -O2 -c x.c -o release.o", ""),
            ("cc -c y.c -o y.o", ""), ("cc -c y.c -o ./y.o", ""), ("python3 -m gen", "/m1"),
            ("python3 -m gen", "/m2"), ("python3 -m pack", "/m1"), ("python3 -m pack", "/m1")], 1):
        story.start(line, 10 * at, make, "/w/app" + folder).runs(10 * at, 11 * at)
    assert steps_of(story, tmp_path) == {
        "driver make": 1, "compile x.c -o debug.o": 1, "compile x.c -o release.o": 2,
        "compile y.c": 7, "script gen in m1": 5, "script gen in m2": 6, "script pack": 15}
    both = scope("report", tmp_path / "story", "--step", "compile x.c", "--what-if", "x.c=2x")
    assert both["rows"][0]["wall_ns"] == both["what_if"]["affected_wall_ns"] == 3 * MS


def test_go_programs_go_by_their_folders(tmp_path):
    story = Story()
    go = story.start("go build ./...", 0).runs(0, 1)
    for at, line in enumerate([
            "compile -V=full", "compile -o /t/b1/_pkg_.a -p main -pack ./one/m.go",
            "compile -o /t/b2/_pkg_.a -p main -pack ./two/m.go",
            "link -o /t/b2/exe/a.out -importcfg /t/b2/cfg /t/b2/_pkg_.a",
            "link -o /t/b1/exe/a.out -importcfg /t/b1/cfg /t/b1/_pkg_.a",
            "link -o /t/b3/exe/a.out -importcfg /t/b3/cfg /cache/x.a"], 1):
        story.start(line, 10 * at, go).runs(10 * at, 11 * at)
    assert steps_of(story, tmp_path) == {
        "driver go": 2, "package ./one": 2, "package ./two": 3, "link ./two": 4, "link ./one": 5,
        "link a.out": 6}


def test_runs_of_one_name_share_a_row(tmp_path):
    story = Story()
    story.start("cc -c t.c", 100).runs(100, 200)
    story.start("cc -c t.c", 150).runs(150, 250).status = 9
    story.start("cc -c t.c", 400).runs(400, 410)
    path = story.finish(tmp_path / "story", 500)
    (row,) = scope("report", path, "-s", "step")["rows"]
    assert (row["runs"], row["start_ns"], row["duration_ns"], row["signal"]) == (
        3, 100 * MS, 160 * MS, 9)
    assert "compile t.c (3 runs) (SIGKILL)\n" in wplat("report", path, "-s", "step").stdout


def test_a_step_has_the_peak_memory_of_its_largest_process(tmp_path):
    story = Story()
    gcc = story.start("gcc -c a.c", 0).runs(0, 1).runs(20, 21)
    cc1 = story.start("cc1 a.c", 1, gcc).runs(1, 20)
    story.start("app", 30).runs(30, 90)
    gcc.max_rss_bytes, cc1.max_rss_bytes = 2_000_000, 50_000_000
    path = story.finish(tmp_path / "story", 90)
    for view, expected in [("--sort=step", [50_000_000, None]),
                           ("--tree", [2_000_000, 50_000_000, None])]:
        rows = scope("report", path, view, "--order-by", "rss")["rows"]
        assert [row.get("max_rss_bytes") for row in rows] == expected
        assert "  50.0 MB  " in wplat("report", path, view).stdout


def test_the_tree_has_inclusive_times(build):
    rows = scope("report", build, "--tree")["rows"]
    assert ms(rows, "level", "command", field="children_cpu_ns")[:5] == [
        (0, "make -j2", 940), (1, "sh -c cd src; gcc -c a.c; mv a.o out", 416),
        (2, "gcc: compile src/a.c", 410), (3, "cc1", 396), (3, "as: compile /tmp/cc1.s", 9)]
    assert sum(row["wall_ns"] for row in rows) == rows[0]["children_wall_ns"] == 740 * MS
    assert "      cc1\n" in wplat("report", build, "--tree").stdout


def test_waits_add_up_to_idle(build):
    waits = scope("waits", build, "-g")
    assert ms(waits["rows"], "comm", "reason", "waker") == [
        ("ld", "disk", None, 180), ("xz", "outside", "signer", 60), ("ld", "runnable", None, 20)]
    assert waits["idle_ns"] == 260 * MS
    assert waits["rows"][0]["stack"] == ["wait_for_disk", "main"]
    assert ms(waits["run_queue"], "comm", "count", field="max_ns") == [("ld", 2, 20)]


def test_all_sleep_is_told_with_its_waker(build):
    rows = scope("waits", build, "--off-cpu")["rows"]
    assert ms(rows, "comm", "reason", "waker")[0] == ("make", "inside", "sh", 416)
    folded = wplat("export", build, "--weight", "off-cpu", "--format", "folded", "-o", "-").stdout
    assert "ld;main;wait_for_disk 180000\n" in folded
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) * 1000 == sum(
        row["wall_ns"] for row in rows)


def test_percentiles_of_delay(tmp_path):
    story = Story()
    worker = story.start("worker", 0)
    for turn in range(100):
        worker.runs(100 * turn + 50, 100 * turn + 51, ready=100 * turn + (10 if turn > 94 else 47))
    (row,) = scope("waits", story.finish(tmp_path / "story", 10000))["run_queue"]
    assert row["total_ns"] == (95 * 3 + 5 * 40) * MS
    assert 1.5 * MS < row["p50_ns"] < row["p90_ns"] < 6 * MS
    assert 20 * MS < row["p99_ns"] <= row["max_ns"] == 40 * MS


def test_the_path_leaves_out_what_finished_early(build):
    lines = wplat("path", build, "--percent-limit", "5").stdout.splitlines()
    assert [line[59:] for line in lines[3:]] == [
        "compile src/a.c",
        "link app, waiting for the disk (waited for 'compile src/a.c' with a slot free)",
        "xz <b>app (waited for 'link app' with a slot free)", "[others, each under 5%]"]
    rows = scope("path", build)["rows"]
    assert sum(row["wall_ns"] for row in rows) == 1000 * MS
    assert ms([row for row in rows if row["comm"] == "ld"], "state", "reason") == [
        ("running", None, 70), ("blocked", "disk", 180), ("runnable", None, 20),
        ("running", None, 30)]


def test_steps_that_take_turns_get_a_line_each(tmp_path):
    story = Story()
    tar = story.start("tar", 0).runs(0, 1)
    xz = story.start("xz", 1, tar).runs(1, 4)
    for at in range(4, 2000, 4):
        tar.runs(at, at + 1, xz)
        xz.runs(at + 1, at + 4, tar)
    lines = wplat("path", story.finish(tmp_path / "story", 2000)).stdout.splitlines()
    assert [(line[10:18], line[59:]) for line in lines[3:]] == [("  500 ms", "tar"),
                                                                ("  1.50 s", "xz")]


@pytest.mark.parametrize("typed, elapsed", [
    ("xz=2x", 871), ("xz = 2,", 871), ("squeeze=2×", 901), ("xz=0.5X", 1258), ("src/b.c=4x", 1000),
    ("src/b.c=0.25x", 1384), ("compile=2x", 792), ("compile src/*=2x", 792), ("src/a.c=4x", 784),
    ("xz=2x, src/b.c=4x", 871), ("link=2x", 860), ("make=2x", 987)])
def test_what_if(build, typed, elapsed):
    """A step's waiting goes with it, and a function's does not. b.c has 216 ms of slack."""
    estimate = scope("report", build, "--what-if", typed)["what_if"]
    assert estimate["estimated_elapsed_ns"] == pytest.approx(elapsed * MS, abs=MS)
    assert estimate["cautious_elapsed_ns"] == pytest.approx(elapsed * MS, abs=MS)
    assert estimate["low_ns"] < estimate["estimated_elapsed_ns"] < estimate["high_ns"]
    assert "would become about " in wplat("report", build, "--what-if", typed).stdout
    (same,) = scope("predict", build, "--what-if", typed)["predictions"]
    assert same["elapsed_ns"] == estimate["estimated_elapsed_ns"]


def test_a_serial_build_and_a_crowded_one_are_told(tmp_path):
    story = Story()
    for at in range(0, 1000, 50):
        story.start(f"cc -c {at}.c", at).runs(at, at + 50)
    assert findings(story.finish(tmp_path / "serial", 1000)) == [
        "  - It never used more than one CPU: 1.00 s (100%) went by on one. Run its work side by "
        "side, to save up to 750 ms."]
    story = Story(cpus=1)
    for at in range(0, 1000, 200):
        story.start(f"cc -c {at}.c", 0).runs(at, at + 200, ready=0)
    (finding,) = findings(story.finish(tmp_path / "crowded", 1000))
    assert "2.0 threads were ready but had no CPU, for 2.00 s in all" in finding


def test_a_ranking_on_few_samples_is_doubted(build, tmp_path):
    story = Story()
    story.start("app", 0).runs(0, 9, calls=["one"]).runs(9, 17, calls=["two"])
    path = story.finish(tmp_path / "story", 17)
    assert "the first row rests on 9 samples" in wplat("report", path, "-s", "sym").stderr
    assert wplat("report", path).stderr == wplat("report", build, "-s", "sym").stderr == ""


@pytest.mark.parametrize("typed", ["0.4,0.8", "400ms-800ms", " 0.4 , 0.8 ", "40%-80%", "40%/2",
                                   "5000.4,5000.8"])
def test_a_stretch_of_time(build, typed):
    rows = scope("report", build, "--time", typed)["rows"]
    assert sum(row["wall_ns"] for row in rows) == pytest.approx(200 * MS, abs=MS)
    assert ms(rows, "comm")[:2] == [("ld", 100), ("xz", 68)]
    assert "  200 ms    50.0%" in wplat("report", build, "--time", typed).stdout


def test_sorting_by_time(build):
    rows = scope("report", build, "-s", "time", "--time-quantum", "250ms")["rows"]
    assert ms(rows, "time") == [(0, 250), (250 * MS, 250), (500 * MS, 50), (750 * MS, 190)]
    assert sum(row["samples"] for row in rows) == 940


def test_a_trace_has_lanes_a_counter_gaps_and_the_path(build):
    done = wplat("export", build, "--format", "trace", "-o", "-")
    events = json.loads(done.stdout)["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    spans = [(tracks[event["tid"]], event["name"], event["ts"] // 1000, event["dur"] // 1000)
             for event in events if event["ph"] == "X"]
    assert [span for span in spans if span[0] != "critical path"] == [
        ("idle", "disk", 500, 200), ("idle", "outside", 800, 60),
        ("lane 1", "driver make", 0, 1000), ("lane 2", "compile src/a.c", 10, 416),
        ("lane 3", "compile src/b.c", 10, 200), ("lane 2", "link app", 430, 300),
        ("lane 2", "xz <b>app", 732, 258)]
    assert ("critical path", "link app", 430, 300) in spans
    counter = {event["ts"] // 1000: event["args"]["running"] for event in events
               if event["ph"] == "C"}
    assert [counter[max(ms for ms in counter if ms <= at)] for at in (100, 300, 600)] == [2, 1, 0]


@pytest.mark.parametrize("typed, status, message", [
    ("report --what-if xz", 2, "--what-if takes NAME=SPEED, not 'xz'"),
    ("report --what-if xz=0x", 2, "takes NAME=SPEED"),
    ("report --what-if xz=1,5x", 2, "takes NAME=SPEED"),
    ("report --what-if zx=2x", 1, "is named 'zx'"),
    ("report --time 5", 2, "--time takes a start and an end"),
    ("report --time 7,8", 1, "it runs from 0 to 1.000 seconds"),
    ("report --time 0.5,0.2", 1, "the start must come before the end"),
    ("report -s time --time-quantum 0", 2, "at least 1us"),
    ("report --tree -s sym", 2, "--tree is a view of its own"),
    ("export --format trace --weight cpu", 2, "takes no --weight")])
def test_mistakes(build, typed, status, message):
    done = wplat(*typed.split(), "-i", build, status=status)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("typed", ["path", "waits --off-cpu", "export --weight off-cpu -o -"
                                   " --format svg"])
def test_an_ordinary_recording_says_how_to_get_wake_ups(typed):
    done = wplat(*typed.split(), "-i", V1, status=1)
    assert "wplat record --off-cpu" in done.stderr
