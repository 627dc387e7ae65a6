# SPDX-License-Identifier: GPL-2.0-only
import pytest

pytest.register_assert_rewrite("support", "lab", "machine", "module_client", "retained")


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", metavar="NAME",
                     help="a kernel for the shared guest; may be repeated (default: 6.12)")


def pytest_configure(config):
    config.addinivalue_line("markers", "matrix: run on each Debian kernel, by make test-kernels")
    config.addinivalue_line("markers", "debug_kernel: boots the debug kernel; make test-kernels")
    config.addinivalue_line("markers", "sanitized: a matrix test that also runs on debug")
    config.addinivalue_line("markers", "kernels: set on all that make test-kernels runs")
    config.addinivalue_line("markers", "not_on(*kernels): these kernels lack what the test needs")
    config.addinivalue_line("markers", "only_on(*kernels): no other kernel is worth its time")
    config.addinivalue_line("markers", "xdist_group(name): run by one worker, to share a boot")
    config.addinivalue_line("markers", "slow: too slow for make test; make test-kernels runs it")


BROWSERS = {}


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """Browsers serve a run of tests, and do not stay to disturb those that measure time."""
    if not nextitem or not {"view", "each_view"} & set(nextitem.fixturenames):
        while BROWSERS:
            BROWSERS.popitem()[1].driver.quit()


def viewer(name, folder):
    from browser import Browser
    from support import wplat

    if name not in BROWSERS:
        BROWSERS[name] = Browser(name)
    browser = BROWSERS[name]

    def open_page(path, *args, at=""):
        """`path` is a page, or a recording to export with `args`."""
        page = path if path.suffix == ".html" else folder / "page.html"
        if page != path:
            wplat("export", "-i", path, "-o", page, *args)
        browser.open(page, at)
        return browser

    yield open_page
    assert browser.complaints() == []


@pytest.fixture
def view(tmp_path):
    yield from viewer("chromium", tmp_path)


@pytest.fixture(params=["chromium", "firefox"])
def each_view(request, tmp_path):
    yield from viewer(request.param, tmp_path)


@pytest.fixture(scope="session")
def shop_on(tmp_path_factory):
    """By engine: a recording of a service with spans."""
    from page_stories import SHOP, shop_on_perf

    return {"module": SHOP, "perf": shop_on_perf(tmp_path_factory.mktemp("shop"))}
