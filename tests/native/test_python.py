# SPDX-License-Identifier: GPL-2.0-only
"""Python's frames, on the perf engine."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import python_checks as checks
from python_checks import SCRIPTS, SHARES
from pythons import TESTED, python
from stacks import Recording, record, run
from support import WPLAT, wplat

DEBIAN = python("debian").resolve()
SCENES = SCRIPTS / "scenes.py"
MS = 1_000_000


@pytest.mark.parametrize("version", TESTED)
def test_the_layout_and_the_decoders_agree_with_the_real_thing(tmp_path, version):
    checks.check_layout(tmp_path, version)
    checks.check_decoders(tmp_path, version)


@pytest.mark.parametrize("version", TESTED)
def test_shares_lines_and_callers_are_those_of_the_samples_moment(tmp_path, version):
    recording = checks.record_shares(tmp_path, version, 1.5, "--call-graph", "dwarf,16384",
                                     "-m", "16M" if os.geteuid() == 0 else "2M")
    assert checks.share_error(recording) < 3
    (line,) = checks.marked_lines(SHARES, "heavy")
    assert recording.names("srcline", "-S", "heavy").of(f"shares.py:{line}") > 0.5
    verdicts = checks.judge_callers(recording)
    if version == "3.9":
        assert verdicts["right"] > 0.995 * verdicts.total(), verdicts
    assert verdicts["right"] > 0.5 * verdicts.total(), verdicts
    assert verdicts["wrong"] < 0.03 * verdicts.total(), verdicts


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return checks.record_shares(tmp_path_factory.mktemp("plain"), "debian", 0.8)


def test_a_plain_recording_and_report_show_the_functions(plain):
    assert checks.share_error(plain) < 3
    assert re.search(r"Function\n.* heavy \(shares.py\)\n", plain.text().stdout)
    assert plain.names("dso").of("shares.py") > 0.9
    # Each tick is one sample, though the thread has two events.
    assert sum(row["samples"] for row in plain.rows("-s", "sym")) < 4000 * 1.2 * sum(
        row["cpu_ns"] for row in plain.rows()) / 1e9


def test_the_interpreters_own_functions_can_be_asked_for(plain):
    assert plain.names("dso", "--native").of(DEBIAN.name) > 0.2
    assert plain.names("sym", "--native")["PyObject_Str"]


def test_exports_and_annotate_have_the_functions(plain):
    folded = wplat("export", "--format", "folded", "-o", "-", "-i", plain.path).stdout
    assert re.search(r";計算 \(shares.py\) \d+$", folded, re.M)
    listing = json.loads(wplat("annotate", "--json", "-i", plain.path, "heavy").stdout)
    assert max(listing["lines"], key=lambda line: line["cpu_ns"])["text"].endswith("# heavy")
    done = wplat("annotate", "-i", plain.path)
    assert "total += i * i" in done.stdout and "Instruction" not in done.stdout
    assert not done.stderr


def test_threads_children_and_namesakes_under_another_name_deep_in_a_build(tmp_path):
    run("gcc", "-I", checks.headers("debian"), "-o", tmp_path / "tool", SCRIPTS / "embed.c",
        f"-l{DEBIAN.name}")
    (tmp_path / "Makefile").write_text(
        f"all:\n\tsh -c './tool -S {SCENES} namesakes offspring; true'\n"
        + f"\t{DEBIAN} -S {SCENES} brief\n" * 5)
    rows = {row["sym"]: row for row in record(tmp_path, "make", "-s", how=()).rows("-s", "sym")}
    for name, ms in (("work (one/util.py)", 50), ("work (two/util.py)", 50),
                     ("in_child (up.py)", 80), ("in_thread (up.py)", 80),
                     ("brief_work (up.py)", 150)):
        # A hypervisor's pause adds to a function's time, but gives it only one sample.
        assert rows[name]["cpu_ns"] > 0.6 * ms * MS and rows[name]["samples"] < 1.2 * ms, rows


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return record(tmp_path_factory.mktemp("scenes"), DEBIAN, "-S", SCENES, "callback", "compiling")


def test_native_frames_lie_between_pythons(scenes):
    stacks = scenes.stacks().under("in_callback (up.py)")
    assert stacks.of(r"_start;.*;callback \(scenes.py\);.*ffi_call;.*qsort.*"
                     r"<lambda> \(scenes.py\);.*in_callback \(up.py\).*") > 0.8
    assert not stacks.of(".*EvalFrame.*")


def test_code_that_takes_the_place_of_other_code_does_not_get_its_samples(scenes):
    names = scenes.names()
    never_ran = sum(ns for name, ns in names.items() if name.startswith("not_"))
    # Of 150 ms. Each address may mislead one reading of the rings, before it is known to be reused.
    assert never_ran < 20 * MS and names["[unknown Python function]"] > 50 * MS


def test_an_ordinary_user_sees_who_runs_and_who_sleeps():
    with tempfile.TemporaryDirectory() as name:
        folder, nobody = Path(name), {}
        for path in WPLAT, SCENES:
            shutil.copy(path, folder)
        if os.geteuid() == 0:
            nobody = {"user": 65534, "group": 65534, "extra_groups": []}
            os.chown(folder, 65534, 65534)
        for options, scene in (["-o", "plain"], "namesakes"), (["--off-cpu"], "sleeps"):
            subprocess.run(["./wplat", "record", "--engine", "perf", *options, "--", DEBIAN, "-S",
                            "scenes.py", scene], cwd=folder, check=True, **nobody)
        assert Recording(folder / "plain").names()["work (two/util.py)"] > 25 * MS
        asleep = list(checks.samples(Recording(folder / "wplat.data"), "--weight", "off-cpu"))
    (line,) = checks.marked_lines(SCENES, "doze")
    assert any(frames[0] == ("doze", line) and [name for name, _ in frames[1:]] ==
               ["sleeps", "<module>"] for frames in asleep), asleep
    assert any([name for name, _ in frames[:3]] == ["Condition.wait", "Event.wait", "forever"]
               for frames in asleep), asleep


def test_an_unknown_version_has_native_frames_and_one_note(tmp_path):
    image = DEBIAN.read_bytes()
    address = int(re.search(r"^(\w+) . Py_Version", run("nm", "-D", DEBIAN), re.M)[1], 16)
    start, offset = re.search(r"\.rodata +PROGBITS +(\w+) (\w+)",
                              run("readelf", "-SW", DEBIAN)).groups()
    minor = address - int(start, 16) + int(offset, 16) + 2
    (tmp_path / "future").write_bytes(image[:minor] + bytes([42]) + image[minor + 1:])
    (tmp_path / "future").chmod(0o755)
    recording = record(tmp_path, "./future", "-S", SCENES, "brief")
    assert recording.names()["_PyEval_EvalFrameDefault"]
    assert not recording.stacks().of(r".*(\.py\)|Python function).*")
    assert recording.text().stderr.count("future is an unknown release of Python 3.42") == 1


def test_no_python_reads_none(tmp_path):
    recording = record(tmp_path, DEBIAN, "-S", SCENES, "brief", how=("--no-python",))
    assert recording.names()["_PyEval_EvalFrameDefault"]
    assert "Function" not in recording.text().stdout
