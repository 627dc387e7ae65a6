# SPDX-License-Identifier: GPL-2.0-only
"""Root does not write to what another user has left in a sticky folder."""


def test_every_output_gets_the_kernels_checks(lab):
    done = lab.run("""
        for kind in symlinks fifos regular; do
            setting=/proc/sys/fs/protected_$kind
            echo "echo $(<$setting) >$setting" >>undo
            echo 1 >$setting
        done
        trap '. ./undo' EXIT
        record -q -o kept -- true
        mkdir -m 1777 sticky
        echo precious >victim
        setpriv --reuid 1000 sh -c 'cd sticky; ln -s ../victim link; ln -s ../absent dangling
            mkfifo fifo; echo theirs >file'
        ln -s mine own
        echo old >mine
        wplat export --format folded -i kept -o own
        for name in link dangling fifo file; do
            for verb in "export --format folded -i kept -o" "diff kept kept --svg" \
                    "stat -d 0.1 -o"; do
                timeout 20 wplat $verb sticky/$name >/dev/null 2>errors && echo "wrote $name"
                grep -c 'sticky/.*Permission denied' errors
            done
        done
        for name in link fifo; do
            timeout 20 wplat record -o sticky/$name -- true 2>errors && echo "wrote $name"
            grep -c 'sticky/.*Permission denied' errors
        done
        cat victim sticky/file
        [ -L own ] && [ -L sticky/link ] && [ ! -e absent ]
    """)
    assert done.stdout.split() == ["1"] * 14 + ["precious", "theirs"]
    assert "true;" in (lab.folder / "mine").read_text()
