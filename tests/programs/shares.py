# SPDX-License-Identifier: GPL-2.0-only
"""Takes turns among some functions, and prints the CPU time of each. usage: shares.py SECONDS

A turn lasts under a millisecond. The function that two others share spins on lines of its own
for each caller, so a sample's line says who really called it.
"""

import json
import sys
import time
from collections.abc import Iterator


def heavy(count: int) -> int:
    total = 0
    for i in range(count):
        total += i * i  # heavy
    return total


class Solver:
    def step(self, count: int) -> list[str]:
        return sorted(map(str, range(count)))


def 計算(count: int) -> Iterator[int]:
    for _ in range(4):
        for _ in range(count):
            pass
        yield count


def shared(is_left: bool, count: int) -> None:
    if is_left:
        for _ in range(count):  # left
            pass  # left
    else:
        for _ in range(count):  # right
            pass  # right


def left(count: int) -> None:
    shared(True, count)


def right(count: int) -> None:
    shared(False, count)


def key(count: int) -> int:
    while count:
        count -= 1
    return count


def through_c(count: int) -> None:
    max([count], key=key)


def queued_ns() -> int:
    with open("/proc/thread-self/schedstat", "rb") as file:
        return int(file.read().split()[1])


def main() -> None:
    turns = [("heavy", heavy, 12000), ("Solver.step", Solver().step, 3000),
             ("計算", lambda count: sum(計算(count)), 4000), ("shared", left, 10000),
             ("shared", right, 6000), ("key", through_c, 6000)]
    spent = dict.fromkeys([name for name, _, _ in turns], 0)
    end = time.process_time() + float(sys.argv[1])
    queued = queued_ns()
    while time.process_time() < end:
        for name, function, count in turns:
            began, began_cpu = time.monotonic_ns(), time.thread_time_ns()
            function(count)
            cpu = time.thread_time_ns() - began_cpu
            spent[name] += cpu
            # What a hypervisor takes is time on a CPU too, which the thread's clock leaves out.
            if (missing := time.monotonic_ns() - began - cpu) > 100_000:
                before, queued = queued, queued_ns()
                spent[name] += max(0, missing - (queued - before))
    print(json.dumps(spent))


main()
