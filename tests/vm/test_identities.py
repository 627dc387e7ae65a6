# SPDX-License-Identifier: GPL-2.0-only
"""Process ids that come round again, and cgroup names that look like lists."""

import pytest

from cgroup_ids import ENABLE_CGROUP_IDS
from support import near, totals

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_a_newcomer_under_a_used_id_is_itself(lab, engine):
    """The first process ends inside the cgroup, and the second leaves it before it ends."""
    lab.run(f"""
        {ENABLE_CGROUP_IDS}
        cgroups reuse
        for name in first second third; do cp "$(command -v play)" $name; done
        ENGINE={engine} start wplat.data --cgroup reuse -F 100
        free=$(echo $BASHPID)
        as_one() {{ echo $((free - 1)) >/proc/sys/kernel/ns_last_pid; "$@" >>played & wait $!; }}
        as_one sh -c "echo 0 >$CG/reuse/cgroup.procs; exec ./first pin=1 spin=first:0.3 sleep=1.2"
        as_one ./second pin=1 sleep=0.2 cgroup=reuse spin=second:1.5 cgroup=. spin=out:0.1
        sleep 1.1
        as_one ./third pin=1 sleep=0.2 cgroup=reuse spin=third:1.5
        finish
        rm first second third
    """)
    assert len({span.pid for span in lab.played}) == 1
    rows = lab.scope("-s", "comm,step", engine=engine)["rows"]
    for name in ("first", "second", "third"):
        (row,) = (row for row in rows if row["comm"] == name)
        assert row["step"].split()[0] == name
        assert row["wall_ns"] == near(lab.played.wall(name), 0.1)


def test_a_comma_may_be_part_of_a_name(lab):
    done = lab.run(r"""
        cgroups a,b c x y x,y
        record -q -o plain --cgroup a,b -- play pin=1 cgroup=a,b spin=inside:0.1 >played
        record -q -o mixed --cgroup "c, $CG/a,b" -d 0.1
        record -q -o escaped --cgroup 'x\,y' -d 0.1
        record -q -o both --cgroup x,y -d 0.1
        [ ! -e "$CG/a" ]
    """)
    scope = lab.scopes(file="plain")["a,b"]
    assert totals(scope)["inside"] == near(lab.played.wall("inside"), 0.1)
    assert [list(lab.scopes(file=name)) for name in ("mixed", "escaped", "both")] == [
        ["c", "a,b"], ["x,y"], ["x", "y"]]
    assert done.stderr.count("is taken as a list") == 1
