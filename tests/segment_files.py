# SPDX-License-Identifier: GPL-2.0-only
"""Looks at each segment of a retained folder by itself."""

import json
import re
import struct
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support import report, wplat

NAME = re.compile(r"\d{14}-\d{8}T\d{6}Z")
INFO, STRING = 1, 2


def segments(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.wplat") if NAME.fullmatch(path.stem))


def copies(folder: Path, cause: str) -> list[Path]:
    return sorted(folder.glob(f"saved/*Z-{cause}"))


def _number(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def info(segment: Path) -> dict[str, str]:
    """What its first chunk says."""
    data = segment.read_bytes()
    (size,) = struct.unpack_from("<I", data, 16)
    chunk = subprocess.check_output(["zstd", "-d"], input=data[32:32 + size])
    strings, found, at = [""], {}, 0
    while at < len(chunk):
        tag, at = _number(chunk, at)
        size, at = _number(chunk, at)
        if tag == STRING:
            strings.append(chunk[at:at + size].decode())
        elif tag == INFO:
            key, after = _number(chunk, at)
            found[strings[key]] = strings[_number(chunk, after)[0]]
        at += size
    return found


def balanced(segment: Path, engine: str) -> list[Any]:
    """Its scopes, once the ledgers add up and the waits explain the idle time and no more."""
    scopes: list[Any] = report(segment, engine=engine)["scopes"]
    waits = json.loads(wplat("waits", "--json", "-s", "reason", "-i", segment).stdout)
    for scope, explained in zip(scopes, waits["scopes"], strict=True):
        # A gap under 1 ms has no record by which to cut it.
        assert sum(row["wall_ns"] for row in explained["rows"]) == pytest.approx(
            scope["idle_ns"], abs=2e6), (segment.name, scope["name"])
    return scopes
