"""Every view of every task in Chromium: a click on a mark shows that mark's examples."""

import re
from dataclasses import replace
from itertools import cycle
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import IDLE
from nlpeval.core.analysis import Analysis
from nlpeval.store.analyses import Store
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from tests.browser.steps import download_examples

CASES = [
    *((name, systems) for name in ("score", "squad", "mnli", "rank") for systems in (1, 2, 9)),
    *((name, 2) for name in ("stsb", "qna", "keyphrases")),
    *((name, 0) for name in ("correlate", "stress", "bias")),
]
# The middle of the first bar, cell or point that is large enough to see.
MIDDLE = """chart => {
    const marks = chart.querySelectorAll(".barlayer .point path, .scatterlayer .point");
    const boxes = [...marks].map(mark => mark.getBoundingClientRect());
    const box = boxes.find(box => box.width > 3 && box.bottom < innerHeight);
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
KIND = "chart => chart.data.map(trace => trace.type).join()"


def with_systems(task, count):
    """The sample's systems over and over, under long names that differ at the end."""
    request = sample_request(task, task.samples[0])
    systems = (
        replace(system, name=f"a-long-experiment-name-with-settings-run{number}")
        for number, system in zip(range(count), cycle(request.systems[::-1]), strict=False)
    )
    return replace(request, systems=tuple(systems))


def query(page):
    return parse_qs(urlsplit(page.url).query)


def settle(page, act):
    """Do what changes the address, and wait for the page that goes with it."""
    before = page.url
    act()
    page.wait_for_function("before => location.href !== before", arg=before, polling=20)
    page.wait_for_selector(IDLE)


def open_each(page, group):
    buttons = page.get_by_role("radiogroup", name=group).get_by_role("radio")
    for place in range(max(buttons.count(), 1)):
        if buttons.count() and not buttons.nth(place).is_checked():
            settle(page, buttons.nth(place).click)
        yield


def assert_all_agree(page, *, with_download):
    examples = page.locator(".st-key-examples")
    chips = examples.locator(".st-key-selection [data-testid=stBaseButton-primary]")
    expect(chips).to_have_count(len(query(page).get("where", ())))
    for chip in chips.all():
        expect(chip).to_be_in_viewport(ratio=1)
    count = re.search(r"\d+", examples.locator(".nl-heading").inner_text().replace(",", ""))[0]
    expect(examples.locator(".nl-example")).to_have_count(min(int(count), 20))
    if int(count):
        expect(examples.locator(".nl-pager")).to_contain_text(f"of {int(count):,}")
        expect(examples.locator(".nl-example").first).to_be_in_viewport(ratio=0.2)
        expect(examples.locator(".nl-pager")).to_be_in_viewport(ratio=0.9)
    if with_download:
        table = download_examples(page)
        assert len(table) == int(count)
        if "id" in table:
            cards = examples.locator(".nl-example").evaluate_all("all => all.map(c => c.innerHTML)")
            for name, card in zip(table["id"], cards, strict=False):
                assert f'title="{name}"' in card or f">{name}<" in card


def click_a_mark(page, kinds):
    chart = page.locator("[class*=st-key-marks-] .js-plotly-plot").first
    listed = page.locator("[class*=st-key-links] button").first
    if chart.count() and (middle := chart.evaluate(MIDDLE)):
        kind, click = chart.evaluate(KIND), lambda: page.mouse.click(*middle)
    elif listed.count():
        kind, click = "list", listed.click
    else:
        return
    before = query(page)
    if "systems" in before.get("tab", ()) or "pairs" in before.get("tab", ()):
        click()  # It brings a system into focus, which may be there already.
        page.wait_for_timeout(300)
        page.wait_for_selector(IDLE)
    else:
        settle(page, click)
    assert_all_agree(page, with_download=kind not in kinds)
    kinds.add(kind)
    chips = page.locator(".st-key-selection [data-testid=stBaseButton-primary]")
    for remaining in reversed(range(chips.count())):
        settle(page, chips.first.click)
        expect(chips).to_have_count(remaining)


@pytest.mark.parametrize(("name", "systems"), CASES)
def test_every_view(page, server, home, name, systems):
    task, kinds = TASKS[name], set()
    analysis_id = Store(home).create(Analysis(with_systems(task, systems)))
    page.goto(f"{server.url}/{task.page.path}?analysis={analysis_id}")
    expect(page.locator(".nl-example").first).to_be_visible()
    page.wait_for_selector(IDLE)
    expect(page.locator(".nl-system")).to_have_count(systems)
    for _ in open_each(page, "View"):
        for _ in open_each(page, "Part"):
            expect(page.locator("[data-testid=stException], .stAlert")).to_have_count(0)
            if page.locator(".stPlotlyChart").count():
                page.wait_for_selector(".js-plotly-plot .cartesianlayer .trace", state="attached")
            click_a_mark(page, kinds)
    assert kinds


def test_fixed_and_broken_are_a_click_away_and_narrow_the_chart(page, server):
    page.goto(f"{server.url}/squad")
    broken = page.get_by_role("button", name=re.compile(r"\d+ broken"))
    count = int(broken.inner_text().split()[0])
    settle(page, broken.click)
    table = download_examples(page)
    assert len(table) == count
    assert set(table["distilbert-squad1 exact"]) == {"100.0"}
    assert set(table["tinyroberta-squad2 exact"]) == {"0.0"}
    sizes = re.findall(r"n = (\d+)", " ".join(page.locator(".ytick").all_text_contents()))
    assert sum(map(int, sizes)) == count


def test_the_keyboard_pages_and_back_returns(page, server):
    page.goto(f"{server.url}/squad")
    pager = page.locator(".nl-pager")
    expect(pager).to_contain_text("1–20 of 252")
    page.wait_for_selector(IDLE)
    page.keyboard.press("ArrowRight")
    expect(pager).to_contain_text("21–40 of 252")
    page.keyboard.press("j")
    page.keyboard.press("k")
    expect(pager).to_contain_text("1–20 of 252")
    expect(page.locator(".nl-example").last).to_be_focused()
    page.go_back()
    expect(pager).to_contain_text("21–40 of 252")
    page.go_back()
    expect(pager).to_contain_text("1–20 of 252")
    assert page.url == f"{server.url}/squad"


def test_a_tap_on_a_phone_selects(browser, server):
    phone = browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True)
    page = phone.new_page()
    page.goto(f"{server.url}/glue?tab=confusion")
    cells = page.locator(".js-plotly-plot .nsewdrag")
    cells.wait_for(timeout=90_000)
    page.wait_for_selector(IDLE)
    cells.tap(position={"x": 10, "y": 10})
    expect(page.get_by_role("button", name="label = entailment")).to_be_in_viewport()
    phone.close()
