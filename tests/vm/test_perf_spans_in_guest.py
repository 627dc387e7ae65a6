# SPDX-License-Identifier: GPL-2.0-only
"""Spans on the perf engine, where they need more than a command or a file of the test's own."""

from statistics import median

import pytest

import timed_calls
from stored_spans import LOSS_SPAN, StoredSpans
from support import SECOND
from timed_calls import paired, parse

pytestmark = pytest.mark.slow
LIGHT = "--call-graph fp -F 100 --no-files"
SLEEPERS = 14
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


@pytest.fixture(scope="module")
def program(guest):
    return timed_calls.build(guest.share)


def test_a_cgroup_has_its_spans_and_those_of_the_kernel(lab, program):
    """The kernel has no room for the return probes of all the sleepers at once."""
    lab.run(f"""
        cp {program} . && cgroups job
        ENGINE=perf start wplat.data --cgroup job {LIGHT} --span $PWD/timed_calls:request \\
            --span kernel:hrtimer_nanosleep
        taskset 4 ./timed_calls mixed 1 25 >/dev/null
        (echo 0 >$CG/job/cgroup.procs; exec taskset 2 {NOBODY} ./timed_calls family 25) >calls
        (echo 0 >$CG/job/cgroup.procs; exec play threads={SLEEPERS} [ sleep=1 ] join) >played
        finish
    """)
    lab.report(engine="perf")
    stored = StoredSpans(lab.folder / "wplat.data")
    pairs = paired(stored, parse((lab.folder / "calls").read_text()))
    assert len(pairs) == 75 and all(0 < kind.cost < kind.overhead for kind in stored.kinds)
    # An emulated CPU can stand still between the switch that a thread's clock sees and perf's.
    assert abs(median(span.running - stored.kinds[0].cost - call.cpu for span, call in pairs)) < 5e4
    sleeps = {span.tid: span for span in stored.whole(kind=1)}
    for span, call in pairs:
        if call.sleep:
            sleep = sleeps.pop(span.tid)
            assert span.began < sleep.began < sleep.began + call.sleep < span.began + span.length
            assert not sleep.flags and sleep.blocked == span.blocked
    partial = [span for span in stored.spans if span.flags]
    assert sleeps and len(sleeps) + len(partial) + stored.losses.get(LOSS_SPAN, 0) == SLEEPERS
    for sleep in sleeps.values():
        assert sleep.blocked > 0.9 * SECOND and sleep.runnable > 0
