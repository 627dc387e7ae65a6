# SPDX-License-Identifier: GPL-2.0-only
"""The objects of waits in guests of their own: under a storm on the debug kernel, and on arm64."""

import os
import re
from collections import Counter

import pytest

from harness import CHECKOUT, Guest
from harness.arch import ARM64 as ARM64_ARCH
from harness.programs import cross_compiler
from lab import Lab
from module_client import CGROUPS
from stacks import run
from wait_scenes import (ARM64, DETAILED, FAULT, FILE, FUTEX, KERNEL_LOCK, NONE, OTHER, PIPE,
                         SOCKET, TASK, TRUTHS, X86_64, Log, block)

SEED = int(os.environ.get("WPLAT_SEED", "1"))
WORKLOADS = CHECKOUT / "tests/workloads"


@pytest.mark.debug_kernel
@pytest.mark.xdist_group("concurrent")
def test_objects_are_taken_away_during_waits():
    with Guest("debug", 4, 1024, concurrent=True) as guest:
        guest.run('insmod "$WPLAT_KO" nmi_every=50')
        with Lab(guest) as lab:
            lab.run("cgroups storm")
            log = Log(lab, f"""echo 0 >{CGROUPS}/storm/cgroup.procs
                               taskset -c 0-3 unsettle {SEED} 20 {lab.folder}""",
                      flags=DETAILED, target=f"cgroups={CGROUPS}/storm")
        guest.run("rmmod wplat")
        guest.check_leaks()
        guest.run("grep 'debug_locks: *1' /proc/lockdep_stats")
    waits = [record for record in log.records if "name" in record]
    seen = Counter(wait["object"] for wait in waits)
    assert all(seen[kind] for kind in (OTHER, FILE, PIPE, SOCKET, FUTEX, KERNEL_LOCK)), seen
    assert [wait for wait in waits if (wait["syscall"], wait["object"]) == (X86_64["read"], NONE)]
    assert [wait for wait in waits if wait["syscall"] == FAULT and wait["name"].endswith("/mapped")]
    assert "mmap_lock" in {wait["name"] for wait in waits}
    shapes = {OTHER: r"anon_inode:\[eventfd\]", PIPE: rf"({lab.inside}/a[a-z ]*/fifo)?",
              SOCKET: r"tcp 127\.0\.0\.1:\d+|tcp listen .*|unix( listen)?( @[0-9a-f]{5})?"}
    assert not {wait["name"] for wait in waits if wait["object"] in shapes
                and not re.fullmatch(shapes[wait["object"]], wait["name"])}


@pytest.mark.slow
@pytest.mark.xdist_group("arm64")
def test_objects_on_arm64():
    scenes = [name for name, truth in TRUTHS.items() if truth.syscall in ARM64]
    kernel = os.environ.get("WPLAT_ARM64", "arm64")
    with Guest(kernel, append="arm64.nobti", steady=True) as guest, Lab(guest) as lab:
        for name, sources in {"block": [WORKLOADS / "block.c"],
                              "wplat-client": WORKLOADS.glob("client/*.c")}.items():
            run(*cross_compiler(ARM64_ARCH), "-O1", "-D_GNU_SOURCE", f"-I{CHECKOUT}/include",
                "-o", lab.folder / name, *sources)
        guest.run(f'insmod "$WPLAT_KO" && mkdir /run/bin && cp {lab.folder}/* /run/bin')
        log = Log(lab, block(lab, *scenes, "busy-reading"), numbers=ARM64,
                  prefix="PATH=/run/bin:$PATH")
    for name in scenes:
        by_senders_end = kernel == "6.1-arm64" and name in ("epoll-tcp", "epoll-accept")
        log.check(name, knows_inode=name != "fifo-open" and not by_senders_end)
    assert log.last_long_sleep("tcp")["reason"] == TASK
    assert ARM64["read"] in {sample.get("syscall") for sample in log.during("busy-reading", "time")}
