"""Each row's influence on a score, by which BLEU or MCC can be tested like a mean.

A slice's test statistic is the sum of its rows' influences, so every condition and every pair of
conditions is tested by three matrix products.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.row_statistics import Stats, filled_columns

_SECOND_CONDITION_Z = 2.5  # How clearly a pair must be worse than each of its halves.
_ROUNDING = 1e-9
_STEPS = 64  # Statistics moved at a time.
_BLOCK = 8192  # Rows multiplied at a time, so that memory stays flat.


class Sums(NamedTuple):
    """Of the influences in each of some sets of rows."""

    size: Floats
    total: Floats
    squares: Floats


def pulls(measure: Measure, stats: Stats, totals: Floats) -> Floats:
    """How each row of `stats` moves the score from these totals, with higher as better."""
    gradient, used = np.zeros(len(totals)), np.flatnonzero(filled_columns(stats))
    for start in cancellable(range(0, len(used), _STEPS)):
        columns = used[start : start + _STEPS]
        step = 1e-6 * np.maximum(abs(totals[columns]), 1)
        steps = np.zeros((len(columns), len(totals)))
        steps[np.arange(len(columns)), columns] = step
        moved = measure.finish(totals + steps) - measure.finish(totals - steps)
        gradient[columns] = np.nan_to_num(moved) / (2 * step)
    return measure.sign * (stats @ gradient)


@dataclass(frozen=True, eq=False)
class Influences:
    of_rows: Floats
    # How each training run departs from their mean, as runs × rows. It is scaled so that the
    # squares of a slice's sums add up to the variance that the runs give the slice's mean.
    by_run: Floats

    def __sub__(self, other: "Influences") -> "Influences":
        return Influences(self.of_rows - other.of_rows, np.vstack([self.by_run, other.by_run]))


def influences(measure: Measure, strata: Ints) -> Influences:
    """How much better each row is than its stratum, in points, and weighed as the score weighs it.

    For a mean, that is its value less the stratum's mean. Rows of stratum −1 get 0.
    """
    by_run = np.array([_of_one_run(run, strata) for run in measure.all_runs])
    mean, runs = by_run.mean(axis=0), len(by_run)
    if runs == 1:
        return Influences(mean, np.empty((0, len(mean))))
    return Influences(mean, (by_run - mean) / np.sqrt(runs * (runs - 1)))


def _of_one_run(measure: Measure, strata: Ints) -> Floats:
    result = np.zeros(len(measure))
    order = np.argsort(strata, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        if len(rows) > 1 and strata[rows[0]] >= 0:
            stats = measure.stats[rows]
            of_rows = len(rows) * pulls(measure, stats, stats.sum(axis=0))
            result[rows] = of_rows - of_rows.mean()
    return result


def z_scores(
    masks: Mask, influence: Floats, paired: bool, *, is_rough: bool = False
) -> tuple[Floats, Sums]:
    """The weakness and the sums of each pair of conditions; single ones are on the diagonal.

    Rough sums, in single precision, take half the time.
    """
    scale = abs(influence).max()
    influence = influence / scale if scale > _ROUNDING else np.zeros_like(influence)
    powers = np.stack([np.ones_like(influence), influence, influence**2])
    pairs = Sums(*_pair_sums(masks, powers.astype(np.float32) if is_rough else powers))
    z = _shortfall(pairs, Sums(*powers.sum(axis=1)))
    if paired:  # It must also be worse than the baseline outright: McNemar's test.
        z = np.minimum(z, ratio(-pairs.total, np.sqrt(pairs.squares), 0))
    halves = Sums(*(sums.diagonal()[:, None] for sums in pairs))
    below_half = _shortfall(pairs, halves) > _SECOND_CONDITION_Z
    both_matter = np.eye(len(masks), dtype=bool) | (below_half & below_half.T)
    return np.where(both_matter, z, 0), pairs


def _pair_sums(masks: Mask, values: Floats) -> Floats:
    """The sum of each vector of `values` over the rows that meet both conditions of each pair."""
    sums = np.zeros((len(values), len(masks), len(masks)))
    for start in cancellable(range(0, masks.shape[1], _BLOCK)):
        block = masks[:, start : start + _BLOCK].astype(values.dtype)
        for total, vector in zip(sums, values[:, start : start + _BLOCK], strict=True):
            total += (block * vector) @ block.T
    return sums


def _shortfall(part: Sums, whole: Sums) -> Floats:
    """How far below the mean of the whole each part lies, in standard errors.

    The larger of the part's and the rest's variance is used. That keeps the test honest where
    outcomes are skewed, and where some rows, such as long segments, weigh more than others.
    """
    mean = ratio(whole.total, whole.size, 0)
    spread = part.squares - 2 * mean * part.total + part.size * mean**2
    rest_spread = whole.squares - whole.size * mean**2 - spread
    like_the_rest = part.size * ratio(rest_spread, whole.size - part.size, 0)
    variance = np.maximum(spread, like_the_rest) * (1 - ratio(part.size, whole.size, 0))
    return ratio(part.size * mean - part.total, np.sqrt(np.maximum(variance, 0).round(12)), 0)
