# SPDX-License-Identifier: GPL-2.0-only
"""How much of the wall time of real programs is in functions with names."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from forecasts import chosen, recordings_folder
from harness import CHECKOUT, conda
from harness.host import call
from native import WPLAT, upstream
from projects import write_files

HEADER = ("| What | Named | With a named caller | Whole stacks | Target |\n"
          "|---|---|---|---|---|")
TARGET = 95
# An offset, one of wplat's markers, or code that a JVM shares among its methods.
UNNAMED = re.compile(r".*\+0x[0-9a-f]+|\[[a-z]+\]|Interpreter|StubRoutines.*|.* adapters"
                     r"|[vi]table chunks|\[unknown .*\]")

_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>lang</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target>
<project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding></properties>
<build><plugins>{}</plugins></build></project>
"""
_GRADLE = "apply plugin: 'java'\ncompileJava.options.encoding = 'ISO-8859-1'\n"
_MAVEN_REPOSITORY = Path("/usr/share/maven-repo")

Words = list[str | Path]


class Naming(NamedTuple):
    """Percentages of the wall time in which something ran."""

    what: str
    named: float
    with_caller: float
    whole: float

    @property
    def missed(self) -> bool:
        return self.named < TARGET

    def row(self) -> str:
        return (f"| {self.what} | {self.named:.1f}% | {self.with_caller:.1f}% | {self.whole:.1f}% "
                f"| at least {TARGET}%{': **missed**' if self.missed else ''} |")


def _commons_lang(folder: Path) -> None:
    sources = upstream("commons-lang", "libcommons-lang3-java")
    shutil.copytree(sources / "src/main", folder / "src/main")


@contextmanager
def _maven(folder: Path) -> Iterator[Words]:
    _commons_lang(folder)
    call("cp", "--recursive", "--symbolic-link", _MAVEN_REPOSITORY, folder / "repository")
    plugins = ""
    for name in ("resources", "compiler", "jar"):
        versions = _MAVEN_REPOSITORY / f"org/apache/maven/plugins/maven-{name}-plugin"
        plugins += (f"<plugin><artifactId>{versions.name}</artifactId>"
                    f"<version>{min(versions.iterdir()).name}</version></plugin>")
    write_files(folder, {"pom.xml": _POM.format(plugins)})
    yield ["--runtimes", "--", "mvn", "--offline", f"-Dmaven.repo.local={folder / 'repository'}",
           "compile", "jar:jar"]


def _gradle_words(folder: Path) -> Words:
    _commons_lang(folder)
    write_files(folder, {"build.gradle": _GRADLE, "settings.gradle": ""})
    prefix = conda.environment("gradle", "gradle=9")
    return ["env", f"JAVA_HOME={prefix / 'lib/jvm'}", prefix / "bin/gradle", "--offline",
            f"--gradle-user-home={folder / 'home'}"]


@contextmanager
def _gradle(folder: Path) -> Iterator[Words]:
    gradle = _gradle_words(folder)
    try:
        yield ["--runtimes", "--", *gradle, "jar"]
    finally:
        call(*gradle, "--stop", cwd=folder)


@contextmanager
def _gradle_daemon(folder: Path) -> Iterator[Words]:
    gradle = _gradle_words(folder)
    try:
        call(*gradle, "clean", cwd=folder)
        (log,) = folder.glob("home/daemon/*/daemon-*.out.log")
        yield ["--runtimes", "-p", log.name.split(".")[0].removeprefix("daemon-"),
               "--", *gradle, "jar"]
    finally:
        call(*gradle, "--stop", cwd=folder)


@contextmanager
def _tsc(folder: Path) -> Iterator[Words]:
    call("make", "-C", CHECKOUT, "node_modules/.installed")
    shutil.copytree(CHECKOUT / "node_modules/eslint/lib", folder / "lib")
    yield ["--runtimes", "--", CHECKOUT / "node_modules/.bin/tsc", "--allowJs", "--declaration",
           "--skipLibCheck", "--target", "es2017", "--module", "node16", "--outDir", "out",
           "lib/linter/index.js"]


@contextmanager
def _go_server(folder: Path) -> Iterator[Words]:
    call("env", "CGO_ENABLED=0", "go", "build", "-ldflags=-s -w", "-o", folder / "server",
         CHECKOUT / "tests/bench/server.go")
    yield ["-g", "--", folder / "server"]


@contextmanager
def _pytest(folder: Path) -> Iterator[Words]:
    """Some of the examples fail under pytest, which is work all the same."""
    modules = "difflib statistics _pydecimal pickletools json collections enum typing heapq"
    yield ["-g", "--", "sh", "-c",
           f"/usr/bin/python3 -m pytest -q --doctest-modules --pyargs {modules} | grep ' passed'"]


# Each sets up an empty folder, and gives what follows "wplat record".
PROGRAMS: dict[str, tuple[str, Callable[[Path], AbstractContextManager[Words]]]] = {
    "maven": ("Maven builds Commons Lang", _maven),
    "gradle": ("Gradle builds it, and starts its daemon", _gradle),
    "gradle-daemon": ("Gradle builds it in a daemon that was started with no options, by `-p`",
                      _gradle_daemon),
    "tsc": ("tsc compiles ESLint's linter, with declarations", _tsc),
    "pytest": ("pytest runs the examples of nine standard modules", _pytest),
    "go": ("a stripped Go server answers its clients", _go_server),
}


def _naming(what: str, recording: Path) -> Naming:
    folded = recording.with_suffix(".folded")
    call(WPLAT, "export", "-i", recording, "--format", "folded", "-o", folded)
    times = Counter[str]()
    for line in folded.read_text().splitlines():
        stack, _, weight = line.rpartition(" ")
        frames = stack.split(";")
        if frames[-1] == "[idle]":
            continue
        named = [not UNNAMED.fullmatch(frame) for frame in frames[1:]]
        times["all"] += int(weight)
        times["named"] += int(weight) * any(named[-1:])
        times["with caller"] += int(weight) * any(named[-2:])
        times["whole"] += int(weight) * (any(named) and "[cut]" not in frames)
    return Naming(what, *(100 * times[kind] / times["all"]
                          for kind in ("named", "with caller", "whole")))


def measure() -> Iterator[Naming]:
    for name in chosen(PROGRAMS):
        what, set_up = PROGRAMS[name]
        path = recordings_folder(f"named-{name}") / "wplat.data"
        with tempfile.TemporaryDirectory() as scratch, set_up(Path(scratch)) as words:
            call(WPLAT, "record", "--engine", "perf", "-o", path, *words, cwd=Path(scratch),
                 env={"WPLAT_DEBUG_PATH": "", "DEBUGINFOD_URLS": ""})
        yield _naming(what, path)
