"""Random draws of rows or documents (*units*), expressed as weights and fixed by a seed.

Many units can have identical statistics: two million rows of a binary task are of only four kinds.
The resampler then draws a count for each kind instead of drawing each unit. The distribution is the
same, and it is as fast as resampling four rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.row_statistics import Stats

_MANY_UNITS = 20_000
_UNITS_PER_KIND = 10  # Drawing one kind's count costs about as much as drawing ten units.
_CHUNK = 500_000  # Weights generated at a time, which bounds the memory.


@dataclass(frozen=True, eq=False)
class Resampler:
    """A source of random weights for resampling rows or documents (the *units*).

    There is one weight for each unit. If many units have identical statistics, there is instead one
    weight for each *kind*, which is a group of identical units.

    Attributes:
        units: The number of rows or documents.
        one_of_each_kind: If kinds are drawn, one unit of each kind.
        sizes: If kinds are drawn, the number of units of each kind.
    """

    units: int
    one_of_each_kind: Ints | None = None
    sizes: Ints | None = None

    @classmethod
    def of(cls, stats: Sequence[Stats]) -> "Resampler":
        """Return the fastest resampler for sums of these matrices, which have the same rows."""
        units = stats[0].shape[0]
        if units < _MANY_UNITS:
            return cls(units)
        random = np.random.default_rng(0)
        # Two different rows get the same fingerprint with a probability of about 2⁻⁵⁰.
        fingerprints = np.sum([part @ random.random(part.shape[1]) for part in stats], axis=0)
        kind_of_unit, kinds = pd.factorize(fingerprints, use_na_sentinel=False)
        if len(kinds) * _UNITS_PER_KIND > units:
            return cls(units)
        one_of_each_kind = np.empty(len(kinds), int)
        one_of_each_kind[kind_of_unit] = np.arange(units)
        return cls(units, one_of_each_kind, np.bincount(kind_of_unit))

    @property
    def columns(self) -> int:
        """The number of weights in one draw."""
        return self.units if self.sizes is None else len(self.sizes)

    def for_columns(self, stats: Stats) -> Stats:
        """Return the rows of `stats` that correspond to the weights in one draw.

        These are all the rows, or one row from each group if identical rows share a weight.
        """
        return stats if self.one_of_each_kind is None else stats[self.one_of_each_kind]

    def resamples(self, seed: int, count: int) -> Iterator[Floats]:
        """Yield batches of bootstrap resamples: how often each unit is drawn, with replacement."""
        random, units = np.random.default_rng(seed), self.units
        for size in chunks(count, self.columns):
            if self.sizes is None:
                drawn = random.integers(units, size=(size, units))
                drawn += units * np.arange(size)[:, None]
                times = np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units)
            else:
                times = random.multinomial(units, self.sizes / units, size)
            yield times.astype(float)

    def coin_flips(self, seed: int, count: int) -> Iterator[Floats]:
        """Yield batches of draws that include each unit with a probability of one half."""
        random = np.random.default_rng(seed)
        for size in chunks(count, self.columns):
            if self.sizes is None:
                yield random.integers(2, size=(size, self.units), dtype=bool).astype(float)
            else:
                yield random.binomial(self.sizes, 0.5, (size, self.columns)).astype(float)

    def splits(self, taken: int, seed: int, count: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield batches of random splits into `taken` units and the remaining units."""
        random = np.random.default_rng(seed)
        is_taken = np.repeat([0.0, 1.0], [self.units - taken, taken])
        for size in chunks(count, self.columns):
            if self.sizes is None:
                first = random.permuted(np.tile(is_taken, (size, 1)), axis=1)
                yield first, 1 - first
            else:
                first = random.multivariate_hypergeometric(self.sizes, taken, size).astype(float)
                yield first, self.sizes - first


def chunks(count: int, width: int) -> Iterator[int]:
    """Split `count` draws of `width` weights into batches that fit in memory. Yield their sizes."""
    size = max(1, _CHUNK // max(width, 1))
    return (min(size, count - done) for done in cancellable(range(0, count, size)))
