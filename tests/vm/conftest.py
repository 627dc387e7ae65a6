# SPDX-License-Identifier: GPL-2.0-only
import pytest

from harness import DEFAULT_KERNEL, Guest
from lab import Lab


def pytest_generate_tests(metafunc):
    if "kernel_name" in metafunc.fixturenames:
        kernels = metafunc.config.getoption("kernel") or [DEFAULT_KERNEL]
        metafunc.parametrize("kernel_name", kernels, indirect=True, scope="session")


def kernel_of(item):
    return item.callspec.params.get("kernel_name") if hasattr(item, "callspec") else None


def can_run(item):
    kernel = kernel_of(item)
    return (all(kernel not in mark.args for mark in item.iter_markers("not_on"))
            and all(kernel in mark.args for mark in item.iter_markers("only_on")))


def is_for_test_kernels(item):
    """Between them, make test and make test-kernels run each test once on each of its kernels."""
    own = ("slow", "debug_kernel")
    marks = {None: own, DEFAULT_KERNEL: own, "debug": ("sanitized",)}
    return any(map(item.get_closest_marker, marks.get(kernel_of(item), ("matrix",))))


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items):
    """Tests that share a boot go to one worker, together. The longest runs start first."""
    items[:] = filter(can_run, items)
    for item in items:
        if kernel_of(item):
            item.add_marker(pytest.mark.xdist_group(kernel_of(item)))
        if is_for_test_kernels(item):
            item.add_marker(pytest.mark.kernels)
    yield
    items.sort(key=lambda item: (kernel_of(item) != DEFAULT_KERNEL,
                                 not item.get_closest_marker("debug_kernel"),
                                 kernel_of(item) != "debug", not kernel_of(item),
                                 kernel_of(item) or ""))


@pytest.fixture(scope="session")
def kernel_name(request):
    return request.param


@pytest.fixture(scope="session")
def guest(kernel_name, tmp_path_factory):
    """Four CPUs, with the module loaded. A test leaves it as it found it."""
    share = tmp_path_factory.mktemp(f"guest-{kernel_name}-")  # outlasts a failure
    with Guest(kernel_name, cpus=4, steady=True, share=share) as booted:
        booted.kernel_name = kernel_name
        booted.run('insmod "$WPLAT_KO"')
        yield booted


@pytest.fixture
def lab(guest):
    with Lab(guest) as bench:
        yield bench
