"""The 95% confidence interval of macro F1. See `docs/methods/statistics.md`.

With few examples, a class's F1 underestimates its true value. Averaging over classes reduces the
noise but keeps that bias. The bootstrap repeats the bias, so its interval would be too low.
"""

import numpy as np

from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.row_statistics import Stats

_TAIL = 0.025
# If a class's only row is correct with probability j, its mean F1 is j, but its true F1 is
# 2j / (1 + j).
_MOST_BIAS_OF_ONE_ROW = 3 - 2 * 2**0.5  # The largest difference, at j = √2 − 1.


def macro_f1_interval(stats: Stats) -> tuple[float, float]:
    """Return Korn and Graubard's interval around the jackknife estimate of macro F1.

    `stats` has a row for each example, as returned by `confusion`.
    """
    hits, rows = _hits_and_rows(np.ones(stats.shape[0]) @ stats)
    seen = np.count_nonzero(rows)
    if not seen:
        return 0.0, 100.0
    f1 = _f1(hits, rows)
    mean = f1.sum() / seen
    of_hit, of_miss, bias = _jackknife(hits, rows)
    estimate = float(np.clip((f1 - bias).sum() / seen, 0, 1))

    # Removing a class's only row would remove that class from the mean.
    of_hit, of_miss = (np.where(rows > 1, change, f1 - mean) for change in (of_hit, of_miss))
    # A hit is counted in all three blocks of a row, and a miss in the last two.
    influences = stats @ np.concatenate([of_hit - 2 * of_miss, of_miss, of_miss]) / seen
    variance = len(influences) * influences.var()

    # Cap the effective sample size at Kish's, because a rare class whose rows are all right or
    # all wrong shows no variance.
    size = seen**2 / (1 / rows[rows > 0]).sum()
    if size * variance > estimate * (1 - estimate) > 0:
        size = estimate * (1 - estimate) / variance
    low, high = _clopper_pearson(estimate * size, size)

    high = min(high + _MOST_BIAS_OF_ONE_ROW * np.count_nonzero(rows == 1) / seen, 1)
    share_seen = seen / len(rows)  # A class with no rows could have any F1.
    return 100 * low * share_seen, 100 * (high * share_seen + (1 - share_seen))


def macro_f1_correction(totals: Floats) -> Floats:
    """Return lower and upper bounds on the macro F1 points that each class loses to bias.

    The bias arises because F1 on few examples underestimates a class's true F1.
    """
    hits, rows = _hits_and_rows(totals)
    *_, bias = _jackknife(hits, rows)
    unknown = np.select([rows == 0, rows == 1], [1, _MOST_BIAS_OF_ONE_ROW])
    return np.stack([-bias, unknown - bias]) * (100 / len(rows))


def _hits_and_rows(totals: Floats) -> tuple[Floats, Floats]:
    """Return two counts for each class: TP, and TP + FP + FN.

    TP, FP and FN are its true positives, false positives and false negatives.
    """
    hits, gold, predicted = np.split(totals, 3)
    return hits, gold + predicted - hits


def _jackknife(hits: Floats, rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Return three leave-one-out (jackknife) estimates for each class's F1.

    They are the change in F1 from one correct row, the change from one wrong row, and the bias.
    """
    f1 = _f1(hits, rows)
    of_hit, of_miss = f1 - _f1(hits - 1, rows - 1), f1 - _f1(hits, rows - 1)
    return of_hit, of_miss, -(rows - 1) * ratio(hits * of_hit + (rows - hits) * of_miss, rows, 0)


def _f1(hits: Floats, rows: Floats) -> Floats:
    return ratio(2 * hits, hits + rows, 0)


def _clopper_pearson(successes: float, size: float) -> tuple[float, float]:
    from scipy.special import betaincinv

    failures = size - successes
    low = betaincinv(successes, failures + 1, _TAIL) if successes > 0 else 0
    high = betaincinv(successes + 1, failures, 1 - _TAIL) if failures > 0 else 1
    return float(low), float(high)
