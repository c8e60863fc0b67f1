"""The metric lab and a card's explanation, in Chromium at 1280 × 720."""

import re

from playwright.sync_api import expect

from tests.browser.steps import choose, wait_until_idle


def test_a_click_in_the_lab_is_answered_in_the_window_and_in_the_address(page, server):
    page.goto(f"{server.url}/metrics")
    summaries, results = (
        page.locator(".nl-explanation .nl-lead"),
        page.locator(".nl-steps > :last-child"),
    )
    page.locator('[data-pick="3 ter"]').click()  # “car” six times: five substitutions in six words.
    expect(summaries.nth(1)).to_contain_text("TER is 83.33")
    for side in range(2):
        expect(results.nth(side)).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(re.compile("open=bleu&open=ter.*focus=4"))
    choose(page, "Ranking")
    expect(summaries.first).to_contain_text("MRR is 0.5000")
    ranks = page.locator(".nl-results li > span")
    ranks.nth(3).drag_to(ranks.first)
    expect(summaries.first).to_contain_text("MRR is 1.0000")
    page.get_by_role("button", name="Move rank 1 down").click()
    expect(page).to_have_url(re.compile("grades=0%2C3%2C1%2C0%2C2"))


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
