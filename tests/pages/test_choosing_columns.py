"""A table whose columns have names of the user's own."""

import pytest

TEXT = "we sail at noon"
STEM = "encoder-large-tuned-on-news-with-a-long-warm-up-and-dropout-checkpoint"
FIRST, SECOND = f"{STEM}-1000", f"{STEM}-2000"
USE = "Use these columns"


@pytest.fixture
def page(visit):
    table = f"id,reference,{FIRST},{SECOND}\nr1,{TEXT},{TEXT},no\n"
    return visit("compare-systems").set("Data", "Your files").upload("Candidates", "a.csv", table)


def test_a_prompt_takes_several_columns_and_tells_long_names_apart(page):
    [prompt], chooser = page.prompts, page.widget("The candidate columns")
    assert page.errors == []
    assert "checkpoint-1000 and" in prompt
    assert "checkpoint-2000." in prompt
    assert [label[-4:] for label in chooser.options if len(label) < 30][2:] == ["1000", "2000"]
    page.set("The candidate columns", [FIRST, SECOND]).click(USE)
    assert {name[-4:]: score for name, score in page.scores.items()} == {
        "1000": "100.00",
        "2000": "0.00",
    }


def test_a_column_that_is_its_own_reference_gets_a_warning(page):
    page.set("The candidate columns", [FIRST]).click(USE).click("How the files were read")
    assert page.warnings == []
    [warning] = page.set("another reference", FIRST).warnings
    assert "both a candidate and a reference" in warning
    page.set("The candidate columns", [SECOND]).click(USE)
    assert "both a candidate" not in " ".join(page.warnings)


def test_so_does_a_column_of_labels(visit):
    table = "label,prediction\nneutral,neutral\nentailment,neutral\n"
    page = visit("glue").set("Data", "Your files").upload("Gold data", "a.csv", table)
    page.click("How the files were read").set("prediction", "label").set(
        "The label column", "label"
    )
    assert "both a prediction and a label" in " ".join(page.warnings)


def test_test_sets_are_chosen_from_a_list_which_opens_their_tab(visit):
    rows = (f"{TEXT} {row},{TEXT} {row},{'ab'[row % 2]},n{row},same\n" for row in range(6))
    table = "reference,candidate,genre,serial,constant\n" + "".join(rows)
    page = visit("compare-systems").set("Data", "Your files").upload("Candidates", "a.csv", table)
    offered = set(page.widget("Test sets").options)
    assert offered & {"genre", "serial", "constant", "none"} == {"genre", "none"}
    assert page.set("Test sets", "genre").widget("View").value == "sets"
    page.view("slices").set("Test sets", "none")
    assert page.widget("View").value == "slices"
