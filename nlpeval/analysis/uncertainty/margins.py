"""How far a difference between two scores may be from the true one.

A margin gives both the confidence interval and the p-value, so the two always agree.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from nlpeval.analysis.uncertainty.intervals import NO_WIDTH, why_no_interval
from nlpeval.analysis.uncertainty.resampling import Z, bootstrap, run_spread, student_t
from nlpeval.analysis.uncertainty.skew import stretch
from nlpeval.analysis.uncertainty.units import Units, independent_size
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.row_statistics import filled_rows
from nlpeval.utils.wording import SIGNIFICANCE

FEW_DIFFERENCES = 100  # If fewer rows differ, the plain bootstrap gives too many false alarms.


@dataclass(frozen=True, eq=False)
class DrawnMargin:
    """A margin of error from bootstrap draws, given each draw's distance from the estimate."""

    errors: Floats

    def half_width(self) -> float:
        """Return half the width of the 95% confidence interval."""
        return float(np.quantile(self.errors, 1 - SIGNIFICANCE))

    def test(self, distance: float) -> tuple[float, bool]:
        """Return the two-sided p-value of a difference, and whether it is only an upper bound."""
        extreme = int((self.errors >= distance - 1e-12).sum())
        return (1 + extreme) / (1 + len(self.errors)), len(self.errors) > 0 and not extreme


@dataclass(frozen=True)
class StudentMargin:
    """A margin from Student's t distribution, given a variance and its degrees of freedom."""

    variance: float
    freedom: float

    def half_width(self) -> float:
        """Return half the width of the 95% confidence interval."""
        return student_t(self.freedom) * float(np.sqrt(self.variance))

    def test(self, distance: float) -> tuple[float, bool]:
        """Return the two-sided p-value of a difference, and `False`: it is not an upper bound."""
        from scipy.special import stdtr

        t = ratio(distance, np.sqrt(self.variance), np.inf if distance else 0)
        return float(2 * stdtr(self.freedom, -t)), False


def bootstrap_test(base: Measure, other: Measure, gap: float, draws: Floats, seed: int) -> Score:
    """Add a bootstrap confidence interval and p-value to `gap`, the difference of two scores.

    `gap` is `other`'s score minus `base`'s, and `draws` holds that difference on each resample. If
    a system has several training runs, the draws are instead computed separately for each run.
    """
    by_run = _draws_by_run(base, other, seed) if base.runs or other.runs else []
    draws = by_run[1].mean(axis=0) - by_run[0].mean(axis=0) if by_run else draws
    size, differing = independent_size(base), _differing(base, other)
    why_none = why_no_interval(base, size, draws)
    if not len(draws := draws[np.isfinite(draws)]):
        return Score(gap, interval_note=why_none)
    centre = float(draws.mean()) if base.interval.is_biased else gap
    margin: DrawnMargin | StudentMargin = DrawnMargin(abs(draws - centre))
    if by_run or min(size, differing) < FEW_DIFFERENCES:
        margin = _with_two_more(over_units(draws, max(size, 2)), base, gap, differing)
        margin = _with_runs(margin, [base, other], by_run) if by_run else margin
    below, above = _unknown_bias(base, other)
    found = with_margin(
        gap, margin, why_none, (centre - below, centre + above), stretch(other, base)
    )
    if found.low is None or found.high is None:
        return found
    most = base.ceiling or base.interval.limits[1] - base.interval.limits[0]
    low, high = max(found.low, -most), min(found.high, most)
    return replace(found, low=low, high=high, interval_note=base.display.scope)


def _differing(base: Measure, other: Measure) -> float:
    """Return the effective number of rows or documents in which two systems differ.

    In a mean over test sets, the rows of a large set have less weight, and so count for less.
    """
    differs = filled_rows(other.stats - base.stats)
    weights = base.row_weights()[differs]
    return min(Units.of(base).effective_count(differs), float(weights @ weights))


def _unknown_bias(base: Measure, other: Measure) -> list[float]:
    """Return the largest bias that may remain in each of the two scores after correction.

    Parts of the score with the same correction in both systems are skipped, as their bias cancels.
    """
    corrections = base.correction(), other.correction()
    differs = (corrections[0] != corrections[1]).any(axis=0)
    return [float((most - least) @ differs) for least, most in corrections]


def with_margin(
    gap: float,
    margin: DrawnMargin | StudentMargin,
    why_none: str | None,
    centres: tuple[float, float],
    factors: tuple[float, float] = (1, 1),
) -> Score:
    """Return a difference with a confidence interval and a p-value, both from `margin`.

    Args:
        gap: The observed difference.
        margin: Its margin of error.
        why_none: The reason to give no interval, if there is one.
        centres: The least and the most that the difference may be after correcting its bias.
        factors: What the margin is multiplied by at the interval's lower and upper end.
    """
    distance = centres[0] / factors[0] if gap > 0 else -centres[1] / factors[1]
    p, is_bound = margin.test(max(distance, 0) if gap else 0)
    if why_none or (half := margin.half_width()) < NO_WIDTH:
        note = why_none or "the difference is the same on every resample"
        return Score(gap, p=p, p_is_bound=is_bound, interval_note=note)
    low, high = centres[0] - factors[0] * half, centres[1] + factors[1] * half
    return agreeing(Score(gap, float(min(low, gap)), float(max(high, gap)), p, p_is_bound=is_bound))


def agreeing(gap: Score) -> Score:
    """Extend the interval to 0 if the difference is not significant."""
    if gap.low is None or gap.high is None or (gap.p or 0) < SIGNIFICANCE:
        return gap
    return replace(gap, low=min(gap.low, 0.0), high=max(gap.high, 0.0))


def newcombe(base: Score, other: Score, gap: float) -> Score:
    """Return the gap between two independent scores, with Newcombe's confidence interval."""
    ends = np.array([[score.low, score.value, score.high] for score in (base, other)], float)
    if np.isnan(ends).any():
        return Score(gap, interval_note=(base if base.low is None else other).interval_note)
    reaches = np.hypot(np.diff(ends[0])[::-1], np.diff(ends[1])).tolist()  # Below, and above.
    z = Z * float(ratio(abs(gap), reaches[gap < 0], np.inf if gap else 0))
    p = 2 * NormalDist().cdf(-z)
    return Score(gap, gap - reaches[0], gap + reaches[1], p, interval_note=base.interval_note)


def over_units(draws: Floats, size: float) -> StudentMargin:
    """Return a Student's t margin of error, computed from the variance of bootstrap draws.

    `size` is the number of rows or documents that were resampled.
    """
    return StudentMargin(float(np.nanvar(draws)) * size / (size - 1), size - 1)


def _with_two_more(
    margin: StudentMargin, base: Measure, gap: float, differing: float
) -> StudentMargin:
    """Widen a margin of error as if the systems differed in two more rows, one won by each.

    `differing` is the number of rows in which they do differ. For accuracy, this is Bonett and
    Price's (2012) adjustment. For a skewed score, the degrees of freedom are also limited to about
    that number of rows.
    """
    if not differing:
        return margin
    # A bounded score can fall by as much as it rose, even if it rose equally in every row.
    squares = margin.variance + (gap**2 / (margin.freedom + 1) if base.ceiling else 0)
    freedom = min(margin.freedom, differing + 1) if base.interval.is_skewed else margin.freedom
    return StudentMargin(margin.variance + 2 * squares / differing, freedom)


def _draws_by_run(base: Measure, other: Measure, seed: int) -> list[Floats]:
    """Return each system's scores on the same resamples, as runs × resamples."""
    draws = np.array(bootstrap([*base.all_runs, *other.all_runs], seed))
    return np.split(draws, [len(base.all_runs)])


def _with_runs(margin: StudentMargin, systems: list[Measure], draws: list[Floats]) -> StudentMargin:
    """Widen a margin of error by the variation between training runs (Clark's quasi-F test).

    Part of that variation is random noise on individual rows. The margin already includes this
    noise, so it is not added again. A system with only one run is assumed to vary as much as the
    other system's runs do.
    """
    groups = [(each, own) for each, own in zip(systems, draws, strict=True) if each.runs]
    runs = np.array([len(group.runs) for group, _ in groups])
    shares = 1 / runs + (len(groups) == 1)
    between = shares * np.array([run_spread(group) or 0 for group, _ in groups]) ** 2
    luck = [np.nanvar(own - own.mean(axis=0), axis=1).sum() for _, own in groups] / (runs - 1)
    of_runs = max(between.sum(), shares @ luck)
    variance = float(margin.variance + of_runs - shares @ luck)
    if len(groups) == 1:  # Satterthwaite's formula is too lenient with so few runs.
        return StudentMargin(variance, min(margin.freedom, runs[0] - 1))
    noise = (between**2 / (runs - 1)).sum() + margin.variance**2 / margin.freedom
    return StudentMargin(variance, float(ratio(variance**2, noise, 1)))
