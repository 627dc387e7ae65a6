# SPDX-License-Identifier: GPL-2.0-only
"""record --runtimes, on a real JVM and a real Node."""

import os
import re
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from generated import RECORD, started, wait_until
from stacks import LIBC, PROGRAMS, Recording, build, record, run
from support import wplat

JAVA = ["java", "-XX:+UseSerialGC", "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=exclude,Phases::slow"]
# Where a JVM's frames begin, in a thread that the C library started.
CALLED = rf"(?!\[cut\]){LIBC}StubRoutines[^;]*;Phases\.main;Phases\.repeat"
SCRIPT = """\
function draw() {
  let sum = 0;
  for (let i = 0; i < 1e5; i++)
    sum = (sum * 31 + i) % 1000003;
  return sum;
}
function paint() {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < 200000) draw();
}
paint();
console.log(process.pid, process.title);
"""


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    run("javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, PROGRAMS / "Phases.java")
    return folder


@pytest.fixture(scope="module")
def no_memory_reads(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build") / "launcher", "no_memory_reads", "-lseccomp")


def line_of(text):
    lines = (PROGRAMS / "Phases.java").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def report_so_far(folder):
    return wplat("report", "-i", folder / "wplat.data", "-s", "sym", status=None).stdout


@contextmanager
def attached(folder, pid, *launcher):
    """Records a process for as long as the block lasts."""
    with started(folder, *launcher, *RECORD, "--runtimes", "-p", pid, "--", "sh", "-c",
                 "echo waiting; head -c 1") as recorder:
        recorder.until_waiting()
        yield Recording(folder / "wplat.data")
        recorder.go_on()
        assert recorder.wait() == 0


def test_a_jvm_that_is_killed(tmp_path, classes):
    """It writes no map. The user's option is what keeps slow() in the interpreter."""
    with started(tmp_path, *RECORD, "--runtimes", *JAVA[:2], "-cp", classes, "Phases", "first",
                 "slow", "wait", "halt", env={"JAVA_TOOL_OPTIONS": " ".join(JAVA[2:])}) as recorder:
        assert not recorder.until_waiting()
        wait_until(lambda: "Phases.slow" in report_so_far(tmp_path))
        recorder.go_on()
        assert recorder.wait() == 128 + signal.SIGKILL
    recording = Recording(tmp_path / "wplat.data")
    stacks = recording.stacks()
    assert stacks.under("Phases.slow").of(rf"{CALLED};Phases\.slow") > 0.9
    assert stacks.under("Phases.first").of(rf"{CALLED};Phases\.first;Phases\.mix") > 0.5
    lines = recording.names("sym,srcline", "--dsos", "[jit]")
    assert lines.of(rf"Phases.mix Phases.java:{line_of('value * value')}") > 0.2
    assert lines.of(rf"Phases.slow Phases.java:{line_of('- i;')}") > 0.1
    assert lines.of(r"(Interpreter|\[jit\]).*") < 0.02
    assert sorted(os.listdir(tmp_path)) == ["wplat.data"]


def test_a_jvm_that_was_started_with_no_options(tmp_path, classes):
    """It keeps no frame pointers, and is neither signalled nor asked for a map."""
    with started(tmp_path, *JAVA, "-XX:CompileCommand=dontinline,Phases::*", "-cp", classes,
                 *"Phases second wait second slow wait".split()) as jvm:
        jvm.until_waiting()
        with attached(tmp_path, jvm.pid) as recording:
            jvm.go_on()
            assert not jvm.until_waiting()
        assert not Path(f"/tmp/.java_pid{jvm.pid}").exists()
    for name in ("second", "slow"):
        assert recording.stacks().of(rf"{CALLED};Phases\.{name}") > 0.25


def test_a_jvm_in_a_container_is_asked_for_its_map(tmp_path, classes, no_memory_reads):
    """Root runs it as another user. It compiles second() only after it has first been asked."""
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (not os.getuid())
    script = 'exec 3<Phases.class; mount -t tmpfs none /tmp; cd /tmp; cat <&3 >Phases.class; "$@"'
    with started(classes, "unshare", *["-Ur"] * (not user), "-mpf", "--mount-proc", "--kill-child",
                 "sh", "-ec", f"{script}; :", "-", *user, *JAVA,
                 *"Phases wait first second slow wait".split()) as container:
        container.until_waiting()
        with attached(tmp_path, container.pid, no_memory_reads) as recording:
            container.go_on()
            assert not container.until_waiting()
    names = recording.names("sym", "--dsos", "[jit]")
    assert names.of(r"Phases\.(first|second|mix|repeat)") > 0.4 and names.of("Interpreter") > 0.15
    assert "Phases.second" in names and names.of(r"\[jit\].*") < 0.05
    assert "Java's interpreter" in recording.text("-s", "sym").stderr


def test_a_jvm_that_would_not_listen_is_not_signalled(tmp_path, classes, no_memory_reads):
    """The signal would make it print its stacks. What it lists as it exits is used, and removed."""
    with started(tmp_path, no_memory_reads, *RECORD, "--runtimes", "sh", "-c", 'echo $$; exec "$@"',
                 "-", *JAVA, "-XX:+DisableAttachMechanism", "-cp", classes, "Phases", "second",
                 "wait") as recorder:
        (pid,) = recorder.until_waiting()
        wait_until(lambda: "[jit]+" in report_so_far(tmp_path))
        assert recorder.communicate("x")[0] == ""
    names = Recording(tmp_path / "wplat.data").names("sym", "--dsos", "[jit]")
    assert names.of(r"Phases\.(second|repeat)") > 0.4
    assert not Path(f"/tmp/perf-{int(pid)}.map").exists()


def test_a_program_that_only_looks_like_a_jvm_is_not_signalled(tmp_path):
    libraries = [build(tmp_path / f"lib{name}.so", "named", "-shared", "-fPIC")
                 for name in ("jvm", "jli")]
    program = build(tmp_path / "java", "generator", "-Wl,--no-as-needed", *libraries)
    with started(tmp_path, program, "wait", "run=0", "wait", "wait",
                 preexec_fn=lambda: signal.signal(signal.SIGQUIT, signal.SIG_DFL)) as process:
        process.until_waiting()
        with attached(tmp_path, process.pid) as recording:
            process.go_on()
            process.until_waiting()
        process.go_on()
        process.until_waiting()
    assert recording.names().of(r"\[jit\].*") > 0.5


@pytest.mark.parametrize("variable, own", [("JDK_JAVA_OPTIONS", "-XX:-PreserveFramePointer"),
                                           ("NODE_OPTIONS", "--title=mine")])
def test_the_users_options_come_last(tmp_path, variable, own):
    given = record(tmp_path, "printenv", variable, how=["--runtimes"], **{variable: own}).output
    assert re.fullmatch(rf"-.* {re.escape(own)}\n", given)


def test_a_node_that_does_not_know_an_option_is_not_given_it(tmp_path):
    (tmp_path / "node").write_text('#!/bin/sh\ncase $NODE_OPTIONS in *frames*) exit 9; esac\n'
                                   'echo "$NODE_OPTIONS"\n')
    (tmp_path / "node").chmod(0o755)
    recording = record(tmp_path, "node", how=["--runtimes"], NODE_OPTIONS="",
                       PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert recording.output == "--perf-basic-prof\n"


def test_node_and_all_that_it_starts(tmp_path):
    """The log that was asked for is kept, and no other file is left."""
    (tmp_path / "below").mkdir()
    (tmp_path / "below/app.js").write_text(SCRIPT)
    recording = record(tmp_path, "sh", "-ec", """
        node --prof -p process.pid
        node -e 'child_process.execFileSync("node", ["app.js"], {cwd: "below", stdio: "inherit"})'
        """, how=["--runtimes"], NODE_OPTIONS="--title=mine")
    profiled, pid, title = recording.output.split()
    assert title == "mine"
    drawing = recording.stacks().under("draw (app.js:1)")
    assert drawing.of(rf"_start;{LIBC}paint \(app.js:7\);(Builtins_\w+;)*draw .*") > 0.7
    assert sum(drawing.values()) > 50e6
    assert not [name for name in recording.names() if re.match(r"JS:|[~^*]", name)]
    (log,) = tmp_path.glob("**/*.log")
    assert log.name.endswith(f"-{profiled}-v8.log")
    assert not [left for left in (pid, profiled) if Path(f"/tmp/perf-{left}.map").exists()]


def test_the_jitdump_of_node(tmp_path):
    (tmp_path / "app.js").write_text(SCRIPT)
    recording = record(tmp_path, "node", "--perf-prof", "app.js")
    lines = recording.names("sym,srcline", "--dsos", "[jit]")
    assert lines.of(r"draw \(app.js:1\) app.js:[34]") > 0.6
