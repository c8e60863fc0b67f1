"""Agreement on verdicts, on pairs of outputs and on pairs of systems.

`docs/methods/statistics.md` has the definitions. In all scores here, higher is better.
"""

import numpy as np

from nlpeval.core.measure import Display, Interval, Measure, mean_of
from nlpeval.metrics.correlation import pearson_along
from nlpeval.utils.arrays import Floats, Mask, ratio

_NO_PAIRS = "it needs two systems with ratings for the same segments"


def kappa(by_metric: Mask, by_people: Mask) -> Measure:
    """Return Cohen's kappa between a metric's and people's right-or-wrong verdicts.

    Each row is stored as a one-hot vector over the four cells of the confusion matrix.
    """

    def finish(totals: Floats) -> Floats:
        neither, people, metric, both = np.moveaxis(totals, -1, 0)
        by_chance = (both + metric) * (metric + neither) + (both + people) * (people + neither)
        return ratio(2 * (both * neither - people * metric), by_chance)

    cells, display = np.eye(4), Display("Kappa", reason="all of the verdicts are the same")
    stats, interval = cells[2 * by_metric + by_people], Interval(unseen=cells)
    return Measure(display, stats, finish, scores_rows=False, interval=interval)


def soft_pairwise_accuracy(by_metric: Floats, by_people: Floats) -> Measure:
    """Return soft pairwise accuracy (Thompson et al., 2024), as a measure over segments.

    Each argument has the difference in scores for each segment (row) and pair of systems (column),
    or NaN if a system lacks that segment. The permutation test's p-value is computed from its
    normal approximation, because a thousand resamples could not each afford the permutations.
    """
    from scipy.special import ndtr

    def p_values(sums: Floats, squares: Floats) -> Floats:
        return np.asarray(ndtr(ratio(sums, np.sqrt(squares), 0)))

    def finish(totals: Floats) -> Floats:
        counts, *sums = np.split(totals, 5, axis=-1)
        errors, is_compared = abs(p_values(*sums[:2]) - p_values(*sums[2:])), counts > 0
        return 1 - ratio(errors.sum(axis=-1), is_compared.sum(axis=-1))

    stats = np.hstack([~np.isnan(by_people), by_metric, by_metric**2, by_people, by_people**2])
    return Measure(Display("", reason=_NO_PAIRS), np.nan_to_num(stats), finish, scores_rows=False)


def tie_calibrated_accuracy(by_metric: Floats, by_people: Floats) -> Measure:
    """Return pairwise accuracy with tie calibration (Deutsch et al., 2023), grouped by segment.

    The arguments are as for `soft_pairwise_accuracy`. A difference up to a threshold counts as a
    tie, and the threshold is the one that gives the highest accuracy.
    """
    is_pair, is_tie = ~np.isnan(by_people), by_people == 0
    sizes, pairs = abs(by_metric), is_pair.sum(axis=1)
    is_right = np.sign(by_metric) == np.sign(by_people)
    gains = ratio(1.0 * is_tie - is_right, pairs[:, None])[is_pair]  # From calling a pair a tie.
    thresholds, place = np.unique(np.append(sizes[is_pair], 0), return_inverse=True)
    best = thresholds[np.bincount(place, np.append(gains, 0)).cumsum().argmax()]
    shares = ratio(np.where(sizes <= best, is_tie, is_right).sum(axis=1), pairs, 0)
    return mean_of("", shares, scale=1, counts=pairs > 0, reason=_NO_PAIRS)


def system_pearson(scored: Floats, rated: Floats) -> Floats:
    """Return Pearson's r over systems. It needs three, because two points always lie on a line."""
    return pearson_along(scored, rated) if scored.shape[1] > 2 else np.full(len(scored), np.nan)


def pairwise_accuracy(scored: Floats, rated: Floats) -> Floats:
    """Return the share of system pairs that the metric and the ratings put in the same order."""
    by_metric, by_ratings = np.sign(pair_differences(scored)), np.sign(pair_differences(rated))
    return ratio((by_metric == by_ratings).sum(axis=1), by_metric.shape[1])


def pair_differences(scores: Floats) -> Floats:
    """Turn a column of scores for each system into a column of differences for each pair."""
    first, second = np.triu_indices(scores.shape[1], 1)
    return scores[:, first] - scores[:, second]
