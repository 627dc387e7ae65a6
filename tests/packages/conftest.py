# SPDX-License-Identifier: GPL-2.0-only
import functools
import os

import pytest

import host_builds
from machine import DEBS, VERSION, Machine


@pytest.fixture(scope="session")
def host_modules(tmp_path_factory):
    @functools.cache
    def build():
        built = tmp_path_factory.mktemp("modules") / "built"
        host_builds.build(DEBS[1], VERSION, built, tmp_path_factory.mktemp("dkms"))
        return built

    return build


@pytest.fixture(scope="module")
def machine(request, tmp_path_factory, host_modules):
    """A new one for each file, booted with that file's BOOT_OPTIONS."""
    with Machine(tmp_path_factory.mktemp("machine")) as made:
        made.boot("first", getattr(request.module, "BOOT_OPTIONS", ""))
        compiles = made.guest.kvm or os.environ.get("WPLAT_COMPILE") == "guest"
        made.prepare(None if compiles else host_modules())
        yield made
