# SPDX-License-Identifier: GPL-2.0-only
"""Real servers under load: each fault is the top finding, and following its advice ends it."""

from pathlib import Path

import pytest

from harness import DEFAULT_KERNEL, fetch_kernel, fetch_servers
from lab import Lab

pytestmark = [pytest.mark.slow, pytest.mark.only_on(DEFAULT_KERNEL)]

FAULTS = {"slow-disk", "lock", "neighbour"}
FUNCTIONS = f". {Path(__file__).with_name('servers.sh')}\n"

# The first load warms the guest's cache of the host's files, which would be a slow disk too.
SCRIPTS = {
    "postgres": """
        start_postgres slow
        postgres_load 2
        profile postgres-disk postgres_load 20
        start_postgres fast
        beside_session 'SELECT 1' postgres_load 2
        profile postgres-neighbour beside_neighbour 400 postgres_load 10
        profile postgres-lock beside_session 'BEGIN; LOCK pgbench_history' postgres_load 20
        profile postgres-healthy beside_session 'BEGIN; LOCK pgbench_history; END' postgres_load 20
        """,
    "redis": """
        start_redis slow
        profile redis-disk redis_load 60
        end_cgroup server
        start_redis fast
        profile redis-neighbour beside_neighbour 400 redis_load 300
        profile redis-healthy redis_load 1000
        """,
    "nginx": """
        start_nginx slow
        profile nginx-disk nginx_load 1
        end_cgroup server
        start_nginx fast
        profile nginx-neighbour beside_neighbour 400 nginx_load 1
        profile nginx-yielding beside_neighbour 1 nginx_load 1
        profile nginx-healthy nginx_load 1
        """,
}


class Runs:
    """Runs each server's script once, when a test first asks about it."""

    def __init__(self, lab):
        self.lab = lab
        self.done = set()

    def file(self, name):
        server = name.partition("-")[0]
        if server not in self.done:
            self.done.add(server)
            self.lab.run(f"{FUNCTIONS}trap 'end_cgroup server' EXIT\n{SCRIPTS[server]}")
        return self.lab.folder / name

    def findings(self, name):
        return self.lab.scope(file=self.file(f"{name}.data").name)["findings"]

    def rate(self, name):
        return float(self.file(f"{name}.rate").read_text())


@pytest.fixture(scope="module")
def runs(guest):
    drivers = " ".join(map(str, fetch_kernel(guest.kernel).disk_drivers))
    with Lab(guest) as lab:
        lab.run(f"{FUNCTIONS}set_up {fetch_servers()} {drivers}")
        yield Runs(lab)
        lab.run(f"{FUNCTIONS}tear_down")


@pytest.mark.parametrize("server", SCRIPTS)
def test_a_healthy_server_has_no_fault_and_gets_no_advice_for_builds(runs, server):
    findings = runs.findings(f"{server}-healthy")
    assert not {finding["kind"] for finding in findings} & {*FAULTS, "serial", "more-jobs"}
    assert "Do away with that wait" not in str(findings)


@pytest.mark.parametrize("server, syscall, file", [
    ("postgres", "fdatasync", "/run/slow/pg_wal/0000"),
    ("redis", "fdatasync", "/run/slow/appendonlydir/appendonly.aof"),
    ("nginx", "pread64", "/run/slow/page")])
def test_a_slow_disk_comes_first_with_its_file(runs, server, syscall, file):
    top = runs.findings(f"{server}-disk")[0]
    assert (top["kind"], top["syscall"]) == ("slow-disk", syscall)
    assert top["object"].startswith(file) and top["object"] in top["text"]
    assert runs.rate(f"{server}-healthy") > 2 * runs.rate(f"{server}-disk")


def test_postgres_queues_for_its_log_because_of_the_disk(runs):
    top, *others = runs.findings("postgres-disk")
    assert top["lock"] == "a PostgreSQL LWLock"
    assert top["lock_waited_ns"] > top["waited_ns"] / 4
    assert "lock" not in [finding["kind"] for finding in others]


@pytest.mark.parametrize("server", SCRIPTS)
def test_a_noisy_neighbour_comes_first_with_its_cgroup_and_command(runs, server):
    top = runs.findings(f"{server}-neighbour")[0]
    assert (top["kind"], top["behind"]) == ("neighbour", "batch/sha256sum")
    assert runs.rate(f"{server}-healthy") > 2 * runs.rate(f"{server}-neighbour")


def test_a_neighbour_with_a_lower_weight_costs_less(runs):
    before, after = (sum(finding["wall_ns"] for finding in runs.findings(f"nginx-{name}")
                         if finding["kind"] == "neighbour") for name in ("neighbour", "yielding"))
    assert after < before / 3
    assert runs.rate("nginx-yielding") > 1.5 * runs.rate("nginx-neighbour")


def test_a_table_lock_comes_first_with_the_idle_session_that_holds_it(runs):
    top = runs.findings("postgres-lock")[0]
    assert (top["kind"], top["object"], top["holder"]) == (
        "lock", "a PostgreSQL table or row lock", "postgres")
    assert top["activity"]["state"] == "blocked"
    assert top["activity"]["object"].startswith("tcp 127.0.0.1:")
    assert runs.rate("postgres-healthy") > 2 * runs.rate("postgres-lock")


def test_a_writer_that_outruns_the_disk_is_throttled(runs):
    runs.lab.run(f"""{FUNCTIONS}
        ratio=$(</proc/sys/vm/dirty_ratio)
        trap 'echo $ratio >/proc/sys/vm/dirty_ratio' EXIT
        write() {{
            record --off-cpu -F 99 -o $1 -- dd if=/dev/zero of=/run/slow/out bs=64K count=64
            rm /run/slow/out
        }}
        write raised
        echo 262144 >/proc/sys/vm/dirty_bytes
        write throttled""")
    raised, throttled = runs.lab.scope(file="raised"), runs.lab.scope(file="throttled")
    (finding,) = (each for each in throttled["findings"] if each["kind"] == "throttled-io")
    assert finding["object"] == "dirty-page throttling"
    assert finding["wall_ns"] > (throttled["elapsed_ns"] - raised["elapsed_ns"]) / 2
    assert "throttled-io" not in str(raised["findings"])
