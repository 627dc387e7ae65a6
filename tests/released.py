# SPDX-License-Identifier: GPL-2.0-only
"""The recordings that stand for users' old ones, and so are never made again."""

import re

from support import ROOT

FIXTURES = ROOT / "tests/fixtures"
V1 = FIXTURES / "v1.wplat"
# Made with -g, --off-cpu and counters, of tests/programs/jit.c and inlined.c. See its --header.
V1_FULL = FIXTURES / "v1-full.wplat"
# Its recorder was stopped for a while, and jit.c listed its code only after running it.
V1_LOSSY = FIXTURES / "v1-lossy.wplat"
TABLES = dict(re.findall(r"^\$ wplat (.*)\n([^$]*\n)(?:\n|\Z)", (FIXTURES / "v1.txt").read_text(),
                         re.MULTILINE))
