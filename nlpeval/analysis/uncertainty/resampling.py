"""The bootstrap, and the confidence intervals and p-values that are computed from random draws."""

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
_SERIES_FROM = 30  # Degrees of freedom from which `student_t`'s series is within 0.0001.
_MOST_USED = 0.25  # With more classes per row, the allowance for their bias covers the rest.
_UNSEEN_ROWS = 2.0  # The mean number of `Interval.unseen` rows that a resample gets.


def resamples_for(tests: int) -> int:
    """Return enough resamples for a p-value below 0.02 after a correction for this many tests."""
    return max(RESAMPLES, 50 * tests)


def bootstrap(measures: Sequence[Measure], seed: int, count: int = RESAMPLES) -> list[Floats]:
    """Return each measure's scores on the same resamples of the rows or documents.

    For a measure of several training runs, the variation between the runs is added. It is paired
    too: the first run of one measure goes with the first run of another.
    """
    runs = [run for measure in measures for run in measure.all_runs]
    scores = (
        _scores(run, np.vstack(parts), seed)
        for run, parts in zip(runs, zip(*_pooled(runs, seed, count), strict=True), strict=True)
    )
    return [
        np.mean([next(scores) for _ in measure.all_runs], axis=0) + run_noise(measure, seed, count)
        for measure in measures
    ]


def _scores(run: Measure, totals: Floats, seed: int) -> Floats:
    """Return the score of each bootstrap resample, given its summed statistics.

    If the metric calls for it, a few imaginary rows (`Interval.unseen`) are added to each resample,
    and the scores are corrected for bias.
    """
    scores = with_unseen = run.finish(totals)
    if run.is_sum and not run.interval.is_wilson:
        unseen = run.unseen_totals(np.random.default_rng([seed, 1]), len(totals), _UNSEEN_ROWS)
        with_unseen = run.finish(totals + unseen) if unseen.any() else scores
    if not (run.interval.is_biased and np.isfinite(scores).any()):
        return with_unseen
    value, mean, (corrections, _) = run.value() or 0, np.nanmean(scores), run.correction()
    centre = value + (corrections.sum() if len(corrections) else value - mean)
    # Each class uses up a degree of freedom, which makes the bootstrap's variance too small.
    used = min(len(corrections) / len(run), _MOST_USED)
    return np.asarray(centre + (with_unseen - mean) / np.sqrt(1 - used))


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


def run_spread(measure: Measure) -> float | None:
    """Return the standard deviation of the training runs' scores, or `None` for a single run."""
    scores = np.array([run.value() for run in measure.runs], float)
    return none_if_nan(scores.std(ddof=1)) if len(scores) > 1 else None


def run_noise(measure: Measure, seed: int, count: int) -> Floats:
    """Return `count` random draws of the error in a score that is a mean over training runs.

    The draws come from Student's t distribution, because resampling only a few runs would
    understate their variation.
    """
    if run_spread(measure) is None:
        return np.zeros(count)
    scores = np.array([run.value() for run in measure.runs], float)
    runs, random = len(scores), np.random.default_rng([seed, 2])
    normal = random.normal(size=(count, runs)) @ (scores - scores.mean())
    return np.asarray(normal / np.sqrt(runs * random.chisquare(runs - 1, count)))


def expanded_z(size: float) -> float:
    """Return the critical value that replaces 1.96 if the variance is estimated from few units.

    It is t·√(n / (n − 1)), where t is Student's 97.5th percentile for n − 1 degrees of freedom.
    """
    return student_t(size - 1) * float(np.sqrt(size / (size - 1)))


def student_t(freedom: float) -> float:
    """Return the 97.5th percentile of Student's t with these degrees of freedom.

    >>> round(student_t(4), 3), round(student_t(30), 3)
    (2.776, 2.042)
    """
    if freedom >= _SERIES_FROM:  # Fisher's expansion saves importing SciPy.
        first, second = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
        return Z + first / freedom + second / freedom**2
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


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
