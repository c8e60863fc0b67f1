"""The measures of predicted classes and numbers. A new one is a function and a row of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import warning
from nlpeval.metrics.classes import score as classes
from nlpeval.metrics.correlation import pearson, spearman
from nlpeval.tasks.classification.labels import NO_CLASS
from nlpeval.tasks.classification.rows import Rows
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.arrays import Floats, Ints, Mask, none_if_nan
from nlpeval.utils.row_statistics import Stats

MAJORITY_BASELINE = "majority_baseline"
_POSITIVE_NAMES = {"1", "true", "yes", "positive", "pos"}


@dataclass(frozen=True, kw_only=True)
class Classified:
    """Each example's gold and predicted class, as places in `names`."""

    rows: Rows
    names: Sequence[str]
    gold: Ints
    predicted: Ints  # `NO_CLASS` where it is no label.
    # Whether any system has such a prediction: their statistics must have one shape.
    any_no_label: bool = False

    @cached_property
    def confusion(self) -> Stats:
        return self._confusion(self.predicted, len(self.names))

    @cached_property
    def with_no_label(self) -> Stats:
        """For MCC, whose totals must add up: such predictions get a place that is never right."""
        if not self.any_no_label:
            return self.confusion
        size = len(self.names)
        return self._confusion(np.where(self.is_label, self.predicted, size), size + 1)

    @cached_property
    def is_label(self) -> Mask:
        return np.asarray(self.predicted != NO_CLASS)

    def _confusion(self, predicted: Ints, size: int) -> Stats:
        return self.rows.summed(classes.confusion(self.gold, predicted, size))

    @cached_property
    def share_right(self) -> Floats:
        right = self.rows.summed((self.gold == self.predicted).astype(float))
        return right if self.rows.groups is None else right / list(map(len, self.rows.groups))

    @cached_property
    def accuracy(self) -> Measure:
        return mean_of("Accuracy", self.share_right)

    def f1(self, positive: int, title: str = "F1") -> Measure:
        """No label counts as the wrong one, or it would cost nothing on a negative example."""
        stats = self.confusion
        if self.any_no_label:
            stats = self._confusion(np.where(self.is_label, self.predicted, 1 - self.gold), 2)
        return classes.binary_f1(stats, positive, self.names[positive], title)


def _f1_of_the_positive_name(examples: Classified) -> Measure | None:
    """In a user's table, one of two classes is the positive one only if its name says so."""
    named = [place for place, name in enumerate(examples.names) if name.lower() in _POSITIVE_NAMES]
    return examples.f1(named[0]) if named and len(examples.names) == 2 else None


def _parity(examples: Classified) -> Measure:
    """Two predictions of 0 or 1 agree unless their sum is 1. No label agrees with nothing."""
    summed = examples.rows.summed
    are_labels = summed(examples.is_label.astype(float)) == 2
    return mean_of("Gender parity", are_labels & (summed(examples.predicted.astype(float)) != 1))


_MEASURES: dict[str, Callable[[Classified], Measure | None]] = {
    "accuracy": lambda examples: examples.accuracy,
    "exact": lambda examples: mean_of("EM", examples.share_right == 1),
    "mcc": lambda examples: classes.mcc(examples.with_no_label),
    "macro_f1": lambda examples: classes.macro_f1(examples.confusion),
    "f1": lambda examples: examples.f1(positive=1),
    "f1_of_options": lambda examples: examples.f1(positive=1, title="F1a"),
    "f1_of_the_positive_name": _f1_of_the_positive_name,
    "parity": _parity,
}


def class_measures(
    variant: Variant, examples: Classified, in_all_classes: Classified | None = None
) -> dict[str, Measure]:
    """Return the variant's measures, each with the score of always predicting the commonest class.

    A test set may lack some of the data's classes. `in_all_classes` then has its examples with all
    of them, which decide whether there is a positive class.
    """
    measures = {}
    for key in (*variant.metrics, *variant.also_scored):
        compute = _MEASURES[variant.computed_as.get(key, key)]
        given = (in_all_classes or examples) if compute is _f1_of_the_positive_name else examples
        majority, weights = _always_commonest(given)
        measure, baseline = compute(given), compute(majority)
        if measure is not None and baseline is not None:
            measures[key] = _with_baseline(measure, none_if_nan(baseline.weigh(weights[None])[0]))
    return measures


def row_measure(variant: Variant, examples: Classified) -> Measure | None:
    """Return the measure that says whether a single row is right."""
    return _MEASURES[variant.row_metric](examples)


def _always_commonest(examples: Classified) -> tuple[Classified, Floats]:
    """With its rows' weights. Where a row is one example, one row stands for its whole class."""
    sizes = np.bincount(examples.gold)
    rows, gold, weights = examples.rows, examples.gold, np.ones(len(examples.rows.ids))
    if rows.groups is None:
        gold, weights = np.arange(len(sizes)), sizes.astype(float)
        rows = Rows(rows.unit, examples.names[: len(sizes)])
    predicted = np.full_like(gold, sizes.argmax())
    return replace(examples, rows=rows, gold=gold, predicted=predicted), weights


def _with_baseline(measure: Measure, baseline: float | None) -> Measure:
    return measure.with_display(details=lambda _: {MAJORITY_BASELINE: baseline})


def number_measures(gold: Floats, predicted: Floats) -> dict[str, Measure]:
    message = "A system predicts one value throughout, so its correlations are undefined."
    notices = (warning("constant-predictions", message),) if np.ptp(predicted) == 0 else ()
    errors = abs(gold - predicted)
    return {
        "pearson": pearson(gold, predicted).with_display(notices=notices),
        "spearman": spearman(gold, predicted),
        # Not official, but a correlation says nothing about one pair.
        "mae": mean_of(
            "Mean absolute error", errors, scale=1, is_bounded=False, higher_is_better=False
        ),
    }
