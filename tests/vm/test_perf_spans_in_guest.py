# SPDX-License-Identifier: GPL-2.0-only
"""Spans on the perf engine, where they need more than a command or a file of the test's own."""

from statistics import median

import pytest

import timed_calls
from stored_spans import LOSS_SPAN, StoredSpans
from timed_calls import paired, parse

LIGHT = "--call-graph fp -F 100 --no-files"
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


@pytest.fixture(scope="module")
def program(guest):
    return timed_calls.build(guest.share)


def read(lab, name):
    lab.report(file=name, engine="perf")
    return StoredSpans(lab.folder / name)


@pytest.mark.matrix
def test_a_cgroup_has_its_spans_and_those_of_the_kernel(lab, program):
    lab.run(f"""
        cp {program} . && cgroups job
        ENGINE=perf start wplat.data --cgroup job {LIGHT} --span $PWD/timed_calls:request \\
            --span kernel:hrtimer_nanosleep
        taskset 4 ./timed_calls mixed 1 25 >/dev/null
        (echo 0 >$CG/job/cgroup.procs; exec taskset 2 {NOBODY} ./timed_calls family 50) >calls
        finish
    """)
    stored = read(lab, "wplat.data")
    pairs = paired(stored, parse((lab.folder / "calls").read_text()))
    slept = sorted(((span, call) for span, call in pairs if call.sleep), key=lambda p: p[0].began)
    sleeps = sorted(stored.whole(kind=1), key=lambda span: span.began)
    assert len(pairs) == 150 and len(stored.spans) == 156 and LOSS_SPAN not in stored.losses
    assert all(0 < kind.cost < kind.overhead for kind in stored.kinds)
    for (span, call), sleep in zip(slept, sleeps, strict=True):
        assert span.tid == sleep.tid and not sleep.flags
        assert span.began < sleep.began < sleep.began + sleep.length < span.began + span.length
        assert call.sleep <= sleep.length and 0 < sleep.runnable <= span.runnable
    assert median(sleep.blocked for sleep in sleeps) > 0.8 * slept[0][1].sleep
