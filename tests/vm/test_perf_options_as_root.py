# SPDX-License-Identifier: GPL-2.0-only
"""The options of `perf record` that look beyond a command: wplat finds what perf finds."""

import pytest

from perf_options import Case, Option, build_program, check

CLOCK = "cpu-clock/freq=200/"
CASES = [Case(old, [Option(text)]) for old, text in [
    (False, f"-a -e {CLOCK},{CLOCK} -G /,/ --all-cgroups --threads"),
    (False, f"-a -e {CLOCK},sched:sched_switch,irq:softirq_entry --switch-events -z"),
    (True, f"-e raw_syscalls:sys_enter -c 20 --filter 'id > 1' -e {CLOCK} -r 1 -o -"),
    (False, f"-C 0,1 -e {CLOCK} -e sched:sched_waking --filter 'pid > 1' --exclude-perf -g"),
]]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_samples_and_shares_are_perfs(lab, tmp_path, case):
    build_program(lab.folder)
    lab.run(f"""
        cd {lab.folder}
        {case.script(f"{lab.inside}/out")}
        cp -r {lab.inside}/out .
    """)
    assert check(case, lab.folder / "out/perf.data", tmp_path, with_kernel_names=False) > 0
