import pytest

from nlpeval.metrics.registry import LIGHT, METRICS


def test_a_case_shows_every_registered_metric_with_a_computed_verdict(visit):
    verdicts = visit("failures").set("Case", "Meaning").table("verdict").set_index("metric")
    assert list(verdicts.index) == [METRICS[name].title for name in LIGHT]
    assert list(verdicts.loc["BLEU"])[:3] == pytest.approx([37.99, 37.99, 53.73], abs=0.005)
    assert list(verdicts.loc[["BLEU-1", "BLEU", "meaning"], "verdict"]) == [
        "ties",
        "fails",
        "passes",
    ]


@pytest.mark.parametrize(
    ("case", "owed"),
    [
        ("Word shuffling", "longer n-grams"),
        ("Repeated words", "clipping"),
        ("Too short", "the brevity penalty"),
    ],
)
def test_a_pass_names_the_part_of_bleu_that_it_is_owed_to(visit, case, owed):
    page = visit("failures").set("Case", case)
    assert f"thanks to {owed}" in page.text
    assert page.tab("Experiment").app.get("plotly_chart")[1]


def test_references_mend_many_right_answers(visit):
    page = visit("failures").set("Case", "Many right answers").tab("Experiment")
    assert "BLEU passes" in page.text
    assert "BLEU fails" in page.set("References added", 0).text


def test_a_case_can_be_added_and_opened_in_the_lab(visit):
    page = visit("failures")
    page.set("Add", True)
    assert "needs a reference" in page.errors[0]
    for field, text in {
        "references": "yes we can",
        "acceptable": "yes we can",
        "wrong": "no",
    }.items():
        page.app.text_area(f"cases:8:True:{field}").set_value(text)
    assert "BLEU passes by 100.00" in page.set("Add", True).text
    assert page.set("Open in the lab", True).widget("Candidate 2").value == "no"
