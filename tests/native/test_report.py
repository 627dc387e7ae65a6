# SPDX-License-Identifier: GPL-2.0-only
"""Reading recordings and command lines, as a user does it. Nothing here records."""

import os
import pty
import re
import shutil
import struct
import subprocess
import tty
from contextlib import suppress

import pytest

from released import TABLES, V1
from support import WPLAT, report, totals, wplat

TABLE = TABLES["report"]
USAGE = 2


def scope(*args, path=V1):
    (only,) = report(path, *args, engine="module")["scopes"]
    return only


def assert_refused(done, *parts):
    """One message with its remedy under it, and no result."""
    assert done.stdout == ""
    assert re.fullmatch(r"wplat: .+\n(  .+\n)+", done.stderr)
    for part in parts:
        assert str(part) in done.stderr


@pytest.mark.parametrize("key", "comm pid tid dso sym cpu cgroup parallelism".split())
def test_every_key_shares_out_the_same_time(key):
    by_command, rows = scope()["rows"], scope("--sort", key)["rows"]
    assert len({row[key] for row in rows}) == len(rows) > 1
    assert rows == sorted(rows, key=lambda row: -row["wall_ns"])
    for field in ("wall_ns", "cpu_ns", "samples"):
        assert sum(row[field] for row in rows) == sum(row[field] for row in by_command)


@pytest.mark.parametrize("typed, same_as", [
    ("--stdio --latency", ""),
    ("--scope build", ""),
    ("--scope /build/", ""),
    ("--sort=latency,overhead,command", ""),
    ("-scpu", "-s cpu"),
    ("-s comm -s dso,symbol --percent-limit=0.5%", "-s comm,dso,sym --percent-limit 0.5"),
    ("-H -s comm,dso,sym --percent-limit 1", "--hierarchy --percent-limit 1"),
])
def test_other_spellings(typed, same_as):
    assert wplat("report", "-i", V1, *typed.split()).stdout == TABLES[f"report {same_as}".strip()]


@pytest.mark.parametrize("typed, commands", [
    ("--comms pack,configure", {"pack", "configure"}),
    ("-c pack -c compile", {"pack", "compile"}),
    ("--comms nothing", set()),
    ("--symbols serial_work", {"pack", "configure"}),
    ("-S parallel_work,serial_work -c compile,play", {"compile"}),
    ("--dsos play -S parallel_work", {"compile"}),
    ("-d libc.so.6 -S parallel_work", set()),
    ("--parallelism 3 --percent-limit 5", {"compile"}),
    ("--parallelism 4-", set()),
    ("--percent-limit 20", {"compile", "pack"}),
])
def test_filters(typed, commands):
    assert set(totals(scope(*typed.split()))) == commands


def test_json_of_a_hierarchy_is_flat():
    assert scope("--hierarchy") == scope("-s", "comm,dso,sym")


def test_ways_to_name_the_input(tmp_path):
    shutil.copy(V1, tmp_path / "wplat.data")
    assert wplat("report", cwd=tmp_path).stdout == TABLE
    assert wplat("report", V1).stdout == TABLE
    assert wplat("report", f"--input={V1}").stdout == TABLE
    with V1.open() as file:
        assert wplat("report", "-i", "-", stdin=file).stdout == TABLE
    with subprocess.Popen(["cat", V1], stdout=subprocess.PIPE) as cat:
        assert wplat("report", "-i", "-", stdin=cat.stdout).stdout == TABLE


def test_an_unknown_scope_lists_the_known_ones():
    assert_refused(wplat("report", "-i", V1, "--scope", "test", status=1), "'test'", "build")


@pytest.mark.parametrize("content, message, remedy", [
    (b"", "is empty", "wplat record"),
    (b"all:\n\tcc main.c\n", "is not a recording", "-i"),
    (b"PERFILE2" + bytes(200), "is a perf.data file whose header is cut short", "again"),
    (V1.read_bytes()[:5], "is cut short", "again"),
    (V1.read_bytes()[:1000], "is cut short", "again"),
    (b"WPLATREC\x63\0\0\0" + V1.read_bytes()[12:], "has format version 99", "newer wplat"),
], ids=["empty", "text", "perf", "cut in the header", "cut early", "newer"])
def test_a_file_that_cannot_be_used(tmp_path, content, message, remedy):
    path = tmp_path / "file"
    path.write_bytes(content)
    assert_refused(wplat("report", "-i", path, status=1), f"{path} {message}", remedy)


def test_a_folder(tmp_path):
    assert_refused(wplat("report", "-i", tmp_path, status=1), tmp_path, "folder")


def test_a_missing_file(tmp_path):
    assert_refused(wplat("report", status=1, cwd=tmp_path),
                   "wplat.data", "No such file", "wplat record")


def test_a_hostile_file_name_is_escaped(tmp_path):
    assert_refused(wplat("report", "-i", tmp_path / "\033[2J\n", status=1), r"\x1b[2J\x0a")


def chunk_starts(data):
    at = 16
    while at < len(data):
        yield at
        at += 16 + struct.unpack_from("<I", data, at)[0]


@pytest.mark.parametrize("fault", ["cut short", "damaged"])
@pytest.mark.parametrize("chunk, seconds", [(2, 1), (3, 2)])
def test_the_part_before_a_fault_is_shown_with_a_warning(tmp_path, fault, chunk, seconds):
    data, path = bytearray(V1.read_bytes()), tmp_path / "file"
    at = list(chunk_starts(data))[chunk] + 100
    data[at] ^= 0xff
    path.write_bytes(data[:at] if fault == "cut short" else data)
    done = wplat("report", "-i", path)
    assert f"warning: {path} is {fault}" in done.stderr
    assert "configure" in done.stdout
    assert not report(path, engine="module")["complete"]
    assert round(scope(path=path)["elapsed_ns"] / 1e9) == seconds


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([WPLAT, "report", V1], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "cannot write to standard output" in done.stderr


@pytest.fixture(scope="module")
def verbs():
    listed = re.findall(r"^  (\w+) ", wplat("--help").stdout.split("Usage:")[1], re.MULTILINE)
    assert {"record", "report", "list"} <= set(listed)
    return listed


def test_help_of_every_verb_opens_with_examples(verbs):
    for verb in verbs:
        done = wplat(verb, "--help")
        assert re.match(rf"wplat {verb}: .+\n\nExamples:\n  .*wplat {verb}", done.stdout)
        assert f"Usage: wplat {verb}" in done.stdout
        assert max(map(len, done.stdout.splitlines())) <= 100
        assert done.stderr == ""
        assert wplat(verb, "-h").stdout == wplat("help", verb).stdout == done.stdout


def test_every_verb_refuses_an_unknown_option(verbs, tmp_path):
    for verb in verbs:
        for option in ("--frobnicate", "-%"):
            assert_refused(wplat(verb, option, status=USAGE, cwd=tmp_path),
                           f"{verb} has no option {option}", f"wplat {verb} --help")


def test_an_unknown_letter_in_a_group_is_named(tmp_path):
    assert_refused(wplat("report", "--json", "-%g", status=USAGE, cwd=tmp_path),
                   "report has no option -%", "wplat report --help")


def test_no_verb_is_a_usage_error_that_shows_the_help():
    done = wplat(status=USAGE)
    assert (done.stdout, done.stderr) == ("", wplat("--help").stdout)


def test_version():
    assert re.fullmatch(r"wplat \d+\.\d+\.\d+ \(module ABI \d+\)\n", wplat("--version").stdout)


@pytest.mark.parametrize("typed, message", [
    ("reprot", "did you mean: wplat report"),
    ("frobnicate", "wplat --help"),
    ("report -s", "-s needs a value"),
    ("report -s comm,colour", "no sort key 'colour'"),
    ("report --parallelism 2-1", "not '2-1'"),
    ("report --percent-limit 101", "not '101'"),
    ("report --percent-limit nan", "not 'nan'"),
    ("report one two", "does not take 'two'"),
    ("list all", "does not take 'all'"),
    ("record -F 0 -- touch ran", "not '0'"),
    ("record -F 99 -c 1000000 -- touch ran", "-F and -c"),
    ("record -d soon -- touch ran", "not 'soon'"),
    ("record -m 4X -- touch ran", "not '4X'"),
    ("record --engine steam -- touch ran", "not 'steam'"),
    ("record --call-graph guess -- touch ran", "not 'guess'"),
    ("record -o - -- touch ran", "-o takes a file"),
])
def test_a_usage_error_says_what_is_wrong_and_does_nothing(tmp_path, typed, message):
    assert_refused(wplat(*typed.split(), status=USAGE, cwd=tmp_path), message)
    assert not list(tmp_path.iterdir())


def on_terminal(*args, **environment):
    """What a report of the fixture writes to a terminal."""
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    shown = b""
    with subprocess.Popen([WPLAT, "report", V1, *args], stdout=terminal,
                          env={"TERM": "xterm"} | environment) as tool:
        os.close(terminal)
        with suppress(OSError):  # EIO is a terminal's end of file
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert tool.returncode == 0
    return shown.decode()


@pytest.mark.parametrize("environment", [{}, {"NO_COLOR": ""}], ids=str)
def test_a_terminal_gets_the_same_table_in_colour(environment):
    plain, codes = re.subn(r"\033\[[\d;]+m", "", on_terminal(**environment))
    assert codes
    assert plain == TABLE


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "dumb"}], ids=str)
def test_colour_can_be_declined(environment):
    assert on_terminal(**environment) == TABLE


def test_a_pipe_and_json_get_no_colour():
    assert wplat("report", V1, env={"TERM": "xterm"}).stdout == TABLE
    assert on_terminal("--json") == wplat("report", V1, "--json").stdout
