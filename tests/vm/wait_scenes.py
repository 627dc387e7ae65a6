# SPDX-License-Identifier: GPL-2.0-only
"""Plays the scenes of tests/workloads/block.c under the bare client, and knows their truths."""

from typing import NamedTuple

from lab import Lab
from module_client import (CALLS, KERNEL_STACK, MACHINE, OFF_CPU, Line, check_totals, command,
                           parse, succeeded)

NONE, OTHER, FILE, FILE_LOCK, PIPE, SOCKET, CHILD, FUTEX, KERNEL_LOCK = range(9)
COMPAT, WRITES, SHARED = 1, 2, 4
RUNNABLE, DISK, TIMER, TASK, INTERRUPT = range(5)
FAULT = -2
X86_64 = {"read": 0, "write": 1, "poll": 7, "wait4": 61, "fcntl": 72, "flock": 73, "fsync": 74,
          "futex": 202, "waitid": 247, "openat": 257, "pselect6": 270, "ppoll": 271,
          "epoll_pwait": 281, "accept4": 288, "fault": FAULT, "compat read": 3, "sendfile": 40,
          "clone": 56}
ARM64 = {"read": 63, "write": 64, "wait4": 260, "fcntl": 25, "flock": 32, "fsync": 82, "futex": 98,
         "waitid": 95, "openat": 56, "pselect6": 72, "ppoll": 73, "epoll_pwait": 22,
         "accept4": 242, "fault": FAULT, "sendfile": 71, "clone": 220}
DETAILED = CALLS | OFF_CPU | KERNEL_STACK


class Scene(NamedTuple):
    tid: int
    partner: int
    began: int
    ended: int
    id: int
    port: int


class Truth(NamedTuple):
    syscall: str
    object: int
    name: str = ""
    flags: int = 0


BY_ARGUMENTS = {
    "pipe": Truth("read", PIPE),
    "full-pipe": Truth("write", PIPE, flags=WRITES),
    "fifo": Truth("read", PIPE, "{here}/fifo"),
    "deep-fifo": Truth("read", PIPE, f"...{'/d' * 63}/fifo"),
    "sendfile": Truth("sendfile", PIPE, flags=WRITES),
    "eventfd": Truth("read", OTHER, "anon_inode:[eventfd]"),
    "tcp": Truth("read", SOCKET, "tcp 127.0.0.7:{port}"),
    "tcp6": Truth("read", SOCKET, "tcp [::1]:{port}"),
    "tcp-accept": Truth("accept4", SOCKET, "tcp listen 127.0.0.7:{port}"),
    "udp": Truth("read", SOCKET, "udp listen 127.0.0.7:{port}"),
    "unix": Truth("read", SOCKET, "unix door"),
    "unix-accept": Truth("accept4", SOCKET, "unix listen door"),
    "abstract": Truth("read", SOCKET, "unix @a@b"),
    "socketpair": Truth("read", SOCKET, "unix"),
    "flock": Truth("flock", FILE_LOCK, "{here}/lock"),
    "fcntl": Truth("fcntl", FILE_LOCK, "{here}/lock"),
    "child": Truth("wait4", CHILD),
    "any-child": Truth("waitid", CHILD),
    "vfork": Truth("clone", CHILD),
    "futex": Truth("futex", FUTEX),
    "shared-futex": Truth("futex", FUTEX, flags=SHARED),
    "restarted-futex": Truth("futex", FUTEX, flags=SHARED),
    "restarted-poll": Truth("poll", PIPE),
    "compat": Truth("compat read", PIPE, flags=COMPAT),
    "poll-timeout": Truth("ppoll", SOCKET, "tcp 127.0.0.7:{port}"),
}
ON_DISK = {name: Truth(name, FILE, "{disk}/data") for name in ("read", "fsync", "fault")}
BY_WAKER = {
    "fifo-open": Truth("openat", PIPE, "{here}/fifo"),
    "poll-pipe": Truth("ppoll", PIPE),
    "poll-room": Truth("ppoll", PIPE, flags=WRITES),
    "poll-fifo": Truth("ppoll", PIPE, "{here}/fifo"),
    "select-eventfd": Truth("pselect6", OTHER, "anon_inode:[eventfd]"),
    "epoll-tcp": Truth("epoll_pwait", SOCKET, "tcp 127.0.0.7:{port}"),
    "epoll-accept": Truth("epoll_pwait", SOCKET, "tcp listen 127.0.0.7:{port}"),
    "epoll-unix": Truth("epoll_pwait", SOCKET, "unix door"),
}
TRUTHS = BY_ARGUMENTS | ON_DISK | BY_WAKER


class Log:
    """What the bare client read from the rings while a script ran."""

    def __init__(self, lab: Lab, script: str, flags: int = MACHINE | DETAILED, target: str = "",
                 numbers: dict[str, int] = X86_64, prefix: str = "") -> None:
        self.lab, self.numbers = lab, numbers
        configure = f"configure flags={flags} freq=500 ring_pages=512 {target}".strip()
        steps = ("open", "create", configure, "map", "log log", "start",
                 f"follow exec >scenes; {script}", "stop", "finish")
        result = lab.run(command(*steps, prefix=prefix))
        assert not result.stderr, result.stderr
        lines = succeeded(parse(result.stdout))
        check_totals(lines[-1], lab.guest.cpus)
        self.records = parse((lab.folder / "log").read_text())
        self.scenes = {name: Scene(*map(int, rest)) for name, *rest in
                       map(str.split, (lab.folder / "scenes").read_text().splitlines())}

    def during(self, name: str, time: str) -> list[Line]:
        scene = self.scenes[name]
        return [record for record in self.records
                if record["tid"] == scene.tid and scene.began < record.get(time, 0) < scene.ended]

    def sleeps(self, name: str) -> list[Line]:
        """A thread that is stopped may be in no call."""
        return [{"syscall": None, "object": NONE} | wait for wait in self.during(name, "left")
                if wait["reason"] != RUNNABLE]

    def last_long_sleep(self, name: str) -> Line:
        """The partner lets it last 5 ms. Around it, the call may wait briefly for other things."""
        sleeps = [wait for wait in self.sleeps(name) if wait["object"] != KERNEL_LOCK
                  and wait["syscall"] != FAULT and wait["ready"] - wait["left"] > 1_000_000]
        assert sleeps, self.sleeps(name)
        return sleeps[-1]

    def check(self, name: str, knows_inode: bool = True) -> None:
        truth, scene = TRUTHS[name], self.scenes[name]
        wanted = {"syscall": self.numbers[truth.syscall], "object": truth.object,
                  "flags": truth.flags, "id": scene.id if knows_inode else 0,
                  "name": truth.name.format(here=self.lab.inside, disk=self.lab.folder,
                                            port=scene.port)}
        waits = self.sleeps(name) if name in ON_DISK else [self.last_long_sleep(name)]
        found = [{key: wait[key] for key in wanted} for wait in waits]
        assert wanted in found, f"{name}: {wanted} is not among {found}"


def block(lab: Lab, *scenes: str) -> str:
    return f"taskset -c 1-3 block {lab.folder} {' '.join(scenes)}"
