"""F1, macro F1 and MCC for classification.

An example's statistics are three blocks with a column per class: correct, gold and predicted.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nlpeval.core.measure import Display, Interval, Measure
from nlpeval.metrics.classes.f1_interval import macro_f1_correction, macro_f1_interval
from nlpeval.utils.arrays import Floats, Ints, ratio
from nlpeval.utils.row_statistics import Stats, one_hot

_FEW_CLASSES = 20


def confusion(gold: Ints, predicted: Ints, classes: int) -> Stats:
    """Return each example's statistics, given its gold and predicted class indices.

    A prediction that is not a valid class counts as a miss, and as a prediction of no class.
    """
    is_a_class = (predicted >= 0) & (predicted < classes)
    hits, golds = (gold, gold == predicted), (classes + gold, True)
    predictions = (2 * classes + predicted.clip(0, classes - 1), is_a_class)
    return one_hot([hits, golds, predictions], 3 * classes)


def _measure(
    display: Display, stats: Stats, finish: Callable[[Floats], Floats], lowest: float = 0
) -> Measure:
    classes, unseen = stats.shape[1] // 3, None
    if classes <= _FEW_CLASSES:  # Let the bootstrap draw a hit and a miss of every class.
        gold = np.arange(classes)
        unseen = confusion(np.r_[gold, gold], np.r_[gold, np.roll(gold, 1)], classes)
    interval = Interval(unseen=unseen, limits=(lowest, 100))
    return Measure(display, stats, finish, scores_rows=False, if_right=_if_right, interval=interval)


def _if_right(totals: Floats) -> Floats:
    """Return what these examples' totals would be if all of them were predicted correctly."""
    _, gold, _ = np.split(totals, 3)
    return np.tile(gold, 3)


def _f1_by_class(stats: Floats, otherwise: float) -> Floats:
    hits, gold, predicted = np.split(stats, 3, axis=-1)
    return 100 * ratio(2 * hits, gold + predicted, otherwise)


def binary_f1(stats: Stats, positive: int, label: str, title: str = "F1") -> Measure:
    """Return the F1 of the positive class, whose index is `positive` and whose name is `label`."""
    reason = f"no example is labelled or predicted “{label}”"
    display = Display(title, signature=f"positive:{label}", reason=reason)
    return _measure(display, stats, lambda totals: _f1_by_class(totals, np.nan)[..., positive])


def macro_f1(stats: Stats) -> Measure:
    """Return the mean of the classes' F1 scores.

    A class with no examples counts as 0, even in a slice, as it does in SuperGLUE's CB task.
    """
    display = Display("Macro F1", signature="average:macro")
    measure = _measure(display, stats, lambda totals: _f1_by_class(totals, 0).mean(-1))
    interval = replace(
        measure.interval, custom=macro_f1_interval, is_biased=True, correction=macro_f1_correction
    )
    return replace(measure, interval=interval)


def mcc(stats: Stats) -> Measure:
    """Return the Matthews correlation coefficient. With three classes, GLUE calls it R3."""

    def finish(totals: Floats) -> Floats:
        hits, gold, predicted = np.split(totals, 3, axis=-1)
        size = gold.sum(-1)
        agreement = hits.sum(-1) * size - (gold * predicted).sum(-1)
        gold_spread, predicted_spread = (size**2 - (side**2).sum(-1) for side in (gold, predicted))
        # MCC is 0 by convention if only one class is predicted, and undefined if only one is gold.
        value = ratio(agreement, np.sqrt(np.maximum(gold_spread * predicted_spread, 0)), 0)
        return np.where(gold_spread > 0, 100 * value, np.nan)

    reason = "all of these examples have the same gold label"
    return _measure(Display("MCC", reason=reason), stats, finish, lowest=-100)
