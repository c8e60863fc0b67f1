"""The bootstrap, and the confidence intervals and p-values that are computed from random draws."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from nlpeval.analysis.uncertainty.resampler import Resampler
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, none_if_nan

RESAMPLES = 1000
TRIALS = 10_000
FEWEST_ROWS = 3  # With fewer, the variation between rows cannot be estimated.
Z = NormalDist().inv_cdf(0.975)
_UNSEEN_WEIGHT = 2.0  # The mean number of `Interval.unseen` rows that a resample gets.


def resamples_for(tests: int) -> int:
    """Return enough resamples for a p-value below 0.02 after a correction for this many tests."""
    return max(RESAMPLES, 50 * tests)


def bootstrap(measures: Sequence[Measure], seed: int, count: int = RESAMPLES) -> list[Floats]:
    """Return each measure's scores on the same resamples of the rows or documents.

    For a measure of several training runs, the variation between the runs is added.
    """
    runs = [run for measure in measures for run in measure.all_runs]
    scores = (
        run.finish(np.vstack(parts) + _unseen_totals(run, seed, count))
        for run, parts in zip(runs, zip(*_pooled(runs, seed, count), strict=True), strict=True)
    )
    return [
        np.mean([next(scores) for _ in measure.all_runs], axis=0)
        + run_noise(measure, [seed, place], count)
        for place, measure in enumerate(measures)
    ]


def _pooled(runs: Sequence[Measure], seed: int, count: int) -> Iterator[list[Floats]]:
    """Yield each run's pooled statistics, for one batch of resamples at a time."""
    units = Units.of(runs[0])
    if all(run.is_sum for run in runs):
        by_unit = [units.summed(run.stats) for run in runs]
        resampler = Resampler.of(by_unit)
        by_column = [resampler.for_columns(stats) for stats in by_unit]
        return (
            [weights @ stats for stats in by_column] for weights in resampler.resamples(seed, count)
        )
    weightings = map(units.for_rows, Resampler(units.count).resamples(seed, count))
    return ([run.pooled(weights) for run in runs] for weights in weightings)


def _unseen_totals(measure: Measure, seed: int, count: int) -> Floats | float:
    if (unseen := measure.interval.unseen) is None:
        return 0.0
    random = np.random.default_rng([seed, 1])
    return random.poisson(_UNSEEN_WEIGHT / len(unseen), (count, len(unseen))) @ unseen


def run_spread(measure: Measure) -> float | None:
    """Return the standard deviation of the training runs' scores, or `None` for a single run."""
    scores = np.array([run.value() for run in measure.runs], float)
    return none_if_nan(scores.std(ddof=1)) if len(scores) > 1 else None


def run_noise(measure: Measure, seed: Sequence[int], count: int) -> Floats:
    """Draw how far the mean of other training runs could lie from the mean of these.

    The draws come from Student's t distribution, because resampling only a few runs would
    understate their variation.
    """
    if (spread := run_spread(measure)) is None:
        return np.zeros(count)
    runs, random = len(measure.runs), np.random.default_rng([*seed, 2])
    return spread / math.sqrt(runs) * random.standard_t(runs - 1, count)


def expanded_z(size: float) -> float:
    """Return the critical value that replaces 1.96 if the variance is estimated from few units.

    It is t·√(n / (n − 1)), where t is Student's 97.5th percentile for n − 1 degrees of freedom.
    """
    from scipy.special import stdtrit

    return float(stdtrit(size - 1, 0.975) * np.sqrt(size / (size - 1)))


def percentile_interval(
    value: float, draws: Floats, size: float
) -> tuple[float | None, float | None]:
    """Return a 95% confidence interval from bootstrap draws, or two `None` if data are too few.

    It uses Hesterberg's expanded percentiles, because the plain ones are too narrow for a small
    effective sample `size`.
    """
    draws = draws[np.isfinite(draws)]
    if round(size) < FEWEST_ROWS or len(draws) < RESAMPLES / 2:
        return None, None
    tail = NormalDist().cdf(-expanded_z(size))
    low, high = np.quantile(draws, [tail, 1 - tail])
    return none_if_nan(min(low, value)), none_if_nan(max(high, value))


def holm(p_values: Sequence[float], tested: int | None = None) -> list[float]:
    """Correct p-values for multiple testing by Holm's method.

    `tested` is the number of tests, if there were more than these p-values.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * ((tested or len(order)) - np.arange(len(order)))
    corrected[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in corrected]
