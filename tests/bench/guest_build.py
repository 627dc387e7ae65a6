# SPDX-License-Identifier: GPL-2.0-only
"""The instructions added to a build of Lua, with the recorder's own from start to exit."""

import re
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from counting import WPLAT, CountingGuest, perf_record
from figures import Figure
from harness.host import call, require
from native import lua

# The build gets a root in the guest's memory, since the host's files cost a round trip each.
# The clock then moves on a day: a toolchain is not new, and wplat copies programs that are.
_INSTALL = """set -e; mkdir -p /tmp/root/tmp; cd /tmp/root
cp -pL --parents {files} .; cp -r {source} lua; ln -s usr/bin bin
date -s tomorrow; insmod "$WPLAT_KO"
"""
# The module's tables follow the limit on threads, which the kernel sets to this with 16 GB.
_LARGE_TABLES = "echo 131072 >/proc/sys/kernel/threads-max"
# An idle guest's clock leaps ahead, and the recorder would be woken for all that time. So a loop
# takes up any waits, and its own time is then taken off.
_BUSY = """
chrt --idle 0 sh -c 'while :; do :; done' &
busy() {{ read spun rest </proc/$!/schedstat; echo $((${{EPOCHREALTIME/./}} - spun / 1000)); }}
build="chroot root make -C lua -s a"
{profiler} $build BASE_O=lzio.o; rm root/lua/{{lzio.o,liblua.a}}
before=$(busy)
{profiler} $build
echo $(($(busy) - before))e-6
kill $!
"""


def _toolchain() -> set[str]:
    """The programs, libraries and headers that the build reads."""
    programs = [*map(require, ("make", "sh", "uname", "gcc", "as", "ar", "ranlib")),
                call("gcc", "-print-prog-name=cc1").strip()]
    headers = call("gcc", "-O2", "-DLUA_USE_LINUX", "-M", *lua().glob("*.c"))
    libraries = call("ldd", *programs)
    return {*programs, *re.findall(r"\s(/\S+) \(", libraries), *re.findall(r"/usr/\S+", headers)}


def install_lua(guest: CountingGuest) -> None:
    """Puts the sources and the toolchain in /tmp/root, and loads the module."""
    guest.run(_INSTALL.format(files=shlex.join(_toolchain()), source=lua()))


def busy_seconds(profiler: str) -> float:
    """The first, small build brings the profiler into the page cache."""
    with CountingGuest() as guest:
        install_lua(guest)
        guest.run(_LARGE_TABLES)
        return guest.number(_BUSY.format(profiler=profiler))


def measure() -> Iterator[Figure]:
    profilers = ["", f"{WPLAT} --", f"{perf_record()} --", f"{WPLAT} -g --",
                 f"{perf_record()} --call-graph dwarf --"]
    # A count of instructions does not depend on what else the host is doing.
    with ThreadPoolExecutor(len(profilers)) as pool:
        bare, *profiled = pool.map(busy_seconds, profilers)
    ours, theirs, ours_with_stacks, theirs_with_stacks = (
        100 * (seconds / bare - 1) for seconds in profiled)
    yield Figure("The build alone", "billion", bare)
    yield Figure("Added by recording", "%", ours, theirs, most=0.7)
    yield Figure("Added with `-g`, and perf's `--call-graph dwarf`", "%", ours_with_stacks,
                 theirs_with_stacks, most=2)
