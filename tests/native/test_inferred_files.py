# SPDX-License-Identifier: GPL-2.0-only
"""The files that the perf engine infers, for real tools.

The arguments of a short process can be missed, so each whose files are asserted lasts a while.
"""

import json
import os
import time
from collections import namedtuple

import pytest

from story import EXIT, FILE_USES, FORK, TASK
from support import records_of, wplat

INFO, STRING, ACCOUNT, WAIT = 1, 2, 9, 16
Use = namedtuple("Use", "pid path time")
SLOW_C = "int f{0}(int x) {{ int s = 0; while (x--) s += x * {0} % 7; return s; }}\n"
PADDING = "".join(map(SLOW_C.format, range(40)))


class Cursor:
    def __init__(self, data):
        self.data, self.at = data, 0

    def number(self):
        value = shift = 0
        while self.at < len(self.data):
            byte, self.at = self.data[self.at], self.at + 1
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                break
        return value

    def delta(self):
        code = self.number()
        return code >> 1 ^ -(code & 1)

    def bytes(self):
        size = self.number()
        self.at += size
        return self.data[self.at - size:self.at]


class Files:
    """The uses of files in a recording, with paths from its folder, and its processes' lives."""

    def __init__(self, folder):
        self.folder, self.strings, self.info = folder, [""], {}
        self.reads, self.writes, self.forks, self.exits = [], [], {}, {}
        self.time = self.pid = 0
        records = Cursor(records_of(folder / "wplat.data"))
        while records.at < len(records.data):
            self.take(records.number(), Cursor(records.bytes()))

    def take(self, kind, body):
        if kind == STRING:
            self.strings.append(os.fsdecode(body.data))
        elif kind == INFO:
            key = self.strings[body.number()]
            self.info[key] = self.strings[body.number()]
        elif kind == FILE_USES:
            uses, pid = self.writes if body.number() else self.reads, body.number()
            when = path = 0
            for _ in range(body.number()):
                when, path = when + body.number(), path + body.delta()
                uses.append(Use(pid, self.strings[path].removeprefix(f"{self.folder}/"), when))
        elif kind == WAIT:
            body.number()
            self.time += body.delta()
        elif kind in (TASK, ACCOUNT):
            event, _ = body.number(), body.number()
            self.time += body.delta()
            self.pid += body.delta()
            if kind == TASK and event == FORK:
                self.forks.setdefault(self.pid, self.time)
            elif kind == TASK and event == EXIT:
                self.exits[self.pid] = self.time

    def write_of(self, path):
        (write,) = (use for use in self.writes if use.path == path)
        return write

    def inputs_of(self, path):
        """What its writer read, of the files in the folder."""
        return {use.path for use in self.reads
                if use.pid == self.write_of(path).pid and use.path[0] != "/"}

    def written(self):
        return {use.path for use in self.writes if use.path[0] != "/"}

    def read(self):
        return {use.path for use in self.reads if use.path[0] != "/"}


def record(folder, sources, *args, **options):
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        os.utime(folder / name, (1e9, 1e9))
    # The coarse clock of the files must have moved on before the recording begins.
    time.sleep(0.03)
    wplat("record", "--engine", "perf", *args, cwd=folder, **options)
    files = Files(folder)
    for use in files.reads + files.writes:
        assert files.forks.get(use.pid, 0) <= use.time <= files.exits.get(use.pid, use.time)
    return files


def make(folder, recipes, *options, **sources):
    """Runs each line in a shell of its own, which is there for a while before and after it."""
    text = "".join(f"\t@sleep 0.1; {line}; sleep 0.03\n" for line in recipes)
    return record(folder, {"Makefile": "all:\n" + text, **sources}, *options, "--", "make")


CHAIN = ["cat source > 'a b'; mkdir sub", "(cd sub && tr a b < '../a b' >> c); cp source d",
         "sort -osorted sub/c d", "dd if=sorted of=e status=none", "echo e; rm -f d"]


def test_a_shells_text_gives_reads_and_writes(tmp_path):
    files = make(tmp_path, CHAIN, source="a\n")
    assert files.info["files"] == "inferred"
    assert files.written() == {"a b", "sub/c", "d", "sorted", "e"}
    assert files.read() == {"a b", "sub/c", "d", "sorted"}
    for use in files.reads:
        assert files.write_of(use.path).time < use.time


def test_all_reads_are_kept_on_request(tmp_path):
    files = make(tmp_path, ["cat source > out"], "--files", source="a", out="from before")
    assert files.read() == {"source"}
    assert any("libc.so" in use.path for use in files.reads)


@pytest.mark.parametrize("option", ["--no-files", "--no-args"])
def test_nothing_is_inferred_where_it_is_not_wanted(tmp_path, option):
    files = make(tmp_path, ["echo > out"], option)
    assert "files" not in files.info and not files.reads and not files.writes


def test_a_write_is_dated_when_the_file_was_finished(tmp_path):
    script = ("import sys, time; time.sleep(0.2); before = time.monotonic_ns()\n"
              "open(sys.argv[1], 'w').write(str(before)); time.sleep(0.2)\n"
              "open(sys.argv[2], 'w').write(str(time.monotonic_ns())); time.sleep(0.2)")
    files = record(tmp_path, {}, "--", "/usr/bin/python3", "-c", script, "early", "late")
    early, late = (int((tmp_path / name).read_text()) for name in ("early", "late"))
    assert early - 20e6 <= files.write_of("early").time < late - 0.19e9
    assert files.write_of("late").time < files.exits[files.write_of("late").pid] - 0.19e9


def test_a_file_is_known_under_a_new_name_and_through_a_link(tmp_path):
    files = make(tmp_path, ["echo > a; echo > b", "sh hidden.sh", "cat moved link > out"],
                 **{"hidden.sh": "mv $PWD/a moved; ln -s b link"})
    assert {"b"} < files.read() and files.read() <= files.written()
    assert len(files.inputs_of("out")) == 2


def test_a_write_that_was_not_seen_costs_the_edge(tmp_path):
    files = make(tmp_path, ["echo > a; echo > b", "sh hidden.sh", "cat a b > out"],
                 **{"hidden.sh": "echo other > a"})
    assert files.read() == {"b"}


def test_of_two_that_name_a_file_neither_is_taken_for_its_writer(tmp_path):
    files = record(tmp_path, {
        "writer.sh": "sleep 0.1; until [ -e ready ]; do sleep 0.02; done; echo > $1; sleep 0.1",
        "waiter.sh": "sleep 0.1; : > ready; until [ -e $1 ]; do sleep 0.02; done",
        "Makefile": "all: a b\na:; sh writer.sh flag\nb:; sh waiter.sh flag"}, "--", "make", "-j2")
    assert (tmp_path / "flag").exists() and not files.written()


def test_a_program_that_outlasts_the_recording_has_its_writes(tmp_path):
    files = record(tmp_path, {}, "-d", "0.4", "--", "sh", "-c", "echo > out; sleep 0.8",
                   status=None)
    assert files.written() == {"out"}


def test_odd_files_hold_nothing_up(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to("loop")
    files = record(tmp_path, {"self": "@self @self @fifo @loop @/dev/zero"}, "--files", "--",
                   "sh", "-c", "sleep 0.1; exit\ncc @self -MF fifo -o loop " + "(" * 5000,
                   status=None)
    assert files.read() == {"self"} and not files.writes


C_PROJECT = {
    "main.c": '#include "made.h"\n#include "plain name.h"\n' + PADDING + "int main() { g(); }",
    "plain name.h": "void g(void);", "lib.c": "void g(void) {}", "link.rsp": "main.o -Llib -lg"}


def test_a_c_build(tmp_path):
    files = make(tmp_path, ["echo > made.h", "cc -O2 -MMD -c main.c", "cc -c lib.c -o lib.o",
                            "mkdir lib; ar rc lib/libg.a lib.o", "ranlib lib/libg.a",
                            "cc @link.rsp -o app", "sh run.sh"],
                 **C_PROJECT, **{"run.sh": "./app"})
    assert files.written() == {"made.h", "main.o", "main.d", "lib.o", "lib/libg.a", "app"}
    assert files.read() == {"made.h", "main.o", "lib.o", "lib/libg.a", "app"}
    assert files.inputs_of("main.d") == {"made.h"}


def test_a_depfile_gives_each_header_a_row(tmp_path):
    make(tmp_path, ["cc -O2 -MD -MF deps -c main.c"], "--files", **C_PROJECT, **{"made.h": ""})
    (scope,) = json.loads(wplat("report", "--json", "-s", "file", cwd=tmp_path).stdout)["scopes"]
    assert {row["file"] for row in scope["rows"]} == {"main.c", "made.h", "plain name.h"}


def test_a_crate_reads_the_metadata_of_another(tmp_path):
    package = '[package]\nname = "{}"\nversion = "1.0.0"\n'.format
    body = "".join(f"pub fn f{i}(v: &mut [u8]) {{ v.reverse(); v[0] = {i}; }}\n" for i in range(50))
    files = record(tmp_path, {
        "Cargo.toml": package("upper") + '[dependencies]\nlower = { path = "lower" }\n',
        "src/lib.rs": "extern crate lower;\n" + body, "lower/Cargo.toml": package("lower"),
        "lower/src/lib.rs": body}, "--", "cargo", "build", "--offline")
    (metadata,) = (path for path in files.read() if "liblower" in path)
    assert metadata.endswith(".rmeta")
    assert files.write_of(metadata).time < files.write_of(metadata[:-4] + "lib").time


def test_a_go_package_reads_those_that_it_imports(tmp_path):
    body = "".join(f"func F{i}(x int) int {{ return x * {i} % 7 }}\n" for i in range(1500))
    files = record(tmp_path, {
        "go.mod": "module m\ngo 1.19\n", "lower/a.go": f"package lower\n// {tmp_path}\n{body}",
        "upper/a.go": f'package upper\nimport "m/lower"\nvar V = lower.F1(2)\n{body}'},
        "--", "go", "build", "./upper", env=os.environ | {"GOCACHE": str(tmp_path / "cache")})
    lower, upper = sorted((use for use in files.writes if use.path.endswith("_pkg_.a")),
                          key=lambda use: use.time)
    assert (upper.pid, lower.path) in {(use.pid, use.path) for use in files.reads}
