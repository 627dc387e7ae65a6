# SPDX-License-Identifier: GPL-2.0-only
"""Steps and the critical path of real build systems, on the perf engine."""

import json
import re
import shutil
import subprocess

import pytest

from support import ROOT, WORKLOADS, near, records_of, report, totals, wplat

NAMED = re.compile(r"(compile|link|archive|crate|package|script|shell|driver) ")


def steps(folder, *command):
    """The steps of a build, after checking that nearly all its busy time has a rule's name."""
    wplat("record", "--engine", "perf", "--", *command, cwd=folder)
    (scope,) = report(folder / "wplat.data", "-s", "step", engine="perf")["scopes"]
    wall = totals(scope, "step")
    assert sum(ns for name, ns in wall.items() if NAMED.match(name)) >= 0.95 * wall.total(), wall
    return set(wall)


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "tests/demo/project", tmp_path / "src")
    return tmp_path


def test_make(project):
    (project / "Makefile").write_text(
        "app: $(patsubst %.c,%.o,$(wildcard src/*.c)); $(CC) -o $@ $^ -lm\n")
    assert steps(project, "make", "-j2", "CFLAGS=-O2") >= {
        "driver make", "compile src/julia.c", "compile src/main.c", "link app"}


def test_ninja_in_a_folder_of_its_own(project):
    names = [path.stem for path in (project / "src").glob("*.c")]
    (project / "out").mkdir()
    (project / "out/build.ninja").write_text(
        "rule cc\n  command = gcc -O2 -c $in -o $out\nrule ld\n  command = gcc $in -o $out -lm\n"
        + "".join(f"build {name}.o: cc ../src/{name}.c\n" for name in names)
        + f"build app: ld {' '.join(name + '.o' for name in names)}\n")
    assert steps(project, "ninja", "-C", "out") >= {
        "driver ninja", "compile ../src/julia.c", "link app"}


def test_cargo(tmp_path):
    functions = "".join(f"pub fn f{i}(v: &mut Vec<[u8; {i}]>) {{ v.sort(); }}\n" for i in range(9))
    for name, text in {
        "Cargo.toml": '[package]\nname="app"\nversion="1.0.0"\n[dependencies]\nsorts={path="s"}\n',
        "src/main.rs": "extern crate sorts; fn main() { sorts::f1(&mut vec![]); }",
        "build.rs": "fn main() { std::thread::sleep(std::time::Duration::from_millis(300)); }",
        "s/Cargo.toml": '[package]\nname="sorts"\nversion="1.0.0"\n',
        "s/src/lib.rs": functions,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert steps(tmp_path, "cargo", "build", "--offline", "--release") >= {
        "driver cargo", "crate sorts", "crate app", "crate app/build.rs", "script app/build.rs"}


def test_configure(tmp_path):
    (tmp_path / "configure.ac").write_text(
        "AC_INIT([app], [1])\nAC_PROG_CC\nAC_CHECK_HEADERS([unistd.h])\nAC_CHECK_FUNCS([fork])\n"
        "AC_OUTPUT\n")
    subprocess.run(["autoconf"], cwd=tmp_path, check=True)
    assert steps(tmp_path, "./configure") >= {
        "script configure", "compile conftest.c", "link conftest"}


def test_without_arguments_steps_are_programs(project):
    wplat("record", "--engine", "perf", "--no-args", "--", "gcc", "-O2", "-c", "src/julia.c",
          cwd=project)
    done = wplat("report", "-s", "step", cwd=project)
    assert "  gcc\n" in done.stdout and "julia" not in done.stdout
    assert "--no-args" in done.stderr


def test_the_path_follows_forks_and_exits(tmp_path):
    wplat("record", "--engine", "perf", "--off-cpu", "--", "make", "-j9", "-f",
          ROOT / "tests/programs/graph.mk", f"PLAY={WORKLOADS / 'play'}", cwd=tmp_path)
    # Root sees wake-ups where tracefs is mounted.
    blind = b"wake-ups" not in records_of(tmp_path / "wplat.data")
    done = wplat("path", "--json", cwd=tmp_path)
    (scope,) = json.loads(done.stdout)["scopes"]
    chain = [row["comm"] for row in scope["rows"] if re.match("fan|chain|sleep", row["comm"])]
    assert list(dict.fromkeys(chain)) == ["chain1", "sleep", "chain2", "chain3"]
    assert sum(row["wall_ns"] for row in scope["rows"]) == scope["elapsed_ns"]
    assert ("saw no wake-up" in done.stderr) == blind

    done = wplat("waits", "--json", cwd=tmp_path)
    (scope,) = json.loads(done.stdout)["scopes"]
    assert sum(row["wall_ns"] for row in scope["rows"]) == scope["idle_ns"]
    assert ({row["reason"] for row in scope["rows"]} <= {"unknown", "runnable"}) == blind
    assert ("saw no wake-up" in done.stderr) == blind


def test_an_estimate_comes_true(tmp_path):
    def build(name, packing):
        script = f"fork=2 [ spin=compile:1 ] join solo=pack:{packing} sleep=0.5"
        wplat("record", "--engine", "perf", "-o", name, "--", WORKLOADS / "play", *script.split(),
              cwd=tmp_path)
        return report(tmp_path / name, "--what-if", "pack=4x", engine="perf")["scopes"][0]

    estimate = build("before", 3)["what_if"]["estimated_elapsed_ns"]
    assert estimate == near(build("after", 0.75)["elapsed_ns"], 0.05)


def test_a_busy_runtime_that_joins_its_idle_threads_was_not_blocked(tmp_path):
    wplat("record", "--engine", "perf", "--off-cpu", "--", "node", "-e",
          "for (const end = Date.now() + 1500; Date.now() < end;);", cwd=tmp_path)
    (scope,) = json.loads(wplat("path", "--json", cwd=tmp_path).stdout)["scopes"]
    states = totals(scope, "state")
    assert states["running"] + states["runnable"] > 1.4e9
