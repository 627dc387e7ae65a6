# SPDX-License-Identifier: GPL-2.0-only
import pytest

pytest.register_assert_rewrite("support", "lab", "module_client")


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", metavar="NAME",
                     help="a kernel for the shared guest; may be repeated (default: 6.12)")


def pytest_configure(config):
    config.addinivalue_line("markers", "matrix: run on each Debian kernel, by make test-kernels")
    config.addinivalue_line("markers", "debug_kernel: boots the debug kernel; make test-kernels")
    config.addinivalue_line("markers", "sanitized: a matrix test that also runs on debug")
    config.addinivalue_line("markers", "too_slow: the others, when they are on debug")
    config.addinivalue_line("markers", "not_on(*kernels): these kernels lack what the test needs")
    config.addinivalue_line("markers", "xdist_group(name): run by one worker, to share a boot")
    config.addinivalue_line("markers", "slow: too slow for make test; make test-kernels runs it")
