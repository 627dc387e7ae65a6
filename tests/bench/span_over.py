# SPDX-License-Identifier: GPL-2.0-only
"""The file and the memory that --span-over needs for a service. SECONDS_EACH sets how long."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import timed_calls
from figures import Figure
from native import WPLAT


def _record(program: Path, seconds: int, *options: str) -> tuple[float, float, float]:
    """Spans a second, megabytes an hour, and the recorder's peak megabytes."""
    path = program.with_name("data")
    done = subprocess.run(["time", "--format=%M", WPLAT, "record", "-qo", path, "--span", "request",
                           *options, "--", program, "locked", str(seconds)], capture_output=True,
                          text=True, check=True)
    shown = json.loads(subprocess.check_output([WPLAT, "spans", "--json", "-i", path]))
    count, calls = shown["scopes"][0]["spans"][0]["count"], done.stdout.count("\n")
    if count != calls:
        raise RuntimeError(f"the recording has {count} spans of {calls}: {shown['losses']}")
    return (count / seconds, path.stat().st_size / 1e6 * 3600 / seconds,
            int(done.stderr.split()[-1]) * 1024 / 1e6)


def measure() -> Iterator[Figure]:
    seconds = int(os.environ.get("SECONDS_EACH", "60"))
    with tempfile.TemporaryDirectory() as folder:
        program = timed_calls.build(Path(folder))
        for name, options in (("every span", ""), ("`--span-over 20ms`", "--span-over 20ms")):
            rate, size, memory = _record(program, seconds, *options.split())
            yield Figure(f"{name}: spans", "a second", rate)
            yield Figure(f"{name}: the file's growth", "MB an hour", size)
            yield Figure(f"{name}: the recorder's memory", "MB", memory)
