# SPDX-License-Identifier: GPL-2.0-only
"""A shell in a tmux server of its own, to type into and to read the screen of."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from support import WPLAT

PATIENCE_S = 120
UNTOUCHED = "alternate 0 cursor 1 keypad 0"


def rows(screen: str) -> list[str]:
    """The table's rows, each as its wall time and its name with the mark and indentation."""
    titles = re.search(r"^ +Wall .*?(Parallelism|Self)(?=    [A-Z])", screen, re.M)
    lines = screen[titles.end():].splitlines()[1:-1] if titles else []
    return [f"{line[:8].strip()} {line[len(titles[0]) + 2:]}" for line in lines if line and titles]


class Terminal:
    def __init__(self, folder: Path, columns: int = 100, rows: int = 30) -> None:
        self.folder = folder
        self._runs = 0
        self._tmux("new-session", "-d", "-x", str(columns), "-y", str(rows),
                   "PS1='$ ' exec dash -i", ";", "set", "status", "off", ";",
                   "set", "escape-time", "0")
        self.resize(columns, rows)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *exception: object) -> None:
        self._tmux("kill-server")

    def _tmux(self, *words: str) -> str:
        environment = {"PATH": f"{WPLAT.parent}:{os.defpath}", "LANG": "C.UTF-8",
                       "HOME": str(self.folder), "SHELL": "/bin/sh", "WPLAT_DEBUG_PATH": ""}
        return subprocess.run(["tmux", "-f", "/dev/null", "-S", "socket", *words], cwd=self.folder,
                              env=environment, check=True, stdout=subprocess.PIPE,
                              encoding="utf-8", errors="replace").stdout

    def resize(self, columns: int, rows: int) -> None:
        self._tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def press(self, *keys: str) -> None:
        """Each is tmux's name for a key, or else text."""
        self._tmux("send-keys", "--", *keys)

    def screen(self, styled: bool = False) -> str:
        return self._tmux("capture-pane", "-p", *["-e", "-N"] * styled)

    def wait(self, condition: Callable[[str], object]) -> str:
        """Returns the first screen that meets the condition."""
        deadline = time.monotonic() + PATIENCE_S
        while not condition(screen := self.screen()):
            assert time.monotonic() < deadline, screen
            time.sleep(0.02)
        return screen

    def shows(self, *patterns: str, without: str = r"(?!)") -> str:
        return self.wait(lambda screen: not re.search(without, screen, re.M) and
                         all(re.search(pattern, screen, re.M) for pattern in patterns))

    def start(self, command: str) -> None:
        """The shell notes the terminal's settings before and after, and the command's pid."""
        self._runs += 1
        (self.folder / "command").write_text(f"echo $$ >pid; exec env {command}\n")
        (self.folder / "run").write_text(
            "trap : INT; stty -g >before; sh command; status=$?; stty -g >after\n"
            f'echo "run {self._runs} gave $status"\n')
        self.press("sh run", "Enter")

    @property
    def pid(self) -> int:
        return int((self.folder / "pid").read_text())

    def modes(self) -> str:
        return self._tmux("display", "-p", "alternate #{alternate_on} cursor #{cursor_flag} "
                          "keypad #{keypad_cursor_flag}").strip()

    def suspend(self) -> None:
        self.press("C-z")
        status = Path(f"/proc/{self.pid}/status")
        self.wait(lambda _: "(stopped)" in status.read_text() and self.modes() == UNTOUCHED)

    def ended(self) -> int:
        """Waits for the command, insists that the terminal is as it was, and gives the status."""
        pattern = rf"run {self._runs} gave (\d+)"
        status = re.findall(pattern, self.shows(pattern))[0]
        assert self.modes() == UNTOUCHED
        assert (self.folder / "after").read_text() == (self.folder / "before").read_text()
        return int(status)
