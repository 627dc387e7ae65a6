# SPDX-License-Identifier: GPL-2.0-only
"""Whatever options perf records a command with, wplat finds in the file what perf finds."""

import os
import subprocess

import pytest

from perf_options import EVENTS, OPTIONS, OUTPUTS, TARGETS, build_program, check, deal


def permitted(options):
    return [option for option in options if not option.needs_root or os.geteuid() == 0]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_program(tmp_path_factory.mktemp("program"))


@pytest.mark.parametrize(
    "case", deal(1, permitted(EVENTS), permitted(OPTIONS) + OUTPUTS + TARGETS, each=4), ids=str)
def test_samples_and_shares_are_perfs(tmp_path, program, case):
    os.link(program, tmp_path / program.name)
    done = subprocess.run(["bash", "-c", case.script("out")], cwd=tmp_path, capture_output=True,
                          text=True, env={"PATH": os.environ["PATH"], "HOME": tmp_path})
    assert done.returncode == 0, done.stderr
    paths = sorted((tmp_path / "out").iterdir())
    assert paths
    for path in paths[:2]:
        print(check(case, path, tmp_path, with_kernel_names=True), "samples compared")
