# SPDX-License-Identifier: GPL-2.0-only
"""top on the perf engine, with commands that the tests start."""

import os
import re
import signal
import subprocess
import time

import pytest

from support import WORKLOADS, WPLAT, Played, intervals, totals, wplat
from terminal import Terminal

PLAY = WORKLOADS / "play"
TOP = ["top", "--engine", "perf", "--delay", "0.2"]


@pytest.fixture
def terminal(tmp_path):
    with Terminal(tmp_path) as opened:
        yield opened


def test_intervals_balance_and_hold_only_their_own_time(tmp_path):
    os.mkfifo(tmp_path / "gate")
    began, scopes = time.monotonic_ns(), []
    with subprocess.Popen([WPLAT, *TOP, "--json", "--", "sh", "-c",
                           f"exec {PLAY} solo=first:0.3 gate=gate spin=second:0.3 >played"],
                          cwd=tmp_path, stdout=subprocess.PIPE, text=True) as top:
        # The workload sleeps at the gate until an interval that began after it got there is over.
        with (tmp_path / "gate").open("w"):
            reached = time.monotonic_ns() - began
            while (sum(scope["elapsed_ns"] for scope in scopes[:-1]) < reached
                   or scopes[-1]["rows"]):
                ((scope,),) = intervals(top.stdout.readline(), "perf")
                scopes.append(scope)
        asleep = len(scopes) - 1
        scopes += [scope for (scope,) in intervals(top.stdout.read(), "perf")]
    assert top.returncode == 0
    played = Played((tmp_path / "played").read_text())
    elapsed = sum(scope["elapsed_ns"] for scope in scopes)
    assert played[-1].end - played[0].begin <= elapsed <= time.monotonic_ns() - began
    first, second = ({i for i, scope in enumerate(scopes) if totals(scope, "sym")[name]}
                     for name in ("serial_work", "parallel_work"))
    assert max(first) < asleep < min(second)


def test_without_a_terminal_it_prints_tables_and_gives_the_status(tmp_path):
    script = f"""until [ $(grep -c serial_work printed) -ge 2 ]; do {PLAY} solo=busy:0.2 >&2; done
                 exit 7"""
    with (tmp_path / "printed").open("w") as file:
        assert subprocess.run([WPLAT, *TOP, "--", "sh", "-c", script], stdout=file, cwd=tmp_path,
                              timeout=120).returncode == 7
    printed = (tmp_path / "printed").read_text()
    spans = re.findall(r"^--- (\S+) s to (\S+) s ---\nsh: .* elapsed", printed, re.M)
    assert len(spans) >= 2 and spans[0][0] == "0.00"
    assert [end for _, end in spans[:-1]] == [start for start, _ in spans[1:]]
    assert re.search(r"  busy\n(.*\n)*.*    serial_work\n", printed) and "\x1b" not in printed


def test_it_ends_when_nobody_reads():
    with subprocess.Popen(["sleep", "600"]) as sleeper:
        try:
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", '"$@" | head -1', "-", WPLAT, *TOP, "-q", "-p",
                 str(sleeper.pid)], capture_output=True, text=True, timeout=120, check=True)
        finally:
            sleeper.kill()
    assert done.stdout.startswith("--- 0.00 s") and not done.stderr


@pytest.mark.parametrize("typed, status, message", [
    ("--delay 0", 2, "from 0.1 to 600"), ("-s step", 2, "wplat record"),
    ("--parallelism few", 2, "numbers of threads"), ("--tui", 1, "not a terminal"),
    ("-e cpu-clock,page-faults", 2, "one event")])
def test_mistakes(typed, status, message, tmp_path):
    assert message in wplat(*TOP, *typed.split(), "--", "touch", "ran", status=status,
                            cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def watch(terminal, script, options=""):
    (terminal.folder / "script").write_text(script)
    terminal.start(f"wplat {' '.join(TOP)} {options} -- sh script")


def test_the_live_view(terminal):
    watch(terminal, f"""
        echo chatter; echo clatter >&2; cat
        until [ -e next ]; do {PLAY} solo=early:0.5 >/dev/null; done
        until [ -e stop ]; do {PLAY} spin=late:0.5 >/dev/null; done
        echo farewell; exit 3""", "-g")
    terminal.shows("wplat top .*perf engine", "sh: .* elapsed", "│ *[▁▂▃▄▅▆▇█]{2}", "[▾▸] early",
                   without="chatter|clatter")
    terminal.press("/", "serial_work", "Enter")
    terminal.shows(r"\[/serial_work\]", "▸ serial_work")
    terminal.press("Escape")
    terminal.shows("[▾▸] early", without=r"\[/")
    terminal.press("f")
    frozen = terminal.shows("frozen")
    (terminal.folder / "next").touch()
    terminal.resize(60, 14)
    terminal.shows("frozen", without="Overhead")
    terminal.resize(100, 30)
    terminal.shows("frozen", "Overhead", re.escape(frozen.splitlines()[1]))
    terminal.press("f")
    terminal.shows("[▾▸] late", without="early|frozen")
    terminal.suspend()
    terminal.press("fg", "Enter")
    terminal.shows("wplat top", "[▾▸] late")
    terminal.press("q")
    terminal.shows("^chatter\nclatter\n", "waiting for sh; Ctrl-C ends it")
    (terminal.folder / "stop").touch()
    assert terminal.ended() == 3
    terminal.shows("^farewell$")


@pytest.mark.parametrize("how, status", [("C-c", 130), (signal.SIGTERM, 143)])
def test_the_terminal_is_put_back(terminal, how, status):
    watch(terminal, "exec sleep 600")
    terminal.shows(r"100.0% .*\[idle\]")
    assert terminal.modes() == "alternate 1 cursor 0 keypad 1"
    if how == "C-c":
        terminal.press(how)
    else:
        os.kill(terminal.pid, how)
    assert terminal.ended() == status


def test_a_scope_keeps_its_name_from_one_interval_to_the_next(terminal):
    watch(terminal, f"exec {PLAY} fork=1 [ solo=worker:600 ] join", "--per process")
    terminal.shows(r"\d+:worker: .* elapsed", "Scope / Command", "│ *[▁▂▃▄▅▆▇█]{4}")
    terminal.press("C-c")
    assert terminal.ended() == 130
