# SPDX-License-Identifier: GPL-2.0-only
"""Rust's names, against those in its own backtraces."""

import re

import pytest

from stacks import PROGRAMS, record, run


@pytest.mark.parametrize("flags", [
    "", "-Csymbol-mangling-version=v0 -Csplit-debuginfo=packed",
])
def test_a_stack_reads_as_the_backtrace_does(tmp_path, flags):
    run("rustc", "-O", "-g", *flags.split(), "-o", "prog", PROGRAMS / "traced.rs", cwd=tmp_path)
    recording = record(tmp_path, "sh", "-c", "./prog 2>&1 || true", RUST_BACKTRACE="1")
    printed = re.findall(r"^ +\d+: (.+)", recording.output, re.MULTILINE)[::-1]
    names = printed[printed.index("traced::main"):printed.index("traced::spin") + 1]
    assert len(names) == 6 and "größe" in names[4]
    spinning = recording.stacks().under("traced::spin")
    assert spinning.of(rf"_start;.*;{re.escape(';'.join(names))}(;.*)?") > 0.9
