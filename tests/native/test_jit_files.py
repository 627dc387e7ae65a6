# SPDX-License-Identifier: GPL-2.0-only
"""Generated code is named from maps and jitdumps, however they come and go."""

import json
import re
import shutil
from pathlib import Path

import pytest

from generated import RECORD, open_files, started, wait_until
from stacks import MAIN, Recording, build, record, run
from support import wplat

# The steps of tests/programs/generator.c, and the functions that should share its time evenly.
CASES = {
    "replaced": ("list=0:old run=0 list=0:new run=0", "old new"),
    "truncated": ("list=0:a_long_first_name run=0 pause truncate list=1:b list=0:a_long_first_name"
                  " run=1", "a_long_first_name b"),
    "unlinked": ("list=0:a run=0 pause unlink list=1:b list=0:a run=1", "a b"),
    "forked": ("list=0:a fork fork run=0", "a"),
    "dump": ("dump load=0:old run=0 load=0:new run=0 move=0:1 load=0:third run=0 run=1 run=1",
             "old new new new third"),
    "buffered": ("buffered load=0:old run=0 pause load=0:new run=0", "old new"),
    "dump-forked": ("dump load=0:a fork run=0", "a"),
}


@pytest.fixture(scope="module")
def generator(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build") / "generator", "generator")


def remove_maps(pids):
    for pid in pids:
        Path(f"/tmp/perf-{int(pid)}.map").unlink(missing_ok=True)


@pytest.fixture(scope="module")
def every_case(generator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for name in CASES:
        shutil.copy(generator, folder / name)
    recording = record(folder, "sh", "-ec",
                       "; ".join(f"./{name} {steps}" for name, (steps, _) in CASES.items()))
    remove_maps(recording.output.split())
    return recording


def assert_shared(names, expected):
    assert set(names) == set(expected.split())
    for name in names:
        assert names.of(name) == pytest.approx(expected.split().count(name) / len(expected.split()),
                                               abs=0.15)


@pytest.mark.parametrize("case", CASES)
def test_each_sample_has_the_name_of_its_moment(every_case, case):
    only = ("--comms", case, "--dsos", "[jit]")
    assert_shared(every_case.names("sym", *only), CASES[case][1])
    assert every_case.stacks(*only).of(rf"{MAIN};(take;)?run;\w+") > 0.9


@pytest.mark.parametrize("case", ["dump", "buffered"])
def test_lines_come_from_a_jitdump(every_case, case):
    lines = every_case.names("sym,srcline", "--comms", case, "--dsos", "[jit]")
    assert lines.of(r"(\w+) \1\.src:[12]0") == 1
    assert lines.of(".*:10") == pytest.approx(0.5, abs=0.3)


@pytest.mark.parametrize("clock, expected", [(["-k", "mono"], "old new"), ([], "new")])
def test_the_jitdump_of_a_perf_data(tmp_path, generator, clock, expected):
    """On perf's own clock the times say nothing, and the last function at an address is taken."""
    run("perf", "record", "-qN", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "997", *clock,
        "-o", "perf.data", generator, *"dump load=0:old run=0 load=0:new run=0".split(),
        cwd=tmp_path)
    text = wplat("report", "-i", tmp_path / "perf.data", "--json", "-s", "sym", "--dsos", "[jit]")
    (scope,) = json.loads(text.stdout)["scopes"]
    assert {row["sym"] for row in scope["rows"] if row["cpu_ns"]} == set(expected.split())


def test_a_fork_from_before_the_recording(tmp_path, generator):
    with started(tmp_path, generator, *"list=0:a fork wait run=0".split()) as parent:
        pids = parent.until_waiting()
        (child,) = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        with started(tmp_path, *RECORD, "-p", child, "--", "sh", "-c",
                     "echo waiting; head -c 1") as recorder:
            recorder.until_waiting()
            parent.go_on()
            assert parent.stdout.read() == ""
            recorder.go_on()
            recorder.wait()
    remove_maps(pids)
    assert_shared(Recording(tmp_path / "wplat.data").names("sym", "--dsos", "[jit]"), "a")


def in_container(script):
    """With a /tmp of its own, in which the first child of the script is process 3."""
    return ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child",
            "sh", "-ec", f"mount -t tmpfs none /tmp; {script}"]


@pytest.mark.parametrize("steps, held", [
    ("run=0 wait list=0:a", "/tmp"),
    ("buffered load=0:a run=0 wait remove", "jit-3.dump"),
])
def test_what_a_container_writes_as_it_exits(tmp_path, generator, steps, held):
    shutil.copy(generator, tmp_path)
    script = f"exec 3<generator; cd /tmp; /proc/self/fd/3 {steps}; :"
    with started(tmp_path, *RECORD, *in_container(script)) as recorder:
        recorder.until_waiting()
        wait_until(lambda: any(path.endswith(held) for path in open_files(recorder.pid)))
        recorder.go_on()
        recorder.wait()
    assert_shared(Recording(tmp_path / "wplat.data").names("sym", "--dsos", "[jit]"), "a")


def test_the_map_of_an_earlier_process_with_that_id(tmp_path, generator):
    shutil.copy(generator, tmp_path)
    script = ("echo '7fff00000000 ffffffff stale' >/tmp/perf-4.map; sleep 0.2; "
              "setarch -R ./generator run=0 wait; :")
    with started(tmp_path, *RECORD, *in_container(script)) as recorder:
        assert recorder.until_waiting() == ["4\n"]
        wait_until(lambda: "/tmp/perf-4.map" in open_files(recorder.pid))
        recorder.go_on()
        recorder.wait()
    recording = Recording(tmp_path / "wplat.data")
    assert recording.names("sym", "--dsos", "[jit]").of(r"\[jit\]\+0x7fff\w{8}") == 1
    assert re.search(r"\[jit\] lacks symbols .* wplat record --runtimes",
                     recording.text("-s", "sym").stderr)
