# SPDX-License-Identifier: GPL-2.0-only
"""Made-up perf.data files, with what this machine's perf cannot record."""

import struct
from pathlib import Path
from typing import Any

import perf_writer as w
from perf_writer import BASIC, CALLCHAIN, HARDWARE, IN_KERNEL, IN_USER, TEXT, Event, PerfData

KERNEL_TEXT = 0xffffffff81000000


def hybrid_groups() -> PerfData:
    group: dict[str, Any] = {"fields": BASIC | w.READ | CALLCHAIN,
                             "read_format": w.FORMAT_ID | w.FORMAT_GROUP}
    events = [Event(f"{core}/{name}/", HARDWARE, config, 0 if config else 1000,
                    flags=w.FREQ | w.ENABLE_ON_EXEC, **group)
              for core in ("cpu_core", "cpu_atom")
              for config, name in enumerate(["cycles", "instructions"])]
    data = PerfData(*events)
    data.comm(100, "app", 1, is_exec=True)
    for step in range(1, 5):
        pair = events[step % 2 * 2:][:2]
        data.sample(pair[0], step * 10**6, 100, counts=dict.fromkeys(pair, step * 999),
                    chain=[IN_KERNEL, KERNEL_TEXT, w.DEFERRED, step], misc=w.KERNEL)
        data.record(22, w.words(step, 1, TEXT), step * 10**6, 100)
    return data


def lbr_and_kernel() -> PerfData:
    event = Event("", HARDWARE, fields=BASIC | CALLCHAIN | w.BRANCH_STACK,
                  branch_type=w.BRANCH_CALL_STACK)
    point = Event("", w.TRACEPOINT, 7, 1, BASIC | w.RAW, flags=0)
    data = PerfData(event, point, tracing_data=w.tracing_data({"irq:softirq_entry": (7, "")}))
    data.process(100, "app")
    data.mmap(2**32 - 1, KERNEL_TEXT, 4096, "/lib/a-b.ko", misc=w.KERNEL)
    data.record(17, struct.pack("<QIHH", KERNEL_TEXT + 4096, 64, 1, 0) + w.padded("bpf_prog"))
    data.record(15, w.words(0), 1000, 100)
    for step, misc in enumerate([w.USER, w.KERNEL, w.GUEST_KERNEL]):
        data.sample(event, 2000 + step, 100, ip=KERNEL_TEXT, misc=misc, chain=[IN_USER, TEXT],
                    branches=[(TEXT + 1, TEXT + 2, 0)] * 8)
        data.sample(point, 3000 + step, 0, raw=bytes(8))
    data.record(13, w.words(2), 4000)
    data.features[29] = struct.pack("<IIQQ", 1, 1, 10**18, 5)
    return data


def trace() -> PerfData:
    data = PerfData(Event("intel_pt//", 8), clock := Event("cpu-clock"))
    data.tool_record(70, w.words(1))
    data.tool_record(71, w.words(16, 0, 0, 0, 0), bytes(16))
    data.sample(clock, 10**7, 100)
    data.features |= {128: bytes(8), 129: bytes(8)}
    return data


def seed_made_up_perf_data(corpus: Path) -> None:
    for make in hybrid_groups, lbr_and_kernel, trace:
        make().write(corpus / make.__name__)
        make().write(corpus / f"{make.__name__}_piped", piped=True)
