"""A page says how its files were read, and a role is changed by picking a real column."""

import csv
import io

import pytest

from tests.made_up import R2, H, R

READING = "How the files were read"


def table(**columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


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
    assert "no candidate column" in page.set("candidate", "").errors[0]
    assert page.set("candidate", "output").scores == {"a": "57.97"}


def test_a_tab_takes_the_readings_place(page):
    assert not page.view("systems").widgets("candidate")


def test_one_warning_and_one_button_for_all_systems(visit):
    page = visit("compare-systems").set("Data", "Your files")
    page.upload("References", "r.txt", "\n".join(R))
    for name in "abcde":
        page.upload("Candidates", f"{name}.txt", "\n".join(f"{text}</s>" for text in H))
    [warning] = page.warnings
    assert "a.txt, b.txt, c.txt, d.txt and e.txt: markup" in warning
    assert set(page.click("Strip markup").scores.values()) == {"57.97"}
    assert page.warnings == []
