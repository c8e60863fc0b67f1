"""The types of error in rankings, against arithmetic."""

import pytest

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down

QRELS = {query: {"good": 1, "fine": 1, "bad": 0} for query in "abcdef"}
RESULTS = {
    "a": ["good", "fine"],
    "b": ["bad", "new"],
    "c": ["new", "good", "fine"],
    "d": ["bad", "good", "fine"],
    "e": ["good", "bad"],
}
LATE = 1 - (1 / 2 + 2 / 3) / 2  # What AP loses with relevant results at ranks 2 and 3.


def errors(metric, qrels=QRELS):
    """Return each type's queries, and its cost summed over the queries."""
    run = {q: {name: -rank for rank, name in enumerate(names)} for q, names in RESULTS.items()}
    evaluation = nlpeval.rank(qrels=qrels, runs={"run": run}, metrics=metric).evaluation
    return {
        each.error.name: (
            "".join(evaluation.ids[row] for row in each.rows),
            round(6 * each.cost, 9),
        )
        for each in break_down(evaluation, evaluation.system(), metric, 0)
    }


def test_each_planted_error_gets_its_own_query():
    assert errors("map") == {
        "no results": ("f", 1),
        "nothing relevant retrieved": ("b", 1),
        "unjudged results": ("c", pytest.approx(LATE)),
        "relevant results ranked too low": ("d", pytest.approx(LATE)),
        "missed relevant documents": ("e", 0.5),
    }


def test_a_query_has_only_the_errors_that_the_metric_sees():
    assert set(errors("success@3")) == {"no results", "nothing relevant retrieved"}
    assert errors("judged@2") == {"no results": ("f", 1), "unjudged results": ("bc", 1)}


def test_points_that_no_ranking_can_get_are_the_metric_s():
    assert errors("precision@10")["the metric's ceiling"] == ("abcdef", pytest.approx(6 * 0.8))
    assert errors("recall@1")["the metric's ceiling"] == ("abcdef", 3)


def test_unjudged_results_are_no_excuse_if_only_relevant_documents_are_judged():
    found = errors("map", {query: {"good": 1, "fine": 1} for query in QRELS})
    assert "unjudged results" not in found
    assert found["relevant results ranked too low"] == ("cd", pytest.approx(2 * LATE))
