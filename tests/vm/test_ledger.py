# SPDX-License-Identifier: GPL-2.0-only
"""The numbers, against what the workloads and the kernel measured for themselves."""

import pytest

from support import SECOND, near, totals

pytestmark = pytest.mark.matrix

# An emulated CPU is slow to take a sample, and takes seconds to name the kernel's functions.
USER = "-e cpu-clock:u -F 200"


def assert_slept(scope, played):
    """The scope may also be idle before the workload's first span and after its last."""
    measured = max(span.end for span in played) - min(span.begin for span in played)
    around, slept = scope["elapsed_ns"] - measured, played.wall("sleep")
    assert 0.98 * slept <= scope["idle_ns"] <= 1.02 * slept + around


def test_phases_in_a_cgroup(lab):
    lab.run(f"""
        cgroups build
        play spin=outsider:600 &
        stage job cgroup=build pin=1 hold solo=serial:1.5 \\
            fork=3 [ pin=1 spin=parallel:2 ] join sleep=2 solo=last:0.1
        start wplat.data -a --cgroup build {USER}
        go job; wait $job
        finish; kill %1
    """)
    played, scope = lab.played, lab.scope()
    wall = totals(scope)
    assert scope["name"] == "build"
    assert wall["serial"] == near(played.wall("serial"))
    assert wall["parallel"] == near(played.wall("parallel"))
    assert scope["parallelism_ns"][3] == near(played.levels("parallel")[3], 0.05)
    assert set(wall) == {"serial", "parallel", "last", "play"}
    # The recording is longer than the workload, and idle for the difference.
    around = scope["elapsed_ns"] - (played.one("last").end - played.one("serial").begin)
    assert scope["idle_ns"] - around == near(played.wall("sleep"))

    # The stamp is the kernel's: a sample knows how many ran beside it.
    alone = totals(lab.scope("-s", "sym", "--parallelism", "1"), "sym")
    together = totals(lab.scope("-s", "sym", "--parallelism", "2-"), "sym")
    assert alone["serial_work"] > 0.8 * played.wall("serial")
    assert alone["parallel_work"] <= played.levels("parallel")[1] + 0.02 * SECOND
    assert together["parallel_work"] > 0.8 * played.wall("parallel")
    assert "serial_work" not in together


def test_a_sleep_is_idle_time(lab):
    lab.run(f"""
        cgroups build
        play spin=outsider:600 &
        record --cgroup build {USER} -- \\
            play pin=1 solo=serial:0.5 sleep=2 solo=serial:0.5 >played
        kill %1
    """)
    scope = lab.scope()
    assert_slept(scope, lab.played)
    assert "outsider" not in totals(scope)


def test_a_command_with_its_descendants(lab):
    lab.run(f"""
        record {USER} -- play pin=1 solo=serial:1 fork=2 [ pin=1 spin=child:1 ] join \\
            sleep=1 threads=3 [ pin=1 spin=thread:1 ] join >played
    """)
    played, scope = lab.played, lab.scope()
    assert scope["name"] == "play"
    for name in ("serial", "child", "thread"):
        assert totals(scope)[name] == near(played.wall(name))
    assert_slept(scope, played)
    rows = lab.scope("-s", "comm,pid,tid,cpu")["rows"]
    for span in played.named("child", "thread"):
        (row,) = (row for row in rows if (row["comm"], row["tid"]) == (span.name, span.tid))
        assert (row["pid"], row["cpu"]) == (span.pid, span.cpu)


def test_the_machine(lab):
    lab.run(f"""
        stage one pin=1 hold spin=one:2
        stage two pin=2 hold sleep=2.2 spin=two:1
        start wplat.data -a {USER}
        go one two; wait $one $two
        finish
    """)
    cpu = totals(lab.scope(), field="cpu_ns")
    assert cpu["one"] == near(lab.played.wall("one"))
    assert cpu["two"] == near(lab.played.wall("two"))
    assert totals(lab.scope())["two"] == near(lab.played.wall("two"), 0.05)
    assert "wplat" not in cpu
    assert not any(name.startswith("swapper") for name in cpu)


def test_cpu_time_agrees_with_cpu_stat(lab):
    usage = lab.run(f"""
        cgroups build/deep
        stage job cgroup=build/deep hold fork=3 [ pin=1 fork=2 [ spin=work:1.5 ] join ] join
        start wplat.data --cgroup build {USER}
        grep usage_usec $CG/build/cpu.stat
        go job; wait $job
        grep usage_usec $CG/build/cpu.stat
        finish
    """).stdout.split()
    assert lab.scope()["cpu_ns"] == near((int(usage[3]) - int(usage[1])) * 1000, 0.03)
    assert set(totals(lab.scope("-s", "cgroup"), "cgroup")) == {"build/deep"}


def test_the_clocksource_changes_under_two_threads_on_one_cpu(lab):
    """The module reads the TSC by itself, and has to call the kernel for any other clock."""
    lab.run(f"""
        source=/sys/devices/system/clocksource/clocksource0/current_clocksource
        trap "echo $(<$source) >$source" EXIT
        cgroups build
        start wplat.data --cgroup build {USER}
        for phase in first:tsc second:acpi_pm third:tsc; do
            echo ${{phase#*:}} >$source; grep -qx ${{phase#*:}} $source
            taskset -c 1 play cgroup=build threads=2 [ spin=${{phase%:*}}:0.4 ] join >>played
        done
        finish
    """)
    walls = totals(lab.scope())
    for phase in ("first", "second", "third"):
        assert walls[phase] == near(lab.played.wall(phase))


def test_short_processes_are_counted_without_samples(lab):
    lab.run("""
        for _ in $(seq 100); do words+=(fork=3 '[' pin=1 spin=brief:0.002 ']' join); done
        record -F 20 -e cpu-clock:u -- play "${words[@]}" >played
    """)
    rows = {row["pid"]: row for row in lab.scope("-s", "comm,pid")["rows"]
            if row["comm"] == "brief"}
    spans = lab.played.named("brief")
    assert len(spans) == 300
    assert set(rows) == {span.pid for span in spans}
    for span in spans:
        assert 0 < rows[span.pid]["wall_ns"] <= rows[span.pid]["cpu_ns"]
    assert len({row["cpu_ns"] for row in rows.values()}) > 250
    assert sum(not row["samples"] for row in rows.values()) > 100
    assert totals(lab.scope("-s", "sym", "--comms", "brief"), "sym")["[unsampled]"] > 0


def test_names_outlive_their_processes(lab):
    lab.run("""
        cp "$(command -v play)" gone
        trap 'echo 0 >/proc/sys/kernel/randomize_va_space' EXIT
        echo 2 >/proc/sys/kernel/randomize_va_space
        record -F 200 -- \\
            sh -c './gone solo=serial:0.5; rm gone; head -c 100M /dev/zero >/dev/null'
    """)
    rows = lab.scope("-s", "dso,sym")["rows"]
    assert any((row["dso"], row["sym"]) == ("gone", "serial_work") for row in rows)
    kernel = [row["sym"] for row in rows if row["dso"] == "[kernel]"]
    assert len(kernel) > 10
    assert not any("+0x" in name for name in kernel)


def test_a_full_ring_costs_only_detail(lab):
    errors = lab.run("""
        cgroups build
        stage job cgroup=build pin=1 hold solo=serial:1.5 fork=3 [ pin=1 spin=parallel:1.5 ] join
        start whole.data --cgroup build -F 20 -e cpu-clock:u
        play sleep=0 >>played
        start wplat.data --cgroup build -m 1 -F 200 -e cpu-clock:u
        kill -STOP $recorder
        play sleep=0 >>played
        go job; wait $job
        play sleep=0 >>played
        kill -CONT $recorder
        finish
        play sleep=0 >>played
    """).stderr
    played, scope, whole = lab.played, lab.scope(), lab.scope(file="whole.data")
    kept = sum(row["samples"] for row in scope["rows"])
    assert lab.report()["lost_records"] >= lab.report()["losses"]["samples"] > kept > 0
    before, live, done, after = (span.end for span in played.named("sleep"))
    assert done - live < scope["elapsed_ns"] < after - before
    assert scope["elapsed_ns"] - scope["idle_ns"] == near(played.wall("serial", "parallel"))
    assert "samples were lost" in errors and "-m" in errors
    for name in ("serial", "parallel"):
        assert totals(scope)[name] == near(played.wall(name))
    assert scope["parallelism_ns"][1:] == pytest.approx(whole["parallelism_ns"][1:],
                                                        abs=0.005 * SECOND)
    assert totals(lab.scope("-s", "sym"), "sym")["[lost]"] > played.wall("serial", "parallel") / 2


@pytest.mark.parametrize("arrival", [
    "(echo 0 >$CG/build/cgroup.procs; exec chrt --fifo 1 taskset -c 1 crowd 600)",
    """stage movers threads=600 [ sleep=999 ] hold
       echo $movers >$CG/build/cgroup.procs; kill $movers; wait $movers || :""",
], ids=["made", "moved"])
def test_the_tables_grow_with_no_help_from_the_recorder(lab, arrival):
    """More threads than there is room for at the start, and all get their first turn at once."""
    lab.run(f"""
        cgroups build
        start wplat.data --cgroup build {USER}
        kill -STOP $recorder
        {arrival}
        kill -CONT $recorder
        finish
    """)
    whole = lab.report("-s", "tid")
    assert not {"accounts", "threads"} & set(whole["losses"])
    assert len(whole["scopes"][0]["rows"]) > 600


def test_a_full_thread_table_still_counts(lab):
    errors = lab.run(f"""
        cgroups build
        stage job cgroup=build threads=40 [ sleep=4 ] hold \\
            sleep=1 threads=3 [ pin=1 spin=late:1 ] join
        start wplat.data --cgroup build --max-threads 16 {USER}
        stage crowd cgroup=build threads=40 [ sleep=3 ] hold join
        go job crowd; wait $job $crowd
        finish
    """).stderr
    scope = lab.scope()
    assert totals(scope)["[lost]"] >= 0.98 * lab.played.wall("late")
    assert scope["parallelism_ns"][3] >= 0.9 * lab.played.levels("late")[3]
    assert "--max-threads" in errors
