# SPDX-License-Identifier: GPL-2.0-only
"""QEMU guests for testing the module. See docs/guests.md."""

from .errors import CommandFailed, GuestLost, HarnessError, KernelWarning
from .guest import Guest, Result
from .host import CHECKOUT
from .kernels import DEFAULT_KERNEL, KERNELS, fetch_kernel
from .module import build_module
from .servers import fetch_servers
from .sysroot import perf

__all__ = [
    "CHECKOUT", "DEFAULT_KERNEL", "KERNELS", "CommandFailed", "Guest", "GuestLost", "HarnessError",
    "KernelWarning", "Result", "build_module", "fetch_kernel", "fetch_servers", "perf",
]
