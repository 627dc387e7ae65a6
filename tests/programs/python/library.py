# SPDX-License-Identifier: GPL-2.0-only
"""Puts the standard library to work for so many rounds, and prints its CPU time."""

import argparse
import ast
import difflib
import fractions
import os
import pprint
import pydoc
import sys
import time

with open(argparse.__file__) as file:
    SOURCE = file.read()
for _ in range(int(sys.argv[1])):
    tree = ast.parse(SOURCE)
    ast.dump(tree)
    list(difflib.unified_diff(SOURCE.splitlines(), ast.unparse(tree).splitlines()))
    pprint.pformat([{"a": list(range(50)), "b": str(i) * 30} for i in range(100)])
    pydoc.render_doc(argparse)
    sum(fractions.Fraction(1, i) for i in range(1, 800))
print(time.process_time(), flush=True)
os._exit(0)
