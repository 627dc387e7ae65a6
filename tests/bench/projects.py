# SPDX-License-Identifier: GPL-2.0-only
"""Four real projects, one for each build system, and how to build each from nothing."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import cache
from harness.arch import HOST
from harness.archive import open_archive, unpack
from harness.host import call
from native import lua, upstream

CRATE_PACKAGE = "librust-cargo-metadata-dev"
_CARGO_FILES = {
    "Cargo.toml": '[package]\nname = "members"\nversion = "1.0.0"\nedition = "2021"\n'
                  '[dependencies]\ncargo_metadata = "*"\n',
    "src/main.rs": "fn main() {\n"
                   "    let metadata = cargo_metadata::MetadataCommand::new().exec().unwrap();\n"
                   '    println!("{:?}", metadata.workspace_members);\n}\n',
}


class Build(NamedTuple):
    """A command, to be run in the folder that was set up."""

    words: list[str]
    environment: dict[str, str] = {}


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _make(folder: Path, jobs: int, launcher: str) -> Build:
    shutil.copytree(lua(), folder, dirs_exist_ok=True)
    return Build(["make", f"-j{jobs}", "linux", f"CC={launcher} gcc -std=gnu99"])


def _ninja(folder: Path, jobs: int, launcher: str) -> Build:
    shutil.copytree(upstream("cmark", "cmark"), folder / "cmark")
    call("cmake", "-G", "Ninja", "-S", folder / "cmark", "-B", folder, "-DCMARK_TESTS=OFF",
         "-DCMARK_SHARED=OFF", "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
         f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}", f"-DCMAKE_C_LINKER_LAUNCHER={launcher}")
    return Build(["ninja", f"-j{jobs}"])


def _crates() -> Path:
    def fill(folder: Path, scratch: Path) -> None:
        with open_archive("bookworm", HOST) as archive:
            packages = archive.download_closure([CRATE_PACKAGE], scratch)
        unpack([path for path in packages if path.name.startswith("librust-")], folder)

    root = cache.entry("crates", CRATE_PACKAGE, "fetching crates", fill)
    return root / "usr/share/cargo/registry"


def _cargo(folder: Path, jobs: int, launcher: str) -> Build:
    sources = ('[source.crates-io]\nreplace-with = "debian"\n'
               f'[source.debian]\ndirectory = "{_crates()}"\n')
    write_files(folder, _CARGO_FILES | {".cargo/config.toml": sources})
    call("cargo", "generate-lockfile", "--offline", cwd=folder)
    return Build(["cargo", "build", "--offline", f"-j{jobs}"],
                 {"RUSTC_WRAPPER": launcher, "CARGO_INCREMENTAL": "0",
                  "CARGO_TARGET_DIR": str(folder / "target")})


def _go(folder: Path, jobs: int, launcher: str) -> Build:
    """Some releases come with the standard library compiled, which -a passes over."""
    return Build(["go", "build", "-a", f"-p={jobs}", f"-toolexec={launcher}", "-o", "gofmt",
                  "cmd/gofmt"], {"GOCACHE": str(folder / "cache"), "CGO_ENABLED": "0"})


# Each sets up an empty folder for so many jobs, with a compiler launcher unless that is "".
PROJECTS: dict[str, Callable[[Path, int, str], Build]] = {
    "make": _make, "ninja": _ninja, "cargo": _cargo, "go": _go}
