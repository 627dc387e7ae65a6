# SPDX-License-Identifier: GPL-2.0-only
"""record -e with several events, with a count and with leader sampling."""

import json
import os
import shutil
import subprocess
import tempfile

import pytest

from support import WPLAT, records_of, report, totals, wplat

PAGES = 3000
# Each fault of touch() is its own. It ends on its CPU clock, so a clock is sure to be sampled.
PROGRAM = """
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
__attribute__((noinline)) void touch(volatile char *at, long size, long pages)
{
    while (pages--) at[pages * size] = 1;
}
int main(void)
{
    long size = getpagesize();
    char *block = mmap(0, PAGES * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(block, PAGES * size, MADV_NOHUGEPAGE);
    touch(block, size, 0);
    if (!fork()) {
        touch(block, size, PAGES);
        for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;)
            for (volatile int i = 0; i < 100000; i++);
        _exit(0);
    }
    return wait(0) < 0;
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "faults"
    subprocess.run(["gcc", "-O0", "-w", "-static", f"-DPAGES={PAGES}", "-include", "sys/wait.h",
                    "-xc", "-", "-o", path], input=PROGRAM, text=True, check=True)
    return path


@pytest.fixture
def record(program, tmp_path):
    def run(*options, **more):
        done = wplat("record", "--engine", "perf", *options, "--", program, cwd=tmp_path, **more)
        return tmp_path / "wplat.data", done.stderr
    return run


def read(path, *args):
    return json.loads(wplat("report", "--json", "-i", path, *args).stdout)


def faults_in_touch(path, *args):
    """One more than the pages, if a page of its code was not yet mapped."""
    (scope,) = read(path, "-s", "sym", *args)["scopes"]
    assert not any(row["wall_ns"] or row["cpu_ns"] for row in scope["rows"])
    return totals(scope, "sym", "events")["touch"]


def test_each_event_is_sampled_and_counted(record):
    path, _ = record("-e", "cpu-clock,page-faults:u,task-clock", "-c", 1, "--call-graph", "fp")
    whole = report(path, engine="perf")
    assert [event["name"] for event in whole["sampled_events"] if event["samples"]] == [
        "cpu-clock", "page-faults:u", "task-clock"]
    assert faults_in_touch(path, "--event", "page-faults") in (PAGES, PAGES + 1)
    assert f";main;touch {faults_in_touch(path, '--order-by', 'events')}\n" in wplat(
        "export", "--weight", "events", "--format", "folded", "-o", "-", "-i", path).stdout
    # Each clock shares out all of the threads' time.
    for clock in "cpu-clock", "task-clock":
        (scope,) = read(path, "-s", "sym", "--event", clock)["scopes"]
        assert sum(row["cpu_ns"] for row in scope["rows"]) == whole["scopes"][0]["cpu_ns"]
        assert any(row["cpu_ns"] for row in scope["rows"] if row["samples"])
    header = read(path, "--header")["header"]
    assert "frequency" in header and "thin" not in header
    assert [event["name"] for event in header["events"] if event["count"]] == [
        "cpu-clock", "page-faults:u", "task-clock"]


def test_a_lone_count_has_its_own_period(record):
    path, _ = record("-e", "page-faults/period=10/u")
    (event,) = report(path, engine="perf")["sampled_events"]
    assert event["count"] == 10 * event["samples"]
    # Each CPU's counter keeps what is left over.
    assert abs(faults_in_touch(path) - PAGES) <= 10 * (os.cpu_count() + 1)


def test_members_are_read_at_the_leaders_samples(record):
    path, _ = record("-e", "{page-faults,minor-faults,task-clock}:Su", "-c", 1)
    whole = read(path, "-s", "sym")
    assert [(event["name"], event.get("leader")) for event in whole["sampled_events"]] == [
        ("page-faults:u", None), ("minor-faults:u", "page-faults:u"),
        ("task-clock:u", "page-faults:u")]
    row = whole["scopes"][0]["rows"][0]
    assert row["sym"] == "touch" and row["events"] == row["samples"] in (PAGES, PAGES + 1)
    # A fault is found to be minor after its sample, so each CPU's first and last are elsewhere.
    assert abs(row["counters"]["minor-faults:u"] - PAGES) <= os.cpu_count() + 1
    assert row["ratios"]["page-faults:u/ms"] == pytest.approx(
        row["events"] / row["counters"]["task-clock:u"] * 1e6, rel=1e-5)


def test_a_clock_leads_a_group(record):
    path, _ = record("-e", "{cpu-clock,page-faults}:S")
    (scope,) = report(path, "-s", "sym", engine="perf")["scopes"]
    deltas = sum(row["counters"]["page-faults"] for row in scope["rows"])
    assert deltas == read(path, "--event", "page-faults")["scopes"][0]["events"]
    assert 0 < deltas <= read(path, "--header")["header"]["events"][1]["count"]


def test_an_event_that_cannot_be_sampled_is_left_out(record):
    path, errors = record("-e", "cpu-clock,software/config=999/")
    assert "software/config=999/ is not sampled" in errors
    assert [event["name"] for event in report(path, engine="perf")["sampled_events"]] == [
        "cpu-clock"]
    assert "refused to record" in record("-e", "software/config=999/,cpu-clock", status=1)[1]


def test_one_clock_declares_no_event(record):
    path, _ = record("-e", "task-clock")
    assert records_of(path).count(b"\x0atask-clock") == 1
    assert "count" not in read(path)["sampled_events"][0]


def test_an_ordinary_user_gets_user_mode(program):
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        suffix = ":u" if int(setting.read()) >= 2 else ""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        subprocess.run([shutil.copy(WPLAT, folder), "record", "--engine", "perf", "-c", "1", "-e",
                        "cpu-clock,page-faults", shutil.copy(program, folder)], cwd=folder,
                       check=True, user=None if os.getuid() else 65534)
        path = f"{folder}/wplat.data"
        assert [event["name"] for event in report(path, engine="perf")["sampled_events"]] == [
            "cpu-clock", "page-faults" + suffix]
        assert faults_in_touch(path, "--event", "page-faults") in (PAGES, PAGES + 1)


@pytest.mark.parametrize("events, message", [
    ("faults/period=0/", "impossible rate"), ("faults/freq=x/", "impossible rate"),
    ("cpu-clock/period=5/,faults", "at least 40000"), ("faults:S", "on a group :S"),
    (",".join(["faults"] * 65), "at most 64")])
def test_mistakes(record, events, message):
    assert message in record("-e", events, status=2)[1]
