# SPDX-License-Identifier: GPL-2.0-only
"""Man pages as a formatter shows them, and completions as a shell applies them."""

import os
import pty
import re
import select
import subprocess

import pytest

from stacks import run
from support import wplat

VERBS = wplat("help", "--verbs").stdout.split()


def formatted(*verb):
    source = wplat("help", "--man", *verb).stdout
    run("mandoc", "-T", "lint", "-W", "warning", input=source)
    return re.sub(".\b", "", run("mandoc", "-T", "ascii", "-O", "width=300", input=source))


@pytest.mark.parametrize("verb", VERBS)
def test_a_man_page_says_all_that_the_help_does(verb):
    page = " ".join(formatted(verb).split())
    _, examples, _, *options = wplat(verb, "--help").stdout.split("\n\n")
    assert f"NAME wplat-{verb} - " in page and " DESCRIPTION " in page
    for text in [*examples.splitlines()[1:], *options]:
        assert " ".join(text.split()) in page


def test_the_main_page_names_the_others():
    assert re.findall(r"wplat-(\w+)\(1\)", formatted()) == VERBS


def test_sample_output_keeps_its_columns():
    assert "    Wall  Latency       CPU  Overhead  Parallelism  Command\n" in formatted("report")


@pytest.mark.parametrize("typed, message", [
    ("--completion fish", "bash or zsh"), ("--man --verbs", "one option"),
    ("--verbs record", "does not take 'record'"), ("--man reprot", "wplat report")])
def test_mistakes(typed, message):
    assert message in wplat("help", *typed.split(), status=2).stderr


# In each shell, Ctrl-T shows the line as it stands.
BASH = r"""bind -x '"\C-t": printf "<%s>\n" "line:$READLINE_LINE"'; source wplat.bash"""
ZSH = (r"""show() { print -r "<${:-line}:$BUFFER>" }; zle -N show; bindkey -e; bindkey ^T show; """
       "autoload compinit; ")
SHELLS = {
    "bash": ("bash --norc", BASH),
    "bash-library": ("bash --norc", f"source /usr/share/bash-completion/bash_completion; {BASH}"),
    "zsh": ("zsh -f", ZSH + "fpath=($PWD $fpath); compinit -u -D"),
    "zsh-sourced": ("zsh -f", ZSH + "compinit -u -D; source ./_wplat"),
}
COMPLETED = {
    "doc": "doctor",
    "help scr": "help script",
    "record --max-thr": "record --max-threads",
    "record --engine mo": "record --engine module",
    "record --engine=mo": "record --engine=module",
    "record -e page": "record -e page-faults",
    "record -a --per proc": "record -a --per process",
    "record -u roo": "record -u root",
    "record -F 99 -- sha384": "record -F 99 -- sha384sum",
    "record --freq=99 -g sha384": "record --freq=99 -g sha384sum",
    "record -- sha384sum kep": "record -- sha384sum kept.data",
    "report -i kep": "report -i kept.data",
    "report kep": "report kept.data",
    "report -s comm,srcl": "report -s comm,srcline",
    "report -g --hier": "report -g --hierarchy",
    "report --percent-limit kep": "report --percent-limit kep",
    "export --format fol": "export --format folded",
}


def answer(terminal, keys):
    os.write(terminal, keys.encode() + b"\x14")
    shown = b""
    while not (line := re.search(rb"<line:(.*?)>", shown)):
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 4096)
    return line[1].decode()


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(shell, tmp_path):
    (tmp_path / "wplat.bash").write_text(wplat("help", "--completion", "bash").stdout)
    (tmp_path / "_wplat").write_text(wplat("help", "--completion", "zsh").stdout)
    (tmp_path / "kept.data").touch()
    command, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", *command.split(), "-i"], stdin=theirs, stdout=theirs,
                          stderr=theirs, cwd=tmp_path,
                          env={"PATH": os.defpath, "HOME": tmp_path, "TERM": "dumb"}) as process:
        try:
            answer(ours, f"{setup}\n")
            got = {typed: answer(ours, f"\x15wplat {typed}\t").rstrip(" ,=") for typed in COMPLETED}
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert got == {typed: f"wplat {whole}" for typed, whole in COMPLETED.items()}
