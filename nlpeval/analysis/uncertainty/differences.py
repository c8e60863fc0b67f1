"""Differences between scores, with confidence intervals and p-values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import NormalDist

import numpy as np

from nlpeval.analysis.averages import narrowed
from nlpeval.analysis.uncertainty.intervals import score_of, why_no_interval
from nlpeval.analysis.uncertainty.margins import (
    FEW_DIFFERENCES,
    DrawnMargin,
    agreeing,
    bootstrap_test,
    newcombe,
    over_units,
    with_margin,
)
from nlpeval.analysis.uncertainty.resampler import Resampler, chunks
from nlpeval.analysis.uncertainty.resampling import (
    RESAMPLES,
    TRIALS,
    Z,
    bootstrap,
    holm,
    resamples_for,
    run_noise,
)
from nlpeval.analysis.uncertainty.units import Units, independent_size
from nlpeval.core.measure import Measure, shared_rows
from nlpeval.core.notices import InputError
from nlpeval.core.options import Integer, OneOf
from nlpeval.core.score import Score
from nlpeval.utils.arrays import Floats
from nlpeval.utils.row_statistics import filled_rows, stacked
from nlpeval.utils.wording import SIGNIFICANCE

TESTS = ("bootstrap", "randomisation")
SEED = Integer(name="seed", label="Seed", help="The seed for random numbers.", default=0)
TEST = OneOf(
    name="test",
    label="Paired test",
    help="The significance test that compares each system with the baseline.",
    default="bootstrap",
    choices=lambda: TESTS,
)
_FEWER_TRIALS = 2 * RESAMPLES  # For a randomisation test that the user did not ask for.
_POWER = 0.8


@dataclass(frozen=True)
class Method:
    """The settings for comparing systems.

    Attributes:
        seed: The seed for random numbers.
        test: The paired test, one of `TESTS`.
        baseline: The index of the system that the others are compared with.
        is_tested: Whether to test at all. A test is invalid on rows selected by their scores.
    """

    seed: int = 0
    test: str = "bootstrap"
    baseline: int = 0
    is_tested: bool = True

    def __post_init__(self) -> None:
        if self.test not in TESTS:
            raise InputError(f"There is no test “{self.test}”. Use {' or '.join(TESTS)}.")
        check_seed(self.seed)

    @property
    def described(self) -> str:
        """The name of the paired test, as a paper would give it."""
        if self.test == "randomisation":
            return "a two-sided paired randomisation test"
        return (
            "a two-sided paired bootstrap, or a randomisation test if fewer than "
            f"{FEW_DIFFERENCES} "
            "examples differ"
        )


def check_seed(seed: int) -> None:
    """Raise an `InputError` for a negative seed, which NumPy does not accept."""
    if seed < 0:
        raise InputError("The seed is negative. Use 0 or more.")


@dataclass(frozen=True)
class Estimate:
    """A system's score and, unless it is the baseline, its difference from the baseline."""

    score: Score
    difference: Score | None = None


def estimate(measures: Sequence[Measure], method: Method) -> list[Estimate]:
    """Return each system's score on the same rows, and its paired difference from the baseline."""
    measures = narrowed(measures)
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


def paired(base: Measure, other: Measure, draws: Floats, method: Method) -> Score:
    """Return `other`'s score minus `base`'s, with a paired significance test.

    `draws` holds the same difference on each bootstrap resample. If either system is missing rows,
    the difference is computed on the rows that both have.
    """
    if not (shared := shared_rows([base, other])).all():
        if not shared.any():
            return Score(None, reason="the two systems have no scored example in common")
        base, other = narrowed([base.take(shared), other.take(shared)])
        draws = np.diff(bootstrap([base, other], method.seed, len(draws)), axis=0)[0]
    before, after = base.value(), other.value()
    if before is None or after is None:
        return Score(None, reason=base.display.reason)
    gap = after - before
    if not method.is_tested:
        return Score(gap)
    trials = max(TRIALS if method.test == "randomisation" else _FEWER_TRIALS, len(draws))
    differing = Units.of(base).effective_count(filled_rows(other.stats - base.stats))
    if not differing and not (base.runs or other.runs):
        return Score(gap, p=1.0, interval_note="no example differs")
    tested = bootstrap_test(base, other, gap, draws, method.seed)
    if base.runs or other.runs:  # Swapping outputs would ignore the variation between runs.
        return tested
    if method.test == "bootstrap" and differing >= FEW_DIFFERENCES and tested.low is not None:
        return tested
    return _with_exact_test(tested, _gaps_after_swaps(base, other, method.seed, trials))


def _with_exact_test(gap: Score, null: Floats) -> Score:
    """Return the difference with the p-value of a randomisation test, given its `null` draws.

    The existing p-value is kept if the randomisation test is significant but the confidence
    interval includes 0. The randomisation test can be significant even for equal true scores, for
    example when only one system has outliers.
    """
    exact = with_p_value(gap, null=null)
    if gap.low is not None and (exact.p or 1) < SIGNIFICANCE <= (gap.p or 0):
        return gap
    return agreeing(exact)


def _noise_of_runs(base: Measure, other: Measure, seed: int, count: int) -> Floats:
    return run_noise(other, seed, count) - run_noise(base, seed, count)


def _gaps_after_swaps(base: Measure, other: Measure, seed: int, trials: int) -> Floats:
    """Return the differences when the two outputs of each row or document are swapped at random."""
    units, gaps = Units.of(base), []
    if base.is_sum:  # Swapping changes a sum only in the units that differ.
        change = units.summed(other.stats - base.stats)
        change = change[filled_rows(change)]
        resampler = Resampler.of([change])
        before, after, change = base.totals(), other.totals(), resampler.for_columns(change)
        for flips in resampler.coin_flips(seed, trials):
            moved = flips @ change
            gaps.append(base.finish(after - moved) - base.finish(before + moved))
    else:
        both, random = _stacked(base, other), np.random.default_rng(seed)
        for size in chunks(trials, len(both)):
            flips = units.for_rows((random.random((size, units.count)) < 0.5).astype(float))
            weights = np.hstack([flips, 1 - flips])
            gaps.append(both.weigh(weights) - both.weigh(1 - weights))
    return np.concatenate(gaps)


def _stacked(first: Measure, second: Measure) -> Measure:
    """Return one measure with the rows of both, treated as independent rows of a single run."""
    return replace(first, stats=stacked(first.stats, second.stats), clusters=None, runs=())


def unpaired(base: Measure, other: Measure, seed: int) -> Score:
    """Return `other` minus `base` for two different sets of rows, with a permutation test."""
    before, after = base.value(), other.value()
    if before is None or after is None:
        return Score(None, reason=base.display.reason)
    gap = after - before
    if base.clusters is not None and other.clusters is not None:
        return _unpaired_in_documents(base, other, gap, seed)
    both = _stacked(base, other)
    resampler = Resampler.of([both.stats]) if both.is_sum else Resampler(len(both))
    both = replace(both, stats=resampler.for_columns(both.stats))
    splits = resampler.splits(len(other), seed, _FEWER_TRIALS)
    null = [both.weigh(taken) - both.weigh(rest) for taken, rest in splits]
    noise = _noise_of_runs(base, other, seed, _FEWER_TRIALS)
    tested = newcombe(score_of(base, seed + 1), score_of(other, seed), gap)
    return _with_exact_test(tested, np.concatenate(null) + noise)


def _unpaired_in_documents(base: Measure, other: Measure, gap: float, seed: int) -> Score:
    """Test the gap between two groups of rows with a bootstrap t-test over whole documents.

    A permutation test would not work, because one document can have rows in both groups.
    """
    both = replace(_stacked(base, other), clusters=np.r_[base.clusters, other.clusters])
    units, sides = Units.of(both), np.repeat([0.0, 1.0], [len(base), len(other)])
    weightings = map(units.for_rows, Resampler(units.count).resamples(seed, RESAMPLES))
    draws = np.concatenate(
        [both.weigh(w * sides) - both.weigh(w * (1 - sides)) for w in weightings]
    )
    draws += _noise_of_runs(base, other, seed, len(draws))
    smaller = min(base, other, key=independent_size)
    if note := why_no_interval(smaller, size := independent_size(smaller), draws):
        return Score(gap, interval_note=note)
    return with_margin(gap, over_units(draws, size), None, (gap, gap))


def detectable_errors(tests: int) -> float:
    """Return the smallest gap, in standard errors, that a test detects with 80% power.

    The significance level is corrected for this number of `tests`.
    """
    normal = NormalDist()
    return normal.inv_cdf(1 - SIGNIFICANCE / 2 / tests) + normal.inv_cdf(_POWER)


def detectable(gap: Score, tests: int = 1) -> float | None:
    """Return the smallest true gap that the test detects with 80% power, given its interval."""
    width = 0.0 if gap.low is None or gap.high is None else gap.high - gap.low
    return detectable_errors(tests) * width / (2 * Z) if width else None


def with_p_value(gap: Score, *, null: Floats) -> Score:
    """Add a two-sided p-value to a difference, from draws under the null hypothesis."""
    p, is_bound = DrawnMargin(abs(null[np.isfinite(null)])).test(abs(gap.value or 0))
    return replace(gap, p=p, p_is_bound=is_bound)


def corrected(gaps: Sequence[Score]) -> list[Score]:
    """Return the gaps with their p-values corrected for multiple testing by Holm's method."""
    p_values = iter(holm([gap.p for gap in gaps if gap.p is not None]))
    gaps = [gap if gap.p is None else replace(gap, p=next(p_values)) for gap in gaps]
    # Holm's method can raise a p-value to the previous one, which may be only an upper bound.
    bounds = {gap.p for gap in gaps if gap.p_is_bound}
    return [replace(gap, p_is_bound=gap.p in bounds) for gap in gaps]


def all_pairs(measures: Sequence[Measure], method: Method) -> dict[tuple[int, int], Score]:
    """Return the second score minus the first for each pair of systems, with corrected p-values."""
    measures = narrowed(measures)
    pairs = list(combinations(range(len(measures)), 2))
    draws = bootstrap(measures, method.seed, resamples_for(len(pairs)))
    gaps = [
        paired(measures[first], measures[second], draws[second] - draws[first], method)
        for first, second in pairs
    ]
    return dict(zip(pairs, corrected(gaps), strict=True))
