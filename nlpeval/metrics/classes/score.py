"""Accuracy, F1 and MCC. A row holds, for each class: hits, gold count, predicted count."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nlpeval.core.measure import Display, Interval, Measure
from nlpeval.metrics.classes.f1_interval import macro_f1_interval
from nlpeval.utils.arrays import Floats, Ints, ratio
from nlpeval.utils.row_statistics import Stats, one_hot

_FEW_CLASSES = 5


def confusion(gold: Ints, predicted: Ints, classes: int) -> Stats:
    """A prediction outside the classes misses its class, and is predicted as none."""
    is_a_class = (predicted >= 0) & (predicted < classes)
    hits, golds = (gold, gold == predicted), (classes + gold, True)
    predictions = (2 * classes + predicted.clip(0, classes - 1), is_a_class)
    return one_hot([hits, golds, predictions], 3 * classes)


def _measure(
    title: str,
    stats: Stats,
    finish: Callable[[Floats], Floats],
    *,
    signature: str = "",
    reason: str = Display.reason,
) -> Measure:
    return Measure(
        Display(title, signature=signature, reason=reason),
        stats,
        finish,
        scores_rows=False,
        if_right=_if_right,
        interval=Interval(unseen=_every_row(classes=stats.shape[1] // 3)),
    )


def _every_row(classes: int) -> Floats | None:
    if classes > _FEW_CLASSES:
        return None
    gold, predicted = np.divmod(np.arange(classes**2), classes)
    return confusion(gold, predicted, classes)


def _if_right(totals: Floats) -> Floats:
    _, gold, _ = np.split(totals, 3)
    return np.tile(gold, 3)


def _f1_by_class(stats: Floats, otherwise: float) -> Floats:
    hits, gold, predicted = np.split(stats, 3, axis=-1)
    return 100 * ratio(2 * hits, gold + predicted, otherwise)


def binary_f1(stats: Stats, positive: int, label: str, title: str = "F1") -> Measure:
    return _measure(
        title,
        stats,
        lambda totals: _f1_by_class(totals, np.nan)[..., positive],
        signature=f"positive:{label}",
        reason=f"no example is labelled or predicted “{label}”",
    )


def macro_f1(stats: Stats) -> Measure:
    """Divides by all the classes, even on a slice that lacks one, as SuperGLUE's CB does."""
    measure = _measure(
        "Macro F1",
        stats,
        lambda totals: _f1_by_class(totals, 0).mean(-1),
        signature="average:macro",
    )
    return replace(measure, interval=replace(measure.interval, custom=macro_f1_interval))


def mcc(stats: Stats) -> Measure:
    """Matthews' correlation; with three classes, GLUE's R3."""

    def finish(totals: Floats) -> Floats:
        hits, gold, predicted = np.split(totals, 3, axis=-1)
        size = gold.sum(-1)
        agreement = hits.sum(-1) * size - (gold * predicted).sum(-1)
        gold_spread, predicted_spread = (size**2 - (side**2).sum(-1) for side in (gold, predicted))
        # One predicted class gives 0 by convention; one gold class leaves nothing to correlate.
        value = ratio(agreement, np.sqrt(np.maximum(gold_spread * predicted_spread, 0)), 0)
        return np.where(gold_spread > 0, 100 * value, np.nan)

    return _measure("MCC", stats, finish, reason="all of these examples have the same gold label")
