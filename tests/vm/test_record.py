# SPDX-License-Identifier: GPL-2.0-only
"""How record starts, ends and refuses."""

import pytest

from harness import Guest
from module_client import module_of_abi_99
from support import SECOND, near, report, totals, wplat

AS_NOBODY = 'cp "$(command -v wplat)" .; setpriv --reuid 65534 --regid 65534 --clear-groups'
UNMOUNTED = "unshare -m sh -c 'umount /sys/fs/cgroup; exec \"$@\"' -"


@pytest.mark.parametrize("command, status, cause, remedy", [
    ("cgroups build; record --cgroup biuld", 1, "no cgroup 'biuld'", "near names: build"),
    (f"{UNMOUNTED} wplat record --cgroup build -- touch ran", 1, "not mounted", "mount -t cgroup2"),
    (f"{AS_NOBODY} ./wplat record --engine module -- touch ran", 1, "CAP_PERFMON", "sudo"),
    ("record -o /usr/x.data -- touch ran", 1, "cannot write /usr/x.data", "-o FILE"),
    ("record -- no-such-command", 127, "command not found", "PATH"),
    ("record -- /etc/passwd", 126, "Permission denied", "execute"),
    ("record -p 29876", 1, "no process 29876", "pgrep"),
    ("record -e cycles -- touch ran", 1, "cannot sample that event", "cpu-clock"),
])
def test_a_refusal_names_its_remedy_and_loses_nothing(lab, command, status, cause, remedy):
    done = lab.run(f"echo previous >wplat.data; {command}", check=False)
    assert done.status == status
    assert done.stderr.count("wplat: ") == 1
    assert cause in done.stderr and remedy in done.stderr
    assert {path.name for path in lab.folder.iterdir()} - {"wplat"} == {"wplat.data"}
    assert (lab.folder / "wplat.data").read_text() == "previous\n"


def test_no_module_and_a_module_of_another_abi(lab):
    other = module_of_abi_99(lab.guest)
    done = lab.run(f"""
        trap 'rmmod wplat; insmod $WPLAT_KO' EXIT
        rmmod wplat
        record -- touch ran || echo $?
        insmod {other}
        record -- touch ran || echo $?
    """)
    assert done.stdout.split() == ["1", "1"]
    assert "not loaded" in done.stderr and "insmod wplat.ko" in done.stderr
    assert "speaks ABI 99" in done.stderr and "rmmod wplat" in done.stderr
    assert not list(lab.folder.iterdir())


def test_status_mode_and_the_previous_recording(lab):
    done = lab.run("""
        echo previous >wplat.data
        record -- sh -c 'exit 7' || echo $?
        stat -c %a wplat.data
    """)
    assert done.stdout.split() == ["7", "600"]
    assert (lab.folder / "wplat.data.old").read_text() == "previous\n"
    assert "elapsed" in done.stderr and "sh" in totals(lab.scope())


@pytest.mark.parametrize("signal, status", [("INT", 0), ("TERM", 143), ("HUP", 129)])
def test_a_signal_finishes_the_file(lab, signal, status):
    command = "-- sleep 600" if status else "-a"
    done = lab.run(f"""
        start wplat.data -e cpu-clock:u {command}
        sleep 0.3; kill -{signal} $recorder
        wait $recorder
    """, check=False)
    assert done.status == status
    assert lab.report()["complete"]


def test_progress_shows_only_on_a_terminal(lab):
    record = "wplat record --engine module -e cpu-clock:u -a -d 0.6"
    done = lab.run(f"TERM=xterm script -qec '{record}' /dev/null; {record}")
    assert "recording: " in done.stdout
    assert "recording: " not in done.stderr
    assert lab.scope()["elapsed_ns"] >= 0.6 * SECOND


def test_the_summary_says_where_the_work_was_not(lab):
    errors = lab.run("""
        cgroups empty
        play pin=1 spin=elsewhere:600 &
        record --cgroup empty -d 1
        kill %1
    """).stderr
    assert "nothing ran in the cgroup 'empty'" in errors
    assert "outside the scope" in errors
    assert lab.scope()["idle_ns"] == lab.scope()["elapsed_ns"]
    errors = lab.run("record -e cpu-clock:u -- play pin=1 spin=here:1").stderr
    assert "warning" not in errors


@pytest.mark.matrix
def test_a_killed_recorder_leaves_a_file_and_a_free_module(lab):
    lab.run("""
        cgroups build
        stage job cgroup=build fork=2 [ pin=1 spin=endless:600 ] sleep=0.5 hold
        start wplat.data --cgroup build -e cpu-clock:u -F 50
        play sleep=4.5 >played
        if rmmod wplat; then exit 1; fi
        kill -KILL $recorder; wait $recorder || :
        rmmod wplat; insmod $WPLAT_KO
    """)
    scope = lab.scope()
    assert not lab.report()["complete"]
    assert "cut short" in wplat("report", "-i", lab.folder / "wplat.data").stderr
    assert scope["elapsed_ns"] > lab.played.wall("sleep") - 2 * SECOND
    assert totals(scope)["endless"] == near(scope["elapsed_ns"])


@pytest.mark.matrix
def test_a_full_disk_ends_the_recording(lab):
    done = lab.run("""
        mkdir small; mount -t tmpfs -o size=1m none small
        play fork=3 [ pin=1 spin=busy:600 ] join &
        start small/wplat.data -a -e cpu-clock:u -F 200
        sleep 2; cat /dev/zero >small/filler 2>/dev/null || :
        wait $recorder || echo $?
        cp small/wplat.data .; umount small
        wplat list
    """)
    assert done.stdout == "1\nNothing is being recorded.\n"
    assert "No space left on device" in done.stderr
    assert totals(lab.scope())["busy"] > 0


@pytest.mark.slow
def test_the_stated_number_of_threads_fits():
    with Guest(cpus=1, memory_mb=6144, steady=True) as large:
        large.run(f"""
            set -e; insmod $WPLAT_KO; cd /tmp
            sysctl -q kernel.threads-max=200000 kernel.pid_max=200000; ulimit -u unlimited
            wplat record --engine module -F 1 -e cpu-clock:u -- crowd 100000
            cp wplat.data {large.share}
        """, timeout=900)
        whole = report(large.share / "wplat.data", "-s", "tid", engine="module")
    assert len(whole["scopes"][0]["rows"]) == 100_001
    assert not {"accounts", "threads"} & set(whole["losses"])
