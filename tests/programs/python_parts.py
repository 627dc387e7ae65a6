# SPDX-License-Identifier: GPL-2.0-only
"""Plays the parts that its arguments name, and prints the nanoseconds of each function.

A first argument gives the length of a turn, in milliseconds. It imports little, to start quickly.
"""

import _thread
import os
import sys
import time
import zlib

TURN_NS = int(sys.argv[1]) * 1_000_000
SOURCE = """
def {name}():
    began = time.thread_time_ns()
    while time.thread_time_ns() < began + TURN_NS:
        for _ in range(2000):
            pass
    tell("{name}", time.thread_time_ns() - began)
{name}()
"""


def tell(name: str, ns: int) -> None:
    os.write(1, f"{name} {ns}\n".encode())


def spin(turns: float) -> None:
    until = time.thread_time_ns() + turns * TURN_NS
    while time.thread_time_ns() < until:
        for _ in range(2000):
            pass


def timed(name: str, turns: float) -> None:
    began = time.thread_time_ns()
    spin(turns)
    tell(name, time.thread_time_ns() - began)


class Base:
    def inherited(self) -> None:
        timed("Base.inherited", 3)

    @classmethod
    def of_class(cls) -> None:
        timed("Base.of_class", 1)


class Child(Base):
    def __init__(self) -> None:
        timed("Child.__init__", 2)

    @property
    def größe(self) -> None:
        timed("Child.größe", 1)


def methods() -> None:
    child = Child()
    child.inherited()
    child.of_class()
    child.größe


def 鍵(_: int) -> int:
    timed("鍵", 1)
    return 0


def callback() -> None:
    sorted([0], key=鍵)


def compress(done: "_thread.LockType") -> None:
    """Runs without the GIL, while the main thread has it."""
    began, data = time.thread_time_ns(), bytes(range(256)) * 256
    while time.thread_time_ns() - began < 2 * TURN_NS:
        zlib.compress(data)
    tell("compress", time.thread_time_ns() - began)
    done.release()


def with_gil() -> None:
    timed("with_gil", 2)


def threads() -> None:
    done = _thread.allocate_lock()
    done.acquire()
    _thread.start_new_thread(compress, (done,))
    with_gil()
    done.acquire()


def in_child() -> None:
    timed("in_child", 2)


def forked() -> None:
    if not os.fork():
        in_child()
        os._exit(0)
    os.wait()


def recompiled() -> None:
    """Each function is freed before the next is made, which then gets its addresses."""
    for number in range(3):
        names = {"time": time, "tell": tell, "TURN_NS": TURN_NS}
        exec(SOURCE.format(name=f"made{number}"), names)
        names.clear()


def long_sleep() -> None:
    began = time.monotonic_ns()
    time.sleep(0.2)
    tell("long_sleep", time.monotonic_ns() - began)


def rare_nap() -> None:
    time.sleep(0.0001)


def usual_nap() -> None:
    time.sleep(0.0001)


def naps() -> None:
    """Too many for each to have a stack, and natively all alike."""
    for _ in range(400):
        rare_nap()
        usual_nap()
        usual_nap()
        usual_nap()


if __name__ == "__main__":
    for part in sys.argv[2:]:
        globals()[part]()
