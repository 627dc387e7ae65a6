# SPDX-License-Identifier: GPL-2.0-only
"""Debian's packages, through a private apt state that needs no root and installs nothing."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import cache
from .arch import Arch
from .errors import HarnessError
from .host import call

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def _configured_mirrors() -> tuple[str, str] | None:
    """The main and the security mirror, if the host's apt uses Debian's archive."""
    listing = call("apt-get", "indextargets", "--format", "$(LABEL)|$(REPO_URI)")
    mirrors = dict(line.split("|", 1) for line in listing.splitlines() if "|cdrom:" not in line)
    if "Debian" in mirrors and "Debian-Security" in mirrors:
        return mirrors["Debian"], mirrors["Debian-Security"]
    return None


def _default_mirrors() -> tuple[str, str]:
    """The main and the security mirror that mmdebstrap would put in a new Debian system."""
    with tempfile.TemporaryDirectory() as folder:
        # This selects no package, so nothing is unpacked and no package's script runs.
        call("mmdebstrap", "--mode=chrootless", "--skip=check/chrootless", "--variant=extract",
             "bookworm", folder)
        sources = Path(folder, "etc/apt/sources.list").read_text()
    mirrors = {suite: uri for uri, suite in re.findall(r"(\S+://\S+) (\S+)", sources)}
    return mirrors["bookworm"], mirrors["bookworm-security"]


def mirrors() -> tuple[str, str]:
    return _configured_mirrors() or _default_mirrors()


class Archive:
    def __init__(self, state: Path) -> None:
        self._state = state

    def _apt(self, *command: str, cwd: Path | None = None) -> str:
        return call(*command, cwd=cwd, env={"APT_CONFIG": str(self._state / "apt.conf")})

    def update(self, release: str, arch: Arch, kind: str) -> None:
        if not _KEYRING.exists():
            raise HarnessError(f"{_KEYRING} is missing: run scripts/install-deps kernels")
        main, security = mirrors()
        suites = {release: main, f"{release}-security": security}
        if release.endswith("-backports"):
            base = release.removesuffix("-backports")
            suites = {base: main, f"{base}-security": security, release: main}

        state = self._state
        for folder in ("lists/partial", "archives/partial", "none"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        (state / "status").touch()
        (state / "sources.list").write_text("".join(
            f"{kind} [signed-by={_KEYRING}] {uri} {suite} main\n" for suite, uri in suites.items()))
        # The host's settings say how to reach a mirror. Its hooks and folders stay out of this.
        inherited = [line for line in call("apt-config", "dump", "Acquire").splitlines()
                     if not line.startswith("Acquire::IndexTargets")]
        settings = {
            "Dir::State": state, "Dir::State::status": state / "status", "Dir::Cache": state,
            "Dir::Etc::sourcelist": state / "sources.list",
            "Dir::Etc::sourceparts": state / "none", "Dir::Etc::parts": state / "none",
            "Dir::Etc::preferences": state / "none/none", "Dir::Etc::main": state / "none/none",
            "Dir::Etc::preferencesparts": state / "none",
            "APT::Architecture": arch.debian, "APT::Architectures": arch.debian,
            "APT::Default-Release": release if release.endswith("-backports") else "",
            "APT::Install-Recommends": "false", "APT::Update::Error-Mode": "any",
            "Acquire::Languages": "none", "Acquire::GzipIndexes": "false",
        }
        own = [f'{key} "{value}";' for key, value in settings.items()]
        (state / "apt.conf").write_text("\n".join(inherited + own) + "\n")
        self._apt("apt-get", "update")

    def depends(self, package: str, pattern: str) -> list[str]:
        """The direct dependencies of `package` whose names start with a match of `pattern`."""
        listing = self._apt("apt-cache", "depends", "--important", package)
        return re.findall(rf"Depends: ({pattern}\S*)", listing)

    def resolve(self, package: str, pattern: str) -> str:
        """The first such dependency, which must exist."""
        names = self.depends(package, pattern)
        if not names:
            raise HarnessError(f"no dependency of Debian's {package} matches {pattern}")
        return names[0]

    def download(self, packages: list[str], folder: Path) -> list[Path]:
        """Download exactly these packages into a new folder under `folder`."""
        target = Path(tempfile.mkdtemp(dir=folder))
        self._apt("apt-get", "download", *packages, cwd=target)
        return sorted(target.glob("*.deb"))

    def download_upstream(self, package: str, folder: Path) -> Path:
        """Download the tarball that a source package was made from."""
        target = Path(tempfile.mkdtemp(dir=folder))
        self._apt("apt-get", "source", "--download-only", package, cwd=target)
        (tarball,) = target.glob("*.orig.tar.?z")
        return tarball

    def download_closure(self, packages: list[str], folder: Path) -> list[Path]:
        """Download these packages and all that they depend on."""
        target = Path(tempfile.mkdtemp(dir=folder))
        self._apt("apt-get", "install", "--download-only", "--yes",
                  "-o", f"Dir::Cache::archives={target}", *packages)
        return sorted(target.glob("*.deb"))


@contextmanager
def open_archive(release: str, arch: Arch, sources: bool = False) -> Iterator[Archive]:
    """The up-to-date archive of a release such as "bookworm" or "trixie-backports"."""
    state = cache.root() / f"apt-{release}-{'source' if sources else arch.debian}"
    with cache.locked(state):
        archive = Archive(state)
        archive.update(release, arch, "deb-src" if sources else "deb")
        yield archive


def unpack(debs: list[Path], folder: Path) -> None:
    for deb in debs:
        call("dpkg-deb", "--extract", deb, folder)
