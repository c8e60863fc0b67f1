"""Tests of whether a slice scores worse than other rows.

There is a full test for one slice, and a quick test for all pairs of conditions. Both use each
row's influence on the score, so they suit any metric.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nlpeval.analysis.uncertainty.influence import Influences
from nlpeval.analysis.uncertainty.resampling import FEWEST_ROWS
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.cancellation import cancellable

WORTH_TESTING_Z = 2.0  # A slice with a lower z-score cannot be significant after the correction.
_BELOW_EACH_HALF_Z = 2.5  # A pair must be this much weaker than each of its conditions alone.
_ROUNDING = 1e-9
_BLOCK = 8192  # Rows multiplied at a time, which bounds the memory.


class WeaknessTest:
    """A one-sided Cochran-Mantel-Haenszel test of whether a slice scores worse than other rows.

    It sums the influence of the slice's rows on the score. Rows are compared only within their
    stratum, where the influences sum to 0. Rows in stratum −1 are ignored.
    """

    def __init__(self, influences: Influences, strata: Ints, units: Units) -> None:
        self._influences, self._by_run = influences.of_rows, influences.by_run
        self._strata, self._units = strata + 1, units
        self._sizes = np.bincount(self._strata)
        self._squares = np.bincount(self._strata, self._influences**2)

    def shortfall(self, rows: Ints) -> float:
        """Return the total by which the slice's rows score below the averages of their strata."""
        return -float(self._influences[rows].sum())

    def _shares(self, rows: Ints) -> Floats:
        """Return the share of each stratum that lies in the slice."""
        return ratio(np.bincount(self._strata[rows], minlength=len(self._sizes)), self._sizes, 0)

    def share(self, rows: Ints) -> float:
        """Return the fraction of a stratum's rows that are in the slice, averaged over strata.

        A stratum is a group of comparable rows. Each is weighted by its number of rows in the
        slice.
        """
        return float(self._shares(rows)[self._strata[rows]].mean())

    def z_of_rows(self, rows: Ints) -> float:
        """Return the slice's z-score: how many standard errors it scores below the other rows.

        The rows are treated as independent. The standard error comes from the largest of three
        variance estimates: the observed one, one from all rows and one from the rows outside the
        slice. The observed one is not enough, because a small slice often has no variance when
        errors are rare.
        """
        inside = np.bincount(self._strata[rows], self._influences[rows] ** 2, len(self._sizes))
        outside, share = self._squares - inside, self._shares(rows)
        observed = ((1 - share) ** 2 * inside + share**2 * outside).sum()
        pooled = (share * (1 - share) * self._squares).sum()
        variance = max(observed, pooled, (share * outside).sum())
        return self.shortfall(rows) / math.sqrt(variance) if variance > _ROUNDING else 0.0

    def z_and_p(self, rows: Ints) -> tuple[float, float]:
        """Return the z-score and the p-value of a slice that scores below the other rows.

        Unlike `z_of_rows`, they account for the variation between training runs and for the
        correlation between rows of the same document. If the rows are grouped into documents, the
        slice must also pass a t-test over the documents.
        """
        from scipy.special import ndtr, stdtr

        shortfall = self.shortfall(rows)
        of_rows = (shortfall / self.z_of_rows(rows)) ** 2
        of_runs = (self._by_run[:, rows].sum(axis=1) ** 2).sum()
        if self._units.are_rows:
            z = shortfall / math.sqrt(of_rows + of_runs)
            return z, float(ndtr(-z))
        contrast = -self._shares(rows)[self._strata]
        contrast[rows] += 1
        squares = (contrast**2).sum()
        clustering = (self._units.summed(contrast) ** 2).sum() / squares
        design_effect = 1 + self._correlation * max(clustering - 1, 0)
        z = shortfall / math.sqrt(of_rows * design_effect + of_runs)
        if (documents := self._units.effective_count(contrast**2)) < FEWEST_ROWS:
            return z, 1.0
        residuals = self._influences + shortfall * contrast / squares
        variance = (self._units.summed(contrast * residuals) ** 2).sum()
        t = ratio(shortfall, math.sqrt(variance * documents / (documents - 1)), np.inf)
        return z, float(max(ndtr(-z), stdtr(documents - 1, -t)))

    @cached_property
    def _correlation(self) -> float:
        """The correlation between the influences of two rows of the same document."""
        squares, sizes = self._squares.sum(), self._units.summed((self._strata > 0).astype(float))
        products = (self._units.summed(self._influences) ** 2).sum() - squares
        expected_if_equal = squares / sizes.sum() * (sizes * (sizes - 1)).sum()
        return float(np.clip(ratio(products, expected_if_equal, 0), 0, 1))


def pair_sums(masks: Sequence[Mask], values: Floats) -> Floats:
    """Return a matrix with the sum of `values` over the rows that are in both of two masks."""
    sums = np.zeros((len(masks), len(masks)))
    for start in cancellable(range(0, len(values) if masks else 0, _BLOCK)):
        rows = slice(start, start + _BLOCK)
        block = np.array([mask[rows] for mask in masks], np.float32)  # Twice as fast as float64.
        sums += (block * values[rows].astype(np.float32)) @ block.T
    return sums


def pair_z_scores(masks: Sequence[Mask], sizes: Floats, influences: Floats) -> Floats:
    """Return a matrix of z-scores for how badly the rows that meet two conditions score.

    The z-scores are approximate. A pair of conditions gets 0 unless its rows score clearly worse
    than the rows of each condition alone. `sizes` holds the number of rows in each pair.
    """
    influences = ratio(influences, max(abs(influences).max(), _ROUNDING))
    pairs = np.stack([sizes, pair_sums(masks, influences), pair_sums(masks, influences**2)])
    everything = np.array([len(influences), influences.sum(), (influences**2).sum()])
    halves = pairs.diagonal(axis1=1, axis2=2)[..., None]
    is_below_half = _z_within(pairs, halves) > _BELOW_EACH_HALF_Z
    return np.where(is_below_half & is_below_half.T, _z_within(pairs, everything), 0)


def _z_within(part: Floats, whole: Floats) -> Floats:
    """Return how far a part's mean lies below the mean of the whole, in standard errors.

    Each argument holds a count, a sum and a sum of squares. The larger of the part's variance and
    the other rows' variance is used, which keeps the test valid for skewed outcomes.
    """
    (size, total, squares), (whole_size, whole_total, whole_squares) = part, whole
    mean = ratio(whole_total, whole_size, 0)
    spread = squares - 2 * mean * total + size * mean**2
    rest_spread = whole_squares - whole_size * mean**2 - spread
    like_the_rest = size * ratio(rest_spread, whole_size - size, 0)
    variance = np.maximum(spread, like_the_rest) * (1 - ratio(size, whole_size, 0))
    return ratio(size * mean - total, np.sqrt(np.maximum(variance, 0).round(12)), 0)
