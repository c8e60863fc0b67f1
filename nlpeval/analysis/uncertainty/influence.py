"""Each row's influence on a score, which lets a metric such as BLEU be tested like a mean.

A row's influence is its statistics multiplied by the gradient of the score.
"""

from dataclasses import dataclass

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.row_statistics import Stats, filled_columns

_COLUMNS_AT_A_TIME = 64


@dataclass(frozen=True, eq=False)
class Influences:
    """How much better each row is than its stratum, in points.

    Attributes:
        of_rows: Each row's influence, averaged over the training runs.
        by_run: Each run's deviation from that average, as runs × rows. To get the variance between
            runs for a slice, sum each run's values over the slice's rows, then add up the squares
            of those sums.
    """

    of_rows: Floats
    by_run: Floats

    def __sub__(self, other: "Influences") -> "Influences":
        return Influences(self.of_rows - other.of_rows, np.vstack([self.by_run, other.by_run]))


def influences(measure: Measure, strata: Ints) -> Influences:
    """Return how much better each row is than its stratum, weighted as the metric weights it.

    For a mean, this is the row's value minus the stratum's mean. Rows in stratum −1 get 0.
    """
    by_run = np.zeros((len(measure.all_runs), len(measure)))
    order = np.argsort(strata, kind="stable")
    for rows in cancellable(np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)):
        if len(rows) > 1 and strata[rows[0]] >= 0:
            by_run[:, rows] = [row_influence(run, run.stats[rows]) for run in measure.all_runs]
    mean, runs = by_run.mean(axis=0), len(by_run)
    if runs == 1:
        return Influences(mean, np.empty((0, len(mean))))
    return Influences(mean, (by_run - mean) / np.sqrt(runs * (runs - 1)))


def row_influence(measure: Measure, stats: Stats) -> Floats:
    """Return each row's influence on the score of these rows. Positive means better."""
    totals = stats.sum(axis=0)
    gradient, used = np.zeros(len(totals)), np.flatnonzero(filled_columns(stats))
    for start in cancellable(range(0, len(used), _COLUMNS_AT_A_TIME)):
        columns = used[start : start + _COLUMNS_AT_A_TIME]
        step = 1e-6 * np.maximum(abs(totals[columns]), 1)
        steps = np.zeros((len(columns), len(totals)))
        steps[np.arange(len(columns)), columns] = step
        moved = measure.finish(totals + steps) - measure.finish(totals - steps)
        gradient[columns] = np.nan_to_num(moved) / (2 * step)
    influence: Floats = measure.sign * stats.shape[0] * (stats @ gradient)
    return influence - float(influence.mean())
