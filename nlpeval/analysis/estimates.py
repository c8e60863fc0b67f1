"""Scores with intervals, and differences with p-values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from nlpeval.analysis.resampling import (
    FEWEST_ROWS,
    RESAMPLES,
    TRIALS,
    Z,
    bootstrap,
    chunks,
    holm,
    percentile_interval,
    resamples_for,
    share_as_extreme,
)
from nlpeval.core.arrays import Floats
from nlpeval.core.measure import Interval, Measure
from nlpeval.core.notices import InputError
from nlpeval.core.options import Integer, OneOf
from nlpeval.core.score import Score

TESTS = ("bootstrap", "randomisation")
SEED = Integer(name="seed", label="Seed", help="The seed of all that is random.", default=0)
TEST = OneOf(
    name="test",
    label="Paired test",
    help="How a system is tested against the baseline.",
    default="bootstrap",
    choices=lambda: TESTS,
)
_FEW_DIFFERENCES = 100  # With fewer, the bootstrap raises too many false alarms.
_FEWER_TRIALS = 2 * RESAMPLES  # For a permutation test that the user did not ask for by name.
_SPREAD_PRIOR = 0.25  # One coin flip's variance: a few alike values prove little.


@dataclass(frozen=True)
class Method:
    """How systems are compared."""

    seed: int = 0
    test: str = "bootstrap"
    baseline: int = 0

    def __post_init__(self) -> None:
        if self.test not in TESTS:
            raise InputError(f"There is no test “{self.test}”. Use {' or '.join(TESTS)}.")
        check_seed(self.seed)

    @property
    def described(self) -> str:
        """The paired test, as a paper would name it."""
        if self.test == "randomisation":
            return "a two-sided paired randomisation test"
        return (
            f"a two-sided paired bootstrap, or a randomisation test if under {_FEW_DIFFERENCES} "
            "examples differ"
        )


def check_seed(seed: int) -> None:
    """NumPy's generators take no negative seed."""
    if seed < 0:
        raise InputError("The seed is negative. Use 0 or more.")


@dataclass(frozen=True)
class Estimate:
    score: Score
    difference: Score | None = None  # From the baseline.


def estimate(measures: Sequence[Measure], method: Method) -> list[Estimate]:
    """Each system's score on the same rows, and its paired difference from the baseline."""
    if len(measures) == 1 or not len(measures[0]):
        return [Estimate(score_of(measure, method.seed)) for measure in measures]
    draws = bootstrap(measures, method.seed)
    base, estimates = method.baseline, []
    for number, measure in enumerate(measures):
        score = score_of(measure, method.seed, draws[number])
        if number == base:
            estimates.append(Estimate(score))
        else:
            gap = paired(measures[base], measure, draws[number] - draws[base], method)
            estimates.append(Estimate(replace(score, p=gap.p, p_is_bound=gap.p_is_bound), gap))
    return estimates


def score_of(measure: Measure, seed: int, draws: Floats | None = None) -> Score:
    if (value := measure.value()) is None:
        return Score(None, signature=measure.signature, reason=measure.reason)
    low: float | None
    high: float | None
    if measure.interval is Interval.WILSON:
        low, high = _wilson(measure)
    elif measure.own_interval and len(measure) >= FEWEST_ROWS:
        low, high = measure.own_interval(measure.stats)
        low, high = min(low, value), max(high, value)
    else:
        draws = bootstrap([measure], seed)[0] if draws is None else draws
        low, high = percentile_interval(value, draws, len(measure))
    details = measure.details(measure.totals())
    return Score(value, low, high, signature=measure.signature, details=details)


def _wilson(measure: Measure) -> tuple[float, float]:
    """Wilson's score interval, with an effective sample size.

    For N values with mean m and variance v, n = N · (N·m(1 − m) + ¼) / (N·v + ¼). That is N for
    zeros and ones, and more for values between them, which vary less.
    """
    ceiling = measure.ceiling or 1
    values = measure.each()[measure.counted()] / ceiling
    count, mean = len(values), float(values.mean())
    n = count * (count * mean * (1 - mean) + _SPREAD_PRIOR) / (count * values.var() + _SPREAD_PRIOR)
    centre = (mean + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * max(mean * (1 - mean) / n + Z**2 / (4 * n**2), 0) ** 0.5 / (1 + Z**2 / n)
    low, high = min(max(centre - half, 0), mean), max(min(centre + half, 1), mean)
    return float(ceiling * low), float(ceiling * high)


def paired(base: Measure, other: Measure, draws: Floats, method: Method) -> Score:
    """`other` less `base`, given that difference on each resample."""
    before, after = base.value(), other.value()
    if before is None or after is None:
        return Score(None, reason=base.reason)
    gap = after - before
    differing = (base.stats != other.stats).any(axis=1).sum()
    if method.test == "randomisation" or differing < _FEW_DIFFERENCES:
        trials = TRIALS if method.test == "randomisation" else _FEWER_TRIALS
        null = _swapped(base, other, method.seed, max(trials, len(draws)))
    else:
        null = draws - gap
    low, high = percentile_interval(gap, draws, len(base))
    return tested(Score(gap, low, high), null=null)


def _swapped(base: Measure, other: Measure, seed: int, trials: int) -> Floats:
    """The difference when each row's two outputs trade places at random."""
    random, gaps = np.random.default_rng(seed), []
    if base.is_sum:  # Only the rows that differ can move a sum.
        change = (other.stats - base.stats)[(other.stats != base.stats).any(axis=1)]
        before, after = base.totals(), other.totals()
        for size in chunks(trials, len(change)):
            moved = random.integers(2, size=(size, len(change)), dtype=bool) @ change
            gaps.append(base.finish(after - moved) - base.finish(before + moved))
    else:
        both = replace(base, stats=np.vstack([base.stats, other.stats]))
        for size in chunks(trials, len(both)):
            flips = (random.random((size, len(base))) < 0.5).astype(float)
            weights = np.hstack([flips, 1 - flips])
            gaps.append(both.weigh(weights) - both.weigh(1 - weights))
    return np.concatenate(gaps)


def unpaired(base: Measure, other: Measure, seed: int) -> Score:
    """`other` less `base` on different rows, tested by dealing the rows out afresh."""
    before, after = base.value(), other.value()
    if before is None or after is None:
        return Score(None, reason=base.reason)
    gap = after - before
    draws = bootstrap([other], seed)[0] - bootstrap([base], seed + 1)[0]
    both = replace(base, stats=np.vstack([base.stats, other.stats]))
    random = np.random.default_rng(seed)
    sides = np.repeat([0.0, 1.0], [len(base), len(other)])
    null = []
    for size in chunks(_FEWER_TRIALS, len(both)):
        weights = random.permuted(np.tile(sides, (size, 1)), axis=1)
        null.append(both.weigh(weights) - both.weigh(1 - weights))
    low, high = percentile_interval(gap, draws, min(len(base), len(other)))
    return tested(Score(gap, low, high), null=np.concatenate(null))


def tested(gap: Score, *, null: Floats) -> Score:
    """A difference with its p-value, from draws of what chance alone would give."""
    p, draws = share_as_extreme(null, gap.value or 0), int(np.isfinite(null).sum())
    return replace(gap, p=p, p_is_bound=draws > 0 and p == 1 / (1 + draws))


def corrected(gaps: Sequence[Score]) -> list[Score]:
    """The gaps, with p-values corrected for their number."""
    p_values = iter(holm([gap.p for gap in gaps if gap.p is not None]))
    gaps = [gap if gap.p is None else replace(gap, p=next(p_values)) for gap in gaps]
    # Holm's method raises a p-value to the one before it, which may be only a bound.
    bounds = {gap.p for gap in gaps if gap.p_is_bound}
    return [replace(gap, p_is_bound=gap.p in bounds) for gap in gaps]


def all_pairs(measures: Sequence[Measure], method: Method) -> dict[tuple[int, int], Score]:
    """The second's score less the first's for each pair of systems, corrected for their number."""
    pairs = list(combinations(range(len(measures)), 2))
    draws = bootstrap(measures, method.seed, resamples_for(len(pairs)))
    gaps = [
        paired(measures[first], measures[second], draws[second] - draws[first], method)
        for first, second in pairs
    ]
    return dict(zip(pairs, corrected(gaps), strict=True))
