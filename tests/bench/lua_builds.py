# SPDX-License-Identifier: GPL-2.0-only
"""Eight native builds of Lua, recorded as the kernel's is. Names and code weigh more here."""

import shutil
from collections.abc import Iterator

from figures import Figure
from forecasts import recordings_folder
from harness.host import JOBS
from kernel_build import record_three_ways, sizes
from native import lua

BUILDS = 8


def measure() -> Iterator[Figure]:
    folder = recordings_folder("lua")
    source = shutil.copytree(lua(), folder / "lua", dirs_exist_ok=True)
    # The build is too short for the recorder's memory to level off.
    list(record_three_ways(source, " && ".join([f"make -sB {JOBS} linux"] * BUILDS)))
    yield from sizes(folder)
