"""A file with unknown columns and shifted rows is scored after two answers."""

from playwright.sync_api import expect

from tests.browser.steps import pick, upload
from tests.cli.test_questions import FILES, SHIFTED
from tests.made_up import table


def test_a_menu_and_a_button_lead_to_the_analysis(page, server, write):
    others = {f"try_{number}": [f"{number} {text}" for text in SHIFTED] for number in range(9)}
    tries = table(best=SHIFTED, **others)
    page.goto(f"{server.url}/squad")
    pick(page, "Data", "Your files")
    upload(page, "Gold data", write("gold.csv", FILES["gold.csv"]))
    upload(page, "Predictions", write("tries.csv", tries))
    tables = page.locator(".st-key-first-rows .nl-table")
    expect(tables.locator("th")).to_have_count(10)
    assert tables.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
    pick(page, "prediction", "best")
    page.get_by_role("button", name="Score the files as they are").click()
    expect(page.locator(".nl-system b").first).to_have_text("50.00")
