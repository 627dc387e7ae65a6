# SPDX-License-Identifier: GPL-2.0-only
"""Real waits on the perf engine, which may have no wake-ups here."""

import json
import subprocess

from support import WORKLOADS, near, wplat


def record(folder, *command):
    """Returns what the program measured for itself."""
    done = wplat("record", "--engine", "perf", "--off-cpu", "--", *command, cwd=folder)
    return int(done.stdout.split()[-1])


def rows(folder, *args):
    (scope,) = json.loads(wplat(*args, "--json", cwd=folder).stdout)["scopes"]
    return scope["rows"]


def test_a_stall_is_the_reader_s_and_not_the_heartbeat_s(tmp_path):
    subprocess.run(["mkfifo", tmp_path / "gate"], check=True)
    with subprocess.Popen(["timeout", "60", "sh", "-c", "until [ -e reading ]; do sleep 0.05; done;"
                           "sleep 1.5; echo >gate"], cwd=tmp_path):
        waited = record(tmp_path, WORKLOADS / "culprits", "stall", "gate")
    asleep = rows(tmp_path, "waits", "--off-cpu")
    assert sum(row["wall_ns"] for row in asleep
               if row["object"] == str(tmp_path / "gate")) == near(waited, 0.05)
    # Where the heartbeat's wait for a CPU is seen, that idle time is rightly its own.
    idle = [row for row in rows(tmp_path, "waits") if row["reason"] != "runnable"]
    assert (idle[0]["comm"], idle[0]["syscall"]) == ("culprits", "read")
    assert idle[0]["wall_ns"] > 0.9 * sum(row["wall_ns"] for row in idle)


def test_a_convoy_is_its_owner_s(tmp_path):
    waited = record(tmp_path, WORKLOADS / "culprits", "convoy")
    first = rows(tmp_path, "waits", "--locks", "-s", "object,holder")[0]
    assert (first["object"], first["holder"]) == ("table_lock", "owner")
    assert first["wall_ns"] == near(waited, 0.05)
