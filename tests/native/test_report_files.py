# SPDX-License-Identifier: GPL-2.0-only
"""report -s file: what a change to each file would cost to rebuild."""

import json
import random

import pytest

from story import MS, Story, small_build
from support import wplat

EVERY_READ = {"files": "observed", "file-reads": "all"}


def rows_of(path, *args):
    done = wplat("report", "--json", "-i", path, "-s", "file", *args)
    (scope,) = json.loads(done.stdout)["scopes"]
    return scope["rows"]


def costs(path, *args):
    return {row["file"]: (row["cpu_ns"] // MS, row["steps"], row["readers"])
            for row in rows_of(path, *args)}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """A generated header, two compiles side by side, a link, and a pipeline that packs it."""
    story = Story(**EVERY_READ)
    make = story.start("make", 0).runs(0, 10).uses("Makefile a.c app").runs(999, 1000)
    story.start("python3 gen.py", 10, make).runs(10, 20).runs(90, 100).uses("gen.py", "gen.h")
    gcc = story.start("gcc -c a.c", 100, make).runs(100, 101).runs(499, 500)
    story.start("cc1 a.c", 101, gcc).runs(101, 450).uses(
        "a.c all.h gen.h /usr/include/stdio.h", "/tmp/cc.s")
    story.start("as /tmp/cc.s", 450, gcc).runs(450, 499).uses("/tmp/cc.s", "a.o")
    story.start("gcc -c b.c", 100, make).runs(100, 300).uses(
        "b.c all.h ../lib/\x1b.h /usr/include/stdio.h /home/u/.cargo/x.h", "b.o")
    story.start("ld -o app", 500, make).runs(500, 600).uses("a.o b.o", "app")
    shell = story.start("sh -c 'tar c app | xz'", 600, make).runs(600, 610)
    story.start("tar c app", 610, shell).runs(610, 620).uses("app")
    story.start("xz", 620, shell).runs(620, 999).uses("", "app.xz")
    return story.finish(tmp_path_factory.mktemp("story") / "build", 1000)


def test_a_file_costs_its_readers_their_jobs_and_all_that_follows(build):
    assert costs(build) == {
        "all.h": (1099, 6, 2), "gen.py": (919, 6, 1), "a.c": (899, 5, 1), "gen.h": (899, 5, 1),
        "b.c": (699, 5, 1), r"../lib/\x1b.h": (699, 5, 1), "a.o": (499, 4, 1), "b.o": (499, 4, 1),
        "app": (399, 3, 1)}


def test_the_table(build):
    assert wplat("report", build, "-s", "file", "--percent-limit", "85").stdout == """\
build: 1.00 s elapsed, 1.13 s CPU, 1.1 of 4 CPUs busy on average
what a change to each file would rebuild: the rows overlap, and do not add up

    Wall      Idle  Latency       CPU  Parallelism    Steps  Readers  File
  899 ms              89.9%    1.10 s          1.2        6        2  all.h
  819 ms     70 ms    88.9%    919 ms          1.1        6        1  gen.py

1 system file is left out: --system-files shows all.
"""
    assert "\x1b" not in wplat("report", build, "-s", "file").stdout


def test_system_files_come_on_request(build):
    assert [row["file"] for row in rows_of(build, "--system-files") if row["system"]] == [
        "/usr/include/stdio.h", "/home/u/.cargo/x.h"]


@pytest.mark.parametrize("folder, source", [
    ("/usr/src/app", "a.h"), ("/opt/app/build", "../a.h"), ("/build", "/src/a.h"),
    ("/home/u/app", ".config/a.h"), ("/build", "/usr/src/linux/a.h")])
def test_a_project_s_own_files_show_wherever_it_lies(tmp_path, folder, source):
    story = Story(**EVERY_READ)
    story.start("cc -c a.c", 0, folder=folder).runs(0, 5).uses(
        f"{source} /usr/include/stdio.h /home/u/.rustup/std.rlib")
    assert list(costs(story.finish(tmp_path / "data", 5))) == [source]


def test_filters_and_orders(build):
    assert costs(build, "--step", "compile a.c") == dict.fromkeys(
        ["all.h", "a.c", "gen.h"], (400, 1, 1)) | {"gen.py": (400, 1, 0)}
    assert costs(build, "--time", "0.55,0.6")["all.h"] == (50, 1, 0)
    assert list(costs(build, "--order-by", "idle"))[0] == "gen.py"
    assert list(costs(build, "--order-by", "parallelism"))[:3] == ["a.o", "b.o", "app"]
    for column in ("steps", "readers"):
        values = [row[column] for row in rows_of(build, "--order-by", column)]
        assert values == sorted(values, reverse=True)


def test_a_log_that_every_step_writes_joins_none_of_them(tmp_path):
    story = Story(**EVERY_READ)
    for i in range(6):
        story.start(f"cc -c {i}.c", 10 * i).runs(10 * i, 10 * i + 10).uses(f"{i}.c log", "log")
    assert costs(story.finish(tmp_path / "data", 60)) == {f"{i}.c": (10, 1, 1) for i in range(6)}


@pytest.mark.parametrize("seed", range(4))
def test_a_random_graph_agrees_with_a_plain_search(tmp_path, seed):
    """Jobs start in any order, so edges lead both ways, and there are several words of files."""
    rng, story, count = random.Random(seed), Story(**EVERY_READ), 150
    make, inputs, lengths, now = story.start("make", 0).runs(0, 200), [], [], 200
    for job in range(count):
        inputs.append({f"{rng.randrange(100)}.h" for _ in range(3)}
                      | {f"{rng.randrange(job)}.o" for _ in range(rng.randrange(3)) if job})
        lengths.append(rng.randint(2, 5))
        story.start(f"tool {job}", rng.randrange(200), make).runs(now, now + lengths[job]).uses(
            " ".join(inputs[job]), f"{job}.o")
        now += lengths[job]
    expected = {}
    for file in set().union(*inputs):
        stale, jobs = {file}, []
        for job in range(count):
            if stale & inputs[job]:
                stale.add(f"{job}.o")
                jobs.append(job)
        expected[file] = (sum(lengths[job] for job in jobs), len(jobs),
                          sum(file in read for read in inputs))
    assert costs(story.finish(tmp_path / "data", now)) == expected


def test_what_it_refuses(build, tmp_path):
    plain = small_build(tmp_path / "plain")
    assert "wplat record --files" in wplat("report", plain, "-s", "file", status=1).stderr
    for args in (["-s", "file,step"], ["-s", "file", "--tree"], ["-s", "file", "-g"]):
        assert "a view of its own" in wplat("report", build, *args, status=2).stderr
    assert "add --sort file" in wplat("report", build, "--system-files", status=2).stderr
