"""What a score would be if some rows did as well as comparable ones, one set of rows at a time.

Each step starts where the last one ended, so no point is counted twice.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from nlpeval.analysis.uncertainty.resampling import FEWEST_ROWS
from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.row_statistics import stacked


def is_negligible(points: float | None, measure: Measure) -> bool:
    """Under 0.05 points on a scale of 100: not worth a step in a chart."""
    return abs(points or 0) < 5 * 10.0**-measure.digits


class Mending(ABC):
    """A system's score while its weak rows are mended."""

    def __init__(self, measure: Measure) -> None:
        self._measure = measure
        self._sound = np.ones(len(measure), bool)

    @staticmethod
    def of(measure: Measure, row_measure: Measure) -> "Mending":
        if measure.if_right and row_measure.ceiling:
            return _ByRightingErrors(measure, 1 - row_measure.each() / row_measure.ceiling)
        return _ByReplacingRows(measure)

    def mend(self, weak: Mask, groups: Ints) -> float:
        """Bring rows up to the sound ones of their groups, and return the points gained.

        Rows of group −1 take no part. A group with no sound rows waits for a later step.
        """
        before = self.score()
        self._sound &= ~weak
        for weak_rows, sound_rows in _by_group(weak, self._sound, groups):
            self._bring_up(weak_rows, sound_rows)
        return self._measure.sign * (self.score() - before)

    @abstractmethod
    def score(self) -> float:
        """NaN if it is undefined."""

    @abstractmethod
    def _bring_up(self, weak: Ints, sound: Ints) -> None: ...


def _by_group(weak: Mask, sound: Mask, groups: Ints) -> Iterator[tuple[Ints, Ints]]:
    for group in np.unique(groups[weak & (groups >= 0)]):
        inside = groups == group
        if len(sound_rows := np.flatnonzero(sound & inside)) >= FEWEST_ROWS:
            yield np.flatnonzero(weak & inside), sound_rows


class _ByReplacingRows(Mending):
    """The weak rows' weight goes to the sound ones."""

    def __init__(self, measure: Measure) -> None:
        super().__init__(measure)
        self._weights = np.ones(len(measure))

    def score(self) -> float:
        return float(self._measure.weigh(self._weights[None])[0])

    def _bring_up(self, weak: Ints, sound: Ints) -> None:
        self._weights[sound] *= 1 + self._weights[weak].sum() / self._weights[sound].sum()
        self._weights[weak] = 0


class _ByRightingErrors(Mending):
    """A share of the weak rows' errors becomes right, so the classes keep their sizes."""

    def __init__(self, measure: Measure, errors: Floats) -> None:
        super().__init__(measure)
        self._errors = errors
        self._left = np.ones(len(measure))  # The share of each row's error that remains.

    def score(self) -> float:
        return float(np.mean([self._score_of(run) for run in self._measure.all_runs]))

    def _score_of(self, run: Measure) -> float:
        assert run.if_right
        righted = run.if_right((1 - self._left) @ run.stats)
        return float(run.finish(self._left @ run.stats + righted))

    def _bring_up(self, weak: Ints, sound: Ints) -> None:
        weak_rate, sound_rate = ((self._errors * self._left)[rows].mean() for rows in (weak, sound))
        if weak_rate > sound_rate:
            self._left[weak] *= sound_rate / weak_rate


def mixed_score(base: Measure, other: Measure, rows: Mask) -> float:
    """The score of a system that has `other`'s outputs on these rows, and `base`'s on the rest."""
    taken = rows[None].astype(float)
    mixes = (
        replace(first, stats=stacked(first.stats, second.stats))
        for first, second in product(base.all_runs, other.all_runs)
    )
    return float(np.mean([mix.weigh(np.hstack([1 - taken, taken]))[0] for mix in mixes]))
