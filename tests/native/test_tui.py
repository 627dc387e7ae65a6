# SPDX-License-Identifier: GPL-2.0-only
"""report --tui, as a person at a terminal sees it."""

import os
import re
import signal

import pytest

import invented
import story
from invented import Call, Sample
from support import SECOND, wplat
from terminal import Terminal, rows


@pytest.fixture
def terminal(tmp_path):
    invented.build(tmp_path / "wplat.data")
    with Terminal(tmp_path) as opened:
        yield opened


def browse(terminal, options="", environment=""):
    terminal.start(f"{environment} wplat report --tui {options}")
    return terminal.shows("Latency", r"\? help")


def table(terminal, *keys, expect):
    """After the keys, the rows come to be these: a wall time, and a name with its indentation."""
    terminal.press(*keys)
    terminal.wait(lambda screen: rows(screen) == expect)


def test_the_first_screen_has_the_figures_of_the_plain_report(terminal):
    screen = re.sub("[▏▎▍▌▋▊▉█▸▾]", "", browse(terminal))
    lines = [line.split() for line in screen.splitlines()]
    headline, _, _, *plain = wplat("report", "-H", "-s", "comm,sym",
                                   cwd=terminal.folder).stdout.splitlines()
    assert headline.split() in lines and len(plain) == 9
    first = lines.index(plain[0].split())
    assert sorted(lines[first:first + 9]) == sorted(line.split() for line in plain)


def test_steps_have_the_idle_time_of_the_plain_report(terminal):
    story.small_build(terminal.folder / "wplat.data")
    screen = re.sub("[▏▎▍▌▋▊▉█▸▾]", "", browse(terminal, "-s step"))
    lines = [" ".join(line.split()) for line in screen.splitlines()]
    first = lines.index("316 ms 31.6% 416 ms 44.3% 1.3 compile src/a.c")
    assert lines[first + 1:first + 3] == ["100 ms 180 ms 28.0% 100 ms 10.6% 1.0 link app",
                                          "198 ms 60 ms 25.8% 198 ms 21.1% 1.0 xz <b>app"]
    assert lines[first + 5] == "20 ms 2.0% [idle]"


CLOSED = ["4.00 s ▸ ld", "3.00 s ▸ cc", "2.00 s   [idle]", "1.00 s ▸ sh"]


def test_opening_and_closing(terminal):
    browse(terminal)
    table(terminal, "C", expect=CLOSED)
    functions = [CLOSED[0], "3.00 s ▾ cc", "2.00 s   ▸ parse", "1.00 s   ▸ vfs_read", *CLOSED[2:]]
    table(terminal, "Down", "Enter", expect=functions)
    callers = [*functions[:3], "1.00 s   ▾ vfs_read", "1.00 s     ▾ read", "1.00 s       main",
               *CLOSED[2:]]
    table(terminal, "j", "j", "Right", expect=callers)
    table(terminal, "g", expect=[*callers[:4], "1.00 s     ▾ main", "1.00 s     ▾ read",
                                 "1.00 s       vfs_read", *CLOSED[2:]])
    table(terminal, "Left", expect=functions)
    table(terminal, "Left", "Left", expect=CLOSED)
    terminal.press("E")
    terminal.shows("▾ parse", "▾ vfs_read", r"\[lost\]", r"\[unsampled\]")


def test_callers_and_callees_count_recursion_once(terminal):
    recording = invented.Recording()
    recording.scope(b"ci", 4 * SECOND, 0)
    stacks = ["main walk walk leaf", "main walk", "main other walk leaf", "main other"]
    recording.thread(b"cc", 4 * SECOND, 4 * SECOND,
                     [Sample(1 + i, [Call(name.encode()) for name in stack.split()])
                      for i, stack in enumerate(stacks)])
    recording.write(terminal.folder / "wplat.data")
    browse(terminal, "-s sym")
    table(terminal, "/", "WALK", "Enter", expect=["1.00 s ▸ walk"])
    table(terminal, "<", expect=["3.00 s ▾ walk", "2.00 s     main", "1.00 s   ▸ other"])
    table(terminal, ">", expect=["3.00 s ▾ walk", "1.00 s   ▸ walk", "1.00 s     leaf"])
    terminal.shows(r"selected: 3.00 s, 75.0% .*\[callees of walk\]")
    table(terminal, "Escape", expect=["2.00 s ▸ leaf", "1.00 s ▸ other", "1.00 s ▸ walk"])
    table(terminal, "a", expect=["4.00 s ▸ main", "3.00 s ▸ walk", "2.00 s ▸ other",
                                 "2.00 s   leaf"])


def test_a_search_opens_the_way_to_a_caller(terminal):
    browse(terminal, "--comms cc")
    table(terminal, "/", "maixé", "BSpace", "BSpace", "n", "Enter",
          expect=["3.00 s ▾ cc", "2.00 s   ▾ parse", "2.00 s       main", "1.00 s   ▸ vfs_read"])
    terminal.press("i")
    terminal.shows("row +main$")
    terminal.press("q", "/", "absent", "Enter")
    terminal.shows("Nothing is selected", r"\[/absent\]")
    terminal.press("Enter", "Left", "n", "<", "E", "C", "End", "i", "q", "Escape")
    terminal.shows("▸ cc", without="absent")


def test_sorting_and_filtering(terminal):
    browse(terminal, "-s comm")
    table(terminal, "o", expect=["3.00 s ▸ cc", "4.00 s ▸ ld", "1.00 s   sh", "2.00 s   [idle]"])
    table(terminal, "p", "2-", "Enter", expect=["3.00 s ▸ cc", "1.00 s   sh"])
    terminal.shows(r"selected: 4.00 s, 40.0% .*\[parallelism 2-\]")
    table(terminal, "s", "Down", "Down", "Enter",
          expect=["2.00 s ▸ parse", "1.00 s ▸ vfs_read", "1.00 s   [unsampled]"])
    table(terminal, "L", "15", "Enter", expect=["2.00 s ▸ parse"])
    table(terminal, "s", "End", "Enter", "pid", "Enter", expect=["3.00 s ▸ 10001:cc"])
    for keys, message in [(["p", "many"], "'many' is not a number of threads"),
                          (["L", "200"], "'200' is not a percentage"),
                          (["s", "End", "Enter", "colour"], "no sort key 'colour'")]:
        terminal.press(*keys, "Enter")
        assert rows(terminal.shows(message)) == ["3.00 s ▸ 10001:cc"]


def test_choosing_a_scope(terminal):
    invented.build(terminal.folder / "wplat.data", scopes=2)
    browse(terminal, "-s comm")
    table(terminal, "C", expect=["8.00 s ▸ ci", "750 ms ▸ web"])
    terminal.press("Down")
    terminal.shows("2 scopes", "web: 1.00 s elapsed")
    terminal.press("Tab")
    terminal.shows("scope 1 of 2", "ci: 10.0 s elapsed", "▸ ld")
    table(terminal, "S", "Down", "Enter", expect=["750 ms ▸ cc", "250 ms   [idle]"])
    table(terminal, "Escape", expect=["8.00 s ▸ ci", "750 ms ▸ web"])


def test_scopes_of_one_name_are_told_apart(terminal):
    recording = invented.Recording()
    for comm in b"old", b"new":
        recording.scope(b"job", SECOND, 0)
        recording.thread(comm, SECOND, SECOND)
    recording.write(terminal.folder / "wplat.data")
    browse(terminal, "-s comm")
    table(terminal, "Tab", expect=["1.00 s   old"])
    table(terminal, "Tab", expect=["1.00 s   new"])


def test_the_strip_follows_the_width_and_any_size_will_do(terminal):
    """Two run for the first fifth and then one, with a gap from a half to seven tenths."""
    story.small_build(terminal.folder / "wplat.data")
    browse(terminal)
    terminal.shows("  2 │▁?.█{18}")
    terminal.resize(56, 14)
    terminal.shows("^  2 │.█{9}.▄{14} {10}▄{5} {3}▄{7}$", r"^ +0 s .* 1\.00 s$", without="Overhead")
    for size in [(1, 1), (200, 2), (3, 60)]:
        terminal.resize(*size)
        terminal.press("E", "?", "End", "q", "s", "q", "i", "q", "/", "x", "C-u", "Enter", "NPage")
    terminal.resize(24, 4)
    terminal.press("C", "Home")
    terminal.shows(r"\ALatency .*\n +29.8% +▸ cc1")
    terminal.resize(120, 40)
    terminal.press("?")
    terminal.shows("Keys", "the callers, or the callees")
    terminal.press("q", "q")
    assert terminal.ended() == 0


def test_names_stay_text_in_any_locale(terminal):
    invented.awkward(terminal.folder / "wplat.data")
    screen = browse(terminal, "-s comm")
    assert all(f"▸ {shown.rstrip()}\n" in screen for _, shown, _ in invented.AWKWARD)
    assert "\x1b[33m" in terminal.screen(styled=True)
    terminal.press("q")
    terminal.ended()
    screen = browse(terminal, "-s comm", "LC_ALL=C NO_COLOR=1")
    assert screen.isascii() and r"+ gr\xc3\xb6\xc3\x9fe" in screen and "  1 |" in screen
    assert not re.search(r"\x1b\[3[0-8]", terminal.screen(styled=True))


def test_wide_characters_keep_their_columns(terminal):
    recording = invented.Recording()
    recording.scope(b"ci", 3 * SECOND, 0)
    recording.thread("编译器编译".encode(), 2 * SECOND, 2 * SECOND,
                     [Sample(1, [Call("函数".encode() * 40)])])
    recording.thread(b"cc", SECOND, SECOND, [Sample(1, [Call(b"main")])])
    recording.write(terminal.folder / "wplat.data")
    browse(terminal, "-s comm,sym")
    terminal.shows(" 编译器编译  (函数){5}…$", " cc {10}main$")
    terminal.press("i")
    assert terminal.shows("Details").count("数") == 40


@pytest.mark.parametrize("how", ["C-c", signal.SIGTERM, signal.SIGHUP])
def test_the_terminal_is_put_back(terminal, how):
    browse(terminal, "-i - <wplat.data")
    terminal.press("/")
    terminal.shows("Search for:")
    assert terminal.modes() == "alternate 1 cursor 0 keypad 1"
    if how == "C-c":
        terminal.press(how)
    else:
        os.kill(terminal.pid, how)
    assert terminal.ended() == 0


def test_suspending_and_resuming(terminal):
    browse(terminal)
    terminal.suspend()
    terminal.resize(70, 20)
    terminal.press("fg", "Enter")
    terminal.shows("Latency", r"\? help", without="Overhead")
    table(terminal, "C", expect=CLOSED)
    terminal.press("q")
    assert terminal.ended() == 0


def test_what_cannot_be_browsed(terminal):
    for options, status, message in [("", 1, "standard output is not a terminal"),
                                     ("--json", 2, "--tui cannot go with"),
                                     ("-s time", 2, "cannot sort by time")]:
        done = wplat("report", "--tui", *options.split(), status=status, cwd=terminal.folder)
        assert message in done.stderr and not done.stdout
    for name in "dumb", "no-such-terminal":
        terminal.start(f"TERM={name} wplat report --tui")
        assert terminal.ended() == 1
        terminal.shows(f"TERM='{name}' cannot be drawn on", "leave out --tui")
    terminal.start("wplat report")
    assert terminal.ended() == 0
    terminal.shows("Parallelism  Command$")
