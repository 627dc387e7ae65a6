# SPDX-License-Identifier: GPL-2.0-only
"""Where the names of functions come from, and the cases in which it is easy to get them wrong."""

import ctypes
import http.server
import os
import random
import re
import shutil
import struct
import threading
from pathlib import Path

import pytest

from stacks import LIBC, MAIN, PROGRAMS, build, record, run

LINKERS = ["bfd", "gold", "lld", "mold"]
NO_BUILD_ID = "-Wl,--build-id=none"
IDENTITIES = pytest.mark.parametrize("identity", ["-Wl,--build-id", NO_BUILD_ID])
NAMELESS = r"prog\+0x[0-9a-f]+"


def build_id(program):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", program))[1]


def split(program, debug, link=False):
    """Move a program's symbols into a debug file."""
    debug.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug)
    run("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug}"] if link else []), program)


def assert_work_has_name_and_line(recording):
    assert recording.names("sym,srcline").of(r"work named\.c:\d+") > 0.8


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-static", "-static-pie", "-pie", "-no-pie"])
def test_each_kind_of_program_from_each_linker(tmp_path, linker, kind):
    if (linker, kind) == ("gold", "-static-pie"):
        kind = "-Wl,-z,now"  # gold cannot make one
    program = build(tmp_path / "prog", "named", f"-fuse-ld={linker}", kind)
    assert record(tmp_path, program, 60).stacks().of(f"{MAIN};enter;work") > 0.8


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_a_large_old_program_which_is_mapped_and_not_read(tmp_path, linker):
    program = build(tmp_path / "prog", "named", f"-fuse-ld={linker}")
    os.truncate(program, 17 << 20)
    os.utime(program, (0, 0))
    assert record(tmp_path, program, 60).stacks().of(f"{MAIN};enter;work") > 0.8


def test_dynamic_symbols(tmp_path):
    program = build(tmp_path / "prog", "named", "-rdynamic", "-s")
    recording = record(tmp_path, program, 60)
    assert recording.stacks().of(f"{MAIN};enter;work") > 0.8
    assert "prog lacks" not in recording.text("-s", "sym").stderr


def test_minidebuginfo(tmp_path):
    program = build(tmp_path / "prog", "named")
    split(program, tmp_path / "mini")
    run("xz", tmp_path / "mini")
    run("objcopy", f"--add-section=.gnu_debugdata={tmp_path}/mini.xz", program)
    assert record(tmp_path, program, 60).stacks().of(f"{MAIN};enter;work") > 0.8


@IDENTITIES
@pytest.mark.parametrize("place", ["{}", "{}/.debug", "{0}/store/{0}"])
def test_a_debug_link(tmp_path, identity, place):
    program = build(tmp_path / "prog", "named", "-g", identity)
    split(program, Path(place.format(tmp_path)) / "prog.debug", link=True)
    assert_work_has_name_and_line(record(tmp_path, program, 60,
                                         WPLAT_DEBUG_PATH=f"{tmp_path}/store"))


@IDENTITIES
def test_the_debug_file_of_another_build_is_refused(tmp_path, identity):
    program = build(tmp_path / "prog", "named", "-g", identity)
    split(program, tmp_path / "prog.debug", link=True)
    split(build(tmp_path / "other", "named", "-g", identity, name="idle"), tmp_path / "prog.debug")
    assert record(tmp_path, program, 60).names().of(NAMELESS) > 0.8


def test_a_build_id_folder(tmp_path):
    program = build(tmp_path / "prog", "named", "-g", "-gz")
    digits = build_id(program)
    split(program, tmp_path / f"store/.build-id/{digits[:2]}/{digits[2:]}.debug")
    assert record(tmp_path, program, 60).names().of(NAMELESS) > 0.8
    assert_work_has_name_and_line(record(tmp_path, program, 60,
                                         WPLAT_DEBUG_PATH=f"{tmp_path}/none:{tmp_path}/store"))


def test_a_debug_file_emptied_while_it_is_in_use(tmp_path):
    split(build(tmp_path / "prog", "named", "-g"), tmp_path / "prog.debug", link=True)
    recording = record(tmp_path, "sh", "-c", "./prog 500; : >prog.debug; ./prog 100; ./prog 0")
    assert_work_has_name_and_line(recording)


@pytest.fixture
def server(tmp_path):
    """Serves the folder `served` on the loopback interface, and lists what was asked for."""
    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=tmp_path / "served")

        def log_request(self, *args):
            self.server.asked.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as serving:
        serving.asked = []
        serving.variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{serving.server_port}",
                             "DEBUGINFOD_CACHE_PATH": f"{tmp_path}/cache", "no_proxy": "*"}
        threading.Thread(target=serving.serve_forever, args=[0.02]).start()
        yield serving
        serving.shutdown()


def test_debuginfod_is_asked_only_when_it_is_named(tmp_path, server):
    program = build(tmp_path / "prog", "named", "-g")
    wanted = f"/buildid/{build_id(program)}/debuginfo"
    split(program, tmp_path / f"served{wanted}")
    cache = {"DEBUGINFOD_CACHE_PATH": f"{tmp_path}/cache"}
    for variables in (cache, cache | {"DEBUGINFOD_URLS": ""}):
        assert record(tmp_path, program, 60, **variables).names().of(NAMELESS) > 0.8
    assert not server.asked and not (tmp_path / "cache").exists()
    assert_work_has_name_and_line(record(tmp_path, program, 60, **server.variables))
    assert server.asked.count(wanted) == 1


@pytest.mark.parametrize("flags", [
    *(f"-fuse-ld={linker}" for linker in LINKERS), "-fuse-ld=mold -s", "-Wl,-z,now",
    "-fcf-protection -Wl,-z,ibtplt", "-fuse-ld=lld -fcf-protection -Wl,-z,force-ibt",
])
def test_plt_entries(tmp_path, flags):
    stacks = record(tmp_path, build(tmp_path / "prog", "stubs", *flags.split())).stacks()
    for function in ("abs", "labs", "strspn"):
        assert stacks.of(rf"[^;]+;__libc_start_main;.*;{function}@plt") > 0.1


@pytest.mark.parametrize("linker", LINKERS)
def test_plt_entries_in_a_static_program(tmp_path, linker):
    program = build(tmp_path / "prog", "stubs", "-static", "-DSTATIC", f"-fuse-ld={linker}")
    assert record(tmp_path, program).stacks().of(f"{MAIN};spin_in;strspn@plt") > 0.8


@pytest.mark.parametrize("symbol, name", [
    ("_ZN6shapes6CircleIdE4areaEv", "shapes::Circle<double>::area"),
    ("_ZN6shapes4drawEi.isra.0", "shapes::draw"),
    ("_ZN6shapes6circle4area17h0123456789abcdefE", "shapes::circle::area"),
    ("_ZN6shapes15Ring$LT$u32$GT$4area17h0123456789abcdefE.llvm.42", "shapes::Ring<u32>::area"),
    ("_RNvNtCs1234_6shapes6circle4area", "shapes::circle::area"),
    ("_Znot_mangled", "_Znot_mangled"),
])
def test_demangling(tmp_path, symbol, name):
    program = build(tmp_path / "prog", "named", name=symbol)
    assert record(tmp_path, program, 60).names().of(re.escape(name)) > 0.8


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-g"), ("gcc", "-gdwarf-4"), ("gcc", "-g -flto"), ("clang", "-g"),
    ("clang", "-gline-tables-only -fuse-ld=lld"),
])
def test_inlined_frames_and_lines(tmp_path, compiler, flags):
    program = build(tmp_path / "prog", "inlined", *flags.split(), compiler=compiler)
    recording = record(tmp_path, program)
    assert recording.stacks().of(f"{MAIN};host;outer;inner") > 0.9
    assert recording.names().of("host") > 0.9
    assert "inner (inlined)\n" in recording.text("-s", "comm", "-g").stdout

    source = (PROGRAMS / "inlined.c").read_text().splitlines()
    lines = {found[1]: f"inlined.c:{number}" for number, line in enumerate(source, 1)
             if (found := re.search(r"/\* in (\w+)", line))}
    assert recording.names("srcline").of(lines["inner"]) > 0.9
    rows = recording.rows("-s", "sym,srcline", "--children")
    hot = {row["sym"]: row["srcline"] for row in rows
           if row["children_cpu_ns"] > rows[0]["children_cpu_ns"] / 2}
    assert {name: hot[name] for name in lines} == lines


def record_jit(folder, *steps):
    recording = record(folder, build(folder / "prog", "jit"), *steps)
    Path(f"/tmp/perf-{int(recording.output)}.map").unlink(missing_ok=True)
    return recording


@pytest.mark.parametrize("steps", ["NAME run", "run NAME", "memfd NAME run"])
def test_a_perf_map(tmp_path, steps):
    name = "draw <main>.js:1"
    recording = record_jit(tmp_path, *(step.replace("NAME", name) for step in steps.split()))
    assert recording.stacks().of(f"{MAIN};run;{re.escape(name)}") > 0.9
    assert "[jit]" not in recording.text("-s", "sym").stderr


def test_a_trampoline_like_pythons(tmp_path):
    recording = record_jit(tmp_path, "trampoline", "py::draw:/app.py", "run")
    assert recording.stacks().of(f"{MAIN};run;py::draw:/app.py;interpret") > 0.9


def test_the_perf_map_of_node(tmp_path):
    recording = record(tmp_path, "node", "--perf-basic-prof", "-e", """
        function draw() { let sum = 0; for (let i = 0; i < 1e6; i++) sum ^= i; return sum; }
        for (let turn = 0; turn < 400; turn++) draw();
        console.log(process.pid)""")
    Path(f"/tmp/perf-{int(recording.output)}.map").unlink()
    drawing = recording.stacks("--dsos", "[jit]")
    assert drawing.of(rf"_start;{LIBC}node::Start;.*;draw \(\[eval\]:2\)") > 0.8


def test_generated_code_without_a_map(tmp_path):
    recording = record_jit(tmp_path, "run")
    assert recording.names().of(r"\[jit\]\+0x[0-9a-f]+") > 0.9
    assert "/tmp/perf-PID.map" in recording.text("-s", "sym").stderr


def test_nameless_code_is_grouped_by_function(tmp_path):
    program = build(tmp_path / "prog", "neighbours", "-rdynamic", "-fno-toplevel-reorder")
    symbols = [line.split() for line in run("nm", "-n", "--defined-only", program).splitlines()]
    order = [name for _, _, name in symbols]
    run("strip", program)
    recording = record(tmp_path, program)
    names = recording.names()
    for function in ("first", "second"):
        place = order.index(function)
        assert order[place - 1] == f"before_{function}"
        assert names.of(rf"prog\+{int(symbols[place][0], 16):#x}") == pytest.approx(0.5, abs=0.1)
    assert names.of("before_.*") == 0

    text = recording.text("-s", "sym")
    note = re.search(rf"{program} lacks symbols for ([\d.]+)% of the time: .*DEBUGINFOD_URLS",
                     text.stderr)
    shown = re.findall(rf"s +([\d.]+)% .* {NAMELESS}", text.stdout)
    assert float(note[1]) == pytest.approx(sum(map(float, shown)), abs=0.3)
    assert "lacks" not in recording.text().stderr


@IDENTITIES
def test_a_program_built_run_briefly_and_deleted(tmp_path, identity):
    recording = record(tmp_path, "sh", "-c",
                       f"gcc -O2 {identity} -o prog {PROGRAMS}/named.c && ./prog 50 && rm prog")
    assert recording.stacks("--comms", "prog").of(f"{MAIN};enter;work") > 0.8


@IDENTITIES
@pytest.mark.parametrize("rebuild", [
    "cp {0} prog", "gcc {1} -o prog {0}.o", "gcc {1} -fuse-ld=mold -o prog {0}.o",
])
def test_one_path_rebuilt(tmp_path, identity, rebuild):
    """With the system's debug files to read, the recorder is behind when the file changes."""
    for name in ("old", "new"):
        build(tmp_path / f"{name}.o", "named", "-c", name=name)
        run("gcc", identity, "-o", name, f"{name}.o", cwd=tmp_path)
    order = ["old", "new", "old"]
    script = " && ".join(f"{rebuild.format(name, identity)} && ./prog 50" for name in order)
    recording = record(tmp_path, "sh", "-c", script, WPLAT_DEBUG_PATH="/usr/lib/debug")
    rows = recording.rows("-s", "pid,sym", "--comms", "prog")
    hottest = {row["pid"]: row["sym"] for row in reversed(rows)}
    assert [hottest[pid] for pid in sorted(hottest)] == order


def test_another_library_at_the_same_address(tmp_path):
    libraries = [build(tmp_path / f"{name}.so", "named", "-shared", "-fPIC", name=name)
                 for name in ("old", "new")]
    recording = record(tmp_path, build(tmp_path / "prog", "loader"), *libraries)
    first, second = recording.output.split()
    assert first == second
    for name in ("old", "new"):
        assert recording.names("dso,sym").of(f"{name}.so {name}") == pytest.approx(0.5, abs=0.1)
    assert recording.stacks().of(f"{MAIN};enter;(old|new)") > 0.9


def test_a_report_needs_nothing_of_the_build_tree(tmp_path):
    tree = tmp_path / "tree"
    tree.mkdir()
    split(build(tree / "prog", "inlined", "-g"), tree / "prog.debug", link=True)
    recording = record(tmp_path, tree / "prog")

    def reports():
        return [recording.text(*args.split()).stdout
                for args in ("-s dso,sym,srcline", "--children -g", "-g callee,0 --json")]

    before = reports()
    shutil.rmtree(tree)
    assert reports() == before
    assert "inlined.c:" in before[0] and "inner (inlined)" in before[1]


@IDENTITIES
def test_each_binary_is_parsed_once(tmp_path, identity):
    """Parsing a program opens its debug file, and inotify counts that."""
    opened, closed, event = 0x20, 0x10, "iIII"
    split(build(tmp_path / "prog", "named", "-g", identity), tmp_path / "prog.debug", link=True)
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as watch:
        libc.inotify_add_watch(watch.fileno(), bytes(tmp_path / "prog.debug"), opened | closed)

        def opens(runs):
            recording = record(tmp_path, "sh", "-c", "./prog 30; " * runs)
            assert len(recording.rows("-s", "pid", "--symbols", "work")) == runs
            return [mask for _, mask, _, _ in struct.iter_unpack(event, watch.read())].count(opened)

        assert opens(8) == opens(1) > 0


def damaged_copies(whole, program):
    """A program's file, harmed in the parts that running it does not need."""
    sections = re.findall(r"\] (\S+) +\w+ +\w{16} (\w+) (\w+)", run("readelf", "-SW", program))
    spans = {name: (int(at, 16), int(size, 16)) for name, at, size in sections}
    (table,) = struct.unpack_from("<Q", whole, 0x28)
    spans["headers"] = (table, len(whole) - table)
    for end in (spans[".debug_info"][0] + 40, spans[".symtab"][0] + 100, len(whole) - 100):
        yield whole[:end]
    chance = random.Random(1)
    for name, (at, size) in spans.items():
        if re.match(r"\.(debug_|eh_frame|symtab|strtab|shstrtab)|headers", name):
            for changes in (2, 8, 64):
                copy = bytearray(whole)
                for _ in range(changes):
                    byte = chance.choice([0, 255, *chance.randbytes(2)])
                    copy[at + chance.randrange(size)] = byte
                yield copy


def test_damaged_files_harm_no_other_names(tmp_path):
    program = build(tmp_path / "prog", "named", "-g", NO_BUILD_ID)
    copies = list(damaged_copies(program.read_bytes(), program))
    for number, content in enumerate(copies):
        (tmp_path / f"damaged{number}").write_bytes(content)
        (tmp_path / f"damaged{number}").chmod(0o755)
    recording = record(tmp_path, "sh", "-ec", "for file in ./damaged* ./prog; do $file 20; done")
    assert len([name for name in recording.names("dso") if "damaged" in name]) == len(copies)
    assert recording.stacks("--comms", "prog").under("work").of(f"{MAIN};enter;work.*") == 1
    # The unwind table is found without the section headers.
    assert recording.stacks("--comms", "damaged0").of(r"\[cut\].*") < 0.2
