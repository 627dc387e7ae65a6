# SPDX-License-Identifier: GPL-2.0-only
"""A known answer for each kind of scope."""

import pytest

from support import SECOND, near, totals

pytestmark = pytest.mark.matrix

# Naming kernel functions takes the recorder seconds under emulation, and these tests need none.
USER = "-e cpu-clock:u -F 50"


def assert_walls(scope, played, *names):
    """These names have the time that they measured, and no other workload's name is there."""
    wall = totals(scope)
    for name in names:
        assert wall[name] == near(played.wall(name)), name
    assert not set(wall) & {span.name for span in played} - {*names, "sleep"}


def test_two_builds_and_their_parent(lab):
    lab.run(f"""
        cgroups ci/a ci/b
        stage a cgroup=ci/a pin=1 hold solo=a1:1 fork=2 [ pin=1 spin=a2:1.5 ] join
        stage b cgroup=ci/b pin=3 hold sleep=0.5 solo=b1:1.5
        start wplat.data --cgroup /ci/a/,$CG/ci/b -G ci {USER}
        go a b; wait $a $b
        finish
    """)
    played, scopes = lab.played, lab.scopes()
    assert list(scopes) == ["ci/a", "ci/b", "ci"]
    assert_walls(scopes["ci/a"], played, "a1", "a2")
    assert_walls(scopes["ci/b"], played, "b1")
    both = totals(scopes["ci"])
    assert both["a1"] + both["a2"] + both["b1"] == near(played.wall("a1", "a2", "b1"))
    assert scopes["ci"]["parallelism_ns"][3] == near(played.levels("a2", "b1")[3], 0.05)
    assert len({scope["elapsed_ns"] // 1_000_000 for scope in scopes.values()}) <= 2


def test_a_daemon_with_its_client(lab):
    lab.run(f"""
        cgroups daemon
        stage server cgroup=daemon pin=2 hold sleep=0.1 spin=server:1.5
        record --cgroup daemon {USER} -- \\
            play pin=1 spin=client:1 touch=server.gate sleep=2 >>played
    """)
    assert_walls(lab.scope(), lab.played, "client", "server")


def test_a_cgroup_made_for_the_command(lab):
    done = lab.run(f"""
        record --cgroup new/deep {USER} -- sh -c 'cat /proc/self/cgroup
            play pin=1 spin=job:1 >played'
        [ ! -e $CG/new ]
    """)
    assert "0::/new/deep" in done.stdout
    assert "made the cgroup 'new/deep'" in done.stderr
    assert_walls(lab.scopes()["new/deep"], lab.played, "job")


def test_a_scope_for_each_cgroup_as_they_come_and_go(lab):
    lab.run(f"""
        cgroups old/x old/y
        stage x cgroup=old/x pin=1 hold spin=x:1
        stage y cgroup=old/y pin=2 hold sleep=1.1 spin=y:1
        start wplat.data -a --per cgroup {USER}
        start top.data -a --per cgroup:1 {USER}
        start below.data --cgroup old --per cgroup {USER}
        go x y; wait $x $y
        cgroups brief/job
        play pin=3 cgroup=brief/job spin=z:1 >>played
        rmdir $CG/brief/job $CG/brief
        sleep 2.5
        finish
    """)
    played, scopes, top = lab.played, lab.scopes(), lab.scopes(file="top.data")
    assert set(scopes) == {"/", "old/x", "old/y", "brief/job"}
    assert_walls(scopes["old/x"], played, "x")
    assert_walls(scopes["old/y"], played, "y")
    assert_walls(scopes["brief/job"], played, "z")
    assert scopes["old/x"]["elapsed_ns"] == near(scopes["/"]["elapsed_ns"], 0.001)
    assert scopes["brief/job"]["elapsed_ns"] < scopes["/"]["elapsed_ns"] - 4.5 * SECOND
    assert set(top) == {"/", "old", "brief"}
    assert_walls(top["old"], played, "x", "y")
    assert set(lab.scopes(file="below.data")) == {"old/x", "old/y"}


def test_a_short_process_goes_by_its_last_name(lab):
    """Once accounts are being reused, a checkpoint gives them in any order."""
    lab.run(f"""
        start wplat.data -a --per process {USER}
        for _ in {{1..30}}; do play pin=1 spin=short:0.1 >>played; done
        finish
    """)
    names = {scope["name"] for scope in lab.report()["scopes"] if "short" in totals(scope)}
    assert names == {f"{span.pid}:play" for span in lab.played.named("short")}


def test_a_scope_for_each_process_even_with_one_pid(lab):
    lab.run(f"""
        stage pair pin=1 threads=2 [ pin=1 gate=pair.gate spin=pair:1.5 ] hold join
        start wplat.data -a --per process {USER}
        go pair
        for name in first second; do
            echo 29999 >/proc/sys/kernel/ns_last_pid
            play pin=3 spin=$name:1 >>played
        done
        wait $pair
        finish
    """)
    played = lab.played
    assert played.one("first").pid == played.one("second").pid == 30000
    for name in ("pair", "first", "second"):
        (scope,) = (scope for scope in lab.report()["scopes"] if name in totals(scope))
        assert scope["name"] == f"{played.named(name)[0].pid}:play"
        assert_walls(scope, played, name)
    assert len(lab.report("--scope", "30000")["scopes"]) == 2


def test_attaching_to_a_sleeper_reads_one(lab):
    lab.run(f"""
        stage job pin=1 fork=1 [ pin=2 gate=job.gate sleep=1.7 spin=child:1 ] \\
            hold spin=woken:1.5 join
        start wplat.data -p $job {USER}
        go job; wait $job
        wait $recorder
    """)
    scope = lab.scope()
    assert_walls(scope, lab.played, "woken", "child")
    assert scope["parallelism_ns"][1] == near(scope["elapsed_ns"] - scope["idle_ns"])


def test_one_thread_one_user_and_one_cpu(lab):
    """A thread's own spans include what kernel threads took from it, so ftrace is the judge."""
    lab.run(f"""
        stage job pin=1 threads=1 [ pin=2 gate=job.gate spin=chosen:1.5 ] hold spin=main:1 join
        stage other uid=1234 pin=3 hold spin=theirs:1.5
        start thread.data -t "$(ls /proc/$job/task | grep -vx $job)" -d 600 {USER}
        start user.data -u 1234 {USER}
        start cpu.data -C 1 {USER}
        work() {{ go job other; wait $job $other; }}
        trace_switches e work
        finish
    """)
    for file, name in ("thread.data", "chosen"), ("user.data", "theirs"), ("cpu.data", "main"):
        scope, tid = lab.scope("-s", "comm,tid", file=file), lab.played.one(name).tid
        assert totals(scope, "tid")[tid] == near(lab.traced_ns(tid)), name
        assert set(totals(scope)) & {span.name for span in lab.played} == {name}
    assert len(lab.scope(file="cpu.data")["parallelism_ns"]) == 2


def test_a_running_thread_is_moved_in_and_out(lab):
    lab.run(f"""
        cgroups build
        play pin=1 spin=moved:600 &
        start wplat.data --cgroup build {USER}
        EVICT=$(jobs -p %1) play pin=2 evict=build sleep=3 evict=. sleep=0.5 >played
        finish; kill %1
    """)
    into, out = lab.played.named("move")
    assert totals(lab.scope()) == {"moved": near(out.end - into.end)}


def test_a_process_whose_first_thread_has_exited_is_moved_in(lab):
    lab.run(f"""
        cgroups build
        stage job threads=1 [ pin=1 sleep=0.2 hold spin=worker:1 exit ] leave
        start wplat.data --cgroup build {USER}
        grep -q zombie /proc/$job/status
        echo $job >$CG/build/cgroup.procs
        go job; wait $job
        finish
    """)
    assert totals(lab.scope())["worker"] == near(lab.played.wall("worker"))


def test_a_cgroup_that_is_frozen_and_then_removed(lab):
    done = lab.run(f"""
        cgroups build
        stage job cgroup=build pin=1 hold spin=work:3
        start wplat.data --cgroup build {USER}
        grep usage_usec $CG/build/cpu.stat
        go job; sleep 0.5
        echo 1 >$CG/build/cgroup.freeze; sleep 1; echo 0 >$CG/build/cgroup.freeze
        wait $job
        grep usage_usec $CG/build/cpu.stat
        rmdir $CG/build; sleep 0.5
        finish
    """)
    usage, wall = done.stdout.split(), totals(lab.scope())
    assert sum(wall.values()) == near((int(usage[3]) - int(usage[1])) * 1000)
    assert wall["work"] < lab.played.wall("work") - SECOND
    assert "'build' was removed" in done.stderr


def test_a_double_fork_and_an_exec_from_a_thread(lab):
    lab.run(f"""
        record {USER} -- play pin=1 fork=1 [ fork=1 [ pin=2 sleep=0.2 spin=orphan:1 ] exit ] \\
            sleep=1.5 threads=1 [ spin=before:1 exec solo=after:1 ] sleep=600 >played
    """)
    played = lab.played
    assert_walls(lab.scope(), played, "orphan", "before", "after")
    assert played.one("before").tid != played.one("after").tid == played.one("after").pid
    rows = lab.scope("-s", "tid,sym", "--comms", "after")["rows"]
    assert (rows[0]["tid"], rows[0]["sym"]) == (played.one("after").pid, "serial_work")


def test_a_reused_pid_does_not_inherit_membership(lab):
    lab.run(f"""
        stage job pin=1 hold fork=1 [ spin=member:1 ] join touch=done sleep=600
        start wplat.data -p $job {USER}
        mkfifo tick; exec 5<>tick
        echo 30999 >/proc/sys/kernel/ns_last_pid
        go job
        until [ -e done ]; do read -rt 0.1 -u 5 || :; done
        echo 30999 >/proc/sys/kernel/ns_last_pid
        play pin=2 spin=stranger:1 >>played
        finish
    """)
    assert lab.played.one("member").pid == lab.played.one("stranger").pid
    assert_walls(lab.scope(), lab.played, "member")


def test_namespaces_inside_and_around_the_recorder(lab):
    lab.run(f"""
        cgroups box/build
        record {USER} -o outside.data -- \\
            unshare -pfmC --mount-proc play pin=1 solo=boxed:1 >played
        (
            echo 0 >$CG/box/cgroup.procs
            exec unshare -pfmC --mount-proc bash -ec "
                umount $CG; mount -t cgroup2 none $CG
                wplat record --engine module {USER} --cgroup build -- \\
                    play cgroup=build pin=1 solo=inner:1; :" >>played
        )
    """)
    played = lab.played
    assert_walls(lab.scope(file="outside.data"), played, "boxed")
    top = lab.scope("-s", "pid,sym", file="outside.data")["rows"][0]
    assert top["sym"] == "serial_work" and top["pid"] != played.one("boxed").pid == 1
    assert_walls(lab.scopes()["build"], played, "inner")
    top = lab.scope("-s", "pid,sym,cgroup")["rows"][0]
    assert (top["pid"], top["sym"], top["cgroup"]) == (played.one("inner").pid, "serial_work",
                                                       "build")


def test_the_hybrid_hierarchy(lab):
    done = lab.run(f"""
        unshare -m bash -ec '
            umount /sys/fs/cgroup; mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup
            mkdir old unified; mount -t cgroup -o none,name=old none old
            mkdir old/build; cd - >/dev/null
            ! wplat record --engine module --cgroup build -d 1
            mount -t cgroup2 none /sys/fs/cgroup/unified; mkdir /sys/fs/cgroup/unified/build
            ! wplat record --engine module --cgroup /sys/fs/cgroup/old/build -d 1
            wplat record --engine module {USER} --cgroup build,/ -- env \\
                CGROUP_MOUNT=/sys/fs/cgroup play pin=1 cgroup=old/build spin=v1:0.5 \\
                cgroup=unified/build spin=v2:1 >played
            rmdir /sys/fs/cgroup/old/build'
    """)
    assert "only cgroup v1 is mounted" in done.stderr
    assert "belongs to cgroup v1" in done.stderr
    assert_walls(lab.scopes()["build"], lab.played, "v2")


def test_cpus_go_offline_and_come_back(lab):
    lab.run(f"""
        cgroups build
        online() {{ echo $2 >/sys/devices/system/cpu/cpu$1/online; }}
        online 3 0
        start wplat.data --cgroup build {USER}
        online 2 0; online 2 1; online 3 1; sleep 0.3
        play cgroup=build fork=2 [ pin=2 spin=back:1.5 ] join >played
        play cgroup=build pin=2 spin=evicted:1.5 >>played &
        sleep 0.7; online 2 0; wait $!
        finish
    """)
    assert totals(lab.scope())["back"] == near(lab.played.wall("back"))
    assert 0 < totals(lab.scope())["evicted"] <= 1.001 * lab.played.wall("evicted")
    rows = lab.scope("-s", "cpu", "--comms", "back", "--symbols", "parallel_work")["rows"]
    assert {row["cpu"] for row in rows if row["samples"] > 10} == {2, 3}


def test_suspend_leaves_the_ledger_whole(lab):
    lab.run(f"""
        cgroups build
        start wplat.data --cgroup build {USER}
        play cgroup=build fork=2 [ pin=1 spin=across:2 ] join >played &
        sleep 0.5
        echo 1 >/sys/module/suspend/parameters/pm_test_delay
        echo freezer >/sys/power/pm_test; echo freeze >/sys/power/state
        wait $!
        play cgroup=build pin=1 solo=after:1 >>played
        finish
    """)
    assert "PM: suspend exit" in lab.guest.kernel_log()
    assert totals(lab.scope())["after"] == near(lab.played.wall("after"))
    assert 0 < totals(lab.scope())["across"] <= lab.played.wall("across")
    assert totals(lab.scope("-s", "sym"), "sym")["serial_work"] > 0.8 * SECOND


def test_two_users_record_at_once(lab):
    """Against ftrace. A preempted workload's own span is too long, and its cpu.stat too short: the
    kernel charges the preempting thread from its wake-up and not from the switch."""
    lab.run("""
        cgroups a b
        stage a cgroup=a pin=1 hold spin=a:2
        stage b cgroup=b pin=2 hold spin=b:2
        cp "$(command -v wplat)" .
        as() {
            setpriv --reuid "$1" --regid "$1" --clear-groups --inh-caps +perfmon \\
                --ambient-caps +perfmon ./wplat record --engine module -e cpu-clock:u \\
                -o "${@:2}" &
            recorders+=($!)
            until [ -e "$2" ]; do kill -0 $!; sleep 0.05; done
        }
        as 1001 a.data --cgroup a -F 200
        as 1002 b.data --cgroup b -F 20
        wplat list >listed
        trace_switches 6 eval 'go a b; wait $a $b; sleep 0.2'
        finish
        stat -c '%u %a' a.data b.data >owners
    """)
    a, b = lab.scope(file="a.data"), lab.scope(file="b.data")
    for name, scope in ("a", a), ("b", b):
        assert set(totals(scope)) == {name, "play"}
        assert sum(totals(scope).values()) == near(lab.traced_ns(lab.played.one(name).tid), 0.01)
    assert totals(a, field="samples")["a"] > 4 * totals(b, field="samples")["b"] > 0
    assert (lab.folder / "owners").read_text() == "1001 600\n1002 600\n"
    assert (lab.folder / "listed").read_text().count("running") == 2
