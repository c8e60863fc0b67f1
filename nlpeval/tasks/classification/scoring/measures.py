"""The measures for predicted classes. To add one, add an entry to `_MEASURES`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.metrics.classes.score import binary_f1, confusion, macro_f1, mcc
from nlpeval.tasks.classification.labels import NO_CLASS
from nlpeval.tasks.classification.rows import RowGrouping
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.utils.arrays import Floats, Ints, none_if_nan
from nlpeval.utils.row_statistics import Stats

MAJORITY_BASELINE = "majority_baseline"
_POSITIVE_NAMES = {"1", "true", "yes", "positive", "pos"}


@dataclass(frozen=True)
class ClassifiedExamples:
    """The gold class of each example, and one system's predicted class.

    Attributes:
        variant: The task.
        rows: How the examples are grouped into rows.
        names: The class names.
        gold: The gold classes, as indices into `names`.
        predicted: The predicted classes, with `NO_CLASS` for an invalid prediction.
        any_invalid: Whether any of the systems has an invalid prediction. All systems share this,
            because their statistics must have the same shape.
    """

    variant: TaskVariant
    rows: RowGrouping
    names: Sequence[str]
    gold: Ints
    predicted: Ints
    any_invalid: bool

    @property
    def positive(self) -> int | None:
        """The index of the positive class in a binary task, or `None` if there is none.

        In GLUE it is the second class. Otherwise it is the class with a name such as "yes".
        """
        named = (n for n, name in enumerate(self.names) if name.lower() in _POSITIVE_NAMES)
        return None if len(self.names) != 2 else 1 if self.variant.labels else next(named, None)

    @cached_property
    def counts(self) -> Stats:
        """Each row's confusion counts. An invalid prediction is not counted under any class."""
        return self.rows.summed(confusion(self.gold, self.predicted, len(self.names)))

    def counts_with_invalid_as(self, classes: Ints | int, size: int) -> Stats:
        """Return confusion counts for `size` classes, counting invalid predictions as `classes`."""
        if not self.any_invalid:
            return self.counts
        predicted = np.where(self.predicted == NO_CLASS, classes, self.predicted)
        return self.rows.summed(confusion(self.gold, predicted, size))

    @cached_property
    def share_right(self) -> Floats:
        """The share of each row's examples that are predicted correctly."""
        right = self.rows.summed((self.gold == self.predicted).astype(float))
        return right if self.rows.groups is None else right / list(map(len, self.rows.groups))

    @cached_property
    def accuracy(self) -> Measure:
        """The accuracy. It is cached because it also says whether a single row is right."""
        return mean_of("Accuracy", self.share_right)


def _f1(examples: ClassifiedExamples, title: str = "F1") -> Measure | None:
    """Return binary F1. An invalid prediction counts as the wrong class, so it always costs."""
    if (positive := examples.positive) is None:
        return None
    counts = examples.counts_with_invalid_as(1 - examples.gold, 2)
    return binary_f1(counts, positive, examples.names[positive], title)


def _mcc(examples: ClassifiedExamples) -> Measure:
    """Return MCC. It needs a class for every prediction, so invalid ones get an extra class."""
    return mcc(examples.counts_with_invalid_as(len(examples.names), len(examples.names) + 1))


def _parity(examples: ClassifiedExamples) -> Measure:
    """Return the share of pairs with two equal, valid predictions."""
    first, second = examples.predicted[np.array(examples.rows.groups)].T
    return mean_of("Gender parity", (first == second) & (first != NO_CLASS))


_MEASURES: dict[str, Callable[[ClassifiedExamples], Measure | None]] = {
    "accuracy": lambda examples: examples.accuracy,
    "exact": lambda examples: mean_of("EM", examples.share_right == 1),
    "mcc": _mcc,
    "macro_f1": lambda examples: macro_f1(examples.counts),
    "f1": _f1,
    "f1_of_options": lambda examples: _f1(examples, "F1a"),
    "parity": _parity,
}


def class_measures(examples: ClassifiedExamples, keys: Sequence[str]) -> dict[str, Measure]:
    """Return these measures, each with the score of always predicting the commonest class."""
    sizes, gold = np.bincount(examples.gold), examples.gold
    if examples.rows.groups is None:  # For speed, one weighted example stands for each class.
        gold, weights = np.arange(len(sizes)), sizes.astype(float)
    else:
        weights = np.ones(len(examples.rows.groups))
    majority = replace(examples, gold=gold, predicted=np.full_like(gold, sizes.argmax()))
    measures = {}
    for key in keys:
        compute = _MEASURES[examples.variant.computed_as.get(key, key)]
        measure, baseline = compute(examples), compute(majority)
        if measure is not None and baseline is not None:
            measures[key] = _with_baseline(measure, none_if_nan(baseline.weigh(weights[None])[0]))
    return measures


def _with_baseline(measure: Measure, baseline: float | None) -> Measure:
    return measure.with_display(details=lambda _: {MAJORITY_BASELINE: baseline})


def row_measure(examples: ClassifiedExamples) -> Measure | None:
    """Return the measure that says whether a single row is right."""
    return _MEASURES[examples.variant.row_metric](examples)
