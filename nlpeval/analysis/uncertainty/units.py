"""The independent units that are resampled: single rows, or whole documents."""

from dataclasses import dataclass

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.row_statistics import Stats, summed_by

# A document's variance is proportional to its size if its rows are unrelated, and to the square of
# its size if they are identical. Satterthwaite's degrees of freedom use a power between the two.
# This one gave 95% coverage in `benchmarks/grid`.
_VARIANCE_BY_SIZE = 1.25


@dataclass(frozen=True, eq=False)
class Units:
    """The independent units that the bootstrap resamples: single rows, or whole documents.

    Attributes:
        count: The number of units.
        of_row: The number of each row's unit, or `None` if every row is its own unit.
    """

    count: int
    of_row: Ints | None = None

    @classmethod
    def of(cls, measure: Measure) -> "Units":
        """Return a measure's documents, or its rows if no document has two scored rows."""
        if measure.clusters is None:
            return cls(len(measure))
        documents, of_row = np.unique(measure.clusters, return_inverse=True)
        if np.bincount(of_row, measure.counted()).max(initial=0) <= 1:
            return cls(len(measure))
        return cls(len(documents), of_row)

    @property
    def are_rows(self) -> bool:
        """Whether every row is its own unit."""
        return self.of_row is None

    def summed(self, values: Stats) -> Stats:
        """Sum the rows' values (on the first axis) within each unit."""
        if self.of_row is None:
            return values
        if values.ndim == 1:
            return np.asarray(np.bincount(self.of_row, values, self.count), float)
        return summed_by(self.of_row, values, self.count)

    def for_rows(self, weights: Floats) -> Floats:
        """Turn weights for the units into weights for their rows."""
        return weights if self.of_row is None else weights[:, self.of_row]

    def effective_count(self, sizes: Floats | Mask) -> float:
        """Return Kish's effective number of units, given each row's size.

        It is far below `count` if a few large documents hold most of the rows.

        >>> Units(2, np.array([0, 0, 0, 1])).effective_count(np.ones(4))
        1.6
        """
        return _effective_number(self.summed(sizes.astype(float)))


def _effective_number(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def independent_size(measure: Measure) -> float:
    """Return the effective sample size, in rows or documents of equal weight.

    It is computed like Satterthwaite's degrees of freedom. For example, in the mean of a test set
    of 1,000 rows and a test set of 30, nearly all the noise is from the small set, so the size is
    32.
    """
    variances = measure.row_weights() ** 2
    if (units := Units.of(measure)).are_rows:
        return _effective_number(variances)
    # Under BLEU a long segment counts for more, in proportion to the size of its statistics.
    weighs_rows = measure.scores_rows and not measure.interval.is_wilson
    sizes = abs(measure.stats).sum(axis=1) if weighs_rows else measure.counted().astype(float)
    sizes = sizes * variances ** (1 / _VARIANCE_BY_SIZE)
    return _effective_number(units.summed(sizes) ** _VARIANCE_BY_SIZE)
