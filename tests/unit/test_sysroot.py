# SPDX-License-Identifier: GPL-2.0-only
"""A filled cache hides this step, which only a new machine takes."""

from harness.arch import HOST
from harness.sysroot import wrap_programs
from stacks import run


def test_a_root_with_only_a_static_program_needs_no_loader(tmp_path):
    program = tmp_path / "alone"
    run("gcc", "-static", "-xc", "-", "-o", program, input="int main(void) { return 0; }")
    before = program.read_bytes()
    wrap_programs(tmp_path, tmp_path, HOST)
    assert list(tmp_path.iterdir()) == [program] and program.read_bytes() == before
