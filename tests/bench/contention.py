# SPDX-License-Identifier: GPL-2.0-only
"""One scope's ledger under contention. A transition is a change in the number running."""

import json
from collections.abc import Iterator

from counting import PROGRAMS
from figures import Figure
from harness.host import call

# The time to move a cache line between two CPUs is assumed, for two sockets and for more.
TRANSFER_NS = {128: 150, 512: 300}
# The holder releases a queued lock, and the next in line sees that and then claims it.
LOCK_TRANSFERS = 3
LEAST_MILLIONS = 5


def _projections(measured: dict[str, float], cpus: int) -> tuple[float, float]:
    """Millions of transitions a second when every CPU is waiting: with combiners, and without."""
    transfer = max(TRANSFER_NS[cpus], measured["transfer_ns"])
    moves = LOCK_TRANSFERS + measured["lines_in_transition"] - 1
    turn = measured["alone_ns"] + moves * transfer
    groups = cpus / measured["group"]
    # While one half of a group is applied to the ledger, the other half gathers.
    batch = measured["group"] / 2
    # The combining CPU takes the combiner and its list, then reads and answers each request.
    trip = turn + (2 + 2 * batch) * transfer
    return 1000 * groups * batch / max(groups * turn, trip), 1000 / turn


def measure() -> Iterator[Figure]:
    measured = json.loads(call(PROGRAMS / "contend"))
    yield Figure("Shared cache lines written by a switch within a scope", "",
                 measured["lines_in_handover"], most=0)
    yield Figure("Shared cache lines written by a transition", "",
                 measured["lines_in_transition"])
    yield Figure("A transition, on one thread", "ns", measured["alone_ns"])
    yield Figure("Moving a cache line between two of these CPUs", "ns", measured["transfer_ns"])
    yield Figure(f"Transitions a second, by {measured['threads']} threads that do nothing else",
                 "million", 1000 / measured["contended_ns"])
    for cpus in TRANSFER_NS:
        combined, plain = _projections(measured, cpus)
        yield Figure(f"Projection: transitions a second on {cpus} CPUs", "million", combined,
                     least=LEAST_MILLIONS if cpus == 128 else None)
        yield Figure("Projection: the same with a lock and no combiners", "million", plain)
