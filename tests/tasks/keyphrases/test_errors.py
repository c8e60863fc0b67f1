"""Tests of the error breakdown of key phrases."""

import random

import pytest

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.metrics.answers.errors import NO_PREDICTION
from nlpeval.tasks.keyphrases.errors import CEILING, EXTRA, MISSED, NEAR_MATCH, near_matches

GOLD = ["night ferry", "harbour", "tide"]


def score(predicted, gold):
    def pages(lists):
        return [{"url": f"page{n}", "KeyPhrases": page} for n, page in enumerate(lists)]

    return nlpeval.keyphrases(gold=pages(gold), predictions=pages(predicted))


def costs(result, metric):
    found = break_down(result.evaluation, result.evaluation.system(), metric, 0)
    return {each.error: each.cost for each in found}


@pytest.mark.parametrize(
    ("phrases", "gold", "expected"),
    [
        ([], GOLD, {NO_PREDICTION: 100}),
        (["night-ferries", "harbour", "tide"], GOLD, {NEAR_MATCH: 100 / 3}),
        (["a1", "b1", "c1", "d1", "e1", *GOLD], GOLD, {EXTRA: 100}),
        (["tide"], GOLD, {MISSED: 200 / 3}),
        (["tide", "tides", "harbour"], GOLD, {EXTRA: 0, MISSED: 100 / 3}),
        (["tide"], ["tide"], {CEILING: 50}),
    ],
)
def test_each_type_costs_what_its_repair_gains(phrases, gold, expected):
    result = score([phrases, GOLD], [gold, GOLD])
    halved = {error: cost / 2 for error, cost in expected.items()}
    assert costs(result, "f1@3") == pytest.approx(halved)


def test_a_gold_phrase_has_at_most_one_near_match():
    phrases = ["late night ferry", "night-ferry", "night ferries"]
    assert near_matches(phrases, GOLD) == {"night-ferry": "night ferry"}


def test_the_costs_add_up_for_every_metric():
    rng, phrases = random.Random(0), [*GOLD, "tides", "harbours", "gull", "pier", "fog", "rope"]
    predicted, gold = ([rng.sample(phrases, rng.randrange(8)) for _ in range(60)] for _ in range(2))
    result = score(predicted, gold)
    for metric in result.evaluation.metrics:
        found = costs(result, metric).values()
        assert sum(found) == pytest.approx(100 - result.score(metric).value)
        assert min(found) >= 0
