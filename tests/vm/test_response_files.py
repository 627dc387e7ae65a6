# SPDX-License-Identifier: GPL-2.0-only
"""A compiler's response files go into the recording, if its user could have read them."""

import pytest

from support import records_of

pytestmark = pytest.mark.parametrize("engine", ["module", "perf"])
# A shell that passes for a compiler, and lasts until the recorder has surely seen it.
COMPILER = """./cc -c 'sleep 1.5; :'"""


def test_root_reads_only_those_of_the_programs_user(lab, engine):
    lab.run(f"""
        cp "$(type -P dash)" cc
        echo -DOWN_WORD >own; chown 1000 own
        echo -DPRIVATE_WORD >private; chmod 600 private
        wplat record --engine {engine} -F 10 -e cpu-clock:u -- \\
            setpriv --reuid 1000 --regid 1000 --clear-groups {COMPILER} @own @private
    """)
    lab.report(engine=engine)
    assert b"\0-DOWN_WORD\0@private\0" in records_of(lab.folder / "wplat.data")


@pytest.mark.not_on("6.1", "debug")
def test_a_hung_server_is_not_asked_for_one(lab, engine):
    lab.run(f"""
        cp "$(type -P dash)" cc
        mkdir served mnt
        echo -DREMOTE >served/remote; echo -DLOCAL >local
        fuse_server served mnt &
        server=$!
        trap 'kill -KILL $server; umount -l mnt' EXIT
        until [ -e mnt/remote ]; do sleep 0.05; done
        kill -USR1 $server
        wplat record --engine {engine} -F 10 -e cpu-clock:u -- \\
            {COMPILER} @mnt/remote @local -o mnt/out
    """)
    assert not lab.report(engine=engine)["losses"].get("file_uses")
    assert b"\0@mnt/remote\0-DLOCAL\0" in records_of(lab.folder / "wplat.data")
