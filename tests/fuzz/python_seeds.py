# SPDX-License-Identifier: GPL-2.0-only
"""Inputs for python.c: a thread with two frames, in the memory of three designs of interpreter."""

import struct
from pathlib import Path

from stacks import build

BASE, CODE_TYPE = 0x10000, 0xc0de0
RUNTIME, INTERPRETER, THREAD, CFRAME, INNER, OUTER, CODE, NAME, FILE, LINES = (
    BASE + offset for offset in (128, 144, 160, 384, 416, 544, 672, 960, 1056, 1152))
# The offsets of a frame's caller, code and instruction; of a code object's file, name, lines and
# bytecode; and of a string's characters.
LAYOUTS = {9: (24, 32, 104, 104, 112, 120, 0, 48), 11: (48, 32, 56, 112, 128, 136, 184, 48),
           15: (8, 0, 56, 112, 128, 136, 208, 40)}


def memory(minor: int) -> bytes:
    caller, code, instruction, file, name, lines, bytecode, characters = LAYOUTS[minor]
    at = CODE + bytecode + 6 if bytecode else LINES + 36
    words = {BASE: minor, BASE + 8: THREAD, BASE + 16: at, BASE + 24: CODE, BASE + 32: INNER,
             RUNTIME: INTERPRETER, INTERPRETER + 8: THREAD, CFRAME + 8: INNER,
             THREAD + 24: CFRAME if minor == 11 else INNER, INNER + caller: OUTER,
             CODE: 1, CODE + 8: CODE_TYPE, CODE + 16: 16, CODE + 48: LINES, CODE + file: FILE,
             CODE + name: NAME, CODE + lines: LINES, LINES + 16: 16,
             LINES + 32: 0x02f101d802e90182}
    for frame in INNER, OUTER:
        words |= {frame + code: CODE, frame + instruction: at if bytecode else 4}
    for string in NAME, FILE:
        words |= {string + 16: 4, string + 32: (1 | 8 | 16) << 2, string + characters: 0x79702e78}
    image = bytearray(1280)
    for address, word in words.items():
        struct.pack_into("<Q", image, address - BASE, word)
    return bytes(image)


def seed_python(work: Path, corpus: Path) -> None:
    for minor in LAYOUTS:
        (corpus / f"memory{minor}").write_bytes(memory(minor))
    build(corpus / "library", "python/lookalike", "-shared", "-nostdlib", "-Wl,-z,noseparate-code")
