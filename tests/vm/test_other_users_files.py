# SPDX-License-Identifier: GPL-2.0-only
"""Root's recorder reads what its scope uses, and nothing that another user merely points it to."""

import pytest

from cgroup_ids import ENABLE_CGROUP_IDS
from stacks import Recording, build, run

pytestmark = pytest.mark.slow
USER = "setpriv --reuid 1000 --regid 1000 --clear-groups"


@pytest.mark.parametrize("engine", ["module", "perf"])
@pytest.mark.parametrize("target", ["--cgroup job", "--uid 1000"])
def test_a_process_that_has_already_gone_is_where_its_parent_is(lab, engine, target):
    """The recorder hears of both only when /proc no longer has them. Reading a program moves its
    access time."""
    lab.run(f"""
        cgroups job
        for name in insider outsider; do cp "$(type -P play)" $name; done
        mkfifo -m 666 parent.gate
        (echo $BASHPID >$CG/job/cgroup.procs; exec {USER} sh -c '
            touch ready; cat parent.gate; ./insider sleep=0; touch ran; exec sleep 600') &
        until [ -e ready ]; do sleep 0.05; done
        ENGINE={engine} start wplat.data {target} -F 1 -e cpu-clock:u
        kill -STOP $recorder
        ./outsider sleep=0
        go parent
        until [ -e ran ]; do sleep 0.05; done
        touch -a -d @0 insider outsider
        kill -CONT $recorder
        finish
        find insider outsider -newerat @0 >opened
    """)
    assert (lab.folder / "opened").read_text().split() == ["insider"]


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_a_process_of_which_nothing_is_known_is_an_outsider(lab, engine):
    """It forks before the recorder hears of forks, and has gone before the recorder reads /proc.
    A full FIFO holds the recorder between the two."""
    lab.run(f"""
        cgroups job
        cp "$(type -P play)" outsider
        mkfifo outsider.gate output
        exec 3<>output
        head -c 64K /dev/zero >&3
        (read -r <outsider.gate || exec ./outsider sleep=0) &
        outsider=$!
        ENGINE={engine} start output --cgroup job -F 1 -e cpu-clock:u
        until grep -q pipe_write /proc/$recorder/wchan; do kill -0 $recorder; sleep 0.05; done
        go outsider
        wait $outsider
        touch -a -d @0 outsider
        head -c 64K <&3 >/dev/null
        finish
        find outsider -newerat @0 >opened
    """)
    assert not (lab.folder / "opened").read_text()


@pytest.mark.parametrize("engine", ["module", "perf"])
def test_the_files_of_outsiders_are_left_alone(lab, engine):
    """The outsider that later joins the scope gets its names then."""
    lab.run(f"""
        {ENABLE_CGROUP_IDS}
        cgroups job
        for name in insider outsider; do cp "$(type -P play)" $name; done
        ENGINE={engine} start wplat.data --cgroup job -F 100 -e cpu-clock:u
        mkfifo outsider.gate
        ./outsider touch=ready gate=outsider.gate cgroup=job pin=1 solo=joined:0.2 touch=done \\
            sleep=600 &
        until [ -e ready ]; do sleep 0.05; done
        sleep 0.4
        # A descriptor may be closed while they are listed.
        find /proc/$recorder/fd -printf '%l\\n' >without || [ -s without ]
        (echo $BASHPID >$CG/job/cgroup.procs; exec ./insider sleep=600) &
        until ls -l /proc/$recorder/fd | grep -q memfd; do sleep 0.05; done
        go outsider
        until [ -e done ]; do sleep 0.05; done
        finish
    """)
    held = (lab.folder / "without").read_text()
    assert "wplat.data" in held and "memfd" not in held and "outsider" not in held
    assert Recording(lab.folder / "wplat.data", engine).names("comm,sym")["joined serial_work"]


def test_no_link_of_a_users_leads_to_a_jit_map_or_a_debug_file(lab):
    jit, named = build(lab.folder / "jit", "jit"), build(lab.folder / "named", "named", name="kept")
    run("objcopy", "--only-keep-debug", named, lab.folder / "named.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={named}.debug", named)
    lab.run(f"""
        saved=$(sysctl fs.protected_symlinks fs.protected_hardlinks)
        trap 'sysctl -q -p - <<<"$saved"; rm -f /tmp/perf-*.map' EXIT
        sysctl -q fs.protected_symlinks=0 fs.protected_hardlinks=0
        mkdir -m 700 private
        cp {jit} {named} .
        cp {named}.debug private
        for name in symbolic hard roots; do echo "7fff00000000 ffffffff $name" >$name; done
        chmod 600 hard
        mv symbolic private
        {USER} ln -s private/named.debug .
        cat >script <<'END'
            {USER} sh -c 'ln -s $PWD/private/symbolic /tmp/perf-$$.map; exec ./jit run'
            {USER} sh -c 'ln hard /tmp/perf-$$.map; exec ./jit run'
            sh -c 'ln -s $PWD/roots /tmp/perf-$$.map; exec ./jit run'
            {USER} ./named 200
END
        record -F 100 -e cpu-clock:u -- taskset -c 1 sh -e script 2>messages
    """)
    names = Recording(lab.folder / "wplat.data", "module").names()
    assert names.keys() & {"symbolic", "hard", "roots", "kept"} == {"roots"}
    assert lab.report()["losses"] == {"refused_files": 3}
    assert "another user's link" in (lab.folder / "messages").read_text()
