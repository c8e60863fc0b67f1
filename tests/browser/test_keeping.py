"""Work is kept: through a kill, in another browser, in two tabs, and in a file."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

import nlpeval
from benchmarks.browser import IDLE, NLPEVAL, serving
from nlpeval.ui.scripts import STATIC
from tests.browser.steps import (
    choose,
    click_bar,
    download_examples,
    navigate,
    open_slices,
    pick,
    upload,
    wait_until_idle,
)

NOTE = "<img src=x onerror=alert(1)> **as typed**"


def card(page, number):
    return page.locator(".nl-example").nth(number)


def tag(page, number, name):
    card(page, number).get_by_role("button", name="+ tag").click()
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    expect(card(page, number).get_by_role("status")).to_have_text("Saved")


def tags_of(page, number):
    return card(page, number).locator("[aria-pressed=true]")


def test_everything_outlives_a_kill(new_page, shared):
    folder, page = shared / "squad", new_page()
    with serving(NLPEVAL, "app") as server:
        page.goto(f"{server.url}/squad")
        pick(page, "Data", "Your files")
        upload(page, "Predictions", *(folder / "predictions/xquad").glob("es.*"))
        upload(page, "Gold data", folder / "xquad/xquad.es.json")
        expect(page.locator(".nl-system b").first).to_have_text("55.71")
        pick(page, "Metric in view", "F1")
        open_slices(page)
        click_bar(page, 0)
        expect(page).to_have_url(re.compile("picked="))
        page.wait_for_selector(IDLE)
        tag(page, 0, "too long")
        page.keyboard.press("j")
        page.keyboard.press("1")
        page.keyboard.press("n")
        page.keyboard.type(NOTE)
        expect(card(page, 1).get_by_role("status")).to_have_text("Saved")
        shown = page.locator(".st-key-selection").inner_text(), card(page, 0).text_content()
    address = urlsplit(page.url)  # Leaving `serving` was a SIGKILL.
    page.close()
    with serving(NLPEVAL, "app") as server:
        page = new_page()
        page.goto(f"{server.url}{address.path}?{address.query}")
        expect(page.locator(".nl-system b").first).to_have_text("55.71")
        expect(page.locator(".st-key-selection")).to_have_text(shown[0], use_inner_text=True)
        expect(card(page, 0)).to_have_text(shown[1].replace("Saved", ""))
        expect(tags_of(page, 1)).to_have_text(["too long"])
        expect(card(page, 1).get_by_role("textbox", name="Note")).to_have_value(NOTE)
        page.wait_for_selector(IDLE)
        assert download_examples(page)[["tag", "note"]][:3].to_numpy().tolist() == [
            ["too long", ""],
            ["too long", NOTE],
            ["", ""],
        ]


def test_two_tabs_lose_neithers_tags_and_a_file_holds_them_all(new_page, server, tmp_path):
    first, second = new_page(), new_page()
    first.goto(f"{server.url}/squad")
    choose(first, "Tags")
    expect(first.locator(".nl-sentence")).to_contain_text("none has a tag yet")
    first.wait_for_selector(IDLE)
    tag(first, 0, "one")
    expect(first).to_have_url(re.compile("analysis="))
    second.goto(first.url)
    tag(second, 0, "two")
    tag(first, 1, "one")
    expect(tags_of(first, 0)).to_have_text(["one", "two"])
    expect(first.locator(".nl-sentence")).to_contain_text("random sample of 2 of the 118 errors")

    first.get_by_role("button", name="Save", exact=True).click()
    with first.expect_download() as saved:
        first.get_by_role("button", name="Save as a file").click()
    saved.value.save_as(path := tmp_path / "work.nlpeval")
    assert sorted(filter(None, nlpeval.load(path).examples()["tag"])) == ["one", "one; two"]

    link = first.url
    first.get_by_role("button", name="Delete").click()
    first.get_by_role("button", name="Delete permanently").click()
    expect(first).not_to_have_url(re.compile("analysis="))
    second.goto(link)
    expect(second.get_by_text("That analysis is not stored here")).to_be_visible()

    second.goto(server.url)
    second.get_by_role("button", name="Open a saved analysis").click()
    second.locator("input[type=file]").set_input_files(path)
    expect(tags_of(second, 0)).to_have_text(["one", "two"])
    second.get_by_role("link", name="Home").click()
    second.get_by_role("button", name="tinyroberta-squad2 on gold.json").first.click()
    expect(tags_of(second, 0)).to_have_text(["one", "two"])


def test_a_visitor_can_neither_list_nor_delete_the_owners_analyses(new_page, server):
    owner, visitor = new_page(), new_page()
    owner.goto(server.owner_link.replace("/?", "/glue?"))
    tag(owner, 0, "private")
    expect(owner).to_have_url(re.compile("analysis="))
    link = owner.url
    assert "token" not in link + owner.evaluate("document.cookie")

    visitor.goto(f"{server.url}/?token=wrong")
    expect(visitor.get_by_text("Only analyses created in this browser")).to_be_visible()
    expect(visitor.get_by_text("Recent analyses")).to_have_count(0)
    expect(visitor.get_by_role("button", name="Delete")).to_have_count(0)
    visitor.goto(link)  # A link that the owner shares opens that analysis, and gives no more.
    expect(tags_of(visitor, 0)).to_have_text(["private"])
    visitor.get_by_role("button", name="Save", exact=True).click()
    expect(visitor.get_by_role("button", name="Start a new analysis")).to_be_visible()
    wait_until_idle(visitor)
    expect(visitor.get_by_role("button", name="Delete")).to_have_count(0)

    new_tab = owner.context.new_page()
    new_tab.goto(server.url)
    expect(new_tab.get_by_text("1 example with a tag")).to_be_visible()


def test_undo_takes_back_a_tag_which_only_its_own_system_shows(page, server):
    page.goto(f"{server.url}/squad")
    choose(page, "Tags")
    pick(page, "Order of the examples", "as given")
    expect(page).to_have_url(re.compile("order="))
    wait_until_idle(page)
    tag(page, 0, "odd")
    page.get_by_role("button", name="Undo adding the tag “odd”").click()
    expect(tags_of(page, 0)).to_have_count(0)
    page.get_by_role("button", name="Redo adding the tag “odd”").click()
    expect(tags_of(page, 0)).to_have_text(["odd"])
    pick(page, "System in focus", "tinyroberta-squad2")
    expect(card(page, 0)).to_contain_text("Tags for tinyroberta-squad2")
    expect(tags_of(page, 0)).to_have_count(0)


def write_note(page, text):
    card(page, 0).get_by_role("button", name="note", exact=True).click()
    page.keyboard.type(text)


def test_notes_outlast_another_tab_and_a_quick_exit(new_page, server):
    first, second = new_page(), new_page()
    first.goto(f"{server.url}/glue")
    tag(first, 0, "one")
    expect(first).to_have_url(re.compile("analysis="))
    second.goto(link := first.url)
    expect(tags_of(second, 0)).to_have_count(1)
    write_note(first, "mine")
    expect(card(first, 0).get_by_role("status")).to_have_text("Saved")
    write_note(second, "theirs")
    navigate(second, "Analyse a model", "SQuAD")
    expect(second).to_have_url(f"{server.url}/squad")
    second.wait_for_function("!window.nlpevalOutbox.changes.length")
    navigate(second, "Analyse a model", "GLUE")
    expect(card(second, 0).get_by_role("textbox", name="Note")).to_have_value("mine\n\ntheirs")
    expect(second).to_have_url(link)
    second.go_back()
    expect(second).to_have_url(f"{server.url}/squad")


def test_a_tag_made_while_the_server_is_down_is_saved_once_it_is_back(page):
    with serving(NLPEVAL, "app") as server:
        page.goto(f"{server.url}/glue")
        tag(page, 0, "before")
        expect(page).to_have_url(re.compile("analysis="))
        page.wait_for_selector(IDLE)
    card(page, 1).get_by_role("button", name="before").click()
    expect(card(page, 1).get_by_role("status")).to_have_text("Saving")
    with serving(NLPEVAL, "app", port=urlsplit(server.url).port):
        page.wait_for_function("!window.nlpevalOutbox.changes.length")
        page.reload()
        expect(tags_of(page, 1)).to_have_text(["before"])


def test_a_note_that_is_still_being_typed_outlasts_a_reload(page, server):
    page.goto(f"{server.url}/glue")
    page.once("dialog", lambda dialog: dialog.accept())
    wait_until_idle(page)
    page.evaluate("window.WebSocket.prototype.send = () => {}")  # The reload wins the race.
    write_note(page, "half a thought")
    page.keyboard.insert_text(pasted := " and more" * 1200)
    page.reload()
    expect(page).to_have_url(re.compile("analysis="))
    expect(card(page, 0).get_by_role("textbox", name="Note")).to_have_value(
        f"half a thought{pasted}"
    )
    page.wait_for_function("!window.nlpevalOutbox.changes.length")


def test_probes_and_their_outputs_outlast_a_reload(page, server):
    page.goto(f"{server.url}/bias?mode=probes")
    pick(page, "Groups", "gender")
    expect(page.get_by_role("textbox", name="Each group")).to_have_value(re.compile("she"))
    typed = {"Templates": "{he/she} is here", "Your system's outputs": "er ist hier\nsie ist hier"}
    for label, text in typed.items():
        wait_until_idle(page)
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Control+Enter")
    expect(page.locator(".nl-example").first).to_contain_text("ist hier")
    page.reload()
    expect(page.locator(".nl-example").first).to_contain_text("ist hier")
    for label, text in typed.items():
        expect(page.get_by_role("textbox", name=label)).to_have_value(text)


# Streamlit calls a draw's clean-up at once if newer data has overtaken it, as in quick tagging.
OVERTAKEN_DRAWS = """async ([source, data]) => {
  const { default: draw } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  const parentElement = document.body.appendChild(document.createElement("div"));
  const key = { key: "j", bubbles: true };
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", key));
  draw({ parentElement, data })();
  press();
  draw({ parentElement, data })();
  press();
}"""


def test_a_draw_that_is_overtaken_leaves_one_list_and_the_readers_place(page):
    source = (STATIC / "cards.js").read_text("utf-8")
    html = "<article>first</article><article>second</article>"
    data = {"html": html, "examples": ["a", "b"], "tags": [], "annotations": []}
    page.evaluate(OVERTAKEN_DRAWS, [source, data])
    assert page.locator(".nl-cards").count() == 1
    assert page.locator(".nl-current").all_inner_texts() == ["second"]


def test_keys_pressed_while_the_next_page_is_on_its_way_go_to_its_cards(page, server):
    page.goto(f"{server.url}/glue")
    wait_until_idle(page)
    tag(page, 19, "odd")
    page.keyboard.type("j1jtlate\nj1")
    expect(page.locator(".nl-pager")).to_contain_text("21–40")
    for number, name in enumerate(["odd", "late", "odd"]):
        expect(tags_of(page, number)).to_have_text([name])
    page.wait_for_function("!window.nlpevalOutbox.changes.length")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".nl-pager")).to_contain_text("1–20")
    expect(tags_of(page, 19)).to_have_text(["odd"])
