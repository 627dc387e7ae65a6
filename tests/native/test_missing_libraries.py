# SPDX-License-Identifier: GPL-2.0-only
"""Capstone and libpfm4 are loaded on first use, so only what needs them finds them unusable."""

import os

import pytest

from python_checks import SCRIPTS
from support import WORKLOADS, wplat

RECORD = ("record", "--engine", "perf")
PLAY = ("--", WORKLOADS / "play", "spin=work:0.02")


@pytest.fixture
def without(tmp_path):
    """Options for a run in which the loader finds empty files first."""
    for name in "libcapstone.so.4", "libcapstone.so.5", "libpfm.so.4":
        (tmp_path / name).touch()
    return {"cwd": tmp_path, "env": os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}}


def test_a_plain_recording_and_its_report_need_neither(without):
    assert "libcapstone" not in wplat(*RECORD, *PLAY, **without).stderr
    assert "play" in wplat("report", **without).stdout


@pytest.mark.parametrize("option, library", [("--span=main", "libcapstone.so."),
                                             ("--event=INST_RETIRED:ANY_P", "libpfm.so.4")])
def test_what_needs_one_names_it_and_records_nothing(without, option, library):
    done = wplat(*RECORD, option, *PLAY, status=None, **without)
    assert done.returncode and f"install the package that has {library}" in done.stderr
    assert not (without["cwd"] / "wplat.data").exists()


def test_a_recording_of_python_says_what_it_lacked(without):
    wplat(*RECORD, "--", "/usr/bin/python3", "-S", SCRIPTS / "scenes.py", "brief", **without)
    notes = wplat("report", **without).stderr
    assert notes.count("cannot be decoded") == 1 and "libcapstone.so." in notes
