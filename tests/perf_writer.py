# SPDX-License-Identifier: GPL-2.0-only
"""Writes made-up perf.data files, for what needs hardware that the tests do not have.

    cycles = Event("cycles", HARDWARE, 0, fields=BASIC | CALLCHAIN)
    data = PerfData(cycles)
    data.process(100, "app", "/bin/app")
    data.sample(cycles, 1_000_000, 100, ip=TEXT + 0x10, period=5000)
    data.write(path)
"""

import itertools
import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HARDWARE, SOFTWARE, TRACEPOINT, HW_CACHE, RAW_TYPE, BREAKPOINT = range(6)
(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
BASIC = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
FORMAT_ID, FORMAT_GROUP = 4, 8
BRANCH_USER, BRANCH_ANY, BRANCH_CALL_STACK = 1, 8, 1 << 11
KERNEL, USER, GUEST_KERNEL = 1, 2, 4
IN_KERNEL, IN_USER, DEFERRED = (2**64 - n for n in (128, 512, 640))
INHERIT, EXCLUDE_USER, EXCLUDE_KERNEL, FREQ, ENABLE_ON_EXEC, SAMPLE_ID_ALL, CONTEXT_SWITCH = (
    1 << bit for bit in (1, 4, 5, 10, 12, 18, 26))
TEXT = 0x400000  # where process() maps its program
IDS_PER_EVENT = 8
ATTR_SIZE = 128


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text: str) -> bytes:
    raw = os.fsencode(text)
    return raw + bytes(8 - len(raw) % 8)


def string(text: str) -> bytes:
    return struct.pack("<I", len(padded(text))) + padded(text)


def framed(kind: int, body: bytes, misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def tracing_data(formats: dict[str, tuple[int, str]]) -> bytes:
    """`formats` maps "system:name" to its id and the lines that describe its fields."""
    def sized(text: str) -> bytes:
        return words(len(text)) + text.encode()

    out = b"\x17\x08Dtracing0.6\0" + struct.pack("<BBI", 0, 8, 4096)
    out += b"header_page\0" + sized("") + b"header_event\0" + sized("")
    out += struct.pack("<II", 0, len(formats))
    for full_name, (number, fields) in formats.items():
        system, name = full_name.split(":")
        out += system.encode() + struct.pack("<xI", 1) + sized(
            f'name: {name}\nID: {number}\nformat:\n{fields}\nprint fmt: ""\n')
    return out + bytes(16)


@dataclass(eq=False)
class Event:
    name: str
    type: int = SOFTWARE
    config: int = 0
    period: int = 1_000_000
    fields: int = BASIC
    flags: int = INHERIT | ENABLE_ON_EXEC
    read_format: int = FORMAT_ID
    branch_type: int = 0
    max_stack: int = 0
    first_id: int = 0  # set by PerfData; each CPU has the next

    def attr(self) -> bytes:
        return struct.pack("<II5Q24xQ28xH", self.type, ATTR_SIZE, self.config, self.period,
                           self.fields, self.read_format, self.flags | SAMPLE_ID_ALL,
                           self.branch_type, self.max_stack).ljust(ATTR_SIZE, b"\0")

    def id(self, cpu: int) -> int:
        return self.first_id + cpu % IDS_PER_EVENT

    def ids(self) -> bytes:
        return words(*map(self.id, range(IDS_PER_EVENT)))

    def present(self, *parts: tuple[int, bytes]) -> bytes:
        return b"".join(part for field, part in parts if self.fields & field)


class PerfData:
    """`features` maps the number of each of the header's sections to its bytes."""

    def __init__(self, *events: Event, cpus: int = 4, machine: str = os.uname().machine,
                 command: Sequence[str] = ("perf", "record", "--", "app"),
                 tracing_data: bytes = b"", pmus: dict[str, int] | None = None) -> None:
        self.events = events
        self.records: list[bytes] = []
        for number, event in enumerate(events):
            event.first_id = 100 + number * IDS_PER_EVENT
        self.features = {
            3: string("host"), 4: string("6.1.0"), 6: string(machine),
            7: struct.pack("<II", cpus, cpus),
            11: struct.pack("<I", len(command)) + b"".join(map(string, command)),
            12: struct.pack("<II", len(events), ATTR_SIZE) + b"".join(
                event.attr() + struct.pack("<I", IDS_PER_EVENT) + string(event.name) + event.ids()
                for event in events)}
        if tracing_data:
            self.features[1] = tracing_data
        if pmus:
            self.features[16] = struct.pack("<I", len(pmus)) + b"".join(
                struct.pack("<I", number) + string(name) for name, number in pmus.items())

    def record(self, kind: int, body: bytes, time: int = 0, pid: int = 0, tid: int | None = None,
               cpu: int = 0, misc: int = 0, event: Event | None = None) -> None:
        """Any of the kernel's records but a sample."""
        event = event or self.events[0]
        own = words(event.id(cpu))
        self.records.append(framed(kind, body + event.present(
            (TID, struct.pack("<II", pid, pid if tid is None else tid)), (TIME, words(time)),
            (ID, own), (STREAM_ID, own), (CPU, words(cpu)), (IDENTIFIER, own)), misc))

    def tool_record(self, kind: int, body: bytes = b"", attachment: bytes = b"") -> None:
        self.records.append(framed(kind, body) + attachment)

    def end_round(self) -> None:
        self.tool_record(68)

    def comm(self, pid: int, name: str, time: int = 0, tid: int | None = None,
             is_exec: bool = False, cpu: int = 0) -> None:
        self.record(3, struct.pack("<II", pid, tid or pid) + padded(name), time, pid, tid, cpu,
                    is_exec << 13)

    def mmap(self, pid: int, start: int, length: int, path: str | Path, offset: int = 0,
             time: int = 0, misc: int = USER) -> None:
        self.record(1, struct.pack("<II3Q", pid, pid, start, length, offset) + padded(str(path)),
                    time, pid, misc=misc)

    def process(self, pid: int, name: str, path: str | Path = "") -> None:
        """One that was there before the recording, with its program mapped whole at TEXT."""
        self.comm(pid, name)
        self.mmap(pid, TEXT, 1 << 24, path or f"/missing/{name}")

    def fork(self, time: int, pid: int, parent: int, tid: int | None = None, cpu: int = 0) -> None:
        self.record(7, struct.pack("<4IQ", pid, parent, tid or pid, parent, time), time, parent,
                    cpu=cpu)

    def exit(self, time: int, pid: int, tid: int | None = None, cpu: int = 0) -> None:
        self.record(4, struct.pack("<4IQ", pid, 1, tid or pid, 1, time), time, pid, tid, cpu)

    def switch(self, time: int, pid: int, out: bool, tid: int | None = None, cpu: int = 0) -> None:
        self.record(14, b"", time, pid, tid, cpu, out << 13)

    def sample(self, event: Event, time: int, pid: int, tid: int | None = None, cpu: int = 0,
               ip: int = TEXT, period: int | None = None, misc: int = USER,
               chain: Sequence[int] = (), counts: dict[Event, int] | None = None, raw: bytes = b"",
               branches: Sequence[tuple[int, int, int]] = (), addr: int = 0, weight: int = 0,
               data_src: int = 0, phys_addr: int = 0) -> None:
        """`counts` maps events to their counters' values. A branch is (from, to, flags)."""
        own, counts = words(event.id(cpu)), counts or {}
        raw += bytes(-(len(raw) + 4) % 8)
        read = words(len(counts)) if event.read_format & FORMAT_GROUP else b""
        read += b"".join(words(value, member.id(cpu)) for member, value in counts.items())
        self.records.append(framed(9, event.present(
            (IDENTIFIER, own), (IP, words(ip)),
            (TID, struct.pack("<II", pid, pid if tid is None else tid)), (TIME, words(time)),
            (ADDR, words(addr)), (ID, own), (STREAM_ID, own), (CPU, words(cpu)),
            (PERIOD, words(event.period if period is None else period)), (READ, read),
            (CALLCHAIN, words(len(chain), *chain)), (RAW, struct.pack("<I", len(raw)) + raw),
            (BRANCH_STACK, words(len(branches), *itertools.chain(*branches))),
            (REGS_USER, words(0)), (STACK_USER, words(0)),
            (WEIGHT | WEIGHT_STRUCT, words(weight)), (DATA_SRC, words(data_src)),
            (TRANSACTION, words(0)), (REGS_INTR, words(0)), (PHYS_ADDR, words(phys_addr)),
            (CGROUP, words(0)), (DATA_PAGE_SIZE, words(4096)), (CODE_PAGE_SIZE, words(4096)),
            (AUX, words(0))), misc))

    def as_file(self) -> bytes:
        ids = b"".join(event.ids() for event in self.events)
        attrs = b"".join(event.attr() + words(104 + 8 * IDS_PER_EVENT * number, 8 * IDS_PER_EVENT)
                         for number, event in enumerate(self.events))
        data, start = b"".join(self.records), 104 + len(ids) + len(attrs)
        sections = [self.features[number] for number in sorted(self.features)]
        offsets = itertools.accumulate(map(len, sections),
                                       initial=start + len(data) + 16 * len(sections))
        return b"".join([
            b"PERFILE2", words(104, ATTR_SIZE + 16, 104 + len(ids), len(attrs), start, len(data)),
            bytes(16), sum(1 << number for number in self.features).to_bytes(32, "little"),
            ids, attrs, data, *(words(at, len(part)) for at, part in zip(offsets, sections)),
            *sections])

    def as_pipe(self) -> bytes:
        head = [framed(64, event.attr() + event.ids()) for event in self.events]
        for number, section in self.features.items():
            section += bytes(-len(section) % 8)
            head.append(framed(66, words(len(section))) + section if number == 1 else
                        framed(80, words(number) + section))
        return b"".join([b"PERFILE2", words(16), *head, *self.records])

    def write(self, path: Path, piped: bool = False) -> Path:
        path.write_bytes(self.as_pipe() if piped else self.as_file())
        return path
