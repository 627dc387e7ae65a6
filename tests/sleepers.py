# SPDX-License-Identifier: GPL-2.0-only
"""What a recording of the `sleepers` workload must hold, on either engine."""

import re

from stored_waits import BEGAN_BEFORE, TO_WRITE, UNFINISHED, StoredWaits, Wait


class Truth:
    """What the workload printed."""

    def __init__(self, output: str, folder: object) -> None:
        lines = [line.split() for line in output.splitlines()]
        self.tids = {name: int(tid) for name, tid, _ in lines}
        self.began = {name: int(time) for name, _, time in lines}
        self.port = self.tids.pop("port")
        self.folder = re.escape(str(folder))


def check_stuck(stored: StoredWaits, truth: Truth) -> dict[str, Wait]:
    """Returns each thread's longest sleep."""
    tids = truth.tids
    expected = {
        "forward": ("futex", "mutex", r"second\+0x28", "backward"),
        "backward": ("futex", "mutex", "first_lock", "forward"),
        "table-reader": ("futex", "rwlock", "table_lock", "boss"),
        "consumer": ("futex", "condition", "queue_filled", None),
        "sharer": ("futex", "mutex", "0x[0-9a-f]+000", "keeper"),
        "pipe-reader": ("read", "pipe", r"pipe:\[\d+\]", "keeper"),
        "pipe-writer": ("write", "pipe", r"pipe:\[\d+\]", "keeper"),
        "fifo-reader": ("read", "pipe", f"{truth.folder}/fifo", "boss"),
        "tcp-client": ("read", "socket", f"tcp 127.0.0.1:{truth.port}", None),
        "acceptor": ("accept", "socket", f"tcp listen 127.0.0.1:{truth.port}", None),
        "file-locker": ("flock", "file-lock", f"{truth.folder}/locked", "keeper"),
        "joiner": ("futex", "child", rf"thread {tids['consumer']} \(.*\)", None),
        "reaper": ("wait4", "child", rf"pid {tids['keeper']} \(keeper\)", None),
    }
    longest = {name: stored.longest(tids[name]) for name in expected}
    for name, (syscall, kind, pattern, holder) in expected.items():
        wait = longest[name]
        assert (wait.syscall, wait.kind) == (syscall, kind), (name, wait)
        assert re.fullmatch(pattern, wait.name), (name, wait)
        assert (wait.holder_tid, wait.holder) == (tids.get(holder or "", 0), holder or ""), name
        assert bool(wait.flags & TO_WRITE) == (name == "pipe-writer"), name
    for name in "forward", "backward", "consumer":
        assert name in longest[name].stack and "[cut]" not in longest[name].stack
    return longest


def check_open(stored: StoredWaits, truth: Truth) -> None:
    """For a workload that started within the recording, and was stuck at its end."""
    for name, wait in check_stuck(stored, truth).items():
        assert wait.flags & (BEGAN_BEFORE | UNFINISHED) == UNFINISHED, name
        assert truth.began[name] <= wait.left <= truth.began["boss"], name
        assert wait.resumed == stored.ended


def check_brief(stored: StoredWaits, truth: Truth) -> None:
    tids = truth.tids
    groups = [
        (["locker"], "futex", "mutex", r"second\+0x28"),
        (["table-reader", "table-writer"], "futex", "rwlock", "table_lock"),
        (["consumer"], "futex", "condition", "queue_filled"),
        (["sharer", "other-sharer"], "futex", "mutex", "0x[0-9a-f]+000"),
        (["pipe-reader"], "read", "pipe", r"pipe:\[\d+\]"),
        (["tcp-client"], "read", "socket", f"tcp 127.0.0.1:{truth.port}"),
        (["joiner"], "futex", "child", rf"thread {tids['worker']} \(worker\)"),
    ]
    for names, syscall, kind, pattern in groups:
        ids = set()
        for name in names:
            waits = [wait for wait in stored.sleeps(tids[name])
                     if wait.syscall != "clock_nanosleep" and wait.resumed > truth.began["worker"]]
            right = [wait for wait in waits if (wait.syscall, wait.kind) == (syscall, kind)
                     and re.fullmatch(pattern, wait.name)]
            assert sum(map(stored.length, right)) > 0.9 * sum(map(stored.length, waits)), (
                name, stored.by_object(tids[name]))
            ids |= {wait.object_id for wait in right}
        assert len(ids) == 1, names
