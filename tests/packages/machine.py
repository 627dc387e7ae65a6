# SPDX-License-Identifier: GPL-2.0-only
"""A Debian guest with a disk of its own, and the packages at hand."""

import json
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import debian_disk
import host_builds
from harness import Guest, Result
from stacks import run
from support import ROOT, WORKLOADS, Played, near, report, totals

(VERSION,) = re.findall(r'VERSION "(.*)"', (ROOT / "include/wplat/version.h").read_text())
DEBS = [ROOT / f"build/wplat_{VERSION}_amd64.deb", ROOT / f"build/wplat-dkms_{VERSION}_all.deb"]
INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get install --yes"
# depmod runs at most steps and reads every module. The guest boots with the harness's own drivers.
_LIGHTEN = """
    find /lib/modules -name '*.ko' -delete
    printf 'path-%s\\n' 'exclude=/lib/modules/*.ko*' 'include=*/cifs.ko*' >/etc/dpkg/dpkg.cfg.d/zz
    mkdir -p /etc/tiny-initramfs
    echo AUTO_MODULES=no >>/etc/tiny-initramfs/tiny-initramfs.conf"""


class Machine(ExitStack):
    guest: Guest

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.debian = debian_disk.fetch()
        self.disk, self.share = folder / "disk", folder / "share"
        run("cp", "--sparse=always", self.debian.image, self.disk)

    def boot(self, which: str, append: str = "") -> None:
        self.close()
        self.guest = self.enter_context(Guest(
            self.debian.kernel(which), cpus=2, share=self.share, module=False,
            append=f"norandmaps mitigations=off init_on_alloc=0 {append}",
            qemu_args=["-drive", f"file={self.disk},format=raw,if=virtio,cache=unsafe"]))
        self.callback(self.run, "sync")
        self.run(f"""cp {WORKLOADS}/play /tmp
                     cmp /boot/vmlinuz-$(uname -r) {self.debian.kernel(which).image}""")

    def prepare(self, modules: Path | None) -> None:
        """Make it ready for the packages. `modules` is what host_builds made, if anything."""
        self.run(_LIGHTEN)
        if modules:
            built = shutil.copytree(modules, self.share / "built")
            self.run(f"echo '{host_builds.OVERRIDE.format(folder=built)}' >/etc/dkms/wplat.conf")
        for deb in DEBS:
            shutil.copy(deb, self.share)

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
