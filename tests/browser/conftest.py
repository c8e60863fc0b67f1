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
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def server(browser, home):
    with harness.serving(harness.NLPEVAL, "app", NLPEVAL_HOME=str(home)) as running:
        yield running


@pytest.fixture
def new_page(browser):
    """Opens a page for another visitor. A JavaScript error in any of them fails the test."""
    contexts, errors = [], []

    def open_page():
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(90_000)
        context.on("weberror", lambda event: errors.append(event.error.stack))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
