# SPDX-License-Identifier: GPL-2.0-only
"""What the shared guest cannot show: it needs a fifth CPU, little memory, or a change for good."""

from errno import E2BIG, EPERM

import pytest

from harness import Guest
from lab import Lab
from module_client import FIRST_FD, GOOD, MACHINE, START, expect
from support import near, totals

pytestmark = [pytest.mark.slow, pytest.mark.matrix]


@pytest.fixture(scope="module")
def own_guest(kernel_name):
    # Soon after boot, vmstat's workers hold each CPU for as long as 16 ms, once a second.
    with Guest(kernel_name, cpus=5, memory_mb=1024, append="sysctl.vm.stat_interval=600",
               steady=True) as guest:
        guest.run('insmod "$WPLAT_KO"')
        yield guest


def test_attaching_to_four_running_threads_reads_four(own_guest):
    """Kernel threads such as kdamond would take turns with the four, so those that can move do."""
    with Lab(own_guest) as lab:
        lab.run("""
            echo 1 >/sys/devices/virtual/workqueue/cpumask
            for pid in $(pgrep -P 2); do taskset -p 1 $pid &>/dev/null || true; done
            stage job threads=4 [ pin=1 spin=busy:600 ] sleep=0.5 hold
            record -p $job -d 2 -e cpu-clock:u -F 50 --max-threads 256
        """)
        scope = lab.scope()
    assert scope["idle_ns"] == 0
    assert scope["parallelism_ns"][4] == near(scope["elapsed_ns"])
    assert totals(scope)["busy"] == near(scope["elapsed_ns"], 0.001)


def test_rings_may_take_only_a_quarter_of_the_memory(own_guest):
    expect(own_guest, "open", "create",
           (f"configure flags={MACHINE} ring_pages=16384", E2BIG, "quarter of the memory"))


def test_lockdown_forbids_all_but_stopping(own_guest):
    """Lockdown cannot be lifted, so this comes last."""
    expect(own_guest, *START, "open", "create", f"configure {GOOD}", "open", "create",
           "sh echo confidentiality >/sys/kernel/security/lockdown",
           (f"configure {GOOD}", EPERM, "lockdown"),
           f"use {FIRST_FD + 1}", ("start", EPERM, "lockdown"),
           "open", ("create", EPERM, "lockdown"),
           f"use {FIRST_FD}", "stop")
