"""A table whose columns have names of the user's own."""

import pytest

TEXT = "we sail at noon"
STEM = "encoder-large-tuned-on-news-with-a-long-warm-up-and-dropout-checkpoint"
FIRST, SECOND = f"{STEM}-1000", f"{STEM}-2000"
USE = "Use these columns"


@pytest.fixture
def page(visit):
    table = f"id,reference,{FIRST},{SECOND}\nr1,{TEXT},{TEXT} today,no idea in all\n"
    return visit("compare-systems").set("Data", "Your files").upload("Candidates", "a.csv", table)


def test_a_prompt_takes_several_columns_and_tells_long_names_apart(page):
    chooser = page.widget("candidate")
    assert (page.errors, len(page.prompts)) == ([], 1)
    assert [button.label[-5:-1] for button in page.app.main.button[:2]] == ["1000", "2000"]
    assert [label[-4:] for label in chooser.options if len(label) < 30][2:] == ["1000", "2000"]
    page.set("candidate", [FIRST, SECOND]).click(USE)
    # BLEU is (4/5 * 3/4 * 2/3 * 1/2) ** (1/4).
    assert {name[-4:]: score for name, score in page.scores.items()} == {
        "1000": "66.87",
        "2000": "0.00",
    }


def test_a_column_that_is_its_own_reference_is_asked_about(page):
    page.set("candidate", [FIRST]).click(USE).click("How the files were read")
    page.set("another reference", FIRST)
    assert (page.scores, page.errors, len(page.prompts)) == ({}, [], 1)
    assert page.set("candidate", SECOND).scores == {"a": "0.00"}


def test_test_sets_are_chosen_from_a_list_which_opens_their_tab(visit):
    rows = (f"{TEXT} {row},{TEXT} {row},{'ab'[row % 2]},n{row},same\n" for row in range(6))
    table = "reference,candidate,genre,serial,constant\n" + "".join(rows)
    page = visit("compare-systems").set("Data", "Your files").upload("Candidates", "a.csv", table)
    offered = set(page.widget("Test sets").options)
    assert offered & {"genre", "serial", "constant", "none"} == {"genre", "none"}
    assert page.set("Test sets", "genre").widget("View").value == "sets"
    page.view("slices").set("Test sets", "none")
    assert page.widget("View").value == "slices"


def test_one_button_confirms_all_the_roles_that_are_open(visit):
    table = f"German,human,mine\nwir segeln am Mittag,{TEXT},{TEXT} today\n"
    page = visit("compare-systems").set("Data", "Your files").upload("Candidates", "a.csv", table)
    assert (page.widget("candidate").value, page.widget("reference").value) == ([], [])
    assert len(page.widgets(USE)) == 1
    assert page.set("candidate", ["mine"]).set("reference", ["human"]).click(USE).scores == {
        "a": "66.87"
    }
    assert page.undo().scores == {}
