# SPDX-License-Identifier: GPL-2.0-only
"""Programs from conda-forge, installed once into the cache."""

import hashlib
import shutil
from pathlib import Path

from . import cache
from .errors import HarnessError
from .host import call, note


def environment(name: str, *packages: str) -> Path:
    """Return a prefix that holds `packages`, with their programs in bin.

    A prefix has its own path written into its files, so it cannot be a cache.entry(), which is
    renamed. A marker says that it is whole.
    """
    digest = hashlib.sha256(repr(packages).encode()).hexdigest()
    prefix = cache.root() / f"conda-{name}-{digest[:8]}"
    whole = prefix / ".whole"
    if whole.exists():
        return prefix
    if not shutil.which("micromamba"):
        raise HarnessError(f"micromamba is needed to fetch {' '.join(packages)} from conda-forge: "
                           "install it from its makers, the mamba project, and put it on PATH")
    with cache.locked(cache.root() / "conda"):
        if not whole.exists():
            note(f"fetching {' '.join(packages)} into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            call("micromamba", "create", "--yes", "--quiet", "--root-prefix",
                 cache.root() / "conda", "--prefix", prefix, "--override-channels", "--channel",
                 "conda-forge", *packages)
            whole.touch()
    return prefix
