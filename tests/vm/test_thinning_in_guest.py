# SPDX-License-Identifier: GPL-2.0-only
"""Thinning takes samples away, and changes no figure."""

import pytest

from support import near, totals


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_thinned_and_whole_recordings_of_one_run_agree(lab, engine):
    """The first thread has both phases in one account, so only its samples tell them apart."""
    lab.run(f"""
        ENGINE={engine}
        cgroups build
        stage job cgroup=build pin=1 hold solo=job:1 \\
            threads=2 [ pin=2 spin=job:3 ] spin=job:3 join
        start whole.data -a --cgroup build -e cpu-clock:u -F 200 --thin off
        start thin.data -a --cgroup build -e cpu-clock:u -F 200 --thin 1
        go job; wait $job
        finish
    """)
    whole, thin = (lab.scope("-s", "sym", file=name, engine=engine)
                   for name in ("whole.data", "thin.data"))
    assert thin["cpu_ns"] == near(whole["cpu_ns"], 0.001)
    for function, share in ("serial_work", 1), ("parallel_work", 1 / 3):
        for field in "wall_ns", "cpu_ns":
            assert totals(thin, "sym", field)[function] == near(
                totals(whole, "sym", field)[function])
        assert totals(thin, "sym", "samples")[function] == near(
            share * totals(whole, "sym", "samples")[function], 0.2)
