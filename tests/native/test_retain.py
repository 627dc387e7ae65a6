# SPDX-License-Identifier: GPL-2.0-only
"""record --retain on the perf engine, with a shell that the tests give commands to."""

import json
import os
import random
import re
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from segment_files import balanced, copies, info, segments
from support import SECOND, WORKLOADS, WPLAT, report, totals, wplat

PLAY = WORKLOADS / "play"
# A sample in the kernel would have each run read all of its symbols.
RECORD = ["record", "--engine", "perf", "-e", "cpu-clock:u"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Recorder:
    def __init__(self, folder, *options):
        self.folder = folder
        with (folder.parent / "said").open("w") as said:
            self.process = subprocess.Popen(
                [WPLAT, *RECORD, "-o", folder, *options, "--", "sh", "-s"], cwd=folder.parent,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=said, text=True,
                start_new_session=True)

    @property
    def said(self):
        return (self.folder.parent / "said").read_text()

    def __enter__(self):
        self.run(":")
        return self

    def __exit__(self, *exception):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(120)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def run(self, script):
        print(f"{script}\necho done", file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def save(self):
        """Returns the copy, whose last segment holds all since the one before."""
        before = set(copies(self.folder, "signal"))
        self.process.send_signal(signal.SIGUSR2)
        wait_until(lambda: set(copies(self.folder, "signal")) - before)
        return copies(self.folder, "signal")[-1]


def rows(verb, segment, *options):
    (scope,) = json.loads(wplat(verb, "--json", "-i", segment, *options).stdout)["scopes"]
    return scope["rows"]


def sleeps(segment):
    return {row["step"]: row for row in rows("waits", segment, "--off-cpu", "-s", "step,syscall")}


def size_of(folder):
    return sum(-(-path.stat().st_size // 4096) * 4096 for path in segments(folder))


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Two steps begin in the first segment. In `late` one of them works, and the other sleeps."""
    folder = tmp_path_factory.mktemp("retain") / "folder"
    os.mkfifo(folder.parent / "gate")
    with Recorder(folder, "--retain", "1G", "--off-cpu", "--save-max", "2") as recorder:
        recorder.run(f"sleep 1000 &\n{PLAY} solo=play:0.05 gate=gate {'solo=play:0.05 ' * 4}>out &")
        with (folder.parent / "gate").open("w"):
            wait_until(lambda: "sleep 1000" in sleeps(segments(recorder.save())[-1]))
        recorder.run("wait $!")
        recorder.late = segments(recorder.save())[-1].name
        recorder.last_copy = recorder.save()
    return recorder


def test_every_segment_balances_and_the_names_count_the_time(story):
    files = segments(story.folder)
    lengths = [balanced(path, "perf")[0]["elapsed_ns"] for path in files]
    starts = [int(path.name[:14]) * 1e6 for path in files]
    assert len(files) >= 4
    for length, start, following in zip(lengths, starts, starts[1:]):
        assert following - start == pytest.approx(length, abs=2e6)
    infos = [info(path) for path in files]
    assert [int(one["segment"]) for one in infos] == list(range(len(files)))
    assert len({(one["run"], one["boot"]) for one in infos}) == 1
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert story.folder.stat().st_mode & 0o777 == 0o700


def test_a_segment_names_the_steps_and_functions_that_began_before_it(story):
    late = story.folder / story.late
    (step,) = (row["step"] for row in rows("report", late, "-s", "step,sym")
               if row["sym"] == "serial_work")
    assert step.startswith("play solo=play:0.05 gate=gate")


def test_a_segment_has_the_sleep_that_began_before_it_and_outlasts_it(story):
    late = story.folder / story.late
    (scope,) = report(late, engine="perf")["scopes"]
    asleep = sleeps(late)["sleep 1000"]
    assert (asleep["syscall"], asleep["wall_ns"]) == ("clock_nanosleep", scope["elapsed_ns"])


def test_a_signal_copies_all_and_only_the_latest_copies_stay(story):
    assert copies(story.folder, "signal")[1:] == [story.last_copy]
    assert ([path.name for path in segments(story.last_copy)]
            == [path.name for path in segments(story.folder)][:-1])
    assert (story.last_copy / "cause").read_text() == "SIGUSR2 asked for it\n"
    assert f"saved {story.last_copy}: SIGUSR2" in story.said


def test_a_bound_on_time_counts_earlier_runs(tmp_path):
    folder = tmp_path / "folder"
    wplat(*RECORD, "--retain", "1h", "-o", folder, "--", "true")
    (earlier,) = segments(folder)
    with Recorder(folder, "--retain", "3s,1G"):
        wait_until(lambda: not earlier.exists() and int(segments(folder)[0].name[:14]) > 500)
    held = sum(report(path, engine="perf")["scopes"][0]["elapsed_ns"] for path in segments(folder))
    assert SECOND < held <= 3 * SECOND


def test_a_bound_on_size_removes_only_the_recorders_own_files(tmp_path):
    folder, outside = tmp_path / "folder", tmp_path / "outside"
    folder.mkdir()
    wplat(*RECORD, "-o", outside, "--", "true")
    recording = outside.read_bytes()
    old = "0000000000000{}-20200101T000000Z.wplat".format
    strangers = [folder / name for name in (old(0), old(1), old(2), old(3), "mine.wplat")]
    strangers[0].write_text("not a recording")
    strangers[1].symlink_to(outside)
    strangers[2].mkdir()
    os.mkfifo(strangers[3])
    strangers[4].write_bytes(recording)
    made = set()
    for seed in range(6):
        noise = random.Random(seed).randbytes(12000).hex()
        wplat(*RECORD, "--retain", "64K", "-o", folder, "--", "true", noise)
        own = set(segments(folder)) - set(strangers)
        assert sum(-(-path.stat().st_size // 4096) * 4096 for path in own) <= 64 << 10
        made |= own
    assert 0 < len(own) < len(made) and sorted(own) == sorted(made)[-len(own):]
    assert all(os.path.lexists(path) for path in strangers)
    assert outside.read_bytes() == recording


def test_a_burst_beyond_the_whole_bound_is_dropped_and_said_once(tmp_path):
    folder = tmp_path / "folder"
    # Two arguments of 100 kB, of which 128 KiB are kept. The process stays for them to be read.
    burst = "sh -c 'sleep 1000; :' $(for i in 1 2; do head -c 75000 /dev/urandom | base64 -w0; " \
            "echo; done) >/dev/null &"
    with Recorder(folder, "--retain", "64K") as recorder:
        recorder.run(burst)
        wait_until(lambda: "one second's records exceed its bound" in recorder.said)
    assert recorder.said.count("exceed") == 1 and size_of(folder) <= 64 << 10


def test_a_second_recorder_is_refused_and_a_killed_one_leaves_its_place(tmp_path):
    folder = tmp_path / "folder"
    with Recorder(folder, "--retain", "1h") as recorder:
        done = wplat(*RECORD, "--retain", "1h", "-o", folder, "--", "touch", tmp_path / "ran",
                     status=1)
        assert "another recorder is writing" in done.stderr and not (tmp_path / "ran").exists()
        recorder.run(f"{PLAY} solo=before:0.05 >/dev/null")
        (first,) = segments(folder)
        wait_until(lambda: "before" in wplat("report", "-s", "comm", "-i", first,
                                             status=None).stdout)
        recorder.process.kill()
        recorder.process.wait()
        # Its command is still there, and must not have the lock.
        wplat(*RECORD, "--retain", "1h", "-o", folder, "--", "true")
    killed, restarted = segments(folder)
    (scope,) = report(killed, engine="perf")["scopes"]
    assert totals(scope)["before"] and info(killed)["run"] != info(restarted)["run"]
    assert int(restarted.name[:14]) == scope["elapsed_ns"] // 10**6


def test_runs_that_recorded_nothing_leave_nothing(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "00000000000007-20200101T000000Z.wplat").touch()
    wplat(*RECORD, "--retain", "1h", "-o", folder, "--", tmp_path / "missing", status=None)
    assert not list(folder.iterdir())


def test_a_long_wait_is_saved_once_with_what_follows(tmp_path):
    folder = tmp_path / "folder"
    done = wplat(*RECORD, "--retain", "1h", "--save-wait-over", "50ms", "--save-after", "20m", "-o",
                 folder, "--", PLAY, "sleep=0.1", "sleep=0.1", "solo=after:0.05")
    (copy,) = copies(folder, "wait")
    assert f"saved {copy}: {(copy / 'cause').read_text()}" in done.stderr
    assert "was off its CPU for" in done.stderr or "nothing had run" in done.stderr
    assert totals(report(segments(copy)[-1], engine="perf")["scopes"][0])["after"]


def test_a_hang_is_saved_while_it_lasts_and_triggers_push_out_no_signals_copy(tmp_path):
    folder = tmp_path / "folder"
    with Recorder(folder, "--retain", "1h", "--save-wait-over", "idle=100ms", "--save-after", "0",
                  "--save-every", "1", "--save-max", "1") as recorder:
        wait_until(lambda: "nothing had run in sh for" in recorder.said or recorder.run("sleep 2"))
        first = folder / re.search(r"saved/\S+-wait", recorder.said)[0]
        asked = recorder.save()
        while first.exists():
            recorder.run("sleep 0.3")
    assert len(copies(folder, "wait")) == 1 and copies(folder, "signal") == [asked]


def test_what_stays_under_its_limits_saves_nothing(tmp_path):
    wplat(*RECORD, "--retain", "1h", "--sync", "--save-wait-over", "1h", "--save-wait-over",
          "io=1h", "-o", tmp_path, "--", "sleep", "0.1")
    assert segments(tmp_path) == list(tmp_path.iterdir())


@needs_root
def test_a_long_span_is_saved(tmp_path):
    done = wplat(*RECORD, "--retain", "1h", "--span", "serial_work", "--save-span-over", "50ms",
                 "-o", tmp_path, "--", PLAY, "solo=slow:0.1")
    (copy,) = copies(tmp_path, "span")
    assert "the span serial_work took" in done.stderr
    spans = json.loads(wplat("spans", "--json", "-i", segments(copy)[-1]).stdout)
    assert spans["scopes"][0]["spans"][0]["max_ns"] > 50e6


def test_no_copy_goes_through_a_link(tmp_path):
    folder, elsewhere = tmp_path / "folder", tmp_path / "elsewhere"
    folder.mkdir()
    elsewhere.mkdir()
    (folder / "saved").symlink_to(elsewhere)
    done = wplat(*RECORD, "--retain", "1h", "--save-wait-over", "10ms", "-o", folder, "--",
                 PLAY, "sleep=0.05")
    assert "cannot set a copy aside" in done.stderr and not list(elsewhere.iterdir())
    assert segments(folder)


@needs_root
def test_another_users_link_does_not_lead_to_the_folder(tmp_path):
    (tmp_path / "target").mkdir()
    (tmp_path / "link").symlink_to("target")
    os.lchown(tmp_path / "link", 65534, 65534)
    for path in "link", "link/below":
        assert "another user's link" in wplat(*RECORD, "--retain", "1h", "-o", path, "--", "true",
                                              status=1, cwd=tmp_path).stderr
    assert not list((tmp_path / "target").iterdir())


def test_it_ends_if_its_folder_is_removed(tmp_path):
    with Recorder(tmp_path / "folder", "--retain", "1h") as recorder:
        recorder.run("until rm -r folder; do :; done")
        wait_until(lambda: "has been removed" in recorder.said)


@pytest.mark.parametrize("typed, status, message", [
    ("--retain 2h", 2, "-o FOLDER"), ("--retain 500 -o f", 2, "a size such as 500M"),
    ("--retain 1s -o f", 2, "at least 2s"), ("--retain 2h,1K -o f", 2, "at least 64K"),
    ("--retain nanh -o f", 2, "such as"), ("--save-max 2", 2, "add --retain"),
    ("--retain 2h -o f --save-span-over 1s", 2, "add --span"),
    ("--retain 2h -o f --save-wait-over disk=1s", 2, "io=TIME"),
    ("--retain 2h -o f --save-pressure-over net=5%", 2, "cpu=N%"),
    ("--retain 4s -o f --save-after 3s", 2, "at most half"),
    ("--retain 2h -o /dev/null", 1, "give -o a folder"),
    ("--retain 2h -o no/such", 1, "No such file")])
def test_mistakes(typed, status, message, tmp_path):
    assert message in wplat(*RECORD, *typed.split(), "--", "touch", "ran", status=status,
                            cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())
