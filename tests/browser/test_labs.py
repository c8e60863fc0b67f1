"""The labs and the failure cases, as a class meets them."""

import re
from functools import partial
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.browser import NLPEVAL, serving
from tests.browser.steps import choose, navigate, wait_until_idle


def box(page, number):
    return page.get_by_role("textbox", name=f"Candidate {number}", exact=True)


def test_the_marks_follow_the_typing_and_back_leaves_in_one_press(page, server):
    page.goto(server.url)
    expect(page.get_by_role("link", name="Bias")).to_be_in_viewport(ratio=1)
    navigate(page, "Teach", "BLEU lab")
    scores, marks = page.locator(".nl-readout b"), page.locator(".st-key-lab-panel .nl-rows")
    expect(scores).to_have_text(["57.89", "23.46", "12.14", "8.12"])
    wait_until_idle(page)
    box(page, 4).click()
    expect(marks).to_contain_text("Candidate 4")
    box(page, 4).fill("")
    for word in ("A", " gray", " car"):
        box(page, 4).press_sequentially(word, delay=20)
        expect(page).to_have_url(re.compile(rf"{word.strip()}&focus=4"))
    expect(scores.last).to_have_text("36.79")  # Every n-gram matches, and the penalty is 1/e.
    for part in (box(page, 4), marks, page.locator(".nl-parts")):
        expect(part).to_be_in_viewport(ratio=1)
    page.go_back()
    expect(page.get_by_text("Which candidate is best?")).to_be_visible()
    navigate(page, "Teach", "BLEU lab")
    expect(page).to_have_url(re.compile(r"cand=A\+gray\+car&"))
    page.reload()
    expect(scores).to_have_text(["57.89", "23.46", "12.14", "36.79"])

    wait_until_idle(page)
    page.get_by_role("button", name="Remove candidate 2").hover()
    for count, left in ((1, 3), (2, 3)):  # A slow double click: the next row has moved up.
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(scores).to_have_count(left)
        wait_until_idle(page)
    page.get_by_role("button", name="Undo").click()
    expect(scores).to_have_text(["57.89", "23.46", "12.14", "36.79"])
    page.get_by_role("button", name="Candidate", exact=True).click()
    expect(box(page, 5)).to_be_focused()

    page.goto(f"{server.url}/bleu?ref=another&cand=session")
    page.get_by_role("button", name="Back to your sentences").click()
    expect(box(page, 4)).to_have_value("A gray car")


def test_the_last_of_twenty_candidates_has_its_marks_in_view_on_a_phone_too(page, server):
    page.goto(f"{server.url}/bleu?ref=a+b+c" + "&cand=a+b" * 19 + "&cand=zebra")
    expect(page.locator(".nl-parts")).to_be_visible()
    wait_until_idle(page)
    box(page, 20).click()
    expect(page.locator(".st-key-lab-panel .nl-unmatched").first).to_have_text("zebra")
    for part in (box(page, 20), page.locator(".nl-rows"), page.locator(".nl-parts")):
        expect(part).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 720})
    try:
        box(page, 20).evaluate("box => box.scrollIntoView({block: 'center'})")
        expect(page.locator(".nl-words")).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("0/1 · 0/0 · 0/0 · 0/0 · BP 0.14")).to_be_in_viewport(ratio=1)
        assert 300 < box(page, 20).bounding_box()["width"] < 390
    finally:
        page.set_viewport_size({"width": 1280, "height": 720})


def test_a_click_in_the_metric_lab_is_answered_in_the_window_and_in_the_address(page, server):
    page.goto(f"{server.url}/metrics")
    summaries, results = (
        page.locator(".nl-explanation .nl-lead"),
        page.locator(".nl-steps > :last-child"),
    )
    page.locator('[data-pick="3 ter"]').click()  # “car” six times: five substitutions in six words.
    expect(summaries.nth(1)).to_contain_text("TER is 83.33")
    for side in range(2):
        expect(results.nth(side)).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(re.compile("focus=4&open=bleu&open=ter"))
    choose(page, "Ranking")
    expect(summaries.first).to_contain_text("MRR is 0.5000")
    ranks = page.locator(".nl-results li > span")
    ranks.nth(3).drag_to(ranks.first)
    expect(summaries.first).to_contain_text("MRR is 1.0000")
    page.get_by_role("button", name="Move rank 1 down").click()
    expect(page).to_have_url(re.compile("grades=0%2C3%2C1%2C0%2C2"))


def test_a_restart_loses_no_edit_and_a_shared_server_no_browsers_cases(new_page, tmp_path):
    page = new_page()
    shared_server = partial(serving, NLPEVAL, "app", NLPEVAL_HOME=str(tmp_path))
    with shared_server() as server:
        cases = f"{server.url}/failures?guess=1"  # No score is needed, and the first is slow.
        page.goto(cases)
        expect(page.get_by_text("Which candidate is best?")).to_be_visible()
        wait_until_idle(page)
        page.get_by_role("button", name="Add a case").click()
        expect(page.get_by_text("on this server, for this browser")).to_be_visible()
        wait_until_idle(page)
        for label, text in (("References", "yes"), ("Acceptable", "yes"), ("Wrong", "no")):
            page.get_by_role("textbox", name=label).fill(text)
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("radio", name="My case")).to_be_checked()
        expect(page.get_by_role("textbox")).to_have_count(0)

        page.goto(f"{server.url}/bleu?ref=a+b&cand=linked")
        expect(page.locator(".nl-parts")).to_be_visible()
        box(page, 1).fill("typed")
        expect(page).to_have_url(re.compile("cand=typed"))
        wait_until_idle(page)
    with shared_server(port=urlsplit(server.url).port):
        page.wait_for_event("load")  # Before any key is pressed, so that none is lost to it.
        expect(box(page, 1)).to_have_value("typed")

        page.goto(cases)
        expect(page.get_by_role("radio", name="My case")).to_be_visible()
        wait_until_idle(page)
        page.context.clear_cookies()
        page.reload()
        expect(page.get_by_role("radio", name="Negation")).to_be_visible()
        expect(page.get_by_role("radio", name="My case")).to_have_count(0)
