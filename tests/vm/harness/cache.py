# SPDX-License-Identifier: GPL-2.0-only
"""Folders that are made once and shared by every checkout and run."""

import fcntl
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .host import note

# Raise this when the contents of an entry change in a way that its recipe does not show.
_LAYOUT = 1


def root() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    path = Path(os.environ.get("WPLAT_CACHE") or base / "wplat").expanduser().resolve()
    path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs away from `path`. The lock ends with its process."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_name(f".{path.name}.lock"), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"waiting for another run to finish with {path}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def entry(name: str, recipe: object, doing: str, fill: Callable[[Path, Path], None]) -> Path:
    """Return the folder for `name` and `recipe`, calling fill(folder, scratch) if it is missing.

    The folder is renamed into place once it is whole, so it must not refer to its own path.
    """
    digest = hashlib.sha256(repr((_LAYOUT, recipe)).encode()).hexdigest()
    path = root() / f"{name}-{digest[:8]}"
    if path.exists():
        return path
    with locked(path):
        if path.exists():
            return path
        prefix = f".{path.name}.partial-"
        for abandoned in root().glob(f"{prefix}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        note(f"{doing} into {path}")
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix=prefix, dir=root()) as partial:
            folder, scratch = Path(partial, "entry"), Path(partial, "scratch")
            folder.mkdir()
            scratch.mkdir()
            fill(folder, scratch)
            folder.rename(path)
        note(f"{name} is ready after {time.monotonic() - start:.0f} s")
    return path
