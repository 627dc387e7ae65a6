# SPDX-License-Identifier: GPL-2.0-only
"""scripts/check-includes, on a copy of the sources with one file added."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support import ROOT


def check(checkout: Path, file: str, text: str) -> tuple[int, str]:
    for tree in ("user", "kmod"):
        shutil.copytree(ROOT / tree, checkout / tree)
    (checkout / file).parent.mkdir(exist_ok=True)
    (checkout / file).write_text(f"#include <stdio.h>\n{text}\n")
    done = subprocess.run([ROOT / "scripts/check-includes", checkout], capture_output=True,
                          text=True)
    assert not done.stderr
    return done.returncode, done.stdout


def test_a_folder_may_include_all_that_is_below_it(tmp_path: Path) -> None:
    assert check(tmp_path, "user/capture/import/new.c", '#include "util/map.h"') == (0, "")


@pytest.mark.parametrize("folder, include, refused", [
    ("util", '"store/format.h"', "store"),
    ("util", "<store/format.h>", "store"),
    ("util", '"../store/format.h"', "store"),
    ("store", '"symbols/elf.h"', "symbols"),
    ("capture/perf", '"capture/module/link.h"', "capture/module"),
    ("capture/session", '"cmd/message.h"', "cmd"),
    ("analysis/stat", '"capture/event/event.h"', "capture/event"),
    ("render/tui", '"capture/base/options.h"', "capture/base"),
])
def test_an_include_upwards_or_sideways_is_refused(tmp_path: Path, folder: str, include: str,
                                                   refused: str) -> None:
    file = f"user/{folder}/new.h"
    assert check(tmp_path, file, f"#include {include}") == (
        1, f"{file}:2: {folder} may not include {refused}\n")


def test_a_file_of_the_module_may_not_include_one_above_it(tmp_path: Path) -> None:
    assert check(tmp_path, "kmod/scope.c", '#include "recording.h"') == (
        1, "kmod/scope.c:2: scope may not include recording\n")


@pytest.mark.parametrize("folder", ["extra", "capture", "store/extra"])
def test_a_folder_that_is_not_in_the_table_is_refused(tmp_path: Path, folder: str) -> None:
    file = f"user/{folder}/new.c"
    assert check(tmp_path, file, "") == (
        1, f"{file}:1: {folder} is not in the table in scripts/check-includes\n")
