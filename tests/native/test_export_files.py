# SPDX-License-Identifier: GPL-2.0-only
"""Where an export goes, and what it leaves alone."""

import os
import pty
import resource
import shutil
import subprocess

import pytest

from released import V1
from support import WPLAT, wplat

BEGINNINGS = {"svg": b"<?xml", "folded": b"[idle] ", "pprof": b"\x1f\x8b"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copyfile(V1, tmp_path / "wplat.data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def export_to(stdout, *args, **options):
    return subprocess.run([WPLAT, "export", *args], stdout=stdout, stderr=subprocess.PIPE,
                          **options)


@pytest.mark.parametrize("options, name, kind", [
    ("", "wplat.svg", "svg"),
    ("--format folded", "wplat.folded", "folded"),
    ("--format pprof", "wplat.pb.gz", "pprof"),
    ("-o A.SVG", "A.SVG", "svg"),
    ("-o a.collapsed", "a.collapsed", "folded"),
    ("-o a.pprof", "a.pprof", "pprof"),
    ("-o a.svg --format folded", "a.svg", "folded"),
])
def test_the_format_and_the_file_imply_each_other(folder, options, name, kind):
    done = wplat("export", *options.split(), umask=0o027)
    assert (done.stdout, done.stderr) == ("", "" if name in options else f"wplat: wrote {name}\n")
    assert set(os.listdir()) == {"wplat.data", name}
    assert (folder / name).read_bytes().startswith(BEGINNINGS[kind])
    assert (folder / name).stat().st_mode & 0o777 == 0o640
    piped = export_to(subprocess.PIPE, "--format", kind, "-o", "-", "-i", "-",
                      input=V1.read_bytes(), check=True)
    assert piped.stdout == (folder / name).read_bytes()


@pytest.mark.parametrize("options, status, message", [
    ("--format png", 2, "takes svg, html, folded, pprof, trace, jsonl or wplat, not 'png'"),
    ("--weight heavy", 2, "--weight takes wall, cpu, off-cpu or span, not 'heavy'"),
    ("-o a.png", 2, "add --format"),
    ("-o -", 2, "add --format"),
    ("-i absent", 1, "cannot read absent"),
    ("--scope absent", 1, "no scope 'absent'"),
    ("-o absent/a.svg", 1, "cannot write absent/a.svg: No such file"),
    ("--format svg -o .", 1, "cannot write .: Is a directory"),
    ("--format svg -o /dev/full", 1, "cannot write /dev/full: No space left"),
])
def test_a_mistake_is_explained_and_writes_nothing(options, status, message):
    assert message in wplat("export", *options.split(), status=status).stderr
    assert os.listdir() == ["wplat.data"]


@pytest.mark.parametrize("options", ["-o ./wplat.data", "-o soft", "-o hard", "-o -",
                                     "-i - -o wplat.data"])
def test_the_recording_is_never_written_to(folder, options):
    os.symlink("wplat.data", "soft")
    os.link("wplat.data", "hard")
    with open("wplat.data", "r+b") as recording:
        done = export_to(recording if options == "-o -" else None, "--format=svg",
                         *options.split(), stdin=recording, text=True)
    assert done.returncode == 1
    assert "is the recording that is being read" in done.stderr
    assert (folder / "wplat.data").read_bytes() == V1.read_bytes()


@pytest.mark.parametrize("kind", BEGINNINGS)
def test_a_failed_write_keeps_the_earlier_file(folder, kind):
    (folder / "out").write_text("earlier")
    done = wplat("export", "--format", kind, "-o", "out", status=1,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "cannot write out: File too large" in done.stderr
    assert (folder / "out").read_text() == "earlier"
    assert set(os.listdir()) == {"wplat.data", "out"}


def test_a_replaced_file_keeps_its_mode_and_its_symbolic_link(folder):
    (folder / "private").touch(0o600)
    os.symlink("private", "a.svg")
    wplat("export", "-o", "a.svg")
    assert os.readlink("a.svg") == "private"
    assert (folder / "private").stat().st_mode & 0o777 == 0o600
    assert (folder / "private").read_bytes().startswith(BEGINNINGS["svg"])


def test_standard_output_by_its_path_appends(folder):
    (folder / "log").write_text("earlier\n")
    with open("log", "a") as log:
        export_to(log, "--format=folded", "-o", "/dev/stdout", check=True)
    assert (folder / "log").read_text().startswith("earlier\n[idle] ")


@pytest.mark.parametrize("by_name", [False, True])
def test_a_terminal_gets_no_binary(by_name):
    screen, terminal = pty.openpty()
    done = export_to(None if by_name else terminal, "--format=pprof", "-o",
                     os.ttyname(terminal) if by_name else "-", text=True)
    os.write(terminal, b"end")
    assert os.read(screen, 100) == b"end"
    os.close(terminal)
    os.close(screen)
    assert done.returncode == 1
    assert "not written to a terminal" in done.stderr
