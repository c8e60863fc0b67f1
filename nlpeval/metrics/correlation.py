"""Pearson, Spearman and Kendall correlations, as measures that accept weights on the rows.

Each row's statistics are 1, x, y, x², y² and xy.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.core.measure import Display, Interval, Measure
from nlpeval.utils.arrays import Floats, Ints, ratio

_CONSTANT = "one of the two variables has the same value in every example"


def _moments(x: Floats, y: Floats) -> Floats:
    return np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=-1)


def _pearson(totals: Floats) -> Floats:
    n, x, y, xx, yy, xy = np.moveaxis(totals, -1, 0)
    x_spread, y_spread = n * xx - x * x, n * yy - y * y
    varies = (x_spread > 1e-12 * n * xx) & (y_spread > 1e-12 * n * yy)
    return np.clip(ratio(n * xy - x * y, np.sqrt(np.where(varies, x_spread * y_spread, 0))), -1, 1)


def pearson_along(x: Floats, y: Floats) -> Floats:
    """Return Pearson's r along the last axis of two arrays."""
    return _pearson(_moments(x, y).sum(axis=-2))


def _measure(
    title: str,
    x: Floats,
    y: Floats,
    scale: float,
    *,
    finish: Callable[[Floats], Floats] = _pearson,
    pool: Callable[[Floats, Floats], Floats] = np.matmul,
) -> Measure:
    return Measure(
        Display(title, reason=_CONSTANT, digits=4 if scale == 1 else 2),
        _moments(x, y),
        lambda totals: scale * finish(totals),
        pool=pool,
        scores_rows=False,
        interval=Interval(is_skewed=True, limits=(-scale, scale)),
    )


def pearson(x: ArrayLike, y: ArrayLike, scale: float = 100) -> Measure:
    """Return Pearson's r between x and y, multiplied by `scale`, as a measure."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    # Centring does not change the correlation, and it reduces rounding errors.
    return _measure("Pearson", x - np.median(x), y - np.median(y), scale)


def spearman(x: ArrayLike, y: ArrayLike, scale: float = 100) -> Measure:
    """Return Spearman's rank correlation between x and y, multiplied by `scale`, as a measure."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    ones = np.ones((1, len(x)))
    return _measure("Spearman", _ranks(ones, x)[0], _ranks(ones, y)[0], scale, pool=_pool_ranks)


def kendall(x: ArrayLike, y: ArrayLike, scale: float = 1) -> Measure:
    """Return Kendall's tau-b between x and y, multiplied by `scale`, as a measure."""

    def finish(totals: Floats) -> Floats:
        return ratio(totals[..., 0], np.sqrt(totals[..., 1] * totals[..., 2]))

    x, y = np.asarray(x, float), np.asarray(y, float)
    return _measure("Kendall's tau-b", x, y, scale, finish=finish, pool=_pool_pairs)


def _weights_by_value(weights: Floats, values: Floats | Ints) -> tuple[Floats, Ints]:
    """Return the total weight of each distinct value in ascending order, and each row's group."""
    _, places = np.unique(values, return_inverse=True)
    order = np.argsort(places)
    starts = np.flatnonzero(np.diff(places[order], prepend=-1))
    return np.add.reduceat(weights[:, order], starts, axis=1), places


def _ranks(weights: Floats, values: Floats) -> Floats:
    """Return ranks as fractions of the total weight, centred on 0. Ties get their mean rank."""
    tied, places = _weights_by_value(weights, values)
    ranks = ratio(tied.cumsum(axis=1) - tied / 2, tied.sum(axis=1, keepdims=True), 0) - 0.5
    return ranks[:, places]


def _pool_ranks(weights: Floats, stats: Floats) -> Floats:
    """Return the weighted sums that Spearman's correlation is computed from.

    Each row of `weights` is one resample of the data, and the ranks are recomputed for each.
    """
    if 0 < (is_counted := stats[:, 0] > 0).sum() < len(stats):  # Skip other test sets' rows.
        weights, stats = weights[:, is_counted], stats[is_counted]
    weights = weights * stats[:, 0]
    x, y = _ranks(weights, stats[:, 1]), _ranks(weights, stats[:, 2])
    wx, wy = weights * x, weights * y
    return np.stack([part.sum(axis=1) for part in (weights, wx, wy, wx * x, wy * y, wx * y)], -1)


def _pool_pairs(weights: Floats, stats: Floats) -> Floats:
    """Return the three weighted counts of row pairs that Kendall's tau-b needs.

    They are concordant minus discordant pairs, pairs not tied in x, and pairs not tied in y.
    """
    x_tied, x = _weights_by_value(weights, stats[:, 1])
    y_tied, y = _weights_by_value(weights, stats[:, 2])
    both_tied, _ = _weights_by_value(weights, x * len(y) + y)
    everything = weights.sum(axis=1) ** 2
    x_untied, y_untied, either = (
        (everything - (t**2).sum(1)) / 2 for t in (x_tied, y_tied, both_tied)
    )
    if x.max() < y.max():  # Counting takes one pass per bit of y's highest rank.
        x, y = y, x
    order = np.lexsort((y, x))
    discordant = _inversions(np.ascontiguousarray(weights.T[order]), y[order])
    return np.stack([x_untied + y_untied - either - 2 * discordant, x_untied, y_untied], axis=-1)


def _inversions(weights: Floats, ranks: Ints) -> Floats:
    """Return the total weight of the pairs whose ranks are in descending order.

    Each pair is counted at the highest bit in which its two ranks differ.
    """
    total = np.zeros(weights.shape[1])
    for bit in range(int(ranks.max()).bit_length()):
        prefixes = ranks >> (bit + 1)
        order = np.argsort(prefixes, kind="stable")
        group, is_high = prefixes[order], ((ranks[order] >> bit) & 1).astype(bool)
        high_so_far = np.zeros((is_high.sum() + 1, weights.shape[1]))
        np.cumsum(weights[order[is_high]], axis=0, out=high_so_far[1:])
        before = is_high.cumsum()[~is_high]
        before_group = np.searchsorted(group[is_high], group[~is_high])
        above = high_so_far[before] - high_so_far[before_group]
        total += np.einsum("ij,ij->j", above, weights[order[~is_high]])
    return total
