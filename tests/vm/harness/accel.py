# SPDX-License-Identifier: GPL-2.0-only
"""The choice between KVM and emulation."""

import os
import subprocess
from pathlib import Path

from . import cache
from .arch import HOST
from .errors import HarnessError
from .host import require
from .kernels import Kernel

_PROBE_SECONDS = 5


def _boots_with_kvm(kernel: Kernel, initramfs: Path) -> bool:
    """Some virtual machines have a /dev/kvm that fails, hangs or crawls: try it to user space."""
    command = [
        require("setpriv"), "--pdeathsig=KILL", require(kernel.arch.qemu), "-accel", "kvm",
        "-cpu", "host", "-smp", "2", "-m", "1024", "-nodefaults", "-nic", "none", "-no-reboot",
        "-display", "none", "-serial", "stdio", "-kernel", str(kernel.image),
        "-initrd", str(initramfs), "-append",
        f"{kernel.arch.boot_options} quiet panic=-1 rdinit=/bin/busybox -- expr 600000 + 54321"]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return b"654321" in done.stdout


def uses_kvm(kernel: Kernel, initramfs: Path) -> bool:
    """Follow $WPLAT_ACCEL, or else a probe whose answer holds until the host boots again."""
    choice = os.environ.get("WPLAT_ACCEL", "")
    if choice not in ("", "kvm", "tcg"):
        raise HarnessError(f"WPLAT_ACCEL is {choice}: set it to kvm or tcg")
    if kernel.arch != HOST:
        return False
    if choice:
        return choice == "kvm"
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    answer = cache.root() / f"kvm-{kernel.arch.debian}"
    with cache.locked(answer):
        if not answer.exists() or not answer.read_text().startswith(boot):
            answer.write_text(f"{boot} {'yes' if _boots_with_kvm(kernel, initramfs) else 'no'}")
        return answer.read_text().endswith("yes")
