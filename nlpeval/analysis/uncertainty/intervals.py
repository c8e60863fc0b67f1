"""One score with its 95% interval; `docs/statistics.md` has the formulas."""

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
_SPREAD_PRIOR = 0.25  # One coin flip's variance: a few alike values prove little.


def score_of(measure: Measure, seed: int, draws: Floats | None = None) -> Score:
    """`draws` are its scores on the bootstrap's resamples, if those were made already."""
    if (value := measure.value()) is None:
        return Score(None, signature=measure.display.signature, reason=measure.display.reason)
    is_plain_mean = measure.interval.is_wilson and not measure.runs
    if is_plain_mean:
        low, high = _wilson(_counted_part(measure))
    elif measure.interval.custom and len(measure) >= FEWEST_ROWS:
        low, high = _own_interval(measure, value, seed, draws)
    else:
        low, high = _resampled(measure, value, seed, draws)
    return Score(
        value,
        *_within(low, high, *_range(measure)),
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
    """What the score can be, where that is known. The noise of runs may lead outside it."""
    if measure.ceiling is not None:
        return 0, measure.ceiling
    if measure.runs and measure.if_right:
        best = float(measure.finish(measure.if_right(measure.totals())))
        return -best, best
    is_never_negative = measure.runs and measure.scores_rows and np.nanmin(measure.each()) >= 0
    return 0 if is_never_negative else -np.inf, np.inf


def _within(low: float | None, high: float | None, least: float, most: float) -> Ends:
    if low is None or high is None:
        return low, high
    return float(max(low, least)), float(min(high, most))


def _resampled(measure: Measure, value: float, seed: int, draws: Floats | None = None) -> Ends:
    draws = bootstrap([measure], seed)[0] if draws is None else draws
    return percentile_interval(value, draws, independent_size(measure))


def standard_error(mean: Measure) -> float | None:
    """Of a mean. With documents it is Liang and Zeger's cluster-robust one."""
    mean = _counted_part(mean)
    units, values = Units.of(mean), mean.each()
    if units.count < 2:
        return None
    deviations = units.summed(values - values.mean())
    return float(np.sqrt((deviations**2).sum() * units.count / (units.count - 1)) / len(values))


def _wilson(measure: Measure) -> Ends:
    """Wilson's score interval, with an effective sample size.

    For N values with mean m and variance v, n = N · (N·m(1 − m) + ¼) / (N·v + ¼). That is N for
    zeros and ones, and more for values between them, which vary less. With documents, N·v is the
    sum of their squared deviations, and the ¼ beside it counts once for each row of a document.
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


def _own_interval(measure: Measure, value: float, seed: int, draws: Floats | None) -> Ends:
    """It is for one run on independent rows, so it is widened by as much as the bootstrap's is."""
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
    return _within(value - factor * (value - low), value + factor * (high - value), 0, 100)


def _width(ends: Ends) -> float | None:
    low, high = ends
    return None if low is None or high is None else high - low
