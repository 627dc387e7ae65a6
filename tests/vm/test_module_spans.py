# SPDX-License-Identifier: GPL-2.0-only
"""Spans as the module reports them to the bare client, and what its probes leave behind."""

import json
import math
from collections import Counter
from errno import E2BIG, EBADF, EBUSY, EDEADLK, EINVAL, ENOENT, EOPNOTSUPP, EPERM, ERANGE

import pytest

from module_client import CGROUPS, GOOD, MACHINE, SMALL, SPANS, command, expect, parse, succeeded
from stacks import PROGRAMS, run
from stored_spans import (ABANDONED, CROSSED, NESTED, OPEN_AT_START, OPEN_AT_STOP, THREAD_ENDED,
                          StoredSpans)
from support import near
from test_safety import PERFMON

ENTRY, RETURN, TAIL_CALL, CALL, BEGIN, END = range(6)
ID, ID_MEMORY = 2, 4
WHOLE = 0
FUNCTION, JOB, KERNEL = range(3)
ROOMY = "ring_pages=16 max_threads=256"


def install(lab):
    """Copy the workload to the guest's own file system. Returns the steps that probe it."""
    at = json.loads(lab.run('cp "$(command -v probed)" .; ./probed places').stdout)
    first_argument = 0 if "arm64" in lab.guest.kernel else 5
    probe = f"probe file_fd={lab.inside}/probed"
    return at, [f"{probe} at={at['entry']},{ENTRY} at={at['return']},{RETURN},0,{at['semaphore']}",
                f"{probe} at={at['begin']},{BEGIN},{JOB},0,{ID},{first_argument},4",
                f"{probe} at={at['end']},{END},{JOB},0,{ID | ID_MEMORY},{first_argument},4"]


def logged_spans(lab):
    return [line for line in parse((lab.folder / "spans").read_text()) if "span" in line]


@pytest.mark.matrix
def test_every_way_that_a_span_can_end(lab):
    _, probes = install(lab)
    inside = f"{CGROUPS}/spans/inner"
    pipe = "__arm64_sys_pipe2" if "arm64" in lab.guest.kernel else "__x64_sys_pipe2"
    steps = ["open", "create", f"configure flags={SPANS} cgroups={CGROUPS}/spans,{inside} {ROOMY}",
             *probes, f"probe symbol={pipe} at=0,{CALL},{KERNEL}", "map", "log spans", "start",
             "sh ./probed expect=0 recurse=5 jobs=1",
             f"sh echo 0 >{inside}/cgroup.procs; exec ./probed expect=1 recurse=70 jump=3 jobs=20"
             " leak thread fork remap=2 exec inside write=ready read=gate expect=0 &",
             "sh read -r _ <ready; :", "stop", "finish"]
    totals = succeeded(parse(lab.run(f"""cgroups spans/inner; mkfifo ready gate
        {command(*steps)} 2> >(cat >complaints)
        echo >gate
        while grep -q 'populated 1' {inside}/cgroup.events; do sleep 0.05; done""").stdout))[-1]
    assert not (lab.folder / "complaints").read_text()
    spans = logged_spans(lab)
    assert Counter((span["span"], span["flags"]) for span in spans) == {
        (FUNCTION, WHOLE): 5, (FUNCTION, NESTED): 63, (FUNCTION, ABANDONED): 3,
        (FUNCTION, THREAD_ENDED): 2, (FUNCTION, OPEN_AT_START): 1, (FUNCTION, OPEN_AT_STOP): 1,
        (JOB, CROSSED): 20, (JOB, THREAD_ENDED): 1, (KERNEL, WHOLE): 1}
    assert totals["lost_span"] == 70 - 64
    assert {span["scope"] for span in spans} == {1}


@pytest.mark.matrix
def test_a_process_that_joins_is_probed_and_kill_leaves_nothing(lab):
    _, probes = install(lab)
    steps = ["open", "create", f"configure flags={SPANS} cgroups={CGROUPS}/spans {SMALL}",
             probes[0], "start", "sh echo >live", "sleep 60000"]
    lab.run(f"""cgroups spans; mkfifo live probed.fifo killed
        {command(*steps)} >/dev/null & client=$!
        read -r _ <live
        ./probed expect=0 write=$CG/spans/cgroup.procs await=1 write=probed.fifo read=killed \\
            expect=0 recurse=1 & target=$!
        timeout 60 cat probed.fifo
        kill -9 $client; wait $client || (($? == 137))
        echo >killed; wait $target""")


def test_percentiles_agree_with_the_programs_own_clock(lab):
    """A steady guest's CPUs take turns, so the recorder is paused and the sampling timers are
    slow: a turn of theirs could fall between a probe and the program's reading of the clock.
    """
    install(lab)
    lab.run("""record --span through -F 5 -m 8M -o spans.data -- sh -c '
            kill -STOP $PPID; taskset -c 1 ./probed requests=1000 >lengths; kill -CONT $PPID'
        wplat spans --json -i spans.data >spans.json""")
    own = sorted(map(int, (lab.folder / "lengths").read_text().split()))
    report = json.loads((lab.folder / "spans.json").read_text())
    assert report["engine"] == "module" and not any(report["losses"].values())
    ((found,),) = (scope["spans"] for scope in report["scopes"])
    assert (found["count"], found["partial"]) == (1000, 0) and found["probe_cost_ns"] > 0
    for name, share in {"p50_ns": 0.5, "p90_ns": 0.9, "p99_ns": 0.99, "p999_ns": 0.999}.items():
        assert found[name] - found["probe_cost_ns"] == pytest.approx(
            own[math.ceil(share * len(own)) - 1], rel=0.02, abs=5000), name


def test_the_three_times_agree_with_the_scheduler(lab):
    """One span encloses requests that sleep at times, and share their CPU with a spinner."""
    _, (probe, *_) = install(lab)
    steps = ["open", "create", f"configure flags={SPANS} cgroups={CGROUPS}/spans {ROOMY}", probe,
             "map", "log spans", "start",
             f"follow echo 0 >{CGROUPS}/spans/cgroup.procs; exec taskset -c 1 nice -n 3 ./probed"
             " schedstat inside schedstat requests=1000 schedstat >printed", "stop", "finish"]
    succeeded(parse(lab.run(f"""cgroups spans
        taskset -c 1 sh -c 'while :; do :; done' & {command(*steps)}; kill $!""").stdout))
    _, before, *_, after = (list(map(int, line.split()))
                            for line in (lab.folder / "printed").read_text().splitlines())
    (outer,) = (span for span in logged_spans(lab) if span["flags"] == WHOLE)
    assert outer["blocked"] > 25 * 1_000_000
    assert outer["running"] == near(after[0] - before[0], 0.05)
    assert outer["runnable"] == near(after[1] - before[1], 0.05)


def test_goroutines_whose_stacks_move(lab):
    run("go", "build", "-ldflags=-w", "-o", lab.folder / "built", PROGRAMS / "spans/grows.go")
    lab.run(f"""cp {lab.folder}/built grows
        record --no-off-cpu --span descend -- taskset -c 1,2 ./grows; rm grows""")
    lab.report()
    spans = StoredSpans(lab.folder / "wplat.data").spans
    assert Counter(span.flags & ~CROSSED for span in spans) == {WHOLE: 20, NESTED: 180}
    assert min(span.length for span in spans) >= 1_000_000


def test_probes_are_validated_and_limited(lab):
    at, (good, *_) = install(lab)
    file, entry, sync = f"file_fd={lab.inside}/probed", at["entry"], "symbol=ksys_sync"
    refusals = [
        (file, EINVAL, "whole probes"), (f"{file} raw=34,40", EINVAL, "whole probes"),
        (f"{file} raw=34,8", ERANGE, "out of range"),
        (f"at={entry}", EINVAL, "either a file"), (f"{file} {sync} at=0", EINVAL, "either a file"),
        (f"file_fd=999 at={entry}", EBADF, "not open"),
        *((f"file_fd={path} at=0", EBADF, "regular file") for path in ("/tmp", "/dev/wplat")),
        (f"{file} at={entry},{ENTRY},32", ERANGE, "32 kinds"),
        (f"{file} at={entry},6", EINVAL, "unknown role"),
        (f"{file} at={entry},{ENTRY},0,0,64", EINVAL, "unknown role or flag"),
        (f"{file} at={entry},{ENTRY},0,0,{ID},0,8", EINVAL, "not for its role"),
        *((f"{file} at={entry},{END},0,0,{rest}", EINVAL, "an id needs")
          for rest in (f"{ID},33,8", f"{ID},0,0", f"{ID},0,3", f"{ID},0,16", f"{ID_MEMORY},0,8")),
        (f"{file} at={entry},{CALL}", EOPNOTSUPP, "could break a program"),
        (f"{file} at={1 << 63}", ERANGE, "beyond the end"),
        (f"{file} at={entry},0,0,{1 << 40}", ERANGE, "beyond the end"),
        (f"{file} at={at['return']} at={entry}", EINVAL, "out of order"),
        *((f"{sync} at={probe}", EINVAL, "only for a program")
          for probe in (f"0,{ENTRY}", f"4,{CALL}", f"0,{END},0,0,{ID | ID_MEMORY},0,8")),
        (f"symbol=no_such_function at=0,{CALL}", ENOENT, "no such function"),
        *((f"symbol={name} at=0,{CALL}", EDEADLK, "not safe")
          for name in ("_raw_spin_lock", "exc_int3", "wplat_spans_hit", "sched_clock", "jiffies")),
        (f"{sync} " + f"at=0,{BEGIN} " * 64 + f"at=0,{END}", E2BIG, "64 probes"),
    ]
    many = [f"probe {file} at={at['nops'] + 1024 * nth},{BEGIN},0,0,0,0,0,255" for nth in range(16)]
    expect(lab.guest, "open", "create", (good, EBUSY, "not observing spans"),
           f"configure {GOOD}", (good, EBUSY, "not observing spans"),
           "open", "create", f"configure flags={MACHINE | SPANS} {SMALL}",
           *((f"probe {words}", error, sentence) for words, error, sentence in refusals),
           *many, (good, E2BIG, "4096 probes"), "start", "stop",
           (good, EBUSY, "not observing spans"))

    steps = ["open", "create", f"configure flags={MACHINE | SPANS} {SMALL}", good,
             f"probe {sync} at=0,{CALL}"]
    *_, in_program, in_kernel = parse(lab.run(command(*steps, prefix=PERFMON)).stdout)
    assert (in_program["error"], in_kernel["error"]) == (EPERM, 0)
    assert "CAP_SYS_ADMIN" in in_program["message"]
