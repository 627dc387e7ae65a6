# SPDX-License-Identifier: GPL-2.0-only
"""The Pythons that wplat is tested on: Debian's, and conda-forge's of each version."""

import os
from pathlib import Path

from harness import conda

VERSIONS = [f"3.{minor}" for minor in range(9, 16)]
# A fetch takes 5 s of CPU time, so the tests take only the oldest and the newest by default.
TESTED = ["debian", *(VERSIONS if os.environ.get("WPLAT_ALL_PYTHONS") else ["3.9", "3.15"])]


def python(version: str) -> Path:
    """The program of "debian", or of a version, which may end in t for a free-threaded build."""
    if version == "debian":
        return Path("/usr/bin/python3")
    number = version.removesuffix("t")
    build = "cp" + version.replace(".", "") if int(number[2:]) >= 13 else "cpython"
    return conda.environment(f"python{version}", f"python={number}.*=*_{build}") / "bin/python3"


def py_spy() -> Path:
    return conda.environment("py-spy", "py-spy") / "bin/py-spy"
