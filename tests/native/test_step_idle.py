# SPDX-License-Identifier: GPL-2.0-only
"""Idle time goes to the step that was waited for: in reports, in diff and in waits."""

import json
import random

import pytest

from simulated import TICK, Simulated
from story import MS, Story, small_build
from support import SECOND, totals, wplat


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return small_build(tmp_path_factory.mktemp("story") / "build")


def scope(verb, *args):
    (only,) = json.loads(wplat(verb, "--json", *args).stdout)["scopes"]
    return only


def idle_ms(path, *args, keys="step"):
    rows = scope("report", path, "-s", keys, *args)
    return {step: ns / MS for step, ns in totals(rows, "step", "idle_ns").items() if ns}


def download(path, length, engine="module"):
    """A script sleeps for so long, and then a program runs for 300 ms."""
    unseen = engine == "perf"
    story = Story(engine=engine)
    make = story.start("make", 0).runs(0, 10)
    fetch = story.start("python3 fetch.py", 10, make).runs(10, 20)
    fetch.runs(20 + length, 30 + length, "unknown" if unseen else "interrupt")
    make.runs(70 + length, 80 + length, *(["unknown"] if unseen else [fetch, 30 + length]))
    story.start("app", 80 + length, make).runs(80 + length, 380 + length)
    return story.finish(path, 400 + length)


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_no_step_has_the_gap_after_an_exit_or_at_the_end(tmp_path, engine):
    report = scope("report", download(tmp_path / "data", 600, engine), "-s", "step")
    assert [(row["step"], row["wall_ns"] / MS, row["idle_ns"] / MS) for row in report["rows"]] == [
        ("script fetch.py", 20, 600), ("app", 300, 0), ("driver make", 20, 0)]
    assert report["idle_ns"] == 660 * MS


def test_a_wait_for_a_cpu_is_not_the_step_s(build):
    assert idle_ms(build) == {"link app": 180, "xz <b>app": 60}


def test_a_step_has_no_gap_from_before_it_started(tmp_path):
    story = Story()
    story.start("app", 100).runs(100, 110).runs(150, 160)
    assert idle_ms(story.finish(tmp_path / "data", 160)) == {"app": 40}


@pytest.mark.parametrize("reason", ["timer", "unknown"])
def test_a_driver_that_polls_does_not_take_its_job_s_wait(tmp_path, reason):
    story = Story()
    cargo = story.start("cargo build", 0).runs(0, 1).runs(100, 101, reason)
    story.start("curl x", 101, cargo).runs(101, 102).runs(700, 701, "interrupt")
    for at in (300, 500, 1100):
        cargo.runs(at, at + 1, reason)
    path = story.finish(tmp_path / "data", 1101)
    assert idle_ms(path) == {"curl x": 596, "driver cargo": 99 + 399}
    assert [(row["step"], row["reason"], row["wall_ns"] / MS)
            for row in scope("waits", path, "-s", "step,reason")["rows"]] == [
        ("curl x", "interrupt", 596), ("driver cargo", reason, 498)]
    assert totals(scope("waits", path)) == {"cargo": 498 * MS, "curl": 596 * MS}


def test_a_script_keeps_its_own_sleep_beside_a_server_that_it_started(tmp_path):
    story = Story()
    script = story.start("python3 test.py", 0).runs(0, 1).runs(500, 510)
    story.start("server", 1, script).runs(1, 100).runs(505, 506, script)
    assert idle_ms(story.finish(tmp_path / "data", 510)) == {"script test.py": 400}


def test_filters_cut_and_choose_it(build):
    assert idle_ms(build, "--time", "0.55,0.83") == {"link app": 130, "xz <b>app": 30}
    assert idle_ms(build, "--step", "link *") == {"link app": 180}
    assert idle_ms(build, "--parallelism", "0") == {"link app": 180, "xz <b>app": 60}
    assert idle_ms(build, "--parallelism", "1") == {}
    assert "selected: 280 ms, 28.0%" in wplat("report", build, "-s", "step", "-c", "ld").stdout


def test_other_keys_and_orders(build):
    rows = scope("report", build, "-s", "step,sym")["rows"]
    assert [(row["step"], row["sym"], row["wall_ns"]) for row in rows if row["idle_ns"]] == [
        ("link app", "[idle]", 0), ("xz <b>app", "[idle]", 0)]
    assert idle_ms(build, "--children", keys="step,sym") == idle_ms(build, keys="pid,step")
    for keys in ("comm", "step,time", "step,cpu"):
        assert not any("idle_ns" in row for row in scope("report", build, "-s", keys)["rows"])
    assert scope("report", build, "-s", "step", "--order-by", "idle")["rows"][0]["step"] == (
        "link app")


@pytest.mark.parametrize("seed", range(12))
def test_steps_never_have_more_than_the_idle_time(tmp_path, seed):
    made = Simulated(seed, tmp_path / "data")
    start, end = sorted(random.Random(seed).sample(range(made.length + 1), 2))
    for args in ([], ["--time", f"{start * TICK}ns,{end * TICK}ns"]):
        report = scope("report", made.path, "-s", "step", *args)
        idle = report.get("stretch", report)["idle_ns"]
        assert totals(report, "step", "idle_ns").total() <= idle
        assert totals(scope("waits", made.path, "-s", "step", *args), "step").total() == idle


def test_diff_names_the_step_that_waited_longer(tmp_path):
    pair = download(tmp_path / "before", 100), download(tmp_path / "after", 600)
    changes = scope("diff", *pair, "-s", "step")
    assert changes["rows"][0] == {
        "step": "script fetch.py",
        "before": {"wall_ns": 20 * MS, "cpu_ns": 20 * MS, "idle_ns": 100 * MS,
                   "duration_ns": 120 * MS},
        "after": {"wall_ns": 20 * MS, "cpu_ns": 20 * MS, "idle_ns": 600 * MS,
                  "duration_ns": 620 * MS},
        "wall_change_ns": 0, "cpu_change_ns": 0, "idle_change_ns": 500 * MS,
        "duration_change_ns": 500 * MS}
    assert changes["idle_change_ns"] == changes["elapsed_change_ns"] == 500 * MS
    assert wplat("diff", *pair, "-s", "step").stdout.partition("\n\n")[2] == """\
   Change    Before     After  Idle change  CPU change   Parallelism  Step
  +500 ms    120 ms    620 ms      +500 ms         0 s    1.0 -> 1.0  script fetch.py
      0 s     60 ms     60 ms                                         [idle]
      0 s    320 ms    320 ms                      0 s    1.0 -> 1.0  [2 smaller changes]
  +500 ms    500 ms    1.00 s      +500 ms         0 s    0.7 -> 0.3  [total]
"""


def test_waits_by_keys(build):
    assert wplat("waits", build, "-s", "step,reason,waker").stdout.split("\n\n")[1].split("\n") == [
        "    Wall  Latency    Times   Median      p99  Longest  Step       Reason    Woken by",
        "  180 ms    18.0%        1   180 ms   180 ms   180 ms  link app   disk",
        "   60 ms     6.0%        1    60 ms    60 ms    60 ms  xz <b>app  outside   signer",
        "   20 ms     2.0%        1    20 ms    20 ms    20 ms  link app   runnable"]
    assert scope("waits", build, "-s", "pid,waker")["rows"] == [
        {"pid": 107, "count": 2, "p50_ns": 20 * MS, "p99_ns": 180 * MS, "max_ns": 180 * MS,
         "wall_ns": 200 * MS},
        {"pid": 108, "waker": "signer", "count": 1, "p50_ns": 60 * MS, "p99_ns": 60 * MS,
         "max_ns": 60 * MS, "wall_ns": 60 * MS}]
    assert "step, reason, waker" in wplat("waits", build, "-s", "sym", status=2).stderr
    assert "'reason' in this view" in wplat("report", build, "-s", "reason", status=2).stderr


def test_a_real_download_ranks_first_and_takes_the_blame(tmp_path):
    """The script prints how long it slept. The first run brings the tools in from the disk."""
    (tmp_path / "fetch.pl").write_text("""
        sub now { open(my $file, "<", "/proc/uptime"); return <$file> + 0; }
        my $began = now();
        select(undef, undef, undef, $ENV{T});
        print(now() - $began);
    """)
    (tmp_path / "Makefile").write_text("all:\n\tperl fetch.pl\n\tcc -c -xc /dev/null\n")
    _, short, long = (float(wplat("record", "--engine", "perf", "--", "make", "-s", f"T={seconds}",
                                  cwd=tmp_path).stdout) for seconds in (0, 1, 2))
    pair = tmp_path / "wplat.data.old", tmp_path / "wplat.data"
    first = scope("report", pair[1], "-s", "step")["rows"][0]
    assert first["step"] == "script fetch.pl"
    assert 1.95 * SECOND < first["idle_ns"] < first["duration_ns"]
    first = scope("diff", *pair, "-s", "step")["rows"][0]
    assert first["step"] == "script fetch.pl"
    assert first["idle_change_ns"] == pytest.approx((long - short) * SECOND, rel=0.1)
