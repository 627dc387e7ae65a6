# SPDX-License-Identifier: GPL-2.0-only
"""Packages made on Debian 11, with DKMS 2.8 on Linux 5.10. Each test continues the last."""

import pytest

import debian_11_build
from debian_disk import DEBIAN_11
from harness.host import JOBS
from machine import EARLIER, INSTALL, UNFIT_KERNELS, VERSION, from_the_manual
from stacks import run


@pytest.fixture(scope="module")
def machine(new_machine):
    """Any warning of gcc 10's fails the build."""
    build = debian_11_build.make(JOBS, "WERROR=-Werror", "deb", "build/tests/workloads/play")
    made = new_machine(system=DEBIAN_11, build=build)
    made.prepare(*made.debs, "5.10")
    return made


@pytest.fixture(scope="module", autouse=True)
def traces_at_first(machine):
    return machine.traces()


def earlier_deb(machine, folder):
    """The module's package under a lower version."""
    run("dpkg-deb", "--raw-extract", machine.debs[1], folder)
    sources = (folder / f"usr/src/wplat-{VERSION}").rename(folder / f"usr/src/wplat-{EARLIER}")
    for path in [*folder.glob("DEBIAN/*"), sources / "dkms.conf",
                 sources / "include/wplat/version.h"]:
        path.write_text(path.read_text().replace(VERSION, EARLIER))
    (folder / "DEBIAN/md5sums").unlink()
    (machine.share / "earlier").mkdir()
    run("dpkg-deb", "--build", "-Znone", folder, machine.share / "earlier/dkms.deb")
    return machine.share / "earlier/dkms.deb"


def test_install(machine, tmp_path):
    assert machine.run("dkms --version").stdout.startswith("dkms:2.8")
    assert machine.run("uname -r").stdout.startswith("5.10.")
    machine.run(f"""{INSTALL} {earlier_deb(machine, tmp_path / "deb")}
                    modprobe wplat""")
    assert machine.loaded_version() == EARLIER


def test_upgrade_and_record(machine):
    machine.run(f"{INSTALL} {machine.share}/*.deb")
    assert machine.loaded_version() == VERSION
    (status,) = machine.run("dkms status").stdout.splitlines()
    assert status.startswith(f"wplat, {VERSION}, 5.10.") and status.endswith(": installed")
    machine.assert_healthy()
    machine.assert_records()


@pytest.mark.parametrize("release, edit", UNFIT_KERNELS)
def test_an_unfit_kernel_is_skipped(machine, release, edit):
    machine.assert_skips(release, edit, status=9)


def test_the_kernel_s_hook_builds_for_a_fit_one(machine):
    machine.run(f"""dkms unbuild wplat/{VERSION} -k $(uname -r)
                    ! modinfo wplat || false
                    /etc/kernel/postinst.d/dkms $(uname -r)
                    modinfo wplat""")


def test_a_purge_leaves_nothing(machine, traces_at_first):
    machine.run("apt-get purge --yes wplat wplat-dkms")
    assert machine.traces() == traces_at_first


def test_install_from_source_beside_unfit_kernels(machine):
    with machine.unfit_kernel(*UNFIT_KERNELS[0]), machine.unfit_kernel(*UNFIT_KERNELS[1]):
        machine.run(f"""make -C {machine.build.parent} dkms-install
                        dpkg -i {machine.share}/wplat_*.deb""")
    assert machine.run("dkms status").stdout.count(": installed") == 1


def test_signing_as_the_manual_says(machine):
    machine.run("echo integrity >/sys/kernel/security/lockdown")
    assert "a key that you make" in machine.doctor()[1]["signature-missing"]["fix"]
    machine.run(from_the_manual("Debian 11's DKMS makes no key"))
    assert "--import /root/mok.der" in machine.doctor()[1]["signature-not-enrolled"]["fix"]
    machine.run("openssl x509 -inform DER -in /root/mok.der -noout")
