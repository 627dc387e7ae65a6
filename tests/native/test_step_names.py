# SPDX-License-Identifier: GPL-2.0-only
"""The names of steps, for real tools on the perf engine."""

from support import report, wplat


def steps(folder, files, *command):
    """The rows by step of a command that is run among these files."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    wplat("record", "--engine", "perf", *command, cwd=folder)
    (scope,) = report(folder / "wplat.data", "-s", "step", engine="perf")["scopes"]
    return {row["step"]: row for row in scope["rows"]}


def test_a_scripts_sleep_is_part_of_it(tmp_path):
    rows = steps(tmp_path, {"fetch.sh": "sleep 1.1; true",
                            "Makefile": "all:; sh fetch.sh\n\tsleep 0.2"}, "--", "make")
    assert rows["script fetch.sh"]["duration_ns"] > 1.1e9
    assert [name for name in rows if "sleep" in name] == ["sleep 0.2"]
