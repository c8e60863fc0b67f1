import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import nlpeval
from nlpeval.analysis.focus import BETTER, WORSE, Focus
from nlpeval.analysis.slices import partition
from nlpeval.analysis.slices import scoring as slices
from nlpeval.analysis.slices.selection import select
from nlpeval.core.evaluation import Feature
from nlpeval.core.view import Condition, Relation, View
from tests.messages import naming


def rows_of(feature):
    return {name: rows.tolist() for name, rows in partition.slices_of(feature).items()}


@given(st.lists(st.integers(-50, 10**6), min_size=1) | st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_ranges_hold_every_number_once_and_in_order(numbers):
    groups = list(rows_of(Feature([None, *numbers])).values())
    assert sorted(row for rows in groups for row in rows) == list(range(1, len(numbers) + 1))
    assert [n for rows in groups for n in sorted(numbers[row - 1] for row in rows)] == sorted(
        numbers
    )


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (range(1, 101), ["1-20", "21-40", "41-60", "61-80", "81-95", "over 95"]),
        (range(-9, 1), ["-9 to -8", "-7 to -6", "-5 to -4", "over -2"]),
        ([3, 1, 2.5, 3], ["1", "2.5", "3"]),
    ],
)
def test_names_of_ranges(values, names):
    assert set(names) <= rows_of(Feature(list(values))).keys()


def test_tags_overlap_and_rare_values_are_pooled():
    assert rows_of(Feature([("a", "b"), (), ("b",)])) == {"b": [0, 2], "a": [0]}
    many = rows_of(Feature([f"name {n}" for n in range(partition.MAX_SLICES + 2)]))
    assert many["(2 rarer values)"] == [partition.MAX_SLICES, partition.MAX_SLICES + 1]


def test_a_slices_bleu_is_the_corpus_score_of_its_rows():
    references = ["the ferry leaves the harbour at noon", "my aunt grows beans behind the shed"] * 2
    candidates = ["the ferry leaves the harbour", "my aunt grows beans", "no", "behind the shed"]
    table = [
        {"reference": reference, "candidate": candidate, "domain": domain}
        for reference, candidate, domain in zip(references, candidates, "abab", strict=True)
    ]
    expected = [sacrebleu.corpus_bleu(candidates[n::2], [references[n::2]]).score for n in (0, 1)]
    assert list(nlpeval.score(candidates=table).slices("domain")["value"]) == pytest.approx(
        expected
    )


@pytest.fixture
def evaluation():
    columns = ("text", "genre", "label", "pred_old", "pred_new")
    rows = [
        ("a red kite", "news", 1, 1, 1),
        ("a red boat", "web", 1, 0, 1),
        ("a blue boat", "web", 0, 0, 1),
        ("Red boat!", "news", 0, 1, 0),
    ]
    return nlpeval.classify(gold=[dict(zip(columns, row, strict=True)) for row in rows]).evaluation


@pytest.mark.parametrize(
    ("values", "words", "rows"),
    [
        ({}, ["boat", "red"], [1, 3]),
        ({"genre": "web"}, ["red"], [1]),
        ({"genre": "web", "prediction": "0"}, [], [1, 2]),
        ({"genre": "news", "prediction": "0"}, [], []),
        ({}, ["tent"], []),
    ],
)
def test_selecting_rows(evaluation, values, words, rows):
    equal = (Condition(feature, Relation.EQUALS, value) for feature, value in values.items())
    assert select(evaluation, (*equal, *map(Condition.has, words))).tolist() == rows


def test_crossing_two_features(evaluation):
    cells = slices.crossed(evaluation, "genre", "label")
    assert cells == {("news", "1"): 0, ("web", "1"): 1, ("web", "0"): 2, ("news", "0"): 3}


@pytest.mark.parametrize("metric", ["accuracy", "mcc"])
def test_rows_fixed_and_broken(evaluation, metric):
    focus, new = Focus(evaluation, View(metric=metric)), evaluation.systems[1]
    assert focus.changed_rows(BETTER, new).tolist() == [1, 3]
    assert focus.changed_rows(WORSE, new).tolist() == [2]


def test_an_unknown_feature_is_refused_with_the_known_ones(evaluation):
    with pytest.raises(nlpeval.InputError, match=naming("gnere", "genre")):
        partition.slice_rows(evaluation, "gnere")
