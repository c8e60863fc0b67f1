"""Each page against a bare Streamlit page with one chart, on warm servers.

Usage: python -m benchmarks.pages

A page has answered when its script has finished and its first chart is drawn (on the home page,
its figures). It has responded to a widget when its text and charts have stopped changing.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import BrowserContext, Locator, Page

from benchmarks.browser import IDLE, NLPEVAL, chromium, serving

ROUNDS = 3
Widget = Callable[[Page], Locator]


def button(name: str) -> Widget:
    return lambda page: page.get_by_role("radio", name=name, exact=True)


def option(label: str, name: str) -> Widget:
    def opened(page: Page) -> Locator:
        page.get_by_role("combobox", name=re.compile(f"{label}$")).click()
        page.wait_for_timeout(400)
        return page.get_by_role("option", name=name, exact=True)

    return opened


PAGES: dict[str, Widget | None] = {
    "": None,
    "bleu": button("Candidate 2"),
    "failures": option("Case", "Negation"),
    "compare-systems": option("Metric in view", "chrF"),
    "compare-metrics": option("Statistic", "Pearson"),
    "squad": option("Slice by", "answerable"),
    "glue": option("Slice by", "label"),
    "msmarco": option("Slice by", "query length"),
    "bias": option("Data", "Real scores"),
}
# From the click to the last frame in which a sentence, an example or a chart's labels changed.
_STOPWATCH = """() => {
    const parts = ".nl-lead, .nl-rows, .nl-cards, .cartesianlayer";
    const shown = () => [...document.querySelectorAll(parts)].map(part => part.textContent).join();
    let start, changed, last = shown();
    document.addEventListener("pointerdown", () => start = performance.now(), true);
    (function watch() {
        const now = performance.now(), current = shown();
        if (current !== last) [last, changed] = [current, now];
        if (now - changed > 700) window.took = changed - start;
        else requestAnimationFrame(watch);
    })();
}"""


def visit(context: BrowserContext, url: str, widget: Widget | None) -> tuple[float, float]:
    page, start = context.new_page(), time.perf_counter()
    page.goto(url, wait_until="commit")
    drawn = ".js-plotly-plot .cartesianlayer .trace" if widget else ".nl-tile"
    page.wait_for_function(
        "both => both.every(selector => document.querySelector(selector))",
        arg=[drawn, IDLE],
        polling=20,
        timeout=120_000,
    )
    first = time.perf_counter() - start
    page.wait_for_timeout(1000)
    response = 0.0
    if widget:
        target = widget(page)
        page.evaluate(_STOPWATCH)
        target.click()
        response = page.wait_for_function("window.took", polling=100).json_value() / 1000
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
        visits = {"bare": (bare.url, button("5"))}
        visits |= {f"/{path}": (f"{ours.url}/{path}", widget) for path, widget in PAGES.items()}
        cold, *warm = (
            {name: visit(context, *steps) for name, steps in visits.items()}
            for _ in range(ROUNDS + 1)
        )
    medians = {name: np.median([times[name] for times in warm], axis=0) for name in visits}
    for name, times in medians.items():
        (first, response), ratios = times, times / medians["bare"]
        print(
            f"{name:<17} cold {cold[name][0]:.1f} s, first result {first:.2f} s ({ratios[0]:.1f}x)",
            f"widget {response:.2f} s ({ratios[1]:.1f}x)" if response else "",
        )
