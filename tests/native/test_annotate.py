# SPDX-License-Identifier: GPL-2.0-only
"""wplat annotate, on a program whose hot lines are known."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import invented
from stacks import PROGRAMS, run
from support import near, report, totals, wplat

SOURCE = (PROGRAMS / "loops.c").read_text().splitlines()
HOT, WARM = (next(number for number, text in enumerate(SOURCE, 1) if f"the {kind} line" in text)
             for kind in ("hot", "warm"))


def compile_in(folder, *flags):
    """From a relative path, as a build does."""
    run("gcc", "-O2", "-o", "app", "src/loops.c", *flags, cwd=folder)


def record(folder, *flags, ms=30):
    (folder / "src").mkdir()
    for name in ("loops.c", "burn.h"):
        shutil.copy(PROGRAMS / name, folder / "src")
    with (folder / "src/loops.c").open("r+b") as source:
        text = source.read().replace(b"the hot line", b"the hot line \x1b[31m\xff")
        source.seek(0)
        source.write(text)
    compile_in(folder, *flags)
    wplat("record", "--engine", "perf", "-F", 4000, "--", "./app", ms, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record(tmp_path_factory.mktemp("annotate"), "-g", ms=150)


def annotate(folder, *args, **options):
    return wplat("annotate", "-i", folder / "wplat.data", *args, **options)


def test_a_hot_loop_is_on_its_line(recorded):
    code = json.loads(annotate(recorded, "--json", "work").stdout)
    lines = {line["line"]: line for line in code["lines"] if Path(line["file"]).name == "loops.c"}
    assert lines[HOT]["cpu_ns"] == near(0.75 * code["cpu_ns"], 0.1)
    assert lines[WARM]["cpu_ns"] == near(0.25 * code["cpu_ns"], 0.25)
    assert "the hot line" in lines[HOT]["text"]
    (scope,) = report(recorded / "wplat.data", "-s", "sym,srcline", engine="perf")["scopes"]
    assert lines[HOT]["wall_ns"] == totals(scope, "srcline")[f"loops.c:{HOT}"]
    (scope,) = report(recorded / "wplat.data", "-s", "sym", engine="perf")["scopes"]
    for field in ("wall_ns", "cpu_ns", "samples"):
        assert totals(scope, "sym", field)["work"] == code[field] == \
            sum(one[field] for one in code["instructions"]) == \
            sum(line[field] for line in code["lines"])
    assert max(code["instructions"], key=lambda one: one["wall_ns"])["line"] in (HOT, WARM)
    assert sum(one["text"] == "nop" and one["line"] == HOT for one in code["instructions"]) >= 4


def test_the_text_shows_what_is_hot_and_keeps_it_text(recorded):
    text = annotate(recorded).stdout
    assert text.startswith(f"work in {recorded}/app\n") and f"hottest line: loops.c:{HOT}\n" in text
    assert r"the hot line \x1b[31m\xff" in text and " nop " in text
    assert "the cold line" not in text
    assert "the cold line" in annotate(recorded, "--full").stdout
    assert "%r" in text and "%r" not in annotate(recorded, "-M", "intel").stdout


def test_an_inlined_function_leads_to_its_host(recorded):
    done = annotate(recorded, "warm")
    assert done.stdout.startswith("work in ") and "warm is inlined" in done.stderr


def test_another_build_is_refused_and_a_copy_is_not(tmp_path):
    record(tmp_path, "-g")
    shutil.copy(tmp_path / "app", tmp_path / "kept")
    before = json.loads(annotate(tmp_path, "--json", "work").stdout)
    compile_in(tmp_path, "-g", "-O1")
    for args in ((), ("--binary", tmp_path / "app")):
        done = annotate(tmp_path, "work", *args, status=1)
        assert f"and not {before['build_id']}" in done.stderr and not done.stdout
    copy = ("work", "--binary", tmp_path / "kept")
    assert json.loads(annotate(tmp_path, "--json", *copy).stdout) == before
    (tmp_path / "src").rename(tmp_path / "moved")
    done = annotate(tmp_path, *copy)
    assert "cannot find" in done.stderr and f"loops.c:{HOT}" in done.stdout
    os.utime(tmp_path / "moved/loops.c", (2**32, 2**32))
    done = annotate(tmp_path, *copy, "--prefix", tmp_path / "moved")
    assert "the hot line" in done.stdout and "newer than the binary" in done.stderr
    (tmp_path / "app").unlink()
    assert "--binary FILE" in annotate(tmp_path, "work", status=1).stderr


def test_a_stripped_binary_without_a_build_id(tmp_path):
    record(tmp_path, "-s", "-no-pie", "-Wl,--build-id=none")
    done = annotate(tmp_path)
    assert done.stdout.startswith("app+0x") and " nop\n" in done.stdout
    assert not re.search(r"<.*\+0x", done.stdout), "a jump is named after another function"
    assert "no build id" in done.stderr and "no source lines" in done.stderr
    os.utime(tmp_path / "app", (2**32, 2**32))
    assert "has changed since" in annotate(tmp_path, status=1).stderr


@pytest.mark.parametrize("args, message", [
    ("wrok", "did you mean: work"),
    ("nothing_like_it", "report -s sym"),
    ("work --comms other", "no sample is in"),
    ("work --objdump no-such-objdump", "install binutils"),
    ("work --objdump false", "false failed"),
    ("work --binary /etc/passwd", "no program or library"),
])
def test_mistakes(recorded, args, message):
    assert message in annotate(recorded, *args.split(), status=1).stderr


def test_kernel_code_has_no_file(tmp_path):
    invented.build(tmp_path / "wplat.data")
    assert "no file to disassemble" in annotate(tmp_path, "vfs_read", status=1).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a link to another user")
def test_another_users_link_is_not_followed(tmp_path):
    record(tmp_path, "-g")

    def plant(path):
        path.rename(tmp_path / f"real-{path.name}")
        path.symlink_to(tmp_path / f"real-{path.name}")
        assert "the hot line" in annotate(tmp_path, "work").stdout
        os.lchown(path, 1000, 1000)

    plant(tmp_path / "app")
    assert "another user's link" in annotate(tmp_path, "work", status=1).stderr
    os.lchown(tmp_path / "app", 0, 0)
    plant(tmp_path / "src/loops.c")
    assert "the hot line" not in annotate(tmp_path, "work").stdout
