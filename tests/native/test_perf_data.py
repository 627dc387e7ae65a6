# SPDX-License-Identifier: GPL-2.0-only
"""Reading what perf wrote, against what perf itself makes of it."""

import json
import os
import re
import shutil
import struct
import subprocess

import pytest

from harness import perf
from support import ROOT, WORKLOADS, totals, wplat

SCRIPT = ["./play", "solo=serial:0.2", "fork=2", "[", "spin=parallel:0.2", "]", "join", "sleep=0.1"]


@pytest.fixture
def run(tmp_path):
    """Runs a program in a folder that is also its home, where perf keeps its copies."""
    shutil.copy(WORKLOADS / "play", tmp_path)

    def run(*args, **options):
        return subprocess.run(args, cwd=tmp_path, check=True, capture_output=True,
                              env={"PATH": os.environ["PATH"], "HOME": tmp_path}, **options).stdout
    return run


def read(folder, *args):
    done = wplat("report", "-i", "perf.data", "--json", *args, cwd=folder, env={"HOME": folder})
    return json.loads(done.stdout)


def percentages(text, pattern):
    return {match["name"]: (float(match["latency"]), float(match["overhead"]))
            for match in re.finditer(pattern, text, re.MULTILINE)}


def test_a_parallel_build_reads_as_in_perf(tmp_path, run):
    shutil.copytree(ROOT / "tests/demo/project", tmp_path / "project")
    run(perf(), "record", "-N", "--latency", "-e", "cpu-clock", "-g", "-o", "perf.data", "--",
        "make", "-sj2", "-C", "project")
    theirs = percentages(
        run(perf(), "report", "--latency", "--stdio", "--no-children", "-g", "none", "-s", "comm",
            "-i", "perf.data", text=True),
        r"^ +(?P<latency>[\d.]+)% +(?P<overhead>[\d.]+)% +(?P<name>\S+) *$")
    ours = percentages(wplat("report", "-i", tmp_path / "perf.data").stdout,
                       r" (?P<latency>[\d.]+)% .* (?P<overhead>[\d.]+)% +[\d.]+ +(?P<name>\S+)$")
    assert {"cc1", "as", "ld"} <= set(theirs) == set(ours)
    for name, pair in theirs.items():
        assert ours[name] == pytest.approx(pair, abs=0.5), name


@pytest.mark.parametrize("old", [False, True], ids=["7.3", "distribution"])
@pytest.mark.parametrize("options", ["", "-g -z", "--sample-cpu --buildid-mmap", "-c 500000",
                                     "-e page-faults", "--call-graph dwarf -F 300", "-o -"])
def test_each_kind_of_file(tmp_path, run, old, options):
    tool = "perf" if old else perf()
    piped = run(tool, "record", "-N", "--no-bpf-event", "--switch-events", "-e", "cpu-clock",
                "-o", "perf.data", *options.split(),
                "--", "sh", "-c", 'exec "$@" >&2', "-", *SCRIPT)
    if options == "-o -":
        (tmp_path / "perf.data").write_bytes(piped)
    whole = read(tmp_path, "-s", "comm,sym")
    (scope,) = whole["scopes"]
    assert (whole["engine"], whole["weights"], whole["complete"]) == ("perf", "perf", True)
    assert {(row["comm"], row["sym"]) for row in scope["rows"][:2]} == {
        ("serial", "serial_work"), ("parallel", "parallel_work")}
    assert scope["idle_ns"] > 0.09e9
    alone = totals(scope, field="cpu_ns")["serial"]
    assert totals(scope)["serial"] == pytest.approx(alone, rel=0.01)
    events = run(tool, "script", "-i", "-" if piped else "perf.data", "-G", "-F", "event",
                 input=piped)
    assert sum(row["samples"] for row in scope["rows"]) == events.count(b"cpu-clock")


@pytest.mark.parametrize("rate", ["-c 1", "-F 4000"])
def test_page_faults_are_counts_and_never_time(tmp_path, run, rate):
    run("perf", "record", "-N", "-e", "page-faults", *rate.split(), "-o", "perf.data",
        "--", *SCRIPT)
    faults = sum(map(int, run("perf", "script", "-F", "period").split()))
    (scope,) = read(tmp_path)["scopes"]
    assert sum(row["events"] for row in scope["rows"]) == scope["events"] == faults > 0
    assert {row["cpu_ns"] for row in [scope, *scope["rows"]]} == {0}

    def shown(*args):
        return wplat(*args, "-i", tmp_path / "perf.data").stdout

    folded = shown("export", "--format", "folded", "-o", "-").splitlines()
    assert sum(int(line.split()[-1]) for line in folded) == faults
    assert f"{faults:,} events" in shown("export", "--format", "svg", "-o", "-")
    headline, _, table = shown("report", "--children").partition("\n")
    assert headline.endswith(f"{faults:,} events") and "Events  Overhead" in table
    assert " us" not in table and " ms" not in table


def test_without_switches_time_stays_where_it_was_sampled(tmp_path, run):
    run("perf", "record", "-N", "-e", "cpu-clock", "-o", "perf.data", "--", WORKLOADS / "play",
        *["sleep=0.0002", "solo=burst:0.0002"] * 500)
    rows = read(tmp_path, "-s", "time", "--time-quantum", "50ms")["scopes"][0]["rows"]
    assert len(rows) > 3
    for row in rows:
        assert row["cpu_ns"] == pytest.approx(row["samples"] * 250_000, abs=500_000)


def test_a_replaced_program_is_named_from_perfs_copy(tmp_path, run):
    run("perf", "record", "--switch-events", "-e", "cpu-clock:u", "-o", "perf.data", "--", *SCRIPT)
    (tmp_path / "play").unlink()
    shutil.copy("/bin/sh", tmp_path / "play")
    assert "serial_work" in totals(read(tmp_path, "-s", "sym")["scopes"][0], "sym")


def test_without_switches_there_is_only_cpu_time(tmp_path, run):
    run(perf(), "record", "-N", "-e", "cpu-clock", "-o", "perf.data", "--", *SCRIPT)
    done = wplat("report", "-i", tmp_path / "perf.data")
    assert "Overhead" in done.stdout
    assert "Latency" not in done.stdout and "[idle]" not in done.stdout
    assert "no context switches" in done.stderr and "--switch-events" in done.stderr
    whole = read(tmp_path)
    assert whole["weights"] == "cpu"
    assert all(row["wall_ns"] == 0 < row["cpu_ns"] for row in whole["scopes"][0]["rows"])


def test_a_sample_from_an_impossible_time_is_left_out(tmp_path, run):
    def samples():
        return sum(row["samples"] for row in read(tmp_path)["scopes"][0]["rows"])

    run(perf(), "record", "-N", "--no-bpf-event", "--latency", "-e", "cpu-clock:u",
        "-o", "perf.data", "--", *SCRIPT)
    before, data = samples(), bytearray((tmp_path / "perf.data").read_bytes())
    data_offset, sample_type, time_offset = 40, 9, 24
    (at,) = struct.unpack_from("<Q", data, data_offset)
    while (header := struct.unpack_from("<IHH", data, at))[0] != sample_type:
        at += header[2]
    struct.pack_into("<Q", data, at + time_offset, 3 << 61)
    (tmp_path / "perf.data").write_bytes(data)
    assert samples() == before - 1


def test_a_cut_file_opens_with_a_warning_or_is_refused(tmp_path, run):
    run(perf(), "record", "-N", "--latency", "-e", "cpu-clock", "-o", "perf.data", "--", *SCRIPT)
    data, outcomes = (tmp_path / "perf.data").read_bytes(), set()
    for size in (8, 50, 200, *range(1000, len(data) // 3, 1501)):
        (tmp_path / "cut.data").write_bytes(data[:size])
        done = wplat("report", "-i", tmp_path / "cut.data", status=None)
        outcomes.add(done.returncode)
        assert "cut short" in done.stderr or "no samples" in done.stderr
    assert outcomes == {0, 1}
