# SPDX-License-Identifier: GPL-2.0-only
"""Follows each kind of advice on a build under make, and measures. A guest's CPUs are its own."""

import json

import pytest

from support import SECOND, near, wplat

pytestmark = pytest.mark.slow


class Build:
    """Runs a makefile as often as a test likes, and reads the recordings."""

    def __init__(self, lab, makefile, **files):
        self.lab = lab
        self.runs = 0
        files = {"Makefile": makefile} | {f"{name}.sh": text for name, text in files.items()}
        # The programs are read once first, since the guest's root is slow.
        lab.run("".join(f"cat >{name} <<'END'\n{text}\nEND\n" for name, text in files.items())
                + "make -v; burn 0; sh -c 'sleep 0; cat /dev/null'")

    def run(self, arguments, cpus="1,2"):
        self.runs += 1
        name = f"{self.runs}.data"
        self.lab.run(f"rm -f *.out; record -o {name} -- taskset -c {cpus} make -rs {arguments}")
        return Run(self.lab, name)


class Run:
    def __init__(self, lab, name):
        self.path = lab.folder / name
        self.scope = lab.scope("-s", "step", file=name)
        self.elapsed = self.scope["elapsed_ns"]
        self.findings = {finding["kind"]: finding for finding in reversed(self.scope["findings"])}

    def ask(self, verb, *args):
        (scope,) = json.loads(wplat(verb, "--json", "-i", self.path, *args).stdout)["scopes"]
        return scope

    def what_if(self, change):
        return self.ask("report", "--what-if", change)["what_if"]["estimated_elapsed_ns"]

    def after(self, kind):
        """The elapsed time that a finding promises."""
        return self.elapsed - self.findings[kind]["wall_ns"]


FOUR_JOBS = "all: 1 2 3 4\n1 2 3 4:; burn 0.6 $@"


def test_more_jobs(lab):
    build = Build(lab, FOUR_JOBS)
    serial = build.run("-j1")
    first = serial.scope["findings"][0]
    assert (first["kind"], first["jobs"]) == ("more-jobs", 2)
    real = build.run("-j2").elapsed
    assert real < 0.6 * serial.elapsed and serial.after("more-jobs") == near(real, 0.1)


def test_more_cpus_for_a_build_that_was_held_to_one(lab):
    build = Build(lab, FOUR_JOBS)
    held = build.run("-j4", cpus="1")
    first = held.scope["findings"][0]
    assert (first["kind"], first["cpus"]) == ("more-cpus", 4)
    assert not held.findings.keys() & {"more-jobs", "serial", "alone", "split"}
    (prediction,) = held.ask("predict", "--cpus", "2", "--jobs", "4")["predictions"]
    assert prediction["elapsed_ns"] == near(build.run("-j4").elapsed, 0.1)


def test_starting_earlier_cures_a_wait_for_a_slot_and_no_dependency(lab):
    build = Build(lab, "x:; burn 0.7 x\ny:; burn 0.9 y\nz: $(NEEDS); burn 1.8 z")
    late = build.run("-j2 x y z")
    assert late.findings["start-earlier"]["steps"] == ["burn 1.8 z"]
    real = build.run("-j2 z x y").elapsed
    assert real < 0.85 * late.elapsed and late.after("start-earlier") == near(real, 0.1)
    assert late.ask("predict", "--jobs", "2", "--order", "best")["predictions"][0][
        "elapsed_ns"] == near(real, 0.1)
    assert "start-earlier" not in build.run("-j2 z NEEDS='x y'").findings


def test_dropping_a_dependency_that_was_never_read(lab):
    build = Build(lab, "all: a.out b.out\na.out:; burn 1.2 a >$@\nb.out: $(NEEDS); burn 1 b $(IN)")
    held = build.run("-j2 NEEDS=a.out")
    assert len(held.findings["unread-dependency"]["steps"]) == 2
    assert held.after("unread-dependency") == near(build.run("-j2").elapsed, 0.1)
    assert "unread-dependency" not in build.run("-j2 NEEDS=a.out IN='<a.out'").findings


def test_splitting_a_step(lab):
    build = Build(lab, "whole: first; burn 2 whole\nfirst:; burn 0.3\nx y: first; burn 1 $@")
    whole = build.run("-j2 whole")
    assert whole.findings["split"]["steps"] == ["burn 2 whole"]
    assert whole.after("split") == near(build.run("-j2 x y").elapsed, 0.1)


def test_a_what_if_covers_a_scripts_children(lab):
    build = Build(lab, "all:; sh probe.sh $(T)\n\tburn 0.5 rest",
                  probe="for name in a b c; do burn $1 $name; done")
    assert build.run("T=0.8").what_if("probe.sh=4x") == near(build.run("T=0.2").elapsed, 0.1)


def test_a_step_with_slack_gains_nothing(lab):
    build = Build(lab, "all: x y\nx:; sleep 2\ny:; burn $(T)")
    before = build.run("-j2 T=1.5")
    slack = {row["step"]: row.get("slack_ns") for row in before.scope["rows"]}
    assert slack["burn 1.5"] == pytest.approx(0.5 * SECOND, abs=0.15 * SECOND)
    assert before.what_if("burn=3x") == near(build.run("-j2 T=0.5").elapsed, 0.05)


def test_a_step_that_waits_ranks_first_and_is_blamed_by_diff(lab):
    build = Build(lab, "all:; T=$(T) sh fetch.sh\n\tburn 0.8", fetch="sleep $T; true")
    slow, quick = build.run("T=2"), build.run("T=0.5")
    assert slow.scope["findings"][0]["steps"] == ["script fetch.sh"]
    assert slow.what_if("fetch.sh=4x") == near(quick.elapsed, 0.1)
    (scope,) = json.loads(wplat("diff", "--json", "-s", "step", quick.path, slow.path).stdout)[
        "scopes"]
    assert scope["rows"][0]["step"] == "script fetch.sh"
    assert scope["rows"][0]["idle_change_ns"] == near(1.5 * SECOND, 0.1)
