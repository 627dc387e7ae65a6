# SPDX-License-Identifier: GPL-2.0-only
"""What is checked on each version of Python: by the tests on some, and by `make bench` on all."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pythons import python
from stacks import PROGRAMS, Recording, record, run
from support import ROOT, wplat

SCRIPTS = PROGRAMS / "python"
SHARES = PROGRAMS / "shares.py"
TOOL = ["-I", ROOT / "include", "-I", ROOT / "user"]


def headers(version: str) -> str:
    return run(python(version), "-c",
               "import sysconfig; print(sysconfig.get_path('include'))").strip()


def check_layout(folder: Path, version: str) -> None:
    parts = "symbols/python/interpreter symbols/python/layouts symbols/python_loop symbols/elf " \
            "util/base"
    run("gcc", "-w", *TOOL, "-I", headers(version), "-o", folder / "layout", SCRIPTS / "layout.c",
        *(ROOT / f"build/user/{part}.o" for part in parts.split()), "-lelf", "-ldw",
        "-no-pie", "-Wl,--unresolved-symbols=ignore-in-object-files")
    assert run("sh", "-c", '"$0" "$1"; echo $?', folder / "layout", python(version)) == "0\n"


def check_decoders(folder: Path, version: str) -> None:
    run("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", *TOOL, "-o", folder / "decode.so",
        ROOT / "user/symbols/python/code.c", ROOT / "user/util/base.c")
    assert int(run(python(version), SCRIPTS / "decode.py", folder / "decode.so")) > 1000


def record_shares(folder: Path, version: str, seconds: float, *how: str) -> Recording:
    return record(folder, python(version), "-S", SHARES, seconds, how=("-F", "4000", *how))


def share_error(recording: Recording) -> float:
    """The most that a function's share is off from the program's own clock, in points."""
    spent, names = json.loads(recording.output), recording.names()
    found = {name: names[f"{name} (shares.py)"] for name in spent}
    assert sum(found.values()) > 0.9 * sum(spent.values()), names
    return 100 * float(max(abs(found[name] / sum(found.values())
                               - spent[name] / sum(spent.values())) for name in spent))


def samples(recording: Recording, *args: str) -> Iterator[list[tuple[str, int]]]:
    """The Python frames of each sample, innermost first: a name and a line."""
    for sample in wplat("script", "-i", recording.path, *args).stdout.split("\n\n"):
        frames = re.findall(r"^\s+(\d+) (\S+|\[.*?\])(?: \(.*\))? \((?:.*\.py|\[python\]|<.*>)\)$",
                            sample, re.M)
        if frames:
            yield [(name, int(line)) for line, name in frames]


def marked_lines(path: Path, mark: str) -> set[int]:
    return {number for number, text in enumerate(path.read_text().splitlines(), 1)
            if text.endswith(f"# {mark}")}


def judge_callers(recording: Recording) -> Counter[str]:
    """How many samples of shares.py have callers that are "right", "unknown" or "wrong"."""
    callers: dict[str, list[str]] = {"heavy": [], "Solver.step": [], "key": ["through_c"]}
    by_line = {line: [side] for side in ("left", "right") for line in marked_lines(SHARES, side)}
    verdicts = Counter[str]()
    for frames in samples(recording):
        name, line = frames[0]
        if not (line in by_line if name == "shared" else name in callers):
            continue
        between = by_line[line] if name == "shared" else callers[name]
        truth = ";".join([name, *between, "main", "<module>"]) + ";"
        given = "".join("(.*;)?" if each == "[unknown callers]" else re.escape(each + ";")
                        for each, _ in frames)
        verdicts["wrong" if not re.fullmatch(given, truth) else
                 "unknown" if "(.*;)?" in given else "right"] += 1
    return verdicts
