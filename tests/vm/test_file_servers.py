# SPDX-License-Identifier: GPL-2.0-only
"""A file server that hangs may cost names, and never the recording or its end."""

import pytest

from cgroup_ids import ENABLE_CGROUP_IDS
from support import SECOND, WORKLOADS, totals

# The other kernels have FUSE as a module, which the guests lack.
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("engine", ["module", "perf"]),
              pytest.mark.not_on("6.1", "debug")]

PRELUDE = f"""
    {ENABLE_CGROUP_IDS}
    mkdir served mnt
    for name in early late; do cp {WORKLOADS}/play served/$name; done
    echo data >served/data
    fuse_server served mnt &
    server=$!
    trap 'kill -KILL $server; umount -l mnt' EXIT
    until [ -e mnt/data ]; do sleep 0.05; done
    cat mnt/early mnt/late >/dev/null

    hang() {{ kill -USR1 $server; }}
    client() {{
        mkfifo $1.gate
        fuse_client mnt/data $1.gate $1 &
        printf -v $1 %s $!
        within_20s waits_in wait_for_partner $!
    }}
    waits_in() {{ grep -qs $1 /proc/$2/task/*/stack; }}
    take_mmap_lock() {{ go fault; within_20s waits_in vm_mmap_pgoff $fault; }}
    # The reader of its messages must see their end, too.
    begin() {{
        mkfifo messages.pipe
        cat messages.pipe >messages &
        reader=$!
        wplat record --engine $ENGINE -F 100 -e cpu-clock:u "$@" &>messages.pipe &
        recorder=$!
        within_20s test -e wplat.data
    }}
    within_20s() {{
        local end=$((SECONDS + 20))
        until "$@"; do
            [ $SECONDS -lt $end ] || {{ echo "timed out: $*" >&2; exit 1; }}
            sleep 0.1
        done
    }}
    gone() {{ [ ! -e /proc/$1 ]; }}
    ends() {{ within_20s gone $recorder; within_20s gone $reader; wait $recorder; }}
"""


def outcome(lab, engine):
    """The time by program and function, and the number of slow files."""
    whole = lab.report("-s", "comm,sym", engine=engine)
    assert whole["complete"]
    (scope,) = whole["scopes"]
    slow = whole["losses"].get("slow_files", 0)
    assert ("too slow to read" in (lab.folder / "messages").read_text()) == bool(slow)
    return scope, {(row["comm"], row["sym"]) for row in scope["rows"]}, slow


def test_hung_from_the_start_inside_the_scope(lab, engine):
    """One process runs from the server, and one waits for it with a lock that /proc takes."""
    lab.run(f"""ENGINE={engine} {PRELUDE}
        mnt/early touch=ready pin=1 spin=remote:600 &
        within_20s test -e ready
        client fault
        hang
        take_mmap_lock
        play touch=started pin=2 solo=local:600 &
        within_20s test -e started
        begin -a -d 2
        ends
    """)
    scope, names, slow = outcome(lab, engine)
    assert 2 * SECOND <= scope["elapsed_ns"] < 3 * SECOND
    assert totals(scope)["remote"] > SECOND / 2
    assert ("local", "serial_work") in names and ("remote", "parallel_work") not in names
    assert slow == 2


def test_hanging_later_inside_the_scope(lab, engine):
    lab.run(f"""ENGINE={engine} {PRELUDE}
        cgroups job
        mkfifo late.gate
        mnt/late cgroup=job pin=1 gate=late.gate spin=late:600 &
        within_20s waits_in wait_for_partner $!
        begin --cgroup job
        mnt/early cgroup=job pin=1 spin=early:0.3 sleep=600 &
        is_named() {{ wplat report -s sym 2>/dev/null | grep -q parallel_work; }}
        within_20s is_named
        hang
        go late
        sleep 0.5
        kill -TERM $recorder
        ends
    """)
    scope, names, slow = outcome(lab, engine)
    assert ("early", "parallel_work") in names and ("late", "parallel_work") not in names
    assert totals(scope)["late"] > 0.4 * SECOND
    assert slow == 1


def test_outside_the_scope_it_costs_nothing(lab, engine):
    lab.run(f"""ENGINE={engine} {PRELUDE}
        cgroups job
        mnt/early touch=ready sleep=600 &
        within_20s test -e ready
        client map
        client fault
        hang
        take_mmap_lock
        begin --cgroup job
        go map
        play cgroup=job pin=1 solo=local:0.3
        kill -TERM $recorder
        ends
    """)
    _, names, slow = outcome(lab, engine)
    assert ("local", "serial_work") in names
    assert slow == 0
