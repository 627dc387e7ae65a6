# SPDX-License-Identifier: GPL-2.0-only
"""Call stacks from the perf engine, and the reports that are made of them."""

import shutil

import pytest

from stacks import ENTRY, LIBC, MAIN, build, paths, record
from support import ROOT

# What each sample costs in a file from perf record --call-graph dwarf, before its registers.
PERF_STACK_BYTES = 8192


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build(tmp_path_factory.mktemp("calls") / "calls", "calls")


@pytest.mark.parametrize("shape, stack", [
    ("chain", f"{MAIN};chain;realigned;leaf"),
    ("callback", f"{MAIN};callback;{LIBC}compare;leaf"),
    ("no_return", f"{MAIN};no_return;last_words;leaf"),
    ("threads", rf"(?!\[cut){LIBC}worker;leaf"),
    ("forked", f"{MAIN};forked;last_words;leaf"),
    ("interrupted", f"{MAIN};interrupted;trap;[^;]+;handler;last_words;leaf"),
    ("other_stack", r"\[cut\];trap;[^;]+;handler;last_words;leaf"),
])
def test_stacks_without_frame_pointers(calls, tmp_path, shape, stack):
    assert record(tmp_path, calls, shape, 100).stacks().of(stack) > 0.9


@pytest.mark.parametrize("compiler, flags", [
    ("clang", []), ("gcc", ["-O0"]), ("gcc", ["-g", "-fno-asynchronous-unwind-tables"]),
])
def test_other_unwind_tables(tmp_path, compiler, flags):
    """The last has .debug_frame alone."""
    program = build(tmp_path / "calls", "calls", *flags, compiler=compiler)
    stacks = record(tmp_path, program, "chain", 100).stacks()
    assert stacks.of(f"{MAIN};chain;realigned;leaf") > 0.9


def test_go_is_unwound_from_the_instruction_that_it_preempted(tmp_path):
    program = build(tmp_path / "preempted", "preempted")
    assert record(tmp_path, program).stacks().of(
        rf"{MAIN};interrupted;runtime\.asyncPreempt\.abi0") > 0.9


def test_code_without_unwind_tables_is_cut(tmp_path):
    program = build(tmp_path / "calls", "calls", "-fno-asynchronous-unwind-tables")
    assert record(tmp_path, program, "recursion", 100, 5).stacks().of(r"\[cut\];.*leaf") > 0.9


def test_a_32_bit_program_is_named_and_cut(tmp_path):
    program = build(tmp_path / "narrow", "narrow", "-m32", "-nostdlib", "-static")
    assert record(tmp_path, program).stacks().of(r"\[cut\];spin") > 0.8


def test_the_vdso(calls, tmp_path):
    inside = record(tmp_path, calls, "vdso", 200).stacks("--dsos", "[vdso]")
    assert inside.of(rf"{MAIN};vdso;clock_gettime;.+") == 1


@pytest.mark.parametrize("how, shape, size, stack", [
    ("dwarf", "recursion", 2000, MAIN + ";recursion(;descend){2000};leaf"),
    ("dwarf", "recursion", 9000, r"\[cut\](;descend){3900,4096};leaf"),
    ("dwarf,1024", "recursion", 2000, r"\[cut\](;descend){50,64};leaf"),
    ("dwarf", "large_frame", 50_000, f"{MAIN};large_frame;leaf"),
    ("dwarf", "large_frame", 70_000, r"\[cut\];large_frame;leaf"),
])
def test_a_deep_stack_is_whole_or_marked(calls, tmp_path, how, shape, size, stack):
    recording = record(tmp_path, calls, shape, 100, size, how=["--call-graph", how])
    assert recording.stacks().under("leaf").of(stack) > 0.95


@pytest.mark.parametrize("depth, stack", [
    (20, r"(?:[^;]+;)*main;recursion(;descend){20};leaf"), (200, r"\[cut\](;descend){126};leaf"),
])
def test_frame_pointers(tmp_path, depth, stack):
    program = build(tmp_path / "calls", "calls", "-fno-omit-frame-pointer")
    recording = record(tmp_path, program, "recursion", 100, depth, how=["--call-graph", "fp"])
    assert recording.stacks().of(stack) > 0.9


@pytest.fixture(scope="module")
def branches(calls, tmp_path_factory):
    return record(tmp_path_factory.mktemp("branches"), calls, "branches", 100, 10)


def test_children_count_recursion_once(branches):
    rows = {row["sym"]: row for row in branches.rows("-s", "sym", "--children")}
    whole = sum(row["wall_ns"] for row in rows.values())
    total = {name: row["children_wall_ns"] for name, row in rows.items()}
    assert 0.9 * whole < rows["leaf"]["wall_ns"] <= total["branches"] <= total["_start"] <= whole
    assert total["descend"] == total["recursion"] == total["branches"] - total["chain"]
    assert total["descend"] / total["branches"] == pytest.approx(0.75, abs=0.1)
    assert rows["descend"]["wall_ns"] < 0.05 * whole
    assert branches.rows("-s", "sym", "--children", "--no-children") == branches.rows("-s", "sym")


def test_the_callers_of_a_function(branches):
    leaf = branches.rows("-s", "sym", "-g", "callee,0")[0]
    callers = paths(leaf["callers"])
    assert leaf["sym"] == "leaf"
    assert callers["descend"] + callers["realigned"] == leaf["cpu_ns"]
    assert callers["descend;" * 10 + "recursion;branches;main"] == callers["descend"] > 0
    assert callers["realigned;chain;branches;main"] == callers["realigned"] > 0


def test_the_callees_of_a_function(branches):
    rows = {row["sym"]: row for row in branches.rows("-s", "sym", "--children", "-g", "caller,0")}
    callees = paths(rows["branches"]["callees"])
    assert callees["chain"] == rows["chain"]["children_cpu_ns"]
    deep = callees["recursion;" + "descend;" * 10 + "leaf"]
    assert deep > 2 * callees["chain;realigned;leaf"] > 0
    assert paths(rows["descend"]["callees"])["descend;" * 9 + "leaf"] > 0


def test_a_limit_prunes_the_tree(branches):
    (row,) = branches.rows("-s", "comm", "--comms", "calls", "-g", "caller,0")
    assert "chain" in {node["sym"] for node in row["callees"]}
    assert "- chain\n" in branches.text("-s", "comm", "-g", "caller,0").stdout
    assert "chain" not in branches.text("-s", "comm", "-g", "caller,50").stdout


def test_a_recording_without_stacks_says_so(calls, tmp_path):
    recording = record(tmp_path, calls, "chain", 50, how=[])
    assert recording.stacks().of("leaf") > 0.8
    assert "record with -g" in recording.text("--children").stderr


def test_a_real_build_unwinds_whole_into_a_small_file(tmp_path):
    """The compilers are the system's own: stripped, and without frame pointers.

    A file's names cost the same however few its samples are, so a build as short as this one is
    sampled at perf's default rate, to stand for a longer one.
    """
    for part in ("user", "include"):
        shutil.copytree(ROOT / part, tmp_path / part)
    objects = [f"build/{source.relative_to(ROOT).with_suffix('.o')}"
               for source in ROOT.glob("user/capture/*/*.c")]
    recording = record(tmp_path, "make", "-sj2", "-f", ROOT / "Makefile", "CFLAGS=-O2", *objects,
                       how=["-g", "-F", "4000"])
    stacks = recording.stacks()
    assert stacks.of(ENTRY) >= 0.99
    assert stacks.of(r"[^;]+;__libc_start_main;.*|ld-linux[^;]+(;.*)?") >= 0.98
    assert recording.names("comm").of("cc1") > 0.5
    samples = sum(row["samples"] for row in recording.rows())
    print(samples, samples * PERF_STACK_BYTES / recording.path.stat().st_size)
    assert recording.path.stat().st_size < samples * PERF_STACK_BYTES / 200
