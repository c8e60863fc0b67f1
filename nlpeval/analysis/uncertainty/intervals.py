"""A score with its 95% confidence interval. `docs/methods/statistics.md` has the formulas."""

from dataclasses import replace

import numpy as np

from nlpeval.analysis.uncertainty.resampling import (
    FEWEST_ROWS,
    Z,
    bootstrap,
    expanded_z,
    percentile_interval,
    run_spread,
)
from nlpeval.analysis.uncertainty.units import Units, independent_size
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.utils.arrays import Floats

Ends = tuple[float | None, float | None]
_SPREAD_PRIOR = 0.25  # The variance of a coin flip, so that a few equal values still get a width.


def score_of(measure: Measure, seed: int, draws: Floats | None = None) -> Score:
    """Return a measure's score with its confidence interval.

    `draws` are the scores on the bootstrap resamples, if they have been computed already.
    """
    if (value := measure.value()) is None:
        return Score(None, signature=measure.display.signature, reason=measure.display.reason)
    is_plain_mean = measure.interval.is_wilson and not measure.runs
    if is_plain_mean:
        low, high = _wilson(_counted_part(measure))
    elif measure.interval.custom and len(measure) >= FEWEST_ROWS:
        low, high = _custom_interval(measure, value, seed, draws)
    else:
        low, high = _resampled(measure, value, seed, draws)
    return Score(
        value,
        *_clipped(low, high, *_range(measure)),
        signature=measure.display.signature,
        details=measure.display.details(measure.totals()),
        se=standard_error(measure) if is_plain_mean else None,
        sd=run_spread(measure),
        lower_is_better=not measure.higher_is_better,
    )


def _counted_part(measure: Measure) -> Measure:
    counted = measure.counted()
    return measure if counted.all() else measure.take(counted)


def _range(measure: Measure) -> tuple[float, float]:
    """Return the lowest and highest possible score. The noise of training runs can exceed them."""
    if measure.ceiling is not None:
        return 0, measure.ceiling
    if measure.runs and measure.if_right:
        best = float(measure.finish(measure.if_right(measure.totals())))
        return -best, best
    is_never_negative = measure.runs and measure.scores_rows and np.nanmin(measure.each()) >= 0
    return 0 if is_never_negative else -np.inf, np.inf


def _clipped(low: float | None, high: float | None, least: float, most: float) -> Ends:
    if low is None or high is None:
        return low, high
    return float(max(low, least)), float(min(high, most))


def _resampled(measure: Measure, value: float, seed: int, draws: Floats | None = None) -> Ends:
    draws = bootstrap([measure], seed)[0] if draws is None else draws
    return percentile_interval(value, draws, independent_size(measure))


def standard_error(mean: Measure) -> float | None:
    """Return a mean's standard error. With documents it is cluster-robust (Liang and Zeger)."""
    mean = _counted_part(mean)
    units, values = Units.of(mean), mean.each()
    if units.count < 2:
        return None
    deviations = units.summed(values - values.mean())
    return float(np.sqrt((deviations**2).sum() * units.count / (units.count - 1)) / len(values))


def _wilson(measure: Measure) -> Ends:
    """Return Wilson's score interval, computed with an effective sample size.

    For N values with mean m and variance v, the size is N · (N·m(1 − m) + ¼) / (N·v + ¼). That is N
    for zeros and ones, and more for values between them, which vary less. With documents, N·v is
    the sum of their squared deviations, and the ¼ beside it counts once for each row of a document.
    """
    ceiling = measure.ceiling or 1
    values, units, size = measure.each() / ceiling, Units.of(measure), independent_size(measure)
    if not units.are_rows and round(size) < FEWEST_ROWS:
        return None, None
    count, mean = len(values), float(values.mean())
    spread = (units.summed(values - mean) ** 2).sum()
    if not units.are_rows:
        spread *= (expanded_z(size) / Z) ** 2
    n = count * (count * mean * (1 - mean) + _SPREAD_PRIOR)
    n /= spread + _SPREAD_PRIOR * count / size
    centre = (mean + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * max(mean * (1 - mean) / n + Z**2 / (4 * n**2), 0) ** 0.5 / (1 + Z**2 / n)
    low, high = min(max(centre - half, 0), mean), max(min(centre + half, 1), mean)
    return float(ceiling * low), float(ceiling * high)


def _custom_interval(measure: Measure, value: float, seed: int, draws: Floats | None) -> Ends:
    """Return the metric's own interval, which assumes one run and independent rows.

    With documents or training runs, it is widened by the same factor as the bootstrap interval.
    """
    runs = measure.all_runs
    ends = np.mean([run.interval.custom(run.stats) for run in runs if run.interval.custom], axis=0)
    low, high = min(float(ends[0]), value), max(float(ends[1]), value)
    if not measure.runs and Units.of(measure).are_rows:
        return low, high
    wide = _width(_resampled(measure, value, seed, draws))
    plain = _width(_resampled(replace(runs[0], clusters=None), runs[0].value() or 0, seed))
    if wide is None:
        return None, None
    factor = max(wide / plain, 1) if plain else 1
    return _clipped(value - factor * (value - low), value + factor * (high - value), 0, 100)


def _width(ends: Ends) -> float | None:
    low, high = ends
    return None if low is None or high is None else high - low
