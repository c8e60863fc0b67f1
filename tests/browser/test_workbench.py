"""Every view of every task in Chromium: a click on a mark shows that mark's examples."""

import json
import re
from dataclasses import replace
from itertools import cycle
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from nlpeval.core.bundle import bundled
from nlpeval.store.analyses import Store
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from tests.browser.steps import click_at, download_examples, wait_until_idle

# MNLI and STS-B stand for GLUE's tasks of classes and of numbers.
NAMES = [
    name
    for name, task in TASKS.items()
    if task.samples and (not task.family or name in ("mnli", "stsb")) and name != "classify"
]
# The middle of the first bar, cell, point or curve that is large enough to see.
MIDDLE = """chart => {
    const others = chart.querySelectorAll(".barlayer .point path, .scatterlayer .point");
    const curves = chart.querySelectorAll(".scatterlayer .js-line");
    const boxes = [...others, ...curves].map(mark => mark.getBoundingClientRect());
    const box = boxes.find(box => box.width > 3 && box.bottom < innerHeight);
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
KIND = "chart => chart.data.map(trace => trace.type).join()"
CHARTS_ARE_DRAWN = """[...document.querySelectorAll(".stPlotlyChart")]
    .every(chart => chart.querySelector(".cartesianlayer .trace"))"""
FORWARD = """address => {
    history.pushState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
}"""
CHIPS = ".st-key-selection [data-testid=stBaseButton-primary]"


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
    wait_until_idle(page)


def open_each(page, group, *, least):
    """By selector, since a search by role takes longer than the view does."""
    buttons = page.locator(f"[role=radiogroup][aria-label={group}] [role=radio]")
    count = buttons.count()
    assert count >= least
    for place in range(max(count, 1)):
        if count and not buttons.nth(place).is_checked():
            settle(page, buttons.nth(place).click)
        yield


def assert_all_agree(page, *, with_download):
    examples = page.locator(".st-key-examples")
    chips = examples.locator(CHIPS)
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


def assert_is_drawn(page):
    expect(page.locator("[data-testid=stException], .stAlert")).to_have_count(0)
    page.wait_for_function(CHARTS_ARE_DRAWN, polling=20)


def system_counts(task):
    """Every page gets one, two and nine. Its further tasks need not repeat them all."""
    if not task.system_slots:
        return (0,)
    further_tasks = {"stsb": (2, 9), "qna": (2,), "keyphrases": (2,)}
    return further_tasks.get(task.name, (2, 1, 9))


def is_worth_a_click(page, task, systems):
    """The views that all tasks share are clicked on a corpus metric, and on right or wrong rows."""
    if systems == 0 or task.name == "score" or (task.name, systems) == ("squad", 2):
        return True
    return any(tab.name in query(page).get("tab", ()) for tab in task.tabs)


def click_a_mark(page):
    """Gives the kind of chart, if the view has a mark."""
    chart = page.locator("[class*=st-key-marks-] .js-plotly-plot").first
    listed = page.locator("[class*=st-key-links] button").first
    if chart.count() and (middle := chart.evaluate(MIDDLE)):
        kind, click = chart.evaluate(KIND), lambda: page.mouse.click(*middle)
    elif listed.count():
        kind, click = "list", listed.click
    else:
        return None
    if {"systems", "pairs", "threshold"}.isdisjoint(query(page).get("tab", ())):
        settle(page, click)
    else:
        click()  # It may leave the address as it is: its system may be in focus already.
        page.wait_for_timeout(300)
        wait_until_idle(page)
    return kind


def remove_chips(page):
    chips = page.locator(CHIPS)
    for remaining in reversed(range(chips.count())):
        settle(page, chips.first.click)
        expect(chips).to_have_count(remaining)


def open_analysis(page, address):
    """After the first, as Forward would: loading the page again takes as long as five views."""
    if page.url == "about:blank":
        page.goto(address)
    else:
        page.evaluate(FORWARD, address)


@pytest.mark.parametrize("name", NAMES)
def test_every_view(page, server, home, name):
    task, downloaded = TASKS[name], set()
    for systems in system_counts(task):
        analysis_id = Store(TASKS, home).create(Analysis(with_systems(task, systems)))
        open_analysis(page, f"{server.url}/{task.page.path}?analysis={analysis_id}")
        expect(page.locator(".nl-example").first).to_be_visible()
        expect(page.locator(".nl-system")).to_have_count(systems)
        wait_until_idle(page)
        clicked = set()
        for _ in open_each(page, "View", least=2):
            for _ in open_each(page, "Part", least=0):
                assert_is_drawn(page)
                is_wanted = not clicked or is_worth_a_click(page, task, systems)
                if is_wanted and (kind := click_a_mark(page)):
                    assert_all_agree(page, with_download=not clicked or kind not in downloaded)
                    clicked.add(kind)
                    downloaded.add(kind)
                    remove_chips(page)
        assert clicked


def test_a_part_of_the_bleu_gap_selects_its_segments(page, server):
    page.goto(f"{server.url}/compare-systems?tab=bleu-gap")
    steps = page.locator(".barlayer .point path")
    expect(steps).to_have_count(7)
    settle(page, lambda: click_at(page, steps.nth(2), x=5, y=2))
    expect(page.locator(CHIPS)).to_contain_text("BLEU 2-grams against t5-small = worse with")
    expect(page.locator(".nl-lit-row")).to_have_count(1)


def test_back_from_a_failure_case_returns_to_the_selected_error(page, server):
    query = "tab=gap&where=error+%3D+%22word+form%22+flan-t5-base"
    page.goto(f"{server.url}/compare-systems?{query}")
    page.get_by_role("link", name=re.compile("Failure case$")).click()
    expect(page.get_by_text("Je suis grand", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="error = word form")).to_be_visible()


def test_a_click_on_the_curve_moves_the_threshold_there(page, server):
    page.goto(f"{server.url}/squad?tab=threshold&system=tinyroberta-squad2")
    (mark := page.locator(".xtick", has_text="0.8")).wait_for()
    wait_until_idle(page)  # A redraw replaces the ticks.
    tick = mark.bounding_box()
    settle(page, lambda: page.mouse.click(tick["x"] + tick["width"] / 2, tick["y"] - 60))
    box = page.get_by_test_id("stMain").get_by_role("textbox", name="Threshold")
    odds = json.loads(bundled("data", "squad", "tinyroberta-squad2.no-answer.json").read_bytes())
    assert float(box.input_value()) == pytest.approx(0.8, abs=0.02)
    assert float(box.input_value()) in map(pytest.approx, odds.values())


def test_fixed_and_broken_are_a_click_away_and_narrow_the_chart(page, server):
    page.goto(f"{server.url}/squad?tab=slices")
    broken = page.get_by_role("button", name=re.compile(r"\d+ broken"))
    count = int(broken.inner_text().split()[0])
    settle(page, broken.click)
    table = download_examples(page)
    assert len(table) == count
    assert set(table["distilbert-squad1 exact"]) == {"100.0"}
    assert set(table["tinyroberta-squad2 exact"]) == {"0.0"}
    sizes = re.findall(r"n = (\d+)", " ".join(page.locator(".ytick").all_text_contents()))
    assert sum(map(int, sizes)) == count


def test_a_card_opens_its_explanation_and_keeps_its_place(page, server):
    page.goto(f"{server.url}/squad")
    card = page.locator(".nl-cards .nl-example").nth(6)
    card.get_by_role("button", name="why", exact=True).click()
    question = card.locator(".nl-title").inner_text()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".nl-title")).to_have_text(question)
    expect(dialog.locator(".nl-steps").last).to_be_in_viewport()
    wait_until_idle(page)
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    expect(card).to_be_in_viewport()
    page.keyboard.press("j")
    page.keyboard.press("w")
    following = page.locator(".nl-cards .nl-title").nth(7).inner_text()
    expect(dialog.locator(".nl-title")).to_have_text(following)


def test_the_keyboard_pages_and_back_returns(page, server):
    page.goto(f"{server.url}/squad")
    pager = page.locator(".nl-pager")
    expect(pager).to_contain_text("1–20 of 252")
    wait_until_idle(page)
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
    wait_until_idle(page)
    settle(page, lambda: cells.tap(position={"x": 10, "y": 10}))
    expect(page.get_by_role("button", name="label = entailment")).to_be_in_viewport()
    phone.close()
