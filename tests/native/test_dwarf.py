# SPDX-License-Identifier: GPL-2.0-only
"""The forms that DWARF comes in. Each program is made by a script, and one recording runs them."""

import os
import re

import pytest

from stacks import MAIN, PROGRAMS, build, record, run
from support import WPLAT
from viewers import pprof

HELPERS = f"""
    compile() {{ "$@" -O2 -DMS=15 {PROGRAMS}/inlined.c; }}
    split() {{ objcopy --only-keep-debug "$@" prog prog.debug; strip prog; }}
    link() {{ objcopy --add-gnu-debuglink=prog.debug prog; }}
    id() {{ readelf -n $1 2>/dev/null | sed -n 's/.*Build ID: //p'; }}
    store() {{ install -D $1 ../store/.build-id/$(id $1 | sed 's,..,&/,').debug; rm $1; }}
    serve() {{ install -D $1 ../served/buildid/$(id $1)/debuginfo; rm $1; }}
    own() {{ cp ../plain prog; printf $(basename $PWD | md5sum | cut -c-20) |
             dd of=prog bs=1 conv=notrunc status=none \\
                seek=$((0x$(objdump -h prog | awk '/build-id/ {{print $6}}') + 16)); }}
    pair() {{ compile gcc -g -o prog -Dturn=turn_$(basename $PWD | tr - _); cp prog twin; }}
"""
WHOLE = {
    "zlib-gnu": "own; objcopy --compress-debug-sections=zlib-gnu prog",
    "zstd": "own; objcopy --compress-debug-sections=zstd prog",
    "zlib-gnu-apart": "own; split --compress-debug-sections=zlib-gnu; link",
    "zstd-apart": "own; split --compress-debug-sections=zstd; store prog.debug",
    "no-symtab": "own; strip --keep-section='.debug_*' prog",
    "dwo-4": "compile gcc -gdwarf-4 -gsplit-dwarf -o prog",
    "dwo-5": "compile gcc -gdwarf-5 -gsplit-dwarf -gz -o prog; split; link",
    "dwo-moved": "mkdir a; cd a; compile gcc -g -gsplit-dwarf -o prog; mv * ..",
    "dwo-in-object": "compile clang -g -gsplit-dwarf=single -c; clang -o prog inlined.o",
    "dwp-4": "compile gcc -gdwarf-4 -gsplit-dwarf -o prog; dwp -e prog; rm *.dwo",
    "dwp-5": "compile clang -gdwarf-5 -gsplit-dwarf -c; clang -o prog inlined.o; "
             "llvm-dwp -e prog -o prog.dwp; rm *.dwo",
    "dwz-relative": "pair; mkdir ../common; dwz -m ../common/a -r prog twin",
    "dwz-5": "pair; dwz -5 -m shared prog twin",
    "dwz-by-id": "pair; dwz -m shared -M /none prog twin; split; store prog.debug; store shared",
    "dwz-unpacked": "pair; dwz -m shared -M /usr/lib/debug/.dwz/wplat-test prog twin; "
                    "install -D shared ../store/.dwz/wplat-test",
    "dwz-served": "pair; dwz -m shared -M /none prog twin; split; serve prog.debug; serve shared",
    "prelinked": "compile gcc -g -o prog -Wl,--build-id=0x12345678; split; store prog.debug; "
                 "compile gcc -s -o prog -Wl,--build-id=0x12345678,-Ttext-segment=0x500000",
}
# What is missing takes the inlined frames with it, and puts no others in their place.
PARTIAL = {
    "dwo-stale": "compile gcc -g -gsplit-dwarf -o prog; mv prog kept; "
                 "compile gcc -g -gsplit-dwarf -Dinner=other -o prog; mv kept prog",
    "dwo-fifo": "compile gcc -g -gsplit-dwarf -o prog; for f in *.dwo; do rm $f; mkfifo $f; done",
    "dwz-gone": "pair; dwz -m shared prog twin; rm shared; mkfifo shared",
}


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    build(folder / "plain", "inlined", "-g", "-DMS=15")
    for name, script in (WHOLE | PARTIAL).items():
        (folder / name).mkdir()
        run("bash", "-ec", HELPERS + script, cwd=folder / name)
        os.rename(folder / name / "prog", folder / name / name)
        if name.startswith("dwp"):
            os.rename(folder / name / "prog.dwp", folder / name / f"{name}.dwp")
    return record(folder, "sh", "-ec", ";".join(f"{name}/{name}" for name in WHOLE | PARTIAL),
                  WPLAT_DEBUG_PATH=f"{folder}/store", DEBUGINFOD_URLS=f"file://{folder}/served",
                  DEBUGINFOD_CACHE_PATH=f"{folder}/cache")


def line_of(source, comment):
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [at for at, line in enumerate(lines, 1) if comment in line]
    return number


@pytest.mark.parametrize("name", WHOLE)
def test_inlined_frames_and_their_lines(forms, name):
    assert forms.stacks("--comms", name).under("host").of(".*;main;host;outer;inner(;.*)?") == 1
    rows = forms.rows("-s", "sym,srcline", "--children", "--comms", name)
    assert {(row["sym"], row["srcline"]) for row in rows} >= {
        (function, f"inlined.c:{line_of('inlined.c', f'/* in {function}')}")
        for function in ("host", "outer", "inner")}


@pytest.mark.parametrize("name", PARTIAL)
def test_a_missing_part_gives_no_wrong_frames(forms, name):
    stacks = forms.stacks("--comms", name).under("host")
    assert stacks.of(f"{MAIN};host(;clock_gettime.*)?") == 1


def test_pprof_can_fold_inlined_frames_into_their_function(forms, tmp_path):
    path = tmp_path / "a.pb.gz"
    run(WPLAT, "export", "-i", forms.path, "--comms", "zstd", "--weight", "cpu", "-o", path)
    assert re.search(r"cum%\n.*%  inner \(inline\)\n", pprof("-top", path))
    assert re.search(r"cum%\n.*%  host\n", pprof("-top", "-noinlines", path))
    assert f"\nPeriod: {10**9 // 997}\n" in pprof("-raw", path)


@pytest.mark.parametrize("compiler, flags", [
    ("g++", "-gdwarf-3"), ("g++", "-g -flto"), ("g++", "-g -gsplit-dwarf"), ("clang++", "-g"),
])
def test_inlined_cxx_functions_keep_their_scopes(tmp_path, compiler, flags):
    run(compiler, "-O2", *flags.split(), "-o", "prog", PROGRAMS / "scopes.cc", cwd=tmp_path)
    recording = record(tmp_path, "./prog")
    spinning = recording.stacks().under("spin")
    callers = {re.search(r";host;(.+);spin", stack)[1] for stack in spinning}
    lambdas = {f"host()::$_{number}::operator()" if compiler == "clang++" else
               f"host::{{lambda at line {line_of('scopes.cc', f'auto {name}')}}}::operator()"
               for number, name in enumerate(["first", "second"])}
    assert callers == lambdas | {"shapes::area", "shapes::Circle::draw"} | {
        f"(anonymous namespace)::{name}"
        for name in ("Reader::run", "Writer::run", "Box<char>::fill<3>")}
    rows = recording.rows("-s", "sym,srcline", "--children")
    assert {row["srcline"] for row in rows if row["sym"] == "shapes::area"} == {
        f"scopes.cc:{line_of('scopes.cc', f'by {kind}')}" for kind in ("int", "double")}


def test_discarded_code_lends_no_lines(tmp_path):
    """Its rows are left at address 0, from where a long function reaches over real code."""
    filler = 'asm volatile(".skip 12, 0x90");\n' * 600
    (tmp_path / "dead.h").write_text(f"void dead(void) {{\n{filler}}}\n")
    program = build(tmp_path / "prog", "inlined", "-g", "-DMS=30", "-include",
                    f"{tmp_path}/dead.h", "-ffunction-sections", "-Wl,--gc-sections")
    recording = record(tmp_path, program)
    assert recording.stacks().of(f"{MAIN};host;outer;inner") > 0.8
    assert recording.names("srcline").of(r"dead\.h.*") == 0
