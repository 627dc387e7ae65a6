# SPDX-License-Identifier: GPL-2.0-only
"""The module under abuse, on a kernel that checks memory, locks and undefined behaviour.

Any report from the kernel fails the script that provoked it. WPLAT_SEED picks another run.
"""

import itertools
import json
import os
import random
import re
import shlex
import subprocess
from contextlib import contextmanager
from errno import EFAULT, ENOBUFS, ENOMEM

import pytest

from harness import CHECKOUT, Guest
from module_client import (BY_CGROUP, BY_PROCESS, CALLS, CGROUPS, KERNEL_STACK, MACHINE, OFF_CPU,
                           PYTHON, SMALL, SPANS, START, USER_STACK, background, check_totals,
                           command, parse, run, succeeded)

SEED = int(os.environ.get("WPLAT_SEED", "1"))
CPUS = 4
PROGRAMS = ("bash", "cat", "find", "grep", "mkdir", "mkfifo", "setsid", "sleep")
WORKLOADS = ("churn", "fake_python", "probed", "wplat-client")
FAKE = CHECKOUT / "build/tests/workloads/fake_python"
MODULE = "/run/wplat.ko"
PROBED = CHECKOUT / "build/tests/workloads/probed"
LANES = 3
STORM = f"{CGROUPS}/storm"
PLACES = [f"{STORM}/{name}" for name in ("a", "a/deep", "b", "c")]
# A closed recording is freed in the background, after a few grace periods.
NO_RING = ("sh n=0; while grep -q wplat_ring_init /proc/vmallocinfo; do"
           " [ $((n += 1)) -lt 100 ] || exit; sleep 0.1; done")


def on_debug(test):
    return pytest.mark.debug_kernel(pytest.mark.xdist_group("stress")(test))


def on_concurrent_debug(test):
    return pytest.mark.debug_kernel(pytest.mark.xdist_group("concurrent")(test))


def leave_host_root(guest):
    """Move the guest to a root in memory: the 9p driver does not survive a suspend."""
    programs = [*(f"/usr/bin/{name}" for name in PROGRAMS), "/bin/sh",
                *(str(CHECKOUT / "build/tests/workloads" / name) for name in WORKLOADS)]
    needed = subprocess.run(["ldd", *programs], check=True, capture_output=True, text=True).stdout
    files = " ".join(map(shlex.quote, {*programs, *re.findall(r"(/\S+) \(0x", needed)}))
    mounts = "".join(f"/{name} /var/tmp/{name} none rbind,X-mount.mkdir\n"
                     for name in ("dev", "proc", "run", "sys"))
    guest.run(f"""set -e
        cp --parents --dereference {files} /var/tmp
        cp "$WPLAT_KO" {MODULE}
        echo '{mounts}' >/run/mounts
        mount --all --fstab /run/mounts
        pivot_root /var/tmp /var/tmp/dev/shm""")


@contextmanager
def checked_guest(**options):
    with Guest("debug", CPUS, 1024, **options) as guest:
        leave_host_root(guest)
        yield guest
        if guest.alive:
            guest.check_leaks()
            guest.run("grep 'debug_locks: *1' /proc/lockdep_stats")


@pytest.fixture(scope="module")
def debug_guest():
    with checked_guest(steady=True) as guest:
        yield guest


@pytest.fixture(scope="module")
def concurrent_guest():
    with checked_guest(concurrent=True) as guest:
        assert guest.host_threads() == CPUS
        yield guest


def run_loaded(guest, *steps, parameters=""):
    """Run the steps between a load and an unload, and see that no ring is left before that."""
    load = f"load {MODULE} {parameters}".strip()
    return succeeded(run(guest, load, *steps, NO_RING, "unload"))[1:-2]


def run_contended(guest, *steps, parameters=""):
    """The same, with CPUs made to meet at the ledgers, which they must be seen to have done."""
    *lines, _ = run_loaded(guest, *steps, "sh grep . /sys/module/wplat/parameters/nr_* >/run/met",
                           parameters=f"contend_every=2 {parameters}")
    met = dict(re.findall(r"nr_(\w+):(\d+)", guest.run("cat /run/met").stdout))
    assert int(met["queued"]) > 1000 and int(met["combined"]) and int(met["blocked"]), met
    return lines


def churn(guest, workers):
    return background(guest, "storm", f"churn {SEED} {workers} {' '.join(PLACES)}", PLACES)


def configurations(dice, pid):
    """Every kind of target once, in a random order, each with random sampling and limits."""
    a, deep, b, _ = PLACES
    targets = [
        (MACHINE, ""), (MACHINE, f"split={BY_PROCESS}"), (MACHINE, f"split={BY_CGROUP}"),
        (MACHINE, "cpus=1,3"), (MACHINE, "uid=0"), (0, f"cgroups={a}"),
        (0, f"cgroups={STORM},{a},{deep},{b}"), (0, f"cgroups={b} pids={pid}"),
        (0, f"cgroups={STORM} split={BY_CGROUP} split_depth=1"), (0, f"pids={pid}"),
        (0, f"pids={pid} split={BY_PROCESS}"), (0, f"tids={pid},1 cgroups={deep}"),
    ]
    details = itertools.cycle([0, KERNEL_STACK | USER_STACK, OFF_CPU,
                               OFF_CPU | KERNEL_STACK | USER_STACK | CALLS])
    for flags, target in dice.sample(targets, len(targets)):
        words = [
            "configure", f"flags={flags | next(details)}", target,
            dice.choice(["", "freq=25", "freq=25 stack_bytes=4096", "period=30000000"]),
            f"ring_pages={dice.choice([1, 16])}",
            f"max_threads={1024 if 'pids' in target else dice.choice([16, 1024])}"]
        yield " ".join(word for word in words if word)


def begin(configure):
    return "open", "create", configure, "map", "start"


def storm_script(dice, pid, suspend_depth):
    """Lanes of recorders that finish, while others are killed and the machine changes."""
    every = list(configurations(dice, pid))
    lanes = [command(*(step for configure in every[lane::LANES] for step in (
        *begin(configure), f"record {dice.randrange(300, 1000)}", "stop", "finish", "close")))
        for lane in range(LANES)]
    victims = [f"""{command(*begin(configure), "record 600000")} >/dev/null &
                   sleep {dice.uniform(0, 2):.2f}
                   kill -9 $!
                   wait $! 2>/dev/null || (($? == 137))"""
               for configure in itertools.islice(configurations(dice, pid), 3)]
    # The kernel gives up a suspend that catches a thread in exec, so the workers are frozen first.
    changes = [f"""echo 1 >{STORM}/cgroup.freeze
                   until grep -q 'frozen 1' {STORM}/cgroup.events; do :; done
                   echo mem >/sys/power/state
                   echo 0 >{STORM}/cgroup.freeze"""]
    for cpu in dice.choices(range(1, CPUS), k=4):
        online = f"/sys/devices/system/cpu/cpu{cpu}/online"
        changes.append(f"echo 0 >{online}; sleep {dice.random():.2f}; echo 1 >{online}")
    dice.shuffle(changes)
    chaos = [*(f"{lane} >/run/lane{number}" for number, lane in enumerate(lanes)),
             "\n".join(victims), "\n".join(changes)]
    started = "".join(f"({job}\n) & jobs+=($!)\n" for job in chaos)
    return f"""set -e
        echo {suspend_depth} >/sys/power/pm_test
        echo deep >/sys/power/mem_sleep
        echo 0 >/sys/module/suspend/parameters/pm_test_delay
        {started}
        for job in "${{jobs[@]}}"; do wait "$job"; done
        cat /run/lane*"""


def weather_the_storm(guest, suspend_depth, runner=run_loaded):
    with churn(guest, 3) as pid:
        script = storm_script(random.Random(SEED), pid, suspend_depth)
        guest.run(f"echo {shlex.quote(script)} >/run/storm")
        # This recording spans every change, and is not read until the end.
        spanning = begin(
            f"configure flags={MACHINE | OFF_CPU} freq=10 ring_pages=1 max_threads=1024")
        lines = runner(guest, *spanning, "sh bash /run/storm", "stop", "finish", "close")
    *short, spanning = finished = [line for line in lines if line["step"] == "finish"]
    assert len(short) == 12
    for totals in finished:
        check_totals(totals, CPUS)
    for count in ("samples", "waits_with_waker", "waits_with_stack"):
        assert sum(totals[count] for totals in short) > 0, count
    assert spanning["scopes"][0]["peak"] == CPUS and spanning["lost_event"] > 0
    assert spanning["lost_wait"] > 0 and spanning["lost_sampler"] == 0


@on_debug
def test_storm(debug_guest):
    weather_the_storm(debug_guest, "core")


# On 7.3 the guest's own virtio ports do not come back from a suspend of the devices.
@pytest.mark.slow
@pytest.mark.parametrize("kernel, suspend_depth",
                         [("5.10", "core"), ("6.12-rt", "core"), ("7.3", "freezer")])
def test_storm_at_full_speed(kernel, suspend_depth):
    """These kernels check less, but fork and switch many times as often."""
    with Guest(kernel, CPUS, steady=True) as guest:
        leave_host_root(guest)
        weather_the_storm(guest, suspend_depth)


@on_debug
def test_nmis_inside_ledger_and_ring_writes(debug_guest):
    def count_nmis():
        counts = debug_guest.run("grep NMI: /proc/interrupts").stdout.split()[1:CPUS + 1]
        return sum(map(int, counts))

    targets = [f"cgroups={STORM},{PLACES[0]} flags={KERNEL_STACK | USER_STACK | OFF_CPU}",
               f"flags={MACHINE} split={BY_PROCESS} stack_bytes=2048"]
    steps = [step for target in targets for step in (
        *begin(f"configure {target} freq=100 ring_pages=32 max_threads=256"),
        "record 800", "stop", "finish", "close")]
    before = count_nmis()
    with churn(debug_guest, 3):
        lines = run_loaded(debug_guest, *steps, parameters="nmi_every=3")
    finished = [line for line in lines if line["step"] == "finish"]
    assert len(finished) == 2
    for totals in finished:
        check_totals(totals, CPUS)
        assert totals["samples"] > 20 and totals["lost_nested"] > 10 and totals["events"] > 0
    assert count_nmis() - before >= sum(each["samples"] + each["lost_nested"] for each in finished)


@on_debug
def test_a_hundred_loads_and_unloads(debug_guest):
    """Every tenth unload comes straight after a recording that was never stopped."""
    cycle = [f"load {MODULE}", "unload"]
    busy = begin(f"configure flags={MACHINE | OFF_CPU | KERNEL_STACK} freq=200 {SMALL}")
    steps = [*cycle * 9, cycle[0], *busy, "close", cycle[1]] * 10
    assert len(succeeded(run(debug_guest, *steps))) == len(steps)


def fail_each_allocation(guest, before, step, after):
    """Fail the first allocation in `step`, then the second, and so on until there are no more."""
    rounds = []
    while not rounds or rounds[-1][0]["injected"]:
        batch = [[*before, f"fail {len(rounds) + nth}", step, *after] for nth in range(1, 9)]
        lines = run(guest, *itertools.chain(*batch))
        for at in range(0, len(lines), len(batch[0])):
            succeeded(lines[at:at + len(before) + 1])
            rounds.append(lines[at + len(before) + 1:at + len(batch[0])])
    assert all(tried["error"] in (0, ENOMEM, ENOBUFS, EFAULT) for tried, *_ in rounds)
    assert all(tried["injected"] for tried, *_ in rounds if tried["error"])
    return rounds


@on_debug
def test_every_allocation_can_fail(debug_guest):
    debug_guest.run(f"""set -e
        cd /sys/kernel/debug
        for kind in failslab fail_page_alloc fail_usercopy; do echo 0 >$kind/verbose; done
        echo N >failslab/ignore-gfp-wait
        echo N >fail_page_alloc/ignore-gfp-wait
        echo N >fail_page_alloc/ignore-gfp-highmem
        echo 0 >fail_page_alloc/min-order
        {command(f"load {MODULE}")}""")
    configure = f"configure cgroups={CGROUPS} tids=1 freq=10 ring_pages=1 max_threads=16"
    life = ["open", "create", configure, "start", "stop", "read 4096"]
    try:
        tried = [first for at in range(1, len(life))
                 for first, _ in fail_each_allocation(debug_guest, life[:at], life[at], ["close"])]
        # A slab takes a new page now and then, which shifts the count, so a round can skip a site.
        debug_guest.run("echo 99 >/sys/kernel/debug/fail_page_alloc/min-order")
        tried += [first for at in (2, 3)
                  for first, _ in fail_each_allocation(debug_guest, life[:at], life[at], ["close"])]
    finally:
        succeeded(run(debug_guest, NO_RING, "unload"))
    assert {line.get("message") for line in tried} >= {
        "there is no memory for the answer", "there is no memory for the list of tasks",
        "there is no memory for the rings and tables",
        "the scheduler's tracepoints cannot be hooked"}
    assert {line["error"] for line in tried if line["step"] == "read"} == {0, ENOMEM, EFAULT}


@on_debug
def test_ten_thousand_malformed_messages(debug_guest):
    fuzzed, *_, totals, _ = run_loaded(debug_guest, f"fuzz {SEED} 10000", "close", *START, "stop",
                                       "finish", "close")
    assert fuzzed["refused"] == 10000 and fuzzed["accepted"] > 0
    assert fuzzed["explained"] > 5000, "most must get as far as their attributes"
    check_totals(totals, CPUS)


@on_debug
def test_damaged_interpreters_and_layouts_from_nmis(debug_guest):
    """The first is found as a program, and the second among its loader's mappings."""
    flags = MACHINE | PYTHON | OFF_CPU | CALLS | KERNEL_STACK | USER_STACK
    states = "frame_loop 100 shim_loop 100 kernel_name 100 thread_loop 100"
    with background(debug_guest, "fake", f"/lib64/ld-linux-x86-64.so.2 {FAKE} scrambled 999999"):
        lines = run_loaded(
            debug_guest, "sh fake_python layout >/run/layout", "open", "create",
            f"configure flags={flags} freq=200 ring_pages=64 max_threads=256", "map",
            f"python file_fd={FAKE} python=/run/layout", "log /run/log", "start",
            f"follow fake_python {states}", f"fuzz_python {SEED} 2000 {FAKE} /run/layout", "stop",
            "finish", "close", parameters="nmi_every=20")
    *_, fuzzed, _, totals, _ = lines
    assert fuzzed["accepted"] >= 255 and fuzzed["full"] > 0
    check_totals(totals, CPUS)
    found = parse(debug_guest.run("grep python /run/log").stdout)
    assert len({line["tid"] for line in found if "time" in line}) == 2
    assert max(len(line.get("python", ())) for line in found) == 256


def probe_steps():
    """A function with a semaphore, a pair of points with an id, and two of the kernel's."""
    at = json.loads(subprocess.run([PROBED, "places"], check=True, capture_output=True).stdout)
    return [f"probe file_fd={PROBED} at={at['entry']},0 at={at['return']},1,0,{at['semaphore']}",
            f"probe file_fd={PROBED} at={at['begin']},4,1,0,2,5,8",
            f"probe file_fd={PROBED} at={at['end']},5,1,0,6,5,8",
            "probe symbol=schedule at=0,3,2", "probe symbol=do_exit at=0,3,3"]


@on_debug
def test_targets_exec_exit_and_unmap_under_probes(debug_guest):
    """Recorders are killed as they probe and as they record, and one closes before unloading."""
    probes = probe_steps()
    configure = f"configure flags={SPANS | OFF_CPU} cgroups={PLACES[0]} {SMALL}"
    life = ["open", "create", configure, *probes[:2], "map", "start", *probes[2:]]
    actions = (f"remap=2 write={PLACES[0]}/cgroup.procs recurse=3 jump=2 thread fork jobs=2 leak"
               f" remap=3 inside exec remap=2 write={STORM}/cgroup.procs recurse=1")
    killed = f"""for last in 2 {len(life) - 1}; do
            {command(*life, "record 600000")} >/run/steps & client=$!
            {{ for ((; last >= 0; last--)); do read -r _; done; kill -9 $client; wait $client
            }} </run/steps 2>/dev/null
            (($? == 137)) || exit
        done"""
    with background(debug_guest, "storm", f"sh -c 'while probed {actions}; do :; done'", PLACES):
        debug_guest.run(f"mkfifo /run/steps; echo {shlex.quote(killed)} >/run/killed")
        lines = run_loaded(debug_guest, *life, "sh bash /run/killed",
                           f"follow probed write={PLACES[0]}/cgroup.procs await=1 {actions}",
                           "stop", "finish", "close", f"sh probed write={PLACES[0]}/cgroup.procs"
                           " exec expect=0", *life, "close")
    (totals,) = (line for line in lines if line["step"] == "finish")
    check_totals(totals, CPUS)
    assert totals["spans"] > 20


@on_debug
def test_malformed_probes(debug_guest):
    fuzzed, _ = run_loaded(debug_guest, f"fuzz_probes {SEED} 2000 {PROBED}", "close")
    assert fuzzed["refused"] == 2000 and fuzzed["accepted"] > 0 and fuzzed["explained"] > 1000


def pipes(guest):
    """Chains of processes that wake one another, and so switch as often as they can."""
    chain = "cat /dev/zero | cat | cat | cat >/dev/null"
    return background(guest, "pipes", f"bash -c '{chain} & {chain}'")


@on_concurrent_debug
def test_storm_on_concurrent_cpus(concurrent_guest):
    weather_the_storm(concurrent_guest, "core", run_contended)


@on_concurrent_debug
def test_switches_checkpoints_and_nmis_on_concurrent_cpus(concurrent_guest):
    """Each switch changes two ledgers, and the checkpoints follow one another closely."""
    configure = f"configure cgroups={CGROUPS},{CGROUPS}/pipes freq=25 ring_pages=32 max_threads=256"
    with pipes(concurrent_guest):
        *_, totals, _ = run_contended(concurrent_guest, *begin(configure), *["record 0"] * 200,
                                      "stop", "finish", "close", parameters="nmi_every=20")
    check_totals(totals, CPUS)
    assert [scope["peak"] for scope in totals["scopes"]] == [CPUS, CPUS]
    assert totals["checkpoints"] > 200 and totals["samples"] > 0 and totals["lost_nested"] > 0


@on_concurrent_debug
def test_unloading_under_probes_on_concurrent_cpus(concurrent_guest):
    """STOP and close() do not wait for the probes that other CPUs are in."""
    busy = begin(f"configure flags={MACHINE | OFF_CPU} freq=25 {SMALL}")
    contended = "sh read n </sys/module/wplat/parameters/nr_queued && [ $n -gt 0 ]"
    steps = [f"load {MODULE} contend_every=1", *busy, "close", contended, *busy, "close",
             "unload"] * 3
    with pipes(concurrent_guest):
        assert len(succeeded(run(concurrent_guest, *steps))) == len(steps)
