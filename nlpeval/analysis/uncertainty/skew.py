"""Wider confidence intervals for skewed scores, such as costs, error counts or a low BLEU.

A sample often misses the rare, large values. Its mean and its variance are then both too small, so
an ordinary interval stops short of the true score on the side of the long tail.
"""

import numpy as np

from nlpeval.analysis.uncertainty.influence import row_influence
from nlpeval.analysis.uncertainty.resampling import Z
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import ratio

_NO_SKEW = 1e-6


def stretch(measure: Measure, minus: Measure | None = None) -> tuple[float, float]:
    """Return the factors that widen the lower and upper side of a skewed score's interval.

    With `minus`, the interval is for the difference between two scores. The side with the long tail
    is widened by Hall's (1992) transformation of the t statistic. The other side is not shortened,
    because the skew may be due to a single outlier.
    """
    if not measure.is_sum or not any(each and each.interval.is_skewed for each in (measure, minus)):
        return 1, 1
    influence = row_influence(measure, measure.stats)
    if minus is not None:
        influence = influence - row_influence(minus, minus.stats)
    by_unit = Units.of(measure).summed(measure.sign * influence)
    squares = by_unit * by_unit
    skew = float(ratio(squares @ by_unit, squares.sum() ** 1.5, 0))
    size = max(abs(skew), _NO_SKEW)
    factor = float(3 / size * (1 - np.cbrt(1 - size * (Z + size / 6))) / Z)
    return (1, factor) if skew > 0 else (factor, 1)
