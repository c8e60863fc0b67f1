"""Tests of the error breakdown of answers, through `nlpeval.squad`."""

import gzip
import json

import pandas as pd
import pytest

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.core.errors import ErrorGroup
from nlpeval.metrics.answers import errors

PASSAGE = "Nobody was in. Maria Keller painted two big barns near Boston in May 1990."
ANSWERS = {  # The gold answer is “two big barns”, which has three tokens. Each answer has its F1.
    errors.OTHER_FORM: ("2 big barns", 2 / 3),
    errors.EXTRA_WORDS: ("painted two big barns", 6 / 7),
    errors.PARTIAL: ("barns", 1 / 2),
    errors.WRONG_SPAN: ("Boston", 0),
    errors.WRONG_SENTENCE: ("Nobody", 0),
    errors.WRONG_ANSWER: ("a fence", 0),
    errors.ABSTAINED: ("", 0),
    errors.UNANSWERABLE: ("Boston", 0),
}


def gold(*answers):
    return [
        {"id": f"q{n}", "question": "What?", "context": PASSAGE, "answers": {"text": [text]}}
        for n, text in enumerate(answers)
    ]


def by_id(*values):
    return {f"q{n}": value for n, value in enumerate(values)}


def found(result, metric):
    return break_down(result.evaluation, result.evaluation.system(), metric, 0)


def costs(result, metric):
    return {each.error: each.cost for each in found(result, metric)}


def test_each_type_costs_what_its_rows_lose():
    data = gold(*["two big barns"] * 7, "", "Boston", "Boston")
    answers = by_id(*(answer for answer, _ in ANSWERS.values()), "boston.")
    result = nlpeval.squad(gold=data, predictions=answers)
    assert costs(result, "exact") == pytest.approx(dict.fromkeys(errors.ANSWER_ERRORS, 10))
    lost = {error: 10 * (1 - f1) for error, (_, f1) in ANSWERS.items()}
    assert costs(result, "f1") == pytest.approx({**lost, errors.NO_PREDICTION: 10})
    assert costs(result, "noans_f1") == pytest.approx({errors.UNANSWERABLE: 100})
    assert errors.UNANSWERABLE not in costs(result, "hasans_f1")


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [
        (0.0, {errors.ABSTAINED: 75}),
        (0.25, {errors.ABSTAINED: 25, errors.OTHER_FORM: 25}),
        (1.0, {errors.OTHER_FORM: 25, errors.WRONG_SENTENCE: 25, errors.UNANSWERABLE: 25}),
    ],
)
def test_errors_follow_the_threshold(threshold, expected):
    result = nlpeval.squad(
        gold=gold("two", "Boston", "Boston", ""),
        predictions=by_id("2", "Boston", "Nobody", "Boston"),
        no_answer_scores=by_id(0.1, 0.2, 0.3, 0.4),
        threshold=threshold,
    )
    assert costs(result, "exact") == pytest.approx(expected)
    at_best = {errors.ABSTAINED: 25, errors.OTHER_FORM: 25}
    assert costs(result, "best_exact") == pytest.approx(at_best)
    for metric in result.evaluation.metrics:
        lost = 100 - result.score(metric).value
        assert sum(costs(result, metric).values()) == pytest.approx(lost)


def test_an_answer_in_another_order_loses_only_exact_match():
    result = nlpeval.squad(gold=gold("May 1990"), predictions=by_id("1990, May"))
    assert costs(result, "exact") == {errors.OTHER_FORM: 100}
    assert costs(result, "f1") == {}


@pytest.mark.parametrize("system", ["fid", "gpt35", "chatgpt", "gpt4", "newbing"])
def test_people_accept_the_errors_of_form(shared, system):
    with gzip.open(shared / "answers/evouna/NQ.json.gz") as file:
        rows = pd.DataFrame(json.load(file))
    rows = rows[~rows["improper"] & rows.filter(like="judge_").notna().all(axis=1)]
    questions = rows[["question"]].assign(answers=rows["golden_answer"].str.split("/"))
    result = nlpeval.squad(gold=questions, predictions=rows[f"answer_{system}"])
    is_accepted = rows[f"judge_{system}"].to_numpy(bool)
    of_form = [each for each in found(result, "exact") if each.error.group == ErrorGroup.FORM]
    verdicts = is_accepted[[row for each in of_form for row in each.rows]]
    assert verdicts.mean() >= 0.95
    if system == "gpt4":
        assert verdicts.sum() >= 0.8 * is_accepted.sum()
