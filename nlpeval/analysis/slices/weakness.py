"""Whether a slice is weaker than the rows beside it in each stratum, beyond chance."""

import math
from functools import cached_property

import numpy as np

from nlpeval.analysis.uncertainty.influence import Influences
from nlpeval.analysis.uncertainty.resampling import FEWEST_ROWS
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.utils.arrays import Floats, Ints, ratio

_ROUNDING = 1e-9


class WeaknessTest:
    """A one-sided test on the sum of a slice's influences, as Cochran, Mantel and Haenszel's is.

    The influences sum to 0 in each stratum. Rows of stratum −1 take no part, and are in no slice.
    """

    def __init__(self, influences: Influences, strata: Ints, units: Units) -> None:
        self._taking_part = strata >= 0
        self._influences, self._strata, self._units = influences.of_rows, strata + 1, units
        self._by_run = influences.by_run
        self._sizes = np.bincount(self._strata)
        self._squares = np.bincount(self._strata, self._influences**2)

    def shortfall(self, rows: Ints) -> float:
        return -float(self._influences[rows].sum())

    def share(self, rows: Ints) -> float:
        """How much of its stratum the slice takes up, for its average row."""
        sizes = np.bincount(self._strata[rows], minlength=len(self._sizes))
        return float(sizes @ ratio(sizes, self._sizes, 0) / len(rows))

    def z_of_rows(self, rows: Ints) -> float:
        """In standard errors, if rows were independent.

        The largest of three variances is used: the one seen, that of all rows, and that of the
        other rows. Where errors are rare, a few rows that are all right show none.
        """
        strata, count = self._strata[rows], len(self._sizes)
        sizes = np.bincount(strata, minlength=count)
        inside = np.bincount(strata, self._influences[rows] ** 2, minlength=count)
        outside, share = self._squares - inside, ratio(sizes, self._sizes, 0)
        seen = ((1 - share) ** 2 * inside + share**2 * outside).sum()
        pooled = (share * (1 - share) * self._squares).sum()
        variance = max(seen, pooled, (share * outside).sum())
        return self.shortfall(rows) / math.sqrt(variance) if variance > _ROUNDING else 0.0

    def z(self, rows: Ints) -> float:
        """Less if the slice is made of whole documents, or is weak only in some training runs."""
        if (z := self.z_of_rows(rows)) <= 0:
            return z
        shortfall = self.shortfall(rows)
        of_rows = (shortfall / z) ** 2 * self._design_effect(rows)
        of_runs = (self._by_run[:, rows].sum(axis=1) ** 2).sum()
        return shortfall / math.sqrt(of_rows + of_runs)

    def _design_effect(self, rows: Ints) -> float:
        if self._units.are_rows:
            return 1
        contrast = self._contrast(rows)
        together = float((self._units.summed(contrast) ** 2).sum() / (contrast**2).sum())
        return 1 + self._correlation * max(together - 1, 0)

    def p_value(self, rows: Ints) -> float:
        """With documents, the slice must also pass a t-test on how they differ."""
        from scipy.special import ndtr, stdtr

        p = float(ndtr(-self.z(rows)))
        if self._units.are_rows or p >= 0.5:
            return p
        contrast, shortfall = self._contrast(rows), self.shortfall(rows)
        documents = self._units.worth(contrast**2)
        if documents < FEWEST_ROWS:
            return 1.0
        residuals = self._influences + shortfall * contrast / (contrast**2).sum()
        variance = (self._units.summed(contrast * residuals) ** 2).sum()
        t = ratio(shortfall, math.sqrt(variance * documents / (documents - 1)), np.inf)
        return max(p, float(stdtr(documents - 1, -t)))

    def _contrast(self, rows: Ints) -> Floats:
        """1 in the slice and 0 outside it, less the slice's share of the row's stratum."""
        sizes = np.bincount(self._strata[rows], minlength=len(self._sizes))
        contrast: Floats = -ratio(sizes, self._sizes, 0)[self._strata]
        contrast[rows] += 1
        return contrast

    @cached_property
    def _correlation(self) -> float:
        """Between the influences of two rows of one document."""
        squares, sizes = self._squares.sum(), self._units.summed(self._taking_part.astype(float))
        products = (self._units.summed(self._influences) ** 2).sum() - squares
        expected_if_equal = squares / sizes.sum() * (sizes * (sizes - 1)).sum()
        return float(np.clip(ratio(products, expected_if_equal, 0), 0, 1))
