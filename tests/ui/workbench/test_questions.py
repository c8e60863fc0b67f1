"""A question about the files is answered on the page, and the answer can be taken back."""

import pytest

from tests.cli.test_questions import FILES, IDS, RIGHT, SHIFTED
from tests.made_up import table

READING = "How the files were read"
AS_GIVEN = "Score the files as they are"


@pytest.fixture
def upload(visit):
    def page_with(gold, *predictions):
        page = visit("squad").set("Data", "Your files").upload("Gold data", gold, FILES[gold])
        for name in predictions:
            page.upload("Predictions", name, FILES[name])
        return page

    return page_with


@pytest.fixture
def page(upload):
    return upload("gold.csv").upload("Predictions", "slipped.csv", table(prediction=SHIFTED))


def test_a_button_answers_a_question_and_undo_asks_it_again(page):
    assert (page.errors, page.scores, len(page.prompts)) == ([], {}, 1)
    assert page.click(AS_GIVEN).scores == {"slipped": "50.00"}
    assert page.unfold().widgets("Accepted questions") == []
    assert page.undo().widgets(AS_GIVEN)


def test_an_answer_is_listed_under_the_reading_and_can_be_taken_back(page):
    assert AS_GIVEN in page.click(AS_GIVEN).click(READING).text
    assert page.click("Take back").widgets(AS_GIVEN)


def test_a_new_file_is_asked_about_again_but_a_new_setting_is_not(page):
    assert page.click(AS_GIVEN).set("Seed", 3).scores == {"slipped": "50.00"}
    page.upload("Gold data", "other.csv", table(id=IDS, answers=RIGHT))
    assert page.widgets(AS_GIVEN)
    assert page.undo().scores == {"slipped": "50.00"}
    page.upload("Predictions", "right.csv", FILES["right.csv"])
    assert page.click(AS_GIVEN).scores == {"slipped": "50.00", "right": "100.00"}


def test_unknown_columns_show_the_first_rows_and_a_menu_for_each_role(upload):
    page = upload("odd gold.csv", "odd.csv")
    assert list(page.figures("2nd try")["id"].str.strip()) == IDS[:5]
    assert (page.errors, page.widget("prediction").value) == ([], None)
    assert page.widget("id").value == "id"
    page.set("prediction", "2nd try")
    assert list(page.figures("it's true")["it's true"].str.strip()) == RIGHT[:5]
    assert page.set("answers", ["it's true"]).click("Use these columns").scores == {"odd": "50.00"}
    assert page.click(READING).click("Take back", 1).widgets("Use “2nd try”")


def test_a_wide_file_shows_all_its_columns_as_text(upload):
    columns = {f"<i>{number}</i>": [f"<b>bold</b> {row}" for row in IDS] for number in range(14)}
    page = upload("gold.csv").upload("Predictions", "wide.csv", table(id=IDS, **columns))
    assert all(name in page.text for name in columns)
    assert "<i>" not in page.markup
    assert "<b>bold" not in page.markup


def test_each_system_has_its_own_button(upload):
    page = upload("gold.csv", "a.csv", "b.csv").click("Use “predictions” for b")
    assert page.click("Use “prediction”").scores == {"a": "0.00", "b": "50.00"}
    assert page.click("Use “predictions”").scores == {"a": "100.00", "b": "50.00"}


def test_a_button_pairs_rows_by_position(upload):
    page = upload("three.csv", "counted.csv").click("Pair them by position")
    assert page.scores == {"counted": "66.67"}


def test_a_warning_about_shifted_rows_selects_them(upload):
    page = upload("gold.csv", "right.csv", "shifted.csv").click("Show these rows")
    assert "20 of 40" in page.text
    assert page.widgets("ids q10 to q29")
    assert page.widget("System in focus").value == "shifted"
