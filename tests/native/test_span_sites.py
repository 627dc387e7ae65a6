# SPDX-License-Identifier: GPL-2.0-only
"""From the name of a span to its probes: exact counts, unharmed programs, and clear refusals.

A probe lands in every process that maps its file, so these name only code that they have built.
"""

import os
import re
import shutil
import struct
import subprocess
from collections import Counter

import pytest

from span_shapes import NAP, ORDER, PORTABLE, ROUNDS
from stacks import PROGRAMS, build, run
from stored_spans import ABANDONED, CROSSED, PARTIAL, TAIL_CALL, StoredSpans
from support import WPLAT, wplat

BUILDS = {"pie": ["-g", "-fcf-protection=full"], "fixed": ["-fno-pie", "-no-pie"]}
QUICK = os.environ | {"WPLAT_DEBUG_PATH": ""}
SHAPES = PORTABLE | {
    "libpart.so:in_library": ({0: ROUNDS}, 0),
    "loops_at_once": ({0: ROUNDS}, 0),
    "starts_with_vector": ({0: ROUNDS}, 0),
    "branches_out": ({0: ROUNDS // 2, TAIL_CALL: ROUNDS // 2}, 0),
}

pytestmark = pytest.mark.xdist_group("span_sites")


def record_args(folder, spans):
    return ["record", "--engine", "perf", "--no-off-cpu", "-o", folder / "spans.data",
            *(f"--span={span}" for span in spans)]


def record(folder, spans, *rest, status=0):
    return wplat(*record_args(folder, spans), *rest, status=status, cwd=folder, env=QUICK)


def recorded(folder):
    stored = StoredSpans(folder / "spans.data")
    return {kind.name: [span for span in stored.spans if span.kind == number]
            for number, kind in enumerate(stored.kinds)}


def counts(folder):
    return {name: sum(not span.flags & PARTIAL for span in spans)
            for name, spans in recorded(folder).items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    build(folder / "libpart.so", "spans/library", "-shared", "-fPIC")
    for name, flags in BUILDS.items():
        build(folder / name, "spans/shapes", *flags, f"-L{folder}", "-lpart", "-Wl,-rpath,$ORIGIN")
    build(folder / "host", "spans/plugin_host")
    run("g++", "-O2", "-o", folder / "throws", PROGRAMS / "spans/throws.cc")
    return folder


@pytest.fixture(scope="module", params=BUILDS)
def shapes(request, folder):
    symbols = run("nm", folder / request.param)
    assert "has_cold_part.cold" in symbols and "cloned.constprop" in symbols
    done = record(folder, SHAPES, "--", f"./{request.param}")
    assert done.stdout == "done\n"
    return recorded(folder), done.stderr


@pytest.mark.parametrize("name", SHAPES)
def test_each_call_is_counted_once_and_whole(shapes, name):
    spans, (flags, least) = shapes[0][name], SHAPES[name]
    assert Counter(span.flags for span in spans) == flags
    assert all(span.length >= least for span in spans)


def test_what_a_count_leaves_out_is_said(shapes):
    warnings = re.findall(r"warning: (.*)", shapes[1])
    assert {line.split()[0] for line in warnings if "may end in a jump to usleep@plt" in line} == \
        {"escapes_and_jumps_out", "branches_out"}
    assert [line for line in warnings if "never happened" in line] == \
        ["the span 'never_called' had its probes, and never happened"]
    if "/pie" in shapes[1]:
        assert "sometimes_inlined was also inlined, and those calls pass no probe: in " \
            "holds_inlined" in warnings


def test_an_id_pairs_points_across_threads(folder):
    jobs = "accept_job..finish_job"
    record(folder, [jobs, ORDER], "--span-id", "arg0..arg1", "--", "./pie")
    spans = recorded(folder)
    assert [span.flags for span in spans[jobs]] == [CROSSED] * ROUNDS
    assert [span.flags for span in spans[ORDER]] == [0] * ROUNDS


def test_a_span_implies_waits_and_stacks(folder):
    wplat("record", "--engine", "perf", "--span", "jumps_on", "--", "./pie", cwd=folder, env=QUICK)
    assert "run_round" in wplat("waits", "--off-cpu", "-g", cwd=folder).stdout


def test_cpp_names_and_exceptions(folder):
    expected = {"shop::Till::ring(int)": ROUNDS, "Till::ring(char const *, long)": 2 * ROUNDS,
                "_ZN4shop4Till4ringEi": ROUNDS, "shop::weigh": ROUNDS, "weigh<char>": ROUNDS,
                "recover": ROUNDS, "shop::Till::refuse": ROUNDS // 2}
    assert record(folder, expected, "--", "./throws").stdout == "caught 10\n"
    assert counts(folder) == expected
    assert sum(span.flags == ABANDONED for span in recorded(folder)["shop::Till::refuse"]) == 10


def test_every_instance_of_a_rust_function(tmp_path):
    run("rustc", "-O", "-o", tmp_path / "generic", PROGRAMS / "spans/generic.rs")
    record(tmp_path, ["generic::shop::weigh"], "--", "./generic")
    assert counts(tmp_path) == {"generic::shop::weigh": 2 * ROUNDS}


def test_go_with_growing_stacks(tmp_path):
    run("go", "build", "-o", tmp_path / "grows", PROGRAMS / "spans/grows.go")
    run("strip", "-o", tmp_path / "stripped", tmp_path / "grows")
    expected = {"main.(*server).serve": ROUNDS, "descend": 10 * ROUNDS,
                "main.submit..main.complete": ROUNDS}
    for program in "./grows", "./stripped":
        assert "\ndone\n" in record(tmp_path, expected, "--span-id=arg0", "--", program).stderr
        assert counts(tmp_path) == expected
        for spans in recorded(tmp_path).values():
            assert not any(span.flags & PARTIAL for span in spans)
        assert all(span.length >= NAP for span in recorded(tmp_path)["descend"])
        refusal = record(tmp_path, ["main.small"], "--", program, status=1).stderr
        assert "'main.small' was inlined" in refusal and "it is in: main.main\n" in refusal
        assert "Go's assembly" in record(tmp_path, ["runtime.memmove"], "--", program,
                                         status=1).stderr


def test_a_stripped_program_by_its_debug_file_or_an_address(folder):
    address = "0x" + re.search(r"(\w+) T jumps_on\n", run("nm", folder / "pie"))[1]
    run("objcopy", "--only-keep-debug", "pie", "pie.debug", cwd=folder)
    run("objcopy", "--strip-all", "--add-gnu-debuglink=pie.debug", "pie", "linked", cwd=folder)
    run("strip", "-o", "bare", "pie", cwd=folder)
    for program, span in ("./linked", "jumps_on"), ("./bare", address):
        record(folder, [span], "--", program)
        assert counts(folder) == {span: ROUNDS}
    assert "install its debug symbols" in record(folder, ["jumps_on"], "--", "./bare",
                                                 status=1).stderr


def test_a_program_behind_a_shell_is_probed_from_its_first_call(folder):
    done = record(folder, ["only_returns", "in_library"], "--", "sh", "-c", "./pie; ./pie")
    assert counts(folder) == {"only_returns": 2 * ROUNDS, "in_library": 2 * ROUNDS}
    assert "earliest" not in done.stderr


@pytest.mark.parametrize("span, late", [("in_library", True), ("./libpart.so:in_library", False)])
def test_a_library_that_is_loaded_later(folder, span, late):
    with subprocess.Popen([WPLAT, *record_args(folder, [span]), "--", "./host"], cwd=folder,
                          env=QUICK | {"PLUGIN": "./libpart.so"}, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as recorder:
        note = next(line for line in recorder.stderr if "probing in_library" in line)
        recorder.communicate(timeout=300)
    assert recorder.returncode == 0
    assert ("its earliest spans may be missing" in note) == late
    assert counts(folder) == {span: ROUNDS}


def test_a_running_process_whose_library_was_deleted(folder):
    shutil.copy(folder / "libpart.so", folder / "gone.so")
    with subprocess.Popen(["./host"], cwd=folder, env={"PLUGIN": "./gone.so"},
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        (folder / "gone.so").unlink()
        # Beside -p, a command only times the recording, and starts once that is live.
        with subprocess.Popen([WPLAT, *record_args(folder, ["gone.so:in_library"]), "-p",
                               str(host.pid), "--", "cat"], env=QUICK, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, bufsize=0) as recorder:
            recorder.stdin.write(b"live\n")
            assert recorder.stdout.readline() == b"live\n"
            host.communicate()
    assert counts(folder) == {"gone.so:in_library": ROUNDS}


def test_writing_over_a_probed_file_ends_the_recording_and_harms_nothing(folder):
    shutil.copy(folder / "pie", folder / "rewritten")
    done = record(folder, ["./rewritten:switches"], "--", "sh", "-c",
                  "./rewritten && cp fixed rewritten && ./rewritten")
    assert done.stdout == "done\ndone\n"
    assert "rewritten is being written over" in done.stderr
    assert counts(folder) == {"./rewritten:switches": ROUNDS}


def test_a_name_that_never_turns_up_is_said_at_both_ends(folder):
    errors = record(folder, ["jumps_onn"], "--", "sh", "-c", "./pie").stderr
    before, after = errors.split("wrote")
    assert "it is probed if it turns up" in before and "nearest are: jumps_on" in before
    assert "found no function 'jumps_onn'" in after


@pytest.mark.parametrize("program, arguments, status, words", [
    ("pie", ["--span=recurse_s"], 1, "nearest are: recurses"),
    ("pie", ["--span=in_librar"], 1, "libpart.so:in_library"),
    ("pie", ["--span=advance"], 1, "it is in: holds_inlined\n"),
    ("pie", ["--span=libnone.so:f"], 1, "no program or library 'libnone.so'"),
    ("pie", ["--span=libpart.so:jumps_on"], 1, "no function 'jumps_on' in libpart.so"),
    ("pie", ["--span=holds_data"], 1, "data among its instructions"),
    ("pie", ["--span=is_undecodable"], 1, "cannot decode"),
    ("pie", ["--span=0x1"], 1, "no function '0x1'"),
    ("pie", ["--span=usdt:shop:order__begin..nap"], 1, "usdt:shop:order__start"),
    ("pie", [f"--span={ORDER}", "--span-id=arg2"], 1, "has no arg2"),
    ("pie", [f"--span={ORDER}", "--span-id=arg1"], 1, "cannot read arg1"),
    ("pie", ["--span=nap..switches", "--span-id=arg6"], 1, "not passed in a register"),
    ("pie", ["--span=cloned..nap", "--span-id=arg0"], 1, "changed its arguments"),
    ("throws", ["--span=ring"], 1, "shop::Till::ring(char const*, long)"),
    ("pie", ["--span="], 2, "names nothing"),
    ("pie", ["--span=nap.."], 2, "names nothing"),
    ("pie", ["--span=a..b..c"], 2, "more than two points"),
    ("pie", ["--span=usdt:shop:order__start"], 2, "has no length"),
    ("pie", ["--span=nap", "--span-id=arg0"], 2, "no span has two"),
    ("pie", ["--span=a..b", "--span-id=rdi"], 2, "write arg0"),
    ("pie", ["--span-over=1ms"], 2, "needs a span"),
    ("pie", [f"--span=f{number}" for number in range(33)], 2, "room for 32"),
])
def test_a_refusal_comes_before_the_command_runs(folder, program, arguments, status, words):
    done = record(folder, [], *arguments, "--", f"./{program}", status=status)
    assert words in done.stderr
    assert not done.stdout


def test_a_semaphore_that_the_kernel_would_miss(folder):
    for flags, count in ([], 0), (["-Wl,-z,separate-loadable-segments"], ROUNDS):
        program = build(folder / f"lld{count}", "spans/shapes", PROGRAMS / "spans/library.c",
                        "-fuse-ld=lld", *flags)
        warned = "cannot raise the semaphore" in record(folder, [ORDER], "--", program).stderr
        assert warned != bool(count)
        assert counts(folder)[ORDER] >= count


def test_a_stale_note_gets_no_probe(folder):
    image = bytearray((folder / "pie").read_bytes())
    at = image.index(b"shop\0order__start\0") - 24
    struct.pack_into("<Q", image, at, struct.unpack_from("<Q", image, at)[0] + 2)
    shutil.copy(folder / "pie", folder / "stale")
    (folder / "stale").write_bytes(image)
    assert "does not fit its code" in record(folder, [ORDER], "--", "./stale", status=1).stderr


def test_a_semaphore_beyond_the_end_of_the_file_gets_no_probe(folder):
    image = bytearray((folder / "pie").read_bytes())
    writable_segment = image.index(struct.pack("<II", 1, 6), 64)
    struct.pack_into("<Q", image, writable_segment + 8, 1 << 30)
    shutil.copy(folder / "pie", folder / "beyond")
    (folder / "beyond").write_bytes(image)
    assert "does not fit its code" in record(folder, [ORDER], "--", "./beyond", status=1).stderr
