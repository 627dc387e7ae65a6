# SPDX-License-Identifier: GPL-2.0-only
"""record --retain on a whole machine: a step of the clock, pressure and kill -9."""

import tarfile

import pytest

from segment_files import balanced, copies, info, segments
from support import SECOND, totals

_FUNCTIONS = """
await() { until eval "$1"; do kill -0 $recorder; sleep 0.2; done; }
retain() {
    wplat record --engine module -F 99 -o "$@" 2>>said &
    recorder=$!
    await "compgen -G '$1/*.wplat' >/dev/null"
}
"""


def run(lab, script):
    """Returns the folder of files that the script leaves in out.tar, and what wplat said."""
    lab.run(_FUNCTIONS + script)
    with tarfile.open(lab.folder / "out.tar") as archive:
        archive.extractall(lab.folder)
    return lab.folder, (lab.folder / "said").read_text()


def test_a_clock_step_a_pressure_and_a_kill(lab):
    """The last two seconds are busy, since only then does the guest's clock ignore the host."""
    out, said = run(lab, """
        cgroups calm crowded
        retain folder --cgroup calm --cgroup crowded --retain 1h \
            --save-pressure-over cpu=50% --save-after 0
        play cgroup=calm sleep=1000 &
        date -s '+10 days' >/dev/null
        trap "date -s '-10 days' >/dev/null" EXIT
        await '[ $(ls folder | wc -l) = 2 ]'
        play cgroup=crowded pin=1 spin=one:1000 & one=$!
        play cgroup=crowded pin=1 spin=other:1000 &
        await 'grep -q saved said'
        kill $one $!
        play cgroup=calm pin=2 spin=last:0.05 >/dev/null
        play pin=2 spin=filler:2 >/dev/null
        kill -9 $recorder; wait $recorder || true
        tar -cf out.tar folder""")
    files = segments(out / "folder")
    before, after = (info(path) for path in files[:2])
    step = int(after["clock-zero"]) - int(before["clock-zero"])
    # date takes a while between reading the clock and setting it.
    assert step == pytest.approx(10 * 86400 * SECOND, abs=5 * SECOND)
    assert (before["segment"], after["segment"]) == ("0", "1")
    (copy,) = copies(out / "folder", "pressure")
    assert (copy / "cause").read_text().startswith("the cpu pressure of the cgroup crowded was")
    assert segments(copy)[0].name == files[0].name
    scopes = [scope for path in files for scope in balanced(path, "module")]
    assert sum(totals(scope)["last"] for scope in scopes) > 0.04 * SECOND
