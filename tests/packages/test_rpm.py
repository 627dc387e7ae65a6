# SPDX-License-Identifier: GPL-2.0-only
"""What make rpm made. Debian 12's rpm installs it in a guest, with a real DKMS and systemd.

Each test in the guest goes on from the one before.
"""

import re
import shutil
import tarfile

import pytest

import host_builds
from machine import ALICE, EARLIER, VERSION, WITH_SYSTEMD, from_the_manual
from stacks import run
from support import ROOT, report, totals, wplat

TOOL, MODULE, SOURCE = RPMS = [ROOT / f"build/wplat-{VERSION}-1.x86_64.rpm",
                               ROOT / f"build/wplat-dkms-{VERSION}-1.noarch.rpm",
                               ROOT / f"build/wplat-{VERSION}-1.src.rpm"]
# The guest's libraries and DKMS are dpkg's, so rpm's database does not have them.
RPM = "rpm --dbpath /var/lib/rpm --nodeps"


def query(package, *options):
    return run("rpm", "--query", "--package", *options, package).splitlines()


def files(package):
    """By path: the mode, the owner and rpm's flags. Folders and links by build id are left out."""
    lines = query(package, "--queryformat", "[%{filenames} %{filemodes:perms} "
                  "%{fileusername}:%{filegroupname} %{fileflags:fflags}\n]")
    return {path: " ".join(rest) for path, *rest in map(str.split, lines)
            if rest[0][0] != "d" and not path.startswith("/usr/lib/.build-id/")}


def test_rpmlint():
    said = run("rpmlint", "--strict", "--config", ROOT / "dkms/rpm/rpmlint.toml", *RPMS)
    assert re.search(r"3 packages and 0 specfiles checked; 0 errors, 0 warnings", said)


def test_the_tool_s_files():
    plain, program = "-rw-r--r-- root:root", "-rwxr-xr-x root:root"
    pages = ["wplat", *(f"wplat-{verb}" for verb in wplat("help", "--verbs").stdout.split())]
    manuals = [*(f"man/man1/{page}.1.gz" for page in pages), "doc/wplat/README.md",
               *(f"doc/wplat/docs/{page.name}" for page in (ROOT / "docs").iterdir())]
    assert files(TOOL) == {
        "/usr/bin/wplat": program, "/etc/default/wplat": f"{plain} cn",
        "/usr/lib/systemd/system/wplat.service": plain,
        "/usr/share/bash-completion/completions/wplat": plain,
        "/usr/share/zsh/site-functions/_wplat": plain,
        f"/usr/share/licenses/wplat-{VERSION}/LICENSE": f"{plain} l",
        **{f"/usr/share/{name}": f"{plain} d" for name in manuals}}


def test_the_module_s_files():
    sources = run("git", "-C", ROOT, "ls-files", "Kbuild", "kmod", "include").splitlines()
    assert set(files(MODULE)) == {
        "/usr/libexec/wplat/register", f"/usr/share/licenses/wplat-dkms-{VERSION}/LICENSE",
        f"/usr/share/doc/wplat-dkms-{VERSION}/install.md",
        *(f"/usr/src/wplat-{VERSION}/{name}" for name in [*sources, "dkms.conf"])}


def test_dependencies(tmp_path):
    host_builds.unpack(TOOL, tmp_path)
    linked = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", tmp_path / "usr/bin/wplat"))
    assert "libdw.so.1" in linked
    loaded = re.findall(r"^lib\w+\.so\.\d$", run("strings", tmp_path / "usr/bin/wplat"), re.M)
    assert "libpfm.so.4" in loaded
    assert {f"{soname}()(64bit)" for soname in linked + loaded} <= set(query(TOOL, "--requires"))
    assert f"wplat-dkms = {VERSION}-1" in query(TOOL, "--recommends")
    assert {"dkms >= 2.8", "gcc", "make", "kmod"} <= set(query(MODULE, "--requires"))


def test_the_tool_records_and_reports_outside_the_checkout(tmp_path):
    host_builds.unpack(TOOL, tmp_path)
    tool, where = tmp_path / "usr/bin/wplat", {"cwd": tmp_path, "env": {"PATH": "/usr/bin:/bin"}}
    run(tool, "record", "--engine", "perf", "--", "sleep", "0.1", **where)
    assert "sleep" in totals(report(tmp_path / "wplat.data", engine="perf")["scopes"][0])
    assert run(tool, "report", **where) == run(ROOT / "build/wplat", "report", **where)
    run(tool, "export", "-o", "page.html", **where)
    script = (ROOT / "user/render/assets/report/units.js").read_text()
    assert script in (tmp_path / "page.html").read_text()


@pytest.fixture(scope="module")
def earlier_rpms(tmp_path_factory):
    """The source RPM under a lower version, with today's tool so that nothing is compiled."""
    top = tmp_path_factory.mktemp("earlier")
    for package in (SOURCE, TOOL):
        host_builds.unpack(package, top)
    run("tar", "-xf", f"wplat-{VERSION}.tar.gz", cwd=top)
    sources = top / f"wplat-{VERSION}"
    host_builds.set_version(sources, VERSION, EARLIER)
    (sources / "build").mkdir()
    shutil.copy(top / "usr/bin/wplat", sources / "build")
    with tarfile.open(top / f"wplat-{EARLIER}.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(sources, f"wplat-{EARLIER}")
    (top / "earlier.spec").write_text((top / "wplat.spec").read_text().replace(VERSION, EARLIER))
    run("rpmbuild", "-bb", "--quiet", "--nodeps", "--nocheck", "--define", f"_topdir {top}",
        "--define", f"_sourcedir {top}", "--define", "__make make --old-file=build/wplat",
        top / "earlier.spec")
    return list(top.glob("RPMS/*/*.rpm"))


@pytest.fixture(scope="module")
def machine(new_machine, earlier_rpms):
    made = new_machine(WITH_SYSTEMD)
    made.prepare(TOOL, MODULE, "6.1")
    for package in earlier_rpms:
        shutil.copy(package, made.share)
    return made


def rpm(machine, arguments):
    """A scriptlet's failure after the files are in place only brings a warning."""
    done = machine.run(f"{RPM} {arguments} 2>&1")
    assert "scriptlet failed" not in done.stdout and "wplat: " not in done.stdout


def test_install(machine):
    rpm(machine, f"--install {machine.share}/*-{EARLIER}-1.*.rpm")
    assert not machine.is_loaded()
    assert machine.run("""systemctl show --value -p ActiveState wplat
                          systemctl show --value -p UnitFileState wplat""").stdout.split() == [
        "inactive", "disabled"]
    machine.run("useradd alice; mkdir -p /etc/{sysctl,modules-load}.d")
    machine.run(from_the_manual("## Recording without sudo").replace(
        "sudo dpkg-statoverride", "#") + from_the_manual("With the RPM, or from source"))
    assert machine.loaded_version() == EARLIER


def test_an_upgrade_swaps_the_module_and_keeps_the_rights(machine):
    rpm(machine, f"--upgrade {machine.share}/*-{VERSION}-1.*.rpm")
    assert machine.loaded_version() == VERSION
    assert machine.run("ls -d /usr/src/wplat* /var/lib/dkms/wplat/[0-9]*").stdout.split() == [
        f"/usr/src/wplat-{VERSION}", f"/var/lib/dkms/wplat/{VERSION}"]
    assert machine.run("stat -c '%G %a' /usr/bin/wplat").stdout == "wplat 750\n"
    machine.assert_healthy(ALICE)
    machine.assert_records(ALICE)


def test_make_leaves_the_package_s_module_alone(machine):
    refused = machine.run(f"! {ROOT}/dkms/register remove")
    assert "dnf remove wplat-dkms" in refused.stderr and machine.is_loaded()


def test_the_same_version_again_keeps_the_module_and_restarts_the_service(machine):
    """The old package's scriptlets run after the new one's, and name the same version."""
    process = "systemctl show --value -p MainPID wplat"
    rpm(machine, f"--reinstall {machine.share}/{MODULE.name}")
    assert machine.run("dkms status").stdout.count(": installed") == 1
    before = machine.run(f"""sed -i '/^WPLAT_OPTIONS/s/="/="--no-args /' /etc/default/wplat
                             systemctl enable --now wplat; {process}""").stdout
    rpm(machine, f"--reinstall {machine.share}/{TOOL.name}")
    assert machine.run(process).stdout not in (before, "0\n")
    assert "\0--no-args\0" in machine.run(f"cat /proc/$({process})/cmdline").stdout


def test_erasing_leaves_only_what_is_the_administrator_s(machine):
    rpm(machine, "--erase wplat wplat-dkms")
    assert machine.run("systemctl show --value -p ActiveState wplat").stdout == "inactive\n"
    assert not machine.is_loaded() and machine.run("dkms status").stdout == ""
    left = machine.run("find /etc /usr /var -xdev -iname '*wplat*' -print -prune").stdout.split()
    assert set(left) - {"/etc/dkms/wplat.conf", "/var/lib/wplat"} == {
        "/etc/default/wplat.rpmsave", "/etc/modules-load.d/wplat.conf",
        "/etc/sysctl.d/60-wplat.conf"}
