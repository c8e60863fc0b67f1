"""A score with its 95% confidence interval. `docs/methods/statistics.md` has the formulas."""

import numpy as np

from nlpeval.analysis.uncertainty.resampling import (
    FEWEST_ROWS,
    RESAMPLES,
    Z,
    bootstrap,
    expanded_z,
    percentile_interval,
    run_spread,
)
from nlpeval.analysis.uncertainty.skew import stretch
from nlpeval.analysis.uncertainty.units import Units, independent_size
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.utils.arrays import Floats

Ends = tuple[float, float]
NO_WIDTH = 1e-9  # Anything less is a rounding error.
_SPREAD_PRIOR = 0.25  # The variance of a coin flip, so that a few equal values still get a width.


def score_of(measure: Measure, seed: int, draws: Floats | None = None) -> Score:
    """Return a measure's score with its confidence interval.

    `draws` are the scores on the bootstrap resamples, if they have been computed already.
    """
    if (value := measure.value()) is None:
        return Score(None, signature=measure.display.signature, reason=measure.display.reason)
    size, ends = independent_size(measure), _own_interval(measure)
    low = high = note = None
    # Wilson's interval allows for documents, but a custom one does not. Neither allows for runs.
    if not ends or measure.runs or not (Units.of(measure).are_rows or measure.interval.is_wilson):
        draws = bootstrap([measure], seed)[0] if draws is None else draws
        if not (note := why_no_interval(measure, size, draws)):
            ends = [*ends, *_resampled(measure, value, draws, size)]
    if not note and max(ends) - min(ends) < NO_WIDTH:
        note = "the score is the same on every resample"
    if not note:
        least, most = _range(measure)
        low, high = float(max(min(value, *ends), least)), float(min(max(value, *ends), most))
    return Score(
        value,
        low,
        high,
        signature=measure.display.signature,
        details=measure.display.details(measure.totals()),
        se=standard_error(measure) if measure.interval.is_wilson and not measure.runs else None,
        sd=run_spread(measure),
        lower_is_better=not measure.higher_is_better,
        interval_note=note or measure.display.scope,
    )


def why_no_interval(measure: Measure, size: float, draws: Floats) -> str | None:
    """Return why the bootstrap draws cannot give a confidence interval, or `None` if they can.

    `size` is the effective sample size.
    """
    if round(size) < FEWEST_ROWS:
        units = Units.of(measure)
        noun = "examples" if units.are_rows else "documents"
        if units.count < FEWEST_ROWS:
            return f"there are fewer than {FEWEST_ROWS} {noun}"
        return f"one or two of the {units.count:,} {noun} carry most of the weight"
    if np.isfinite(draws).sum() < RESAMPLES / 2:
        return "the score is undefined on most resamples"
    return None


def _own_interval(measure: Measure) -> list[float]:
    """Return the two ends of a confidence interval that does not need the bootstrap.

    This is Wilson's interval or one that the metric defines. The list is empty if neither applies.
    """
    if measure.interval.is_wilson:
        return list(_wilson(_counted_part(measure)) or ())
    if (custom := measure.interval.custom) and len(measure) >= FEWEST_ROWS:
        return list(np.mean([custom(run.stats) for run in measure.all_runs], axis=0))
    return []


def _counted_part(measure: Measure) -> Measure:
    counted = measure.counted()
    return measure if counted.all() else measure.take(counted)


def _range(measure: Measure) -> Ends:
    """Return the lowest and highest possible score, to which a confidence interval is clipped."""
    if measure.ceiling is not None:
        return 0, measure.ceiling
    least, most = measure.interval.limits
    is_never_negative = measure.scores_rows and measure.stats.min() >= 0
    return 0 if is_never_negative else least, most


def _resampled(measure: Measure, value: float, draws: Floats, size: float) -> Ends:
    """Return the bootstrap confidence interval, widened if the score is skewed or biased."""
    low, high = np.array(percentile_interval(value, draws, size), float)
    below, above = stretch(measure)
    centre = float(np.nanmedian(draws)) if measure.interval.is_biased else value
    half = (high - low) / 2
    low = min(low, centre - below * half) if below > 1 else low
    high = max(high, centre + above * half) if above > 1 else high
    return low, high + np.diff(measure.correction(), axis=0).sum()


def standard_error(mean: Measure) -> float | None:
    """Return a mean's standard error. With documents it is cluster-robust (Liang and Zeger)."""
    mean = _counted_part(mean)
    units, values = Units.of(mean), mean.each()
    if units.count < 2:
        return None
    deviations = units.summed(values - values.mean())
    return float(np.sqrt((deviations**2).sum() * units.count / (units.count - 1)) / len(values))


def _wilson(measure: Measure) -> Ends | None:
    """Return Wilson's score interval, computed with an effective sample size.

    For N values with mean m and variance v, the size is N · (N·m(1 − m) + ¼) / (N·v + ¼). That is N
    for zeros and ones, and more for values between them, which vary less. With documents, N·v is
    the sum of their squared deviations, and the last ¼ is multiplied by the rows per document.
    """
    ceiling = measure.ceiling or 1
    values, units, size = measure.each() / ceiling, Units.of(measure), independent_size(measure)
    if not units.are_rows and round(size) < FEWEST_ROWS:
        return None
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
