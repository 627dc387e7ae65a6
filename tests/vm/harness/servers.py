# SPDX-License-Identifier: GPL-2.0-only
"""PostgreSQL, Redis, nginx and their load generators, for guests to run.

They are unpacked and never installed, so no package's script can start one on the host.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path

from . import cache
from .arch import HOST
from .archive import open_archive, unpack
from .host import call
from .sysroot import BOOKWORM

_PACKAGES = ["postgresql-15", "redis-server", "nginx", "wrk"]
# Of all that those depend on. The C library has to be that of the host's loader.
_KEPT = r"(postgresql-(client-)?15_|redis|nginx|wrk|lib(?!c6_|c-|llvm|perl|z3))"

# The tables of `pgbench --initialize`, which needs a running server and takes a guest long.
_TABLES = """\
CREATE TABLE pgbench_branches AS SELECT 1 AS bid, 0 AS bbalance
CREATE TABLE pgbench_tellers AS SELECT generate_series(1, 10) AS tid, 1 AS bid, 0 AS tbalance
CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp)
CREATE TABLE pgbench_accounts AS SELECT generate_series(1, 100000) AS aid, 1 AS bid, 0 AS abalance
ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid)
VACUUM (FREEZE, ANALYZE)
"""


def _make_database(root: Path, archive: Path) -> None:
    """In single-user mode, which opens no socket. PostgreSQL refuses to run as root."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(root / "usr", folder / "usr", symlinks=True)
        programs, data = folder / "usr/lib/postgresql/15/bin", folder / "data"
        user = [] if os.geteuid() else ["setpriv", "--reuid=65534", "--regid=65534",
                                        "--clear-groups"]
        env = {"LD_LIBRARY_PATH": f"{folder}/usr/lib/{HOST.triplet}"}
        call(*user, programs / "initdb", "--no-sync", "--no-locale", "--auth=trust",
             "--username=postgres", "--wal-segsize=4", data, cwd=folder, env=env)
        call(*user, programs / "postgres", "--single", "-F", "-D", data, "-c", "exit_on_error=on",
             "-c", "wal_level=minimal", "-c", "max_wal_senders=0", "postgres",
             stdin=_TABLES, cwd=folder, env=env)
        # A guest would spend seconds on copying the two templates.
        call("tar", "--create", "--file", archive, "--exclude=base/1/*", "--exclude=base/4/*",
             "--owner=65534", "--group=65534", "--numeric-owner", "data", cwd=folder)


def fetch_servers() -> Path:
    """A root with the programs and their libraries, and pgbench's database in `database.tar`."""

    def fill(folder: Path, scratch: Path) -> None:
        with open_archive(BOOKWORM.name, HOST) as archive:
            debs = archive.download_closure(_PACKAGES, scratch)
        unpack([deb for deb in debs if re.match(_KEPT, deb.name)], folder)
        shutil.copytree(folder / "lib", folder / "usr/lib", symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(folder / "lib")
        _make_database(folder, folder / "database.tar")

    return cache.entry(f"servers-{HOST.debian}", (_PACKAGES, _KEPT, _TABLES),
                       "fetching PostgreSQL, Redis and nginx from Debian bookworm", fill)
