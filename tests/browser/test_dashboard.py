"""The dashboard in Chromium, as its users meet it."""

import re

import pytest
from playwright.sync_api import expect

import nlpeval
from app import PAGES
from benchmarks import classroom
from benchmarks.browser import IDLE, NLPEVAL, serving

HOSTILE = "<img src=x onerror=alert(1)> **b** $x$ :red[r] :smile: http://a.example"


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def upload(page, label, *files):
    page.get_by_role("region", name=label).locator("input[type=file]").set_input_files(files)


def click_bar(page, number):
    page.wait_for_selector(IDLE)
    bar = page.locator(".barlayer .point path").nth(number)
    for offset in (18, 20):  # Plotly takes a click only on what it has seen hovered.
        bar.hover(position={"x": offset, "y": 8}, force=True)
        page.wait_for_timeout(300)
    bar.click(position={"x": 20, "y": 8}, force=True)


def test_a_shared_link_works_as_the_first_request(page, server):
    """The link's form is a promise: this one must open in every release."""
    page.goto(
        f"{server.url}/bleu?ref=I+have+a+maroon+car.&cand=I+have+a+red+car."
        "&cand=I+have+a+maroon+boat.&metric=bleu%3Aeffective%3Dtrue"
    )
    expect(page.locator(".nl-readout b")).to_have_text(["37.99", "53.73"])
    expect(page.get_by_role("link", name="Failure cases")).to_be_visible()


def test_every_page_opens_on_a_result_and_asks_nothing_of_the_network(page, server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    for path in PAGES:
        page.goto(f"{server.url}/{'' if path == 'home' else path}")
        expect(
            page.locator(".nl-card" if path == "home" else ".js-plotly-plot").first
        ).to_be_visible()
        page.wait_for_selector(IDLE)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []


def test_typing_updates_the_score_and_the_link_and_survives_a_change_of_page(page, server):
    page.goto(f"{server.url}/bleu")
    expect(page.locator(".nl-readout b")).to_have_text(["57.89", "23.46", "12.14", "8.12"])
    box = page.get_by_role("textbox", name="Candidate 1")
    box.fill("")
    box.press_sequentially("A gray car on the road", delay=20)
    expect(page.locator(".nl-readout b").first).to_have_text("100.00")
    expect(page).to_have_url(re.compile(r"cand=A\+gray\+car\+on\+the\+road&"))
    link = page.url
    page.get_by_role("link", name="Home").click()
    expect(page.locator(".nl-card")).to_have_count(3)
    page.get_by_role("link", name="BLEU lab").first.click()
    expect(page.locator(".nl-readout b").first).to_have_text("100.00")
    page.goto(link)
    expect(page.locator(".nl-readout b")).to_have_text(["100.00", "23.46", "12.14", "8.12"])


def test_uploaded_wmt_files_give_the_published_bleu_and_are_kept(page, server, shared):
    folder = shared / "generation/wmt22-en-de"
    page.goto(f"{server.url}/bleu")
    choose(page, "Corpus")
    choose(page, "Your files")
    upload(page, "References", folder / "generaltest2022.en-de.ref.A.de")
    upload(page, "Candidates", folder / "generaltest2022.en-de.hyp.Online-B.de")
    expect(page.locator(".nl-card b").first).to_have_text("38.37")
    page.get_by_role("link", name="Home").click()
    expect(page.locator(".nl-card")).to_have_count(3)
    page.get_by_role("link", name="BLEU lab").first.click()
    expect(page.locator(".nl-card b").first).to_have_text("38.37")


def test_a_squad_bar_opens_its_examples(page, server, shared):
    page.goto(f"{server.url}/squad")
    choose(page, "Your files")
    upload(page, "Gold data", shared / "squad/dev-v2.0.rebuilt.json")
    upload(page, "Predictions", shared / "squad/predictions/v2.0/bert-single.json")
    expect(page.locator(".nl-card b").first).to_have_text("78.74")
    page.get_by_role("combobox", name="Slice by").click()
    page.get_by_role("option", name="answerable", exact=True).click()
    expect(page.locator(".barlayer .point path")).to_have_count(2)
    click_bar(page, 1)
    expect(page.locator(".nl-heading", has_text="answerable: no")).to_contain_text(
        "5,945 questions"
    )
    expect(page.locator(".nl-rows").first).to_contain_text("answered the unanswerable")


def test_a_bar_opens_its_examples_with_several_systems(page, server):
    page.goto(f"{server.url}/squad")
    page.get_by_role("combobox", name="Slice by").click()
    page.get_by_role("option", name="answerable", exact=True).click()
    expect(page.locator(".ytick")).to_have_count(2)
    click_bar(page, 3)
    expect(page.locator(".nl-heading", has_text="answerable: no")).to_contain_text("84 questions")


def test_an_mnli_bar_opens_its_examples_once_the_label_order_is_given(page, server, shared):
    page.goto(f"{server.url}/glue")
    choose(page, "Your files")
    upload(page, "Predictions", shared / "glue/predictions/mnli-m.bert-base.seed1.logits.json")
    upload(page, "Gold data", shared / "glue/MNLI/dev_matched.5col.tsv")
    expect(page.get_by_test_id("stAlert")).to_contain_text("contradiction,entailment,neutral")
    page.get_by_role("button", name="Label order").click()
    page.get_by_role("textbox", name="stand for").fill("contradiction,entailment,neutral")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator(".nl-card b").first).to_have_text("84.85")
    page.get_by_role("combobox", name="Slice by").click()
    page.get_by_role("option", name="label", exact=True).click()
    expect(page.locator(".barlayer .point path")).to_have_count(3)
    click_bar(page, 0)
    expect(page.locator(".nl-heading", has_text="label: entailment")).to_contain_text(
        "3,479 examples"
    )


def test_a_users_text_stays_text_in_an_error(page, server):
    page.goto(f"{server.url}/squad")
    choose(page, "Your files")
    file = {
        "name": "gold.csv",
        "mimeType": "text/csv",
        "buffer": b"id,answers\n" + b"**b** :smile: $x$ www.a.example,x\n" * 2,
    }
    upload(page, "Gold data", file)
    upload(page, "Predictions", file)
    error = page.get_by_test_id("stAlertContentError")
    expect(error).to_contain_text("gold.csv, line 3")
    assert "**b** :smile: $x$ www.a.example" in error.inner_text().replace("\u2060", "")
    expect(error.locator("a, strong, .katex")).to_have_count(0)


def test_a_report_opens_offline_with_its_charts_and_text(page, tmp_path):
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
    assert len({own.locator(".nl-card b").first.inner_text() for own in pages}) == 2


def test_open_starts_on_the_commands_files_and_settings(page, write):
    candidates, references = (
        write("mine.txt", "the ferry leaves\n"),
        write("theirs.txt", "the ferry leaves the harbour at noon\n"),
    )
    with serving(NLPEVAL, "score", candidates, "-r", references, "-m", "rouge1", "--open") as own:
        page.goto(own.url)
        expect(page.locator(".nl-card")).to_contain_text("ROUGE-160.00")
        with page.expect_download() as saved:
            page.get_by_role("button", name="Report").click()
        assert "mine scores 60.00 ROUGE-1" in saved.value.path().read_text("utf-8")
