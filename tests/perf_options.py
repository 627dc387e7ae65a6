# SPDX-License-Identifier: GPL-2.0-only
"""Seeded combinations of `perf record`'s options, and a check of wplat against `perf report`."""

import functools
import json
import os
import random
import re
import shlex
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from harness import perf
from support import ROOT, wplat

PROGRAM = "sampled"
# PERF_OPTION_ROUNDS=10 deals every option ten times, into other combinations each time.
ROUNDS = int(os.environ.get("PERF_OPTION_ROUNDS", "1"))

Places = dict[tuple[str, str], Counter[str]]


@dataclass(frozen=True)
class Option:
    """Two options cannot be combined if they have a word of `excludes` in common."""
    text: str
    excludes: str = ""
    only: str = ""  # "old" or "new": the one perf that has it
    needs_root: bool = False


def options(excludes: str, *texts: str, **more: Any) -> list[Option]:
    return [Option(text, excludes, **more) for text in texts]


READING = ("-e '{cpu-clock,faults}:S'", "-e '{faults,task-clock,cpu-clock}:S'", "-e cpu-clock:S",
           "--running-time -e '{task-clock,faults}:Su',cpu-clock")
# "late" is on the options that put perf's descriptions at the end of the file, and on those with
# which perf then crashes, cannot read it, or finds fewer names in it than wplat does.
EVENTS = [
    *options("", "", "-e cpu-clock", "-e task-clock:u", "-e page-faults", "-e cpu-clock,faults",
             "-e cpu-clock -e cpu-clock", "-e '{cpu-clock,minor-faults}'", "-e dummy,cpu-clock",
             "-e major-faults,cpu-clock", "-e cpu-clock/freq=3000/,faults/period=7,name=touches/",
             "-e software/config=0,period=300000/"),
    *options("stacks", "-e cpu-clock/call-graph=fp/,faults/call-graph=no/",
             "-e cpu-clock/call-graph=dwarf,stack-size=512/,faults/max-stack=2/"),
    *options("time late output", "-e cpu-clock,faults/time=0/"),
    *options("late", "-e cpu-clock/overwrite/"),
    *options("group", *READING, only="new"),
    # perf 6.1 takes the readings of an inherited counter in all threads for one series.
    *options("group inherit", *(f"-i {text}" for text in READING), only="old"),
    *options("group", "--group -e cpu-clock,faults", only="old"),
    *options("side", "-e cpu-clock:k,cpu-clock:u", "-e cs,migrations,task-clock", needs_root=True),
]
OPTIONS = [
    *options("rate", "-F 999", "-F 9000 --strict-freq", "-c 100003", "-c 50000 -P",
             "-F 2000 --no-period"),
    *options("stacks", "-g", "--call-graph fp,4", "--call-graph dwarf", "--call-graph dwarf,1024",
             "-g --user-callchains", "-g --kernel-callchains", "-g --user-regs"),
    *options("stacks", "--call-graph fp,defer", only="new"),
    *options("side", "--all-user"), *options("side", "--all-kernel", needs_root=True),
    *options("time", "-T", "--no-timestamp", "-k monotonic", "-k realtime", "-k monotonic_raw"),
    *options("switches", "--switch-events"), *options("switches", "--latency", only="new"),
    *options("compress", "-z", "--compression-level=9"),
    *options("ids", "-B", "--buildid-all", "--buildid-mmap"),
    *options("ids", "--no-buildid-mmap", only="new"),
    *options("ring", "-m 2", "-m 1M --mmap-flush 4096"),
    # With these, perf 6.1 now and then corrupts its heap.
    *options("writer", "--affinity=cpu", "--affinity=node", only="new"),
    *options("writer late", "--aio", "--aio=4"),
    *options("late", "--overwrite", "--tail-synthesize"),
    *options("target", "--per-thread"), *options("group inherit", "-s"),
    *options("inherit", "-i"), *options("delay", "-D 5"),
    *options("synth", "--synth=no", "--synth=task",
             "--num-thread-synthesize 2 --proc-map-timeout 2000"),
    *options("", "-d", "-R", "-W", "-I", "--sample-cpu", "--sample-identifier", "--transaction",
             "--data-page-size", "--code-page-size", "--no-buffering", "--timestamp-boundary",
             "--max-size 1G", "--debuginfod=", "-v"),
    *options("", "--data-mmap", "--sample-mem-info", only="new"),
    *options("", "--phys-data", "--namespaces", needs_root=True),
    *options("rate", "-n"),
]
OUTPUTS = [
    *options("output late", "-o -", "-o - -z"),
    *options("output late compress", "-o - | inject"),
    *options("output writer late target", "--threads", "--threads=core -z"),
    *options("output", "--timestamp-filename", "--switch-output=8K --switch-max-files 50"),
]
TARGETS = options("target delay late", "-p", "-t")


@dataclass
class Case:
    old: bool
    chosen: list[Option]

    @property
    def perf(self) -> str:
        return "/usr/bin/perf" if self.old else str(perf())

    @property
    def text(self) -> str:
        return " ".join(option.text for option in self.chosen if option.text)

    def __str__(self) -> str:
        return f"{'distribution' if self.old else '7.3'} {self.text}"

    def accepts(self, option: Option) -> bool:
        taken = {word for other in self.chosen for word in other.excludes.split()}
        return (option.only in ("", "old" if self.old else "new") and option not in self.chosen
                and not taken & set(option.excludes.split()))

    def script(self, folder: str) -> str:
        """Shell commands that leave one or more recordings in a new folder."""
        text, injects = self.text.replace("| inject", ""), "| inject" in self.text
        text, attach = re.subn(r"(?<!\S)(-[pt])(?!\S)", r"\1 $job", text)
        line = f"{self.perf} record -N --no-bpf-event {text}"
        line += "" if "-o -" in text else f" -o {folder}/perf.data"
        line += " -- sleep 0.1" if attach else f" -- ./{PROGRAM}"
        line += f" | {self.perf} inject -b" if injects else ""
        line += f" >{folder}/perf.data" if "-o -" in text else ""
        if attach:
            line = (f"./{PROGRAM} endless & job=$!; trap 'kill $job' EXIT\n"
                    f"until [ $(readlink /proc/$job/exe) -ef {PROGRAM} ]; do :; done; {line}")
        if re.search("no-timestamp|time=0", text):
            # Records without times have an order only within one CPU's ring.
            line = f"taskset -pc {min(os.sched_getaffinity(0))} $BASHPID; {line}"
        return f"mkdir {folder}; (set -eo pipefail; {line})"


def deal(seed: int, events: list[Option], others: list[Option], each: int) -> list[Case]:
    """For each perf, cases in which every event and option is used, `each` options at a time."""
    cases = []
    for number in range(ROUNDS):
        chance = random.Random(seed + number)
        for old in False, True:
            def usable(some: list[Option]) -> list[Option]:
                return [option for option in chance.sample(some, len(some))
                        if Case(old, []).accepts(option)]

            firsts, left = usable(events), usable(others)
            while firsts or left:
                case = Case(old, [firsts.pop() if firsts else usable(events)[0]])
                for option in left + usable(others):
                    if len(case.chosen) <= each and case.accepts(option):
                        case.chosen.append(option)
                left = [option for option in left if option not in case.chosen]
                cases.append(case)
    return cases


def build_program(folder: Path) -> Path:
    subprocess.run(["gcc", "-O1", "-fno-omit-frame-pointer", "-pthread", "-o", folder / PROGRAM,
                    ROOT / "tests/programs/sampled.c"], check=True)
    return folder / PROGRAM


@functools.cache
def kernel_aliases() -> dict[str, str]:
    """The one name that stands for all those at its address."""
    first: dict[str, str] = {}
    aliases: dict[str, str] = {}
    for line in Path("/proc/kallsyms").read_text().splitlines():
        address, _, name = line.split()[:3]
        aliases.setdefault(name, first.setdefault(address, name))
    return aliases


def place(dso: str, name: str, in_kernel: bool) -> tuple[str, str]:
    """Only the program's functions and the kernel's are sure to be spelled alike by both."""
    if in_kernel:
        return "[kernel]", kernel_aliases().get(name, "")
    return (dso, name) if dso == PROGRAM and name.startswith("work_") else ("", "")


def read_with_perf(tool: str, path: Path, env: dict[str, str]) -> list[tuple[str, Places]]:
    """For each event that has samples: its name, and the samples and count at each place."""
    piped = path.is_file() and path.read_bytes()[8:9] == b"\x10"
    text = subprocess.run(
        [tool, "report", "-f", "--stdio", "--no-children", "--no-group", "-g", "none", "-t", "|",
         "-F", "sample,period,pid,dso,sym", "-s", "pid,dso,sym", "-i", "-" if piped else path],
        input=path.read_bytes() if piped else b"", capture_output=True, env=env)
    assert text.returncode == 0 and b"failed to process" not in text.stderr, text.stderr
    events: list[tuple[str, Places]] = []
    for line in text.stdout.decode(errors="replace").splitlines():
        if title := re.match(r"# Samples: .* of events? '(.*)'", line):
            events.append((title[1], defaultdict(Counter)))
        elif row := re.match(r" *(\d+) *\| *(\d+) *\| *(-?\d+):.*\|(.*)\| *\[(.)\] (\S+)", line):
            name, places = events[-1]
            is_work = re.search("clock|config=0|cycles", name)
            if row[3] != "-1" and (row[3] != "0" or not is_work):
                places[place(row[4].strip(), row[6], row[5] == "k")].update(
                    samples=int(row[1]), count=int(row[2]))
    return [event for event in events if event[1]]


def read_with_wplat(path: Path, env: dict[str, str], *choice: str) -> Any:
    return json.loads(wplat("report", "--json", "-i", path, "-s", "dso,sym", *choice,
                            env=env).stdout)


def check_event(whole: Any, theirs: Places, with_kernel_names: bool) -> None:
    (scope,) = whole["scopes"]
    ours: Places = defaultdict(Counter)
    for row in scope["rows"]:
        in_kernel = bool(re.fullmatch(r"\[(?!vdso|unknown|jit|vsyscall|uprobes).*]", row["dso"]))
        ours[place(row["dso"], row["sym"], in_kernel)].update(
            samples=row["samples"], count=row.get("events", row["cpu_ns"]))

    def total(places: Places, field: str, dso: str | None = None) -> int:
        return sum(sums[field] for key, sums in places.items() if dso in (None, key[0]))

    for dso in None, "[kernel]":
        assert total(ours, "samples", dso) == total(theirs, "samples", dso), dso
    ranked = sorted(theirs, key=lambda key: -theirs[key]["samples"])
    for key in ranked:
        if key[0] == PROGRAM or (key[1] and with_kernel_names and key in ranked[:3]
                                 and theirs[key]["samples"] >= 10):
            assert ours[key]["samples"] == theirs[key]["samples"], key
            assert ours[key]["count"] / total(ours, "count") == pytest.approx(
                theirs[key]["count"] / total(theirs, "count"), abs=0.002), key


def check(case: Case, path: Path, home: Path, with_kernel_names: bool) -> int:
    """Returns how many samples were compared."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "WPLAT_DEBUG_PATH": ""}
    with_kernel_names &= not re.search("overwrite|tail-synthesize", case.text)
    theirs = read_with_perf(case.perf, path, env)
    if not theirs:
        refusal = wplat("report", "-i", path, status=1).stderr
        assert "no samples" in refusal or "all lost" in refusal
        assert ("--no-samples" in refusal) <= ("-n" in shlex.split(case.text))
        return 0
    first = read_with_wplat(path, env)
    ours = [event for event in first["sampled_events"] if event["samples"]]
    assert [event["name"].split("#")[0] for event in ours] == [name for name, _ in theirs]
    for event, (_, places) in zip(ours, theirs):
        shown = event["name"] == first["event"]
        check_event(first if shown else read_with_wplat(path, env, "--event", event["name"]),
                    places, with_kernel_names)
    return sum(event["samples"] for event in ours)
