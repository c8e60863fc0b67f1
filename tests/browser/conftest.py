from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks import browser as harness

expect.set_options(timeout=90_000)
# Without a graphics card, each frame of an animation takes a core from the server.
NO_ANIMATION = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { transition: none !important; animation: none !important; }");
    document.adoptedStyleSheets.push(sheet);
}"""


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


@contextmanager
def visitor(browser):
    """A tab in a browser of its own, and its JavaScript errors."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(90_000)
        context.add_init_script(NO_ANIMATION)
        errors = []
        context.on("weberror", lambda event: errors.append(event.error.stack))
        yield context.new_page(), errors
    assert errors == []


@pytest.fixture(scope="module")
def usual_visitor(browser):
    with visitor(browser) as tab_and_errors:
        yield tab_and_errors


@pytest.fixture
def page(usual_visitor):
    """Each load is a new session. In a tab that has compiled the scripts, it costs a third."""
    tab, errors = usual_visitor
    yield tab
    tab.goto("about:blank")
    its_own, errors[:] = errors[:], []
    assert its_own == []


@pytest.fixture
def new_page(browser):
    """Opens a page for another visitor."""
    with ExitStack() as visitors:
        yield lambda: visitors.enter_context(visitor(browser))[0]
