"""The parts into which the distance between two scores is split, and their typical examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.core.view import Selection
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio

_TYPICAL = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """A set of rows that accounts for some of the distance between two scores.

    Attributes:
        name: The rows in words, as a plural noun phrase.
        selection: The conditions that select the rows.
        rows: The row numbers.
        gain: How much the score improves if these rows are fixed, or get the other system's
            outputs. Positive is better under any metric. It is NaN if it cannot be computed.
        typical: A few of the rows that illustrate it.
        check: For faulty outputs, the code of the output check that flags most of them.
        p: For a slice that was found by the search, its corrected p-value.
        interval: For a low-scoring slice, a confidence interval for its gain, corrected for the
            number of slices that were tested.
        comparable: For a low-scoring slice, the score on comparable rows outside it.
        sentence: For a low-scoring slice, a sentence that states its score and its cost.
    """

    name: str
    selection: Selection
    rows: Ints = field(repr=False)
    gain: float = 0
    typical: Sequence[int] = ()
    check: str = ""
    p: float | None = None
    interval: tuple[float | None, float | None] = (None, None)
    comparable: float | None = None
    sentence: str = ""


def is_negligible(points: float, measure: Measure) -> bool:
    """Return whether a change is undefined, or under 0.25 points on a scale of 100."""
    return math.isnan(points) or abs(points) < 25 * 10.0**-measure.digits


def scored_mask(evaluation: Evaluation, metric: str, *systems: System) -> Mask:
    """Return a mask of the selected rows that the metric scores for all of these systems."""
    return np.bincount(evaluation.scored_rows(metric, *systems), minlength=len(evaluation)) > 0


def faulty_rows(evaluation: Evaluation, system: System) -> Mask:
    """Return a mask of the rows in which any output check flags the system's output."""
    masks = [np.zeros(len(evaluation), bool), *evaluation.flagged(system).values()]
    return np.asarray(np.any(masks, axis=0))


def row_scores(system: System, metric: str) -> Floats:
    """Return each row's score, negated if lower is better. Of several runs, the first is used."""
    by_row = system.by_row(metric)
    return by_row.sign * np.nan_to_num(by_row.all_runs[0].each())


def typical_rows(evaluation: Evaluation, mask: Mask, effects: Floats, shared: Mask) -> list[int]:
    """Return a few typical rows of a group: the rows closest to its median effect and length.

    Args:
        evaluation: The examples.
        mask: The rows of the group.
        effects: How much each row adds to the group's gain or loss. Rows above 0 are preferred.
        shared: The rows that belong to another group too, which are taken last.
    """
    if not len(rows := np.flatnonzero(mask & (effects > 0))):
        return list(np.flatnonzero(mask)[:_TYPICAL])
    lengths = np.array([len(evaluation.inputs[row]) for row in rows.tolist()])
    oddness = _distance_from_median(effects[rows]) + _distance_from_median(lengths)
    return list(rows[np.lexsort((oddness, shared[rows]))[:_TYPICAL]])


def _distance_from_median(values: Floats | Ints) -> Floats:
    distances = abs(values - np.median(values))
    return ratio(distances, distances.mean(), 0)
