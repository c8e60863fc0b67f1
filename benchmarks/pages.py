"""Each page against a bare Streamlit page with one chart, on warm servers.

Usage: python -m benchmarks.pages

A page has answered when its script has finished and its first chart is drawn (on the home page,
its figures). It has responded to a widget when its script has finished again and been painted.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import BrowserContext, Locator, Page

from benchmarks.browser import IDLE, NLPEVAL, chromium, serving

ROUNDS = 7
Widget = Callable[[Page], Locator]


def button(name: str) -> Widget:
    return lambda page: page.get_by_role("radio", name=name, exact=True)


def option(label: str, name: str) -> Widget:
    def opened(page: Page) -> Locator:
        page.get_by_role("combobox", name=label).first.click()
        page.wait_for_timeout(400)
        return page.get_by_role("option", name=name, exact=True)

    return opened


PAGES: dict[str, Widget | None] = {
    "": None,
    "bleu": button("Candidate 2"),
    "failures": option("Case", "Negation"),
    "compare-systems": option("Metric", "chrF"),
    "compare-metrics": button("Pearson"),
    "squad": option("Slice by", "answerable"),
    "glue": option("Slice by", "label"),
    "msmarco": option("Slice by", "query length"),
    "bias": button("Real scores"),
}
# From the click until the script has run and the browser has painted what came of it.
_RESPONSE = """target => new Promise(done => {
    const app = document.querySelector("[data-test-script-state]"), start = performance.now();
    const stop = () => done(performance.now() - start);
    let ran = false;
    new MutationObserver(() => {
        if (app.dataset.testScriptState !== "notRunning") ran = true;
        else if (ran) requestAnimationFrame(() => setTimeout(stop));
    }).observe(app, {attributes: true});
    target.click();
})"""


def visit(context: BrowserContext, url: str, widget: Widget | None) -> tuple[float, float]:
    page, start = context.new_page(), time.perf_counter()
    page.goto(url, wait_until="commit")
    drawn = ".js-plotly-plot .cartesianlayer .trace" if widget else ".nl-card"
    page.wait_for_function(
        "both => both.every(own => document.querySelector(own))",
        arg=[drawn, IDLE],
        polling=20,
        timeout=120_000,
    )
    first = time.perf_counter() - start
    page.wait_for_timeout(1000)
    response = widget(page).evaluate(_RESPONSE) / 1000 if widget else 0
    page.close()
    return first, response


if __name__ == "__main__":
    streamlit = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        Path(__file__).with_name("bare_page.py").resolve(),
    ]
    private = [
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        "--runner.postScriptGC=false",
    ]
    with (
        serving(NLPEVAL, "app") as ours,
        serving(*streamlit, *private) as bare,
        chromium() as browser,
    ):
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        for path, widget in PAGES.items():
            rounds = [
                (
                    *visit(context, f"{ours.url}/{path}", widget),
                    *visit(context, bare.url, button("5")),
                )
                for _ in range(ROUNDS + 1)
            ]
            first, response, bare_first, bare_response = map(median, zip(*rounds[1:], strict=True))
            print(
                f"/{path:<16} first result {first:.2f} s ({first / bare_first:.1f}x; cold "
                f"{rounds[0][0]:.1f} s)",
                f"widget {response:.2f} s ({response / bare_response:.1f}x of "
                f"{bare_response:.2f} s)"
                if widget
                else "",
                flush=True,
            )
