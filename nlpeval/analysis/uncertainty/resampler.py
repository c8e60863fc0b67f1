"""Random draws of rows or documents, as weightings. They depend on nothing but the arguments.

Two million rows of two classes are of four kinds. Units with equal statistics are then drawn as
one, by how many of each kind come up: the same distribution, at the cost of four rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.row_statistics import Stats

_MANY_UNITS = 20_000
_UNITS_A_KIND = 10  # Drawing a kind's count costs about as much as drawing ten units.
_CHUNK = 500_000  # Weights made at a time, so that memory stays flat.


@dataclass(frozen=True, eq=False)
class Resampler:
    """Each draw has a weight for each of the `columns`: the units, or else their kinds."""

    units: int
    one_of_each_kind: Ints | None = None
    sizes: Ints | None = None  # Of the kinds.

    @classmethod
    def of(cls, stats: Sequence[Stats]) -> "Resampler":
        """For sums of these statistics, which all have a row for each unit."""
        units = stats[0].shape[0]
        if units < _MANY_UNITS:
            return cls(units)
        random = np.random.default_rng(0)
        # Rows that differ have the same random combination only by a chance of about 2⁻⁵⁰.
        fingerprints = np.sum([part @ random.random(part.shape[1]) for part in stats], axis=0)
        kind_of_unit, kinds = pd.factorize(fingerprints, use_na_sentinel=False)
        if len(kinds) * _UNITS_A_KIND > units:
            return cls(units)
        one_of_each_kind = np.empty(len(kinds), int)
        one_of_each_kind[kind_of_unit] = np.arange(units)
        return cls(units, one_of_each_kind, np.bincount(kind_of_unit))

    @property
    def columns(self) -> int:
        return self.units if self.sizes is None else len(self.sizes)

    def for_columns(self, stats: Stats) -> Stats:
        """The statistics that a draw's weights multiply."""
        return stats if self.one_of_each_kind is None else stats[self.one_of_each_kind]

    def resamples(self, seed: int, count: int) -> Iterator[Floats]:
        """As many units as there are, with replacement."""
        random, units = np.random.default_rng(seed), self.units
        for size in self._chunks(count):
            if self.sizes is None:
                drawn = random.integers(units, size=(size, units))
                drawn += units * np.arange(size)[:, None]
                times = np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units)
            else:
                times = random.multinomial(units, self.sizes / units, size)
            yield times.astype(float)

    def coin_flips(self, seed: int, count: int) -> Iterator[Floats]:
        """Each unit with a chance of one half."""
        random = np.random.default_rng(seed)
        for size in self._chunks(count):
            if self.sizes is None:
                yield random.integers(2, size=(size, self.units), dtype=bool).astype(float)
            else:
                yield random.binomial(self.sizes, 0.5, (size, self.columns)).astype(float)

    def deals(self, hand: int, seed: int, count: int) -> Iterator[tuple[Floats, Floats]]:
        """`hand` units without replacement, and the rest."""
        random = np.random.default_rng(seed)
        is_dealt = np.repeat([0.0, 1.0], [self.units - hand, hand])
        for size in self._chunks(count):
            if self.sizes is None:
                dealt = random.permuted(np.tile(is_dealt, (size, 1)), axis=1)
                yield dealt, 1 - dealt
            else:
                dealt = random.multivariate_hypergeometric(self.sizes, hand, size).astype(float)
                yield dealt, self.sizes - dealt

    def _chunks(self, count: int) -> Iterator[int]:
        return chunks(count, self.columns)


def chunks(count: int, rows: int) -> Iterator[int]:
    size = max(1, _CHUNK // max(rows, 1))
    return (min(size, count - done) for done in cancellable(range(0, count, size)))
