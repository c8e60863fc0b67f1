"""Each kind of condition selects the rows that plain Python does, and those that were counted."""

import re
from random import Random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import nlpeval
from nlpeval.analysis.focus import BETTER, WORSE, Focus, changed
from nlpeval.analysis.slices import discovery
from nlpeval.analysis.slices.conditions import conditions
from nlpeval.analysis.slices.partition import slice_rows
from nlpeval.analysis.slices.scoring import score_slices
from nlpeval.analysis.slices.selection import select
from nlpeval.core.evaluation import Evaluation, Feature
from nlpeval.core.view import Condition, Relation, View
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache
from tests.messages import naming

SYSTEMS = ("old", "mid", "new")


def made_up_row(random):
    return {
        "text": " ".join(random.choices(["red", "Red", "boat", "boats", "kite", "?!"], k=4)),
        "genre": random.choice(["news", "web", "law"]),
        "tags": ";".join(random.sample(["long", "rare", "odd"], random.randrange(3))),
        "year": random.choice(["", *range(1990, 2020)]),
        "label": random.choice(["cat", "dog"]),
    } | {system: random.choice(["cat", "dog"]) for system in SYSTEMS}


ROWS = [made_up_row(Random(seed)) for seed in range(120)]


@pytest.fixture(scope="module")
def evaluation():
    gold = [{name: cell for name, cell in row.items() if name not in SYSTEMS} for row in ROWS]
    predictions = {system: [row[system] for row in ROWS] for system in SYSTEMS}
    return nlpeval.classify(gold=gold, predictions=predictions).evaluation


def passing(test):
    """The rows that pass a test which is neither always nor never passed."""
    rows = [number for number, row in enumerate(ROWS) if test(row)]
    assert 0 < len(rows) < len(ROWS)
    return rows


def equals(feature, value, system=None):
    return Condition(feature, Relation.EQUALS, value, system)


def rows_of(evaluation, *conditions):
    return select(evaluation, conditions).tolist()


def examples_with(inputs, **features):
    return Evaluation(
        task="made up",
        unit="example",
        ids=[str(row) for row in range(len(inputs))],
        inputs=inputs,
        describe=features.copy,
        systems=[],
    )


CONDITIONS = {
    equals("genre", "web"): lambda row: row["genre"] == "web",
    equals("tags", "rare"): lambda row: "rare" in row["tags"],
    equals("prediction", "cat"): lambda row: row["old"] == "cat",
    equals("prediction", "cat", "new"): lambda row: row["new"] == "cat",
    Condition("year", Relation.AT_MOST, "2000"): lambda row: row["year"] and row["year"] <= 2000,
    Condition("year", Relation.ABOVE, "2000"): lambda row: row["year"] and row["year"] > 2000,
    Condition.has("BOAT"): lambda row: "boat" in row["text"].split(),
    Condition.has("red boat"): lambda row: re.search(r"[Rr]ed (\?! )*boat\b", row["text"]),
    Condition.has("?!"): lambda row: "?!" in row["text"],
    Condition.mentions("D BOA"): lambda row: "d boa" in row["text"],
    Condition.mentions("Cat"): lambda row: "cat" in [row[name] for name in ("label", *SYSTEMS)],
    Condition.row(7): lambda row: row is ROWS[7],
}


@pytest.mark.parametrize("condition", CONDITIONS, ids=str)
def test_one_condition(evaluation, condition):
    assert rows_of(evaluation, condition) == passing(CONDITIONS[condition])


@given(st.lists(st.sampled_from(list(CONDITIONS)), max_size=3))
def test_a_selection_keeps_the_rows_that_meet_every_condition(evaluation, conditions):
    tests = [CONDITIONS[condition] for condition in conditions]
    expected = [number for number, row in enumerate(ROWS) if all(test(row) for test in tests)]
    assert rows_of(evaluation, *conditions) == expected


@pytest.mark.parametrize(
    "condition",
    [equals("genre", "chat"), Condition.has("tent"), Condition.mentions("zz"), Condition.row(120)],
    ids=str,
)
def test_what_is_not_there_selects_nothing(evaluation, condition):
    assert rows_of(evaluation, condition) == []


def test_an_id_can_be_searched_for():
    assert rows_of(examples_with(["a"] * 12), Condition.mentions("1")) == [1, 10, 11]


@pytest.mark.parametrize(
    ("condition", "named"),
    [
        (equals("gnere", "web"), ["gnere", "genre"]),
        (equals("prediction", "cat", "newer"), ["newer", "old"]),
        (Condition("genre", Relation.ABOVE, "3"), ["genre", "number"]),
        (Condition("year", Relation.ABOVE, "recent"), ["year", "recent", "number"]),
        (Condition("year", Relation.AT_MOST, "nan"), ["nan", "number"]),
        (Condition("row", Relation.IS_ROW, "last"), ["last", "row"]),
    ],
    ids=str,
)
def test_a_condition_that_makes_no_sense_is_refused(evaluation, condition, named):
    with pytest.raises(nlpeval.InputError, match=naming(*named)):
        select(evaluation, (condition,))


@pytest.mark.parametrize("metric", ["accuracy", "mcc"])
@pytest.mark.parametrize(("baseline", "system"), [("old", "new"), ("mid", "new"), ("new", "old")])
def test_changes_are_from_the_views_baseline(evaluation, metric, baseline, system):
    def selected(*selection):
        view = View(metric=metric, baseline=baseline, selection=selection)
        return Focus(evaluation, view).selected().tolist()

    def is_fixed(row):
        return row[system] == row["label"] != row[baseline]

    assert selected(changed(BETTER, system)) == passing(is_fixed)
    assert selected(changed(WORSE, system)) == passing(
        lambda row: row[baseline] == row["label"] != row[system]
    )
    assert selected(changed(BETTER, system), equals("genre", "law")) == passing(
        lambda row: is_fixed(row) and row["genre"] == "law"
    )
    assert selected(changed(BETTER, baseline)) == selected(changed(WORSE, baseline)) == []


def test_fewer_edits_are_a_change_for_the_better():
    candidates = {"first": ["x y z"] * 3, "base": ["a b x"] * 3, "new": ["a b c", "a b y", "a x y"]}
    result = nlpeval.score(candidates=candidates, references=["a b c"] * 3, metrics="ter")
    for direction, rows in {BETTER: [0], WORSE: [2]}.items():
        view = View(baseline="base", selection=(changed(direction, "new"),))
        assert result.under(view).listing.selected().tolist() == rows


def test_the_rival_is_the_system_in_focus_or_else_the_best_other():
    predictions = {"best": [1, 0, 1, 0], "poor": [0, 1, 0, 0], "fair": [1, 0, 1, 1]}
    evaluation = nlpeval.classify(gold=[1, 0, 1, 0], predictions=predictions).evaluation
    views = [View(), View(system="poor"), View(system="fair", baseline="fair"), View(system="gone")]
    rivals = [Focus(evaluation, view).rival.name for view in views]
    assert rivals == ["fair", "poor", "best", "fair"]


def assert_searched_conditions_select_their_rows(evaluation):
    for condition, mask in conditions(evaluation).items():
        assert rows_of(evaluation, condition) == np.flatnonzero(mask).tolist(), condition


SAMPLES = {
    f"{task.name}: {sample.title}": (task, sample)
    for task in TASKS.values()
    if isinstance(task, ScoringTask)
    for sample in task.samples
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_slice_and_finding_selects_the_rows_that_it_counts(name):
    task, sample = SAMPLES[name]
    focus = task.run(sample_request(task, sample), Cache()).focus
    evaluation = focus.evaluation

    def listed(*conditions):
        return Focus(evaluation, View(selection=conditions)).selected().tolist()

    for feature in evaluation.feature_names():
        for scored in score_slices(evaluation, feature, focus.metric, focus.method):
            assert listed(scored.condition) == scored.rows.tolist(), scored.condition
    assert_searched_conditions_select_their_rows(evaluation)
    for system in evaluation.systems:
        search = discovery.discover(evaluation, system, focus.metric, focus.method)
        for finding in [*search.findings, *search.weakest]:
            assert listed(*finding.conditions) == finding.rows.tolist()


def test_a_word_that_splits_otherwise_in_lower_case_selects_its_rows():
    evaluation = examples_with(["Show your ID in the U.S. today", "It is the ferry"] * 20)
    assert Condition.has("id") in conditions(evaluation)
    assert_searched_conditions_select_their_rows(evaluation)
    assert rows_of(evaluation, Condition.has("U.S.")) == list(range(0, 40, 2))


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=12))
@example([0.3, 0.1 + 0.2])
@example([1_700_000_000_000 + 10 * step for step in range(12)])
@example([1 / 3] * 200 + list(range(1, 8)))
def test_numbers_of_many_digits_keep_their_slices(numbers):
    numbers = numbers * 10
    evaluation = examples_with([""] * len(numbers), number=Feature(numbers))
    slices = slice_rows(evaluation, "number")
    rows = [row for name in slices for row in rows_of(evaluation, equals("number", name))]
    assert sorted(rows) == list(range(len(numbers)))
    assert_searched_conditions_select_their_rows(evaluation)
