# SPDX-License-Identifier: GPL-2.0-only
"""Steps, waits and the critical path, from the module."""

import json
import re
from collections import Counter

import pytest

from harness import DEFAULT_KERNEL, Guest
from lab import Lab
from support import ROOT, SECOND, near, totals, wplat

pytestmark = pytest.mark.slow
DISK_DELAY = SECOND // 5


def read(lab, verb, *args):
    lab.report()
    done = wplat(verb, "--json", "-i", lab.folder / "wplat.data", *args)
    (scope,) = json.loads(done.stdout)["scopes"]
    return scope


def waits(lab, *args):
    scope = read(lab, "waits", *args)
    assert sum(row["wall_ns"] for row in scope["rows"]) == scope["idle_ns"]
    # No more than the recording's last moments may be left over for the sum to absorb.
    assert totals(scope)["[idle]"] < 0.3 * SECOND
    return scope


@pytest.mark.matrix
def test_a_timer_and_an_outside_process(lab):
    lab.run("""
        mkfifo gate
        (until [ -e ready ]; do sleep 0.05; done; sleep 1.5; exec tee gate) &
        record -g -- play pin=1 sleep=1.5 touch=ready solo=before:0.01 gate=gate \\
            solo=after:0.01 >played
    """)
    played, rows = lab.played, waits(lab, "-g")["rows"]
    (timer,) = [row for row in rows if row["reason"] == "timer"]
    assert timer["wall_ns"] == near(played.wall("sleep"), 0.05)
    assert any("nanosleep" in name for name in timer["stack"]) and "main" in timer["stack"]
    outside = sum(row["wall_ns"] for row in rows
                  if (row["reason"], row.get("waker")) == ("outside", "tee"))
    assert outside == near(played.one("after").begin - played.one("before").end, 0.05)


def test_a_cpu_limit(lab):
    lab.run("""
        cgroups slow
        echo +cpu >$CG/cgroup.subtree_control
        stage job cgroup=slow pin=1 hold solo=work:3
        start wplat.data --cgroup slow
        echo 25000 100000 >$CG/slow/cpu.max
        go job; wait $job
        finish
        cp $CG/slow/cpu.stat stat
        rmdir $CG/slow; echo -cpu >$CG/cgroup.subtree_control
    """)
    throttled = int(re.search(r"throttled_usec (\d+)", (lab.folder / "stat").read_text())[1])
    scope = read(lab, "waits")
    assert totals(scope, "reason")["runnable"] == near(throttled * 1000, 0.05)
    assert scope["run_queue"][0]["comm"] == "work"
    assert scope["run_queue"][0]["max_ns"] > 0.05 * SECOND


def test_a_disk():
    disk = ["-blockdev", f"null-co,node-name=slow,read-zeroes=on,latency-ns={DISK_DELAY}",
            "-device", "virtio-blk-pci,drive=slow"]
    with Guest(DEFAULT_KERNEL, cpus=2, qemu_args=disk, steady=True) as guest, Lab(guest) as lab:
        lab.run("""
            insmod "$WPLAT_KO"
            dd --version >/dev/null
            record -- dd if=/dev/vda of=/dev/null iflag=direct count=15 2>told
        """)
        copying = float(re.search(r"copied, ([\d.]+) s", (lab.folder / "told").read_text())[1])
        first = waits(lab)["rows"][0]
    assert (first["comm"], first["reason"]) == ("dd", "disk")
    assert first["wall_ns"] == near(copying * SECOND, 0.05)


def test_more_jobs_than_cpus_queue(lab):
    lab.run("record -- play pin=1 fork=1 [ spin=job:2 ] fork=1 [ spin=job:2 ] "
            "fork=1 [ spin=job:2 ] join >played")
    played, first = lab.played, read(lab, "waits")["run_queue"][0]
    assert first["comm"] == "job"
    assert first["total_ns"] == near(
        sum((k - 1) * ns for k, ns in played.levels("job").items() if k), 0.05)


@pytest.mark.matrix
def test_the_path_of_a_known_graph(lab):
    lab.run(f"""
        make -v >/dev/null; sleep 0
        record --off-cpu --call-graph fp -- taskset -c 1-3 \\
            make -j9 -f {ROOT}/tests/programs/graph.mk >played
    """)
    scope, blocked = read(lab, "path"), Counter()
    rows = [row for row in scope["rows"] if re.match("fan|chain|sleep", row["comm"])]
    assert list(dict.fromkeys(row["comm"] for row in rows)) == [
        "chain1", "sleep", "chain2", "chain3"]
    assert sum(row["wall_ns"] for row in scope["rows"]) == near(scope["elapsed_ns"], 0.01)
    assert totals(scope)["chain1"] == near(lab.played.wall("chain1"))
    for row in rows:
        blocked[row.get("reason")] += row["wall_ns"]
    assert blocked["timer"] == near(0.5 * SECOND, 0.1)


def test_steps_have_their_arguments_and_status(lab):
    lab.run("""
        mkdir src; echo 'x:' >src/a.s
        printf 'all:\\n\\tcd src && as a.s -o a.o\\n\\t-ar x libnone.a\\n' >Makefile
        record -- make 2>/dev/null
    """)
    rows = {row["step"]: row for row in lab.scope("-s", "step")["rows"]}
    assert rows["compile src/a.s"]["exit_status"] == rows["driver make"]["exit_status"] == 0
    assert rows["archive libnone.a"]["exit_status"] > 0
    # Time after an exec belongs to the new program's step.
    pairs = {(row["comm"], row["step"]) for row in lab.scope("-s", "comm,step")["rows"]}
    assert {step for comm, step in pairs if comm == "ar"} == {"archive libnone.a"}
