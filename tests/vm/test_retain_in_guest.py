# SPDX-License-Identifier: GPL-2.0-only
"""record --retain on a whole machine: a full disk, a step of the clock, kill -9, and a soak."""

import re
import tarfile
from statistics import median

import pytest

from segment_files import balanced, copies, info, segments
from stacks import build
from support import SECOND, totals

pytestmark = pytest.mark.slow
_FUNCTIONS = """
await() { until eval "$1"; do kill -0 $recorder; sleep 0.2; done; }
retain() {
    env $variables wplat record --engine module -F 99 -o "$@" 2>>said &
    recorder=$!
    await "compgen -G '$1/*.wplat' >/dev/null"
}
stop() { kill $recorder; wait $recorder; }
"""


def run(lab, script):
    """Returns the folder of files that the script leaves in out.tar, and what wplat said."""
    lab.run(_FUNCTIONS + script)
    with tarfile.open(lab.folder / "out.tar") as archive:
        archive.extractall(lab.folder)
    return lab.folder, (lab.folder / "said").read_text()


def test_a_clock_step_a_pressure_and_a_kill(lab):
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
        sleep 2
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


def test_a_full_disk_costs_the_oldest_half_and_then_a_pause(lab):
    """Links to the segments play a writer that takes each block as soon as it is free."""
    out, said = run(lab, """
        mkdir disk; mount -t tmpfs -o size=1M none disk; trap 'umount -l disk' EXIT
        cgroups quiet
        retain disk/folder --cgroup quiet --retain 8s
        await '[ $(ls disk/folder | wc -l) -ge 6 ]'
        kill -STOP $recorder
        ls disk/folder >before; cp -rl disk/folder disk/links
        cat /dev/zero >disk/filler 2>/dev/null || true
        kill -CONT $recorder
        await 'grep -q paused said'
        ls disk/folder >paused
        sleep 1.5
        rm disk/filler
        await 'grep -q resumed said'
        play cgroup=quiet pin=1 spin=after:0.05 >/dev/null
        stop
        tar -cf out.tar -C disk folder""")
    assert [len(re.findall(text, said)) for text in (
        "losing its oldest part", "paused: .*No space left", "resumed")] == [1, 1, 1]
    before, paused = ((out / name).read_text().split() for name in ("before", "paused"))
    assert before[0] not in paused and len(paused) >= len(before) // 2
    files = segments(out / "folder")
    scopes = [balanced(path, "module")[0] for path in files]
    assert sum(totals(scope)["after"] for scope in scopes) > 0.04 * SECOND
    # A missing number tells a reader of the gap.
    numbers = [int(info(path)["segment"]) for path in files]
    assert numbers == sorted(numbers) and numbers[-1] - numbers[0] >= len(numbers)


BOUND = 96 << 10
NR_SEGMENTS, NR_PROCESSES = 120, 2000


@pytest.mark.matrix
@pytest.mark.only_on("7.3")
def test_a_soak_keeps_disk_and_memory_level(lab):
    """Sizes are read from the newest to the oldest, so their sum is never more than was there."""
    logger = build(lab.folder / "memory_log.so", "memory_log", "-shared", "-fPIC")
    out, said = run(lab, f"""
        cgroups a b; mkdir all
        variables="LD_PRELOAD={logger} GLIBC_TUNABLES=glibc.malloc.tcache_count=0"
        retain folder -a --per cgroup --retain 4s,{BOUND >> 10}K
        forks() {{ sed -n 's/^processes //p' /proc/stat; }}
        first=$(forks) kept=()
        taskset -c 1-3 churn 1 2 $CG/a $CG/b &
        until ((${{#kept[@]}} >= {NR_SEGMENTS} && $(forks) - first > {NR_PROCESSES})); do
            sleep 1
            ln -f folder/*.wplat all 2>/dev/null || true
            kept=(all/*)
            echo $(stat -c %s $(ls -r folder/*.wplat 2>/dev/null) 2>/dev/null) >>sizes
        done
        stop
        tar -cf out.tar all""")
    assert max(sum(map(int, line.split()))
               for line in (out / "sizes").read_text().splitlines()) <= BOUND
    heap, resident = zip(*(map(int, line.split())
                           for line in (out / "memory").read_text().splitlines()))
    third = len(heap) // 3
    # Batches and writers come and go, so single readings differ by more than a leak would add.
    assert median(heap[-third:]) <= median(heap[-2 * third:-third]) + 256, heap
    assert max(resident) < 2 * min(resident[third:]), resident
    files = segments(out / "all")
    assert len(files) >= NR_SEGMENTS and "paused" not in said
    for path in files:
        balanced(path, "module")
