# SPDX-License-Identifier: GPL-2.0-only
"""The graph and its simulator, on made-up builds whose answers are known exactly."""

import json
import random

import pytest

from invented import _numbers
from released import V1_BUILDS, V1_LOSSY
from story import MS, Story
from support import wplat

LOSS = 13


def story_of(cpus=4, **info):
    return Story(cpus, **{"files": "observed", "off-cpu": "no", **info})


def drive(story, line, jobs, start=0, parent=None):
    """Each job is its command, start and end, and perhaps what it reads and what it writes."""
    driver = story.start(line, start, parent).runs(start, start + 1)
    for command, begin, end, *files in jobs:
        story.start(command, begin, driver).runs(begin, end).uses(*files or [""])
    end = max(job[2] for job in jobs)
    return driver.runs(end, end + 1)


def build(tmp_path, line, jobs, cpus=4, **info):
    story = story_of(cpus, **info)
    return story.finish(tmp_path / "story", drive(story, line, jobs).turns[-1].end)


def scope(verb, path, *args):
    (only,) = json.loads(wplat(verb, "--json", "-i", path, *args).stdout)["scopes"]
    return only


def times(path, *args):
    """The elapsed milliseconds of each prediction, to the nearest ten."""
    rows = scope("predict", path, *args)["predictions"]
    return [round(row["elapsed_ns"] / MS, -1) for row in rows]


def one(path, *args):
    (row,) = scope("predict", path, *args)["predictions"]
    return {key.removesuffix("_ns"): value / MS if key.endswith("_ns") else value
            for key, value in row.items()}


def caveats(path):
    return [caveat["kind"] for caveat in scope("predict", path)["caveats"]]


def findings(path):
    return [(finding["kind"], finding["steps"], round(finding["wall_ns"] / MS, -1))
            for finding in scope("report", path)["findings"]]


def path_of(path):
    return list(dict.fromkeys((row["step"], row.get("after")) for row in scope("path", path)["rows"]
                              if not row["step"].startswith("driver")))


IN_TURN = [("cc -c a.c", 1, 401, "a.c", "a.o"), ("cc -c b.c", 401, 601, "b.c", "b.o"),
           ("cc -c c.c", 601, 801, "c.c", "c.o"), ("cc a.o b.o c.o -o app", 801, 901,
                                                   "a.o b.o c.o", "app")]


def test_a_serial_run_predicts_a_parallel_one(tmp_path):
    path = build(tmp_path, "make", IN_TURN)
    assert times(path, "--cpus", "1,2,3,64") == [900, 500, 500, 500]
    assert times(path, "--cpus", "1,2", "--jobs", "1,3") == [900, 900, 900, 600]
    assert scope("predict", path)["replay"] == {
        "cpus": 4, "jobs": 1, "elapsed_ns": 902 * MS, "error_percent": 0}
    assert findings(path)[0] == ("more-jobs", [], 400)


def test_the_table(tmp_path):
    story = story_of()
    drive(story, "make", IN_TURN)
    for process in story._processes:
        process.max_rss_bytes = 100_000_000
    assert wplat("predict", story.finish(tmp_path / "story", 902), "--cpus", "1,4").stdout == """\
build: 902 ms elapsed on 4 CPUs with 1 job; replayed, it takes 902 ms (+0.0%)

  CPUs   Jobs   Elapsed                 Range  Speed-up  Peak memory
     1      1    902 ms      876 ms to 929 ms     1.00x     200.0 MB
     4      4    502 ms      487 ms to 595 ms     1.80x     400.0 MB

        Saves   Elapsed                 Range  With this step 2 times as fast
       200 ms    702 ms      682 ms to 723 ms  compile a.c
       100 ms    802 ms      779 ms to 826 ms  compile b.c
       100 ms    802 ms      779 ms to 826 ms  compile c.c

Caveats
  - Jobs were queuing for slots, which hides any dependency that no file shows. The high end \
assumes those. To narrow it, record with more jobs.
"""


def test_full_slots_leave_the_range_open_up_to_the_recorded_time(tmp_path):
    path = build(tmp_path, "make -j1",
                 [(f"work {n}", 1 + 200 * n, 201 + 200 * n) for n in range(4)])
    row = one(path, "--jobs", "4")
    assert row["low"] < row["elapsed"] == pytest.approx(202, abs=1) and row["high"] > 802
    assert "slots-full" in caveats(path)
    assert "to save up to 600 ms" in scope("report", path)["findings"][0]["text"]


def test_free_slots_show_a_dependency_that_no_file_does(tmp_path):
    jobs = [("first", 1, 301), *((f"then {n}", 301 + n // 2 * 200, 501 + n // 2 * 200)
                                 for n in range(4))]
    path = build(tmp_path, "make -j2", jobs)
    assert times(path, "--cpus", "4,64") == [500, 500]
    assert one(path, "--cpus", "64")["low"] > 480


@pytest.mark.parametrize("line, jobs", [
    ("make -j3", 3), ("make -j 3", 3), ("make -skj3 all", 3), ("make --jobs=3", 3),
    ("make --jobs 3", 3), ("make -j8 -j3", 3), ("make -j", None), ("make -j all", None),
    ("make -f jobs.mk", 1), ("ninja", 6), ("ninja -j0", None), ("go build -p=3", 3),
    ("go build -pgo=auto", 1), ("cargo build", 1)])
def test_the_slots_come_from_the_command_line(tmp_path, line, jobs):
    assert scope("predict", build(tmp_path, line, IN_TURN[:1]))["replay"]["jobs"] == jobs


def test_submakes_share_their_parent_s_slots(tmp_path):
    story = story_of()
    make = story.start("make -j2", 0).runs(0, 1).runs(403, 404)
    for name in "ab":
        drive(story, f"make -C {name}", [(f"cc -c {name}{n}.c", 2 + 100 * n, 102 + 100 * n, "",
                                          f"{name}{n}.o") for n in range(4)], 1, make)
    assert times(story.finish(tmp_path / "story", 404), "--cpus", "1,2,4,8") == [810, 400, 200, 100]


def test_a_file_orders_two_submakes(tmp_path):
    story = story_of()
    make = story.start("make", 0).runs(0, 1).runs(605, 606)
    drive(story, "make -C lib", [("gen", 2, 202, "", "x.h"), ("cc -c l.c", 202, 302, "", "l.o")],
          1, make)
    drive(story, "make -C app", [("cc -c m.c", 304, 404, "x.h", "m.o"),
                                 ("cc -c n.c", 404, 604, "", "n.o")], 303, make)
    assert times(story.finish(tmp_path / "story", 606), "--cpus", "8") == [410]


def test_a_script_keeps_its_order(tmp_path):
    path = build(tmp_path, "sh build.sh", IN_TURN)
    assert times(path, "--cpus", "64") == [900]
    assert "no-driver" in caveats(path)


def test_a_program_with_no_rule_is_seen_to_be_a_driver(tmp_path):
    jobs = [("work 0", 1, 51), *((f"work {n}", 1 + 50 * (n - 1), 101 + 50 * (n - 1))
                                 for n in range(1, 9))]
    path = build(tmp_path, "xargs -P2 work", jobs)
    assert scope("predict", path)["replay"]["jobs"] == 2
    assert times(path, "--cpus", "16") == [100]


def test_the_lines_of_a_recipe_stay_in_order(tmp_path):
    path = build(tmp_path, "make", [
        ("think a", 1, 201), ("write a", 201, 251, "", "a"),
        ("think b", 251, 451), ("write b", 451, 501, "a", "b"),
        ("think c", 501, 701), ("write c", 701, 751, "", "c")])
    assert times(path, "--cpus", "8") == [500]


def test_a_file_that_many_steps_write_orders_none_of_them(tmp_path):
    path = build(tmp_path, "make", [(f"cc -c {n}.c", 1 + 100 * n, 101 + 100 * n, "stats",
                                     f"stats {n}.o") for n in range(6)])
    row = one(path, "--cpus", "8")
    assert row["elapsed"] == pytest.approx(102, abs=1) and row["high"] > 602


def test_cargo_goes_on_at_the_metadata(tmp_path):
    """One job at a time does not show it. A program needs the code of every crate below it."""
    story = story_of()
    cargo = story.start("cargo build", 0).runs(0, 1).runs(901, 902)
    big = story.start("rustc --crate-name big", 1, cargo).runs(1, 501).uses("", "libbig.rlib")
    story.start("emit", 1, big).runs(100, 101).uses("", "libbig.rmeta")
    story.start("rustc --crate-name top", 501, cargo).runs(501, 801).uses("libbig.rmeta",
                                                                          "libtop.rlib")
    story.start("rustc --crate-name app", 801, cargo).runs(801, 901).uses("libtop.rlib", "app")
    assert times(story.finish(tmp_path / "story", 902), "--cpus", "2") == [600]


@pytest.mark.parametrize("cpus, expected", [(1, 600), (4, 900)])
def test_go_s_compiler_has_threads_that_one_cpu_does_not_show(tmp_path, cpus, expected):
    path = build(tmp_path, "go build -p 1", [("compile -p big a.go", 1, 901, "", "big.a")], cpus)
    assert times(path, "--cpus", "2") == [expected]


def test_a_crate_waits_for_its_build_script(tmp_path):
    story = story_of()
    cargo = story.start("cargo build", 0).runs(0, 1).runs(601, 602)
    story.start("/t/sys-1a/build-script-build", 1, cargo, "/w/app/sys").runs(1, 301)
    story.start("rustc --crate-name sys sys/src/lib.rs", 301, cargo).runs(301, 401)
    story.start("rustc --crate-name other other/src/lib.rs", 401, cargo).runs(401, 601)
    assert times(story.finish(tmp_path / "story", 602), "--cpus", "2") == [400]


def test_the_two_ends_of_a_pipe_run_together(tmp_path):
    story = story_of()
    shell = story.start("sh -c 'tar c x | xz'", 0).runs(0, 1).runs(1001, 1002)
    tar = story.start("tar c x", 1, shell)
    for at in range(1, 1000, 100):
        tar.runs(at, at + 10)
    story.start("xz", 1, shell).runs(1, 1001)
    path = story.finish(tmp_path / "story", 1002)
    assert times(path, "--what-if", "xz=4x") == [250]
    assert times(path, "--what-if", "xz=100x") == [100]
    assert times(path, "--what-if", "tar=4x") == [1000]


def test_time_ready_without_a_cpu_is_no_demand(tmp_path):
    story = story_of(**{"usable-cpus": "1"})
    make = story.start("make -j4", 0).runs(0, 1).runs(801, 802)
    for job in range(4):
        process = story.start(f"cc -c {job}.c", 1, make)
        for at in range(1 + 10 * job, 801, 40):
            process.runs(at, at + 10, "runnable", ready=max(at - 30, 1))
    path = story.finish(tmp_path / "story", 802)
    assert times(path, "--cpus", "2,4") == [400, 200]
    assert [kind for kind, _, _ in findings(path)] == ["more-cpus", *["speed-up"] * 3]
    assert scope("report", path)["findings"][0]["text"] == (
        "An affinity mask or a cgroup held it to 1 of the 4 CPUs. Run it on all of them, "
        "to save about 600 ms.")


def test_other_work_on_the_cpus_is_found_from_the_delays(tmp_path):
    story = story_of(cpus=1)
    make = story.start("make", 0).runs(0, 1).runs(801, 802)
    process = story.start("cc -c a.c", 1, make)
    for at in range(11, 801, 20):
        process.runs(at, at + 10, "runnable", ready=at - 10)
    path = story.finish(tmp_path / "story", 802)
    assert "contended" in caveats(path)
    assert times(path, "--cpus", "1") == [400] == times(path, "--what-if", "a.c=2x")


LATE = [("a", 1, 101), ("b", 1, 151)]


def test_a_wait_for_a_slot_is_cured_by_the_order(tmp_path):
    path = build(tmp_path, "make -j2", [*LATE, ("c", 101, 501)])
    assert times(path, "--order", "best") == [400]
    assert ("start-earlier", ["c"], 100) in findings(path)
    assert path_of(path) == [("a", None), ("c", "slot")]


def test_a_dependency_is_not(tmp_path):
    path = build(tmp_path, "make -j2", [LATE[0], (*LATE[1], "", "x"), ("c", 151, 551, "x")])
    assert times(path, "--order", "best") == [550]
    assert not {"start-earlier", "unread-dependency"} & {kind for kind, _, _ in findings(path)}
    assert path_of(path) == [("b", None), ("c", "file")]
    assert "  c (needed x)\n" in wplat("path", path).stdout


def test_a_dependency_with_no_file_behind_it_is_a_finding(tmp_path):
    path = build(tmp_path, "make -j3", [LATE[0], (*LATE[1], "", "x"), ("c", 151, 551)])
    assert ("unread-dependency", ["b", "c"], 150) in findings(path)
    assert path_of(path) == [("b", None), ("c", "held-back")]
    blind = build(tmp_path, "make -j3", [*LATE, ("c", 151, 551)], files="")
    assert "unread-dependency" not in {kind for kind, _, _ in findings(blind)}


def test_ends_too_close_to_tell_apart_get_no_advice_on_the_order(tmp_path):
    path = build(tmp_path, "make -j2", [("a", 1, 101), ("b", 1, 102), ("c", 102, 502)])
    assert path_of(path) == [("b", None), ("c", "unknown")]
    assert not {"start-earlier", "unread-dependency"} & {kind for kind, _, _ in findings(path)}


def test_slack_is_how_much_longer_a_step_could_take(tmp_path):
    path = build(tmp_path, "make -j3", [("a", 1, 101, "", "a"), ("b", 1, 401, "", "b"),
                                        ("c", 101, 251, "a", "c"), ("d", 401, 501, "b c")])
    rows = scope("report", path, "-s", "step", "--order-by", "slack")["rows"]
    assert {row["step"]: row["slack_ns"] // MS for row in rows} == {
        "driver make": 0, "b": 0, "d": 0, "a": 150, "c": 150}
    assert times(path, "--what-if", "a=0.4x") == [500]
    assert times(path, "--what-if", "a=0.25x") == [650]


def test_probes_are_found_and_real_compiles_are_not(tmp_path):
    probes = [("cc -c conftest.c", 1 + 60 * n, 61 + 60 * n) for n in range(8)]
    assert findings(build(tmp_path, "sh ./configure", probes))[0] == (
        "repeated-probes", ["script configure", "compile conftest.c"], 480)
    real = [(f"cc -c {n}.c", 1 + 60 * n, 61 + 60 * n) for n in range(8)]
    assert "repeated-probes" not in str(findings(build(tmp_path, "sh ./build.sh", real)))


def assert_only_a_wide_range(path, caveat, remedy, *args):
    whole = scope("predict", path, "--cpus", "16", *args)
    (row,) = whole["predictions"]
    assert row["range_only"] and row["high_ns"] > whole["elapsed_ns"] > 1.3 * row["low_ns"]
    assert remedy in {item["kind"]: item["text"] for item in whole["caveats"]}[caveat]
    assert "    16" in (text := wplat("predict", path, "--cpus", "16", *args).stdout)
    assert "         ?  " in text


def test_without_files_there_is_only_a_range(tmp_path):
    assert_only_a_wide_range(build(tmp_path, "make", [job[:3] for job in IN_TURN], files=""),
                             "no-files", "Record again")


@pytest.mark.parametrize("engine", V1_BUILDS)
def test_a_released_recording_gets_only_a_range(engine):
    whole = scope("predict", V1_BUILDS[engine], "--scope", "build", "--cpus", "1,16")
    assert all(row["range_only"] for row in whole["predictions"])
    assert whole["predictions"][1]["high_ns"] > whole["elapsed_ns"]
    assert "no-files" in [caveat["kind"] for caveat in whole["caveats"]]


@pytest.mark.parametrize("cause", [1, 3, 4, 17])
def test_after_losses_there_is_only_a_range(tmp_path, cause):
    story = story_of()
    drive(story, "make", IN_TURN)
    story._add(LOSS, _numbers(cause, 5))
    path = story.finish(tmp_path / "story", 902)
    assert_only_a_wide_range(path, "losses", "--mmap-pages")
    assert "slack_ns" not in scope("report", path, "-s", "step")["rows"][0]
    assert "would become 6" in wplat("report", path, "--what-if", "a.c=2x").stdout


def test_lost_samples_cost_a_prediction_nothing():
    assert "losses" not in caveats(V1_LOSSY)


def test_work_in_a_daemon_gets_only_a_range(tmp_path):
    story = story_of()
    client = story.start("gradle build", 0).runs(0, 10).runs(990, 1000)
    story.start("java daemon", 5, client).runs(5, 1010)
    assert_only_a_wide_range(story.finish(tmp_path / "story", 1010), "outside", "no daemon")


@pytest.mark.parametrize("client", ["bazel build //:all", "gradle jar"])
def test_a_client_that_waits_for_its_daemon_gets_only_a_range(tmp_path, client):
    story = story_of(1)
    story.start(client, 0).runs(0, 50).runs(990, 1000)
    path = story.finish(tmp_path / "story", 1000)
    row = one(path, "--cpus", "2")
    assert caveats(path) == ["hidden-jobs"] and row["range_only"] and row["low"] < 500


def test_a_build_that_was_cut_off_gets_only_a_range(tmp_path):
    story = story_of()
    drive(story, "make", IN_TURN)
    assert_only_a_wide_range(story.finish(tmp_path / "story", 850), "unfinished", "all of it")


def test_names_stay_text(tmp_path):
    name = "\x1b[31m<b>"
    path = build(tmp_path, "make -j2", [(f"'{name}'", 1, 401, "", name), ("b", 401, 801, name)])
    for verb in ("predict", "report", "path"):
        text = wplat(verb, path).stdout
        assert r"\x1b[31m<b>" in text and "\x1b" not in text


@pytest.mark.parametrize("seed", range(20))
def test_any_schedule_replays_exactly_and_obeys_the_bounds(tmp_path, seed):
    chance = random.Random(seed)
    slots, count = chance.randint(1, 4), chance.randint(3, 14)
    lengths = [chance.randint(30, 120) for _ in range(count)]
    needs = [chance.sample(range(n), min(n, chance.randint(0, 2))) for n in range(count)]

    def schedule(width):
        ends, now = {}, 1
        while len(ends) < count:
            for n in range(count):
                if (n not in ends and sum(end > now for end in ends.values()) < width
                        and all(ends.get(need, now + 1) <= now for need in needs[n])):
                    ends[n] = now + lengths[n]
            now = min(end for end in ends.values() if end > now)
        return ends

    path = build(tmp_path, f"ninja -j{slots}", [
        (f"job {n}", end - lengths[n], end, " ".join(f"f{need}" for need in needs[n]), f"f{n}")
        for n, end in schedule(slots).items()])
    whole = scope("predict", path, "--cpus", "1,2,16")
    assert whole["replay"]["error_percent"] == 0
    first, second, widest = (row["elapsed_ns"] / MS for row in whole["predictions"])
    assert first == pytest.approx(sum(lengths) + 2) and first >= second >= (first - 2) / 2
    assert widest == pytest.approx(max(schedule(16).values()) + 1)
    rows = scope("path", path)["rows"]
    assert sum(row["wall_ns"] for row in rows) == whole["elapsed_ns"]
    slack = {row["step"]: row["slack_ns"] for row in scope("report", path, "-s", "step")["rows"]}
    assert min(slack[row["step"]] for row in rows) == 0


@pytest.mark.parametrize("typed, same_as", [
    (["--cpus", " 2, 4 ,"], "--cpus 2,4"), (["--cpus", "2 4"], "--cpus 2,4"),
    (["--cpus=2", "--cpus=4"], "--cpus 2,4"), (["--cpus", "1-3"], "--cpus 1,2,3"),
    (["-j3"], "--jobs 3"), (["--order", "BEST"], "--order best")])
def test_other_spellings(tmp_path, typed, same_as):
    path = build(tmp_path, "make", IN_TURN)
    assert wplat("predict", path, *typed).stdout == wplat("predict", path, *same_as.split()).stdout


@pytest.mark.parametrize("typed, status, message", [
    ("--cpus 0", 2, "numbers from 1 to 65536"), ("--cpus many", 2, "numbers from 1"),
    ("--jobs 4-", 2, "numbers from 1"), ("--cpus 1.5", 2, "numbers from 1"),
    ("--cpus 1-20 --jobs 1-20", 2, "at most 256 rows"), ("--cpus 1-60000", 2, "at most 256 rows"),
    ("--order worst", 2, "recorded or best"), ("--what-if link", 2, "NAME=SPEED"),
    ("--what-if lnik=2x", 1, "is named 'lnik'"), ("--what-if crate*=2x", 1, "is named 'crate*'")])
def test_mistakes(tmp_path, typed, status, message):
    done = wplat("predict", build(tmp_path, "make", IN_TURN), *typed.split(), status=status)
    assert message in done.stderr and not done.stdout
