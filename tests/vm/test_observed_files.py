# SPDX-License-Identifier: GPL-2.0-only
"""The files that the module sees a build write and read, and each process's peak memory."""

import json
import re
from errno import EBUSY, EINVAL, ENODEV

import pytest

from module_client import (GOOD, MACHINE, SMALL, background, check_totals, command, expect, parse,
                           run, succeeded)
from support import SECOND, check_ledgers, records_of, wplat

FILES, ALL_READS = 128, 256
MIB = 1 << 20


def write_makefile(lab, text):
    """The shell command that makes one. A recipe follows its rule after a semicolon."""
    (lab.folder / "rules").write_text(re.sub(r"(?m)^ +", "", text))
    return f"cp {lab.folder}/rules Makefile"


def ask(lab, verb, *args, file="wplat.data"):
    whole = json.loads(wplat(verb, "--json", "-i", lab.folder / file, *args).stdout)
    assert whole["engine"] == "module"
    return whole


def readers(lab, file="wplat.data"):
    """How many steps read each file in the test's folder."""
    check_ledgers(ask(lab, "report", file=file), "module")
    whole = ask(lab, "report", "-s", "file", "--percent-limit", "0", file=file)
    assert whole["files"] == "observed"
    return {row["file"]: row["readers"] for row in whole["scopes"][0]["rows"]
            if not row["file"].startswith(("/", "../"))}


def waited_for(lab):
    """The files that the critical path goes through, in order."""
    rows = ask(lab, "path")["scopes"][0]["rows"]
    assert all(row["after"] == "file" for row in rows if "after_file" in row)
    return list(dict.fromkeys(row["after_file"] for row in rows if "after_file" in row))


def lost(lab):
    return ask(lab, "report")["losses"].get("file_uses", 0)


@pytest.mark.matrix
def test_a_header_that_no_argument_names_is_an_edge(lab):
    lab.run(write_makefile(lab, """
        all: aside made.h use.i
        made.h: ; sh generate.sh
        aside: ; play sleep=0.5 >played
        use.i: ; cpp -nostdinc use.c -o use.i""") + """
        echo 'sleep 1; echo "int made;" >made.h' >generate.sh
        echo '#include "made.h"' >use.c
        record -F 99 -- make -s""")
    assert waited_for(lab) == [f"{lab.inside}/made.h"] and not lost(lab)
    aside = lab.played.wall("sleep")
    # With more slots, only the step that nothing needs leaves the path.
    one, four = ask(lab, "predict", "--cpus", "4", "--jobs", "1,4")["scopes"][0]["predictions"]
    assert one["elapsed_ns"] - four["elapsed_ns"] == pytest.approx(aside, abs=0.1 * SECOND)


@pytest.mark.matrix
def test_a_file_is_followed_through_renames_links_mounts_and_an_exec(lab):
    """The first shell exits with `held` open, so the kernel closes it."""
    lab.run(write_makefile(lab, """
        all: 1 2 3 4 5 6 7
        1: ; sh -c 'exec 3>held; cat /bin/true >&3; sleep 0.1'
        2: ; cp held part
        3: ; mv part 'sub/re named'
        4: ; sh -c 'cat sub/../alias >copy; ln copy sub/linked'
        5: ; cp bound/linked tool
        6: ; sh -c 'cat tool >program; chmod +x program'
        7: ; ./program""") + """
        mkdir sub bound
        ln -s 'sub/re named' alias
        mount --bind sub bound
        trap 'umount bound' EXIT
        record -F 99 -- make -s""")
    chain = ["held", "part", "sub/re named", "sub/linked", "tool", "program"]
    assert waited_for(lab) == [f"{lab.inside}/{name}" for name in chain] and not lost(lab)


def test_all_reads_are_only_the_scopes_and_only_on_request(lab):
    lab.run(write_makefile(lab, """
        all: one two log
        one: ; sort source common -o one
        two: ; sort common one -o two
        log: ; sh -c 'echo done >>two; echo >gate; read line <gate'""") + """
        touch source common private
        mkfifo gate
        outsider() { read -r <gate; cat private one >outside; mv outside moved; echo >gate; }
        outsider & record -F 99 -o all.data --files -- make -s
        rm one two
        outsider & record -F 99 -- make -s
        rm one two
        outsider & record -F 99 -o none.data --no-files -- make -s""")
    assert readers(lab, "all.data") == {"source": 1, "common": 2, "one": 1}
    names = ("one", "common", "private", "outside", "moved")
    for file, expected in ("all.data", names[:2]), ("wplat.data", names[:1]), ("none.data", ()):
        stored = records_of(lab.folder / file)
        found = tuple(name for name in names if f"{lab.inside}/{name}".encode() in stored)
        assert found == expected
        assert (b"\x02\x05files" in stored) == bool(expected), "the string for that info's key"


def test_file_systems_come_and_go_here_and_in_a_container(lab):
    """The recorder needs a moment to notice each. An unmount that finds one busy fails make."""
    lab.run(write_makefile(lab, """
        all: 1 2 3 4 5 6
        1: ; mount -t tmpfs none 'new fs'; sleep 0.3; sort Makefile -o 'new fs/first'
        2: ; sort 'new fs/first' -o outer; umount 'new fs'
        3: ; mount -t tmpfs none later; sleep 0.3
        4: ; sort outer -o later/second
        5: ; sort later/second -o third; umount later
        6: ; unshare -m sh -c 'mount -t tmpfs none own; mount --bind . view; exec make -s 7 8 9'
        7: ; sleep 0.1; sleep 0.3
        8: ; sort view/third -o own/fourth
        9: ; sort own/fourth -o view/last""") + """
        mkdir 'new fs' later own view
        record -F 99 --files -- make -s""")
    assert set(readers(lab)) == {"Makefile", "new fs/first", "outer", "later/second", "third",
                                 "own/fourth"}
    assert not lost(lab)


def test_a_path_that_is_too_long_is_a_loss(lab):
    lab.run("""record -F 99 -- bash -c 'printf -v name %0200d 0
                   for _ in {1..21}; do mkdir $name; cd $name; done; : >deep'""")
    assert lost(lab) == 1


@pytest.mark.matrix
def test_a_peak_is_the_steps_own_and_not_its_drivers(lab):
    """make holds 8 MiB of text several times over, and starts its jobs with vfork()."""
    lab.run(write_makefile(lab, f"""
        BALLAST := $(file <ballast)
        all: large small
        large: ; dd if=/dev/zero of=/dev/null bs={64 * MIB} count=1 status=none
        small: ; sleep 0.01""") + f"""
        head -c {8 * MIB} /dev/zero | tr '\\0' x >/run/ballast; ln -s /run/ballast .
        record -F 99 -- make -s; rm /run/ballast""")
    peaks = {row["step"].split()[0]: row.get("max_rss_bytes", 0)
             for row in lab.scope("-s", "step", "--percent-limit", "0")["rows"]}
    assert 63 * MIB < peaks["dd"] < 70 * MIB
    assert peaks["sleep"] < 4 * MIB < 8 * MIB < peaks["driver"]


def test_what_is_refused(guest):
    expect(guest, "open", "create", ("watch fs_type=tmpfs", EBUSY, "not observing"),
           (f"configure flags={MACHINE | ALL_READS} {SMALL}", EINVAL, "without files"),
           f"configure {GOOD}", ("watch fs_type=tmpfs", EBUSY, "not observing"), "close",
           "open", "create", f"configure flags={MACHINE | FILES} {SMALL}",
           ("watch", EINVAL, "names no type"), ("watch fs_type=nonesuch", ENODEV, "no such type"),
           (f"watch fs_type={'x' * 256}", EINVAL, None), "watch fs_type=tmpfs", "start",
           "watch fs_type=tmpfs", "stop", ("watch fs_type=tmpfs", EBUSY, "not observing"))


@pytest.mark.matrix
@pytest.mark.sanitized
def test_a_storm_of_files_and_unmounts_across_unloads(guest):
    """Recordings end stopped, running and never started, while file systems come and go."""
    storm = """bash -ec 'mkdir -p /tmp/storm/fs; cd /tmp/storm
        while :; do for n in {1..50}; do echo >$n; read <$n; done; sleep 0.02; done &
        while :; do
            mount -t tmpfs none fs; echo >fs/a; mv fs/a fs/b; ln fs/b fs/c; umount fs
        done'"""
    ready = ("open", "create", f"configure flags={MACHINE | FILES | ALL_READS} ring_pages=1 "
             "max_threads=256", "map", "watch fs_type=tmpfs")
    busy = (*ready, "start", *("watch fs_type=tmpfs", "record 50") * 4, "sleep 300")
    # On the debug kernel the storm alone does not always fill the ring.
    burst = "sh n=0; while [ $((n += 1)) -le 500 ]; do echo >/tmp/storm/burst$n; done"
    with background(guest, "files", f"unshare -m {storm}"):
        totals = succeeded(run(guest, *busy, burst, "stop", "finish"))[-1]
        for steps in (busy, ready):
            guest.run(f"""set -e; {command(*steps, "sh ! rmmod wplat 2>/dev/null")} >/run/steps
                          rmmod wplat; insmod "$WPLAT_KO" """)
            succeeded(parse(guest.run("cat /run/steps").stdout))
    guest.run("rm -r /tmp/storm /run/steps")
    check_totals(totals, guest.cpus)
    assert totals["files"] and totals["lost_file"]
    if guest.kernel_name == "debug":
        guest.check_leaks()
