# SPDX-License-Identifier: GPL-2.0-only
"""Python on the perf engine, in what takes root: attaching, containers and sampled waits."""

import pytest

from collections import Counter

import python_checks as checks
from stacks import Recording

pytestmark = pytest.mark.slow
SCENES = checks.SCRIPTS / "scenes.py"


def test_the_threads_of_a_running_python_in_a_container(lab):
    lab.run(f"""mkdir box; taskset -c 1 unshare -mpf --kill-child sh -ec '
        mount -t tmpfs none box; cp /usr/bin/python3 box/app
        PYTHONHOME=/usr exec box/app -S {SCENES} serving' &
        until [ -e ready ]; do sleep 0.05; done
        ENGINE=perf record -q -F 250 -d 1.5 -p $!
        record -q --off-cpu -F 50 -d 0.5 -o module.data -p $!
        kill -9 $!""")
    assert Recording(lab.folder / "wplat.data").names().of(r"serve \(up.py\)") > 0.5
    asleep = checks.samples(Recording(lab.folder / "module.data"), "--weight", "off-cpu")
    assert ["Condition.wait", "Event.wait", "forever", "serving", "<module>"] in (
        [name for name, _ in frames] for frames in asleep)


def test_short_sleeps_have_their_functions(lab):
    lab.run(f"ENGINE=perf record -q --off-cpu -F 50 -- /usr/bin/python3 -IS {SCENES} sleeps")
    waits = Counter(frames[0][0] for frames in
                    checks.samples(Recording(lab.folder / "wplat.data"), "--weight", "off-cpu"))
    assert waits["nap"] >= 9 and waits["doze"]
