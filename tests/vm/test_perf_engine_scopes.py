# SPDX-License-Identifier: GPL-2.0-only
"""The perf engine where it needs rights, and against the module."""

import json

import pytest

from harness import perf
from support import near, totals, wplat

pytestmark = pytest.mark.slow
USER = "-e cpu-clock:u -F 100"


def assert_agree(ours, theirs, tolerance):
    for name in totals(ours) | totals(theirs):
        assert totals(ours)[name] == pytest.approx(totals(theirs)[name], abs=tolerance), name


@pytest.mark.matrix
def test_both_engines_agree_on_one_workload(lab):
    lab.run(f"""
        cgroups build
        play spin=outsider:600 &
        stage job cgroup=build pin=1 hold solo=serial:1 fork=3 [ pin=1 spin=parallel:1 ] join \\
            sleep=0.5 threads=2 [ pin=2 spin=thread:1 ] join exec solo=after:0.5
        start module.data --cgroup build {USER}
        ENGINE=perf start cgroup.data --cgroup build {USER}
        ENGINE=perf start pid.data -p $job -d 600 {USER}
        go job; wait $job
        finish; kill %1
    """)
    module = lab.scope(file="module.data")
    busy = module["elapsed_ns"] - module["idle_ns"]
    assert {"serial", "parallel", "thread", "after"} <= set(totals(module))
    for file in ("cgroup.data", "pid.data"):
        assert_agree(lab.scope(file=file, engine="perf"), module, 0.02 * busy)


def test_both_engines_agree_on_a_command(lab):
    """cc1 switches for each page that it loads over 9p, and the engines time a switch at different
    points. Alone, that comes to 2%, so the workload also computes, as a real build would."""
    lab.run(f"""
        cgroups build
        echo 'int main(void) {{ return 0; }}' >a.c
        start module.data --cgroup build {USER}
        ENGINE=perf record {USER} -- bash -c 'echo 0 >/sys/fs/cgroup/build/cgroup.procs
            taskset 2 gcc -c a.c & head -c 100K $WPLAT_KO | taskset 4 xz -1 >/dev/null; wait
            play pin=1 solo=pack:3'
        finish
    """)
    ours, module = lab.scope(engine="perf"), lab.scope(file="module.data")
    assert {"gcc", "cc1", "as", "xz", "pack"} <= set(totals(ours))
    for scope in (ours, module):  # The shell's start comes before its move into the cgroup.
        scope["rows"] = [row for row in scope["rows"] if row["comm"] != "bash"]
    assert_agree(ours, module, 0.02 * ours["elapsed_ns"])


def test_attaching_to_running_threads_and_splitting(lab):
    lab.run(f"""
        ENGINE=perf
        cgroups ci/a ci/b
        stage a cgroup=ci/a threads=2 [ pin=1 spin=pair:600 ] sleep=0.3 hold
        stage b cgroup=ci/b uid=1234 threads=1 [ pin=3 spin=one:600 ] sleep=0.3 hold
        record -o pid.data -p $a -d 1 {USER}
        record -o nested.data -G ci,ci/a -d 0.5 {USER}
        record -o cgroups.data -a --per cgroup:1 -d 0.5 {USER}
        record -o processes.data -u 1234 --per process -d 0.5 {USER}
    """)

    def levels(file):
        return {name: scope["parallelism_ns"].index(max(scope["parallelism_ns"]))
                for name, scope in lab.scopes(file=file, engine="perf").items() if name != "/"}

    attached = lab.scope(file="pid.data", engine="perf")
    assert attached["parallelism_ns"][2] == near(attached["elapsed_ns"])
    assert levels("nested.data") == {"ci": 3, "ci/a": 2}
    assert levels("cgroups.data") == {"ci": 3}
    assert list(levels("processes.data").values()) == [1]


def test_auto_prefers_the_module_and_says_when_it_falls_back(lab):
    done = lab.run("""
        cp "$(command -v wplat)" .
        as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups ./wplat record "$@"; }
        before=$(cat /proc/sys/kernel/perf_event_paranoid)
        trap 'echo $before >/proc/sys/kernel/perf_event_paranoid' EXIT
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        wplat record -o root.data -e cpu-clock:u -- true 2>root.log
        as_nobody -- play pin=1 spin=job:0.2 2>fallback.log
        as_nobody -a -d 1 2>machine.log || echo $?
    """)
    assert lab.report(file="root.data") and "engine" not in (lab.folder / "root.log").read_text()
    assert "job" in totals(lab.scope(engine="perf"))
    log = (lab.folder / "fallback.log").read_text()
    (line,) = (line for line in log.splitlines() if "engine" in line)
    assert "using the perf engine" in line and "CAP_PERFMON" in line
    refusal = (lab.folder / "machine.log").read_text()
    assert done.stdout.endswith("\n1\n")
    assert "perf_event_paranoid is 2" in refusal and "perf_event_paranoid=0" in refusal


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_under_sudo_the_command_and_the_file_are_the_users(lab, engine):
    done = lab.run(f"""
        printf 'root:x:0:0::/root:/bin/sh\\nada:x:1500:1500::/home/ada:/bin/sh\\n' >passwd
        printf 'ada:x:1500:\\nlab:x:1600:ada\\n' >group
        unshare -m bash -ec '
            mount --bind passwd /etc/passwd; mount --bind group /etc/group
            export SUDO_UID=1500 SUDO_GID=1500 SUDO_USER=ada SUDO_COMMAND="wplat record"
            who() {{
                wplat record --engine {engine} {USER} "$@" -- sh -c "echo \\$(id -u; id -G) \\$HOME"
                stat -c "%u %g %a" wplat.data
            }}
            who --keep-root; SUDO_COMMAND=/bin/bash who; who'
    """)
    lines = done.stdout.splitlines()
    assert [line.split()[0] for line in lines[:4]] == ["0"] * 4
    assert lines[4:] == ["1500 1500 1600 /home/ada", "1500 1500 600"]
    assert "id" in totals(lab.scope(engine=engine))


def test_a_perf_data_of_the_whole_machine(lab):
    lab.run(f"""
        stage job threads=2 [ pin=1 spin=pair:600 ] sleep=0.3 hold
        {perf()} record -qNB --no-bpf-event -a --switch-events {USER} -o perf.data \\
            -- sleep 1
    """)
    done = wplat("report", "--json", "-i", lab.folder / "perf.data")
    (scope,) = json.loads(done.stdout)["scopes"]
    top = scope["rows"][0]
    assert (scope["name"], top["comm"]) == ("machine", "pair")
    assert 1.95 < top["cpu_ns"] / top["wall_ns"] < 3
    assert not any(name.startswith("swapper") for name in totals(scope))
