# SPDX-License-Identifier: GPL-2.0-only
"""For any recording, filter and keys, every verb gives the same totals, and time is conserved."""

import gzip
import json
import random
import re
from collections import Counter

import pytest

import invented
from released import V1, V1_BUILDS, V1_FULL, V1_LOSSY
from service_story import random_service
from simulated import LONG_GAP, TICK, Simulated
from story import MS
from support import SECOND, WORKLOADS, Played, totals, wplat

SEEDS = range(24)
REAL = {"v1": (V1,), "full": (V1_FULL,), "lossy": (V1_LOSSY,),
        **{engine: (path, "--scope", "build") for engine, path in V1_BUILDS.items()}}
# Every key that the help lists, so that a new one is tried too.
KEYS = re.search(r"the keys are (.*)", wplat("report", "-s", "?", status=2).stderr)[1].split(", ")
WAIT_KEYS = re.search(r"the keys are (.*)",
                      wplat("waits", "-s", "?", status=2).stderr)[1].split(", ")


def scope(verb, *args):
    (only,) = json.loads(wplat(verb, "--json", "-i", *args).stdout)["scopes"]
    return only


def sums(rows):
    return [sum(row[field] for row in rows) for field in ("wall_ns", "cpu_ns", "samples")]


def fields(data):
    """Those of a protocol buffer, as pairs of a number and a value."""
    stream = iter(data)
    while tag := varint(stream):
        value = varint(stream)
        yield tag >> 3, bytes(next(stream) for _ in range(value)) if tag & 7 else value


def varint(stream):
    value = 0
    for place, byte in enumerate(stream):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            break
    return value


def pprof_sums(folder, *args):
    wplat("export", "-o", folder / "out.pprof", "-i", *args)
    samples = cpu = wall = 0
    for number, sample in fields(gzip.decompress((folder / "out.pprof").read_bytes())):
        if number == 2:
            values = iter(dict(fields(sample))[2])
            samples, cpu, wall = (total + varint(values) for total in (samples, cpu, wall))
    return [wall, cpu, samples]


def exported(form, *args):
    return wplat("export", "--format", form, "-o", "-", "-i", *args).stdout


def random_filter(rng, source):
    whole = scope("report", *source, "-s", "comm,step,sym")
    row = rng.choice(whole["rows"])
    start, end = sorted(rng.sample(range(whole["elapsed_ns"] // 1000), 2))
    choices = [("--time", f"{start}us,{end}us"), ("--comms", row["comm"]), ("--step", row["step"]),
               ("--symbols", row["sym"]), ("--parallelism", rng.choice(["1", "0-1", "2-"]))]
    odds = [0.7, 0.2, 0.2, 0.15, 0.2]
    return [word for choice, p in zip(choices, odds) if rng.random() < p for word in choice]


@pytest.mark.parametrize("case", [*SEEDS, *(f"{name}-{i}" for name in REAL for i in range(2))])
def test_every_verb_and_export_gives_the_same_totals(tmp_path, case):
    rng = random.Random(case)
    source = ((Simulated(case, tmp_path / "data").path,) if case in SEEDS
              else REAL[case.split("-")[0]])
    typed = random_filter(rng, source)
    args = (*source, *typed)
    report = scope("report", *args)
    wall, cpu, samples = expected = sums(report["rows"])
    unplaced = totals(report)["[unplaced]"]
    has_idle = not {"--comms", "--step", "--symbols", "1", "2-"} & set(typed)
    idle = report.get("stretch", report)["idle_ns"] * has_idle

    for _ in range(3):
        keys = ",".join(rng.sample([key for key in KEYS if key != "time"], rng.randint(1, 4)))
        tree = rng.choice([[], ["-g"]] + [["--children"]] * ("--symbols" not in typed))
        assert sums(scope("report", *args, "-s", keys, *tree)["rows"]) == expected, keys
    if typed[:1] == ["--time"] and len(typed) == 2:
        timed = scope("report", *args, "-s", "time", "--time-quantum", "5ms")
        assert sums(timed["rows"])[::2] == [pytest.approx(wall, abs=1000), samples]
    assert sum(totals(scope("report", *args, "--tree"), "pid").values()) == wall - unplaced
    assert pprof_sums(tmp_path, *args) == [wall + idle, cpu, samples]
    folded = sum(int(line.split()[-1]) for line in exported("folded", *args).splitlines())
    assert folded == (wall + idle + 500) // 1000
    frames = re.findall(r'data-ns="(\d+)"', exported("svg", *args, "--weight", "cpu"))
    assert int(frames[0] if frames else 0) == cpu
    bars = [event["args"] for event in json.loads(exported("trace", *args))["traceEvents"]
            if "exit" in event["args"]]
    assert sum(bar["wall_ns"] for bar in bars) == wall - unplaced
    listed = wplat("script", "--weight", "wall", "-i", *args).stdout
    assert sum(map(int, re.findall(r"(\d+) wall-clock: $", listed, re.MULTILINE))) == wall
    changes = scope("diff", source[0], *args)["rows"]
    assert sum(row["after"]["wall_ns"] for row in changes) == wall
    if has_idle:
        assert sum(totals(scope("waits", *args)).values()) == idle


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stretch_holds_its_own_length(tmp_path, seed):
    made, rng = Simulated(seed, tmp_path / "data"), random.Random(seed)
    for _ in range(4):
        start, end = sorted(rng.sample(range(made.length + 1), 2))
        args = (made.path, "--time", f"{start * TICK}ns,{end * TICK}ns")
        report = scope("report", *args, "-s", "pid")
        stretch, wall = report["stretch"], totals(report, "pid")
        assert stretch["elapsed_ns"] == (end - start) * TICK == wall.total() + stretch["idle_ns"]
        assert wall[0] == stretch["unplaced_ns"]
        assert report["elapsed_ns"] == made.length * TICK
        for thread in made.threads:
            inside = [tick for tick in thread.ticks if start <= tick < end]
            if end <= thread.ticks[0] or start > thread.ticks[-1] or made.off_cpu and not inside:
                assert wall[thread.pid] == 0
        if made.gap_before(end) >= end - start and made.gap_before(end) * TICK >= LONG_GAP:
            assert stretch["idle_ns"] == stretch["elapsed_ns"]
        if made.off_cpu:
            assert stretch["idle_ns"] == sum(TICK for t in range(start, end) if not made.running[t])
            assert sum(totals(scope("path", *args)).values()) == stretch["elapsed_ns"]


@pytest.mark.parametrize("seed", SEEDS)
def test_each_quantum_holds_no_more_than_its_length(tmp_path, seed):
    made = Simulated(seed, tmp_path / "data")
    quantum = random.Random(seed).choice([1, 7, 50]) * TICK
    report = scope("report", made.path, "-s", "time,comm", "--time-quantum", f"{quantum}ns")
    assert max(totals(report, "time").values()) <= quantum
    assert sums(report["rows"]) == sums(scope("report", made.path)["rows"])


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if seed % 2])
def test_sleep_is_cut_by_time_and_by_parallelism(tmp_path, seed):
    made, rng = Simulated(seed, tmp_path / "data"), random.Random(seed)
    start, end = sorted(rng.sample(range(made.length + 1), 2))
    level, expected = rng.randrange(2), Counter()
    for thread in made.threads:
        asleep = set(range(thread.ticks[0], thread.ticks[-1])) - set(thread.ticks)
        expected[thread.comm] += sum(TICK for tick in asleep
                                     if start <= tick < end and made.running[tick] == level)
    assert totals(scope("waits", made.path, "--off-cpu", "--parallelism", level,
                        "--time", f"{start * TICK}ns,{end * TICK}ns")) == +expected


@pytest.mark.parametrize("seed", SEEDS)
def test_waits_keep_their_time_however_they_are_divided(tmp_path, seed):
    path, rng = tmp_path / "data", random.Random(seed)
    threads, elapsed = random_service(path, seed)
    start, end = sorted(rng.sample(range(elapsed + 1), 2)) if seed % 3 else (0, elapsed)
    args = (path, "--time", f"{start}ms,{end}ms")

    def lengths(spans):
        cut = (min(last, end) - max(first, start) for first, last in spans)
        return sorted(ms * MS for ms in cut if ms > 0)

    turns = [turn for thread in threads for turn in thread.turns]
    sleeps = lengths(span for thread in threads for span in zip(
        [0, *(turn.end for turn in thread.turns)],
        [*(turn.ready for turn in thread.turns), elapsed]))
    delays = lengths((turn.ready, turn.start) for turn in turns)
    idle = set(range(start, end)).difference(*(range(turn.start, turn.end) for turn in turns))
    for view, waits in (["--off-cpu"], sleeps), (["--runnable"], delays), ([], None):
        keys = ",".join(["holder", *rng.sample(WAIT_KEYS, rng.randint(0, 4))])
        rows = scope("waits", *args, *view, "-s", keys, "-g")["rows"]
        assert sum(row["wall_ns"] for row in rows) == (sum(waits) if view else len(idle) * MS)
        for row in rows:
            assert row["p50_ns"] <= row["p99_ns"] <= row["max_ns"] <= row["wall_ns"]
            assert sum(each["wall_ns"] for each in row.get("holder_stacks", [])) <= row["wall_ns"]
        if view:
            singles = scope("waits", *args, *view, "--longest", 10**6)["rows"]
            assert [row["wall_ns"] for row in singles] == waits[::-1]
    assert sum(totals(scope("path", *args)).values()) == (end - start) * MS


def test_short_sleeps_stay_out_of_the_busy_time_after_them(tmp_path):
    path = tmp_path / "wplat.data"
    done = wplat("record", "--engine", "perf", "-o", path, "--", WORKLOADS / "play",
                 *["sleep=0.0002"] * 2500, "solo=busy:0.6")
    end = Played(done.stdout).one("busy").end - SECOND // 20
    folded = exported("folded", path, "--time", f"{end - SECOND // 2}ns,{end}ns").splitlines()
    assert sum(int(line.split()[-1]) for line in folded) == pytest.approx(500_000, abs=1)
    assert not [line for line in folded if line.startswith("play;")]


def test_a_sample_of_a_scope_with_no_length_lies_in_its_only_bucket(tmp_path):
    """A damaged file can have one, with a scope that begins at time 0."""
    recording = invented.Recording()
    recording.scope(b"ci", 0, 0)
    recording.thread(b"cc", 0, 0, [invented.Sample(600_000_000, [invented.Call(b"main")])])
    done = wplat("report", "--json", "-s", "time,sym", "--time-quantum", "1us",
                 "-i", recording.write(tmp_path / "empty"))
    (scope,) = json.loads(done.stdout)["scopes"]
    assert [(row["sym"], row["samples"], row["wall_ns"]) for row in scope["rows"]] == [
        ("main", 1, 0)]
