# SPDX-License-Identifier: GPL-2.0-only
"""What a recording says of the CPUs and jobs that the work was allowed."""

import json
import os

import pytest

from pacing import AWAIT_RECORDER
from support import records_of, wplat

CPUS = sorted(os.sched_getaffinity(0))
SPIN = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"


def header(folder, *command, **options):
    wplat("record", "--engine", "perf", "--", *command, cwd=folder, **options)
    return json.loads(wplat("report", "--header", "--json", cwd=folder).stdout)["header"]


def test_the_recorders_affinity_is_the_commands(tmp_path):
    facts = header(tmp_path, "true", preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
    assert (facts["usable-cpus"], facts["cpus"]) == (1, os.cpu_count())
    assert "usable CPUs    1\n" in wplat("report", "--header", cwd=tmp_path).stdout


def test_a_launcher_does_not_count(tmp_path):
    facts = header(tmp_path, "taskset", "-c", CPUS[0], "sh", "-c", AWAIT_RECORDER)
    assert facts["usable-cpus"] == 1
    script = f"taskset -c {CPUS[0]} sh -c '{SPIN}'; true"
    assert header(tmp_path, "sh", "-c", script)["usable-cpus"] == 1


def test_the_masks_of_processes_are_joined(tmp_path):
    script = "".join(f"taskset -c {cpu} sh -c '{SPIN}' & " for cpu in CPUS[:2]) + "wait"
    allowed = header(tmp_path, "sleep", "0.1")["usable-cpus"]
    assert header(tmp_path, "sh", "-c", script)["usable-cpus"] == min(allowed, 2)


@pytest.mark.parametrize("flags, kept", [
    ("-j4", "-j4"), ("s -j12 --jobserver-auth=3,4 -- TOKEN=hunter2", "-j12"), ("kj3", "-j3"),
    ("--jobs=5 -l2", "-j5"), ("--jobs 6", "-j6"), ("-j 7", "-j7"), ("-j -k", "-j"),
    ("-j2 -j8", "-j8"), ("-k -Ij9 --jobserver-auth=3,4", None), (" -- A=hunter2 -j9", None)])
def test_only_the_jobs_of_makeflags_are_kept(tmp_path, flags, kept):
    assert header(tmp_path, "true", env={**os.environ, "MAKEFLAGS": flags}).get("makeflags") == kept
    assert b"hunter2" not in records_of(tmp_path / "wplat.data")
