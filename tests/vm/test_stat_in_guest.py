# SPDX-License-Identifier: GPL-2.0-only
"""wplat stat on the targets that need rights, and events in the module."""

import json

import pytest

from support import near, wplat


def read(lab, name, engine="module"):
    whole = json.loads((lab.folder / name).read_text())
    assert whole["engine"] == engine
    return whole


def counts(holder):
    return {event["name"]: event["count"] for event in holder["events"]}


def test_a_cgroup_is_made_for_each_run_and_events_reach_the_module(lab):
    done = lab.run("""
        wplat stat --engine module --json -o runs -r 2 --cgroup new -e task-clock -- \\
            play solo=a:0.4
        [ ! -e $CG/new ]
        record -e cpu-clock:upp -- play solo=a:0.3
        ENGINE=auto record -o both -c 1 -e cpu-clock,faults,sched:sched_process_fork -- \\
            sh -c '/bin/true; /bin/true; :' 2>auto
        record -o no -e cpu-clock,faults -- true 2>refusal || :
        record -o no -e 'software/config=0,config1=1,config2=2/u' -- true
        ! record -o no -e faults -- true
    """)
    (scope,) = read(lab, "runs")["scopes"]
    assert (scope["name"], scope["runs"]) == ("new", 2)
    assert counts(scope)["task-clock"] == near(scope["cpu_ns"], 0.15)
    assert "use --engine perf" in done.stderr
    assert sum(row["samples"] for row in lab.scope()["rows"]) > 0
    both = json.loads(wplat("report", "--header", "--json", "-i", lab.folder / "both").stdout)
    assert counts(both["header"])["faults"] > 0
    assert (both["engine"], both["sampled_events"][2]["count"]) == ("perf", 2)
    for name in "auto", "refusal":
        assert "the module samples one event at a time" in (lab.folder / name).read_text()


# watch FILE OPTIONS...: starts stat, and returns once it is counting.
WATCH = """
watch() {
    wplat stat --engine "${ENGINE:-module}" -qj -o "$@" -- sh -c ": >$1.live; read -r _ <end; :" &
    watchers+=($!)
    until [ -e "$1.live" ]; do kill -0 $!; sleep 0.05; done
}
mkfifo end
"""


def test_each_target_counts_the_same_work(lab):
    """Changing the root's controllers gives the cgroups below it that of perf_event."""
    lab.run(WATCH + """
        echo +pids >$CG/cgroup.subtree_control; echo -pids >$CG/cgroup.subtree_control
        cgroups build other
        stage job cgroup=build uid=4242 pin=1 hold solo=serial:0.6 fork=2 [ pin=2 spin=two:0.6 ] \\
            join threads=20 [ sleep=0.01 ] join
        start wplat.data --cgroup build -F 20 -e cpu-clock:u
        watch cgroup --cgroup build,other -e task-clock,cs,sched:sched_process_fork,cycles
        watch pid -p $job -e task-clock,cs
        watch user -u 4242 -e task-clock,cs
        watch cpu -p $job -C 2 -e task-clock
        watch split -a --per cgroup
        ENGINE=perf watch perf -p $job -e task-clock,cs
        go job; wait $job
        exec 7>end; printf '\\n%.0s' "${watchers[@]}" >&7; wait "${watchers[@]}"; finish
    """)
    recorded = lab.scope()
    build, other = read(lab, "cgroup")["scopes"]
    same = [build, *read(lab, "pid")["scopes"], *read(lab, "user")["scopes"],
            *read(lab, "perf", "perf")["scopes"]]
    for scope in same:
        assert scope["cpu_ns"] == near(recorded["cpu_ns"], 0.03)
        assert scope["elapsed_ns"] - scope["idle_ns"] == \
            near(recorded["elapsed_ns"] - recorded["idle_ns"], 0.03)
        assert counts(scope)["task-clock"] == near(scope["cpu_ns"], 0.1)
        assert counts(scope)["page-faults"] == near(counts(build)["page-faults"], 0.1)
        # A thread's counters are gone before its last switch.
        assert 40 < scope["context_switches"] == pytest.approx(counts(scope)["cs"], abs=50)
    assert build["parallelism_ns"][2] == near(lab.played.levels("two")[2], 0.2)
    assert (counts(build)["sched:sched_process_fork"], counts(other)["page-faults"]) == (22, 0)
    assert counts(build)["cycles"] != 0 and other["cpu_ns"] == 0
    (narrow,) = read(lab, "cpu")["scopes"]
    assert counts(narrow)["task-clock"] == near(narrow["cpu_ns"], 0.1)
    assert narrow["cpu_ns"] < 0.5 * build["cpu_ns"]
    assert {event["running_percent"] > 99.9 for event in narrow["events"]} == {True}
    split = read(lab, "split")
    assert {scope["name"]: scope["cpu_ns"] for scope in split["scopes"]}["build"] == \
        near(build["cpu_ns"], 0.03)
    assert counts(split)["page-faults"] > counts(build)["page-faults"] > 0
