# SPDX-License-Identifier: GPL-2.0-only
"""export --format jsonl and --label, and the statements of docs/fleet.md in real databases."""

import json
import re
import shutil
import time
from collections import Counter
from statistics import median

import pytest

import invented
from databases import DuckDB, clickhouse
from noisy_builds import Serial
from released import V1_BUILDS
from story import small_build
from support import ROOT, SECOND, WPLAT, wplat
from viewers import pprof

pytestmark = pytest.mark.xdist_group("fleet")

PAGE = (ROOT / "docs/fleet.md").read_text()
KEYS = re.search(r"the keys are (.*)", wplat("export", "-s", "?", status=2).stderr)[1].split(", ")
DAY = 24 * 3600
ODD_STEP = "gen 'a\"b\\\n\udcff;--"
ODD_LABEL = "it's \"x\"\\\n\udcff"
# Days ago, the commit, its branch, its exit status, and the seconds of two of its steps.
HISTORY = [(50, "old", "main", 0, 1, 4), (20, "c1", "main", 0, 10, 4),
           (15, "c2", "main", 0, 11, 4), (12, "broken", "main", 2, 90, 0.5),
           (10, "1a2b3c", "main", 0, 17, 3), (7, "trial", ODD_LABEL, 0, 10, 70),
           (5, "c4", "main", 0, 16, 5)]
HOSTS = {"fast": 1, "usual": 1.25, "slow": 2}


def lines_of(path, *args):
    text = wplat("export", "-i", path, "--format", "jsonl", "-o", "-", *args).stdout
    return [json.loads(line) for line in text.split("\n")[:-1]]


def scopes_of(path, *args):
    return json.loads(wplat("report", "--json", "-i", path, *args).stdout)["scopes"]


def test_the_lines(tmp_path):
    """The schema is a promise: fields may be added to these, and none may change."""
    path = Serial({"cc -c a.c": 2}, idle=1, host="ci7", date="1700000000", engine="perf",
                  event="cpu-clock", status="0").write(tmp_path / "a")
    row, idle = lines_of(path, "-s", "step,pid", "--label", "commit=1a=2b", "--label", "pr=")
    shared = {"schema_version": 1, "recording": row["recording"], "started": 1700000000,
              "host": "ci7", "engine": "perf", "event": "cpu-clock", "weights": "ledger",
              "command_status": "0", "complete": 1, "label_commit": "1a=2b", "label_pr": "",
              "scope": "make", "scope_elapsed_ns": 3 * SECOND, "scope_cpu_ns": 2 * SECOND,
              "sort_keys": "step,pid", "samples": 0}
    assert row.items() >= (shared | {"kind": "row", "step": "compile a.c", "pid": 100, "runs": 1,
                                     "wall_ns": 2 * SECOND, "cpu_ns": 2 * SECOND,
                                     "idle_ns": 0}).items()
    assert idle == shared | {"kind": "idle", "step": "[idle]", "wall_ns": 0, "cpu_ns": 0,
                             "idle_ns": SECOND}
    assert [field for field in idle if f"`{field}`" not in PAGE] == ["label_commit", "label_pr"]
    assert lines_of(path)[0]["recording"] == row["recording"]
    later = lines_of(path, "--time", "2,3")[0]
    assert (later["started"], later["scope_elapsed_ns"]) == (1700000002, SECOND)
    assert later["recording"] != row["recording"]


@pytest.mark.parametrize("options", [*(f"-s {key}" for key in KEYS), "-s step,sym --time 0.1,0.6",
                                     "-s time --time-quantum 250ms"])
def test_any_keys_give_the_rows_of_the_report(tmp_path, options):
    for path in small_build(tmp_path / "a"), V1_BUILDS["module"]:
        lines = lines_of(path, *options.split())
        for scope in scopes_of(path, *options.split()):
            *rows, idle = (line for line in lines if line["scope"] == scope["name"])
            assert len(rows) == len(scope["rows"]) and idle["kind"] == "idle"
            assert all(line.items() >= row.items() for line, row in zip(rows, scope["rows"]))
            assert idle["scope_elapsed_ns"] == scope.get("stretch", scope)["elapsed_ns"] == \
                pytest.approx(sum(line["wall_ns"] + line["idle_ns"] for line in [*rows, idle]),
                              rel=1e-4)


def test_pprof_has_the_labels_on_every_sample(tmp_path):
    for commit, scopes in ("a", 1), ("b'\"\n", 2):
        wplat("export", "-i", invented.build(tmp_path / "data", scopes), "--label", "ci=yes",
              "--label", f"commit={commit}", "-o", tmp_path / f"{scopes}.pprof")
    tags = pprof("-tags", tmp_path / "1.pprof", tmp_path / "2.pprof")
    assert re.search(r"ci: Total 21\.0s\n.*: yes\n", tags)
    assert re.search(r"commit: Total 21\.0s\n +11\.0s .*: b'\"\\x0a\n +10\.0s .*: a\n", tags)


@pytest.mark.parametrize("args, message", [
    ("--format jsonl --label commit", "KEY=VALUE"),
    ("--format jsonl --label =1", "KEY=VALUE"),
    ("--format jsonl --label a.b=1", "letters, digits and _"),
    ("--format jsonl --label a=1 --label A=2", "given twice"),
    (f"--format jsonl --label {'a' * 65}=1", "64 bytes to a key"),
    ("--format jsonl --weight cpu", "takes no --weight"),
    ("--format pprof --label comm=x", "choose another key"),
    ("--format pprof -s step", "need --format jsonl"),
    ("--label a=1", "jsonl and pprof do"),
])
def test_mistakes(tmp_path, args, message):
    assert message in wplat("export", *args.split(), cwd=tmp_path, status=2).stderr


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """By commit and host: a folder with its wplat.data."""
    folders = {}
    for days, commit, branch, status, parse, link in HISTORY:
        for host, slowdown in HOSTS.items():
            folder = folders[commit, branch, host] = tmp_path_factory.mktemp("build")
            steps = {"cc -c parse.c": parse * slowdown, "ld -o app": link * slowdown, ODD_STEP: 2}
            Serial(steps, idle=1, host=host, date=str(int(time.time()) - days * DAY),
                   status=str(status)).write(folder / "wplat.data")
    for name, make in ("real", lambda path: shutil.copy(V1_BUILDS["module"], path)), \
                      ("awkward", invented.awkward):
        folder = folders[name, name, ""] = tmp_path_factory.mktemp(name)
        make(folder / "wplat.data")
    return folders


def statements(heading):
    """The blocks of that section, by the comment that each begins with."""
    section = PAGE.split(f"\n## {heading}")[1].split("\n## ")[0]
    return {title: text for text, title in re.findall(r"```\w+\n((?:--|#) (.*?)\n.*?)```", section,
                                                      re.DOTALL)}


@pytest.fixture(scope="module", params=["DuckDB", "ClickHouse"])
def database(request, builds, tmp_path_factory):
    """It holds every build by step, and the awkward one also by command and function."""
    folder, blocks = tmp_path_factory.mktemp("database"), statements(request.param)
    (folder / "exports").mkdir()
    wplat("export", "-s", "comm,sym", "-o", folder / "exports/other.jsonl",
          cwd=builds["awkward", "awkward", ""])
    if request.param == "DuckDB":
        for i, ((commit, branch, _), build) in enumerate(builds.items()):
            wplat("export", "-s", "step", "--label", f"commit={commit}", "--label",
                  f"branch={branch}", "-o", folder / f"exports/{i}.jsonl", cwd=build)
        duckdb = DuckDB(folder)
        duckdb.run(blocks.pop("The tables"))
        yield duckdb, blocks
        return
    with clickhouse(folder, WPLAT.parent) as server:
        server.run(blocks.pop("The tables"))
        script = blocks.pop("Send an export")
        for (commit, branch, _), build in builds.items():
            server.shell(script, build, COMMIT=commit, BRANCH=branch)
        server.shell("cat exports/other.jsonl |" + script.split("|")[1], folder)
        yield server, blocks


def seconds_by_step(builds, commit):
    """From wplat report: the median over the hosts of each step's elapsed and CPU time."""
    times = {}
    for (each, _, _), folder in builds.items():
        for scope in scopes_of(folder / "wplat.data", "-s", "step") if each == commit else []:
            idle = scope["idle_ns"] - sum(row["idle_ns"] for row in scope["rows"])
            times.setdefault("[idle]", []).append((idle, 0))
            for row in scope["rows"]:
                times.setdefault(row["step"], []).append((row["wall_ns"] + row["idle_ns"],
                                                          row["cpu_ns"]))
    return {step: [median(column) / SECOND for column in zip(*pairs)]
            for step, pairs in times.items()}


def test_the_documented_queries_give_the_numbers_of_the_report(database, builds):
    server, blocks = database
    answers = {title: server.run(sql) for title, sql in blocks.items()}
    reported = {commit: seconds_by_step(builds, commit) for commit in ("old", "c1", "c2", "1a2b3c",
                                                                       "c4")}
    assert {row["step"]: [row["elapsed_s"], row["cpu_s"]]
            for row in answers.pop("Where did the time go at one commit?")} == reported["1a2b3c"]
    assert [(row["label_commit"], row["builds"], row["elapsed_s"])
            for row in answers.pop("How long did each commit take to build?")] == \
        [(commit, 3, sum(elapsed for elapsed, _ in steps.values()))
         for commit, steps in reported.items()]

    def growth(step, since, until):
        return reported[until][step][0] - reported[since][step][0]

    first, second, *rest = answers.pop("Which step has grown most this month, and at which commit?")
    assert first == {"scope": "make", "step": "compile parse.c", "at_commit": "1a2b3c",
                     "grown_s": growth("compile parse.c", "c1", "c4"),
                     "jump_s": growth("compile parse.c", "c2", "1a2b3c")}
    assert (second["step"], second["at_commit"], second["grown_s"]) == \
        ("link app", "c4", growth("link app", "c1", "c4"))
    assert [row["grown_s"] for row in rest] == [0, 0]
    if not isinstance(server, DuckDB):
        assert [(row["host"], row["elapsed_s"] * SECOND)
                for row in answers.pop("Which machines build one commit slowest?")] == \
            [(host, scopes_of(builds["1a2b3c", "main", host] / "wplat.data")[0]["elapsed_ns"])
             for host in reversed(HOSTS)]
    assert not answers


def test_a_real_build_keeps_every_nanosecond(database, builds):
    fields = "wall_ns", "cpu_ns", "idle_ns", "samples"
    stored = database[0].run(f"SELECT scope, step, {', '.join(fields)} FROM wplat "
                             "WHERE label_commit = 'real' AND kind = 'row';")
    reported = [(scope["name"], row["step"], *map(row.get, fields))
                for scope in scopes_of(V1_BUILDS["module"], "-s", "step") for row in scope["rows"]]
    assert len(reported) > 5
    assert Counter(tuple(row.values()) for row in stored) == Counter(reported)


def test_names_stay_text(database):
    server, _ = database
    stored = server.run("SELECT comm, sym FROM wplat WHERE sort_keys = 'comm,sym' "
                        "AND kind = 'row';")
    assert sorted((row["comm"], row["sym"]) for row in stored) == \
        sorted((name, name) for _, name, _ in invented.AWKWARD)
    (row,) = server.run("SELECT DISTINCT label_branch, step FROM wplat "
                        "WHERE label_commit = 'trial' AND step LIKE 'gen%';")
    # In a step's name, a newline has become a space.
    assert row == {"label_branch": "it's \"x\"\\\\x0a\\xff", "step": "gen 'a\"b\\ \\xff;--"}
