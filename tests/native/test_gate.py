# SPDX-License-Identifier: GPL-2.0-only
"""wplat diff --before ... --after ..., on made-up builds with seeded noise."""

import json
import math
import os
import random
import re
import subprocess
from statistics import mean, variance
from xml.etree import ElementTree

import pytest

import invented
from noisy_builds import STEPS, Noise, Serial, Trial, gate, write_side
from released import V1, V1_BUILDS
from support import ROOT, SECOND, WPLAT, wplat

BUILD = {"cc -c a.c": 4, "cc -c b.c": 3, "cc -c c.c": 2, "ld -o app": 1}
WOBBLE = [1, 1.02, 0.98, 1.01, 0.99]
LIMIT = ("--fail-over", "5%")


def alone(*seconds):
    return [{"cc -c a.c": each} for each in seconds]


def wobbling(steps):
    """Five runs, in which no two of the first five steps are slow together."""
    return [{line: steps[line] * WOBBLE[(run + i) % 5] for i, line in enumerate(steps)}
            for run in range(5)]


def sides(folder, before, after):
    return ("--before", *(path.name for path in write_side(folder, "old", before)),
            "--after", *(path.name for path in write_side(folder, "new", after)))


def verdicts(scope):
    return {row["step"]: row["verdict"] for row in scope["rows"] if row["verdict"] != "noise"}


@pytest.mark.parametrize("noise", [Noise(of_step=0.1), Noise(of_run=0.1), Noise(0.1, 0.1)],
                         ids=["step", "run", "both"])
def test_seeded_trials_with_five_runs_a_side(tmp_path, noise):
    """make bench PARTS=gate_trials has more of them, and other kinds."""
    assert Trial(noise).percent_failed(tmp_path, range(200)) <= 5
    assert Trial(noise, growth=0.25).percent_failed(tmp_path, range(200, 300)) >= 90


def test_the_table(tmp_path):
    typed = sides(tmp_path, wobbling(BUILD), wobbling({**BUILD, "ld -o app": 3, "cc -c c.c": 1.5}))
    done = wplat("diff", *typed, *LIMIT, cwd=tmp_path, status=3)
    assert done.stdout == """\
make: 1.50 s slower (+15.0%, between +14.2% and +15.8%)
  elapsed    10.0 s -> 11.5 s, from 5 runs before and 5 after
  CPU        10.0 s -> 11.5 s (+15.0%)

   Change              Interval    Before     After  CPU change  Verdict  Step
  +2.00 s    +1.91 s to +2.09 s    1.00 s    3.00 s     +2.00 s  slower   link app
  -500 ms    -573 ms to -427 ms    2.00 s    1.50 s     -500 ms  faster   compile c.c
      0 s                          7.00 s    7.00 s                       [2 others]

Fail: it is 1.50 s slower, which is over the limit of 5%.
What has grown most is link app, by 2.00 s (+200.0%).
"""
    assert done.stderr == "wplat: make is 1.50 s slower (+15.0%), which is over the limit of 5%\n"
    for limit, status in ("14%", 3), ("16%", 0), ("1.4s", 3), ("1.6s", 0):
        wplat("diff", *typed, "--fail-over", limit, cwd=tmp_path, status=status)
    assert "Fail" not in wplat("diff", *typed, cwd=tmp_path).stdout


def tail_of_t(t, freedom):
    """By the midpoint rule, after t = sqrt(freedom) * tan(angle)."""
    def area(start):
        width = (math.pi / 2 - start) / 999
        return width * sum(math.cos(start + (i + 0.5) * width) ** (freedom - 1) for i in range(999))
    return area(math.atan(t / math.sqrt(freedom))) / (2 * area(0))


@pytest.mark.parametrize("counts", [(1, 2), (2, 2), (5, 1), (5, 5), (30, 30)])
def test_an_interval_is_students(tmp_path, counts):
    before, after = ([base + i % 4 / 10 for i in range(count)]
                     for base, count in zip((10, 11), counts))
    scope = gate(tmp_path, alone(*before), alone(*after))
    freedom = sum(counts) - 2
    pooled = sum(variance(side) * (len(side) - 1) for side in (before, after) if side[1:]) / freedom
    error = SECOND * math.sqrt(pooled / counts[0] + pooled / counts[1])
    in_three = gate(tmp_path, *([dict.fromkeys("abc", each / 3) for each in side]
                                for side in (before, after)))
    assert (scope["confidence_percent"], in_three["confidence_percent"]) == (92, 95)
    for change, tail in (scope, 0.04), (scope["rows"][0], 0.01), (in_three, 0.025):
        assert change["elapsed_change_ns"] == pytest.approx(SECOND * (mean(after) - mean(before)))
        for margin in (change["high_ns"] - change["elapsed_change_ns"],
                       change["elapsed_change_ns"] - change["low_ns"]):
            assert tail_of_t(margin / error, freedom) == pytest.approx(tail, rel=1e-4)


def test_a_thousand_steps_raise_no_alarm_and_hide_none(tmp_path):
    steps = {"ld -o app": 100} | {f"cc -c {i}.c": 0.3 for i in range(1000)}
    noise, chance = Noise(of_step=0.1), random.Random(1)
    scope = gate(tmp_path, noise.runs(steps, 5, chance),
                 noise.runs({**steps, "ld -o app": 150}, 5, chance), *LIMIT)
    assert verdicts(scope) == {"link app": "slower"} and len(scope["rows"]) == 1001


def test_noise_that_a_whole_run_shares_is_taken_out_of_a_step(tmp_path):
    def runs(steps):
        return [{line: seconds * slowdown for line, seconds in run.items()}
                for run, slowdown in zip(wobbling(steps), (0.8, 1.2, 1, 0.9, 1.1))]

    scope = gate(tmp_path, runs(BUILD), runs({**BUILD, "cc -c a.c": 5}), *LIMIT)
    assert scope["low_ns"] < 0 and scope["gate"]["outcome"] == "fail"
    assert verdicts(scope) == {"compile a.c": "slower"} and scope["rows"][0]["adjusted"]
    assert scope["rows"][0]["low_ns"] < SECOND < scope["rows"][0]["high_ns"]


def test_a_change_in_every_step_is_not_taken_for_noise(tmp_path):
    noise, chance = Noise(0.01, 0.05), random.Random(1)
    scope = gate(tmp_path, noise.runs(BUILD, 5, chance),
                 noise.runs({line: 1.5 * s for line, s in BUILD.items()}, 5, chance), *LIMIT)
    assert scope["gate"]["outcome"] == "fail"
    assert [row["verdict"] for row in scope["rows"]] == ["slower"] * 4
    faster = {line: s if line == "cc -c a.c" else s / 2 for line, s in BUILD.items()}
    scope = gate(tmp_path, noise.runs(BUILD, 5, chance), noise.runs(faster, 5, chance), *LIMIT)
    assert "compile a.c" not in verdicts(scope) and scope["gate"]["outcome"] == "pass"


def test_work_that_has_moved_passes(tmp_path):
    scope = gate(tmp_path, wobbling(BUILD), wobbling({**BUILD, "cc -c a.c": 2, "ld -o app": 3}),
                 *LIMIT)
    assert verdicts(scope) == {"compile a.c": "faster", "link app": "slower"}
    assert scope["gate"]["outcome"] == "pass"


def test_an_outlier_neither_fails_a_build_nor_hides_a_change(tmp_path):
    scope = gate(tmp_path, alone(10, 10.1, 9.9, 10, 10), alone(10, 10.1, 40, 9.9, 10), *LIMIT)
    assert (scope["gate"]["outcome"], scope["outliers"]) == ("pass", [str(tmp_path / "new3.data")])
    typed = sides(tmp_path, alone(10, 40, 9.9, 10.1, 10), alone(12, 12.1, 11.9, 12, 12))
    assert "far from the other runs: old2.data (40.0 s)." in \
        wplat("diff", *typed, *LIMIT, cwd=tmp_path, status=3).stdout
    # Two slow runs in five are no accident, and three runs are too few to drop one.
    for after in alone(10, 40, 10.1, 40, 10), alone(10, 40, 10.1):
        assert gate(tmp_path, alone(10, 10.1, 9.9), after, *LIMIT)["gate"]["outcome"] == "doubtful"


def test_one_run_on_a_side(tmp_path):
    usual = alone(10, 11, 9, 10.5, 9.5)
    assert gate(tmp_path, usual, alone(11), *LIMIT)["gate"]["outcome"] == "doubtful"
    assert gate(tmp_path, usual, alone(14), *LIMIT)["gate"]["outcome"] == "fail"
    assert gate(tmp_path, alone(7), usual, *LIMIT)["gate"]["outcome"] == "fail"
    scope = gate(tmp_path, alone(10), alone(30), *LIMIT)
    assert scope["low_ns"] is scope["rows"][0]["high_ns"] is None
    assert scope["gate"] == {"outcome": "doubtful", "more_runs": {"before": 4, "after": 4}}
    assert "nothing can fail" in \
        wplat("diff", *sides(tmp_path, alone(10), alone(30)), *LIMIT, cwd=tmp_path).stderr


@pytest.mark.parametrize("growth, outcome", [(1, "fail"), (0, "pass")])
def test_the_runs_that_it_asks_for_settle_the_doubt(tmp_path, growth, outcome):
    """Each added run keeps the mean and the spread."""
    def runs(middle, count):
        return alone(*[middle + 1, middle - 1] * (count // 2), *[middle] * (count % 2))

    doubt = gate(tmp_path, runs(10, 5), runs(10 + growth, 3), *LIMIT)["gate"]
    needed = 5 + doubt["more_runs"]["before"]
    assert doubt["outcome"] == "doubtful" and needed == 3 + doubt["more_runs"]["after"]
    assert f"About {needed - 5} more runs before and {needed - 3} after would settle it." in wplat(
        "diff", *sides(tmp_path, runs(10, 5), runs(10 + growth, 3)), *LIMIT, cwd=tmp_path).stdout
    assert [gate(tmp_path, runs(10, count), runs(10 + growth, count), *LIMIT)["gate"]["outcome"]
            for count in (needed // 3, needed)] == ["doubtful", outcome]
    at_the_limit = runs(10.501 if growth else 10.499, 5)
    assert gate(tmp_path, runs(10, 5), at_the_limit, *LIMIT)["gate"]["more_runs"] is None


def test_steps_are_followed_through_folders_temporaries_and_options(tmp_path):
    def build(run, *others):
        return {f"cc -c /ci/job{run}/src/a.c": 1, f"cc -c /tmp/ccAb{run}xYz.s": 2,
                f"ld -o cmTC_{run}a2b3": 1, f"ld -o cmTC_{run}c4d5": 2, **dict.fromkeys(others, 4)}

    scope = gate(tmp_path, [build(run, "xz a.tar", "cc -c x.c -o a.o", "strip") for run in (1, 2)],
                 [build(run, "xz -T2 a.tar", "cc -c x.c -o a.o", "cc -c x.c -o b.o", "sign")
                  for run in (3, 4, 5)])
    assert {(row["step"], row.get("step_before"), row["before"]["elapsed_ns"] / SECOND,
             row["after"]["elapsed_ns"] / SECOND) for row in scope["rows"]} == {
        ("compile /ci/job5/src/a.c", None, 1, 1), ("compile /tmp/ccAb5xYz.s", None, 2, 2),
        ("link *", None, 3, 3), ("xz -T2 a.tar", "xz a.tar", 4, 4), ("compile x.c", None, 4, 8),
        ("strip", None, 4, 0), ("sign", None, 0, 4)}
    pair = json.loads(wplat("diff", "old1.data", "new1.data", "-s", "step", "--json",
                            cwd=tmp_path).stdout)
    assert [(row["step"], row["wall_change_ns"]) for row in pair["scopes"][0]["rows"]
            if "x.c" in row["step"]] == [("compile x.c", 4 * SECOND)]


@pytest.mark.parametrize("options", ["-s step", "-s comm,sym", "-s parallelism", "-s dso -c cc1"])
def test_the_rows_are_those_of_two_recordings(options):
    def rows(*paths):
        done = wplat("diff", *paths, "--scope", "build", "--json", *options.split())
        return json.loads(done.stdout)["scopes"][0]["rows"]

    def names(row):
        return tuple(row[key] for key in options.split()[1].split(","))

    old, new = V1_BUILDS.values()
    expected = {names(row): (row["wall_change_ns"] + row.get("idle_change_ns", 0),
                             row["cpu_change_ns"]) for row in rows(old, new)}
    assert expected and expected == {
        names(row): (row["elapsed_change_ns"], row["cpu_change_ns"])
        for row in rows("--before", old, "--after", new) if names(row)[0] not in ("[idle]", 0)}


def test_idle_time_scopes_and_differences(tmp_path):
    for i, wobble in enumerate(WOBBLE):
        Serial(BUILD, wobble, "make", host="a").write(tmp_path / f"old{i}")
        Serial(BUILD, 3 * wobble, "ninja", host="ab"[i == 3]).write(tmp_path / f"new{i}")
        invented.build(tmp_path / f"two{i}", scopes=1 + i % 2)
    old, new, two = ([f"{name}{i}" for i in range(5)] for name in ("old", "new", "two"))
    done = wplat("diff", "--after", *new, *LIMIT, "--before", *old, cwd=tmp_path, status=3)
    assert "grown most is [idle], by 2.00 s" in done.stdout and done.stdout.startswith("ninja: ")
    assert "differ in host: a in old0, then b in new3" in done.stderr
    done = wplat("diff", "--before", *two[:2], "--after", *two[2:], "--json", cwd=tmp_path)
    assert [(scope["name"], scope["after"]["runs"])
            for scope in json.loads(done.stdout)["scopes"]] == [("ci", 3), ("web", 1)]
    assert "only --after has the scope 'web'" in \
        wplat("diff", "--before", "two0", "--after", "two1", cwd=tmp_path).stderr
    assert "no scope in common" in \
        wplat("diff", "--before", *old, "--after", "two1", cwd=tmp_path, status=1).stderr


def test_a_wait_for_a_cpu_is_not_the_builds_fault(tmp_path):
    def compare(later, ready, status):
        for i, wobble in enumerate(WOBBLE):
            Serial(BUILD, 20 * wobble, ready=20 * wobble).write(tmp_path / f"old{i}")
            Serial(later, ready * wobble, ready=ready * wobble).write(tmp_path / f"new{i}")
        return wplat("diff", "--before", *tmp_path.glob("old*"), "--after", *tmp_path.glob("new*"),
                     *LIMIT, status=status).stdout

    assert "over the limit of 5% only by waiting for a CPU" in compare(BUILD, 30, 0)
    more_work = compare({**BUILD, "ld -o app": 6}, 30, 3)
    assert "grown most is link app" in more_work and "waiting for a CPU" not in more_work


def rendered(markdown):
    """By GitHub's own renderer, which is told to let any HTML through."""
    html = subprocess.check_output(
        ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"],
        input=markdown, text=True)
    return ElementTree.fromstring(f"<body>{html}</body>")


def test_names_stay_text_in_markdown_and_on_a_terminal(tmp_path):
    names = {name.encode(): name for name in (
        "a|b", "`", "``x` y", "<img src=x>", "[a](http://b)", "@all #1 www.a.com", "**b**~~",
        "&lt;", "end\\", " a ", "| x |")}
    names |= {b"a\\|b": "a\\x5c|b", b"\n# h\xff\x1b": r"\x0a# h\xff\x1b",
              "é".encode() * 99: "é" * 80 + "..."}
    for name, seconds in ("a", 1), ("b", 1.01), ("<c>`", 2):
        recording = invented.Recording(host=f"<b>{name}")
        recording.scope(b"<i>`\n", int(len(names) * seconds * SECOND), 0)
        for text in names:
            recording.thread(b"x", int(seconds * SECOND), SECOND,
                             [invented.Sample(1, [invented.Call(text)])])
        recording.write(tmp_path / name)
    typed = ("diff", "--before", "a", "b", "--after", "<c>`", "-s", "sym,comm", *LIMIT)
    page = rendered(wplat(*typed, "--markdown", cwd=tmp_path, status=3).stdout)
    assert {element.tag for element in page.iter()} == \
        set("body h3 p strong code table thead tbody tr th td ul li".split())
    rows = page.findall("table/tbody/tr")[:-2]
    assert sorted(row.find("td/code").text for row in rows) == sorted(names.values())
    assert {(row[1][0].text, row[4].text) for row in rows} == {("x", "+995 ms")}
    assert page.find("h3/code").text == r"<i>`\x0a" and page[-1][1].text == "<b>a"
    text = wplat(*typed, cwd=tmp_path, status=3)
    assert not re.search("[\x1b\udcff]|^# h", text.stdout + text.stderr, re.MULTILINE)


def test_markdown_stays_short(tmp_path):
    typed = sides(tmp_path, wobbling(STEPS), wobbling({line: 9 * s for line, s in STEPS.items()}))
    page = rendered(wplat("diff", *typed, "--markdown", cwd=tmp_path).stdout)
    assert ["".join(row[0].itertext()) for row in page.findall("table/tbody/tr")][14:] == \
        ["compile 15.c", "[25 others]", "Elapsed time", "CPU time"]


def test_the_recipe_for_ci(tmp_path):
    """Its `wplat record` is replaced by one that hands out made-up runs."""
    page = (ROOT / "docs/diff.md").read_text()
    script = re.search(r"## In CI.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "wplat").write_text(f"""#!/bin/sh
[ "$1" = record ] || exec {WPLAT} "$@"
mv "$(ls *.data | head -1)" "$3"
""")
    (tmp_path / "wplat").chmod(0o755)
    for side, steps in ("old", BUILD), ("new", {**BUILD, "ld -o app": 3}):
        (tmp_path / side).mkdir()
        (tmp_path / side / "Makefile").write_text("all clean:;\n")
        write_side(tmp_path / side, "run", wobbling(steps))
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True,
                          env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert done.returncode == 3, done.stderr
    assert "grown most is `link app`" in (tmp_path / "wplat.md").read_text()


@pytest.mark.parametrize("args, status, message", [
    ("--before a b", 2, "--before needs --after"),
    ("--after a", 2, "--after needs --before"),
    ("--before --after a", 2, "--before takes recordings"),
    ("--before a ./a --after b", 2, "./a twice"),
    ("c --before a --after b", 2, "'c' is on neither side"),
    ("--before a --after b --json --markdown", 2, "cannot share"),
    ("--before a --after b --svg x", 2, "draws two recordings"),
    ("--before a --after b -s tid", 2, "tid means nothing"),
    ("a b --markdown", 2, "needs --before and --after"),
    ("--before a --after b none", 1, "cannot read none"),
    ("--before a --after b cut --fail-over 5%", 1, "and cut is not"),
])
def test_mistakes(tmp_path, args, status, message):
    for name, size in ("a", None), ("b", None), ("cut", -1):
        (tmp_path / name).write_bytes(V1.read_bytes()[:size])
    assert message in wplat("diff", *args.split(), cwd=tmp_path, status=status).stderr
