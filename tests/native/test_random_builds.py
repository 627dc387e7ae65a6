# SPDX-License-Identifier: GPL-2.0-only
"""A recording with one or two slots predicts a run with sixteen, under real make and ninja."""

from random_builds import prediction_errors


def test_sixteen_jobs_from_one_or_two(tmp_path):
    errors = prediction_errors(tmp_path, [("make", 1), ("make", 2), ("ninja", 3), ("ninja", 4)])
    assert len(errors) == 8 and max(map(abs, errors.values())) <= 10, errors
