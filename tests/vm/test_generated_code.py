# SPDX-License-Identifier: GPL-2.0-only
"""The module's forks and exits come in another ring than the mappings that lead to JIT names."""

from stacks import MAIN, Recording, build


def test_forked_children_have_their_parents_names(lab):
    generator = build(lab.folder / "generator", "generator")
    lab.run(f"""
        trap 'rm -f /tmp/perf-*.map' EXIT
        cp {generator} .
        record -g -e cpu-clock:u -- sh -ec '
            ./generator list=0:mapped fork run=0 run=0
            ./generator dump load=0:dumped fork run=0 run=0'
    """)
    stacks = Recording(lab.folder / "wplat.data", "module").stacks("--dsos", "[jit]")
    assert stacks.of(f"{MAIN};(take;)?run;(mapped|dumped)") > 0.9
    assert stacks.under("mapped") and stacks.under("dumped")
