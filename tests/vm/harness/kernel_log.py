# SPDX-License-Identifier: GPL-2.0-only
"""The guest's kernel messages, and which of them report a bug."""

import re

_RECORD = re.compile(r"^\d+,\d+,(\d+),[^;\n]*;(.*)\n", re.MULTILINE)
_WARNING = re.compile("|".join([
    r"\bWARNING:", r"\bBUG\b", r"\bOops\b", r"\bKASAN:", r"\bUBSAN:", r"\bODEBUG:",
    r"Kernel panic", r"general protection fault", r"\[ cut here \]",
    r"\bINFO: (task .* blocked|trying to register non-static key)",
    r"turning off the locking correctness validator",
    r"(self-detected|detected( expedited)?) stalls? on", r"kthread starved",
    r"soft lockup", r"hard LOCKUP", r"list_(add|del) corruption", r"refcount_t:",
    r"kmemleak: (.*suspected memory leak|Kernel memory leak detector disabled)",
    r"NOHZ tick-stop error", r"unchecked MSR access", r"exited with (preempt_count|irqs disabled)",
]))


def parse(records: str) -> str:
    """Turn what /dev/kmsg gave into lines as dmesg prints them."""
    return "".join(f"[{int(time) / 1e6:12.6f}] {text}\n" for time, text in _RECORD.findall(records))


def first_warning(log: str) -> str | None:
    """The log from its first warning on, if it has one."""
    match = _WARNING.search(log)
    return log[log.rfind("\n", 0, match.start()) + 1:] if match else None
