# SPDX-License-Identifier: GPL-2.0-only
"""Spans on the perf engine, against the clocks of the program that makes them."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import pytest

import timed_calls
from stored_spans import EXAMPLE, LOSS_SPAN, OPEN_AT_STOP, StoredSpans
from support import WPLAT, report, wplat
from timed_calls import PERCENTILES, paired, parse, percentile, undisturbed

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may set a probe")
MS, US = 10**6, 10**3
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


@pytest.fixture(scope="module")
def program():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield timed_calls.build(Path(folder))


def record(folder, *words):
    done = wplat("record", "--engine", "perf", *words, cwd=folder)
    report(folder / "wplat.data", engine="perf")
    return done, StoredSpans(folder / "wplat.data")


def summary(folder):
    (scope,) = json.loads(wplat("spans", "--json", cwd=folder).stdout)["scopes"]
    return scope["spans"][0]


def close_to(own):
    return pytest.approx(own, rel=0.02, abs=5 * US)


@needs_root
def test_spans_agree_with_the_programs_own_clocks(tmp_path, program):
    done, stored = record(tmp_path, "--span", "request", "--", program, "mixed", 3, 400)
    calls, (kind,) = parse(done.stdout), stored.kinds
    pairs, shown = undisturbed(paired(stored, calls)), summary(tmp_path)
    assert len(stored.spans) == shown["count"] == 1200 and not stored.losses
    assert "1,200 spans" in done.stderr and "is in its length" in done.stderr
    assert 0 < kind.cost < kind.overhead
    for key, rank in PERCENTILES.items():
        assert (percentile([span.length - kind.cost for span, _ in pairs], rank)
                == close_to(percentile([call.length for _, call in pairs], rank))), key
        assert (0.98 * percentile([call.length for call in calls], rank) - 5 * US < shown[key]
                < 1.02 * percentile([call.outer_length for call in calls], rank)), key
    assert abs(median(span.running - kind.cost - call.cpu for span, call in pairs)) < 5 * US
    slept = [(span, call) for span, call in pairs if call.sleep]
    assert median(span.blocked for span, _ in slept) > 0.95 * slept[0][1].sleep
    assert abs(median(span.running - call.cpu for span, call in slept)) < 50 * US
    assert percentile([span.blocked for span, call in pairs if not call.sleep], 0.95) == 0


@needs_root
def test_time_that_a_neighbour_takes_is_runnable(tmp_path, program):
    one_cpu = ["taskset", "-c", max(os.sched_getaffinity(0))]
    done, stored = record(tmp_path, "--span", f"{program}:request", "--", *one_cpu, program,
                          "mixed", 4, 400)
    pairs = undisturbed(paired(stored, parse(done.stdout)))
    preempted = [(span, call) for span, call in pairs
                 if not call.sleep and call.length > call.cpu + MS]
    assert median(span.runnable / (call.length - call.cpu) for span, call in preempted) \
        == pytest.approx(1, rel=0.05)


@needs_root
def test_a_process_without_rights_forks_and_runs_a_program_under_probes(tmp_path, program):
    done, stored = record(tmp_path, "--span", f"{program}:request", "--", *NOBODY, program,
                          "family", 30)
    assert len(paired(stored, parse(done.stdout))) == 90
    assert len({span.pid for span in stored.spans}) == 2


@needs_root
def test_other_processes_have_no_spans_and_the_user_is_told_of_them(tmp_path, program):
    with subprocess.Popen([program, "endless"], stdout=subprocess.PIPE) as outsider:
        try:
            outsider.stdout.readline()
            done, stored = record(tmp_path, "--span", "request", "--", program, "mixed", 1, 500)
        finally:
            outsider.kill()
    assert len(paired(stored, parse(done.stdout))) == len(stored.spans) == 500
    assert "processes outside the target hit the probes" in done.stderr


@needs_root
def test_a_span_that_outlasts_the_recording_is_marked(tmp_path, program):
    script = f"{program} endless >ready 2>&1 & echo $! >pid; read word <ready; sleep 0.5"
    os.mkfifo(tmp_path / "ready")
    try:
        _, stored = record(tmp_path, "--span", f"{program}:request", "--", "sh", "-c", script)
    finally:
        os.kill(int((tmp_path / "pid").read_text()), 9)
    longest = max(stored.spans, key=lambda span: span.length)
    assert longest.flags == OPEN_AT_STOP and longest.began + longest.length == stored.ended
    assert longest.blocked > longest.running and stored.whole()


def code_is_untouched(pid, program):
    (line,) = (line for line in Path(f"/proc/{pid}/maps").read_text().splitlines()
               if line.endswith(str(program)) and " r-xp " in line)
    start, end = (int(word, 16) for word in line.split()[0].split("-"))
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        code = os.pread(memory.fileno(), end - start, start)
    return program.read_bytes()[int(line.split()[2], 16):].startswith(code)


@needs_root
def test_a_killed_recorder_leaves_no_breakpoint(tmp_path, program):
    with subprocess.Popen([WPLAT, "record", "--engine", "perf", "--span", f"{program}:request",
                           "--", "sh", "-c", f"echo $$; exec {program} endless"], cwd=tmp_path,
                          stdout=subprocess.PIPE) as recorder:
        pid = int(recorder.stdout.readline())
        try:
            recorder.stdout.readline()
            assert not code_is_untouched(pid, program)
            recorder.kill()
            recorder.wait()
            deadline = time.monotonic() + 60
            while not code_is_untouched(pid, program):
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            os.kill(pid, 9)


@needs_root
def test_a_full_ring_loses_spans_and_makes_none_up(tmp_path, program):
    """The first program fills the ring while the recorder is stopped. The second goes on after."""
    script = (f"kill -STOP $PPID; {program} mixed 1 500; {program} mixed 2 600 & sleep 0.05; "
              "kill -CONT $PPID; wait")
    done, stored = record(tmp_path, "--span", f"{program}:request", "--no-off-cpu", "-m", 4,
                          "-F", 10, "--", "sh", "-c", script)
    calls = parse(done.stdout)
    assert "spans went unrecorded" in done.stderr
    assert stored.spans == stored.whole() and len(stored.spans) < len(calls) - 300
    assert len(stored.spans) + stored.losses[LOSS_SPAN] == pytest.approx(len(calls), rel=0.05)
    for tid in {call.tid for call in calls}:
        own = (call for call in calls if call.tid == tid)
        for span in (span for span in stored.spans if span.tid == tid):
            assert any(call.length <= span.length <= call.outer_length for call in own)


@needs_root
def test_probes_that_distort_the_program_are_reported(tmp_path, program):
    done, stored = record(tmp_path, "--span", "empty", "--", program, "flood", 20000)
    assert len(stored.whole()) == 20000
    assert "the probes of empty distort the program" in done.stderr
    assert "[jit]" not in wplat("report", "-s", "dso,sym", cwd=tmp_path).stdout


@needs_root
def test_span_over_counts_every_span_and_keeps_the_long_ones(tmp_path, program):
    done, stored = record(tmp_path, "--span", "request", "--span-over", "10ms", "--", program,
                          "locked", 1.2)
    calls, shown = parse(done.stdout), summary(tmp_path)
    examples = [span for span in stored.spans if span.flags == EXAMPLE]
    long_ones = [span for span in stored.spans if not span.flags]
    assert shown["count"] == len(long_ones) + sum(row.number for row in stored.counts) == len(calls)
    assert (sum(call.length >= 10 * MS for call in calls) <= len(long_ones)
            <= sum(call.outer_length >= 10 * MS for call in calls))
    assert long_ones and 0 < len(examples) < 50 * (1 + (stored.ended - stored.began) / 10**9)
    for key, rank in PERCENTILES.items():
        assert (0.98 * percentile([call.length for call in calls], rank) - 5 * US < shown[key]
                < 1.02 * percentile([call.outer_length for call in calls], rank)), key
    for span in long_ones:
        inside = [wait for wait in stored.waits if wait.tid == span.tid
                  and span.began <= wait.left and wait.resumed <= span.began + span.length]
        assert sum(map(stored.length, inside)) == span.runnable + span.blocked
    assert "--span-over" in wplat("report", cwd=tmp_path).stderr


def test_without_rights_the_refusal_says_what_to_type(program):
    tool = shutil.copy(WPLAT, program.parent)
    done = subprocess.run([*(NOBODY if os.geteuid() == 0 else []), tool, "record", "--engine",
                           "perf", "--span", "request", "--", program, "mixed", "1", "1"],
                          cwd=program.parent, capture_output=True, text=True)
    assert done.returncode == 1 and not done.stdout
    assert "CAP_SYS_ADMIN" in done.stderr and "sudo" in done.stderr
