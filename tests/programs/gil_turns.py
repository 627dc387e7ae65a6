# SPDX-License-Identifier: GPL-2.0-only
"""Threads that take turns at the GIL. Prints the time for which they were off a CPU."""

import threading
import time
from pathlib import Path

missed: list[int] = []


def count() -> None:
    began, cpu = time.monotonic_ns(), time.thread_time_ns()
    Path("/proc/thread-self/comm").write_text("counter")
    while time.monotonic_ns() - began < 1_500_000_000:
        sum(range(1000))
    missed.append(time.monotonic_ns() - began - (time.thread_time_ns() - cpu))


if __name__ == "__main__":
    threads = [threading.Thread(target=count) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print("waited", sum(missed))
