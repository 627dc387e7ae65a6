# SPDX-License-Identifier: GPL-2.0-only
"""An output that hangs does not keep wplat from stopping."""

import contextlib
import os
import subprocess

import pytest

from support import WPLAT, report


@contextlib.contextmanager
def started(folder, verb, *args):
    with subprocess.Popen([WPLAT, verb, "--engine", "perf", "-o", "fifo", *args], cwd=folder,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def folder(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    return tmp_path


@pytest.mark.parametrize("verb", ["record", "stat"])
@pytest.mark.parametrize("stop", ["signal", "duration"])
def test_a_fifo_with_no_reader(folder, verb, stop):
    options = ["-d", "0.1"] if stop == "duration" else []
    with started(folder, verb, *options, "--", "touch", "ran") as process:
        if stop == "signal":
            assert "a FIFO needs a reader" in process.stderr.readline()
            process.terminate()
        assert process.wait(30) == 1
        assert "gave up on fifo, which would not open" in process.stderr.read()
    assert not (folder / "ran").exists()


def test_a_reader_that_comes_late_gets_everything(folder):
    with started(folder, "record", "--", "true") as process:
        assert "a FIFO needs a reader" in process.stderr.readline()
        (folder / "copy").write_bytes((folder / "fifo").read_bytes())
        assert process.wait(30) == 0
    assert report(folder / "copy", engine="perf")["complete"]


def test_a_reader_that_stops_reading(folder):
    held = os.open(folder / "fifo", os.O_RDWR | os.O_NONBLOCK)
    with started(folder, "record", "--", "sh", "-c", "echo live; exec sleep 60") as process:
        assert process.stdout.readline() == "live\n"
        with pytest.raises(BlockingIOError):
            while True:
                os.write(held, b"x")
        process.terminate()
        assert process.wait(30) == 1
        assert "gave up on fifo, which took nothing" in process.stderr.read()
    os.close(held)
