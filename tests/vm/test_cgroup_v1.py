# SPDX-License-Identifier: GPL-2.0-only
"""A machine with only cgroup v1, which then becomes a hybrid one.

It has a guest of its own, since the kernel may never give a controller back to v2.
"""

import json

import pytest

from harness import Guest
from lab import Lab
from support import near, totals, wplat

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cgroup-v1")]
ENGINES = ("module", "perf")
LIMITED = "/sys/fs/cgroup/cpu,cpuacct/limited"


@pytest.fixture(scope="module")
def v1_guest():
    with Guest("5.10", cpus=2, memory_mb=1024, append="harness.no_cgroup2", steady=True) as guest:
        guest.run(f"""set -e
            insmod "$WPLAT_KO"
            mount -t tmpfs none /sys/fs/cgroup
            for each in cpu,cpuacct memory perf_event; do
                mount -t cgroup -o X-mount.mkdir,$each none /sys/fs/cgroup/$each
            done
            mkdir {LIMITED}; echo 20000 >{LIMITED}/cpu.cfs_quota_us
            ! grep ^0:: /proc/self/cgroup""")
        yield guest


@pytest.fixture
def v1(v1_guest):
    with Lab(v1_guest) as lab:
        yield lab


def hybrid(lab, script):
    """The first mount shows v2 in /proc for good, so the tests that use this come last."""
    lab.guest.run("mount -t cgroup2 -o X-mount.mkdir none /sys/fs/cgroup/unified")
    try:
        return lab.run(script)
    finally:
        lab.guest.run("umount /sys/fs/cgroup/unified")


def cgroup_finding(lab):
    findings = json.loads((lab.folder / "doctor").read_text())["findings"]
    return next(finding for finding in findings if finding["check"] == "cgroup2")


def test_v1_has_no_scopes_of_cgroups_and_doctor_says_what_works(v1):
    done = v1.run("""
        wplat doctor --json >doctor
        for ENGINE in module perf; do
            record --cgroup limited -- touch ran || echo $?
            record --per cgroup -o $ENGINE.data -- true
        done""")
    assert done.stdout.split() == ["1"] * 2 and not (v1.folder / "ran").exists()
    for start in ("--cgroup", "--per cgroup gives only one scope, since it"):
        assert done.stderr.count(f"{start} needs cgroup v2, and only cgroup v1 is mounted") == 2
    for engine in ENGINES:
        assert len(v1.scopes(file=f"{engine}.data", engine=engine)) == 1
    assert done.stderr.count("use --per process") == 2
    finding = cgroup_finding(v1)
    assert (finding["severity"], finding["problem"]) == ("warning", "cgroup2-missing")
    assert "only cgroup v1 is mounted: a command, -p, -a and --per process work" in finding["text"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_quota_of_v1_is_read_and_the_module_blames_it(v1, engine):
    v1.run(f"""ENGINE={engine}
        stage job pin=1 hold spin=job:1.5 touch=done gate=last
        mkfifo last
        echo $job >{LIMITED}/cgroup.procs
        start wplat.data --off-cpu -p $job
        cp {LIMITED}/cpu.stat before
        go job
        until [ -e done ]; do sleep 0.2; done
        cp {LIMITED}/cpu.stat after
        finish""")
    before, after = (int((v1.folder / name).read_text().split()[-1])
                     for name in ("before", "after"))
    assert totals(v1.scope(engine=engine))["job"] > 0
    data = v1.folder / "wplat.data"
    header = json.loads(wplat("report", "--header", "--json", "-i", data).stdout)["header"]
    assert header["usable-cpus"] == 0.2
    done = wplat("waits", "--runnable", "-s", "behind", "--json", "-i", data)
    if engine == "module":
        (scope,) = json.loads(done.stdout)["scopes"]
        assert totals(scope, "behind")["[cpu.max]"] == near(after - before, 0.1)
    else:
        assert "[cpu.max]" not in done.stdout and "does not say who had the CPU" in done.stderr


def test_hybrid_refuses_a_cgroup_of_v1_and_doctor_says_why(v1):
    done = hybrid(v1, """
        wplat doctor --json >doctor
        ENGINE=module record --cgroup limited -d 1 || echo $?
        ENGINE=perf record --cgroup limited -d 1 || echo $?""")
    assert done.stdout.split() == ["1", "1"]
    assert done.stderr.count(f"{LIMITED} belongs to cgroup v1") == 2
    assert f"-p $(paste -sd, {LIMITED}/cgroup.procs)" in done.stderr
    finding = cgroup_finding(v1)
    assert (finding["severity"], finding["problem"]) == ("warning", "cgroup-hybrid")
    assert "/sys/fs/cgroup/unified" in finding["text"]


@pytest.mark.parametrize("engine", ENGINES)
def test_hybrid_splits_by_the_cgroups_of_v2(v1, engine):
    hybrid(v1, f"""ENGINE={engine} CG=/sys/fs/cgroup/unified
        export CGROUP_MOUNT=$CG
        cgroups ci/a ci/b
        stage a cgroup=ci/a pin=1 hold spin=first:0.3
        stage b cgroup=ci/b pin=1 hold spin=second:0.3
        echo $b >{LIMITED}/cgroup.procs
        start wplat.data --cgroup ci --per cgroup
        go a; wait $a; go b; wait $b
        finish
        rmdir $CG/ci/a $CG/ci/b $CG/ci""")
    scopes = v1.scopes(engine=engine)
    assert {name: set(totals(scope)) & {"first", "second"} for name, scope in scopes.items()} == {
        "ci/a": {"first"}, "ci/b": {"second"}}
