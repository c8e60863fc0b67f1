"""A gap between groups rests on the rows that are scored, and says no more than its test can."""

import pytest
from scipy.stats import fisher_exact

import nlpeval
from nlpeval.analysis.uncertainty.differences import corrected
from nlpeval.core.score import Score
from nlpeval.core.view import View


def questions(group, right, wrong, unanswerable):
    answers = ["barn"] * right + ["field"] * wrong + [""] * unanswerable
    for number, answer in enumerate(answers):
        gold = {"question": "Where?", "context": "The barn in the field.", "group": group}
        yield gold | {"id": f"{group}{number}", "answers": ["barn"] if answer else []}, answer


def test_only_the_rows_that_the_metric_scores_make_a_gap():
    rows = [*questions("a", 8, 2, 40), *questions("b", 3, 7, 30), *questions("c", 0, 0, 20)]
    predictions = {gold["id"]: answer for gold, answer in rows}
    result = nlpeval.squad(gold=[gold for gold, _ in rows], predictions=predictions)
    view = View(metric="hasans_exact", tabs=("group-gaps",))
    [gap] = result.under(view).to_dict()["systems"][0]["gaps"]
    assert (gap["first"], gap["second"], gap["examples"], gap["value"]) == ("a", "b", 10, -50)
    assert gap["p"] == pytest.approx(fisher_exact([[8, 2], [3, 7]]).pvalue, abs=0.02)


def test_a_gap_that_no_trial_reaches_has_a_bound_for_its_p():
    rows = [{"group": group, "label": 1, "prediction": int(group == "a")} for group in "abcd" * 30]
    [section] = nlpeval.classify(gold=rows).sections("group-gaps")
    assert "p < 0.003)" in section.answer  # 6 gaps, and 1 of 2,001 trials.


def test_a_bias_that_no_trial_reaches_has_a_bound_for_its_p():
    rows = [
        {"pair": pair, "group": f"group {group}", "output": pair + 0.5 * group}
        for pair in range(40)
        for group in range(6)
    ]
    assert "p < 0.002)" in nlpeval.bias(rows).summary  # 15 gaps, and 1 of 10,001 trials.


def test_a_p_that_is_raised_to_a_bound_is_one():
    bound = Score(1, p=0.001, p_is_bound=True)
    gaps = corrected([bound] * 4 + [Score(1, p=0.002), Score(1, p=0.3), Score(None)])
    assert [(gap.p, gap.p_is_bound) for gap in gaps[3:]] == [
        (0.006, True),
        (0.006, True),
        (0.3, False),
        (None, False),
    ]
