# SPDX-License-Identifier: GPL-2.0-only
"""Call stacks and names from the module."""

import pytest

from go_programs import assert_marking_is_under_its_goroutine, go_program
from stacks import ENTRY, LIBC, MAIN, PROGRAMS, Recording, build, run
from support import ROOT

SPINNER = """
#include <linux/module.h>
#include <linux/sched/clock.h>

static int spinner_spin(const char *value, const struct kernel_param *parameter)
{
        for (u64 end = local_clock() + NSEC_PER_SEC / 2; local_clock() < end;)
                for (int i = 0; i < 100000; i++)
                        barrier();
        return 0;
}

module_param_call(spin, spinner_spin, NULL, NULL, 0200);
MODULE_DESCRIPTION("Spins when its parameter is written");
MODULE_LICENSE("GPL");
"""


def recording(lab):
    lab.report()
    return Recording(lab.folder / "wplat.data", engine="module")


@pytest.mark.matrix
def test_kernel_stacks_join_user_stacks(lab):
    program = build(lab.folder / "calls", "calls")
    lab.run(f"cp {program} prog; record -g -F 200 -- taskset -c 1 ./prog reading 1000")
    stacks = recording(lab).stacks("--comms", "prog").under("read_zero")
    assert stacks.of(f"{MAIN};reading;read;entry_SYSCALL_64[^;]*;do_syscall_64;"
                     "(?:[^;]+;)*vfs_read;read_zero(;.*)?") > 0.95


def test_a_real_compile_unwinds_whole(lab):
    lab.run(f"""
        record -g -F 400 -e cpu-clock:u -- taskset -c 1 \\
            gcc -O2 -c {ROOT}/tests/demo/project/image.c
    """)
    stacks = recording(lab).stacks()
    samples = {row["comm"]: row["samples"] for row in lab.scope()["rows"]}
    print(samples, stacks.of(ENTRY))
    assert samples["cc1"] > 200
    assert stacks.of(ENTRY) >= 0.99
    assert stacks.of(r"[^;]+;__libc_start_main;.*|ld-linux[^;]+(;.*)?") >= 0.98


def test_signal_frames_threads_the_vdso_and_large_stacks(lab):
    """An emulated recorder cannot keep up with these stacks, so the ring holds all of them."""
    program = build(lab.folder / "calls", "calls")
    lab.run(f"""
        cp {program} prog
        record -g -F 200 -m 32M -e cpu-clock:u -- taskset -c 1 sh -c '
            ./prog interrupted 200; ./prog threads 100; ./prog vdso 300
            ./prog large_frame 200 200000; ./prog late_recursion 400 9000'
    """)
    assert lab.report()["lost_records"] == 0
    stacks = recording(lab).stacks()
    for function, stack in {
        "last_words": f"{MAIN};interrupted;trap;[^;]+;handler;last_words;leaf.*",
        "worker": rf"(?!\[cut){LIBC}worker;leaf.*",
        "large_frame": f"{MAIN};large_frame;.*",
        "descend": r"\[cut\](;descend){3900,};leaf.*",
    }.items():
        assert stacks.under(function).of(stack) > 0.9
    inside = recording(lab).stacks("--dsos", "[vdso]").under("vdso")
    assert inside.of(f"{MAIN};vdso;clock_gettime;.+") == 1


def test_go_loses_no_samples_at_the_defaults(lab):
    run("go", "build", "-o", lab.folder / "goroutines", PROGRAMS / "goroutines.go")
    lab.run(f"cp {lab.folder}/goroutines prog; record -g -- taskset -c 1-3 ./prog")
    assert lab.report()["lost_records"] == 0
    stacks = recording(lab).stacks().under("main.spin")
    start = r"runtime\.goexit[^;]*;(?:main\.main\.[^;]+;)+"
    assert stacks.of(start + r"(main\.descend;)*main\.spin(;.*)?") > 0.99
    deep = stacks.under("main.descend")
    assert deep.of(start + r"(main\.descend;){500}main\.spin(;.*)?") > 0.99


def test_stripped_go_on_the_system_stack_has_its_callers(lab):
    run("cp", go_program("newest-pie-lld"), lab.folder / "stripped")
    lab.run(f"cp {lab.folder}/stripped prog; record -g -F 200 -- ./prog")
    stacks = recording(lab).stacks()
    assert stacks.under("main.spin").of(r"runtime\.goexit;.*;main\.outer;.*") > 0.9
    assert_marking_is_under_its_goroutine(stacks)


def test_a_stack_with_no_known_top_is_cut_short_rather_than_lost(lab):
    program = build(lab.folder / "calls", "calls")
    lab.run(f"cp {program} prog; record -g -- taskset -c 1 ./prog coroutine 300 20")
    assert lab.report()["lost_records"] == 0
    stacks = recording(lab).stacks().under("leaf")
    assert stacks.of(r"[^;]+(;[^;]+)?;recursion(;descend){20};leaf.*") == 1


def test_a_fork_with_no_exec_and_another_library_at_the_same_address(lab):
    for name in ("calls", "loader"):
        build(lab.folder / f"{name}.built", name)
    for name in ("old", "new"):
        build(lab.folder / f"{name}.built", "named", "-shared", "-fPIC", name=name)
    done = lab.run(f"""
        cp {lab.folder}/*.built .
        record -g -F 200 -e cpu-clock:u -- sh -c '
            ./calls.built forked 200; ./loader.built ./old.built ./new.built'
    """)
    first, second = done.stdout.split()
    assert first == second
    assert recording(lab).stacks().under("leaf").of(f"{MAIN};forked;last_words;leaf.*") == 1
    for name in ("old", "new"):
        stacks = recording(lab).stacks("--dsos", f"{name}.built")
        assert stacks.of(f"{MAIN};enter;{name}") > 0.8


def test_frame_pointers(lab):
    program = build(lab.folder / "calls", "calls", "-fno-omit-frame-pointer")
    lab.run(f"cp {program} prog; record --call-graph fp -F 200 -- ./prog recursion 300 20")
    stacks = recording(lab).stacks().under("leaf")
    assert stacks.of(r"(?:[^;]+;)*main;recursion(;descend){20};leaf.*") > 0.9


def test_a_kernel_module_loaded_while_recording(lab):
    (lab.folder / "spinner.c").write_text(SPINNER)
    (lab.folder / "Kbuild").write_text("obj-m := spinner.o\n")
    headers = run(ROOT / "tests/vm/run", "--kdir", "--kernel", lab.guest.kernel_name).strip()
    run("make", "-C", headers, f"M={lab.folder}", "modules")
    # The file grows once the first samples have been named, and so the kernel's names read.
    lab.run(f"""
        trap 'rmmod spinner' EXIT
        record -g -F 200 -- bash -ec '
            until [ "$(stat -c %s wplat.data)" -gt 1000 ]; do sleep 0.1; done
            insmod {lab.folder}/spinner.ko
            echo 1 >/sys/module/spinner/parameters/spin'
    """)
    assert recording(lab).names("dso,sym", "--dsos", "[spinner]").of(r"\S+ spinner_spin") == 1
    assert recording(lab).stacks("--dsos", "[spinner]").of(
        f"{ENTRY};write;entry_SYSCALL_64.*;vfs_write;.*;param_attr_store;spinner_spin") > 0.95


def test_programs_that_are_deleted_or_in_another_mount_namespace(lab):
    for name, identity in (("brief", "sha1"), ("outside", "sha1"), ("inside", "sha1"),
                           ("inside_bare", "none")):
        build(lab.folder / f"{name}.built", "named", f"-Wl,--build-id={identity}", name=name)
    lab.run(f"""
        cp {lab.folder}/*.built .
        mkdir place; cp outside.built place/prog; cp outside.built place/bare
        record -g -F 400 -e cpu-clock:u -- sh -ec '
            cp brief.built gone; ./gone 50; rm gone
            place/prog 100
            unshare -m sh -ec "mount -t tmpfs none place
                cp inside.built place/prog; cp inside_bare.built place/bare
                place/prog 200; place/bare 200"'
    """)
    rows = lab.scope("-s", "pid,dso,sym", "--dsos", "gone,prog,bare")["rows"]
    hottest = {row["pid"]: (row["dso"], row["sym"]) for row in reversed(rows)}
    assert [hottest[pid] for pid in sorted(hottest)] == [
        ("gone", "brief"), ("prog", "outside"), ("prog", "inside"), ("bare", "inside_bare")]
    for name in ("brief", "inside", "inside_bare"):
        assert recording(lab).stacks("--symbols", name).of(f"{MAIN};enter;{name}") == 1
