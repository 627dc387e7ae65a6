# SPDX-License-Identifier: GPL-2.0-only
"""A short seeded pass of each fuzz target. FUZZ_SECONDS=600 makes it a long one."""

import os
import re
import shutil
import subprocess

import pytest

from harness import perf
from perf_seeds import seed_made_up_perf_data
from python_seeds import seed_python
from released import V1_FULL
from service_story import random_service
from span_story import random_server
from stacks import PROGRAMS, build, run
from support import ROOT, WORKLOADS, records_of, wplat

SCRIPT = ["./play", "fork=2", "[", "spin=a:0.01", "exec", "threads=1", "[", "]", "]", "join"]
# Reading the C library's for each input would take most of the time.
NO_DEBUG_FILES = {"WPLAT_DEBUG_PATH": "", "DEBUGINFOD_URLS": ""}


def seed_recording(work, corpus):
    for number, options in enumerate((["-g", "-e", "cpu-clock,faults,cycles"], ["--off-cpu"],
                                      ["--per", "process"], ["-e", "{faults,task-clock}:S"])):
        path = corpus / f"file{number}"
        wplat("record", "--engine", "perf", "-o", path, *options, "--", *SCRIPT, cwd=work)
        (corpus / f"records{number}").write_bytes(records_of(path))
    (corpus / "module").write_bytes(records_of(V1_FULL))
    for seed in range(8):
        random_service(work / "service", seed)
        (corpus / f"service{seed}").write_bytes(records_of(work / "service"))
    for seed in range(4):
        random_server(work / "server", seed)
        (corpus / f"spans{seed}").write_bytes(records_of(work / "server"))


def seed_perf_data(work, corpus):
    kinds = {"plain": [], "latency": ["--latency", "-g", "--sample-cpu"],
             "compressed": ["--latency", "-z"], "dwarf": ["--call-graph", "dwarf,256"],
             "two": ["--switch-events", "-e", "page-faults/period=30/"], "piped": ["--latency"],
             "group": ["-e", "{task-clock:u,faults:u}:S", "-d"], "backward": ["--overwrite"],
             "deferred": ["--call-graph", "fp,defer"], "threads": ["--threads", "-z"]}
    for name, options in kinds.items():
        with open(corpus / name if name == "piped" else os.devnull, "wb") as output:
            subprocess.run([perf(), "record", "-qN", "--no-bpf-event", "-e", "cpu-clock:u", "-F500",
                            *options, "-o", "-" if name == "piped" else corpus / name,
                            "--", *SCRIPT], cwd=work, stdout=output, check=True)
    # The target takes a folder as its files, with four bars between them.
    files = [path.read_bytes() for path in sorted((corpus / "threads").iterdir())]
    shutil.rmtree(corpus / "threads")
    (corpus / "threads").write_bytes(b"||||".join(files))
    seed_made_up_perf_data(corpus)


def seed_probe_sites(work, corpus):
    for flag in "-pie", "-no-pie":
        build(corpus / flag[1:], "spans/shapes", flag, PROGRAMS / "spans/library.c")


def seed_binary(work, corpus):
    small = ["-O2", "-shared", "-nostdlib", "-fuse-ld=lld", "-Wl,-N"]
    # Without the folders' names in them, the seeds and so the pass are the same everywhere.
    placeless = [f"-ffile-prefix-map={folder}=/src" for folder in (ROOT, work)]
    run("gcc", *small, "-o", corpus / "go", PROGRAMS / "go_table.s")
    for name, flags in {"plain": "-g", "packed": "-gdwarf-4 -gz"}.items():
        run("g++", *small, *placeless, "-fPIC", *flags.split(), "-o", corpus / name,
            PROGRAMS / "scopes.cc", cwd=work)
    run("objcopy", "--compress-debug-sections=zstd", corpus / "plain", corpus / "zstd")
    # These are their own packages of split DWARF.
    for version in "45":
        run("clang++", "-O2", "-fPIC", *placeless, f"-gdwarf-{version}", "-gsplit-dwarf", "-c",
            PROGRAMS / "scopes.cc", cwd=work)
        run("llvm-dwp", "-o", "package", "scopes.dwo", cwd=work)
        run("gcc", *small, "-o", corpus / version, "scopes.o", cwd=work)
        for name in re.findall(r"\.debug_\S+", run("objdump", "-h", work / "package")):
            run("objcopy", f"--dump-section={name}=part", "package", "unused", cwd=work)
            run("objcopy", f"--add-section={name}=part", corpus / version, cwd=work)


def seed_jit_files(work, corpus):
    """The target splits an input at its first run of four bars, into two versions of the file."""
    program = build(work / "generator", "generator")
    pid = int(run(program, *"dump load=0:first load=1:second move=1:2".split(), cwd=work))
    dump = (work / f"jit-{pid}.dump").read_bytes()
    (corpus / "dump").write_bytes(dump[:100] + b"||||" + dump)
    (corpus / "map").write_text("1000 40 JS:*f /a b.js:1:300\n1020 8 Eval:~ :2\n||||"
                                "0x1000 0x10 int a.B$$Lambda$1/0x2.c(long)\n1010 400 d")


def seed_jvm_memory(work, corpus):
    (corpus / "unchanged").write_bytes(bytes(3))


@pytest.mark.parametrize("target, seed", [("jit_files", seed_jit_files),
                                          ("jvm_memory", seed_jvm_memory),
                                          ("binary", seed_binary),
                                          ("python", seed_python),
                                          ("probe_sites", seed_probe_sites),
                                          ("recording", seed_recording),
                                          ("perf_data", seed_perf_data)])
def test_no_finding(tmp_path, target, seed):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    shutil.copy(WORKLOADS / "play", tmp_path)
    seed(tmp_path, corpus)
    seconds = os.environ.get("FUZZ_SECONDS")
    done = subprocess.run([ROOT / "build/tests/fuzz" / target, "-seed=1", "-timeout=20",
                           f"-max_total_time={seconds}" if seconds else "-runs=2000",
                           "-max_len=32768", corpus],
                          cwd=tmp_path, capture_output=True, text=True, errors="replace",
                          env=os.environ | NO_DEBUG_FILES)
    assert done.returncode == 0, done.stderr[-6000:]
    print(*done.stderr.splitlines()[-2:], sep="\n")
    assert "DONE" in done.stderr and "named 0 frames" not in done.stderr
