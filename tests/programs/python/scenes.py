# SPDX-License-Identifier: GPL-2.0-only
"""Plays the scenes that its arguments name."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

SPIN = """
def {name}(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(2000):
            pass
"""


def spinner(name: str, path: str = "/made/up.py") -> Callable[[float], None]:
    names: dict[str, Any] = {"time": time}
    exec(compile(SPIN.format(name=name), path, "exec"), names)
    function: Callable[[float], None] = names.pop(name)
    return function


def brief() -> None:
    spinner("brief_work")(0.03)


def namesakes() -> None:
    both = [spinner("work", f"/made/{folder}/util.py") for folder in ("one", "two")]
    for function in both:
        function(0.05)


def offspring() -> None:
    if not os.fork():
        spinner("in_child")(0.08)
        os._exit(0)
    os.wait()
    thread = threading.Thread(target=spinner("in_thread"), args=[0.08])
    thread.start()
    thread.join()


def callback() -> None:
    spin = spinner("in_callback")
    compare = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: spin(0.4) or 0)
    ctypes.CDLL(None).qsort(ctypes.create_string_buffer(2), 2, 1, compare)


def compiling() -> None:
    """Each function takes the memory of the one before. Only half of them ever run."""
    for number in range(150):
        spinner(f"ran_{number:03}")(0.001)
        idle = spinner(f"not_{number:03}")
        time.sleep(0.001)
        del idle


def nap() -> None:
    time.sleep(0.02)


def doze() -> None:
    time.sleep(0.8)  # doze


def forever() -> None:
    threading.Event().wait()


def sleeps() -> None:
    threading.Thread(target=forever, daemon=True).start()
    for _ in range(10):
        nap()
    doze()


def serving() -> None:
    threading.Thread(target=spinner("serve"), args=[60]).start()
    open("ready", "w").close()
    forever()


for scene in sys.argv[1:]:
    globals()[scene]()
