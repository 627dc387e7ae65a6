# SPDX-License-Identifier: GPL-2.0-only
"""The flight recorder's unit, with systemd as process 1. Each test goes on from the one before."""

import itertools

import pytest

from machine import INSTALL, WITH_SYSTEMD
from support import SECOND, Played, near, report, totals

FOLDER = "/var/lib/wplat"
JOB = "system.slice/job.scope"
_copies = itertools.count()


@pytest.fixture(scope="module")
def machine(new_machine):
    made = new_machine(WITH_SYSTEMD)
    made.prepare(*made.debs, "6.1")
    return made


def show(machine, name):
    return machine.run(f"systemctl show --value -p {name} wplat").stdout.strip()


def until(machine, condition):
    machine.run(f"""for _ in $(seq 600); do {condition} && exit; sleep 0.5; done
                    journalctl -u wplat >&2; false""")


def catch_up(machine):
    """Wait until the folder holds this moment."""
    moment = machine.run("date -u +%FT%T.%NZ").stdout.strip()
    until(machine, f"wplat report -i {FOLDER} --time {moment}, &>/dev/null")


def read(machine, folder=FOLDER):
    copy = machine.share / f"copy{next(_copies)}"
    machine.run(f"cp -r {folder} {copy}")
    return report(copy, engine="module")


def scopes(machine, folder=FOLDER):
    return {scope["name"]: scope for scope in read(machine, folder)["scopes"]}


def gaps(machine):
    return read(machine)["recording_gaps"]


def test_it_is_installed_and_off(machine):
    assert machine.run("cat /proc/1/comm").stdout == "systemd\n"
    machine.run(f"{INSTALL} {machine.share}/*.deb")
    assert machine.run("systemd-analyze verify --man=no wplat.service").stderr == ""
    assert (show(machine, "UnitFileState"), show(machine, "ActiveState")) == (
        "disabled", "inactive")
    assert not machine.is_loaded()


def test_it_records_a_job_through_the_module_within_its_limits(machine):
    machine.run("systemctl enable --now wplat")
    catch_up(machine)
    done = machine.run("systemd-run -q --scope --unit=job ./play pin=1 solo=serial:2")
    catch_up(machine)
    assert totals(scopes(machine)[JOB])["serial"] == near(
        Played(done.stdout).wall("serial"), 0.05)
    assert machine.run(f"""stat -c %a {FOLDER}; cd /sys/fs/cgroup{show(machine, "ControlGroup")}
                           cat memory.max cpu.max""").stdout.split() == [
        "700", str(512 << 20), "25000", "100000"]


def test_a_signal_sets_a_copy_aside(machine):
    machine.run("systemctl kill -s USR2 wplat")
    until(machine, f"ls {FOLDER}/saved/*-signal/cause &>/dev/null")
    assert "serial" in totals(scopes(machine, f"{FOLDER}/saved/*-signal")[JOB])
    assert show(machine, "NRestarts") == "0"


def test_it_comes_back_after_a_kill(machine):
    killed = int(machine.run(f"date +%s%N; kill -9 {show(machine, 'MainPID')}").stdout)
    catch_up(machine)
    (gap,) = gaps(machine)
    assert gap["cause"] == "restart" and killed - gap["date_before_ns"] < 2 * SECOND
    assert show(machine, "NRestarts") == "1"


def test_an_upgrade_restarts_it_and_keeps_its_options(machine):
    before = show(machine, "MainPID")
    machine.run(f"""sed -i '/^WPLAT_OPTIONS/s/="/="--no-args /' /etc/default/wplat
                    dpkg -i {machine.share}/wplat_*.deb""")
    after = show(machine, "MainPID")
    assert after != before and "\0--no-args\0" in machine.run(f"cat /proc/{after}/cmdline").stdout


def test_it_goes_on_after_a_reboot(machine):
    catch_up(machine)
    machine.boot("6.1", WITH_SYSTEMD)
    catch_up(machine)
    assert [gap["cause"] for gap in gaps(machine)] == ["restart", "restart", "reboot"]
    assert "serial" in totals(scopes(machine)[JOB])


def test_a_wrong_option_stops_it_and_is_named(machine):
    machine.run("""sed -i s/--no-args/--no-such/ /etc/default/wplat
                   systemctl restart wplat || true""")
    until(machine, "systemctl -q is-failed wplat && journalctl -u wplat | grep -q 'no option'")
    assert (show(machine, "ExecMainStatus"), show(machine, "NRestarts")) == ("2", "0")


def test_a_purge_stops_it_and_leaves_the_recordings(machine):
    machine.run("sed -i 's/--no-such //' /etc/default/wplat; systemctl restart wplat")
    catch_up(machine)
    machine.run("apt-get purge --yes wplat wplat-dkms")
    assert show(machine, "ActiveState") == "inactive" and not machine.is_loaded()
    left = machine.run("find /etc /usr /var -xdev -iname '*wplat*' -print -prune").stdout.split()
    assert set(left) - {"/etc/dkms/wplat.conf"} == {FOLDER}
    assert JOB in scopes(machine)
