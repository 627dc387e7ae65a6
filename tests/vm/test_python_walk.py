# SPDX-License-Identifier: GPL-2.0-only
"""The module's reading of Python's frames, through the bare client and a fake interpreter."""

from collections import Counter
from errno import EBADF, EBUSY, EINVAL, ERANGE

import pytest

from harness import CHECKOUT
from module_client import (CALLS, GOOD, KERNEL_STACK, MACHINE, OFF_CPU, PYTHON, SMALL, USER_STACK,
                           expect, parse, run, succeeded)

FAKE = CHECKOUT / "build/tests/workloads/fake_python"
ADD = f"python file_fd={FAKE} python=/run/layout"
LAYOUT = "sh fake_python layout >/run/layout"
STACKS = OFF_CPU | CALLS | KERNEL_STACK | USER_STACK
SOUND = "inner middle outer"
USER = "setpriv --reuid=1000 --regid=1000 --clear-groups"


def recorded(guest, *steps, flags=STACKS, ring_pages=64, prefix=""):
    """How many samples and how many waits had each stack. "?" is a frame with no name."""
    guest.run("fake_python layout >/run/layout; install -m 666 /dev/null /run/log")
    succeeded(run(guest, "open", "create", f"configure flags={MACHINE | PYTHON | flags} freq=500 "
                  f"ring_pages={ring_pages} max_threads=256", "map", ADD, "log /run/log", "start",
                  *steps, "stop", "finish", prefix=prefix))
    lines = parse(guest.run("""grep '"python"\\|"code"' /run/log; rm /run/log""").stdout)
    names = {line["code"]: line["name"] for line in lines if "code" in line}
    samples, waits = Counter(), Counter()
    for line in lines:
        if "python" in line:
            stack = [names[code] if code else "?" for code in line["python"]]
            (samples if "time" in line else waits)[" ".join(stack + ["..."] * line["cut"])] += 1
    return samples, waits


@pytest.mark.matrix
@pytest.mark.sanitized
def test_sound_and_damaged_interpreters(guest):
    """Run by its loader, it is found as a library is. 6.1 cannot do that on PREEMPT_RT."""
    states = "sound 60 reused 60 frame_loop 60 shim_loop 60 kernel_name 60 thread_loop 60"
    loop = " ".join((SOUND.split() * 86)[:256])
    for found in recorded(guest, f"follow /lib64/ld-linux-x86-64.so.2 {FAKE} {states}"):
        assert set(found) == {SOUND, "later middle outer", f"{loop} ...", f"{SOUND} ...",
                              "inner ? outer"}


def test_without_stacks_there_is_the_innermost_frame(guest):
    samples, waits = recorded(guest, "follow fake_python frame_loop 40", flags=CALLS)
    assert samples["inner ..."] > 3 and not waits


def test_a_name_that_found_the_ring_full_comes_later(guest):
    """Nothing drains the ring during `sh`, and recorded() needs the name of every frame."""
    samples, _ = recorded(guest, "sh taskset -c 1 fake_python sound 150 reused 30", "record 0",
                          "follow taskset -c 1 fake_python reused 30", flags=USER_STACK,
                          ring_pages=1)
    assert samples[SOUND] < 30, "most of its 75 must have found no room"
    assert samples["later middle outer"]


def test_only_what_could_be_traced_is_read(guest):
    """Root's process is in the state `reused`, and the user's own hides before its loop."""
    perfmon = f"{USER} --inh-caps=+perfmon --ambient-caps=+perfmon"
    plain = "setpriv --inh-caps=-all --ambient-caps=-all"
    root = guest.run("fake_python reused 600000 >/dev/null & echo $!").stdout.strip()
    steps = (f"follow {plain} fake_python sound 30 private 1 frame_loop 30",
             "follow fake_python kernel_name 30")
    try:
        limited, _ = recorded(guest, *steps, prefix=perfmon)
        tracer, _ = recorded(guest, *steps,
                             prefix=perfmon.replace("perfmon", "perfmon,+sys_ptrace"))
    finally:
        guest.run(f"kill {root}")
    assert limited[SOUND] and not [stack for stack in limited
                                   if stack.startswith(("later", "inner ?")) or "..." in stack]
    assert tracer["later middle outer"] and tracer["inner ? outer"]
    assert [stack for stack in tracer if stack.endswith("...")]


def test_refusals(guest):
    frame_previous, kind_bit, reserved = 40, 72, 102
    damaged = [(f"sh cp /run/layout /run/bad; printf '{value}' |"
                f" dd of=/run/bad bs=1 seek={offset} conv=notrunc status=none",
                (f"python file_fd={FAKE} python=/run/bad", EINVAL, "out of range"))
               for offset, value in ((frame_previous, r"\0\1"), (frame_previous, r"\4"),
                                     (kind_bit, r"\40"), (reserved, r"\1"))]
    expect(guest, LAYOUT, "open", "create", (ADD, EBUSY, "not reading"), f"configure {GOOD}",
           (ADD, EBUSY, "not reading"), "close",
           "open", "create", f"configure flags={MACHINE | PYTHON} {SMALL}",
           (f"python file_fd={FAKE}", EINVAL, "needs a layout"),
           ("python python=/run/layout", EINVAL, "needs a layout"),
           (f"python file_fd={FAKE} python=/dev/null", ERANGE, None),
           *((f"python file_fd={file} python=/run/layout", EBADF, "not a regular file")
             for file in ("999", "/run", "/dev/null")),
           *(step for steps in damaged for step in steps),
           *[ADD] * 300, "start", ADD, "stop", (ADD, EBUSY, "not reading"))
