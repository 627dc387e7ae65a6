# SPDX-License-Identifier: GPL-2.0-only
"""A guest with one CPU, in which a nanosecond is an instruction."""

from harness import CHECKOUT, Guest, perf

PROGRAMS = CHECKOUT / "build/tests/bench"
WPLAT = "wplat record --engine module -o /tmp/wplat.data"


def perf_record() -> str:
    return f"{perf()} record --latency -e cpu-clock -F 997 -o /tmp/perf.data"


class CountingGuest(Guest):
    def __init__(self, kernel: str = "7.3") -> None:
        super().__init__(kernel, cpus=1, icount=True)

    def instructions(self) -> int:
        """All that it has run so far. Unlike its clock, this stands still while it is idle."""
        return int(self._qemu.execute("query-replay")["icount"])

    def number(self, script: str) -> float:
        """The last word that the script prints."""
        # The host may have debug files for its C library, which a build machine seldom has.
        # The pause lets the kernel finish clearing up after the script before.
        return float(self.run(f"set -e; cd /tmp; export WPLAT_DEBUG_PATH=; sleep 1\n{script}",
                              timeout=3600).stdout.split()[-1])
