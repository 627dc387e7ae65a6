# SPDX-License-Identifier: GPL-2.0-only
"""A made-up service that serves requests, each of which is a span. Times are in milliseconds.

    server = Server()
    worker = server.thread("worker")
    server.request(worker, 10, Work(1, "parse"), Work(30, "price", "search"))
    server.finish(path, 100)
"""

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from invented import Span
from service_story import Service, Thread
from story import BEGAN, MS
from support import wplat

OUTER = ("main", "handle")
OPEN_AT_START, OPEN_AT_STOP, THREAD_ENDED, ABANDONED, TAIL_CALL, NESTED, CROSSED = \
    (1 << bit for bit in range(7))
EXAMPLE = 1 << 15


class Work:
    """Time on a CPU, in these functions inside the span's."""

    def __init__(self, ms: int, *calls: str, outer: Sequence[str] = OUTER) -> None:
        self.ms, self.calls = ms, (*outer, *calls)


class Wait(NamedTuple):
    """A sleep and then a delay. Work must follow it."""
    ms: int
    function: str = "nap"
    syscall: str = "clock_nanosleep"
    on: int = 0
    by: Thread | str = "timer"
    delay: int = 0
    behind: Mapping[str, int] | None = None


class Server(Service):
    def __init__(self, name: bytes = b"handle", over_ns: int = 0, cost_ns: int = 0,
                 overhead_ns: int = 0, **info: str) -> None:
        super().__init__(4, split="none", **info)
        self.span_kind(name, over_ns, cost_ns, overhead_ns)
        self.served: list[Span] = []

    def request(self, thread: Thread, start: int, *steps: Work | Wait, flags: int = 0) -> int:
        """The thread sleeps until `start`, and serves one. Returns when that ends."""
        at, ready, behind, running, runnable = start, None, None, 0, 0
        thread.sleeps("accept", by="interrupt")
        for step in steps:
            if isinstance(step, Wait):
                thread.sleeps(step.syscall, step.on, step.by, calls=(*OUTER, step.function))
                ready, behind, runnable = at + step.ms, step.behind, runnable + step.delay
                at = ready + step.delay
            else:
                thread.runs(at, at + step.ms, ready, step.calls, behind=behind)
                at, ready, behind, running = at + step.ms, None, None, running + step.ms
        self.served.append(Span(thread.tid, BEGAN + start * MS, running * MS, runnable * MS,
                                (at - start - running - runnable) * MS, flags=flags,
                                pid=thread.pid))
        return at

    def finish(self, path: Path, elapsed: int) -> Path:
        if self.served:
            self.spans(self.served)
        return super().finish(path, elapsed)


def spans_of(path: Path, *args: object) -> Any:
    """What `spans --json` says of the only name in the only scope."""
    (scope,) = json.loads(wplat("spans", "--json", "-i", path, *args).stdout)["scopes"]
    (spans,) = scope["spans"]
    assert spans["total_ns"] == spans["running_ns"] + spans["runnable_ns"] + spans["blocked_ns"]
    assert sum(bucket["count"] for bucket in spans["histogram"]) == spans["count"]
    assert spans["added_ns"] == (sum(cause["added_ns"] for cause in spans["causes"])
                                 + spans["other_added_ns"])
    return spans


def random_server(path: Path, seed: int) -> list[Span]:
    """Requests that run, sleep and queue at random, with other work between them."""
    rng = random.Random(seed)
    server = Server()
    threads = [server.thread(rng.choice(["db", "web"])) for _ in range(rng.randint(1, 4))]
    objects = [0, server.object("mutex", "mu"), server.object("file", "/data")]
    wakers: list[Thread | str] = [*threads, "timer", "disk"]
    elapsed = 0
    for thread in threads:
        at = 1
        for _ in range(rng.choice([2, 40])):
            steps: list[Work | Wait] = [Work(rng.choice([1, 1, 1, 9]), rng.choice("abc"))]
            while rng.random() < 0.4:
                delay = rng.choice([0, 0, 4])
                steps += [Wait(rng.choice([1, 25]), "d", "futex", rng.choice(objects),
                               rng.choice(wakers), delay, {"/hog": delay // 2}), Work(1, "e")]
            at = server.request(thread, at, *steps) + 2
            thread.sleeps().runs(at, at + 1, at - 1, ("main", "between"))
            at += 3
        elapsed = max(elapsed, at)
    server.finish(path, elapsed)
    return server.served


def check_shop(path: Path, printed: str, requests: int, engine: str) -> Any:
    """Holds a recording of tests/workloads/shop to what the program measured for itself."""
    own = {name: int(number) for name, number in map(str.split, printed.splitlines())}
    assert json.loads(wplat("spans", "--json", path).stdout)["engine"] == engine
    spans = spans_of(path)
    assert (spans["count"], spans["partial"]) == (requests, 0)
    locks = [cause for cause in spans["causes"] if cause.get("holder") == "auditor"]
    assert [(lock["object"], lock["function"], lock["holder_function"],
             lock["activity"]["function"]) for lock in locks] == [
        ("stock_lock", "take_stock", "audit_stock", "send_report")]
    assert 0.6 * own["lock_ns"] < locks[0]["added_ns"] < 1.01 * own["lock_ns"]
    function = next(cause for cause in spans["causes"] if cause["kind"] == "function")
    assert (function["function"], function["caller"]) == ("search_discounts", "price_order")
    assert abs(function["added_ns"] / own["bulk_cpu_ns"] - 1) < 0.2
    for source, field in (("--off-cpu", "blocked_ns"), ("--runnable", "runnable_ns")):
        (scope,) = json.loads(wplat("waits", source, "--slowest", "1%", "--json",
                                    path).stdout)["scopes"]
        waited = sum(row["wall_ns"] for row in scope["rows"])
        assert abs(waited - scope["in_spans"][field]) < 0.01 * scope["in_spans"]["total_ns"]
    return spans
