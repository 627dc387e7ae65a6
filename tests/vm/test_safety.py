# SPDX-License-Identifier: GPL-2.0-only
"""What the module refuses, to whom, and what it leaves behind."""

from errno import (E2BIG, EBADF, EBUSY, EEXIST, EINVAL, ENODATA, ENOENT, ENOSPC, EOPNOTSUPP, EPERM,
                   EPROTONOSUPPORT, ERANGE, ESRCH, EUSERS)

import pytest

from module_client import (CGROUPS, FIRST_FD, GOOD, KERNEL_STACK, MACHINE, OFF_CPU, SMALL, START,
                           USER_STACK, background, check_totals, command, expect, parse, run,
                           succeeded)

pytestmark = pytest.mark.matrix

USER = "setpriv --reuid=1000 --regid=1000 --clear-groups"
PERFMON = f"{USER} --inh-caps=+perfmon --ambient-caps=+perfmon"
POWERLESS = {
    "a user": USER,
    "a user with CAP_NET_ADMIN": f"{USER} --inh-caps=+net_admin --ambient-caps=+net_admin",
    "root in a user namespace": "unshare --user --map-root-user",
    "root in a user and a network namespace": "unshare --user --map-root-user --net",
}
RUNNING = 2


def repeated(value, count):
    return ",".join([str(value)] * count)


def explains_listings(guest):
    """Linux up to 6.1 gives a family no extended ack at the start of a dump."""
    return guest.kernel not in ("5.10", "5.10-early", "6.1")


@pytest.mark.parametrize("who", POWERLESS)
def test_without_the_capability_nothing_is_allowed(guest, who):
    """The intruder is even handed the recording's file."""
    intruder = command("open", f"use {FIRST_FD}", "create", f"configure {GOOD}", "start", "stop",
                       "list", prefix=POWERLESS[who])
    lines = run(guest, *START, f"sh {intruder}", "list")
    assert succeeded(lines[:len(START)])[0]["fd"] == FIRST_FD
    opened, _, *commands, listed, shell, afterwards = lines[len(START):]
    assert opened["error"] == EPERM
    assert len(commands) == 4 and shell["error"] == 0
    for line in [*commands, listed]:
        assert (line["error"], line["replies"]) == (EPERM, [])
        if line is not listed or explains_listings(guest):
            assert "CAP_PERFMON" in line["message"]
    assert [reply["state"] for reply in afterwards["replies"]] == [RUNNING]


def test_naming_an_address_takes_the_capability_and_an_address(guest):
    (refused,) = run(guest, "command 6 nofd address=0", prefix=USER)
    assert (refused["error"], refused["replies"]) == (EPERM, [])
    *_, answer = expect(guest, ("command 6 nofd", EINVAL, "names no address"),
                        ("command 6 nofd raw=30,4", EINVAL, "length"),
                        f"command 6 nofd address={(1 << 64) - 1}")
    assert len(answer["replies"]) == 1


def test_anothers_recording_cannot_be_reached_through_proc(guest):
    """Even for root, the link opens the device afresh, with no recording in it."""
    other = command("use 9", "read 4096", "stop") + f" 9<>/proc/$PPID/fd/{FIRST_FD}"
    lines = run(guest, *START, f"sh {other}")[len(START):]
    assert [line["error"] for line in lines] == [0, EINVAL, ENOENT, 0]


def test_perfmon_suffices_and_lists_only_its_own(guest):
    colleague = command(*START, "list", "record 200", "stop", "finish", prefix=PERFMON)
    own, totals = succeeded(run(guest, *START, f"sh {colleague}"))[-5:-1:3]
    assert [reply["owner_uid"] for reply in own["replies"]] == [1000]
    check_totals(totals, guest.cpus)

    script = f"""mkfifo -m 666 /run/started
        {command(*START, "sh echo >/run/started", "sleep 60000", prefix=PERFMON)} >/dev/null &
        read -r </run/started
        {command("open", "create", "list")}
        kill $!; wait; rm /run/started"""
    everyone = succeeded(parse(guest.run(script).stdout))[-1]
    assert sorted(reply["owner_uid"] for reply in everyone["replies"]) == [0, 1000]


def test_a_process_that_gets_the_creators_id_is_recorded(guest):
    """The creator leaves its file to a shell, which starts a process under the same id.

    Meanwhile the script runs only builtins, since a fork of its own could take that id.
    """
    cgroup = f"{CGROUPS}/heir"
    heir = f"""read -r _ </run/reaped
        echo $(($PPID - 1)) >/proc/sys/kernel/ns_last_pid
        sh -c 'echo $$ >{cgroup}/cgroup.procs; exec {command("list")}' >/run/listed &
        wait; echo $PPID $! >/run/ids"""
    creator = command("open", "create", f"configure cgroups={cgroup} {SMALL}", "start",
                      f"sh ({heir}) &")
    *_, ids, listed = guest.run(f"""set -e; mkdir {cgroup}; mkfifo /run/reaped /run/ids
        {{ {creator}; echo >/run/reaped; read -r ids </run/ids; echo "$ids"; }} | cat
        cat /run/listed; rm /run/reaped /run/ids /run/listed; rmdir {cgroup}""").stdout.splitlines()
    old, new = ids.split()
    assert old == new
    assert [reply["nr_threads"] for reply in parse(listed)[0]["replies"]] == [1]


def test_every_attribute_is_validated(guest):
    """After each refusal the recording is as it was, so the last CONFIGURE succeeds."""
    numbers, wide, arrays = (2, 3, 7, 9, 10, 11, 13, 15, 16, 17, 29), (12, 14), (4, 5, 6, 8)
    refusals = [
        *((f"{GOOD} raw={kind},{size}", EINVAL, "length") for kind in numbers for size in (2, 8)),
        *((f"{GOOD} raw={kind},{size}", EINVAL, "length") for kind in wide for size in (4, 12)),
        *((f"{GOOD} raw={kind},0", ERANGE, "out of range") for kind in arrays),
        *((f"{GOOD} raw={kind},6", EINVAL, "part of a number") for kind in arrays),
        *((f"{GOOD} raw={kind},4", EINVAL, "attribute") for kind in (0, 1, 18, 25, 999)),
        (f"{GOOD} nofd", EINVAL, "names no file"),
        (f"{GOOD} fd=999", EBADF, "not an open /dev/wplat"),
        (f"{GOOD} fd=/dev/null", EBADF, "not an open /dev/wplat"),
        (f"{GOOD} version=0", EPROTONOSUPPORT, "ABI 1"),
        (f"{GOOD} version=2", EPROTONOSUPPORT, "ABI 1"),
        (f"flags={MACHINE | 1 << 31} {SMALL}", EINVAL, "reserved bit"),
        (SMALL, EINVAL, "no target"),
        (f"{SMALL} cgroups=999", EBADF, "cgroup2 directory"),
        (f"{SMALL} cgroups={CGROUPS},/proc", EBADF, "cgroup2 directory"),
        (f"{SMALL} cgroups={CGROUPS}/cgroup.procs", EBADF, "cgroup2 directory"),
        (f"{GOOD} cgroups={CGROUPS},{CGROUPS}", EINVAL, "several cgroups"),
        (f"{SMALL} pids=1 cgroups={CGROUPS},{CGROUPS}", EINVAL, "several cgroups"),
        *((f"{SMALL} {name}=1,{number}", ESRCH, "does not exist")
          for name in ("pids", "tids") for number in (0, 1 << 30, 0xffffffff)),
        (f"{GOOD} uid={0xffffffff}", EINVAL, "user id"),
        (f"{GOOD} cpus=0,{guest.cpus}", EINVAL, "CPU does not exist"),
        (f"{GOOD} cpus={0xffffffff}", EINVAL, "CPU does not exist"),
        (f"{GOOD} split=3", ERANGE, "out of range"),
        (f"{GOOD} split=1 split_depth=0", ERANGE, "out of range"),
        (f"{GOOD} split=2 split_depth=1", EINVAL, "needs a split by cgroup"),
        (f"{GOOD} event_type=5", ERANGE, "out of range"),
        (f"{GOOD} event_type=2", EOPNOTSUPP, "only cpu-clock"),
        *((f"{GOOD} event_config={config}", EOPNOTSUPP, "only cpu-clock") for config in (1, 2, 99)),
        *((f"{SMALL} event_type=0 event_precise=1 {stacks}", EOPNOTSUPP, "precise")
          for stacks in (f"flags={MACHINE | KERNEL_STACK}", f"flags={MACHINE | USER_STACK}",
                         f"flags={MACHINE} stack_bytes=8")),
        (f"{GOOD} freq=0", ERANGE, "out of range"),
        (f"{GOOD} thin=0", ERANGE, "out of range"),
        (f"{GOOD} period=0", ERANGE, "out of range"),
        (f"{GOOD} period={1 << 63}", ERANGE, "too long"),
        (f"{GOOD} freq=99 period=1000000", EINVAL, "not both"),
        (f"flags={MACHINE}", EINVAL, "power of two"),
        (f"flags={MACHINE} ring_pages=3", EINVAL, "power of two"),
        (f"flags={MACHINE} ring_pages=0", ERANGE, "out of range"),
    ]
    expect(guest, "open", ("create flags=1", EINVAL, "attribute"), "create",
           *((f"configure {words}", error, sentence) for words, error, sentence in refusals),
           f"configure {GOOD}",
           ("start freq=1", EINVAL, "attribute"), ("stop freq=1", EINVAL, "attribute"),
           ("list version=2", EPROTONOSUPPORT, explains_listings(guest) and "ABI 1"),
           ("list freq=1", EINVAL, explains_listings(guest) and "attribute"),
           *((f"command {number}", EOPNOTSUPP, None) for number in (0, 10, 255)))


def test_each_limit_is_reached_and_not_passed(guest):
    guest.run(f"mkdir -p {CGROUPS}/limits/{{{{0..64}},1/2/3/4/5/6/7/8/9}}")
    flat = [f"{CGROUPS}/limits/{number}" for number in range(65)]
    nested = [f"{CGROUPS}/limits/{'/'.join('123456789'[:depth])}" for depth in range(1, 10)]
    limits = [
        (f"{SMALL} cgroups=", ",".join(flat[:64]), ",".join(flat), ERANGE, "out of range"),
        (f"{SMALL} cgroups=", ",".join(nested[:8]), ",".join(nested), E2BIG, "8 cgroups"),
        (f"{SMALL} cgroups=", repeated(CGROUPS, 8), repeated(CGROUPS, 9), E2BIG, "8 cgroups"),
        (f"{SMALL} pids=", repeated(1, 1024), repeated(1, 1025), ERANGE, "out of range"),
        (f"{SMALL} tids=", repeated(1, 1024), repeated(1, 1025), ERANGE, "out of range"),
        (f"{GOOD} freq=", 25000, 25001, ERANGE, "out of range"),
        (f"{GOOD} period=", 40000, 39999, ERANGE, "25000 Hz"),
        (f"{GOOD} stack_bytes=", 1 << 20, (1 << 20) + 1, ERANGE, "1 MiB"),
        (f"flags={MACHINE} max_threads=16 ring_pages=", 16384, 32768, ERANGE, "out of range"),
        (f"flags={MACHINE} ring_pages=1 max_threads=", 16, 15, ERANGE, "out of range"),
        (f"flags={MACHINE} ring_pages=1 max_threads=", 1 << 20, (1 << 20) + 1, ERANGE, "1048576"),
    ]
    steps = [step for start, most, beyond, error, words in limits for step in (
        "open", "create", (f"configure {start}{beyond}", error, words),
        f"configure {start}{most}", "close")]
    largest = f"configure ring_pages=1 max_threads={1 << 20} cgroups={repeated(CGROUPS, 8)}"
    expect(guest, *steps, "open", "create", (largest, E2BIG, "half the memory"))
    guest.run(f"find {CGROUPS}/limits -depth -type d -delete")


def test_sixteen_recordings_at_once(guest):
    lines = expect(guest, *["open", "create"] * 16, "list",
                   "open", ("create", EUSERS, "16 recordings"),
                   f"use {FIRST_FD}", "close", "open", "create")
    assert len({reply["id"] for reply in lines[32]["replies"]}) == 16
    assert run(guest, "list")[0]["replies"] == []


def test_threads_beyond_the_limit_are_refused_or_counted(guest):
    dozer = "while :; do read -t 0.3; done <>/dev/ptmx"
    crowd = f"bash -c 'for i in {{1..20}}; do {dozer} & done; wait'"
    with background(guest, "crowd", crowd) as pid:
        guest.run(f"until (($(wc -l <{CGROUPS}/crowd/cgroup.procs) > 20)); do :; done")
        totals = expect(
            guest, "open", "create", f"configure pids={pid} ring_pages=1 max_threads=16",
            ("start", ENOSPC, "thread limit"), ("start", EBUSY, "starts once"),
            "open", "create", f"configure cgroups={CGROUPS}/crowd ring_pages=1 max_threads=16",
            "start", "record 700", "stop", "finish")[-1]
    check_totals(totals, guest.cpus)
    assert totals["lost_account"] > 0 and totals["scopes"][0]["unaccounted"] > 0


def test_commands_out_of_order(guest):
    span = 1 + 2 * 4
    expect(
        guest, "open",
        *((step, ENOENT, "no recording") for step in (f"configure {GOOD}", "start", "stop")),
        ("read 4096", EINVAL, None), (f"mmap 0 {span} 1", EINVAL, None),
        "create",
        ("create", EEXIST, "already has"), ("start", EBUSY, "after CONFIGURE"),
        ("stop", EBUSY, "not running"), ("read 4096", EINVAL, None),
        (f"mmap 0 {span} 1", EINVAL, None),
        f"configure {GOOD}",
        (f"configure {GOOD}", EBUSY, "already configured"), ("stop", EBUSY, "not running"),
        ("read 4096", EINVAL, None),
        *((f"mmap {how}", EINVAL, None) for how in (
            f"0 {span} 0", f"0 {span - 1} 1", f"0 {span + 1} 1", f"1 {span} 1",
            f"{span * guest.cpus} {span} 1", f"{span << 32} {span} 1")),
        f"mmap {span * (guest.cpus - 1)} {span} 1",
        "start",
        ("start", EBUSY, "starts once"), (f"configure {GOOD}", EBUSY, "already configured"),
        (f"read {512 + 8 * guest.cpus - 1}", EINVAL, None), f"read {512 + 8 * guest.cpus}",
        "stop",
        ("stop", EBUSY, "not running"), ("start", EBUSY, "starts once"),
        "finish", ("read 4096", ENODATA, None))


def test_an_event_that_does_not_exist_fails_the_start(guest):
    *_, start, stop = run(guest, "open", "create",
                          f"configure {GOOD} event_type=3 event_config={0xff} freq=99",
                          "start", "stop")
    assert start["error"] and "cannot sample" in start["message"]
    assert stop["error"] == EBUSY


def test_a_reader_that_scribbles_loses_only_detail(guest):
    flags = MACHINE | KERNEL_STACK | USER_STACK | OFF_CPU
    with background(guest, "scribble", f"churn 1 2 {CGROUPS}/scribble"):
        *_, scribbled, _, totals = expect(
            guest, "open", "create", f"configure flags={flags} freq=1000 {SMALL}", "map", "start",
            "scribble 1000", "stop", "finish")
    check_totals(totals, guest.cpus)
    assert scribbled["bytes"] > 4 * 4096, "the kernel must have written meanwhile"
    assert totals["lost_sample"] > 0


def test_each_wait_for_a_filling_ring_is_answered(guest):
    with background(guest, "wakes", "bash -c 'while :; do :; done'"):
        totals = expect(guest, "open", "create",
                        f"configure flags={MACHINE} freq=200 ring_pages=1 max_threads=256", "map",
                        "start", *["poll 20000"] * 5, "stop", "finish")[-1]
    assert totals["samples"] >= 50, "it is woken at a quarter of the ring, and no sooner"


def test_an_offline_cpu_runs_nothing(guest):
    """The switch away from the thread that takes a CPU down fires no tracepoint."""
    online = "/sys/devices/system/cpu/cpu1/online"
    totals = expect(guest, "open", "create", f"configure {GOOD} cpus=1", "start",
                    f"sh echo 0 >{online}", "record 600", f"sh echo 1 >{online}", "stop",
                    "finish")[-1]
    check_totals(totals, 1)
    assert totals["scopes"][0]["idle"] >= 599_000_000


@pytest.mark.not_on("debug")  # it has no kprobes
def test_nothing_is_hooked_while_nothing_records(guest):
    """Kprobes count the calls to every function that the kernel is ever given to call."""
    # The scheduler's two probes cannot be traced, but their slow paths, the first two here, can.
    hooks = ["switch_slow", "wplat_wait_note_wake", "on_new_task", "on_rename", "on_exec",
             "on_exit", "on_cgroup_move", "on_cgroup_mkdir", "on_cgroup_rmdir", "on_overflow",
             "on_hrtimer", "on_hrtimer_done", "on_timer", "on_timer_done"]
    # A tracepoint calls a lone probe directly. With ftrace's there too, any other needs the loop.
    shared = ["sched_switch", "sched_waking"]
    places = [*(f"wplat:{hook}" for hook in hooks), *(f"__traceiter_{name}" for name in shared)]
    tracing = "/sys/kernel/tracing"
    activity = (f"mkdir {CGROUPS}/hooked; sh -c 'echo 0 >{CGROUPS}/hooked/cgroup.procs'; "
                f"rmdir {CGROUPS}/hooked; cat {tracing}/kprobe_profile >>/run/calls")
    guest.run("set -e\n" + "".join(
        f"echo p:hooks/at{number} {place} >>{tracing}/kprobe_events\n"
        for number, place in enumerate(places))
        + f"""echo 0 >{tracing}/options/record-cmd
              echo {' '.join(shared)} 'hooks:*' >{tracing}/set_event""")
    try:
        expect(guest, *START[:-1], f"sh {activity}", "start", "sleep 1000", f"sh {activity}",
               "stop", f"sh {activity}", f"sh {activity}")
    finally:
        report = guest.run(f"""echo >{tracing}/set_event; echo >{tracing}/kprobe_events
                               cat /run/calls; rm /run/calls""").stdout
    calls = [int(line.split()[1]) for line in report.splitlines()]
    before, during, after, later = (calls[at:at + len(places)]
                                    for at in range(0, len(calls), len(places)))
    assert not any(before) and all(during) and later == after


def test_unloading_is_refused_until_the_recorder_is_killed(guest):
    result = guest.run(f"""mkfifo /run/started
        {command(*START, "sh echo >/run/started", "record 60000")} >/dev/null &
        read -r </run/started
        rmmod wplat; echo $?
        kill -9 $!; wait; rm /run/started
        rmmod wplat; echo $?
        test -e /dev/wplat; echo $?
        insmod "$WPLAT_KO" """)
    assert result.stdout.split() == ["1", "0", "1"]
    assert "in use" in result.stderr
