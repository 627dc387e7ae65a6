# SPDX-License-Identifier: GPL-2.0-only
"""The kernel's limit on the sampling rate, and the size of the default rings."""

import json

import pytest

from harness import Guest
from lab import Lab
from stacks import build
from support import near, totals, wplat

BOTH_ENGINES = pytest.mark.parametrize("engine", ["module", "perf"])


def header(lab, *args, file="wplat.data"):
    return wplat("report", "--header-only", "-i", lab.folder / file, *args).stdout


@BOTH_ENGINES
def test_a_rate_over_the_kernels_limit_is_lowered(lab, engine):
    lab.run(f"""
        limit_sample_rate 500
        ENGINE={engine}
        record -o over -F 4000 -- true 2>over.said
        record -o default -- true 2>default.said
        record -o max -F max -- true 2>max.said
        record -o under -F 100 -- true 2>under.said
    """)
    for file, rate, asked in (("over", 500, 4000), ("default", 500, 997), ("max", 500, None),
                              ("under", 100, None)):
        lab.report(file=file, engine=engine)
        assert json.loads(header(lab, "--json", file=file))["header"]["frequency"] == rate
        said = (lab.folder / f"{file}.said").read_text()
        assert (f"sampling at 500 Hz, not {asked}:" in said if asked else "sampling at" not in said)


@pytest.mark.matrix
def test_the_module_counts_throttling(lab):
    """A period is not lowered, so this one is throttled once in each tick of the busy CPU."""
    done = lab.run("""
        limit_sample_rate 500
        record -C 1 -c 200000 -- play pin=1 spin=busy:0.4 >played
    """)
    throttles = lab.report()["losses"]["throttles"]
    assert 0.4 * 100 * 0.9 < throttles <= sum(totals(lab.scope(), field="samples").values())
    assert f"{throttles:,} times the kernel throttled sampling" in done.stderr
    assert f"throttling     {throttles:,} times\n" in header(lab)
    assert lab.report()["lost_records"] == 0


@pytest.mark.matrix
@BOTH_ENGINES
def test_a_thread_that_wakes_on_an_idle_cpu_is_sampled(lab, engine):
    """The usual limit takes 0.4 s of idleness to reach. This one takes less than each sleep.

    The recorder is paused, since a burst gets one sample for the whole of another CPU's turn.
    """
    bursts = "sleep=0.05 spin=burst:0.002 " * 20
    lab.run(f"""
        limit_sample_rate 5000
        ENGINE={engine} record -C 1-3 -- sh -c 'kill -STOP $PPID
            play fork=3 [ pin=1 {bursts} ] join >played; kill -CONT $PPID'
    """)
    scope = lab.scope(engine=engine)
    periods = totals(scope, field="cpu_ns")["burst"] * 997 / 1e9
    assert totals(scope, field="samples")["burst"] == near(periods, 0.2)
    assert "throttling     none\n" in header(lab)


def test_the_default_rings_and_tables_fit_the_recorders_own_cgroup(lab):
    lab.run("""
        echo +memory >$CG/cgroup.subtree_control
        trap 'echo -memory >$CG/cgroup.subtree_control' EXIT
        cgroups small/inner
        echo 24M >$CG/small/memory.max
        (echo 0 >$CG/small/inner/cgroup.procs; record -g -F 100 -- sh -c "
            play pin=1 spin=busy:0.3; sed -n 's/^kernel //p' $CG/small/memory.stat >charged")
    """)
    assert 2 << 20 < int((lab.folder / "charged").read_text()) < 12 << 20
    assert totals(lab.scope(), field="samples")["busy"] > 10


def test_the_default_rings_fit_a_machine_with_little_memory_for_each_cpu():
    """4 MiB each would be over a quarter of the memory. Offline CPUs get rings, and boot fast."""
    with Guest(cpus=16, memory_mb=256, append="maxcpus=1") as guest:
        lab = Lab(guest)
        lab.folder.mkdir()
        # It counts its own CPU time, since it shares the one CPU with the recorder.
        program = build(lab.folder / "built", "named")
        lab.run(f"""
            insmod "$WPLAT_KO"
            cp {program} busy
            record -g -F 100 -- ./busy 300
        """)
        assert totals(lab.scope(), field="samples")["busy"] > 10
        refused = lab.run("record -g -m 4M -o asked -- true", check=False)
    assert refused.status and "quarter of the memory" in refused.stderr
