"""How much of the score gap between two systems is associated with their outputs' length.

Each example's difference in score is regressed on the relative difference in length, which is the
covariate of Chatbot Arena's style control (Li, Angelopoulos and Chiang, 2024). The intercept is the
gap between outputs of equal length, and the rest of the gap goes with length.
"""

from typing import NamedTuple

import numpy as np

from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import Display, Measure
from nlpeval.core.score import Score
from nlpeval.utils.arrays import Floats, Ints, ratio

_NO_VARIANCE = 1e-12


class LengthSplit(NamedTuple):
    """A mean difference in score, and its two parts."""

    whole: Score
    with_length: Score
    at_equal_length: Score


def split_by_length(
    gaps: Floats, lengths: Floats, other_lengths: Floats, clusters: Ints | None, seed: int
) -> LengthSplit:
    """Split the mean score difference into a part associated with length, and the remainder.

    The split is a least-squares fit, which the confidence intervals repeat on each resample.
    """
    longer = ratio(lengths - other_lengths, lengths + other_lengths, 0)
    stats = np.stack([np.ones(len(gaps)), longer, gaps, longer**2, longer * gaps], axis=1)

    def whole(totals: Floats) -> Floats:
        return ratio(totals[..., 2], totals[..., 0])

    def with_length(totals: Floats) -> Floats:
        x, y, xx, xy = (ratio(totals[..., column], totals[..., 0]) for column in range(1, 5))
        variance = np.where(xx - x**2 > _NO_VARIANCE, xx - x**2, 0)
        return x * ratio(xy - x * y, variance)

    parts = whole, with_length, lambda totals: whole(totals) - with_length(totals)
    measures = (Measure(Display(""), stats, part, clusters=clusters) for part in parts)
    return LengthSplit(*(score_of(measure, seed) for measure in measures))
