# SPDX-License-Identifier: GPL-2.0-only
"""Runs each unit program, so that pytest's results include them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support import ROOT

HERE = Path(__file__).parent
PROGRAMS = sorted(source.stem for kind in ("test", "tsan") for source in HERE.glob(f"{kind}_*.c"))
assert PROGRAMS, f"{HERE} has no unit programs"


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    program = ROOT / "build/tests/unit" / name
    assert program.exists(), f"{program} is missing: run make test-programs"
    done = subprocess.run([program], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          errors="replace", timeout=300,
                          env=os.environ | {"CMOCKA_MESSAGE_OUTPUT": "STDOUT"})
    print(done.stdout)
    assert done.returncode == 0
    started = re.findall(r"^\[ RUN +\] (.+)", done.stdout, re.MULTILINE)
    assert started, "it ran no test"
    assert re.findall(r"^\[ +OK \] (.+)", done.stdout, re.MULTILINE) == started
