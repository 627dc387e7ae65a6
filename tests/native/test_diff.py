# SPDX-License-Identifier: GPL-2.0-only
"""wplat diff, on invented recordings and on a real build."""

import json
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import invented
from invented import Call, Recording, Sample
from released import V1
from support import ROOT, SECOND, WORKLOADS, report, totals, wplat

SVG = "{http://www.w3.org/2000/svg}"


def write(path, idle, threads, **info):
    """Each thread is a command, its one function, and its wall and CPU seconds."""
    recording = Recording(**info)
    recording.scope(b"ci", (idle + sum(thread[2] for thread in threads)) * SECOND, idle * SECOND)
    for comm, function, wall, cpu in threads:
        recording.thread(comm, wall * SECOND, cpu * SECOND,
                         [Sample(1000, [Call(b"main"), Call(function)])])
    recording.write(path)


@pytest.fixture
def folder(tmp_path):
    """Twenty seconds become sixteen, for one more second of CPU time."""
    write(tmp_path / "wplat.data.old", 2,
          [(b"cc", b"parse", 8, 32), (b"xz", b"match", 8, 8), (b"strip", b"copy", 2, 2)],
          kernel="6.1", cpus="4", date="1", memory="1000")
    write(tmp_path / "wplat.data", 3,
          [(b"cc", b"parse", 8, 32), (b"xz", b"match", 3, 9), (b"sign", b"hash", 2, 2)],
          kernel="6.12", cpus="4", date="2", memory="1001")
    return tmp_path


def diff(folder, *args):
    return json.loads(wplat("diff", "--json", *args, cwd=folder).stdout)


def changes(scope, key="comm"):
    return {row[key]: row["wall_change_ns"] / SECOND for row in scope["rows"]}


def test_the_table(folder):
    done = wplat("diff", cwd=folder)
    assert done.stdout == """\
ci: 4.00 s faster (-20.0%)
  elapsed    20.0 s -> 16.0 s
  CPU        42.0 s -> 43.0 s (+2.4%)

   Change    Before     After  CPU change   Parallelism  Command
  -5.00 s    8.00 s    3.00 s     +1.00 s    1.0 -> 3.0  xz
  -2.00 s    2.00 s       0 s     -2.00 s          gone  strip
  +2.00 s       0 s    2.00 s     +2.00 s           new  sign
  +1.00 s    2.00 s    3.00 s                            [idle]
      0 s    8.00 s    8.00 s         0 s    4.0 -> 4.0  [1 smaller change]
  -4.00 s    20.0 s    16.0 s     +1.00 s    2.1 -> 2.7  [total]

More CPU time, less waiting: the whole took 1.00 s more CPU time, and 4.00 s less on the clock.
A CPU profile would call that a regression.
"""
    assert done.stderr == "wplat: warning: the recordings differ in kernel: 6.1, then 6.12\n"
    assert "Less CPU time, more waiting" in \
        wplat("diff", "wplat.data", "wplat.data.old", cwd=folder).stdout


def test_json_keys_filters_and_limits(folder):
    whole = diff(folder)
    (scope,) = whole["scopes"]
    assert whole["differences"] == [{"key": "kernel", "before": "6.1", "after": "6.12"}]
    assert changes(scope) == {"xz": -5, "strip": -2, "sign": 2, "cc": 0}
    assert (scope["elapsed_change_ns"], scope["idle_change_ns"]) == (-4 * SECOND, SECOND)
    assert (scope["before"]["elapsed_ns"], scope["after"]["cpu_ns"]) == (20 * SECOND, 43 * SECOND)
    assert changes(diff(folder, "-s", "sym", "-c", "xz,sign")["scopes"][0], "sym") == \
        {"match": -5, "hash": 2}
    (scope,) = diff(folder, "--percent-limit", 15)["scopes"]
    assert changes(scope) == {"xz": -5} and scope["omitted"]["after"]["wall_ns"] == 10 * SECOND


@pytest.mark.parametrize("limit, status", [("24.9%", 3), ("25%", 0), ("0%", 3), ("150%", 0),
                                           ("3.9s", 3), ("4s", 0)])
def test_fail_over(folder, limit, status):
    done = wplat("diff", "wplat.data", "wplat.data.old", "--fail-over", limit, cwd=folder,
                 status=status)
    assert ("over the limit" in done.stderr) == bool(status) and "4.00 s slower" in done.stdout
    wplat("diff", "--fail-over", limit, cwd=folder)


def test_a_recording_that_was_cut_short_cannot_pass(folder):
    whole = V1.read_bytes()
    (folder / "cut").write_bytes(whole[:-1])
    wplat("diff", "cut", "cut", cwd=folder)
    assert "needs whole recordings" in \
        wplat("diff", "cut", "cut", "--fail-over", "5%", cwd=folder, status=1).stderr


def test_scopes_are_paired_by_name(folder):
    invented.build(folder / "two", scopes=2)
    done = wplat("diff", "--json", "wplat.data", "two", cwd=folder)
    assert [scope["name"] for scope in json.loads(done.stdout)["scopes"]] == ["ci"]
    assert "only two has the scope 'web'" in done.stderr
    assert "--scope" in wplat("diff", "wplat.data", "two", "-o", "x", cwd=folder, status=1).stderr
    assert len(diff(folder, "two", "two")["scopes"]) == 2


def frames_of(text):
    return [(*frame.find(SVG + "title").text.split("\n"), frame.get("class"),
             int(frame.get("data-ns")))
            for frame in ElementTree.fromstring(text).iterfind(f".//{SVG}svg[@data-ns]")]


def test_the_flame_graph_shows_what_is_gone_and_what_is_new(folder):
    wplat("diff", "--svg", "out.svg", cwd=folder)
    frames = {name: rest for name, *rest in frames_of((folder / "out.svg").read_text())}
    assert frames["all"] == ["20.0 s to 16.0 s, -4.00 s", "less2", 18 * SECOND]
    assert frames["match"] == ["8.00 s to 3.00 s, -5.00 s", "less3", 5.5 * SECOND]
    assert [frames[name][1] for name in ("copy", "hash", "parse", "[idle]")] == \
        ["less4", "more4", "same", "more2"]
    by_cpu = frames_of(wplat("diff", "--svg", "-", "--weight", "cpu", cwd=folder).stdout)
    assert ("match", "8.00 s to 9.00 s, +1.00 s", "more1", 8.5 * SECOND) in by_cpu


def test_names_stay_text(folder):
    invented.awkward(folder / "odd")
    shown = {name for _, name, _ in invented.AWKWARD}
    for order in (("odd", "wplat.data"), ("wplat.data", "odd")):
        assert shown <= set(changes(diff(folder, *order, "-s", "sym")["scopes"][0], "sym"))
    text = wplat("diff", "odd", "odd", "--percent-limit", 0, "-s", "step,sym", cwd=folder).stdout
    assert "\x1b" not in text and all(name in text for name in shown)
    assert shown <= {frame[0] for frame in
                     frames_of(wplat("diff", "odd", "odd", "-o", "-", cwd=folder).stdout)}


@pytest.mark.parametrize("args, status, message", [
    ("a b c", 2, "'c' is a third"),
    ("-s pid", 2, "pid means nothing"),
    ("--fail-over 5", 2, "5% or 2s"),
    ("--fail-over -5%", 2, "5% or 2s"),
    ("--weight cpu", 2, "needs --svg"),
    ("none", 1, "cannot read none"),
    ("--svg wplat.data", 1, "is being read"),
    ("--svg wplat.data.old", 1, "is being read"),
])
def test_mistakes(folder, args, status, message):
    assert message in wplat("diff", *args.split(), cwd=folder, status=status).stderr


def test_a_wait_for_a_cpu_is_pointed_out(tmp_path):
    """The second run shares one CPU with a rival, and has the lower priority."""
    play, pin = WORKLOADS / "play", ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    record = ("record", "--engine", "perf", "--")
    wplat(*record, "true", cwd=tmp_path)
    with subprocess.Popen([*pin, play, "spin=rival:60"]) as rival:
        try:
            wplat(*record, *pin, "nice", "-n", 5, play, "spin=job:0.6", cwd=tmp_path)
        finally:
            rival.kill()
    done = wplat("diff", "--json", cwd=tmp_path)
    (scope,) = json.loads(done.stdout)["scopes"]
    assert scope["runnable_change_ns"] > 0.5 * scope["elapsed_change_ns"] > 0
    assert "waiting for a CPU" in done.stderr


def test_a_real_build_in_two_folders_with_xz_and_then_xz_t2(tmp_path):
    """Whether two threads gain anything depends on the host, so each side is held to its report."""
    reports = []
    for name, threads in (("first", ""), ("second", "-T2")):
        shutil.copytree(ROOT / "tests/demo/project", tmp_path / name)
        (tmp_path / name / "Makefile").write_text(f"""
all: app; t=$$(mktemp -p $(CURDIR)); cat app app >$$t; xz {threads} --block-size=800K $$t
app: $(patsubst %.c,%.o,$(wildcard *.c)); $(CC) -static -o $@ $^ -lm
%.o: %.c; $(CC) -c $(CURDIR)/$<
""")
        path = tmp_path / f"{name}.data"
        wplat("record", "--engine", "perf", "-o", path, "--", "make", "-sj2", cwd=tmp_path / name)
        reports += report(path, "-s", "step", engine="perf")["scopes"]
    whole = diff(tmp_path, "first.data", "second.data", "-s", "step")
    (scope,) = whole["scopes"]
    assert whole["differences"] == []
    assert scope["elapsed_change_ns"] == reports[1]["elapsed_ns"] - reports[0]["elapsed_ns"]
    assert sum(row["wall_change_ns"] for row in scope["rows"]) + scope["idle_change_ns"] == \
        pytest.approx(scope["elapsed_change_ns"], abs=1e-5 * reports[0]["elapsed_ns"])
    (xz,) = (row for row in scope["rows"] if row["step"].startswith("xz -"))
    assert "-T2" in xz["step"] and "-T2" not in xz["step_before"]
    assert xz["wall_change_ns"] == \
        totals(reports[1], "step")[xz["step"]] - totals(reports[0], "step")[xz["step_before"]]
    (link,) = (row for row in scope["rows"] if row["step"] == "link app")
    assert link["before"]["wall_ns"] and link["after"]["wall_ns"]
