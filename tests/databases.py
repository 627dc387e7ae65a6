# SPDX-License-Identifier: GPL-2.0-only
"""Real databases for exports: DuckDB, and a ClickHouse server that is unpacked, not installed."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from harness import cache, conda
from harness.arch import HOST
from harness.archive import open_archive, unpack
from harness.host import call
from harness.sysroot import BOOKWORM

_PACKAGES = ["clickhouse-server", "clickhouse-client"]
# Of all that those depend on. The C library has to be that of the host's loader.
_KEPT = r"(clickhouse|lib(?!c6_|pam))"
_LISTENING = "0A"  # the state, in /proc/net/tcp

# With port 0 the kernel chooses, so the test cannot meet another program's port.
_CONFIG = """<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host> <tcp_port>0</tcp_port>
  <path>{folder}/data/</path> <tmp_path>{folder}/tmp/</tmp_path>
  <mark_cache_size>10000000</mark_cache_size> <timezone>UTC</timezone>
  <users_config>config.xml</users_config> <default_profile>default</default_profile>
  <profiles><default/></profiles> <quotas><default/></quotas>
  <users><default>
    <password/> <networks><ip>127.0.0.1</ip></networks>
    <profile>default</profile> <quota>default</quota>
  </default></users>
</yandex>
"""


class DuckDB:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._program = conda.environment("duckdb", "duckdb-cli") / "bin/duckdb"

    def run(self, sql: str) -> list[Any]:
        text = call(self._program, "-bail", "-init", os.devnull, "-jsonlines", "wplat.db",
                    cwd=self._folder, stdin=f"SET autoinstall_known_extensions = false; {sql}")
        return [json.loads(line) for line in text.split("\n") if line]


class ClickHouse:
    def __init__(self, folder: Path, env: dict[str, str]) -> None:
        self._folder, self._env = folder, env

    def shell(self, script: str, folder: Path, stdin: str = "", **variables: str) -> str:
        """In it, clickhouse-client reaches this server."""
        return call("bash", "-eo", "pipefail", "-c", script, cwd=folder, stdin=stdin,
                    env=self._env | variables)

    def run(self, sql: str) -> list[Any]:
        text = self.shell("clickhouse-client --multiquery --format JSONEachRow "
                          "--output_format_json_quote_64bit_integers=0", self._folder, sql)
        return [json.loads(line) for line in text.split("\n") if line]


def _fetch_clickhouse() -> Path:
    def fill(folder: Path, scratch: Path) -> None:
        with open_archive(BOOKWORM.name, HOST) as archive:
            debs = archive.download_closure(_PACKAGES, scratch)
        unpack([deb for deb in debs if re.match(_KEPT, deb.name)], folder)
        shutil.rmtree(folder / "usr/share")

    return cache.entry(f"clickhouse-{HOST.debian}", (_PACKAGES, _KEPT),
                       "fetching ClickHouse from Debian bookworm", fill)


def _port_of(server: "subprocess.Popen[bytes]", log: Path) -> int:
    """Waits until it listens."""
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):  # a descriptor was closed meanwhile
            sockets = {os.readlink(fd) for fd in Path(f"/proc/{server.pid}/fd").iterdir()}
            for fields in map(str.split, Path("/proc/net/tcp").read_text().splitlines()):
                if fields[3] == _LISTENING and f"socket:[{fields[9]}]" in sockets:
                    return int(fields[1].split(":")[1], 16)
        time.sleep(0.05)
    raise AssertionError(f"ClickHouse did not start:\n{log.read_text()}")


@contextmanager
def clickhouse(folder: Path, *programs: Path) -> Iterator[ClickHouse]:
    """A server with its data in `folder`. Its scripts also find the programs in those folders."""
    root, log = _fetch_clickhouse(), folder / "log"
    libraries = f"{root}/usr/lib/{HOST.triplet}:{root}/lib/{HOST.triplet}:{root}/usr/lib"
    (folder / "config.xml").write_text(_CONFIG.format(folder=folder))
    with log.open("w") as output:
        server = subprocess.Popen(
            ["setpriv", "--pdeathsig=KILL", "env", f"LD_LIBRARY_PATH={libraries}",
             root / "usr/sbin/clickhouse-server", f"--config-file={folder}/config.xml"],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        client = folder / "clickhouse-client"
        client.write_text(
            f"#!/bin/sh\nLD_LIBRARY_PATH='{libraries}' exec '{root}/usr/bin/clickhouse-client' "
            f'--host 127.0.0.1 --port {_port_of(server, log)} "$@"\n')
        client.chmod(0o755)
        yield ClickHouse(folder, {"PATH": ":".join(map(str, [folder, *programs,
                                                             os.environ["PATH"]]))})
    finally:
        server.kill()
        server.wait()
