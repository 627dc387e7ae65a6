# SPDX-License-Identifier: GPL-2.0-only
"""The harness itself: if it lost a status or a warning, every other guest test would pass."""

import subprocess
from pathlib import Path

import pytest

from harness import CHECKOUT, CommandFailed, Guest, GuestLost, KernelWarning
from harness.kernel_log import first_warning
from harness.stream import Answer


def run_command(*args):
    return subprocess.run([CHECKOUT / "tests/vm/run", "--no-module", "--cpus", "1", *args],
                          capture_output=True, text=True, timeout=900)


def test_command_line_passes_on_status_output_and_files(tmp_path):
    done = run_command("--share", tmp_path, "--", "sh", "-c",
                       'printf "a  b"; echo c >/dev/stderr; pwd >"$WPLAT_SHARE/cwd"; exit 7')
    assert (done.returncode, done.stdout) == (7, "a  b"), done.stderr
    assert done.stderr.splitlines()[-1] == "c"
    assert Path((tmp_path / "cwd").read_text().strip()) == CHECKOUT


def test_guest_reports_results_warnings_and_death():
    with Guest(cpus=2, module=False) as guest:
        assert guest.run("echo a; echo b >&2; exit 3", check=False) == (3, "a\n", "b\n")
        with pytest.raises(CommandFailed, match="Read-only"):
            guest.run("touch README.new")
        clocksource = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
        assert guest.run(f"cat {clocksource}").stdout.startswith(("tsc", "kvm-clock"))

        guest.run("echo harmless >/dev/kmsg")
        assert guest.kernel_log().endswith("] harmless\n")
        assert guest.kernel_log() == ""
        with pytest.raises(KernelWarning, match="] WARNING: planted"):
            guest.run("echo 'WARNING: planted' >/dev/kmsg", check=False)

        with pytest.raises(GuestLost, match="Kernel panic"):
            guest.run("echo c >/proc/sysrq-trigger")
        assert not guest.alive


@pytest.mark.parametrize("line, is_warning", [
    ("BUG: KASAN: slab-use-after-free in wplat_probe+0x1c/0x90 [wplat]", True),
    ("kernel BUG at lib/list_debug.c:29!", True),
    ("UBSAN: shift-out-of-bounds in kmod/ring.c:10:2", True),
    ("WARNING: possible circular locking dependency detected", True),
    ("rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:", True),
    ("INFO: task wplat:93 blocked for more than 120 seconds.", True),
    ("kmemleak: 2 new suspected memory leaks (see /sys/kernel/debug/kmemleak)", True),
    ("wplat: loading out-of-tree module taints kernel.", False),
    ("wplat: module verification failed: signature and/or required key missing", False),
    ("FAULT_INJECTION: forcing a failure.", False),
])
def test_kernel_messages_are_told_apart(line, is_warning):
    assert first_warning(f"before\n{line}\n") == (f"{line}\n" if is_warning else None)


def test_answer_ends_wherever_the_stream_is_cut():
    stream = b"a@b @do@done-1 42\nnext"
    for cut in range(len(stream) - len("\nnext") + 1):
        answer = Answer(b"@done-1")
        answer.feed(stream[:cut])
        answer.feed(stream[cut:])
        assert (answer.text, answer.status, answer.rest) == ("a@b @do", 42, b"next")
