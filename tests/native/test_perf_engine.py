# SPDX-License-Identifier: GPL-2.0-only
"""The perf engine, on commands that the tests start themselves."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support import ROOT, SECOND, WORKLOADS, WPLAT, Played, near, records_of, report, totals, wplat

PLAY = WORKLOADS / "play"


def record(folder, *args, **options):
    return wplat("record", "--engine", "perf", *args, cwd=folder, **options)


def scope_of(folder, *args):
    (scope,) = report(folder / "wplat.data", *args, engine="perf")["scopes"]
    return scope


def test_cpu_time_agrees_with_the_kernel(tmp_path):
    """The kernel's figure leaves out what interrupts and a hypervisor took, so it is a floor."""
    done = record(tmp_path, "--", "bash", "-c",
                  f"{PLAY} solo=serial:1 fork=2 [ spin=parallel:1 ] join sleep=0.3; times")
    user, system = (float(word[2:-1]) for word in done.stdout.split()[-2:])
    scope = scope_of(tmp_path)
    spans = sum(span.end - span.begin for span in Played(done.stdout).named("serial", "parallel"))
    assert 0.9 * (user + system) * SECOND < scope["cpu_ns"] < 1.1 * spans
    assert scope["idle_ns"] >= 0.95 * Played(done.stdout).wall("sleep")
    rows = scope_of(tmp_path, "-s", "comm,sym")["rows"]
    assert {(row["comm"], row["sym"]) for row in rows[:2]} == {
        ("serial", "serial_work"), ("parallel", "parallel_work")}


@pytest.mark.parametrize("options", ["", "-g", "--call-graph fp -e cpu-clock:u"])
def test_an_ordinary_user_profiles_a_build(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "project"
        shutil.copytree(ROOT / "tests/demo/project", folder)
        shutil.copy(WPLAT, folder)
        nobody = {}
        if os.geteuid() == 0:
            nobody = {"user": 65534, "group": 65534, "extra_groups": []}
            subprocess.run(["chown", "-R", "65534", name], check=True)
        subprocess.run(["./wplat", "record", "--engine", "perf", *options.split(),
                        "--", "make", "-sj2", "fractal"], cwd=folder, check=True, **nobody)
        assert {"make", "cc1", "as", "ld"} <= set(totals(scope_of(folder)))
        assert ("[kernel]" in totals(scope_of(folder, "-s", "dso"), "dso")) == (":u" not in options)
        callers = totals(scope_of(folder, "-s", "sym", "--children"), "sym", "children_cpu_ns")
        assert options != "-g" or callers["__libc_start_main"] > scope_of(folder)["cpu_ns"] / 4


# On one CPU, a pipeline switches often enough to overflow a ring of one page.
FLOOD = (f"taskset -c {max(os.sched_getaffinity(0))} "
         "sh -c 'head -c 50M /dev/zero | cat >/dev/null'")


def test_a_loss_is_counted_though_no_record_follows_it(tmp_path):
    script = f"kill -STOP $PPID; {FLOOD}; kill -CONT $PPID"
    record(tmp_path, "-m", "1", "--", "taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c",
           script)
    assert report(tmp_path / "wplat.data", engine="perf")["lost_records"] > 500


def test_a_stopped_recorder_does_not_skew_what_follows(tmp_path):
    script = (f"kill -STOP $PPID; {FLOOD}; kill -CONT $PPID; "
              f"sleep 0.2; {PLAY} solo=after:0.3 sleep=1")
    done = record(tmp_path, "-m", "1", "--", "sh", "-c", script)
    assert report(tmp_path / "wplat.data", engine="perf")["lost_records"] > 0
    assert "were lost" in done.stderr
    (after,) = scope_of(tmp_path, "--comms", "after")["rows"]
    assert after["wall_ns"] == near(after["cpu_ns"], 0.001)
    assert scope_of(tmp_path)["idle_ns"] >= Played(done.stdout).wall("sleep")


def test_the_command_gets_our_input_descriptors_and_signals(tmp_path):
    reader, writer = os.pipe()
    script = "cat; ls /proc/$$/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; ulimit -n; exit 3"
    options = {"input": "typed\n", "pass_fds": [reader, writer]}
    alone = subprocess.run(["bash", "-c", script], capture_output=True, text=True, **options)
    recorded = record(tmp_path, "--", "bash", "-c", script, status=3, **options)
    os.close(reader)
    os.close(writer)
    assert recorded.stdout == alone.stdout
    assert {"typed", str(reader), str(writer)} <= set(alone.stdout.split())


def test_make_keeps_its_jobserver(tmp_path):
    (tmp_path / "Makefile").write_text(
        f"all:\n\t+@{WPLAT} record --engine perf -q -- $(MAKE) -s inner\n"
        "inner:\n\t@echo $(MAKEFLAGS)\n")
    done = subprocess.run(["make", "-sj3"], cwd=tmp_path, capture_output=True, text=True,
                          env={"PATH": os.environ["PATH"]})
    assert "--jobserver" in done.stdout and "-j3" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_a_signal_reaches_the_command_and_finishes_the_file(tmp_path):
    with subprocess.Popen([WPLAT, "record", "--engine", "perf", "-q", "--", "sleep", "600"],
                          cwd=tmp_path) as recorder:
        while recorder.poll() is None and not (tmp_path / "wplat.data").exists():
            time.sleep(0.01)
        recorder.terminate()
    assert recorder.returncode == 128 + signal.SIGTERM
    assert report(tmp_path / "wplat.data", engine="perf")["complete"]


@pytest.mark.parametrize("option, value, wanted", [
    ("-F", "0", "from 1 to 25000"), ("-F", "1e3", "whole number"), ("-d", "soon", "a time"),
    ("-m", "0", "pages"), ("-p", "12x", "ids such as"), ("--per", "thread", "cgroup:DEPTH"),
    ("-e", "cycels", "no event"), ("-u", "no-such-user", "no user"), ("-C", "9999", "no CPU"),
    ("--engine", "ebpf", "auto, module or perf"), ("--cgroup", ",", "name of a cgroup"),
])
def test_a_bad_value_is_named_and_nothing_runs(tmp_path, option, value, wanted):
    assert wanted in record(tmp_path, option, value, "--", "touch", "ran", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_no_args_keeps_arguments_out_of_the_file(tmp_path):
    (tmp_path / "script").write_text("sh -c 'sleep 0.2; : hunter2'; :")
    for options, present in (([], True), (["--no-args"], False)):
        record(tmp_path, *options, "--", "sh", "script", "swordfish")
        records = records_of(tmp_path / "wplat.data")
        assert (b"hunter2" in records) == (b"swordfish" in records) == present


@pytest.mark.parametrize("options, above", [
    ([], 8), (["--thin", "32"], 32), (["--thin=off"], None), (["--thin", "0"], None)])
def test_the_header_has_the_threshold_of_thinning(tmp_path, options, above):
    record(tmp_path, *options, "--", "true")
    done = wplat("report", "--header", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["header"].get("thin") == above


def test_a_bad_threshold_is_refused(tmp_path):
    assert "a number of threads, or off" in record(tmp_path, "--thin", "few", "--", "true",
                                                   status=2).stderr
