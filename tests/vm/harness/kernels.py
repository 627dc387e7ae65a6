# SPDX-License-Identifier: GPL-2.0-only
"""The kernels that a guest can run."""

from dataclasses import dataclass
from pathlib import Path

from . import debian_kernel, debug_kernel, sysroot
from .arch import AMD64, ARM64, HOST, Arch
from .errors import HarnessError
from .sysroot import BOOKWORM, BULLSEYE, TRIXIE

# Name: the release, the end of the package's name, and the architecture.
_DEBIAN = {
    "5.10": (BULLSEYE, "amd64", AMD64),
    # 5.10.218. Later ones were given much of 5.19's fsnotify, which 5.14 and 5.15 began without.
    "5.10-early": (BULLSEYE, "5.10.0-30-amd64", AMD64),
    "6.1": (BOOKWORM, "amd64", AMD64),
    "6.12": (BOOKWORM, "6.12-amd64", AMD64),
    "6.12-rt": (BOOKWORM, "6.12-rt-amd64", AMD64),
    "7.3": (TRIXIE, "amd64", AMD64),
    "arm64": (BOOKWORM, "6.12-arm64", ARM64),
    "6.1-arm64": (BOOKWORM, "arm64", ARM64),
    "7.3-arm64": (TRIXIE, "arm64", ARM64),
}
KERNELS = (*_DEBIAN, "debug")
DEFAULT_KERNEL = "6.12"


@dataclass(frozen=True)
class Kernel:
    name: str
    arch: Arch
    folder: Path
    boot_options: str = ""
    make_args: tuple[str, ...] = ()
    root: Path = Path("/")  # of its guests: a folder of the host's, or a disk under /dev

    @property
    def image(self) -> Path:
        return self.folder / "vmlinuz"

    @property
    def kdir(self) -> Path:
        """A folder for `make -C DIR M=...`."""
        return self.folder / "kdir"

    @property
    def drivers(self) -> list[Path]:
        """The modules that the guest loads to reach the host."""
        return sorted((self.folder / "modules").iterdir())

    @property
    def disk_drivers(self) -> list[Path]:
        """null_blk and ext4, in the order to load them. Only the default kernel has them."""
        return sorted(self.folder.glob("spare-modules/*"))


def fetch_kernel(name: str = DEFAULT_KERNEL) -> Kernel:
    if name == "debug":
        # With all its checks under emulation, ACPI's interrupt routing runs into a timeout.
        return Kernel(name, AMD64, debug_kernel.fetch(AMD64), "acpi=noirq",
                      ("CONFIG_WPLAT_DEBUG=y",))
    if name not in _DEBIAN:
        raise HarnessError(f"there is no kernel {name}: choose from {', '.join(KERNELS)}")
    release, flavour, arch = _DEBIAN[name]
    folder = debian_kernel.fetch(name, release, flavour, arch,
                                 debian_kernel.DISK_DRIVERS if name == DEFAULT_KERNEL else ())
    if arch == HOST:
        return Kernel(name, arch, folder)
    return Kernel(name, arch, folder, make_args=(f"ARCH={arch.kbuild}",),
                  root=sysroot.foreign_root(arch))
