# SPDX-License-Identifier: GPL-2.0-only
"""A recording with one or two slots predicts a run with sixteen, under real make and ninja."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from random_builds import random_jobs, write_build
from support import near, report, wplat

SEEDS = range(1, 5)


def record(folder, driver, seed, slots):
    folder = folder / f"{seed}-{slots}"
    folder.mkdir()
    write_build(folder, random_jobs(seed, 24, 1.0))
    wplat("record", "--engine", "perf", "--", driver, f"-j{slots}", cwd=folder)
    return folder / "wplat.data"


@pytest.mark.parametrize("driver", ["make", "ninja"])
def test_sixteen_jobs_from_one_or_two(tmp_path, driver):
    with ThreadPoolExecutor(3 * len(SEEDS)) as pool:
        runs = {(seed, slots): pool.submit(record, tmp_path, driver, seed, slots)
                for slots in (1, 2, 16) for seed in SEEDS}
    for seed in SEEDS:
        real = report(runs[seed, 16].result(), engine="perf")["scopes"][0]["elapsed_ns"]
        for slots in 1, 2:
            done = wplat("predict", "--json", "--jobs", "16", "-i", runs[seed, slots].result())
            (prediction,) = json.loads(done.stdout)["scopes"][0]["predictions"]
            assert prediction["elapsed_ns"] == near(real, 0.1), (seed, slots)
            assert not prediction["range_only"]
