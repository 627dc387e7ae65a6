# SPDX-License-Identifier: GPL-2.0-only
"""Code that linkers, loaders and packagers present in unusual ways."""

import re
import struct
import subprocess
import zipfile

import pytest

from stacks import LIBC, MAIN, Recording, build, record, run
from support import wplat

PAGE = 4096
COUNTER = 'void {}(long turns) {{ while (turns--) __asm__ volatile(""); }}'


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    for linker in ("bfd", "lld", "gold"):
        build(folder / linker, "moved", f"-fuse-ld={linker}")
    build(folder / "library.so", "named", "-shared", "-fPIC", name="in_library")
    build(folder / "named", "named", "-g", "-no-pie", "-rdynamic")
    build(folder / "launcher", "launcher")
    return folder


def attach(folder, *command, then=lambda: None):
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            then()
            wplat("record", "--engine", "perf", "-e", "cpu-clock:u", "-g", "-m", "1024", "-p",
                  process.pid, "-d", "0.3", cwd=folder, env={"WPLAT_DEBUG_PATH": ""})
        finally:
            process.kill()
    return Recording(folder / "wplat.data")


@pytest.mark.parametrize("linker, how", [("bfd", "anonymous"), ("gold", "file")])
def test_text_moved_while_recording(built, tmp_path, linker, how):
    recording = record(tmp_path, built / linker, how, 40)
    assert recording.stacks().of(f"{MAIN};run;enter;work") > 0.8


@pytest.mark.parametrize("linker, how, library", [
    ("bfd", "file", ""), ("lld", "anonymous", ""), ("gold", "file", ""),
    ("bfd", "anonymous", "library.so"),
])
def test_text_moved_before_attaching(built, tmp_path, linker, how, library):
    recording = attach(tmp_path, built / linker, how, "20000", *[built / library] * bool(library))
    assert recording.stacks().of(f"{MAIN};run;enter;{'in_library' if library else 'work'}") > 0.8


def test_a_library_s_text_moved_while_recording(built, tmp_path):
    """It must still be running when the recorder asks whether the library is loaded."""
    recording = record(tmp_path, built / "bfd", "anonymous", 40, built / "library.so",
                       how=["-g", "-d", "1"], LINGER="3")
    assert recording.stacks().of(f"{MAIN};run;enter;in_library") > 0.8


def test_generated_code_where_a_library_was_does_not_get_its_names(built, tmp_path):
    recording = record(tmp_path, built / "bfd", "unloaded", 100, built / "library.so",
                       LINGER="1")
    assert recording.names().of(r"\[jit\].*") > 0.8
    assert recording.names().of("enter|in_library") == 0


def test_attaching_after_the_main_thread_has_exited(built, tmp_path):
    """With its file gone too, the program can only be reached through the other thread."""
    run("cp", built / "bfd", tmp_path / "prog")
    recording = attach(tmp_path, "./prog", "leaderless", "20000", then=(tmp_path / "prog").unlink)
    assert recording.stacks().of(rf"(?!\[cut){LIBC}run;enter;work") > 0.8


def test_libraries_mapped_from_an_archive(built, tmp_path):
    offsets = []
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        for name in ("first", "second"):
            library = tmp_path / name
            run("gcc", "-O2", "-shared", "-o", library, "-xc", "-", input=COUNTER.format(name))
            member = zipfile.ZipInfo(name)
            start = archive.fp.tell() + zipfile.sizeFileHeader + len(name)
            member.extra = bytes(-start % PAGE)
            address = int(re.search(rf"(\w+) T {name}", run("nm", library))[1], 16)
            offsets.append(start + len(member.extra) + address)
            archive.writestr(member, library.read_bytes())
    stacks = record(tmp_path, built / "launcher", "app.zip", *offsets).stacks()
    assert min(stacks.of(f"{MAIN};first"), stacks.of(f"{MAIN};second")) > 0.2


def without_section_headers(program, copy):
    image = bytearray(program.read_bytes())
    struct.pack_into("<Q", image, 0x28, 0)
    struct.pack_into("<HH", image, 0x3c, 0, 0)
    copy.write_bytes(image)
    copy.chmod(0o755)


def test_programs_that_are_started_or_edited_oddly(built, tmp_path):
    loader = re.search(r"interpreter: (.+)\]", run("readelf", "-l", built / "named"))[1]
    run("patchelf", "--set-rpath", "/far" * 2000, "--output", tmp_path / "patched", built / "named")
    without_section_headers(built / "named", tmp_path / "headless")
    recording = record(tmp_path, "sh", "-ec", f"{loader} {built}/named 40; ./patched 40; "
                       f"./headless 40; {built}/launcher {built}/named")
    names = recording.names("dso,sym")
    for dso in ("named", "patched", "headless", "memfd:copy"):
        assert names.of(f"{dso} work") > 0.15
    assert recording.stacks().under("work").of(f"{MAIN};enter;work(;.*)?") == 1


def test_nameless_functions_stay_whole_without_section_headers(tmp_path):
    without_section_headers(build(tmp_path / "full", "named"), tmp_path / "prog")
    address = int(re.search(r"(\w+) T work", run("nm", tmp_path / "full"))[1], 16)
    assert record(tmp_path, "./prog", 40).names().of(rf"prog\+{address:#x}") > 0.8


def test_unusual_symbols(tmp_path):
    program = build(tmp_path / "prog", "layouts", "-rdynamic")
    run("strip", "-o", tmp_path / "stripped", program)
    recording = record(tmp_path, "sh", "-c", "./prog; ./stripped")
    stacks = recording.stacks("--comms", "prog")
    for name in ("untyped", "unsized", "with_rules", r"prog\+0x\w+", "chosen", "aliased",
                 r"parted\.cold"):
        assert stacks.of(f"{MAIN};{name}") > 0.02, name
    assert stacks.of(".*before") == 0
    # With symbols gone, nothing but unwind rules says where an unsized one ends.
    names = recording.names("sym", "--comms", "stripped")
    assert names.of("with_rules") > 0.02 and names.of("untyped|unsized|before") == 0


@pytest.mark.parametrize("linker", ["gold", "lld"])
def test_folded_functions_have_one_of_their_names_and_its_inlined_frames(tmp_path, linker):
    source = "".join(
        f"static inline {COUNTER.format(f'in_{name}')}\n"
        f"__attribute__((noipa)) void {name}(long turns) {{ in_{name}(turns); }}\n"
        for name in ("longer_name", "brief", "another_one"))
    run("gcc", "-O2", "-g", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all", "-o",
        tmp_path / "prog", "-xc", "-", input=source + "int main() { longer_name(1); brief(5e7); "
        "another_one(1); return 0; }")
    addresses = re.findall(r"(\w+) T (?:brief|longer_name)", run("nm", tmp_path / "prog"))
    assert len(addresses) == 2 and addresses[0] == addresses[1]
    assert record(tmp_path, "./prog").stacks().of(rf"{MAIN};(\w+);in_\1") > 0.8
