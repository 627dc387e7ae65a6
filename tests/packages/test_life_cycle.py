# SPDX-License-Identifier: GPL-2.0-only
"""The life of an installation on a Debian guest. Each test starts where the one before ended."""

import json
import os
import re
import shutil
from contextlib import ExitStack

import pytest

import debian_disk
import host_builds
from harness import Guest
from stacks import run
from support import ROOT, WORKLOADS, Played, near, report, totals

VERSION = re.search(r'VERSION "(.*)"', (ROOT / "include/wplat/version.h").read_text())[1]
DEBS = [ROOT / f"build/wplat_{VERSION}_amd64.deb", ROOT / f"build/wplat-dkms_{VERSION}_all.deb"]
INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get install --yes"
ALICE = "setpriv --reuid=alice --regid=alice --init-groups"
LOCAL = "env PATH=/usr/local/bin"
TRACES = """
    find / -xdev -iname '*wplat*' | sort
    grep -ls wplat /lib/modules/*/modules.* /var/lib/dpkg/{status,statoverride} /proc/modules
    dkms status"""
# depmod runs at most steps and reads every module. The guest boots with the harness's own drivers.
LIGHTEN = """
    find /lib/modules -name '*.ko' -delete
    printf 'path-%s\\n' 'exclude=/lib/modules/*.ko*' 'include=*/cifs.ko*' >/etc/dpkg/dpkg.cfg.d/zz
    mkdir -p /etc/tiny-initramfs
    echo AUTO_MODULES=no >>/etc/tiny-initramfs/tiny-initramfs.conf"""


class Machine(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.debian = debian_disk.fetch()
        self.disk, self.share = folder / "disk", folder / "share"
        run("cp", "--sparse=always", self.debian.image, self.disk)
        self.guest = None

    def boot(self, which):
        if self.guest:
            self.run("sync")
            self.close()
        self.guest = self.enter_context(Guest(
            self.debian.kernel(which), cpus=2, append="norandmaps mitigations=off init_on_alloc=0",
            share=self.share, module=False,
            qemu_args=["-drive", f"file={self.disk},format=raw,if=virtio,cache=unsafe"]))
        self.run(f"""cp {WORKLOADS}/play /tmp
                     cmp /boot/vmlinuz-$(uname -r) {self.debian.kernel(which).image}""")

    def run(self, script):
        return self.guest.run(f"set -e; cd /tmp\n{script}", timeout=3600, echo=True)

    def doctor(self, prefix=""):
        whole = json.loads(self.run(f"{prefix} wplat doctor --json || true").stdout)
        return whole["engine"], {finding.get("problem", finding["check"]): finding
                                 for finding in whole["findings"]}

    def assert_healthy(self, prefix=""):
        engine, found = self.doctor(prefix)
        assert engine == "module"
        assert {finding["severity"] for finding in found.values()} == {"ok"}, found

    def assert_records(self, prefix=""):
        """With no option and no insmod, the module gives the known answer. CPU 1 is play's."""
        done = self.run(f"""
            rm -f recorded*; sync; taskset -pc 0 $$ >/dev/null
            {prefix} wplat record -g -F 100 -o recorded -- ./play pin=1 solo=serial:2 sleep=1
            {prefix} wplat report -i recorded -s sym --percent-limit 5 >&2
            mv recorded {self.share}""")
        (scope,) = report(self.share / "recorded", engine="module")["scopes"]
        assert totals(scope)["serial"] == near(Played(done.stdout).wall("serial"), 0.05)
        assert "serial_work" in done.stderr and "lack function names" not in done.stderr

    def is_loaded(self):
        return "wplat" in self.run("cat /proc/modules").stdout


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with Machine(tmp_path_factory.mktemp("machine")) as made:
        made.boot("first")
        made.run(LIGHTEN)
        if not made.guest.kvm and os.environ.get("WPLAT_COMPILE") != "guest":
            built = made.share / "built"
            host_builds.build(DEBS[1], VERSION, built, tmp_path_factory.mktemp("dkms"))
            made.run(f"echo '{host_builds.OVERRIDE.format(folder=built)}' >/etc/dkms/wplat.conf")
        made.traces_at_first = made.run(f"set +e; {TRACES}").stdout
        for deb in DEBS:
            shutil.copy(deb, made.share)
        yield made


def test_lintian():
    run("lintian", "--fail-on=error,warning", *DEBS)


def test_install_and_record(machine):
    machine.run(f"{INSTALL} {machine.share}/*.deb")
    machine.assert_healthy()
    assert not machine.is_loaded()
    machine.assert_records()
    assert machine.run("cat /sys/module/wplat/version").stdout == f"{VERSION}\n"
    # Without -l, man would keep a formatted copy.
    assert "--cgroup" in machine.run("man -l $(man -w wplat record)").stdout


def test_a_lab_user_records_without_sudo(machine):
    machine.run("useradd alice; useradd bob; mkdir -p /etc/{sysctl,modules-load}.d")
    engine, found = machine.doctor(ALICE)
    assert engine == "none" and {"rights-missing", "perf-paranoid"} <= set(found)

    manual = (ROOT / "docs/install.md").read_text()
    machine.run("""sudo() { "$@"; }
                   sysctl() { echo "${1#*=}" >/proc/sys/$(tr . / <<<"${1%=*}"); }\n"""
                + re.search(r"without sudo\n.*?```sh\n(.*?)```", manual, re.DOTALL)[1])
    machine.assert_healthy(ALICE)
    machine.assert_records(ALICE)
    done = machine.run(f"""
        {ALICE} wplat record --engine module -a -o all -- grep CapEff /proc/self/status
        {ALICE} wplat report -i all -s dso,sym --percent-limit 1 >&2
        {ALICE.replace("alice", "bob")} sh -c /usr/bin/wplat || echo $?""")
    assert done.stdout.split() == ["CapEff:", "0" * 16, "126"]
    assert re.search(r"\[kernel\] +[a-z_]+", done.stderr)


@pytest.mark.parametrize("release, edit", [("5.10.0-1-amd64", ""),
                                           ("6.6.0-1-amd64", "/^CONFIG_TRACEPOINTS=/d")])
def test_an_unfit_kernel_is_skipped(machine, release, edit):
    """The hook is the one that a kernel's package runs. These headers could build nothing."""
    done = machine.run(f"""
        mkdir -p /lib/modules/{release}/build/include
        sed '{edit}' /boot/config-$(uname -r) >/lib/modules/{release}/build/.config
        /etc/kernel/postinst.d/dkms {release}
        dkms build wplat/{VERSION} -k {release} || echo status $?
        rm -r /lib/modules/{release}""")
    assert f"running auto installation service for kernel {release}" in done.stdout
    assert "status 77" in done.stdout


def test_a_second_kernel(machine):
    machine.run(f"{INSTALL} {machine.debian.upgrade}/*.deb")
    assert "has the module too" in machine.doctor()[1]["upgrade"]["text"]
    machine.boot("second")
    assert machine.run("uname -r").stdout.startswith("6.12.")
    assert not machine.is_loaded()
    machine.assert_records()
    machine.assert_healthy()


def test_an_upgrade_swaps_the_module_and_keeps_the_rights(machine):
    identity = "stat -c %i /sys/module/wplat"
    before = machine.run(identity).stdout
    machine.run(f"dpkg -i {machine.share}/*.deb")
    assert machine.run(identity).stdout != before
    machine.run("echo 2 >/proc/sys/kernel/perf_event_paranoid")
    machine.assert_records(ALICE)


def test_a_purge_leaves_nothing(machine):
    machine.run("""apt-get purge --yes wplat wplat-dkms
                   rm /etc/sysctl.d/60-wplat.conf /etc/modules-load.d/wplat.conf""")
    assert machine.run(f"set +e; {TRACES}").stdout == machine.traces_at_first


def test_install_from_a_clone(machine):
    clone = machine.share / "clone"
    run("git", "clone", "--quiet", f"file://{ROOT}", clone)
    run("make", "-j2", "-C", clone, "tool", "CFLAGS=-O0")
    machine.run(f"make -C {clone} install dkms-install")
    clone.rename(machine.share / "moved")
    assert machine.run("dkms status").stdout.count(": installed") == 2
    machine.assert_records(LOCAL)


def test_signatures_and_lockdown(machine):
    """Lockdown cannot be undone, so this comes late. cifs.ko has a key that the kernel knows."""
    machine.run("rmmod wplat; echo integrity >/sys/kernel/security/lockdown")
    engine, found = machine.doctor(LOCAL)
    assert engine == "perf"
    assert "mokutil --import /var/lib/dkms/mok.pub" in found["signature-not-enrolled"]["fix"]
    done = machine.run(f"test -s /var/lib/dkms/mok.pub; {LOCAL} wplat record -- /bin/true")
    assert "using the perf engine: the wplat module did not load" in done.stderr

    machine.run("""cp $(modinfo -n wplat) signed.xz; xz -dk signed.xz; objcopy signed unsigned
                   xz --check=crc32 <unsigned >$(modinfo -n wplat)""")
    assert "signature-missing" in machine.doctor(LOCAL)[1]
    machine.run("cp $(modinfo -n cifs) $(modinfo -n wplat)")
    assert "signed by" in machine.doctor(LOCAL)[1]["signature"]["text"]
    machine.run("cp signed.xz $(modinfo -n wplat)")
    machine.run("echo confidentiality >/sys/kernel/security/lockdown")
    assert machine.doctor(LOCAL)[1]["lockdown"]["severity"] == "failure"


def test_uninstall_leaves_nothing(machine):
    machine.run(f"make -C {machine.share}/moved uninstall dkms-uninstall")
    assert machine.run(f"set +e; {TRACES}").stdout == machine.traces_at_first
