# SPDX-License-Identifier: GPL-2.0-only
"""Stripped Go programs, against the stacks that Go's own runtime prints."""

import os
import re

import pytest

from go_programs import BUILDS, assert_marking_is_under_its_goroutine, go_program
from stacks import record


@pytest.mark.parametrize("name", BUILDS)
def test_names_lines_and_inlining_are_the_runtime_s(tmp_path, name):
    recording = record(tmp_path, "sh", "-c", f"exec {go_program(name)} 2>&1")
    printed = [line.split() for line in reversed(recording.output.splitlines())]
    functions = [function for function, _, _ in printed]
    assert functions[-3:] == ["main.host", "main.outer", "main.(*counter).inner"]
    spinning = recording.stacks().under("main.spin")
    assert spinning.of(re.escape(";".join(functions)) + r";main\.spin(;.*)?") > 0.9
    rows = recording.rows("-s", "sym,srcline", "--children")
    hot = {row["sym"]: row["srcline"] for row in rows
           if row["children_cpu_ns"] > sum(spinning.values()) / 2}
    assert [hot[function] for function in functions] == [
        f"{os.path.basename(path)}:{line}" for _, path, line in printed]
    assert "main.outer (inlined)\n" in recording.text("-s", "comm", "-g").stdout


def test_work_on_the_system_stack_has_its_callers(tmp_path):
    assert_marking_is_under_its_goroutine(record(tmp_path, go_program("newest-pie-lld")).stacks())
