import pytest
from playwright.sync_api import expect

from benchmarks import browser as harness

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    if harness.CHROMIUM is None:
        pytest.skip("needs Chromium on the PATH")
    with harness.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(browser):
    with harness.serving(harness.NLPEVAL, "app") as running:
        yield running


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 1600})
    context.set_default_timeout(90_000)
    yield context.new_page()
    context.close()
