# SPDX-License-Identifier: GPL-2.0-only
"""Whatever is lost, no thread gets more CPU time than ftrace saw it use."""

import pytest

from support import SECOND, totals

pytestmark = pytest.mark.slow
# One workload, recorded in all of these ways at once: the engine, its options, and what it loses.
LOSSES = {
    "samples": ("module", "--cgroup build -m 1 -F 500", {"samples"}),
    "waits": ("module", "--cgroup build -m 1 -F 10 --off-cpu", {"waits"}),
    "table": ("module", "--cgroup build -F 10 --max-threads 16", {"accounts"}),
    "cgroup": ("perf", "--cgroup build -m 1 -F 200", {"perf"}),
    "processes": ("perf", "-p $job --per process -m 1 -F 200", {"perf"}),
}


def test_no_loss_gives_a_thread_more_than_it_used(lab):
    starts = "\n".join(f"ENGINE={engine} start {name}.data {options} -e cpu-clock:u"
                       for name, (engine, options, _) in LOSSES.items())
    lab.run(f"""
        cgroups build
        stage job cgroup=build pin=1 hold fork=1 [ pin=2 spin=early:1 sleep=2.5 ] \\
            threads=30 [ sleep=0.1 sleep=0.1 sleep=0.1 sleep=2 ] solo=serial:1 sleep=1 \\
            touch=half sleep=1.5 spin=after:0.3 join
        {starts}
        work() {{
            kill -STOP "${{recorders[@]}}"
            go job
            until [ -e half ]; do sleep 0.1; done
            kill -CONT "${{recorders[@]}}"
            wait $job
        }}
        trace_switches 6 work
        finish
    """)
    for name, (engine, _, lost) in LOSSES.items():
        whole = lab.report("-s", "tid", file=f"{name}.data", engine=engine)
        assert lost <= set(whole["losses"]), name
        for span in lab.played.named("early", "serial"):
            cpu = sum(totals(scope, "tid", "cpu_ns")[span.tid] for scope in whole["scopes"])
            assert 0 < cpu < 1.01 * lab.traced_ns(span.tid) + 0.02 * SECOND, (name, span.name)
    scope = lab.scope(file="cgroup.data", engine="perf")
    assert totals(scope)["[lost]"] > SECOND
    assert totals(scope)["after"] == pytest.approx(lab.played.wall("after"), rel=0.05)


def test_the_perf_engine_gives_an_offline_cpu_to_nobody(lab):
    lab.run("""
        ENGINE=perf start wplat.data -a -F 20
        echo 0 >/sys/devices/system/cpu/cpu3/online
        sleep 2
        finish
    """)
    cpu = totals(lab.scope(engine="perf"), field="cpu_ns")
    assert 0 < max(cpu.values()) < SECOND
