import re

import numpy as np
import pytest

from nlpeval.analysis.slices.conditions import conditions
from nlpeval.analysis.slices.phrasing import NOUN, PERCENT, described, for_names, for_numbers
from nlpeval.analysis.slices.selection import select
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Examples, Feature
from nlpeval.core.view import Condition, Relation
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.common.features import answerable, counts, lengths, negation, question_words
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache

SIZES = range(1, 101)
SHARED = for_numbers(
    "{rows} that share {value} of their words",
    low="{rows} that share few words ({value})",
    high="{rows} that share most words ({value})",
    unit=PERCENT,
)
SAMPLES = [
    pytest.param(task, sample, id=f"{task.name}-{sample.title}")
    for task in TASKS.values()
    if isinstance(task, ScoringTask)
    for sample in task.samples
]


def examples_with(features):
    size = len(next(iter(features.values())).values)
    return Examples(unit="question", ids=[""] * size, inputs=[""] * size, describe=lambda: features)


def condition(text):
    if text.startswith("has "):
        return Condition.has(text.removeprefix("has "))
    feature, relation, value = re.split(r" ([=≤>≠]) ", text)
    return Condition(feature, Relation(relation), value)


def said(features, *tests):
    return described(examples_with(features), tuple(map(condition, tests)))


@pytest.fixture(scope="module")
def features():
    texts = ["word " * size for size in SIZES]
    return {
        "length": lengths(texts, "en"),
        "answer": lengths(texts, "en", of="answers"),
        "shared": Feature(list(SIZES), phrases=SHARED),
        "answerable": answerable([0, 1] * 50),
        "asks": question_words(["Why?", "Is it?"] * 50),
        "article": Feature(["Oslo", "Bees"] * 50, phrases=for_names("{rows} about {value}")),
        "options": counts([0, 1, 2, 2] * 25, "option"),
        **negation(["No.", "Yes."] * 50, "en"),
    }


@pytest.mark.parametrize(
    ("tests", "phrase"),
    [
        (["length ≤ 20"], "short questions (up to 20 words)"),
        (["length ≤ 95"], "questions of up to 95 words"),
        (["length > 5"], "questions of over 5 words"),
        (["length = 21-40"], "questions of 21-40 words"),
        (["length = over 95"], "long questions (over 95 words)"),
        (["answer ≤ 1"], "questions with short answers (1 word)"),
        (["answer > 80"], "questions with long answers (over 80 words)"),
        (["shared ≤ 20"], "questions that share few words (up to 20%)"),
        (["options = 0"], "questions with no option"),
        (["options = 2"], "questions with 2 options"),
        (["asks = yes or no"], "yes-or-no questions"),
        (["has you"], "questions with the word “you”"),
        (["article = Oslo", "answerable = no"], "unanswerable questions about Oslo"),
        (["asks = why", "length ≤ 20"], "short “why” questions (up to 20 words)"),
        (["article = Oslo", "length ≤ 60"], "questions of up to 60 words about Oslo"),
        (["negation = yes", "options = 1"], "questions with negation and 1 option"),
        (["negation = no", "options = 1"], "questions without negation and with 1 option"),
        (
            ["has me", "shared > 80"],
            "questions that share most words (over 80%), with the word “me”",
        ),
    ],
)
def test_conditions_in_words(features, tests, phrase):
    assert said(features, *tests) == phrase


def test_the_least_of_high_or_equal_numbers_is_not_called_low():
    assert "few" not in said({"x": Feature([60, *[100] * 9], phrases=SHARED)}, "x ≤ 60")
    alike = lengths(["word " * size for size in range(100, 110)], "en")
    assert said({"x": alike}, "x ≤ 101") == "questions of up to 101 words"


def test_short_and_long_rows_are_a_minority_at_their_end():
    random, called = np.random.default_rng(0), set()
    for _ in range(40):
        sizes = random.geometric(random.uniform(0.05, 0.9), 60)
        examples = examples_with({"x": lengths(["a " * size for size in sizes], "en")})
        bounds = set(sizes) - {sizes.max()}
        for test in (condition(f"x {sign} {bound}") for sign in "≤>" for bound in bounds):
            word, rows = described(examples, (test,)).split()[0], select(examples, (test,))
            called.add(word)
            if word == "short":
                assert sizes[rows].max() < np.median(sizes)
            if word == "long":
                assert sizes[rows].min() > np.median(sizes)
    assert called == {"short", "long", "questions"}


def test_chinese_is_measured_in_characters():
    assert said({"x": lengths(["猫", "小猫"], "zh")}, "x = 2") == "questions of 2 characters"


def test_a_feature_can_give_the_rows_a_better_name():
    label = Feature(["a", "b"], phrases=for_names("{rows} labelled {value}") | {NOUN: "pair"})
    assert said({"label": label}, "label = a") == "pairs labelled a"
    assert said({"label": label}, "has no") == "pairs with the word “no”"


@pytest.mark.parametrize(
    ("name", "cells", "test", "phrase"),
    [
        ("Domain", ["social", "news"], "= social", "questions from the social domain"),
        ("first_author", ["Ann", "Bo"], "= Bo", "questions with first author “Bo”"),
        ("is_hard", ["True", "False"], "= False", "questions not marked “is hard”"),
        ("age", list(map(str, SIZES)), "> 80", "questions with high age (over 80)"),
        ("age", list(map(str, SIZES)), "= 41-60", "questions with age 41-60"),
        ("{value}", ["{rows}", "{0}"], "= {rows}", "questions with {value} “{rows}”"),
    ],
)
def test_a_users_column(name, cells, test, phrase):
    assert said(with_columns({}, {name: cells}), f"{name} {test}") == phrase


@pytest.mark.parametrize(("task", "sample"), SAMPLES)
def test_every_built_in_feature_that_is_searched_has_wording(task, sample, monkeypatch):
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    evaluation = task.run(sample_request(task, sample), Cache()).evaluation
    built_in = {
        name
        for name, feature in evaluation.features.items()
        if feature.searchable and name not in evaluation.extras
    }
    assert [name for name in built_in if not evaluation.features[name].phrases] == []
    tests = [test for test in conditions(evaluation) if test.feature in built_in]
    phrases = {test: described(evaluation, (test,)) for test in tests}
    for test, phrase in phrases.items():
        assert f"{test.feature} “" not in phrase  # The general wording.
        assert not re.search(r"[{}=≤>]|  ", phrase)
    meanings = {(phrase, select(evaluation, (t,)).tobytes()) for t, phrase in phrases.items()}
    assert len(meanings) == len(set(phrases.values())), "Two slices have the same words."
