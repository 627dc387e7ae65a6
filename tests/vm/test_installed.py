# SPDX-License-Identifier: GPL-2.0-only
"""An installed module: its loading on first use, and what doctor says of a live one."""

import json

from module_client import module_of_abi_99
from support import totals

NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
# The guest's root is read-only, so `installed COMMAND...` runs in a root that has /lib/modules.
INSTALL = """
modules=root/lib/modules/$(uname -r)
mkdir -p $modules root/{usr,proc,sys,dev,tmp}
cp $WPLAT_KO $modules; cp $(command -v wplat) root
touch $modules/modules.{order,builtin,builtin.modinfo}
depmod -b root
ln -s /usr/{bin,sbin,lib64} /usr/lib/*-linux-gnu root; mv root/*-linux-gnu root/lib
installed() {
    unshare -m sh -ec 'for name in usr proc sys dev tmp; do mount --rbind /$name root/$name; done
        exec unshare --root=root --wd=$PWD "$@"' - "$@"
}
"""


def examination(lab, file):
    whole = json.loads((lab.folder / file).read_text())
    return whole["engine"], {finding.get("problem"): finding for finding in whole["findings"]}


def test_root_loads_the_module_by_recording_and_doctor_does_not(lab):
    done = lab.run(INSTALL + f"""
        trap '[ -d /sys/module/wplat ] || insmod $WPLAT_KO' EXIT
        rmmod wplat
        installed sh -ec '
            /wplat doctor --json >doctor
            {NOBODY} /wplat record --engine module -- true || echo $?
            test ! -d /sys/module/wplat
            /wplat record --engine module -- sleep 0.1'
    """)
    assert done.stdout == "1\n"
    assert "installed, but not loaded" in done.stderr and "sudo modprobe wplat" in done.stderr
    assert examination(lab, "doctor")[0] == "module"
    assert "sleep" in totals(lab.scope())


def test_doctor_on_a_loaded_module(lab):
    other = module_of_abi_99(lab.guest)
    done = lab.run(f"""
        wplat doctor --json >healthy
        unshare -m sh -c 'mount -t tmpfs none /dev; mount -t tmpfs none /sys/fs/cgroup
            wplat doctor --json' >contained || echo $?
        trap 'rmmod wplat; insmod $WPLAT_KO' EXIT
        rmmod wplat; insmod {other}
        wplat doctor --json >other || echo $?
    """)
    assert done.stdout.split() == ["1", "1"]
    engine, found = examination(lab, "healthy")
    assert engine == "module" and "cgroup2-missing" not in found

    engine, found = examination(lab, "contained")
    assert engine == "perf"
    assert "--device /dev/wplat" in found["module-refuses"]["fix"]
    assert "mount -t cgroup2" in found["cgroup2-missing"]["fix"]

    engine, found = examination(lab, "other")
    assert engine == "perf"
    assert "speaks ABI 99" in found["module-unreachable"]["text"]
    assert "rmmod wplat" in found["module-unreachable"]["fix"]
