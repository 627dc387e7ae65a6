# SPDX-License-Identifier: GPL-2.0-only
"""The instructions added to a build of Lua, with the recorder's own from start to exit."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from counting import WPLAT, CountingGuest, perf_record
from figures import Figure
from native import lua

# An idle guest's clock leaps ahead, and the recorder would be woken for all that time. So a loop
# takes up the waits for the host's files, and its own time is then taken off.
_BUSY = """
chrt --idle 0 sh -c 'while :; do :; done' &
busy() {{ read spun rest </proc/$!/schedstat; echo $((${{EPOCHREALTIME/./}} - spun / 1000)); }}
cp -r {source} lua; cd lua
# ar loads the plugin of every LLVM that the host has, which is no part of this build.
mount -t tmpfs none /usr/lib/bfd-plugins
{profiler} make -s a BASE_O=lzio.o; rm lzio.o liblua.a
before=$(busy)
{profiler} make -s a
echo $(($(busy) - before))e-6
kill $!
"""


def _busy_seconds(profiler: str) -> float:
    """The first, small build brings every program into the page cache."""
    with CountingGuest() as guest:
        guest.run('insmod "$WPLAT_KO"')
        return guest.number(_BUSY.format(source=lua(), profiler=profiler))


def measure() -> Iterator[Figure]:
    profilers = ["", f"{WPLAT} --", f"{perf_record()} --", f"{WPLAT} -g --",
                 f"{perf_record()} --call-graph dwarf --"]
    # A count of instructions does not depend on what else the host is doing.
    with ThreadPoolExecutor(len(profilers)) as pool:
        bare, *profiled = pool.map(_busy_seconds, profilers)
    ours, theirs, ours_with_stacks, theirs_with_stacks = (
        100 * (seconds / bare - 1) for seconds in profiled)
    yield Figure("The build alone", "billion", bare)
    yield Figure("Added by recording", "%", ours, theirs, most=1)
    yield Figure("Added with `-g`, and perf's `--call-graph dwarf`", "%", ours_with_stacks,
                 theirs_with_stacks, most=3)
