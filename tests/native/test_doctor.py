# SPDX-License-Identifier: GPL-2.0-only
"""Each diagnosis, on a folder that stands in for a machine. tests/vm has those of a live module."""

import gzip
import json
import lzma
import re
import shutil
import struct

import pytest

from stacks import build, run
from support import ROOT, wplat

VERSION = wplat("--version").stdout.split()[1]
RELEASE = "6.12.9-amd64"
MODULES = f"lib/modules/{RELEASE}"
MODULE = f"{MODULES}/updates/dkms/wplat.ko"
DKMS = f"var/lib/dkms/wplat/{VERSION}"
NEXT = "lib/modules/6.12.10-amd64"
OPTIONS = re.search(r'_CONFIG="(.*)"', (ROOT / "dkms/dkms.conf").read_text())[1].split()
CONFIG = ('CONFIG_CC_VERSION_TEXT="x86_64-linux-gnu-gcc-12 (Debian 12.2.0-14) 12.2.0"\n'
          + "".join(f"{option}=y\n" for option in OPTIONS))
SIGNER = "DKMS module signing key"
KEYRING = "0a1b2c3d I------     1 perm 1f0b0000     0     0 keyring   .builtin_trusted_keys: 1\n"
KEY = f"1a2b3c4d I------     1 perm 1f010000     0     0 asymmetri {SIGNER}: 5e1f: X509.rsa []\n"

# Bytes that start with @ name one of the files that `made` has.
HEALTHY = {
    "proc/sys/kernel/osrelease": f"{RELEASE}\n",
    "proc/sys/kernel/perf_event_paranoid": "2\n",
    "proc/sys/kernel/modules_disabled": "0\n",
    "proc/self/status": "Name:\twplat\nCapEff:\t000001ffffffffff\n",
    "proc/self/uid_map": "         0          0 4294967295\n",
    "proc/keys": KEYRING,
    "sys/kernel/security/lockdown": "[none] integrity confidentiality\n",
    "sys/module/module/parameters/sig_enforce": "N\n",
    f"boot/config-{RELEASE}": CONFIG,
    f"{MODULES}/kernel/fs": "",
    f"{MODULES}/build/Makefile": "",
    f"{MODULES}/modules.dep": "kernel/notwplat.ko: kernel/b.ko\nupdates/dkms/wplat.ko:\n",
    MODULE: "@unsigned",
    "lib/modules/6.9.0-amd64/kernel/fs": "",
    "usr/bin/x86_64-linux-gnu-gcc-12": "",
    "usr/sbin/dkms": "",
    f"{DKMS}/source/dkms.conf": "",
}
NO_MODULE = {f"{MODULES}/modules.dep": "kernel/notwplat.ko:\n", MODULE: None}
ENFORCED = {"sys/module/module/parameters/sig_enforce": "Y\n"}
SIGNED = ENFORCED | {MODULE: "@signed"}
DKMS_2 = {"etc/dkms/sign_helper.sh": ""}
RHEL = {"usr/bin/dnf": ""}
MOK_LIST = "sys/firmware/efi/mok-variables/MokListRT"
USER = {"proc/self/status": "Name:\twplat\nCapEff:\t0000000000000000\n"}
PERFMON = {"proc/self/status": "Name:\twplat\nCapEff:\t0000004000000000\n"}

# The changes to a healthy machine; then the severity, the problem, part of its fix, and the engine.
AILMENTS = [
    ({"proc/sys/kernel/osrelease": "5.4.0-216-generic\n"},
     "failure", "kernel-too-old", "5.10 or later", "perf"),
    *((NO_MODULE | {f"boot/config-{RELEASE}": CONFIG.replace(f"{option}=", f"{option}_X=")},
       "failure", "options-missing", "standard kernel", "perf") for option in OPTIONS),
    ({f"boot/config-{RELEASE}": None}, "warning", "options-unknown", "modprobe configs", "module"),
    ({f"{MODULES}/build": None}, "warning", "headers-missing", f"headers-{RELEASE}", "module"),
    (NO_MODULE | {f"{MODULES}/build": None}, "failure", "headers-missing", "apt install", "perf"),
    (RHEL | {f"{MODULES}/build": None},
     "warning", "headers-missing", f"dnf install kernel-devel-{RELEASE}", "module"),
    (RHEL | {"usr/sbin/dkms": None}, "warning", "dkms-missing", "dnf install dkms", "module"),
    ({"usr/bin": None}, "warning", "compiler-missing", "install gcc-12", "module"),
    ({f"boot/config-{RELEASE}": CONFIG + "CONFIG_CC_IS_CLANG=y\n"},
     "warning", "compiler-missing", "install clang", "module"),
    ({"usr/sbin/dkms": None}, "warning", "dkms-missing", "install dkms", "module"),
    ({DKMS: None}, "warning", "dkms-unregistered", "make dkms-install", "module"),
    ({f"{DKMS}/source": "->/gone"}, "warning", "dkms-no-sources", f"rm -r /{DKMS}", "module"),
    (NO_MODULE | {f"{DKMS}/build/make.log": f"DKMS make.log for wplat for kernel {RELEASE}\n"},
     "failure", "dkms-build-failed", f"/{DKMS}/build/make.log", "perf"),
    (NO_MODULE | {f"{DKMS}/build/make.log": "DKMS make.log for wplat for kernel 6.9.0-amd64\n"},
     "failure", "dkms-not-built", f"dkms install wplat/{VERSION}", "perf"),
    ({f"{NEXT}/kernel/fs": ""}, "warning", "upgrade-no-headers", "headers-6.12.10", "module"),
    ({f"{NEXT}/kernel/fs": "", f"{NEXT}/build/Makefile": ""},
     "warning", "upgrade-not-built", "-k 6.12.10-amd64", "module"),
    (NO_MODULE | {DKMS: None}, "failure", "module-absent", "wplat-dkms", "perf"),
    ({"proc/sys/kernel/modules_disabled": "1\n"},
     "failure", "module-loading-disabled", "modules-load.d", "perf"),
    (PERFMON, "failure", "module-not-loaded", "modprobe wplat", "perf"),
    ({"sys/module/wplat/version": "0.0.1\n"}, "warning", "version-stale", "rmmod wplat", "perf"),
    ({MODULE: "@old"}, "warning", "version-differs", "one release", "module"),
    (ENFORCED, "failure", "signature-missing", "dkms build --force", "perf"),
    ({"sys/kernel/security/lockdown": "none [integrity] confidentiality\n"},
     "failure", "signature-missing", "dkms build --force", "perf"),
    (SIGNED, "failure", "signature-not-enrolled", "--import /var/lib/dkms/mok.pub", "perf"),
    (ENFORCED | DKMS_2, "failure", "signature-missing", "a key that you make", "perf"),
    (SIGNED | DKMS_2, "failure", "signature-not-enrolled", "--import /root/mok.der", "perf"),
    (SIGNED | DKMS_2 | {"var/lib/dkms/mok.pub": ""},
     "failure", "signature-not-enrolled", "--import /var/lib/dkms/mok.pub", "perf"),
    (SIGNED | {"var/lib/shim-signed/mok/MOK.der": ""},
     "failure", "signature-not-enrolled", "--import /var/lib/shim-signed/mok/MOK.der", "perf"),
    (SIGNED | {"proc/keys": KEYRING + KEY, MOK_LIST: "@namesake"},
     "failure", "signature-not-enrolled", "Enroll MOK", "perf"),
    (SIGNED | USER | {"proc/keys": ""}, "warning", "signature-unchecked", "sudo wplat", "perf"),
    ({"sys/kernel/security/lockdown": "none integrity [confidentiality]\n", MODULE: "@signed",
      "proc/keys": KEYRING + KEY}, "failure", "lockdown", "lockdown=integrity", "perf"),
    (USER, "failure", "rights-missing", "sudo", "perf"),
    ({"proc/self/uid_map": "0 1000 1\n"}, "failure", "rights-user-namespace", "outside", "perf"),
    ({"$SOFTWARE": "forbidden", "proc/sys/kernel/perf_event_paranoid": "3\n"},
     "warning", "perf-paranoid", "paranoid=2", "module"),
    (USER | {"$SOFTWARE": "forbidden"}, "warning", "perf-blocked", "--cap-add PERFMON", "none"),
    ({"$SOFTWARE": "silent"}, "failure", "events-no-clock", "CONFIG_PERF_EVENTS", "module"),
    ({"$HARDWARE": "silent"}, "warning", "events-silent", "leave out -e", "module"),
]
IN_GUESTS = {"module-unreachable", "module-refuses", "cgroup2-missing", "cgroup-hybrid"}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Enough of a module for modinfo, signed as the kernel's sign-file does it."""
    folder = tmp_path_factory.mktemp("made")
    for name, version in (("unsigned", VERSION), ("old", "0.0.1")):
        run("as", "-o", folder / name, input=f'.section .modinfo\n.asciz "version={version}"\n')
    for name in ("namesake", "certificate"):
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", f"/CN={SIGNER}", "-keyout", "key", "-outform", "DER", "-out", name,
            cwd=folder)
    run("openssl", "cms", "-sign", "-binary", "-noattr", "-nocerts", "-signer", "certificate",
        "-inkey", "key", "-in", "unsigned", "-outform", "DER", "-out", "signature", cwd=folder)
    signature = (folder / "signature").read_bytes()
    signed = ((folder / "unsigned").read_bytes() + signature
              + struct.pack(">2xB5xI", 2, len(signature)) + b"~Module signature appended~\n")
    (folder / "signed").write_bytes(signed)
    (folder / "signed.xz").write_bytes(lzma.compress(signed))
    (folder / "config.gz").write_bytes(gzip.compress(CONFIG.encode()))
    build(folder / "other_pmu.so", "other_pmu", "-shared", "-fPIC")
    return folder


@pytest.fixture
def doctor(made, tmp_path):
    def examine(changes, *args):
        variables = {"LD_PRELOAD": made / "other_pmu.so", "HARDWARE": "absent"}
        for name, content in [*HEALTHY.items(), *changes.items()]:
            path = tmp_path / name
            if name.startswith("$"):
                variables[name[1:]] = content
                continue
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                continue
            if content.startswith("->"):
                path.symlink_to(content[2:])
            elif content.startswith("@"):
                shutil.copy(made / content[1:], path)
            else:
                path.write_text(content)
        return wplat("doctor", "--root", tmp_path, *args, status=None, env=variables)

    return examine


def problems(done):
    """Whether this machine has cgroup2 is not for the tests to choose."""
    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "failure" for finding in findings)
    return {finding["problem"]: finding for finding in findings
            if finding["severity"] != "ok" and finding["check"] != "cgroup2"}


@pytest.mark.parametrize("changes", [
    {},
    {f"boot/config-{RELEASE}": None, "proc/config.gz": "@config.gz"},
    {f"boot/config-{RELEASE}": None, f"{MODULES}/build/.config": CONFIG},
    {f"{NEXT}/kernel/fs": "", f"{NEXT}/modules.dep": "updates/dkms/wplat.ko.xz:\n"},
    {f"{NEXT}/modules.dep": ""},
    SIGNED | {"proc/keys": KEYRING + KEY},
    SIGNED | {"proc/keys": KEYRING + KEY, MOK_LIST: "@certificate"},
    ENFORCED | {"proc/keys": KEYRING + KEY, MODULE: None, f"{MODULE}.xz": "@signed.xz",
                f"{MODULES}/modules.dep": "updates/dkms/wplat.ko.xz:\n"},
    {"proc/sys/kernel/perf_event_paranoid": "3\n"},
])
def test_healthy_machines(doctor, changes):
    done = doctor(changes, "--json")
    assert problems(done) == {}
    assert json.loads(done.stdout)["engine"] == "module"
    assert f"{VERSION}, for both" in done.stdout


@pytest.mark.parametrize("changes, severity, problem, fix, engine", AILMENTS,
                         ids=[ailment[2] for ailment in AILMENTS])
def test_a_diagnosis(doctor, changes, severity, problem, fix, engine):
    done = doctor(changes, "--json")
    finding = problems(done)[problem]
    assert finding["severity"] == severity
    assert fix in finding["fix"]
    assert json.loads(done.stdout)["engine"] == engine


def test_every_diagnosis_has_a_test_and_is_in_the_manual():
    source = (ROOT / "user/doctor/diagnosis.c").read_text()
    known = set(re.findall(r'fault\(checker, [^,]+,\s+"([^"]+)"', source))
    assert known == {ailment[2] for ailment in AILMENTS} | IN_GUESTS
    guest_tests = "".join((ROOT / f"tests/vm/test_{name}.py").read_text()
                          for name in ("installed", "cgroup_v1"))
    assert {name for name in IN_GUESTS if f'"{name}"' not in guest_tests} == set()
    manual = (ROOT / "docs/install.md").read_text()
    assert {name for name in known if f"`{name}`" not in manual} == set()


@pytest.mark.parametrize("changes, lines", [
    ({"$HARDWARE": "working"}, [
        "ok       events     samples come from cpu-clock, page-faults, cycles, instructions, "
        "cache-misses, branch-misses",
        "wplat record would use the module engine, after loading it."]),
    (USER | {"$CPUS": "forbidden"}, [
        "failure  module     installed but not loaded, and only root can load it",
        "                    fix: sudo modprobe wplat",
        "wplat record would use the perf engine, for your own commands only."]),
    ({"$READ_FORMATS": "old", "sys/module/wplat/parameters/lacks": "kernel-locks \n"}, [
        "ok       features   this kernel cannot name the kernel lock that a thread slept on "
        "(Linux 5.19 can)",
        "ok       features   the perf engine cannot count the records lost at the very end of a "
        "recording (Linux 6.0 can)",
        "wplat record would use the module engine, after loading it."]),
    (USER | {"$SOFTWARE": "absent"}, ["wplat record would fail: neither engine is open to you."]),
])
def test_the_text(doctor, changes, lines):
    shown = doctor(changes).stdout.splitlines()
    assert [line for line in shown if line in lines] == lines
    assert shown[-1] == lines[-1]


def test_this_machine_records_with_the_engine_that_is_named(tmp_path):
    engine = json.loads(wplat("doctor", "--json", status=None).stdout)["engine"]
    wplat("record", "--", "true", cwd=tmp_path)
    assert json.loads(wplat("report", "--json", cwd=tmp_path).stdout)["engine"] == engine
