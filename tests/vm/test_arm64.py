# SPDX-License-Identifier: GPL-2.0-only
"""The module and the tool on arm64, with pointer authentication. $WPLAT_ARM64 picks the kernel."""

import os
import shlex
from collections import Counter

import pytest

import test_ledger
import test_module_spans
from harness import Guest
from harness.arch import ARM64
from harness.programs import cross_compiler
from lab import Lab
from span_shapes import PORTABLE
from stacks import LIBC, MAIN, PROGRAMS, Recording, run
from stored_spans import StoredSpans

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("arm64")]

SIGNED = "-mbranch-protection=pac-ret"
CALLS_LABS = """
#include "burn.h"
int main(void) { REPEAT(300, { long value = labs(turn); __asm__ volatile("" : : "r"(value)); }); }
"""


@pytest.fixture(scope="module")
def arm64():
    # Debian 12's start code would fail the checks of a program that is linked for BTI.
    with Guest(os.environ.get("WPLAT_ARM64", "arm64"), append="arm64.nobti", steady=True) as guest:
        guest.run('grep -qw paca /proc/cpuinfo && insmod "$WPLAT_KO"')
        yield guest


@pytest.fixture
def lab(arm64):
    with Lab(arm64) as bench:
        yield bench


def build(lab, source, *flags):
    run(*cross_compiler(ARM64), "-O2", "-D_GNU_SOURCE", "-o", lab.folder / "built", source, *flags)
    lab.run(f"cp {lab.folder}/built prog")


def stacks(lab, *args, engine="module"):
    return Recording(lab.folder / "wplat.data", engine=engine).stacks(*args)


def test_the_known_answer(lab):
    test_ledger.test_phases_in_a_cgroup(lab)


def test_spans(lab):
    test_module_spans.test_every_way_that_a_span_can_end(lab)


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_signed_return_addresses_unwind(lab, engine):
    build(lab, PROGRAMS / "calls.c", SIGNED, "-fomit-frame-pointer")
    lab.run(f"""ENGINE={engine} record -g -F 200 -e cpu-clock:u -- taskset -c 1 sh -c '
        ./prog chain 200; ./prog callback 200; ./prog threads 100; ./prog interrupted 200'""")
    found = stacks(lab, engine=engine)
    for function, stack in {
        "realigned": f"{MAIN};chain;realigned;leaf.*",
        "compare": f"{MAIN};{LIBC}compare;leaf.*",
        "worker": rf"(?!\[cut){LIBC}worker;leaf.*",
        "last_words": f"{MAIN};interrupted;trap;[^;]+;handler;last_words;leaf.*",
    }.items():
        assert found.under(function).of(stack) > 0.9


def test_signed_frame_pointers(lab):
    build(lab, PROGRAMS / "calls.c", SIGNED, "-fno-omit-frame-pointer")
    lab.run("record --call-graph fp -F 200 -- ./prog recursion 300 20")
    assert stacks(lab).under("leaf").of(r"(?:[^;]+;)*main;recursion(;descend){20};leaf.*") > 0.9


def test_kernel_stacks_join_user_stacks(lab):
    build(lab, PROGRAMS / "calls.c", SIGNED)
    lab.run("record -g -F 200 -- taskset -c 1 ./prog reading 500")
    assert stacks(lab, "--comms", "prog").under("vfs_read").under("reading").of(
        f"{MAIN};reading;read;el0t_64_sync;(?:[^;]+;)*vfs_read;(?!.*hrtimer_interrupt).*") > 0.9


def test_the_stack_of_a_wait(lab):
    lab.run("record --off-cpu -- sleep 1; wplat export --format folded --weight off-cpu -o folded")
    lines = [line.rsplit(" ", 1) for line in (lab.folder / "folded").read_text().splitlines()]
    frames = max(lines, key=lambda line: int(line[1]))[0].split(";")
    assert {"__libc_start_main", "clock_nanosleep", "el0t_64_sync", "do_nanosleep"} <= set(frames)
    assert not [frame for frame in frames if "irq" in frame or "wplat" in frame]


@pytest.mark.parametrize("flags", ["-pie", "-no-pie -Wl,-z,force-bti"])
def test_plt_entries(lab, flags):
    (lab.folder / "labs.c").write_text(CALLS_LABS)
    build(lab, lab.folder / "labs.c", f"-I{PROGRAMS}", "-fno-builtin", SIGNED, *flags.split())
    lab.run("record -g -F 500 -e cpu-clock:u -- ./prog")
    assert stacks(lab).under("labs@plt").of(f"{MAIN};labs@plt") == 1


def test_spans_of_every_shape(lab):
    # sdt.h is the same on every machine.
    build(lab, PROGRAMS / "spans/shapes.c", PROGRAMS / "spans/library.c", SIGNED,
          "-idirafter", "/usr/include/x86_64-linux-gnu")
    options = shlex.join(f"--span={name}" for name in PORTABLE)
    assert lab.run(f"record --no-off-cpu {options} -- ./prog").stdout == "done\n"
    lab.report()
    spans = StoredSpans(lab.folder / "wplat.data").spans
    for kind, (name, (flags, least)) in enumerate(PORTABLE.items()):
        assert Counter(span.flags for span in spans if span.kind == kind) == flags, name
        assert all(span.length >= least for span in spans if span.kind == kind), name
