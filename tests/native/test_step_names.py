# SPDX-License-Identifier: GPL-2.0-only
"""The names of steps, for real tools on the perf engine."""

from support import near, report, wplat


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
                            "Makefile": "all:; sh fetch.sh\n\tsleep 1"}, "--", "make")
    assert rows["script fetch.sh"]["duration_ns"] > 1.1e9
    assert [name for name in rows if "sleep" in name] == ["sleep 1"]


SOURCE = "".join(f"int f{i}(int x) {{ return x * {i} % 7; }}\n" for i in range(100)) + \
    "int main(void) { return 0; }\n"


def test_response_files_are_read_before_they_go(tmp_path):
    rows = steps(tmp_path, {
        "a b.c": SOURCE, "inner": "'a b.c'\n", "Makefile":
        "all:\n\techo -c @inner -o a.o > args; cc @args\n\techo a.o -o app > args; cc @args\n"
        "\trm args inner"}, "--", "make")
    assert {"compile a b.c", "link app"} <= set(rows)
    assert not [name for name in rows if name.startswith("cc")]


def test_other_programs_keep_their_at_signs(tmp_path):
    rows = steps(tmp_path, {"key": "secret"}, "--", "/usr/bin/python3", "-c",
                 "import time; time.sleep(.2)", "@key")
    assert "python3 -c import time; time.sleep(.2) @key" in rows


def test_a_compile_and_link_is_a_compile_with_a_link_at_its_end(tmp_path):
    rows = steps(tmp_path, {"a.c": SOURCE}, "--", "cc", "-O2", "a.c", "-o", "app")
    compile, link = rows["compile a.c"], rows["link app"]
    assert link["start_ns"] - compile["start_ns"] > compile["cpu_ns"] / 2


def test_a_steps_peak_memory_is_what_it_saw_for_itself(tmp_path):
    rows = steps(tmp_path, {"Makefile": "all:; /usr/bin/python3 big.py\n\tsleep 0.2", "big.py": """
import re, time
block = b'x' * 60_000_000
del block
time.sleep(0.4)
open('peak', 'w').write(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])
"""}, "--", "make")
    peak = 1024 * int((tmp_path / "peak").read_text())
    assert rows["script big.py"]["max_rss_bytes"] == near(peak)
    assert rows["driver make"]["max_rss_bytes"] < peak / 4
