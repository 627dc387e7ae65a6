# SPDX-License-Identifier: GPL-2.0-only
"""One scope under contention. A transition is a change in the number of its threads running."""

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


def _lives(measured: dict[str, float], cpus: int) -> float:
    """Thousands of threads a second that can be born and die, when the tables' lock is never free.

    A birth and the freeing of its account each take a turn. A death takes none, and is counted as
    if it did not overlap them either.
    """
    transfer = max(TRANSFER_NS[cpus], measured["transfer_ns"])
    lines = sum(measured[f"lines_in_{event}"] for event in ("birth", "death", "collection"))
    return 1e6 / (measured["life_ns"] + (2 * LOCK_TRANSFERS + lines) * transfer)


def measure() -> Iterator[Figure]:
    measured = json.loads(call(PROGRAMS / "contend"))
    yield Figure("Shared cache lines written by a switch within a scope", "",
                 measured["lines_in_handover"], most=0)
    yield Figure("Shared cache lines written by a transition", "",
                 measured["lines_in_transition"])
    yield Figure("Model: lines moved by a thread's birth, at its fork and under a lock", "",
                 measured["lines_in_birth"])
    yield Figure("Model: lines moved by its death, at its last switch and with no lock", "",
                 measured["lines_in_death"])
    yield Figure("A transition, on one thread", "ns", measured["alone_ns"])
    yield Figure("Moving a cache line between two of these CPUs", "ns", measured["transfer_ns"])
    yield Figure(f"Transitions a second, by {measured['threads']} threads that do nothing else",
                 "million", 1000 / measured["contended_ns"])
    for cpus in TRANSFER_NS:
        combined, plain = _projections(measured, cpus)
        yield Figure(f"Projection: transitions a second on {cpus} CPUs", "million", combined,
                     least=LEAST_MILLIONS if cpus == 128 else None)
        yield Figure("Projection: the same with a lock and no combiners", "million", plain)
        yield Figure(f"Projection: threads born and dead a second on {cpus} CPUs", "thousand",
                     _lives(measured, cpus))
