"""The dashboard in Chromium, as its users meet it."""

import re

import pytest
from playwright.sync_api import expect

import nlpeval
from benchmarks import classroom
from benchmarks.browser import IDLE, NLPEVAL, serving
from nlpeval.ui.frame import page_names
from tests.browser.steps import (
    choose,
    click_at,
    click_bar,
    open_slices,
    pick,
    upload,
)

HOSTILE = "<img src=x onerror=alert(1)> **b** $x$ :red[r] :smile: http://a.example"


def assert_selected(page, condition, count):
    """The chip, the count and the first example are all in the window."""
    expect(page.get_by_role("button", name=condition)).to_be_in_viewport()
    expect(page.locator(".st-key-examples .nl-heading")).to_contain_text(count)
    expect(page.locator(".nl-example").first).to_be_in_viewport()


def test_a_shared_link_works_as_the_first_request(page, server):
    """The link's form is a promise: this one must open in every release."""
    page.goto(
        f"{server.url}/bleu?ref=I+have+a+maroon+car.&cand=I+have+a+red+car."
        "&cand=I+have+a+maroon+boat.&metric=bleu%3Aeffective%3Dtrue"
    )
    expect(page.locator(".nl-readout b")).to_have_text(["37.99", "53.73"])
    expect(page.get_by_role("link", name="Home")).to_be_visible()


def test_every_page_opens_on_a_result_and_asks_nothing_of_the_network(page, server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    for path in page_names():
        page.goto(f"{server.url}/{'' if path == 'home' else path}")
        result = ".nl-lead" if path == "home" else ".js-plotly-plot, .nl-example, .nl-rows"
        expect(page.locator(result).first).to_be_visible()
        page.wait_for_selector(IDLE)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []


def test_uploaded_wmt_files_give_the_published_bleu_and_are_kept(page, server, shared):
    folder = shared / "generation/wmt22-en-de"
    page.goto(f"{server.url}/bleu")
    choose(page, "Corpus")
    pick(page, "Data", "Your files")
    upload(page, "References", folder / "generaltest2022.en-de.ref.A.de")
    upload(page, "Candidates", folder / "generaltest2022.en-de.hyp.Online-B.de")
    expect(page.locator(".nl-lead").first).to_contain_text("BLEU is 38.37")
    page.get_by_role("link", name="Home").click()
    page.get_by_role("link", name="BLEU lab").click()
    expect(page.locator(".nl-lead").first).to_contain_text("BLEU is 38.37")
    expect(page).to_have_url(re.compile("analysis="))
    page.reload()
    expect(page.locator(".nl-lead").first).to_contain_text("BLEU is 38.37")

    choose(page, "Segments")
    expect(page.get_by_role("button", name="Open in the sentence view")).to_be_visible()
    click_at(page, page.get_by_test_id("stDataFrame"), x=250, y=90)  # The second row's text.
    expect(page.get_by_text("Segment 2: BLEU is")).to_be_in_viewport(ratio=1)


def test_a_squad_bar_opens_its_examples(page, server, shared):
    page.goto(f"{server.url}/squad")
    pick(page, "Data", "Your files")
    upload(page, "Gold data", shared / "squad/dev-v2.0.rebuilt.json")
    upload(page, "Predictions", shared / "squad/predictions/v2.0/bert-single.json")
    expect(page.locator(".nl-system b").first).to_have_text("78.74")
    open_slices(page)
    pick(page, "Slice by", "Slice by: answerable")
    expect(page.locator(".barlayer .point path")).to_have_count(2)
    click_bar(page, 1)
    assert_selected(page, "answerable = no", "5,945 of 11,873")
    expect(page.locator(".nl-example").first).to_contain_text("answering the unanswerable")


def test_a_closed_menu_brings_back_no_old_value(page, server):
    page.goto(f"{server.url}/squad")
    scores, menus = page.locator(".nl-system b"), page.get_by_role("button", name="Menu of")
    expect(scores).to_have_count(2)
    menus.last.click()
    expect(page.get_by_role("textbox", name="Threshold")).to_have_value("0.5")
    page.keyboard.press("Escape")
    choose(page, "Threshold")
    box = page.get_by_test_id("stMain").get_by_role("textbox", name="Threshold")
    box.fill("-1")
    box.press("Enter")
    always_abstaining = "33.33"  # 84 of the 252 questions have no answer.
    expect(scores.last).to_have_text(always_abstaining)
    choose(page, "Systems")
    expect(page.locator(".nl-table").first).to_contain_text(always_abstaining)

    menus.first.click()
    page.get_by_role("button", name="Remove system").click()
    expect(page.get_by_role("button", name="Remove system")).to_have_count(0)
    choose(page, "Errors")
    expect(page.get_by_text("wrong abstention · 168")).to_be_visible()
    expect(scores.first).to_have_text(always_abstaining)


def test_a_type_of_error_leads_to_its_examples_its_failure_case_and_back(page, server):
    page.goto(f"{server.url}/compare-systems?tab=errors")
    click_at(page, page.locator(".barlayer .point path").nth(2), x=2, y=6)
    assert_selected(page, "error = word form for t5-small", "of 200")
    expect(page.locator(".nl-example .nl-changed").first).to_be_in_viewport()
    expect(page.locator(".st-key-error-panel")).to_contain_text("more common")
    page.get_by_role("link", name=re.compile("Failure case$")).click()
    expect(page.get_by_role("radio", name="Morphology")).to_be_checked()
    choose(page, "Word shuffling")
    expect(page).to_have_url(re.compile("case=shuffling"))
    page.get_by_role("button", name="See its cost on a test set").click()
    assert_selected(page, "error = word order for t5-small", "of 200")


def test_a_cell_takes_a_click_off_its_centre(page, server):
    page.goto(f"{server.url}/glue")
    choose(page, "Confusion")
    click_at(page, page.locator(".heatmaplayer image"), x=8, y=8)
    assert_selected(page, "prediction = entailment for t5-small", "of 150")
    expect(page.get_by_role("button", name="label = entailment")).to_be_visible()


def test_an_mnli_bar_opens_its_examples_once_the_label_order_is_given(page, server, shared):
    page.goto(f"{server.url}/glue")
    pick(page, "Data", "Your files")
    upload(page, "Predictions", shared / "glue/predictions/mnli-m.bert-base.seed1.logits.json")
    upload(page, "Gold data", shared / "glue/MNLI/dev_matched.5col.tsv")
    page.get_by_role("button", name="Use the order that fits better").click()
    expect(page.locator(".nl-system b").first).to_have_text("84.85")
    open_slices(page)
    pick(page, "Slice by", "Slice by: label")
    expect(page.locator(".barlayer .point path")).to_have_count(3)
    click_bar(page, 0)
    assert_selected(page, "label = entailment", "3,479 of 9,815")


def test_a_users_text_stays_text_in_an_error(page, server):
    page.goto(f"{server.url}/squad")
    pick(page, "Data", "Your files")
    repeated = b"**b** :smile: $x$ www.a.example"
    for label, name, last in (("Gold data", "gold", b"other"), ("Predictions", "bert", repeated)):
        rows = b"id,answers\n%b,x\n%b,y\n" % (repeated, last)
        upload(page, label, {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": rows})
    error = page.get_by_test_id("stAlertContentError")
    expect(error).to_contain_text("bert.csv, line 3")
    assert "**b** :smile: $x$ www.a.example" in error.inner_text().replace("\u2060", "")
    expect(error.locator("a, strong, .katex")).to_have_count(0)


def test_a_report_opens_offline_with_its_charts_and_text(new_page, tmp_path):
    page = new_page()
    rows = [
        {
            "text": HOSTILE,
            "label": "ab"[n % 2],
            "prediction": "a",
            "kind": [HOSTILE, "other"][n % 3 % 2],
        }
        for n in range(30)
    ]
    nlpeval.classify(gold=rows).report(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".ytick text", has_text="<img src=x onerror")).to_have_count(1)
    expect(page.get_by_role("cell", name=HOSTILE).first).to_be_visible()
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize(("kind", "start"), [("SVG", b"<svg"), ("PNG", b"\x89PNG")])
def test_a_chart_saves_as_a_picture(page, server, kind, start):
    page.goto(f"{server.url}/bias")
    choose(page, kind)
    page.wait_for_timeout(500)
    page.wait_for_selector(IDLE)
    page.locator(".js-plotly-plot").hover()
    with page.expect_download() as saved:
        page.locator(".modebar-btn").first.click()
    assert saved.value.path().read_bytes().startswith(start)


def test_visitors_see_only_their_own_files(new_page, server):
    pages = [classroom.enter(new_page(), server) for _ in range(2)]
    classroom.lesson(pages, 0)
    assert len({page.locator(".nl-system b").first.inner_text() for page in pages}) == 2


def test_open_starts_on_the_commands_files_and_settings(page, write):
    candidates, references = (
        write("mine.txt", "the ferry leaves\n"),
        write("theirs.txt", "the ferry leaves the harbour at noon\n"),
    )
    with serving(
        NLPEVAL, "score", candidates, "-r", references, "-m", "rouge1", "--open"
    ) as server:
        page.goto(server.owner_link)
        expect(page.locator(".nl-system")).to_contain_text("60.00 ROUGE-1")
        with page.expect_download() as saved:
            page.get_by_role("button", name="Report").click()
        assert "ROUGE-1: 60.00 for mine" in saved.value.path().read_text("utf-8")
