"""Each page against a bare Streamlit page with one chart, on warm servers.

Usage: python -m benchmarks.pages [WORD ...]

With words, only the pages that have one in their address are measured.

A page has answered when its script has finished and its first chart is drawn (on the home page
and the failure cases, its sentences). It has responded to a click when its text, charts and
examples have stopped changing. With `../shared/data`, SQuAD 2.0's dev set with two systems
is measured too.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import BrowserContext, Locator, Page

from benchmarks.browser import IDLE, NLPEVAL, chromium, serving
from nlpeval.core.files import File
from nlpeval.store.analyses import Store
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.arguments import request_on
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.squad.task import SQUAD

ROUNDS = 3
SHARED = Path(__file__).parents[2] / "shared" / "data"
Widget = Callable[[Page], Locator]


def button(name: str) -> Widget:
    return lambda page: page.get_by_role("radio", name=name, exact=True)


def option(label: str, name: str) -> Widget:
    def opened(page: Page) -> Locator:
        page.get_by_role("combobox", name=re.compile(f"{label}$")).click()
        page.wait_for_timeout(400)
        return page.get_by_role("option", name=name, exact=True)

    return opened


def mark(page: Page) -> Locator:
    return page.locator(".js-plotly-plot .nsewdrag").first


PAGES: dict[str, Widget | None] = {
    "": None,
    "bleu": lambda page: page.get_by_role("textbox", name="Candidate 2"),
    "failures": button("Negation"),
    "compare-systems?tab=slices": mark,
    "compare-metrics?mode=stress": mark,
    "squad?tab=slices": mark,
    "glue?tab=confusion": mark,
    "msmarco?tab=slices": mark,
    "bias?data=Real+text": mark,
    "squad?tab=slices&page=1": option("Slice by", "Slice by: answerable"),
    "compare-systems?tab=systems": option("Metric in view", "chrF"),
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
    drawn = ".js-plotly-plot .cartesianlayer .trace, .nl-judged" if widget else ".nl-lead"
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
        target.click(position={"x": 30, "y": 12} if widget is mark else None)
        response = page.wait_for_function("window.took", polling=100).json_value() / 1000
    page.close()
    return first, response


def squad_dev(home: str) -> dict[str, Widget]:
    """The address of the real set, once it is in the server's store."""
    folder = SHARED / "squad"
    if not folder.is_dir():
        return {}
    names = ("bidaf-selfattn-elmo", "bert-single")
    files = {
        "gold": [File.from_path(folder / "dev-v2.0.rebuilt.json")],
        "predictions": [File.from_path(folder / f"predictions/v2.0/{name}.json") for name in names],
    }
    analysis_id = Store(TASKS, Path(home)).create(Analysis(request_on(SQUAD, files, {})))
    return {f"squad?analysis={analysis_id}&tab=slices": mark}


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
        TemporaryDirectory() as home,
        serving(NLPEVAL, "app", NLPEVAL_HOME=home) as ours,
        serving(*streamlit, *private) as bare,
        chromium() as browser,
    ):
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        pages = {
            path: widget
            for path, widget in (PAGES | squad_dev(home)).items()
            if any(word in path for word in sys.argv[1:] or [""])
        }
        visits = {"bare": (bare.url, button("5"))}
        visits |= {f"/{path}": (f"{ours.url}/{path}", widget) for path, widget in pages.items()}
        cold, *warm = (
            {name: visit(context, *steps) for name, steps in visits.items()}
            for _ in range(ROUNDS + 1)
        )
    medians = {name: np.median([times[name] for times in warm], axis=0) for name in visits}
    for name, times in medians.items():
        (first, response), ratios = times, times / medians["bare"]
        print(
            f"{name[:28]:<28} cold {cold[name][0]:.1f} s,",
            f"first result {first:.2f} s ({ratios[0]:.1f}x)",
            f"click {response:.2f} s ({ratios[1]:.1f}x)" if response else "",
        )
