# SPDX-License-Identifier: GPL-2.0-only
"""What make installs, into folders of the tests' own. tests/packages has DKMS itself."""

import os
import re
import subprocess
import tarfile
import tempfile

import pytest

from stacks import run
from support import ROOT, report, totals, wplat

VERSION = wplat("--version").stdout.split()[1]


def make(*args):
    outside = {name: value for name, value in os.environ.items()
               if name not in ("MAKEFLAGS", "PREFIX", "DESTDIR")}
    # The tool is taken as it is, even if a source has changed since the tests began.
    run("make", "-C", ROOT, "--old-file=build/wplat", *args, env=outside, umask=0o077)


def files(folder):
    return {str(path.relative_to(folder)): path.stat().st_mode & 0o777
            for path in folder.rglob("*") if path.is_file()}


def test_install_and_uninstall(tmp_path):
    stage = tmp_path / "with space"
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/w")
    prefix = stage / "opt/w"
    pages = ["wplat", *(f"wplat-{verb}" for verb in wplat("help", "--verbs").stdout.split())]
    readable = [*(f"man/man1/{page}.1" for page in pages), "bash-completion/completions/wplat",
                "zsh/site-functions/_wplat", "doc/wplat/README.md",
                *(f"doc/wplat/docs/{page.name}" for page in (ROOT / "docs").iterdir())]
    assert files(prefix) == {
        "bin/wplat": 0o755, "etc/default/wplat": 0o644, "lib/systemd/system/wplat.service": 0o644,
        **{f"share/{name}": 0o644 for name in readable}}
    unit = (prefix / "lib/systemd/system/wplat.service").read_text()
    assert "=/opt/w/bin/wplat record " in unit and "=/opt/w/etc/default/wplat\n" in unit

    run(prefix / "bin/wplat", "record", "--engine", "perf", "--", "sleep", "0.1", cwd=tmp_path)
    assert "sleep" in totals(report(tmp_path / "wplat.data", engine="perf")["scopes"][0])

    (prefix / "bin/neighbour").touch()
    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/w")
    assert list(files(stage)) == ["opt/w/bin/neighbour"]
    assert not list(stage.rglob("*wplat*"))


def test_the_unit_s_options_outlast_an_upgrade_and_a_removal(tmp_path):
    where = f"DESTDIR={tmp_path}", "PREFIX=/usr"
    make("install", *where)
    options = tmp_path / "etc/default/wplat"
    edited = options.read_text().replace("--retain ", "-g --retain ")
    options.write_text(edited)
    make("install", *where)
    make("uninstall", *where)
    assert list(files(tmp_path)) == ["etc/default/wplat"] and options.read_text() == edited


@pytest.mark.parametrize("args, folder", [([], "usr/src"), (["PREFIX=/opt/w"], "opt/w/src")])
def test_staging_the_module(tmp_path, args, folder):
    make("dkms-install", f"DESTDIR={tmp_path}", *args)
    tree = tmp_path / folder / f"wplat-{VERSION}"
    assert {path.name for path in tree.iterdir()} == {"Kbuild", "dkms.conf", "include", "kmod"}
    assert f'\nPACKAGE_VERSION="{VERSION}"\n' in (tree / "dkms.conf").read_text()
    assert set(files(tree).values()) == {0o644, 0o755}
    make("dkms-uninstall", f"DESTDIR={tmp_path}", *args)
    assert not list(tmp_path.rglob("*wplat*"))


def test_dist():
    make("dist")
    with tarfile.open(ROOT / f"build/wplat-{VERSION}.tar.gz") as archive:
        names = {member.name for member in archive if member.isfile()}
    tracked = run("git", "-C", ROOT, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
    assert names == {f"wplat-{VERSION}/{name}" for name in tracked}


@pytest.mark.parametrize("action", ["autoinstall", " autoinstall"], ids=["dkms3", "dkms2"])
@pytest.mark.parametrize("release, wanted", [
    ("4.19.0-27-amd64", ""), ("5.4.0-100-generic", ""), ("5.9.16", ""), ("5.10.0-1-amd64", "yes"),
    ("5.14.0-503.el9.x86_64", "yes"), ("6.0.12", "yes"), ("6.10.1", "yes"), ("7.0.0", "yes"),
    ("10.0.1-arch1", "yes")])
def test_which_kernels_dkms_tries(release, wanted, action):
    """DKMS reads the file with an earlier kernel in a local variable."""
    script = f"""
        safe_source() {{ (. dkms/dkms.conf; echo "$AUTOINSTALL"); }}
        read_conf() {{ local kernelver=6.1.0-1-amd64; safe_source; }}
        action='{action}' kernelver={release}; read_conf"""
    assert subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True) == f"{wanted}\n"


def test_dkms_excludes_each_kernel_that_the_module_refuses():
    refusal = re.search(r'#error "wplat needs (.*)"', (ROOT / "kmod/compat/compat.h").read_text())
    exclusive = re.search(r'_CONFIG="(.*)"', (ROOT / "dkms/dkms.conf").read_text())
    assert set(re.findall(r"CONFIG_\w+", refusal[1])) < set(exclusive[1].split())


def query_spec(*options):
    filled = re.sub("@[A-Z]+@", lambda name: {"@DATE@": "Thu Jan 01 2026"}.get(name[0], "1"),
                    (ROOT / "dkms/rpm/wplat.spec").read_text())
    with tempfile.NamedTemporaryFile("w") as spec:
        print(filled, file=spec, flush=True)
        return run("rpmspec", "--query", *options, spec.name)


def test_the_spec_asks_for_each_library():
    libraries = re.search(r"^LIBRARIES := (.*)", (ROOT / "Makefile").read_text(), re.M)[1].split()
    assert set(re.findall(r"pkgconfig\((.*)\)", query_spec("--buildrequires"))) == set(libraries)


def test_the_spec_s_scriptlets_pass_shellcheck():
    tags = "prein", "postin", "preun", "postun", "posttrans"
    scriptlets = query_spec("--queryformat", "".join(f"%|{tag}?{{%{{{tag}}}\n}}|" for tag in tags))
    assert "register add /usr/src 1 " in scriptlets and "%{" not in scriptlets
    run("shellcheck", "--shell=sh", "--severity=warning", "-", input=scriptlets)
