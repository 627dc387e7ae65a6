# SPDX-License-Identifier: GPL-2.0-only
"""The module as clang builds it, from only the files that DKMS is given."""

import pytest

import test_ledger
from harness import fetch_kernel
from harness.host import CHECKOUT, JOBS, call

# Debian's kernels are configured for gcc. These are the settings that differ under clang.
AS_IF_BUILT_BY_CLANG = [
    "CC=clang-19", "LD=ld.lld", "CONFIG_CC_IS_GCC=", "CONFIG_CC_IS_CLANG=y",
    "CONFIG_GCC_VERSION=0", "CONFIG_CLANG_VERSION=190000",
    "CONFIG_CC_IMPLICIT_FALLTHROUGH=-Wimplicit-fallthrough", "CONFIG_FTRACE_MCOUNT_USE_CC=",
]


@pytest.mark.slow
@pytest.mark.matrix
@pytest.mark.only_on("6.1")
def test_clang_builds_the_staged_tree_without_a_warning(lab):
    call("make", "dkms-install", f"DESTDIR={lab.folder}", "PREFIX=/usr", cwd=CHECKOUT)
    (tree,) = (lab.folder / "usr/src").iterdir()
    # objtool's warnings fail nothing, so all that is printed counts.
    assert call("sh", "-c", 'make "$@" 2>&1', "-", JOBS, "-s", "-C",
                fetch_kernel(lab.guest.kernel).kdir, f"M={tree}", "W=1",
                *AS_IF_BUILT_BY_CLANG, "modules") == ""
    assert "clang version" in call("readelf", "-p", ".comment", tree / "kmod/main.o")
    try:
        lab.run(f"rmmod wplat; insmod {tree}/wplat.ko")
        test_ledger.test_phases_in_a_cgroup(lab)
    finally:
        lab.run('rmmod wplat; insmod "$WPLAT_KO"')
