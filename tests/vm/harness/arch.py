# SPDX-License-Identifier: GPL-2.0-only
"""Everything that depends on the guest's architecture."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    debian: str
    kbuild: str  # the value of ARCH
    triplet: str
    loader: str
    image: str  # where a kernel build leaves the bootable image
    qemu: str
    machine: tuple[str, ...]  # QEMU's arguments for the board
    emulated_cpu: str
    boot_options: str
    quick_cpu: str = ""  # without the features that only make emulation slower, if there are any


AMD64 = Arch(
    debian="amd64",
    kbuild="x86",
    triplet="x86_64-linux-gnu",
    loader="ld-linux-x86-64.so.2",
    image="arch/x86/boot/bzImage",
    qemu="qemu-system-x86_64",
    # Without PCI hotplug there is far less ACPI code, which the debug kernel is slow to run.
    machine=("-machine", "pc", "-global", "PIIX4_PM.acpi-root-pci-hotplug=off",
             "-global", "PIIX4_PM.acpi-pci-hotplug-with-bridge-support=off"),
    emulated_cpu="max,la57=off",
    quick_cpu="Nehalem,+smap,+smep,+rdtscp,+rdrand",
    # A busy host delays the guest at random, which the kernel's checks of its timers would
    # take for broken hardware.
    boot_options="console=ttyS0 tsc=reliable no_timer_check",
)

ARM64 = Arch(
    debian="arm64",
    kbuild="arm64",
    triplet="aarch64-linux-gnu",
    loader="ld-linux-aarch64.so.1",
    image="arch/arm64/boot/Image",
    qemu="qemu-system-aarch64",
    machine=("-machine", "virt,gic-version=3"),
    # Pointer authentication stays on, with QEMU's cheap stand-in for the real cipher.
    emulated_cpu="max,pauth-impdef=on,sve=off",
    boot_options="console=ttyAMA0 cryptomgr.notests",
)

HOST = AMD64
