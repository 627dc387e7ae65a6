# SPDX-License-Identifier: GPL-2.0-only
"""wplat stat, events and the header, on commands that the tests start themselves."""

import csv
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile

import pytest

from support import SECOND, WORKLOADS, WPLAT, Played, near, report, wplat

PLAY = WORKLOADS / "play"
STAT = ("stat", "--engine", "perf", "-q")
# Touches 20,000 pages, one at a time.
FAULTS = (sys.executable, "-c", """
import mmap
block = mmap.mmap(-1, 20000 * mmap.PAGESIZE)
block.madvise(mmap.MADV_NOHUGEPAGE)
for at in range(0, len(block), mmap.PAGESIZE): block[at] = 1
""")


def stat(*args, **options):
    done = wplat(*STAT, "--json", *args, **options)
    (scope,) = json.loads(done.stdout)["scopes"]
    return scope, done.stderr


def counts(holder):
    return {event["name"].removesuffix(":u"): event["count"] for event in holder["events"]}


def test_it_agrees_with_perf_stat_and_with_report(tmp_path):
    """All three watch one run. perf also counts wplat itself, whose time is taken off."""
    work = ("for i in 1 2; do head -c 1500000 /dev/urandom | xz >/dev/null & done; "
            "sleep 0.1; head -c 1500000 /dev/urandom | xz >/dev/null; wait")
    perf = ("perf", "stat", "-x,", "-o", tmp_path / "perf", "-e", "task-clock,page-faults")
    ours = (WPLAT, *STAT, "--json", "-e", "task-clock", "-o", tmp_path / "stat")
    wplat("record", "--engine", "perf", "--", *perf, *ours, "--", "sh", "-c", work, cwd=tmp_path)
    (scope,) = json.loads((tmp_path / "stat").read_text())["scopes"]
    (recorded,) = report(tmp_path / "wplat.data", engine="perf")["scopes"]
    cpu = {row["comm"]: row["cpu_ns"] for row in recorded["rows"]}
    wall = {row["comm"]: row["wall_ns"] for row in recorded["rows"]}
    theirs = {row[2].removesuffix(":u"): float(row[0])
              for row in csv.reader((tmp_path / "perf").open()) if len(row) > 2}
    assert scope["cpu_ns"] == near(theirs["task-clock"] * 1e6 - cpu["wplat"], 0.03)
    assert scope["cpu_ns"] == near(counts(scope)["task-clock"], 0.03)
    assert counts(scope)["page-faults"] == near(theirs["page-faults"], 0.1)
    programs = ("sh", "head", "xz", "sleep")
    assert scope["cpu_ns"] == near(sum(cpu[name] for name in programs), 0.03)
    assert scope["elapsed_ns"] - scope["idle_ns"] == near(sum(wall[n] for n in programs), 0.03)


def test_the_figures_follow_from_what_was_played():
    scope, printed = stat("--", PLAY, *["sleep=0.002"] * 100, "solo=serial:0.1")
    played, levels = Played(printed), scope["parallelism_ns"]
    assert scope["idle_ns"] == levels[0] >= 100 * 2_000_000 * 0.9
    assert sum(levels) == scope["elapsed_ns"] >= played.wall("sleep", "serial")
    assert scope["serial_fraction"] == pytest.approx(levels[1] / sum(levels), abs=0.001)
    assert scope["parallelism"] == pytest.approx(scope["cpu_ns"] / sum(levels), abs=0.001)
    assert scope["context_switches"] >= 100
    assert [bound["speedup"] for bound in scope["amdahl"]] == [1, 1, 1]


def test_the_text_gives_no_bound_that_more_jobs_could_beat(tmp_path):
    (tmp_path / "Makefile").write_text(f"all: a b\na b:\n\t{PLAY} solo=$@:0.05 >/dev/null\n")
    text = wplat(*STAT, "--", "make", "-s", "-j1", cwd=tmp_path).stdout
    assert "serial fraction" in text and text.endswith("wplat record and then wplat predict.\n")
    assert "Amdahl" not in text and "Speed-up" not in text


def test_an_ordinary_user_gets_switches_and_no_false_zero():
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        done = subprocess.run([shutil.copy(WPLAT, folder), *STAT, "--json", "-e", "cs,cycles",
                               "--", "sh", "-c", "sleep 0.01; sleep 0.01"],
                              stdout=subprocess.PIPE, check=True, **nobody)
    (scope,) = json.loads(done.stdout)["scopes"]
    assert scope["context_switches"] >= 4 and counts(scope)["page-faults"] > 0
    for event in scope["events"]:
        assert event["count"] != 0 and (event["count"] is None) == (event["state"] != "counted")


def test_events_are_counted_in_groups_and_in_descendants():
    scope, _ = stat("-e", "{minor-faults,faults}:u", "--", "sh", "-c", '"$@"; :', "sh", *FAULTS)
    assert 20000 < counts(scope)["faults"] < 30000
    assert counts(scope)["minor-faults"] == near(counts(scope)["faults"])


def test_runs_are_repeated_with_their_hooks(tmp_path):
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    scope, _ = stat("-r", 3, "--pre", "echo pre >>log; sleep 0.1", "--post", "echo post >>log",
                    "--", "sh", "-c", "ulimit -Sn >>log; sleep 0.0$(wc -l <log)", cwd=tmp_path,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (500, limit)))
    assert (tmp_path / "log").read_text().split() == ["pre", "500", "post"] * 3
    spread = scope["spread"]["elapsed_ns"]
    assert scope["runs"] == 3 and spread["max"] >= 0.08 * SECOND
    assert 0.02 * SECOND <= spread["min"] < scope["elapsed_ns"] < spread["max"]
    assert 0 < spread["stddev"] < spread["max"] - spread["min"]


def test_a_failure_ends_the_runs_and_stays_out_of_the_mean(tmp_path):
    done = wplat("stat", "--json", "-r", 5, "--", "sh", "-c",
                 "echo >>log; [ $(wc -l <log) -lt 3 ] || exit 7", cwd=tmp_path, status=7)
    assert json.loads(done.stdout)["scopes"][0]["runs"] == 2
    assert "2 of the 5 runs" in done.stderr
    done = wplat(*STAT, "--pre", "exit 4", "--", "touch", "ran", cwd=tmp_path, status=1)
    assert "--pre failed with status 4" in done.stderr and not done.stdout
    assert not (tmp_path / "ran").exists()
    assert not wplat(*STAT, "--", "no-such-program", status=127).stdout


def test_intervals_come_as_it_runs_and_add_up():
    with subprocess.Popen([WPLAT, *STAT, "-I", "50", "--summary", "--json", "--", "sleep", "600"],
                          stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(3)]
        process.send_signal(signal.SIGTERM)
        *intervals, whole = map(json.loads, lines + process.stdout.readlines())
    assert process.returncode == 128 + signal.SIGTERM and "time_ns" not in whole
    parts, (total,) = [interval["scopes"][0] for interval in intervals], whole["scopes"]
    for field in ("elapsed_ns", "cpu_ns", "idle_ns", "context_switches"):
        assert sum(part[field] for part in parts) == total[field]
    assert intervals[-1]["time_ns"] == total["elapsed_ns"]
    assert sum(counts(part)["page-faults"] or 0 for part in parts) == counts(total)["page-faults"]


def test_text_and_fields(tmp_path):
    text = wplat(*STAT, "--", "echo", "hello").stdout
    for part in ("hello\necho: on ", " elapsed\n", " serial fraction\n", " context switches\n",
                 " page-faults", "Running"):
        assert part in text
    for _ in range(2):
        done = wplat(*STAT, "-x", ";", "-o", tmp_path / "out", "--append", "--per", "process",
                     "--", "sh", "-c", "echo hello; /bin/true; :")
    assert done.stdout == "hello\n"
    rows = list(csv.reader((tmp_path / "out").open(), delimiter=";"))
    assert {len(row) for row in rows} == {7}
    assert sorted(row[6].split(":")[1] for row in rows if row[2] == "cpu") == \
        ["sh", "sh", "true", "true"]
    assert [row[6] for row in rows if row[2].startswith("page-faults")] == ["[all scopes]"] * 2


@pytest.mark.parametrize("args, status, message", [
    ("-r 2 -I 100 true", 2, "cannot go with -r"),
    ("-r 2 -p 1", 2, "needs a command or -d"),
    ("-r 2 --per process true", 2, "new processes"),
    ("-r 0 true", 2, "from 1 to"),
    ("-I 1 true", 2, "from 10 to"),
    ("-x , --json true", 2, "give one of them"),
    ("-e cycels true", 2, "did you mean: cycles"),
    ("-o no/such true", 1, "cannot write to no/such"),
    ("-o /dev/full true", 1, "No space left"),
])
def test_mistakes(args, status, message, tmp_path):
    assert message in wplat(*STAT, *args.split(), status=status, cwd=tmp_path).stderr


def test_a_report_on_page_faults_says_what_it_shows(tmp_path):
    wplat("record", "--engine", "perf", "-e", "{faults,minor-faults}:u", "-c", 100, "--", *FAULTS,
          cwd=tmp_path)
    text = wplat("report", "--header", cwd=tmp_path).stdout
    assert "sampled on faults:u, which is no clock" in text and "Samples" in text
    assert "minor-faults:u in python3" in text
    header = json.loads(wplat("report", "--header", "--json", cwd=tmp_path).stdout)["header"]
    (scope,) = report(tmp_path / "wplat.data", engine="perf")["scopes"]
    assert counts(header)["faults"] > 20000
    assert 100 * sum(row["samples"] for row in scope["rows"]) == near(counts(header)["faults"], 0.1)


def test_the_header_has_what_is_needed_to_repeat_the_run(tmp_path):
    wplat("record", "--engine", "perf", "-F", 500, "-g", "--", "sh", "-c",
          f"{PLAY} solo=a:0.3; exit 5", cwd=tmp_path, status=5)
    whole = json.loads(wplat("report", "--header", "--json", cwd=tmp_path).stdout)
    system = os.uname()
    assert whole["header"].items() >= {
        "command": f"sh -c '{PLAY} solo=a:0.3; exit 5'", "folder": str(tmp_path), "status": "5",
        "recorder": "wplat record --engine perf -F 500 -g", "host": system.nodename,
        "kernel": system.release, "cpus": os.cpu_count(), "engine": "perf", "event": "cpu-clock",
        "frequency": 500, "stacks": "dwarf"}.items()
    ids = {entry["path"]: entry["build_id"] for entry in whole["header"]["objects"]}
    assert f"Build ID: {ids[str(PLAY)]}\n" in subprocess.check_output(["readelf", "-n", PLAY],
                                                                      text=True)
    text = wplat("report", "--header-only", cwd=tmp_path).stdout
    for part in (f"{ids[str(PLAY)]}  {PLAY}\n", "\nlosses ", "\nthrottling ", " UTC\n"):
        assert part in text
    assert "Latency" not in text
    assert wplat("report", "--header", cwd=tmp_path).stdout.startswith(text + "\nsh: ")
