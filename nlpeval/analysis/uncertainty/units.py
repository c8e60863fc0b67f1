"""What is drawn at random: rows, or whole documents."""

from dataclasses import dataclass

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.row_statistics import Stats, summed_by

# A document's variance grows as its size if its rows are unrelated, and as the square if they are
# all alike. Satterthwaite's degrees of freedom are taken for a power between those, which
# `benchmarks/error_bars.py` found to cover 95%.
_VARIANCE_BY_SIZE = 1.25


@dataclass(frozen=True, eq=False)
class Units:
    """The independent parts of some rows."""

    count: int
    of_row: Ints | None = None  # Each row's unit, from 0; `None` if every row is its own.

    @classmethod
    def of(cls, measure: Measure) -> "Units":
        if measure.clusters is None:
            return cls(len(measure))
        documents, of_row = np.unique(measure.clusters, return_inverse=True)
        if np.bincount(of_row, measure.counted()).max(initial=0) <= 1:
            return cls(len(measure))
        return cls(len(documents), of_row)

    @property
    def are_rows(self) -> bool:
        return self.of_row is None

    def summed(self, values: Stats) -> Stats:
        """From something for each row, on the first axis, to its sum in each unit."""
        if self.of_row is None:
            return values
        if values.ndim == 1:
            return np.asarray(np.bincount(self.of_row, values, self.count), float)
        return summed_by(self.of_row, values, self.count)

    def for_rows(self, weights: Floats) -> Floats:
        """From weightings of the units to those of their rows."""
        return weights if self.of_row is None else weights[:, self.of_row]

    def effective_count(self, sizes: Floats | Mask) -> float:
        """How many units of equal size these are as good as, given each row's size.

        This is Kish's effective number. A few large documents hold most of a test set's rows, and
        then it is far below the count.

        >>> Units(2, np.array([0, 0, 0, 1])).effective_count(np.ones(4))
        1.6
        """
        return _effective_number(self.summed(sizes.astype(float)))


def _effective_number(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def independent_size(measure: Measure) -> float:
    """The number of rows; with documents, the number of equal ones that they are worth."""
    if (units := Units.of(measure)).are_rows:
        return units.count
    # Under BLEU a long segment counts for more, and its statistics are larger by as much.
    weighs_rows = measure.scores_rows and not measure.interval.is_wilson
    sizes = abs(measure.stats).sum(axis=1) if weighs_rows else measure.counted().astype(float)
    return _effective_number(units.summed(sizes) ** _VARIANCE_BY_SIZE)
