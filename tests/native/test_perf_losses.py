# SPDX-License-Identifier: GPL-2.0-only
"""What the perf engine cannot know, it gives to no thread and no reason."""

import json
import os
import subprocess

import pytest

from pacing import AWAIT_RECORDER
from support import SECOND, WORKLOADS, Played, report, totals, wplat

PLAY = WORKLOADS / "play"
ONE_CPU = f"taskset -c {max(os.sched_getaffinity(0))}"
SWITCHES = "head -c 4G /dev/zero | timeout 0.7 cat >/dev/null"
EXECS = "for i in $(seq 400); do /bin/true; done"


def record(folder, script, *options):
    done = wplat("record", "--engine", "perf", *options, "--", *ONE_CPU.split(), "bash", "-c",
                 script, cwd=folder)
    return done, report(folder / "wplat.data", engine="perf")


@pytest.mark.parametrize("flood, options", [
    (SWITCHES, "-m 1"), (":", "-m 1"), (EXECS, "-m 1024"), (SWITCHES, "-g -m 4"),
], ids=["switches", "samples", "tasks", "stacks"])
@pytest.mark.parametrize("after", ["sleep 1", ":"], ids=["sleeps", "ends"])
def test_a_full_ring_gives_no_thread_time_that_it_did_not_use(tmp_path, flood, options, after):
    """The kernel's `times` leaves out what a hypervisor took, so the spans are the upper bound."""
    script = (f"kill -STOP $PPID; {PLAY} sleep=0; {flood}; {PLAY} solo=early:0.6 sleep=0.7; "
              f"(sleep 0.3; kill -CONT $PPID) & {after}; times >times")
    done, whole = record(tmp_path, script, *options.split())
    (scope,), played = whole["scopes"], Played(done.stdout)
    cpu, first = totals(scope, field="cpu_ns"), played.named("sleep")[0]
    used = sum(float(word[2:-1]) for word in (tmp_path / "times").read_text().split()) * SECOND
    assert whole["lost_records"] > 0
    assert cpu["early"] < played.wall("early") + 0.01 * SECOND
    assert cpu["sleep"] + cpu["play"] < 0.1 * SECOND
    assert 0.9 * used < scope["cpu_ns"] < played.one("early").end - first.end + 0.2 * SECOND
    assert "[lost]'" not in wplat("report", cwd=tmp_path).stdout


def test_a_process_that_began_during_a_loss_is_counted_after_it(tmp_path):
    script = (f"kill -STOP $PPID; {EXECS}; mkfifo gate; {PLAY} gate=gate solo=late:0.5 & "
              f"exec 3>gate; kill -CONT $PPID; {AWAIT_RECORDER}; exec 3>&-; wait")
    done, whole = record(tmp_path, script)
    assert whole["lost_records"] > 0
    assert totals(whole["scopes"][0])["late"] > Played(done.stdout).wall("late") / 10


def test_the_remedy_for_a_loss_is_given_once(tmp_path):
    done, _ = record(tmp_path, f"kill -STOP $PPID; {SWITCHES}; kill -CONT $PPID", "-m", "1")
    read = wplat("report", cwd=tmp_path).stderr
    assert done.stderr.count("were lost") == done.stderr.count("larger -m") == 1
    assert read.count("were lost") == 1 and "in wplat.data, " in read
    assert "larger -m" not in read and "warning" not in read


def test_a_wait_for_a_cpu_after_a_wake_up_is_not_called_sleep(tmp_path):
    with subprocess.Popen([*ONE_CPU.split(), PLAY, "spin=hog:60"]) as hog:
        try:
            record(tmp_path, f"exec chrt --batch 0 {PLAY} {'sleep=0.001 ' * 200}")
        finally:
            hog.kill()
    text = wplat("report", cwd=tmp_path).stdout
    assert "slept" not in text and "for a wake-up or a CPU" in text
    assert "Ready, but given no CPU: at least " in wplat("waits", cwd=tmp_path).stdout
    (scope,) = json.loads(wplat("waits", "--json", cwd=tmp_path).stdout)["scopes"]
    assert scope["run_queue_complete"] is False
