# SPDX-License-Identifier: GPL-2.0-only
"""Everything that depends on the guest's architecture."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    debian: str
    triplet: str
    loader: str
    image: str  # where a kernel build leaves the bootable image
    qemu: str
    machine: str
    emulated_cpu: str
    boot_options: str


AMD64 = Arch(
    debian="amd64",
    triplet="x86_64-linux-gnu",
    loader="ld-linux-x86-64.so.2",
    image="arch/x86/boot/bzImage",
    qemu="qemu-system-x86_64",
    machine="pc",
    emulated_cpu="max,la57=off",
    # A busy host delays the guest at random, which the kernel's checks of its timers would
    # take for broken hardware.
    boot_options="console=ttyS0 tsc=reliable no_timer_check",
)
