"""A page says how its files were read, and a role is changed by picking a real column."""

import pytest

from tests.made_up import R2, H, R, table

READING = "How the files were read"


@pytest.fixture
def page(visit):
    page = visit("compare-systems").set("Data", "Your files")
    page.upload("References", "r.csv", table(bild="wxyz", reference=R, second=R2))
    page.upload("Candidates", "a.csv", table(bild="zyxw", output=H[::-1], copy=R[::-1]))
    return page.click(READING)


def test_the_reading_and_the_first_pairs(page):
    assert "CSV, 4 rows, paired by “bild”" in page.text
    assert [text in page.text for text in (H[0], R[0], H[1], H[2])] == [True, True, True, False]
    assert page.widget("candidate").options == ["bild", "output", "copy", "(no column)"]
    assert page.scores == {"a": "57.97"}


def test_picking_columns(page):
    assert page.set("another reference", "second").scores == {"a": "79.53"}
    assert page.set("candidate", "copy").scores == {"a": "100.00"}
    assert "--column a=candidate=copy" in page.command


def test_a_choice_is_one_systems_own(page):
    page.upload("Candidates", "b.csv", table(bild="wxyz", output=H, copy=R))
    assert page.set("candidate", "copy", number=1).scores == {"a": "57.97", "b": "100.00"}


def test_the_lists_outlast_a_choice_that_fails(page):
    assert page.set("candidate", "").scores == {}
    assert page.set("candidate", "output").scores == {"a": "57.97"}


def test_a_tab_takes_the_readings_place(page):
    assert not page.view("systems").widgets("candidate")


def test_removed_markup_is_listed_for_each_file(visit):
    page = visit("compare-systems").set("Data", "Your files")
    page.upload("References", "r.txt", "\n".join(R))
    page.upload("Candidates", "a.txt", "\n".join(f"{text}</s>" for text in H))
    assert (page.scores, page.warnings) == ({"a": "57.97"}, [])
    assert page.text.count("</s>") + 1 == page.click(READING).text.count("</s>")
