# SPDX-License-Identifier: GPL-2.0-only
"""What the recorder spends on the files that names come from is bounded."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from stacks import Recording, build, record, run
from support import WPLAT, report, wplat

MIB = 1 << 20
RECORD = [WPLAT, "record", "--engine", "perf", "-e", "cpu-clock:u", "--"]
NO_DEBUG_FILES = os.environ | {"WPLAT_DEBUG_PATH": "", "DEBUGINFOD_URLS": ""}


def libraries(folder, count, size=0):
    """A command that loads this many, each with a build id of its own."""
    mark = bytes(range(100, 120))
    image = build(folder / "base.so", "named", "-shared", "-fPIC",
                  f"-Wl,--build-id=0x{mark.hex()}").read_bytes()
    paths = [folder / f"{number}.so" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(image.replace(mark, (number + 1).to_bytes(len(mark), "big")))
        os.truncate(path, max(size, len(image)))
    return [build(folder / "prog", "libraries"), *paths]


def losses(folder):
    return report(folder / "wplat.data", engine="perf")["losses"]


def copied_bytes(pid):
    total = 0
    for link in Path(f"/proc/{pid}/fd").iterdir():
        try:
            total += link.stat().st_blocks * 512 if "memfd" in os.readlink(link) else 0
        except FileNotFoundError:
            pass
    return total


def test_copies_of_fresh_libraries_stop_at_their_budget(tmp_path):
    with subprocess.Popen(RECORD + libraries(tmp_path, 40, 8 * MIB), cwd=tmp_path,
                          env=NO_DEBUG_FILES, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == b"done\n"
        # The last library's samples are written only after every library has been opened.
        while "39.so" not in wplat("report", "-i", tmp_path / "wplat.data", "-s", "dso",
                                   status=None).stdout:
            assert recorder.poll() is None
        copied = copied_bytes(recorder.pid)
    assert 64 * MIB < copied <= 128 * MIB
    assert Recording(tmp_path / "wplat.data").names("dso,sym").of("39.so work") > 0.8


def test_more_libraries_than_descriptors(tmp_path):
    subprocess.run(RECORD + libraries(tmp_path, 2000), cwd=tmp_path, env=NO_DEBUG_FILES,
                   stdin=subprocess.DEVNULL, check=True,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)))
    assert Recording(tmp_path / "wplat.data").names("sym", "--dsos", "1999.so").of("work") > 0.9
    assert "unopened_files" not in losses(tmp_path)


def record_jit(folder, prepare, steps):
    """Returns the messages, the recorder's peak memory, and its CPU time with the program's."""
    build(folder / "prog", "jit")
    script = f"MAP=/tmp/perf-$$.map; {prepare}; exec ./prog {steps}"
    done = subprocess.run(["/usr/bin/time", "-o", "usage", "-f", "%M %U %S", *RECORD,
                           "sh", "-c", script], cwd=folder, env=NO_DEBUG_FILES,
                          capture_output=True, text=True, check=True)
    Path(f"/tmp/perf-{int(done.stdout)}.map").unlink()
    peak_kib, user, system = map(float, (folder / "usage").read_text().split())
    return done.stderr, peak_kib * 1024, user + system


def test_an_empty_jit_map_costs_next_to_nothing(tmp_path):
    _, _, plain = record_jit(tmp_path, ": >$MAP", "run run")
    _, peak, seconds = record_jit(tmp_path, "truncate -s 100M $MAP", "run run")
    assert peak < 50 * MIB
    assert seconds < plain + 0.15


def test_of_a_jit_map_over_the_limit_the_end_is_read(tmp_path):
    messages, peak, _ = record_jit(tmp_path, "truncate -s 2G $MAP; echo >>$MAP", "draw run")
    assert Recording(tmp_path / "wplat.data").names().of("draw") > 0.8
    assert peak < 50 * MIB
    assert losses(tmp_path)["long_jit_maps"] == 1 and "too long" in messages


def test_a_jit_map_that_grows_while_its_code_runs(tmp_path):
    record_jit(tmp_path, "seq -f '%.0f0 8 filler' 100000 >$MAP", "old run run new run run")
    names = Recording(tmp_path / "wplat.data").names("sym", "--dsos", "[jit]")
    assert names.of("new") > 0.4 and names.of("old|new") == 1


@pytest.fixture
def shared_entries(tmp_path):
    """A program whose inlined functions are named in the file that dwz shares among several."""
    programs = [build(tmp_path / name, "inlined", "-g") for name in ("prog", "twin")]
    run("dwz", "-m", tmp_path / "shared", *programs)
    return tmp_path / "shared"


def test_the_file_of_dwz_is_read(tmp_path, shared_entries):
    assert record(tmp_path, "./prog").stacks().of(".*;host;outer;inner") > 0.9


def test_a_fifo_in_its_place_is_not_opened(tmp_path, shared_entries):
    shared_entries.unlink()
    os.mkfifo(shared_entries)
    subprocess.run(["timeout", "-s", "KILL", "20", *RECORD, "./prog"], cwd=tmp_path,
                   env=NO_DEBUG_FILES, check=True)
    recording = Recording(tmp_path / "wplat.data")
    assert recording.names().of("host") > 0.9
    assert recording.stacks().of(".*;outer;inner") == 0
