# SPDX-License-Identifier: GPL-2.0-only
"""Branches, memory accesses and contended cache lines, from made-up files that perf reads too."""

import gzip
import json
import os
import random
import re
import struct
import subprocess
from collections import Counter

import pytest

import perf_writer as pw
from harness import perf
from released import V1
from support import ROOT, totals, wplat

MS, PID = 1_000_000, 100
MISSED, PREDICTED = 1, 2
FUNCTIONS = ["count_hit", "count_miss", "pass", "fill", "main"]
MEMORY = pw.BASIC | pw.ADDR | pw.DATA_SRC | pw.WEIGHT
KERNEL_DATA = 0xffff888000001000
LEVELS = [*range(1, 7), *range(8, 15)]  # perf 7.3 does not call level 7 L0, as its kernel does


def source(op=2, level=0, snoop=1, lock=0, tlb=1, number=0, remote=0, snoopx=0, block=0, hops=0):
    """The kernel's perf_mem_data_src."""
    return (op | level << 5 | snoop << 19 | lock << 24 | tlb << 26 | number << 33 | remote << 37 |
            snoopx << 38 | block << 40 | hops << 43)


L1_HIT, STORE = source(level=0x0a, snoop=2, number=1), source(op=4, level=0x0a, number=1)
HITM = source(level=0x42, snoop=16, number=3)
REMOTE_HITM = source(level=0x402, snoop=16)
PEER = source(level=0x22, snoop=0, snoopx=2, number=11, remote=1)


class Program(dict):
    """Its symbols' addresses."""

    def __init__(self, path):
        subprocess.run(["gcc", "-g", "-no-pie", "-o", path, ROOT / "tests/programs/counters.c"],
                       check=True)
        listed = subprocess.check_output(["nm", "--defined-only", path], text=True).splitlines()
        super().__init__((name, int(at, 16)) for at, _, name in map(str.split, listed))
        self.path = path

    def data(self, *events):
        data = pw.PerfData(*events)
        data.process(PID, "app", self.path)
        # One NUMA node, without which perf c2c reads nothing.
        data.features[14] = struct.pack("<IIQQ", 1, 0, 1 << 20, 1 << 20) + pw.string("0-3")
        return data


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("hardware") / "counters")


def scope(path, *args):
    (only,) = json.loads(wplat("report", "--json", "-i", path, *args).stdout)["scopes"]
    return only


def by_keys(path, keys, *args, field="events"):
    return {tuple(row[key] for key in keys.split(",")): row[field]
            for row in scope(path, "-s", keys, *args)["rows"]}


def run_perf(tool, path, *args):
    return subprocess.run([tool, *args, "--stdio", "-i", path], check=True, capture_output=True,
                          text=True, env={"PATH": os.environ["PATH"], "HOME": path.parent}).stdout


def perfs_periods(path, keys, *args):
    sums = Counter()
    for line in run_perf(perf(), path, "report", *args, "-t", "|", "--show-total-period", "-s",
                         keys).splitlines():
        if "|" in line and not line.startswith("#"):
            _, period, *values = (cell.strip().removeprefix("[.] ") for cell in line.split("|"))
            sums[tuple(values[:keys.count(",") + 1])] += int(period)
    return sums


def run_alone_and_then_four(data):
    """Thread PID runs alone for 10 ms, and then beside three others for 10 ms."""
    data.switch(1 * MS, PID, False)
    for cpu in 1, 2, 3:
        data.switch(11 * MS, PID, False, tid=PID + cpu, cpu=cpu)
    for cpu in range(4):
        data.switch(21 * MS, PID, True, tid=PID + cpu, cpu=cpu)


def branch_event(**changes):
    return pw.Event(**{"name": "cycles", "type": pw.HARDWARE, "branch_type": pw.BRANCH_ANY,
                       "fields": pw.BASIC | pw.BRANCH_STACK, **changes})


def memory_event(name="mem-loads", config=0x1cd, fields=MEMORY):
    return pw.Event(name, pw.RAW_TYPE, config, fields=fields)


def test_branches_are_counted_as_by_perf(tmp_path, program):
    rng, event = random.Random(1), branch_event()
    data = program.data(event)
    for i in range(60):
        data.sample(event, (i + 1) * MS, PID, ip=program["main"], period=rng.randrange(1, 9999),
                    branches=[(program[rng.choice(FUNCTIONS)] + 4, program[rng.choice(FUNCTIONS)],
                               rng.choice([MISSED, PREDICTED, PREDICTED]) | rng.randint(1, 3) << 4)
                              for _ in range(rng.randint(1, 16))])
    path = data.write(tmp_path / "perf.data")
    for keys in "symbol_from,symbol_to,mispredict", "dso_from,dso_to", "symbol_to,cycles":
        ours = {tuple(map(str, row)): count for row, count in by_keys(path, keys).items()}
        assert ours and ours == perfs_periods(path, keys, "-b"), keys
    missed = by_keys(path, "symbol_from,mispredict")
    assert by_keys(path, "symbol_from", field="mispredicted") == {
        (name,): missed[name, "Y"] for name in FUNCTIONS}


@pytest.fixture(scope="module")
def branches(program):
    """10 branches while one thread runs, and 20 while four do."""
    event = branch_event()
    data = program.data(event)
    run_alone_and_then_four(data)
    data.sample(event, 5 * MS, PID,
                branches=[(program["main"] + 4, program["fill"], MISSED)] * 10 + [(0, 0, 0)] * 6)
    data.sample(event, 15 * MS, PID, tid=PID + 2, cpu=2,
                branches=[(program["pass"] + 4, program["count_hit"], PREDICTED)] * 20)
    return data.write(program.path.with_name("branches.data"))


def test_branches_are_weighted_by_parallelism(branches):
    rows = scope(branches, "-b")["rows"]
    assert [(row["symbol_from"], row["symbol_to"], row["events"], row["events_over_parallelism"],
             row["mispredicted"]) for row in rows] == [
        ("main", "fill", 10, 10, 10), ("pass", "count_hit", 20, 5, 0)]
    text = wplat("report", "-b", "-i", branches).stdout
    assert re.search(r"^ +10 +66.7% +33.3% +10 +100.0% +app +main +fill$", text, re.M)
    assert re.search(r"^ +20 +33.3% +66.7% +0 +0.0% +app +pass +count_hit$", text, re.M)
    assert totals(scope(branches, "-b", "-s", "comm"), field="events_over_parallelism") == {
        "app": 15}
    assert scope(branches, "-b", "--order-by", "events")["rows"] == rows[::-1]
    assert by_keys(branches, "addr_from,addr_to") == {("main+0x4", "fill+0x0"): 10,
                                                      ("pass+0x4", "count_hit+0x0"): 20}
    assert all(re.fullmatch(r"counters\.c:\d+", line)
               for pair in by_keys(branches, "srcline_from,srcline_to") for line in pair)


@pytest.mark.parametrize("chosen, target", [
    ("--parallelism 1", "fill"), ("--parallelism 2-", "count_hit"), ("--time 0,8ms", "fill"),
    ("--time 12ms,20ms", "count_hit"), ("-S fill", "fill"), ("-S pass", "count_hit")])
def test_filters_choose_branches(branches, chosen, target):
    assert list(by_keys(branches, "symbol_to", *chosen.split())) == [(target,)]
    if "--time" in chosen:
        assert " 100.0%    100.0% " in wplat("report", "-b", "-i", branches, *chosen.split()).stdout


def test_a_cut_says_that_it_lacks_the_branches(tmp_path, branches):
    done = wplat("export", "-i", branches, "--time", "0%-50%", "-o", tmp_path / "cut.data")
    assert "branches and data addresses" in done.stderr
    cut = json.loads(wplat("report", "--json", "-i", tmp_path / "cut.data").stdout)
    assert (cut["weights"], totals(cut["scopes"][0], field="samples")) == ("perf", {"app": 1})


def test_branches_are_exported(tmp_path, branches):
    def exported(form, *args):
        return wplat("export", "-b", "--format", form, "-o", "-", "-i", branches, *args).stdout

    assert exported("folded") == "app;main;fill 10000\napp;pass;count_hit 5000\n"
    assert exported("folded", "--weight", "events") == "app;main;fill 10\napp;pass;count_hit 20\n"
    assert exported("folded", "--weight", "mispredicted") == "app;main;fill 10\n"
    assert "15.0 events over parallelism" in exported("svg")
    assert '"symbol_to":"fill"' in exported("jsonl", "-s", "symbol_to")
    wplat("export", "-b", "-o", tmp_path / "out.pprof", "-i", branches)
    assert b"65536ths" in gzip.decompress((tmp_path / "out.pprof").read_bytes())
    tree = wplat("report", "-b", "-g", "-i", branches).stdout
    assert re.search(r"10 +33.3% +- main$", tree, re.M)


def random_source(rng):
    numbered, snoop = rng.random() < 0.5, rng.randrange(5)
    return source(op=rng.choice([2, 4]), level=rng.choice([0, 2, 4]) | 8 << rng.randrange(11),
                  snoop=1 << snoop, lock=rng.randrange(3),
                  tlb=rng.choice([2, 4]) | 8 * rng.randint(1, 15),
                  snoopx=rng.randrange(3) * bool(snoop),
                  number=rng.choice(LEVELS) * numbered, remote=rng.randrange(2) * numbered,
                  hops=rng.randrange(5) * numbered, block=rng.choice([1, 2, 4]))


@pytest.mark.parametrize("field", [pw.WEIGHT, pw.WEIGHT_STRUCT], ids=["whole", "in parts"])
def test_accesses_are_weighed_and_named_as_by_perf(tmp_path, program, field):
    rng, event = random.Random(2), memory_event(fields=MEMORY & ~pw.WEIGHT | field)
    data = program.data(event)
    for i in range(400):
        data.sample(event, (i + 1) * MS, PID, ip=program[rng.choice(FUNCTIONS)],
                    addr=program["stats"], data_src=random_source(rng),
                    weight=i | (77 << 32) * (field == pw.WEIGHT_STRUCT))
    path = data.write(tmp_path / "perf.data")
    # perf puts some different levels in one row, so each sample has a weight of its own.
    keys = "local_weight,mem,snoop,locked,tlb,blocked,sym"
    ours = {tuple(map(str, row)): weight for row, weight in by_keys(path, keys).items()}
    assert len(ours) == 400 and ours == perfs_periods(path, keys, "--mem-mode")


def test_real_page_faults_have_their_variables_and_mappings(tmp_path, program):
    path = tmp_path / "perf.data"
    subprocess.run([perf(), "record", "-qN", "--no-bpf-event", "-d", "-c1", "-e", "page-faults:u",
                    "-o", path, "--", program.path], check=True)
    ours = by_keys(path, "sym,symbol_daddr,dso_daddr", "-S", "fill")
    assert {data for _, data, _ in ours} >= {f"table+{page * 4096 + 8:#x}" for page in range(200)}
    assert by_keys(path, "dso_daddr") == perfs_periods(path, "dso_daddr", "--mem-mode")
    assert "has data addresses" in wplat("report", "-i", path).stderr
    assert "perf c2c record" in wplat("report", "--c2c", "-i", path, status=1).stderr


@pytest.fixture(scope="module")
def contention(program):
    """Two threads share `stats` falsely while four run. `turnstile` is truly shared, and one
    thread's loads of it come while it runs alone."""
    loads, stores = memory_event(), memory_event("mem-stores", 0x82d0)
    data = program.data(loads, stores)
    run_alone_and_then_four(data)
    for event, count, ms, cpu, function, address, kind, weight in [
            (loads, 3, 5, 0, "pass", program["turnstile"], HITM, 100),
            (stores, 2, 15, 3, "pass", program["turnstile"], STORE, 0),
            (loads, 4, 15, 1, "count_hit", program["stats"], HITM, 100),
            (loads, 2, 15, 2, "count_miss", program["stats"] + 8, REMOTE_HITM, 100),
            (loads, 5, 15, 2, "count_miss", program["stats"] + 8, L1_HIT, 4),
            (stores, 7, 15, 1, "count_hit", program["stats"], STORE, 0),
            (loads, 9, 15, 0, "fill", program["table"], L1_HIT, 4)]:
        for i in range(count):
            data.sample(event, ms * MS + i * 1000, PID, PID + cpu, cpu, program[function] + 4,
                        addr=address, data_src=kind, weight=weight)
    return data.write(program.path.with_name("contention.data"))


def test_contended_lines_are_ranked_by_what_they_held_up(program, contention):
    found = scope(contention, "--c2c")
    assert (found["loads"], found["stores"], found["hitm"], found["remote_hitm"]) == (23, 9, 9, 2)
    assert [(line["dcacheline"], line["sharing"], line["cpus"],
             line["hitm_weight_over_parallelism"]) for line in found["cache_lines"]] == [
        (f"{program['turnstile']:#x} in process {PID}", "true", [0, 3], 300),
        (f"{program['stats']:#x} in process {PID}", "false", [1, 2], 150)]
    assert [(use["offset"], use["symbol_daddr"], use["sym"], use["cpus"], use["tids"], use["hitm"],
             use["loads"], use["stores"]) for use in found["cache_lines"][1]["offsets"]] == [
        (0, "stats+0x0", "count_hit", [1], [PID + 1], 4, 4, 7),
        (8, "stats+0x8", "count_miss", [2], [PID + 2], 2, 7, 0)]
    text = wplat("report", "--c2c", "-i", contention).stdout
    assert re.search(r"33.3% +66.7% +6 +2 +100 +11 +7 +2 +0x\w+ in .*: false sharing$", text, re.M)
    assert re.search(r"\+8 +stats\+0x8 +count_miss\+0x4 +counters.c:\d+ +CPU 2$", text, re.M)
    for chosen in "--parallelism 1", "--percent-limit 50":
        assert len(scope(contention, "--c2c", *chosen.split())["cache_lines"]) == 1


@pytest.mark.parametrize("tool", [perf, lambda: "perf"], ids=["7.3", "distribution"])
def test_contended_lines_are_those_of_perf_c2c(contention, tool):
    theirs = re.findall(r"^ +\d+ +(0x\w+) .*% +(\d+) +\d+ +(\d+) +\d+ +(\d+) +(\d+) ",
                        run_perf(tool(), contention, "c2c", "report").split("Pareto")[0], re.M)
    assert sorted(theirs) == sorted(
        (line["dcacheline"].split()[0], *(str(line[field]) for field in
                                          ("hitm", "remote_hitm", "loads", "stores")))
        for line in scope(contention, "--c2c")["cache_lines"])


def test_loads_and_stores_are_two_events(contention):
    assert by_keys(contention, "op,local_weight") == {
        ("Load", 100): 900, ("Load", 4): 56}
    assert by_keys(contention, "op", "--event", "mem-stores") == {("Store",): 9}
    done = wplat("report", "--mem-mode", "-i", contention)
    assert re.search(r"^ +300 +64.7% +31.4% +3 +100 +L3 hit +pass +counters$", done.stdout,
                     re.M)
    assert "mem-stores (9 samples)" in done.stderr


def test_a_line_belongs_to_its_process_unless_the_memory_is_shared(tmp_path):
    event = memory_event()
    data = pw.PerfData(event)
    for pid, start in (1, 0x10000000), (2, 0x20000000):
        data.process(pid, "server")
        data.record(10, struct.pack("<II6QII", pid, pid, start, 1 << 20, 0, 1, 77, 0, 3, 1) +
                    pw.padded("/dev/zero (deleted)"), pid=pid, misc=pw.USER | 1 << 13)
        for i, address in enumerate([start + 0x140 + 8 * pid, 0x5000, KERNEL_DATA, 0]):
            data.sample(event, pid * MS + i, pid, cpu=pid, addr=address, data_src=PEER, weight=50)
    found = scope(data.write(tmp_path / "perf.data"), "--c2c")
    assert {line["dcacheline"]: (line["dso_daddr"], line["sharing"], line["hitm"])
            for line in found["cache_lines"]} == {
        "0x140 in /dev/zero, inode 77": ("zero", "false", 2),
        f"{KERNEL_DATA:#x}": ("[kernel]", "unknown", 2),
        "0x5000 in process 1": ("[unknown]", "unknown", 1),
        "0x5000 in process 2": ("[unknown]", "unknown", 1)}
    assert found["remote_hitm"] == 6 and "hitm_weight_over_parallelism" not in found


@pytest.mark.parametrize("offset, write, sharing", [
    (0, STORE, "true"), (0, HITM | source(0, 0, 0, lock=2, tlb=0), "true"), (8, STORE, "false"),
    (8, L1_HIT, "unknown")], ids=["store", "locked load", "store beside it", "no write"])
def test_two_readers_share_truly_only_what_is_written(tmp_path, offset, write, sharing):
    event = memory_event()
    data = pw.PerfData(event)
    for tid, at, kind in (1, 0, HITM), (2, 0, HITM), (3, offset, write):
        data.sample(event, tid * MS, PID, tid, addr=KERNEL_DATA + at, data_src=kind)
    (line,) = scope(data.write(tmp_path / "perf.data"), "--c2c")["cache_lines"]
    assert line["sharing"] == sharing


def test_the_idle_tasks_accesses_count(tmp_path):
    event = memory_event()
    data = pw.PerfData(event)
    for pid in 0, PID:
        data.sample(event, MS + pid, pid, addr=KERNEL_DATA, data_src=HITM, weight=50)
    path = data.write(tmp_path / "perf.data")
    assert by_keys(path, "tid", "--mem-mode") == {(0,): 50, (PID,): 50}
    assert "idle task" not in wplat("report", "--c2c", "-i", path).stderr


def test_a_plain_report_points_to_the_views(branches, contention):
    assert "wplat report -b" in wplat("report", "-i", branches).stderr
    assert re.search("--mem-mode.*--c2c", wplat("report", "-i", contention).stderr)


@pytest.mark.parametrize("view, remedy", [
    ("-b", "perf record -b"), ("--sort=mispredict", "perf record -b"),
    ("--mem-mode", "perf mem record"), ("--c2c", "perf c2c record")])
def test_a_file_without_the_data_is_refused_with_the_way_to_record_it(tmp_path, view, remedy):
    """As perf record --call-graph lbr and --call-graph dwarf leave those fields."""
    event = branch_event(fields=pw.BASIC | pw.BRANCH_STACK | pw.ADDR | pw.DATA_SRC,
                         branch_type=pw.BRANCH_CALL_STACK | pw.BRANCH_USER)
    data = pw.PerfData(event)
    data.sample(event, MS, PID, branches=[(pw.TEXT, pw.TEXT + 9, 0)], data_src=0x5080021)
    path = data.write(tmp_path / "perf.data")
    assert "wplat report" not in wplat("report", "-i", path).stderr
    for without in path, V1:
        assert remedy in wplat("report", view, "-i", without, status=1).stderr


@pytest.mark.parametrize("typed, said", [
    ("report -b --mem-mode", "choose one"), ("report -s symbol_from,snoop", "choose one"),
    ("report --c2c -s sym", "a view of its own"), ("report -b --tree", "are counts"),
    ("export -b --format html", "shows time"), ("waits -s mem", "in this view")])
def test_what_cannot_go_together_is_refused(branches, typed, said):
    assert said in wplat(*typed.split(), "-i", branches, status=2).stderr
