# SPDX-License-Identifier: GPL-2.0-only
from contextlib import ExitStack

import pytest

from debian_disk import DEBIAN_12
from machine import Machine
from support import ROOT


@pytest.fixture(scope="module")
def new_machine(tmp_path_factory):
    """Boots one, which lasts until the end of the file."""
    with ExitStack() as machines:
        def boot(options="", system=DEBIAN_12, build=ROOT / "build"):
            made = Machine(tmp_path_factory.mktemp("machine"), system, build)
            machines.enter_context(made).boot(next(iter(system.kernels)), options)
            return made

        yield boot
