# SPDX-License-Identifier: GPL-2.0-only
"""The instructions that observing files adds to compiles against Linux 6.12's headers."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from counting import WPLAT, CountingGuest
from figures import Figure
from harness import HarnessError, build_module, fetch_kernel
from harness.host import call, require
from support import records_of

# Of the module's own sources. They have little code for their headers, which is the hard case.
SOURCES = ("ring", "target")
# Two whole builds differ by more than the target, so the uses of files are also repeated alone.
REPLAYS = 20

# As in guest_build.py: a root in memory, a toolchain that is not new, and a loop that takes up
# the waits. Each run writes the generated headers afresh, as a kernel build does.
_INSTALL = """set -e; mkdir -p /tmp/root/tmp; cd /tmp/root
tar -chf - -T {files} 2>/dev/null | tar -xf -; ln -s usr/bin bin; cp {makefile} Makefile
date -s tomorrow; insmod "$WPLAT_KO"
{wplat} -- true
"""
_BUSY = """
chrt --idle 0 sh -c 'while :; do :; done' &
busy() {{ read spun rest </proc/$!/schedstat; echo $((${{EPOCHREALTIME/./}} - spun / 1000)); }}
before=$(busy)
{wplat} --no-args {options} -- chroot root make -s {goal}
after=$(busy)
kill $!; cp /tmp/wplat.data "$WPLAT_SHARE"
echo $((after - before))e-6
"""


def _compile(objects: Path, name: str) -> tuple[str, set[Path]]:
    """Kbuild's own command for a source, and the files that it read."""
    saved = (objects / f".{name}.o.cmd").read_text()
    command = saved.split("\n")[0].split(":=", 1)[1].split(" ; ")[0].split(None, 1)[1]
    headers = re.findall(r"(?m)^  (\S+) \\$", saved)
    # Kbuild leaves the configuration's header out of its list.
    headers.append("include/generated/autoconf.h")
    return f"gcc {command}", {objects / f"{name}.c", *map(Path, headers)}


def _toolchain() -> set[Path]:
    programs = [*map(require, ("make", "sh", "gcc", "as", "touch", "head", "mv")),
                call("gcc", "-print-prog-name=cc1").strip()]
    return set(map(Path, {*programs, *re.findall(r"\s(/\S+) \(", call("ldd", *programs))}))


def _install(guest: CountingGuest) -> int:
    """Returns how many files a compile reads, on average."""
    objects = build_module("6.12").parent / "kmod"
    (top,) = fetch_kernel("6.12").folder.glob("usr/src/linux-headers-*-amd64")
    commands, inputs = zip(*(_compile(objects, name) for name in SOURCES))
    read = {top / path for path in set().union(*inputs)}
    generated = sorted(str(path.relative_to(top)) for path in read if "generated" in path.parts)
    folders = sorted({str(top / folder) for folder in re.findall(r" -I(/\S+|\./\S+)", commands[0])})
    # The compiler opens each header, and then Kbuild's fixdep does. Between them they write three.
    opens = [f"head -qc0 {shlex.join(map(str, files))} >/tmp/{name}"
             for files in inputs for name in ("a.s 2>/tmp/a.d", "a.tmp; mv /tmp/a.tmp /tmp/a.cmd")]
    (guest.share / "Makefile").write_text("".join(
        f"{goal}:\n" + "".join(f"\tcd {top}; {line}\n"
                               for line in (f"touch {shlex.join(generated)}", *lines))
        for goal, lines in (("compile", commands), ("replay", opens * REPLAYS))))
    (guest.share / "files").write_text("".join(f"{path}\n" for path in read | _toolchain()))
    guest.run(_INSTALL.format(files=guest.share / "files", makefile=guest.share / "Makefile",
                              wplat=WPLAT) + f"mkdir -p {' '.join(f'.{one}' for one in folders)}",
              timeout=3600)
    return sum(map(len, inputs)) // len(inputs)


def _busy_seconds(guest: CountingGuest, goal: str, options: str) -> float:
    seconds = guest.number(_BUSY.format(wplat=WPLAT, options=options, goal=goal))
    stored = records_of(guest.share / "wplat.data")
    seen = [name in stored for name in (b"/include/generated/autoconf.h", b"/linux/types.h")]
    if seen != [options != "--no-files", options == "--files"]:
        raise HarnessError(f"the recording with '{options}' has the wrong files")
    return seconds


def measure() -> Iterator[Figure]:
    with CountingGuest() as guest:
        yield Figure("Files that a compile reads", "", _install(guest))
        # The first run also fills the kernel's caches, which would flatter the others.
        _busy_seconds(guest, "compile", "--no-files")
        build = _busy_seconds(guest, "compile", "--no-files")
        yield Figure("The compiles, recorded with `--no-files`", "billion", build)
        yield Figure("Added to them by observing files", "%",
                     100 * (_busy_seconds(guest, "compile", "") / build - 1), most=0.3)
        without = _busy_seconds(guest, "replay", "--no-files")
        for options, what, most in ("", "observing files", 0.3), ("--files", "`--files`", None):
            added = (_busy_seconds(guest, "replay", options) - without) / REPLAYS
            yield Figure(f"Added by {what}, from the replays", "%", 100 * added / build, most=most)
