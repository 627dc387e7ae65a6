# SPDX-License-Identifier: GPL-2.0-only
"""Compares wplat's decoders, in the library LIBRARY, with this Python's. Prints a count."""

import ctypes
import dis
import os
import sys
import textwrap
from collections.abc import Iterator
from types import CodeType


class Cursor(ctypes.Structure):
    _fields_ = [("at", ctypes.c_char_p), ("left", ctypes.c_size_t), ("failed", ctypes.c_bool)]


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def lines_of(code: CodeType) -> Iterator[tuple[int, int]]:
    if hasattr(code, "co_lines"):
        for start, end, number in code.co_lines():
            yield from ((offset, number or 0) for offset in range(start, end, 2))
        return
    starts, line = dict(dis.findlinestarts(code)), 0
    for offset in range(0, len(code.co_code), 2):
        line = starts.get(offset, line)
        yield offset, line


library = ctypes.CDLL(sys.argv[1])
library.python_decode_text.restype = ctypes.c_char_p
for text, encoding, width in ("caf\xe9", "latin-1", 1), ("計\udcff", "utf-16-le", 2), (
        "a\xe9計\U0001f40d", "utf-32-le", 4):
    raw = text.encode(encoding, "surrogatepass")
    assert library.python_decode_text(Cursor(raw, len(raw)), width) == os.fsencode(text)

# Long steps down and up, and a long line, take entries of their own.
STEPS = "for x in f(" + "\n" * 5000 + "a + " * 300 + "a):\n try: g()\n finally: h()\n"
count = 0
with open(textwrap.__file__) as source:
    for each in nested(compile(source.read() + STEPS, "", "exec")):
        table = getattr(each, "co_linetable" if sys.version_info[1] > 9 else "co_lnotab")
        for at, expected in lines_of(each):
            assert expected == library.python_decode_line(
                sys.version_info[1], Cursor(table, len(table)), each.co_firstlineno, at), (each, at)
            count += 1
print(count)
