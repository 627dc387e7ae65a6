# SPDX-License-Identifier: GPL-2.0-only
"""What each export holds, by known answers and as other programs read it."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

import invented
from released import V1
from support import ROOT, SECOND, WORKLOADS, totals, wplat
from viewers import flamegraph, pprof, speedscope

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def export(tmp_path):
    def export(recording, name, *args):
        assert wplat("export", "-i", recording, "-o", tmp_path / name, *args).stdout == ""
        return tmp_path / name
    return export


@pytest.fixture
def build(tmp_path):
    return invented.build(tmp_path / "build.data")


@pytest.fixture
def awkward(tmp_path):
    return invented.awkward(tmp_path / "awkward.data")


@pytest.fixture(scope="module", params=["module", "perf"])
def real(request, tmp_path_factory):
    if request.param == "module":
        return V1
    path = tmp_path_factory.mktemp("real") / "wplat.data"
    wplat("record", "--engine", "perf", "-g", "-o", path, "--", WORKLOADS / "play",
          "solo=serial:0.1", "fork=2", "[", "spin=parallel:0.1", "]", "join", "sleep=0.05")
    return path


def reported(path, weight):
    """The nanoseconds of each command, and of [idle]."""
    (scope,) = json.loads(wplat("report", "--json", "-i", path).stdout)["scopes"]
    idle = scope["idle_ns"] if weight == "wall" else 0
    return totals(scope, field=f"{weight}_ns") + Counter({"[idle]": idle})


def folded(path):
    pairs = (line.rsplit(" ", 1) for line in path.read_text("utf-8").splitlines())
    return [(stack.split(";"), int(count)) for stack, count in pairs]


def by_root(stacks):
    sums = Counter()
    for names, weight in stacks:
        sums[names[0]] += weight
    return +sums


def frames(path):
    """Each frame's name, figures and attributes."""
    area = ElementTree.parse(path).find(f"{SVG}svg[@id='frames']")
    return [(*frame.findtext(f"{SVG}title").split("\n"), frame.attrib) for frame in area]


def title(path):
    return ElementTree.parse(path).findtext(f"{SVG}text[@id='title']")


def top(path, *args):
    """The flat and cumulative values that pprof shows for each name."""
    text = pprof("-top", "-nodefraction=0", *args, path)
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+%  (.+)", text, re.MULTILINE)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def test_folded_by_wall_time(export, build):
    assert export(build, "a.folded").read_text() == (
        "[idle] 2000000\n"
        "cc;main;parse 2000000\n"
        "cc;main;read;vfs_read 1000000\n"
        "ld;[lost] 2000000\n"
        "ld;main;app+0x1000 2000000\n"
        "sh;[unsampled] 1000000\n")


@pytest.mark.parametrize("options, expected", [
    ("--weight cpu", {"cc": 12, "ld": 4, "sh": 2}),
    ("--parallelism 0-1", {"[idle]": 2, "ld": 4}),
    ("--comms sh,ld", {"ld": 4, "sh": 1}),
    ("--symbols vfs_read", {"cc": 1}),
    ("--dsos nothing", {}),
])
def test_weights_and_filters(export, build, options, expected):
    assert by_root(folded(export(build, "a.folded", *options.split()))) == {
        name: seconds * 10**6 for name, seconds in expected.items()}


def test_several_scopes_are_the_roots(export, tmp_path):
    both = invented.build(tmp_path / "both.data", scopes=2)
    assert by_root(folded(export(both, "a.folded"))) == {"ci": 10**7, "web": 10**6}
    assert export(both, "a.folded", "--scope", "web").read_text() == (
        "[idle] 250000\ncc;main;parse 750000\n")
    assert title(export(both, "a.svg")) == "2 scopes: 11.0 s of wall time"
    assert top(export(both, "a.pprof"), "-unit=ns", "-tagfocus=scope=web") == {
        "web": (0, SECOND), "[idle]": (SECOND / 4, SECOND / 4), "cc": (0, 0.75 * SECOND),
        "main": (0, 0.75 * SECOND), "parse": (0.75 * SECOND, 0.75 * SECOND)}


@pytest.mark.parametrize("weight", ["wall", "cpu"])
def test_folded_has_the_totals_of_the_report_in_each_viewer(export, real, weight):
    expected = reported(real, weight)
    path = export(real, "a.folded", "--weight", weight)
    total = (expected.total() + 500) // 1000
    (profile,) = speedscope(path)
    assert profile["total"] == total
    assert by_root(profile["stacks"]) == by_root(folded(path))
    assert by_root(folded(path)) == pytest.approx(
        {name: ns / 1000 for name, ns in expected.items()}, abs=1)
    assert f"<title>all ({total:,} us, 100%)</title>" in flamegraph(path)


@pytest.mark.parametrize("weight", ["wall", "cpu"])
def test_pprof_has_the_totals_of_the_report_in_each_viewer(export, real, weight):
    expected = reported(real, weight)
    path = export(real, "a.pb.gz", "--weight", weight)
    shown = top(path, "-unit=ns")
    assert {name: shown[name][1] for name in expected} == expected
    assert sum(flat for flat, _ in shown.values()) == expected.total()
    (profile,) = speedscope(path)
    assert (profile["unit"], profile["total"]) == ("nanoseconds", expected.total())
    assert by_root(profile["stacks"]) == expected


@pytest.mark.parametrize("weight", ["wall", "cpu"])
def test_svg_has_the_totals_of_the_report(export, real, weight):
    expected = reported(real, weight)
    (_, _, whole), *rest = frames(export(real, "a.svg", "--weight", weight))
    assert int(whole["data-ns"]) == expected.total()
    assert {name: int(at["data-ns"]) for name, _, at in rest if at["y"] == rest[0][2]["y"]} == {
        name: ns for name, ns in expected.items() if ns * 4000 >= expected.total()}


def test_pprof_holds_every_metric_and_label(export, build):
    path = export(build, "a.pb.gz")
    assert "Type: wall\nDuration: 10s, Total samples = 10s" in pprof("-top", path)
    assert top(path, "-sample_index=samples")["main"] == (0, 4)
    assert top(path, "-sample_index=cpu", "-unit=ns")["parse"] == (8 * SECOND, 8 * SECOND)
    assert top(path, "-unit=ns", "-tagfocus=parallelism=4")["main"] == (0, 3 * SECOND)
    assert set(top(path, "-unit=ns", "-tagfocus=comm=ld")) == {"ld", "main", "app+0x1000", "[lost]"}
    assert top(path, "-unit=ns", "-lines")["parse src/parse.c:42"] == (2 * SECOND, 2 * SECOND)
    assert re.search(r"2\.0s \(20\.00%\): 0\n", pprof("-tags", path))


def test_svg_tells_the_kinds_of_time_apart(export, build):
    path = export(build, "a.svg")
    assert title(path) == "ci: 10.0 s of wall time"
    assert [(name, figures, at["class"].split()[0], at["x"], at["y"])
            for name, figures, at in frames(path) if name not in ("ld", "[lost]", "main")] == [
        ("all", "10.0 s, 100.00%", "heading", "0.000%", "0"),
        ("[idle]", "2.00 s, 20.00%", "idle", "0.000%", "18"),
        ("cc", "3.00 s, 30.00%", "heading", "20.000%", "18"),
        ("parse", "2.00 s, 20.00%", "user", "20.000%", "54"),
        ("read", "1.00 s, 10.00%", "user", "40.000%", "54"),
        ("vfs_read", "1.00 s, 10.00%", "kernel", "40.000%", "72"),
        ("app+0x1000", "2.00 s, 20.00%", "user", "70.000%", "54"),
        ("sh", "1.00 s, 10.00%", "heading", "90.000%", "18"),
        ("[unsampled]", "1.00 s, 10.00%", "no-code", "90.000%", "36")]


def test_svg_is_self_contained(export, build):
    path = export(build, "a.svg")
    for tag, asset in (("script", "flame.js"), ("style", "flame.css")):
        assert ElementTree.parse(path).findtext(SVG + tag).strip() == (
            ROOT / "user/render/assets" / asset).read_text("utf-8").strip()
    assert not re.search(r"href=|src=|@import|url\((?!#)", path.read_text("utf-8"))


def test_svg_says_what_is_selected(export, build):
    assert title(export(build, "a.svg", "--weight=cpu", "-c", "ld")) == (
        "ci: 4.00 s of CPU time selected")
    empty = export(build, "a.svg", "-c", "nothing")
    assert not frames(empty)
    assert "There is no time to show." in empty.read_text("utf-8")


def test_awkward_names_in_folded(export, awkward):
    path = export(awkward, "a.folded")
    expected = sorted(([name, "main", name], 1000) for _, _, name in invented.AWKWARD)
    assert sorted(folded(path)) == expected
    assert sorted(map(tuple, speedscope(path)[0]["stacks"])) == expected
    assert f"<title>all ({len(expected)},000 us, 100%)</title>" in flamegraph(path)


def test_awkward_names_in_svg(export, awkward):
    path = export(awkward, "a.svg")
    names = [name for _, name, _ in invented.AWKWARD]
    assert title(path).startswith("".join(names))
    assert Counter(name for name, _, _ in frames(path)) == Counter(
        ["all", *names, *names, *["main"] * len(names)])


def test_awkward_names_in_pprof(export, awkward):
    path = export(awkward, "a.pb.gz")
    names = [name for _, name, _ in invented.AWKWARD]
    assert top(path, "-unit=ns") == {"main": (0, len(names) * 10**6)} | dict.fromkeys(
        names, (10**6, 10**6))
    assert sorted(stack for stack, _ in speedscope(path)[0]["stacks"]) == sorted(
        [name, "main", name] for name in names)


def test_a_recording_with_no_switches_has_only_cpu_time(export, tmp_path):
    recording = invented.Recording(weights="cpu")
    recording.scope(b"old", SECOND, SECOND)
    recording.thread(b"cc", 0, SECOND, [invented.Sample(1, [invented.Call(b"main")])])
    path = recording.write(tmp_path / "cpu.data")
    assert export(path, "a.folded").read_text() == "cc;main 1000000\n"
    assert title(export(path, "a.svg")) == "old: 1.00 s of CPU time"
    assert "\nsamples/count cpu/nanoseconds[dflt]\n" in pprof("-raw", export(path, "a.pprof"))
    for verb in ("export", "script"):
        done = wplat(verb, path, "--weight", "wall", status=1, cwd=tmp_path)
        assert re.search(r"has no wall time\n  .*use --weight cpu", done.stderr)
