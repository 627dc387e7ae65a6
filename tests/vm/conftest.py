# SPDX-License-Identifier: GPL-2.0-only
import pytest

from harness import DEFAULT_KERNEL, Guest
from lab import Lab


def pytest_generate_tests(metafunc):
    if "guest" in metafunc.fixturenames:
        kernels = metafunc.config.getoption("kernel") or [DEFAULT_KERNEL]
        metafunc.parametrize("guest", kernels, indirect=True, scope="session")


@pytest.fixture(scope="session")
def guest(request):
    """Four CPUs, with the module loaded. A test leaves it as it found it."""
    with Guest(request.param, cpus=4) as booted:
        booted.kernel_name = request.param
        booted.run('insmod "$WPLAT_KO"')
        yield booted


@pytest.fixture
def lab(guest):
    with Lab(guest) as bench:
        yield bench
