# SPDX-License-Identifier: GPL-2.0-only
"""What each kernel has no tracepoints for. test_old_kernels.py holds the module to this table."""

from harness.kernels import KERNELS

_BY_RELEASE = {"5.10": ("kernel-locks", "ready-sockets"), "6.1": ("ready-sockets",)}
LACKS = {name: _BY_RELEASE.get(name.split("-")[0], ()) for name in KERNELS}


def lacking(feature: str) -> list[str]:
    return [name for name in KERNELS if feature in LACKS[name]]
