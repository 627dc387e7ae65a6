# SPDX-License-Identifier: GPL-2.0-only
"""Made-up perf.data files with samples of the scheduler's tracepoints."""

import struct
from pathlib import Path
from typing import Any

import perf_writer as pw

MS, START = 1_000_000, 1_000_000_000
IDLE, READER, WRITER, HOG, DAEMON = 0, 10, 20, 30, 40
NAMES = {IDLE: "swapper", READER: "reader", WRITER: "writer", HOG: "hog", DAEMON: "daemon"}
ASLEEP, PREEMPTED, IN_INTERRUPT = 1, 0x100, 8
KERNEL_TEXT = 0xffffffff81000000


def fields(*declared: tuple[str, int]) -> str:
    """Each is a declaration and a size. These lie after the common ones."""
    lines, offset = [], 0
    for text, size in [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
                       ("unsigned char common_preempt_count", 1), ("int common_pid", 4), *declared]:
        lines.append(f"\tfield:{text};\toffset:{offset};\tsize:{size};\tsigned:0;\n")
        offset += size
    return "".join(lines)


class Schedule:
    """`hidden` is added to each id in the raw data, as outside a PID namespace. `padding` moves
    the fields, as another kernel does."""

    def __init__(self, wake: str = "sched_waking", flags: int = 0, hidden: int = 0,
                 padding: int = 0, records: bool = False) -> None:
        extra = pw.BASIC | pw.RAW | pw.CALLCHAIN
        self.hidden, self.padding, self.records = hidden, padding, records
        self.switches = pw.Event("sched:sched_switch", pw.TRACEPOINT, 300, 1, extra, flags)
        self.wakes = pw.Event(f"sched:{wake}", pw.TRACEPOINT, 301, 1, extra, flags)
        self.others = pw.Event("context-switches", pw.SOFTWARE, 3, 1, flags=flags)
        more = [(f"char more[{padding}]", padding)] * bool(padding)
        formats = {
            self.switches.name: (300, fields(
                *more, ("char prev_comm[16]", 16), ("pid_t prev_pid", 4), ("int prev_prio", 4),
                ("long prev_state", 8), ("char next_comm[16]", 16), ("pid_t next_pid", 4))),
            self.wakes.name: (301, fields(*more, ("char comm[16]", 16), ("pid_t pid", 4)))}
        self.data = pw.PerfData(self.switches, self.wakes, self.others, cpus=2,
                                tracing_data=pw.tracing_data(formats))
        for tid in READER, WRITER, HOG, DAEMON:
            self.data.process(tid, NAMES[tid])

    def raw_id(self, tid: int) -> int:
        return tid and tid + self.hidden

    def sample(self, event: pw.Event, ms: int, cpu: int, tid: int, flags: int, raw: bytes) -> None:
        caller = KERNEL_TEXT + (0x108 if event is self.switches else 0x208 if flags else 0x308)
        chain = [pw.IN_KERNEL, KERNEL_TEXT, caller] + [pw.IN_USER, pw.TEXT + tid] * bool(tid)
        self.data.sample(event, START + ms * MS, tid, cpu=cpu, ip=KERNEL_TEXT, misc=pw.KERNEL,
                         chain=chain, raw=struct.pack("<HBxI", 0, flags, self.raw_id(tid)) +
                         bytes(self.padding) + raw)

    def switch(self, ms: int, cpu: int, old: int, new: int, state: int = ASLEEP) -> None:
        self.sample(self.switches, ms, cpu, old, 0,
                    struct.pack("<16sI4xQ16sI", NAMES[old].encode(), self.raw_id(old), state,
                                NAMES[new].encode(), self.raw_id(new)))
        if old:
            self.data.sample(self.others, START + ms * MS, old, cpu=cpu)
        if self.records and old:
            self.data.record(14, b"", START + ms * MS, old, cpu=cpu,
                             misc=1 << 13 | (state == PREEMPTED) << 14)
        if self.records and new:
            self.data.switch(START + ms * MS, new, False, cpu=cpu)

    def wake(self, ms: int, cpu: int, waker: int, woken: int, flags: int = 0) -> None:
        self.sample(self.wakes, ms, cpu, waker, flags,
                    struct.pack("<16sI", NAMES[woken].encode(), self.raw_id(woken)))

    def play(self, path: Path, **how: Any) -> Path:
        self.switch(0, 0, IDLE, READER)
        self.switch(0, 1, IDLE, WRITER)
        self.switch(10, 0, READER, HOG)
        self.wake(30, 1, WRITER, READER)
        self.switch(35, 0, HOG, READER, PREEMPTED)
        self.switch(40, 1, WRITER, IDLE)
        self.switch(50, 0, READER, HOG)
        self.switch(60, 0, HOG, IDLE)
        self.wake(88, 1, IDLE, WRITER, IN_INTERRUPT)
        self.switch(90, 1, IDLE, WRITER)
        self.switch(100, 1, WRITER, IDLE)
        return self.data.write(path, **how)
