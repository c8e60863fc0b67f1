"""How far a difference between two scores may be from the true one.

A margin gives both the confidence interval and the p-value, so the two always agree.
"""

from dataclasses import dataclass

import numpy as np

from nlpeval.analysis.uncertainty.resampling import bootstrap, run_spread, student_t
from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.wording import SIGNIFICANCE


@dataclass(frozen=True, eq=False)
class DrawnMargin:
    """A margin from the bootstrap's own distribution, given the absolute error of each draw."""

    errors: Floats

    def half_width(self) -> float:
        """Return half the width of the 95% confidence interval."""
        return float(np.quantile(self.errors, 1 - SIGNIFICANCE))

    def test(self, distance: float) -> tuple[float, bool]:
        """Return the two-sided p-value of an error this large, and whether it is only a bound."""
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
        """Return the two-sided p-value of an error this large, and that it is not a bound."""
        from scipy.special import stdtr

        t = ratio(distance, np.sqrt(self.variance), np.inf if distance else 0)
        return float(2 * stdtr(self.freedom, -t)), False


def over_units(draws: Floats, size: float) -> StudentMargin:
    """Return the margin from the variance of bootstrap draws of `size` rows or documents."""
    return StudentMargin(float(np.nanvar(draws)) * size / (size - 1), size - 1)


def with_two_more(margin: StudentMargin, differing: float, mean_square: float = 0) -> StudentMargin:
    """Add the variance of two more rows that differ, as many as there are `differing` ones.

    For accuracy, this is Bonett and Price's (2012) adjustment. `mean_square` is the part of the
    rows' squared differences that the variance leaves out, because all rows share it.
    """
    added = 2 * float(ratio(margin.variance + mean_square, differing, 0))
    return StudentMargin(margin.variance + added, margin.freedom)


def draws_by_run(base: Measure, other: Measure, seed: int) -> list[Floats]:
    """Return each system's scores on the same resamples, as runs × resamples."""
    draws = np.array(bootstrap([*base.all_runs, *other.all_runs], seed))
    return np.split(draws, [len(base.all_runs)])


def with_runs(margin: StudentMargin, systems: list[Measure], draws: list[Floats]) -> StudentMargin:
    """Add the variation between training runs to a margin over rows, as in Clark's quasi-F test.

    Runs also differ by luck on single rows. The margin has that variance already, so it is not
    added again. A single run is taken to vary as much as the other system's runs do.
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
