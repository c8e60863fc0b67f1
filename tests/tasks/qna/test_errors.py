"""Tests of the error breakdown of answers to queries."""

import pytest

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.metrics.answers import errors
from nlpeval.tasks.qna.reading import NO_ANSWER

GOLD = "two big red barns"
PASSAGES = ["Nobody was in.", f"Maria painted {GOLD} near Boston."]


def score(answers, gold):
    references = [
        {"query_id": n, "answers": texts, "passages": PASSAGES} for n, texts in enumerate(gold)
    ]
    candidates = [{"query_id": n, "answers": [text]} for n, text in enumerate(answers)]
    return nlpeval.qna(references=references, candidates=candidates)


def costs(result, metric):
    found = break_down(result.evaluation, result.evaluation.system(), metric, 0)
    return {each.error: each.cost for each in found}


@pytest.fixture(scope="module")
def result():
    answers = ["2 big red barns", "Boston", "Nobody", NO_ANSWER, GOLD.upper(), "Boston"]
    return score(answers, [["some farm buildings", GOLD]] * 5 + [[NO_ANSWER]])


def test_each_type_costs_what_its_rows_lose(result):
    wholly_wrong = dict.fromkeys([errors.WRONG_SPAN, errors.WRONG_SENTENCE, errors.ABSTAINED], 20)
    assert costs(result, "rougel") == pytest.approx({errors.OTHER_FORM: 5, **wholly_wrong})


def test_answerability_has_only_its_own_errors(result):
    before, after = 100 * 8 / 10, 100 * 10 / 11
    expected = {errors.ABSTAINED: after - before, errors.UNANSWERABLE: 100 - after}
    assert costs(result, "f1") == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["bleu1", "bleu2", "bleu3", "bleu4"])
def test_the_costs_in_bleu_add_up(result, metric):
    assert costs(result, metric).keys() == costs(result, "rougel").keys()
    assert sum(costs(result, metric).values()) == pytest.approx(100 - result.score(metric).value)


def test_there_is_no_breakdown_if_the_gold_answers_are_too_short_for_bleu():
    result = score(["Boston", "two"], [["Boston"], ["Maria"]])
    assert costs(result, "bleu4") == {}
    assert costs(result, "bleu1") == pytest.approx({errors.WRONG_SPAN: 50})
