"""Macro F1's interval against other tools' arithmetic. Its coverage is among the simulations."""

import numpy as np
import pytest
from scipy.stats import beta, binomtest
from sklearn.metrics import f1_score

import nlpeval
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.metrics.classes import score as classes


def guessed(kinds, size, skill):
    random = np.random.default_rng(0)
    gold, guesses = random.integers(kinds, size=(2, size))
    return gold, np.where(random.random(size) < skill, gold, guesses)


def macro_f1(gold, predicted, kinds):
    stats = classes.confusion(np.array(gold), np.array(predicted), kinds)
    return score_of(classes.macro_f1(stats), seed=0)


def test_a_thousand_classes_of_five_rows():
    gold, predicted = guessed(1000, 5000, 0.8)
    score = nlpeval.classify(gold=gold.tolist(), predictions=predicted.tolist()).score("macro_f1")
    assert score.value == pytest.approx(100 * f1_score(gold, predicted, average="macro"))
    of_every_class = 80 + 20 / 1000  # Its precision and its recall, with the lucky guesses.
    assert score.low <= score.value < of_every_class < score.high < score.low + 5


def test_equal_to_a_jackknife_that_scores_every_sample_afresh():
    gold, predicted = guessed(4, 120, 0.7)

    def by_class(kept):
        return f1_score(gold[kept], predicted[kept], average=None)

    whole = by_class(np.arange(120))
    left_out = np.array([by_class(np.arange(120) != row) for row in range(120)])
    has_class = (gold[:, None] == np.arange(4)) | (predicted[:, None] == np.arange(4))
    rows = has_class.sum(axis=0)
    estimate = np.mean(rows * whole - (rows - 1) * left_out.mean(axis=0, where=has_class))
    size = estimate * (1 - estimate) / (119 * left_out.mean(axis=1).var())
    right, wrong = size * estimate, size * (1 - estimate)
    expected = beta.ppf(0.025, right, wrong + 1), beta.ppf(0.975, right + 1, wrong)
    score = macro_f1(gold, predicted, 4)
    assert (score.low, score.high) == pytest.approx(100 * np.array(expected), abs=0.05)


@pytest.mark.parametrize(("predicted", "right"), [([0, 1] * 10, 20), ([1, 0] * 10, 0)])
def test_all_right_or_all_wrong_keeps_a_width(predicted, right):
    score = macro_f1([0, 1] * 10, predicted, 2)
    exact = binomtest(right, 20 if right else 40).proportion_ci()  # A miss counts in two classes.
    assert (score.low, score.high) == pytest.approx((100 * exact.low, 100 * exact.high))


def test_a_class_that_a_slice_lacks_could_score_anything():
    score = macro_f1([0, 1] * 10, [0, 1] * 10, 4)
    low = 100 * binomtest(20, 20).proportion_ci().low / 2
    assert (score.low, score.value, score.high) == pytest.approx((low, 50, 100))
