# SPDX-License-Identifier: GPL-2.0-only
"""Made-up perf.data files, for what needs other hardware or other tools, or has gone wrong."""

import json
import random
import shutil
import struct
import subprocess

import pytest

import perf_writer as w
from perf_writer import BASIC, CALLCHAIN, HARDWARE, IN_KERNEL, IN_USER, TEXT, Event, PerfData
from support import totals, wplat

MS = 1_000_000
START = 1000 * MS
KERNEL_TEXT = 0xffffffff81000000
MACHINE_WIDE = {"flags": 0}
both_layouts = pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])


def clock(**more):
    return Event("cpu-clock", **more)


def cycles(name="cycles", **more):
    return Event(name, HARDWARE, **more)


def recording(*events, **more):
    data = PerfData(*events, **more)
    data.process(100, "app")
    return data


def with_samples(*events, count=3, **more):
    data = recording(*events, **more)
    for number in range(count):
        data.sample(events[0], START + number * MS, 100)
    return data


@pytest.fixture
def run(tmp_path):
    def run(data, *args, piped=False, status=0):
        path = data.write(tmp_path / "perf.data", piped) if isinstance(data, PerfData) else data
        return wplat(*args, "-i", path, status=status, env={"HOME": tmp_path})
    return run


@pytest.fixture
def read(run):
    return lambda data, *args, **more: json.loads(run(data, "report", "--json", *args,
                                                      **more).stdout)


@pytest.fixture
def stacks(run):
    """Each sample's frames, innermost first: offsets in the program, or else names."""
    def stacks(data):
        samples = run(data, "script").stdout.strip().split("\n\n")
        return [[int(words[0], 16) if "/missing/" in words[-1] else words[1].split("+")[0]
                 for words in map(str.split, sample.splitlines()[1:])] for sample in samples]
    return stacks


def listed(whole):
    return [(event["name"], event["samples"], event["count"]) for event in whole["sampled_events"]]


def note_of_unused(done):
    notes = [line for line in done.stderr.splitlines() if "does not use" in line]
    assert len(notes) <= 1
    return notes[0].partition("here: ")[2] if notes else ""


@both_layouts
def test_every_event_has_its_name_and_samples(read, piped):
    events = [clock(), Event("dummy:u", config=9), Event("mine", config=2, period=7)]
    data = with_samples(*events)
    data.sample(events[2], START, 100, cpu=3)
    assert listed(read(data, piped=piped)) == [("cpu-clock", 3, 3 * MS), ("mine", 1, 7)]


@both_layouts
@pytest.mark.parametrize("described", [False, True])
def test_an_event_without_a_name_is_named_from_its_attributes(read, piped, described):
    names = {
        "cpu-clock": Event(""),
        "instructions:u": Event("", HARDWARE, 1 | 8 << 32, flags=w.EXCLUDE_KERNEL),
        "LLC-store-misses:k": Event("", w.HW_CACHE, 0x10102, flags=w.EXCLUDE_USER),
        "r1a8": Event("", w.RAW_TYPE, 0x1a8),
        "irq:softirq_entry": Event("", w.TRACEPOINT, 31),
        "tracepoint-32": Event("", w.TRACEPOINT, 32),
        "pmu11/config=0x5/": Event("", 11, 5),
    }
    formats = w.tracing_data({"sched:other": (3, ""), "irq:softirq_entry": (31, "")})
    data = with_samples(*names.values(), tracing_data=formats)
    if not described:
        del data.features[12]
    assert [name for name, _, _ in listed(read(data, piped=piped))] == list(names)


def test_a_pipe_can_name_an_event_in_an_update(read):
    event = Event("")
    data = with_samples(event)
    data.tool_record(78, w.words(2, event.id(0)) + w.padded("ticks"))
    assert read(data, piped=True)["event"] == "ticks"


def test_both_kinds_of_core_share_the_time_that_the_switches_show(read):
    small, big = cycles("cpu_atom/cycles/"), cycles("cpu_core/cycles/")
    data = recording(small, big)
    data.process(200, "other")
    for pid, cpu in (100, 0), (200, 1):
        data.switch(START, pid, out=False, cpu=cpu)
        data.switch(START + 40 * MS, pid, out=True, cpu=cpu)
    data.sample(small, START + MS, 100, period=1000)
    for number in range(3):
        data.sample(big, START + (2 + number) * MS, 200, cpu=1, period=1000)
    (scope,) = read(data)["scopes"]
    assert totals(scope, field="cpu_ns") == {"app": 20 * MS, "other": 60 * MS}


@pytest.mark.parametrize("leads", [True, False], ids=["leader", "second"])
def test_a_group_is_weighed_by_how_far_its_counters_moved(read, leads):
    group = {"fields": BASIC | w.READ, "read_format": w.FORMAT_ID | w.FORMAT_GROUP, "flags": 0}
    sampler, other = cycles(period=10, **group), Event("instructions", HARDWARE, 1, 0, **group)
    order = [sampler, other] if leads else [other, sampler]
    data = recording(*order)
    data.process(200, "other")
    # The idle task's part is in no row, and each CPU has counters of its own.
    readings = [(100, 0, 100, 50), (0, 0, 5000, 60), (200, 1, 700, 7), (100, 0, 5200, 460)]
    for number, (pid, cpu, *values) in enumerate(readings):
        counts = dict(zip([sampler, other], values))
        data.sample(sampler, START + number, pid, cpu=cpu,
                    counts={event: counts[event] for event in order})
    for event, expected in ("cycles", (300, 700)), ("instructions", (450, 7)):
        (scope,) = read(data, "--event", event)["scopes"]
        assert totals(scope, field="events") == dict(zip(["app", "other"], expected))


def test_a_tracepoint_counts_in_the_idle_task_and_gives_it_no_time(read):
    tick, softirq = clock(**MACHINE_WIDE), Event("irq:x", w.TRACEPOINT, 5, 1, **MACHINE_WIDE)
    data = recording(tick, softirq)
    data.switch(START, 100, out=False)
    for pid, cpu in (100, 0), (0, 1), (0, 2):
        data.sample(tick, START + MS, pid, cpu=cpu)
        data.sample(softirq, START + 2 * MS, pid, cpu=cpu)
    data.switch(START + 10 * MS, 100, out=True)
    assert totals(read(data, "--event", "irq:x")["scopes"][0], field="events") == {
        "app": 1, "swapper": 2}
    (scope,) = read(data)["scopes"]
    assert (scope["name"], scope["parallelism_ns"]) == ("machine", [0, 10 * MS])
    assert [row["comm"] for row in scope["rows"]] == ["app"]


def calls(*sites):
    return [(TEXT + site, TEXT + 0x9000, 0) for site in sites]


def test_lbr_gives_the_user_half_of_a_stack(run, stacks):
    event = clock(fields=BASIC | CALLCHAIN | w.BRANCH_STACK,
                  branch_type=w.BRANCH_USER | w.BRANCH_CALL_STACK)
    data = recording(event)
    data.sample(event, START, 100, ip=TEXT + 1, chain=[IN_USER, TEXT + 1, TEXT + 0x666],
                branches=calls(0x20, 0x30))
    data.sample(event, START + MS, 100, ip=KERNEL_TEXT, misc=w.KERNEL,
                chain=[IN_KERNEL, KERNEL_TEXT], branches=calls(0x20))
    data.sample(event, START + 2 * MS, 100, ip=TEXT + 2, branches=calls(*range(0x40, 0x50)))
    assert stacks(data) == [[1, 0x20, 0x30], ["[kernel]", 0x9000, 0x20],
                            [2, *range(0x40, 0x50), "[cut]"]]
    done = run(data, "report", "--header-only", "--json")
    assert json.loads(done.stdout)["header"]["stacks"] == "lbr"
    assert not note_of_unused(done)


def test_a_deferred_chain_joins_its_samples_however_late_it_comes(stacks):
    event = clock(fields=BASIC | CALLCHAIN)
    data = recording(event)
    for number, (tid, cookie) in enumerate([(100, 7), (100, 7), (101, 7), (100, 8)]):
        data.sample(event, START + number * MS, 100, tid, ip=KERNEL_TEXT, misc=w.KERNEL,
                    chain=[IN_KERNEL, KERNEL_TEXT, w.DEFERRED, cookie])
        for _ in range(3):
            data.end_round()
    for tid, offset in (101, 0x50), (100, 0x10):
        data.record(22, w.words(7, 2, TEXT + offset, TEXT + 0x21), START + 900 * MS, 100, tid)
    assert stacks(data) == [["[kernel]", 0x10, 0x20], ["[kernel]", 0x10, 0x20],
                            ["[kernel]", 0x50, 0x20], ["[kernel]"]]


def test_a_chain_at_its_events_limit_is_cut(stacks):
    data = recording(event := clock(fields=BASIC | CALLCHAIN, max_stack=3))
    for depth in 2, 3:
        data.sample(event, START + depth * MS, 100, chain=[IN_USER, *range(TEXT, TEXT + depth)])
    assert stacks(data) == [[0, 0], [0, 0, 1, "[cut]"]]


def test_a_precise_sample_is_where_its_address_says(stacks):
    event = clock(fields=BASIC | CALLCHAIN)
    data = recording(event)
    data.sample(event, START, 100, ip=TEXT + 1, chain=[IN_USER, TEXT + 0x900, TEXT + 0x21])
    assert stacks(data) == [[1, 0x20]]


def test_modules_bpf_programs_and_guests_are_told_from_the_kernel(read):
    event = clock()
    data = recording(event)
    module, program = 0xffffffffa0000000, 0xffffffffc0000000
    data.mmap(2**32 - 1, module, 0x1000, "/lib/modules/1/hid-generic.ko.xz", misc=w.KERNEL)
    data.record(17, struct.pack("<QIHH", program, 64, 1, 0) + w.padded("bpf_prog_1_filter"))
    for number, (ip, mode) in enumerate([(module + 8, w.KERNEL), (module + 0x1000, w.KERNEL),
                                         (program + 8, w.KERNEL), (module, w.GUEST_KERNEL)]):
        data.sample(event, START + number * MS, 100, ip=ip, misc=mode)
    rows = read(data, "-s", "dso,sym")["scopes"][0]["rows"]
    assert {(row["dso"], row["sym"]) for row in rows} == {
        ("[hid_generic]", "[hid_generic]"), ("[kernel]", "[kernel]"),
        ("[bpf]", "bpf_prog_1_filter"), ("[guest]", "[guest]")}


def test_a_loss_that_perf_reports_twice_counts_once(read):
    data = with_samples(clock(read_format=w.FORMAT_ID | 16))
    data.record(2, w.words(0, 5), START)
    data.record(13, w.words(7))
    data.record(13, w.words(2), START)
    whole = read(data)
    assert (whole["losses"], whole["lost_records"]) == ({"perf": 7, "hardware": 2}, 9)


def test_processes_that_are_described_at_the_end_have_their_names(read):
    event = clock(**MACHINE_WIDE)
    data = PerfData(event)
    for number in range(5):
        data.sample(event, START + number * MS, 100)
        data.end_round()
    data.process(100, "app")
    rows = read(data, "-s", "comm,dso")["scopes"][0]["rows"]
    assert [(row["comm"], row["dso"], row["samples"]) for row in rows] == [("app", "app", 5)]


def test_a_mapping_without_protections_keeps_its_whole_path(read):
    data = PerfData(event := clock())
    data.record(10, struct.pack("<II3Q24x", 100, 100, TEXT, 4096, 0) + w.padded("/missing/old"))
    data.sample(event, START, 100)
    assert list(totals(read(data, "-s", "dso")["scopes"][0], "dso")) == ["old"]


def test_the_time_of_day_comes_from_the_clock_data(run):
    data = with_samples(clock())
    data.features[29] = struct.pack("<IIQQ", 1, 1, 86_400 * 10**9, START - 5 * MS)
    assert "1970-01-02 00:00:00" in run(data, "report", "--header-only").stdout


def at_rate(hertz, **more):
    return cycles(period=hertz, flags=w.FREQ | more.pop("flags", w.ENABLE_ON_EXEC), **more)


def test_cycles_at_a_steady_rate_stand_for_time(read):
    data = recording(event := at_rate(1000))
    data.comm(100, "app", START, is_exec=True)
    for time in (1, 2, 3, 50, 51):
        data.sample(event, START + time * MS, 100, period=3 * MS)
    assert read(data)["scopes"][0]["cpu_ns"] == 5 * MS


@pytest.mark.parametrize("event", [at_rate(1), at_rate(1000, **MACHINE_WIDE),
                                   at_rate(1000, flags=w.ENABLE_ON_EXEC | w.EXCLUDE_USER)],
                         ids=["rate not reached", "whole machine", "kernel alone"])
def test_other_cycles_are_counts(read, event):
    data = recording(event)
    for number in range(100):
        data.sample(event, START + number * MS, 100, period=9)
    (scope,) = read(data)["scopes"]
    assert (scope["cpu_ns"], scope["events"]) == (0, 900)


@pytest.mark.parametrize("seed", range(12))
def test_no_file_has_more_cpu_time_than_its_cpus_had(read, seed):
    chance = random.Random(seed)
    event = [clock(period=chance.choice([MS // 10, MS, 900 * MS])),
             at_rate(chance.choice([1, 100, 4000]))][seed % 2]
    data = recording(event, cpus=2)
    if seed % 4 > 1:
        data.switch(START, 100, out=False)
    for time in sorted(chance.sample(range(START, START + 100 * MS), chance.choice([1, 30, 900]))):
        data.sample(event, time, 100, 100 + chance.randrange(40), cpu=chance.randrange(2))
    (scope,) = read(data)["scopes"]
    assert scope["cpu_ns"] <= 2 * 1.01 * scope["elapsed_ns"]
    assert scope["cpu_ns"] or scope["events"]


def test_a_clock_that_cannot_be_right_is_a_count(run):
    data = recording(event := clock(), cpus=1)
    for number in range(50):
        data.sample(event, START + number, 100)
    done = run(data, "report")
    assert "more time than its CPUs had" in done.stderr and "busy" not in done.stdout


def test_a_mapping_on_another_clock_does_not_lengthen_the_recording(read):
    data = with_samples(clock())
    for time in 5, 10**6 * START:
        data.mmap(100, 1 << 40, 4096, "/missing/generated", time=time)
    assert read(data)["scopes"][0]["elapsed_ns"] == 3 * MS


def test_without_timestamps_no_elapsed_time_is_claimed(run):
    done = run(with_samples(clock(fields=BASIC & ~w.TIME)), "report")
    assert done.stdout.startswith("app: elapsed time unknown, 3.0 ms CPU\n")
    assert "no timestamps" in done.stderr


def test_a_clock_without_periods_goes_by_its_frequency(read):
    data = with_samples(clock(period=1000, flags=w.FREQ, fields=BASIC & ~w.PERIOD))
    assert read(data)["scopes"][0]["cpu_ns"] == 3 * MS


def test_a_command_is_not_the_machine_whose_switches_were_recorded(read):
    data = recording(event := clock())
    for time, pid, out, cpu in [(0, 100, 0, 0), (0, 555, 0, 1), (4, 100, 1, 0), (4, 556, 0, 0),
                                (10, 555, 1, 1)]:
        data.record(15, struct.pack("<II", 556, 556), START + time * MS, pid, cpu=cpu,
                    misc=out << 13)
    data.sample(event, START + MS, 100)
    (scope,) = read(data)["scopes"]
    assert (scope["name"], scope["parallelism_ns"]) == ("app", [6 * MS, 4 * MS])


def add_trace(data, kind):
    data.tool_record(70, w.words(kind))
    data.tool_record(71, w.words(64, 0, 0, 0, 0), b"\xff" * 64)
    return data


def test_all_that_is_not_used_is_in_one_note(run):
    fields = BASIC | w.ADDR | w.TRANSACTION | w.REGS_INTR | w.CODE_PAGE_SIZE | w.STACK_USER
    event, sleep = clock(fields=fields), Event("offcpu-time", config=10)
    data = add_trace(with_samples(event, sleep, machine="sparc64"), 1)
    data.sample(event, START, 0)
    data.sample(event, START, 100, 2**32 - 1)
    data.sample(event, 1 << 62, 100)
    data.sample(sleep, 2**64 - 2**32, 100)
    data.tool_record(9, w.words(9999, 0))
    data.tool_record(9, w.words(event.id(0)))
    for kind in 8, 16, 20, 40:
        data.record(kind, bytes(16), START)
    data.tool_record(120)
    assert note_of_unused(run(data, "report")).split("; ") == [
        "1 sample of the idle task", "1 sample of threads that had ended and lost their ids",
        "1 sample of perf's --off-cpu", "1 record of an event that it does not describe",
        "1 record with too few bytes for the fields", "1 record with an impossible time",
        "the transaction flags, registers at the interrupt, copied stacks (of another "
        "architecture), page sizes of cpu-clock", "each thread's final counts", "namespaces",
        "changes to the kernel's code", "2 records of an unknown type",
        "an Intel PT trace (where its programs are, run: perf inject --itrace=i100usg --strip -i "
        f"{run(data, 'report').args[-1]} -o decoded.data, and read decoded.data)"]


def test_a_plain_file_has_no_note_and_its_header_lists_the_rest(run):
    data = with_samples(clock())
    data.features |= {13: bytes(16), 77: bytes(16)}
    done = run(data, "report", "--header-only")
    assert not note_of_unused(done)
    assert "CPU topology, section 77\n" in done.stdout


def test_what_follows_damage_is_counted(run):
    data = with_samples(clock())
    data.records.append(bytes(800))
    assert note_of_unused(run(data, "report")) == "800 bytes from a damaged record on"


def test_simpleperf_has_its_tracing_data_inside_a_record(run):
    data = with_samples(Event("", w.TRACEPOINT, 9))
    formats = w.tracing_data({"block:block_plug": (9, "")})
    data.records.insert(0, w.framed(66, struct.pack("<I", len(formats)) + formats))
    data.features |= {128: bytes(8), 129: bytes(8)}
    done = run(data, "report", "--json")
    assert listed(json.loads(done.stdout))[0][:2] == ("block:block_plug", 3)
    assert note_of_unused(done) == "simpleperf's tables of symbols"


def test_a_decoded_trace_reads_as_samples(stacks):
    made = Event("instructions", HARDWARE, 1, fields=BASIC | CALLCHAIN, flags=0)
    data = recording(Event("intel_pt//", 8, period=1), made)
    data.sample(made, 2**64 - 1, 100, ip=TEXT + 1, chain=[TEXT + 1, TEXT + 0x21])
    assert stacks(data) == [[1, 0x20]]


def changed(data, change):
    change(data)
    return data


def without_ids():
    return with_samples(*(clock(fields=BASIC & ~w.IDENTIFIER) for _ in range(2)))


REFUSALS = {
    "an Intel PT trace and no samples|perf inject --itrace=i100usg --strip":
        add_trace(recording(Event("intel_pt//", 8)), 1),
    "an Intel BTS trace|--itrace=b ": add_trace(recording(clock()), 2),
    "a CoreSight ETM trace|--itrace=i10000i ": add_trace(recording(clock()), 3),
    "an Arm SPE trace|--itrace=i1i ": add_trace(recording(clock()), 4),
    "a hardware trace|--itrace=i ": add_trace(recording(clock()), 99),
    "ETM trace|simpleperf inject":
        changed(add_trace(recording(clock()), 3), lambda data: data.features.update({129: b"a"})),
    "no trace from which|where the traced programs are": recording(Event("cs_etm//", 8)),
    "from perf stat record|perf stat report":
        changed(recording(clock(period=0)), lambda data: data.tool_record(76, bytes(40))),
    "none of its events was set|--no-samples": recording(clock(period=0)),
    "a:b did not happen|-a": recording(Event("a:b", w.TRACEPOINT, 1, 1)),
    "with no samples|record for longer": recording(clock()),
    "1 sample of the idle task|while something runs":
        changed(recording(clock()), lambda data: data.sample(data.events[0], START, 0)),
    "3 samples with no thread id|perf report": with_samples(clock(fields=BASIC & ~w.TID)),
    "all lost|-m": changed(recording(clock()), lambda data: data.record(2, w.words(0, 5), START)),
    "damaged before its first sample|copy it again":
        changed(with_samples(clock()), lambda data: data.records.insert(0, bytes(8))),
    "do not say which of its events|--sample-identifier": without_ids(),
    "from --threads|give -i the folder":
        changed(recording(clock()), lambda data: data.features.update({24: w.words(1)})),
}


@both_layouts
@pytest.mark.parametrize("expected", REFUSALS)
def test_a_refusal_names_its_cause(run, expected, piped):
    lines = run(REFUSALS[expected], "report", piped=piped, status=1).stderr.splitlines()
    assert len(lines) == 2
    assert all(part in line for part, line in zip(expected.split("|"), lines)), lines


def test_other_formats_and_too_many_events_are_refused(run, tmp_path):
    for magic, cause in (b"2ELIFREP", "big-endian"), (b"PERFFILE", "first version"):
        (tmp_path / "other").write_bytes(magic + bytes(200))
        assert cause in run(tmp_path / "other", "report", status=1).stderr
    many = with_samples(*(clock() for _ in range(4097)))
    assert "more than 4096 events" in run(many, "report", status=1).stderr


def compressed(records):
    packed = subprocess.run(["zstd"], input=records, capture_output=True, check=True).stdout
    return b"".join(w.framed(81, packed[at:at + 5000]) for at in range(0, len(packed), 5000))


def test_a_folders_files_are_merged_in_time_order(read, run, tmp_path):
    """A thread moves between two CPUs, and is renamed now and then on a third."""
    event = clock(fields=BASIC | w.RAW)
    data, parts = PerfData(event), [[], [], [], []]
    for number in range(12_000):
        if number % 1000 == 0:
            data.comm(100, f"phase{number // 1000}", START + number * MS - 1, cpu=2)
            parts[2].append(data.records.pop())
        data.sample(event, START + number * MS, 100, cpu=number % 3 % 2, raw=bytes(1500))
        parts[number % 3 % 2].append(data.records.pop())
    data.process(100, "app")
    data.features[24] = w.words(1)
    (folder := tmp_path / "threads").mkdir()
    data.write(folder / "data")
    for number, records in enumerate(map(b"".join, parts)):
        (folder / f"data.{number}").write_bytes(compressed(records) if number == 1 else records)
    assert totals(read(folder)["scopes"][0], field="samples") == {
        f"phase{number}": 1000 for number in range(12)}
    shutil.move(folder / "data.1", tmp_path)
    assert "data.1: No such file" in run(folder, "report", status=1).stderr


def test_a_kcore_folder_names_the_kernel_from_its_own_list(read, tmp_path):
    data = recording(event := clock())
    data.mmap(2**32 - 1, KERNEL_TEXT, 1 << 24, "[kernel.kallsyms]_text", KERNEL_TEXT,
              misc=w.KERNEL)
    data.sample(event, START, 100, ip=KERNEL_TEXT + 0x110, misc=w.KERNEL)
    data.features[24] = w.words(0)
    (folder := tmp_path / "with-kcore/kcore_dir").mkdir(parents=True)
    (folder / "kallsyms").write_text(f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 256:x} t far_away\n")
    data.write(folder.parent / "data")
    assert list(totals(read(folder.parent, "-s", "sym")["scopes"][0], "sym")) == ["far_away"]
