# SPDX-License-Identifier: GPL-2.0-only
"""The first file system of a guest."""

import shlex
import shutil
from pathlib import Path

from . import cache, sysroot
from .host import CHECKOUT, HARNESS, call
from .kernels import Kernel


def build(kernel: Kernel, share: Path, environment: dict[str, str], scratch: Path) -> Path:
    tree = scratch / "initramfs"
    for folder in ("bin", "config", "dev", "guest", "host", "modules"):
        (tree / folder).mkdir(parents=True)
    shutil.copy(sysroot.busybox(kernel.arch), tree / "bin")
    shutil.copy(HARNESS / "init", tree)
    shutil.copy(HARNESS / "agent", tree)
    for driver in kernel.drivers:
        shutil.copy(driver, tree / "modules")

    (tree / "config/root").write_text(f"{kernel.root}\n")
    (tree / "config/share").write_text(f"{share}\n")
    (tree / "config/visible").write_text("".join(
        f"{folder}\n" for folder in sorted([CHECKOUT, cache.root()])))
    exports = [f"export {key}={shlex.quote(value)}\n" for key, value in environment.items()]
    (tree / "config/environment").write_text(
        "".join(exports) + f"cd {shlex.quote(str(CHECKOUT))}\n")

    archive = scratch / "initramfs.cpio"
    names = sorted(str(path.relative_to(tree)) for path in tree.rglob("*"))
    call("cpio", "--create", "--format=newc", "--owner=0:0", "--file", archive, cwd=tree,
         stdin="\n".join(names))
    return archive
