# SPDX-License-Identifier: GPL-2.0-only
"""The life of an installation on a Debian guest. Each test starts where the one before ended."""

import re

import pytest

from machine import ALICE, INSTALL, UNFIT_KERNELS, VERSION, from_the_manual
from stacks import run
from support import ROOT

LOCAL = "env PATH=/usr/local/bin"


@pytest.fixture(scope="module")
def machine(new_machine):
    made = new_machine()
    made.prepare(*made.debs, "6.1", "6.12")
    return made


@pytest.fixture(scope="module", autouse=True)
def traces_at_first(machine):
    return machine.traces()


def test_lintian(machine):
    run("lintian", "--fail-on=error,warning", *machine.debs)


def test_install_and_record(machine):
    machine.run(f"{INSTALL} {machine.share}/*.deb")
    machine.assert_healthy()
    assert not machine.is_loaded()
    machine.assert_records()
    assert machine.loaded_version() == VERSION
    # Without -l, man would keep a formatted copy.
    assert "--cgroup" in machine.run("man -l $(man -w wplat record)").stdout


def test_a_lab_user_records_without_sudo(machine):
    machine.run("useradd alice; useradd bob; mkdir -p /etc/{sysctl,modules-load}.d")
    engine, found = machine.doctor(ALICE)
    assert engine == "none" and {"rights-missing", "perf-paranoid"} <= set(found)

    machine.run(from_the_manual("## Recording without sudo"))
    machine.assert_healthy(ALICE)
    machine.assert_records(ALICE)
    done = machine.run(f"""
        {ALICE} wplat record --engine module -a -o all -- grep CapEff /proc/self/status
        {ALICE} wplat report -i all -s dso,sym --percent-limit 1 >&2
        {ALICE.replace("alice", "bob")} sh -c /usr/bin/wplat || echo $?""")
    assert done.stdout.split() == ["CapEff:", "0" * 16, "126"]
    assert re.search(r"\[kernel\] +[a-z_]+", done.stderr)


@pytest.mark.parametrize("release, edit", UNFIT_KERNELS)
def test_an_unfit_kernel_is_skipped(machine, release, edit):
    machine.assert_skips(release, edit, status=77)


def test_a_second_kernel(machine):
    machine.run(f"{INSTALL} {machine.debian.upgrade}/*.deb")
    assert "has the module too" in machine.doctor()[1]["upgrade"]["text"]
    machine.boot("6.12")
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


def test_a_purge_leaves_nothing(machine, traces_at_first):
    machine.run("""apt-get purge --yes wplat wplat-dkms
                   rm /etc/sysctl.d/60-wplat.conf /etc/modules-load.d/wplat.conf""")
    assert machine.traces() == traces_at_first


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


def test_uninstall_leaves_nothing(machine, traces_at_first):
    machine.run(f"make -C {machine.share}/moved uninstall dkms-uninstall")
    assert machine.traces() == traces_at_first
