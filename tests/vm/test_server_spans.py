# SPDX-License-Identifier: GPL-2.0-only
"""Spans in unmodified servers, against those servers' own logs of slow requests."""

import json
import re
from pathlib import Path

import pytest

from harness import DEFAULT_KERNEL, fetch_servers
from lab import Lab
from support import wplat

pytestmark = [pytest.mark.slow, pytest.mark.only_on(DEFAULT_KERNEL)]

MS = 1_000_000

# A session twice holds a lock for a while after the load has begun to wait for it.
POSTGRES = r"""
    start_postgres memory -c log_min_duration_statement=0
    queries() { client psql -qo /dev/null -f <(yes 'TABLE pgbench_branches;' | head -"$1"); }
    locked() {
        rm -f sent
        client psql -qo /dev/null -c 'BEGIN; LOCK pgbench_branches' -c '\! : >sent
            until pgrep -f "^postgres: .* waiting" >/dev/null; do sleep 0.1; done; sleep 0.3' &
        await test -e sent
        queries 100
        wait $!
    }
    queries 1
    earlier=$(wc -l <log)
    start postgres.data -F 99 --cgroup server \
        --span usdt:postgresql:query__start..usdt:postgresql:query__done
    locked
    locked
    finish
    tail -n +$((earlier + 1)) log >postgres.log
"""

# SCAN looks at a few keys, and KEYS at all, with the same matcher. The commands that set and read
# the logs are outside the recording.
REDIS = r"""
    start_redis memory --appendonly no --enable-debug-command yes \
        --slowlog-log-slower-than 0 --slowlog-max-len 1000
    client redis-cli debug populate 40000
    client redis-cli <<<$'KEYS *x\nSCAN 0\nSLOWLOG RESET\nCONFIG RESETSTAT'
    start redis.data -F 199 --cgroup server --span call
    for _ in 1 2 3; do
        yes 'SCAN 0 MATCH *x COUNT 200' | head -100
        echo 'KEYS *1*x'
    done | client redis-cli >answers
    finish
    client redis-cli info commandstats >redis.counts
    client redis-cli --json slowlog get 1000 >redis.log
"""


@pytest.fixture(scope="module")
def recorded(guest):
    with Lab(guest) as lab:
        lab.run(f""". {Path(__file__).with_name('servers.sh')}
            mount_servers {fetch_servers()}
            mkdir -m 777 /run/memory
            trap 'end_cgroup server; unmount_servers; rm -r /run/memory' EXIT
            {POSTGRES}
            end_cgroup server
            {REDIS}""")
        yield lab.folder


def spans(path, *options):
    whole = json.loads(wplat("spans", "--json", "-i", path, *options).stdout)
    assert whole["engine"] == "module"
    return whole


def summary(path):
    (scope,) = spans(path)["scopes"]
    (only,) = scope["spans"]
    return only


def lengths(path):
    return sorted(span["length_ns"] for span in spans(path, "--list")["list"])


def test_postgres_queries_agree_with_its_log(recorded):
    logged = sorted(float(ms) * MS for ms in
                    re.findall(r"duration: ([\d.]+) ms", (recorded / "postgres.log").read_text()))
    assert summary(recorded / "postgres.data")["count"] == len(logged) == 202
    assert logged[-2] > 300 * MS
    assert lengths(recorded / "postgres.data")[-2:] == pytest.approx(logged[-2:], rel=0.02)


def test_the_tail_of_postgres_is_put_down_to_the_lock(recorded):
    first = summary(recorded / "postgres.data")["causes"][0]
    assert (first["object"], first["holder"]) == ("a PostgreSQL table or row lock", "postgres")


def test_redis_commands_agree_with_its_slow_log(recorded):
    counts = dict(re.findall(r"cmdstat_(\S+):calls=(\d+)", (recorded / "redis.counts").read_text()))
    del counts["config|resetstat"]
    assert summary(recorded / "redis.data")["count"] == sum(map(int, counts.values())) >= 303
    log = json.loads((recorded / "redis.log").read_text())
    logged = sorted(us * 1000 for _, _, us, words, *_ in log if words[0] == "KEYS")
    assert lengths(recorded / "redis.data")[-3:] == pytest.approx(logged, rel=0.02)


def test_the_tail_of_redis_is_put_down_to_keys(recorded):
    assert summary(recorded / "redis.data")["causes"][0]["function"] == "keysCommand"
