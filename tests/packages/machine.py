# SPDX-License-Identifier: GPL-2.0-only
"""A Debian guest with a disk of its own, and the packages at hand."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import debian_disk
import host_builds
from harness import Guest, Result
from stacks import run
from support import ROOT, Played, near, report, totals

(VERSION,) = re.findall(r'VERSION "(.*)"', (ROOT / "include/wplat/version.h").read_text())
EARLIER = "0.0.1"
INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get install --yes"
ALICE = "setpriv --reuid=alice --regid=alice --init-groups"
UNFIT_KERNELS = [("5.9.0-1-amd64", ""), ("6.6.0-1-amd64", "/^CONFIG_TRACEPOINTS=/d")]
# Logins and the cleaning of /tmp would get in the harness's way.
WITH_SYSTEMD = ("systemd.unit=multi-user.target systemd.mask=getty.target "
                "systemd.mask=systemd-tmpfiles-setup.service systemd.show_status=no")
# depmod runs at most steps and reads every module. The guest boots with the harness's own drivers.
_LIGHTEN = """
    find /lib/modules -name '*.ko' -delete
    printf 'path-%s\\n' 'exclude=/lib/modules/*.ko*' 'include=*/cifs.ko*' >/etc/dpkg/dpkg.cfg.d/zz
    mkdir -p /etc/tiny-initramfs
    echo AUTO_MODULES=no >>/etc/tiny-initramfs/tiny-initramfs.conf"""


def from_the_manual(after: str) -> str:
    """The first commands that docs/install.md gives after these words, ready for a guest."""
    found = re.search(rf"{re.escape(after)}.*?```sh\n(.*?)```",
                      (ROOT / "docs/install.md").read_text(), re.DOTALL)
    assert found
    return """sudo() { "$@"; }
              sysctl() { echo "${1#*=}" >/proc/sys/$(tr . / <<<"${1%=*}"); }\n""" + found[1]


class Machine(ExitStack):
    guest: Guest

    def __init__(self, folder: Path, system: debian_disk.System, build: Path) -> None:
        """`build` has packages and workloads that suit the system."""
        super().__init__()
        self.build = build
        self.debs = [build / f"wplat_{VERSION}_amd64.deb", build / f"wplat-dkms_{VERSION}_all.deb"]
        self.debian = debian_disk.fetch(system)
        self.disk, self.share = folder / "disk", folder / "share"
        run("cp", "--sparse=always", self.debian.image, self.disk)

    def boot(self, which: str, append: str = "") -> None:
        self.close()
        self.guest = self.enter_context(Guest(
            self.debian.kernel(which), cpus=2, share=self.share, module=False,
            append=f"norandmaps mitigations=off init_on_alloc=0 {append}",
            qemu_args=["-drive", f"file={self.disk},format=raw,if=virtio,cache=unsafe"]))
        self.callback(self.run, "sync")
        self.run(f"""cp {self.build}/tests/workloads/play /tmp
                     cmp /boot/vmlinuz-$(uname -r) {self.debian.kernel(which).image}""")

    def prepare(self, tool: Path, module: Path, *kernels: str) -> None:
        """Share two packages. Without KVM, the host compiles the second for these kernels."""
        self.run(_LIGHTEN)
        for package in (tool, module):
            shutil.copy(package, self.share)
        if self.guest.kvm or os.environ.get("WPLAT_COMPILE") == "guest":
            return
        built = self.share / "built"
        for kernel in kernels:
            shutil.copytree(host_builds.build(module, kernel, VERSION, EARLIER), built,
                            dirs_exist_ok=True)
        self.run(f"echo '{host_builds.OVERRIDE.format(folder=built)}' >/etc/dkms/wplat.conf")

    def run(self, script: str) -> Result:
        return self.guest.run(f"set -e; cd /tmp\n{script}", timeout=3600, echo=True)

    def doctor(self, prefix: str = "") -> tuple[str, dict[str, Any]]:
        whole = json.loads(self.run(f"{prefix} wplat doctor --json || true").stdout)
        return whole["engine"], {finding.get("problem", finding["check"]): finding
                                 for finding in whole["findings"]}

    def assert_healthy(self, prefix: str = "") -> None:
        engine, found = self.doctor(prefix)
        assert engine == "module"
        assert {finding["severity"] for finding in found.values()} == {"ok"}, found

    def assert_records(self, prefix: str = "") -> None:
        """With no option and no insmod, the module gives the known answer. CPU 1 is play's."""
        done = self.run(f"""
            rm -f recorded*; sync; taskset -pc 0 $$ >/dev/null
            {prefix} wplat record -g -F 100 -o recorded -- ./play pin=1 solo=serial:2 sleep=1
            {prefix} wplat report -i recorded -s sym --percent-limit 5 >&2
            mv recorded {self.share}""")
        (scope,) = report(self.share / "recorded", engine="module")["scopes"]
        assert totals(scope)["serial"] == near(Played(done.stdout).wall("serial"), 0.05)
        assert "serial_work" in done.stderr and "lack function names" not in done.stderr

    def is_loaded(self) -> bool:
        return "wplat" in self.run("cat /proc/modules").stdout

    def loaded_version(self) -> str:
        return self.run("cat /sys/module/wplat/version").stdout.strip()

    def traces(self) -> str:
        """All that mentions wplat."""
        return self.run("""
            find / -xdev -iname '*wplat*' | sort
            grep -ls wplat /lib/modules/*/modules.* /var/lib/dpkg/{status,statoverride} \\
                /proc/modules || true
            dkms status""").stdout

    @contextmanager
    def unfit_kernel(self, release: str, edit: str) -> Iterator[None]:
        """Headers that could build nothing. `edit` is for sed, on the configuration."""
        self.run(f"""mkdir -p /lib/modules/{release}/build/include
                     cd /lib/modules/{release}/build; touch Makefile
                     sed '{edit}' /boot/config-$(uname -r) >.config""")
        yield
        self.run(f"rm -r /lib/modules/{release}")

    def assert_skips(self, release: str, edit: str, status: int) -> None:
        """The hook is the one that a kernel's package runs."""
        with self.unfit_kernel(release, edit):
            hook = self.run(f"/etc/kernel/postinst.d/dkms {release} 2>&1").stdout
            built = self.run(f"dkms build wplat/{VERSION} -k {release} || echo status $?").stdout
        assert f"running auto installation service for kernel {release}" in hook
        assert "Error" not in hook and f"status {status}\n" in built
