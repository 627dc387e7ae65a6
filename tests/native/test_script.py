# SPDX-License-Identifier: GPL-2.0-only
"""wplat script, by known answers, against the report, and as speedscope reads it."""

import re
from collections import Counter

import pytest

import invented
from released import V1
from support import report, totals, wplat
from viewers import speedscope

ENTRY = re.compile(r"(?P<comm>\S.*?) +(?P<tid>\d+) \[\d{3}\] +(?P<time>\d+\.\d{6}): +"
                   r"(?P<period>\d+) (?P<event>\S+): \n(?P<stack>(\t *[\da-f]+ .+ \(\S+\)\n)+)\n")


def entries(*args):
    text = wplat("script", *args).stdout
    assert ENTRY.sub("", text) == ""
    return list(ENTRY.finditer(text))


def in_speedscope(folder, recording):
    (folder / "samples.txt").write_text(wplat("script", recording).stdout, "utf-8")
    return speedscope(folder / "samples.txt")


def test_the_layout(tmp_path):
    path = invented.build(tmp_path / "build.data")
    assert wplat("script", path, "--symbols", "vfs_read,app+0x1000,[lost]").stdout == (
        "ld 10002 [000]     0.000000: 2000000000 cpu-clock: \n"
        "\t               0 [lost] ([unknown])\n"
        "\n"
        "ld 10002 [003]     2.000000: 2000000000 cpu-clock: \n"
        "\t            1010 app+0x1000+0x10 (/bin/app)\n"
        "\t            1010 main+0x10 (/bin/app)\n"
        "\n"
        "cc 10001 [003]     3.000000: 4000000000 cpu-clock: \n"
        "\t            1010 vfs_read+0x10 ([kernel])\n"
        "\t            1010 read+0x10 (/lib/libc.so)\n"
        "\t            1010 main+0x10 (/bin/app)\n"
        "\n")


@pytest.mark.parametrize("weight, options", [("cpu", []), ("wall", ["--weight", "wall"])])
def test_samples_are_in_time_order_and_add_up_to_the_report(weight, options):
    (scope,) = report(V1, engine="module")["scopes"]
    listed, periods = entries(V1, *options), Counter()
    for entry in listed:
        periods[entry["comm"]] += int(entry["period"])
    assert periods == totals(scope, field=f"{weight}_ns")
    assert Counter(entry["comm"] for entry in listed
                   if "[unsampled]" not in entry["stack"]) == totals(scope, field="samples")
    assert {entry["event"] for entry in listed} == {f"{weight}-clock"}
    times = [float(entry["time"]) for entry in listed]
    assert times == sorted(times)


def test_speedscope_shows_each_thread_from_its_first_sample_to_its_last(tmp_path):
    times = {}
    for entry in entries(V1):
        times.setdefault("{comm} tid: {tid}".format_map(entry), []).append(float(entry["time"]))
    profiles = {profile["name"]: profile for profile in in_speedscope(tmp_path, V1)}
    assert set(profiles) == set(times)
    for name, seen in times.items():
        if len(seen) > 1:
            assert profiles[name]["total"] == pytest.approx(seen[-1] - seen[0]), name
    (pack,) = (profile for name, profile in profiles.items() if name.startswith("pack"))
    assert sum(seconds for names, seconds in pack["stacks"]
               if names[-1] == "serial_work") == pytest.approx(0.7, abs=0.02)


def test_speedscope_keeps_the_address_of_a_nameless_function(tmp_path):
    profiles = in_speedscope(tmp_path, invented.build(tmp_path / "build.data"))
    (ld,) = (profile for profile in profiles if profile["name"] == "ld tid: 10002")
    assert [names for names, _ in ld["stacks"]] == [["[lost]"], ["main", "app+0x1000"]]


def test_awkward_names(tmp_path):
    path = invented.awkward(tmp_path / "awkward.data")
    assert len(entries(path)) == 2 * len(invented.AWKWARD)
    for tid, (profile, (_, shown, _)) in enumerate(
            zip(in_speedscope(tmp_path, path), invented.AWKWARD, strict=True), 10001):
        assert profile["name"].endswith(f" tid: {tid}")
        assert [names for names, _ in profile["stacks"]] == [["main", shown.lstrip()]]
        assert profile["total"] == pytest.approx(0.001)
