# SPDX-License-Identifier: GPL-2.0-only
"""The waits in a real file from perf sched record, against perf's own reading of that file."""

import json
import re
import subprocess

import pytest

from harness import perf
from support import wplat

MS, NAPS = 1_000_000, 4
LINE = re.compile(r"\[\d+\] +\S+\[(\d+)(?:/\d+)?\] +([\d.]+) +([\d.]+) +[\d.]+")


def test_each_sleep_and_delay_is_that_of_perf_sched_timehist(lab):
    naps = "sleep=0.03 spin=napper:0.002 " * NAPS
    lab.run("perf sched record -qNB --no-bpf-event --synth=no -m 128 -o perf.data -- "
            f"play {naps} sleep=0.001 >played")
    napper, path = lab.played.named("napper")[0].tid, lab.folder / "perf.data"
    asleep, ready = (json.loads(wplat("waits", "-i", path, view, "--longest", 9999, "-s", "tid",
                                      "--json").stdout)["scopes"][0]["rows"]
                     for view in ("--off-cpu", "--runnable"))
    listed = subprocess.run([perf(), "sched", "timehist", "-f", "--no-call-graph", "-i", path],
                            check=True, capture_output=True, text=True)
    theirs = [((float(wait) - float(delay)) * MS, float(delay) * MS)
              for tid, wait, delay in LINE.findall(listed.stdout)
              if int(tid) == napper and float(wait) - float(delay) > 25]

    assert len(theirs) >= NAPS
    for slept, delay in theirs:
        for rows, ns in (asleep, slept), (ready, delay):
            assert pytest.approx(ns, abs=2000) in [row["wall_ns"] for row in rows
                                                   if row["tid"] == napper]
