"""The search for weak slices: subsets of the rows on which a system scores worse than elsewhere.

`ConditionalTests` tests every candidate slice, and corrects for the number of tests.
`SliceSearch.weak_slices` returns everything that one round of these tests finds.
`SliceSearch.causes` returns a short list by forward selection: it chooses the most significant
slice and tests the others again, now comparing only rows that belong to the same chosen slices. A
slice that merely overlaps a chosen one then stops looking weak.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import NormalDist

import numpy as np

from nlpeval.analysis.slices.candidates import WIDE, Candidate, Candidates
from nlpeval.analysis.slices.weakness import WORTH_TESTING_Z, WeaknessTest
from nlpeval.analysis.uncertainty.influence import Influences, influences
from nlpeval.analysis.uncertainty.resampling import Z
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.core.measure import Measure
from nlpeval.core.view import WORD
from nlpeval.utils.arrays import Floats, Ints, ratio
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.wording import SIGNIFICANCE

_MAX_CAUSES = 7
_PAIRS_PER_ROUND = 40
_HALF_IS_WEAK = 0.01  # An uncorrected p-value, as the condition has passed the corrected test.
_MUCH_CLEARER = 1.5  # A pair needs this many times the evidence of one of its conditions.
_FAR_WEAKER = 0.5  # In standard deviations of the rows: Cohen's medium effect size.


@dataclass(frozen=True, eq=False)
class Target:
    """What the slice search tests: a system's score, or its lead over another system.

    Attributes:
        measure: The system's statistics on the searched rows. They must give each row a score.
        rival: Another system's statistics. If given, the search looks for slices where the first
            system is behind this one, and does significantly worse against it than elsewhere.
        is_strict: Whether the system must also be significantly behind the rival in the slice.
    """

    measure: Measure
    rival: Measure | None = None
    is_strict: bool = False

    def influences(self, strata: Ints) -> Influences:
        """Return each row's influence on the score or the lead, relative to its stratum."""
        own = influences(self.measure, strata)
        return own if self.rival is None else own - influences(self.rival, strata)

    @cached_property
    def _leads(self) -> Floats:
        """The system's lead over the other system on each row, in points."""
        assert self.rival is not None
        lead = self.measure.sign * ((self.measure.value() or 0) - (self.rival.value() or 0))
        return lead + self.influences(np.zeros(len(self.measure), int)).of_rows

    def z_limit(self, rows: Ints) -> float:
        """Return an upper limit on a slice's z-score when two systems are being compared.

        The limit stops a slice from being reported unless the system is behind the other system
        (`rival`) on these rows. With `is_strict`, the limit is McNemar's z-score for the two
        systems on these rows. Without `is_strict`, there is no limit as long as the system is
        behind. There is never a limit if there is no `rival`.
        """
        if self.rival is None:
            return math.inf
        leads = self._leads[rows].round(6)
        z = float(ratio(-leads.sum(), math.sqrt(leads @ leads), 0))
        return z if self.is_strict or z <= 0 else math.inf


@dataclass(frozen=True, eq=False, kw_only=True)
class SliceResult:
    """The result of testing one slice.

    Attributes:
        candidate: The slice.
        target: What it was tested on.
        shortfall: How far its average row falls below comparable rows.
        z: The shortfall in standard errors.
        uncorrected_p: The p-value before the correction for the search.
        p: The corrected p-value.
        evidence: Minus the log of a corrected p-value. It can rank slices whose `p` rounds to 0.
        is_background: Whether it holds most of the rows and is only slightly weaker than the rest.
    """

    candidate: Candidate
    target: Target
    shortfall: float
    z: float
    uncorrected_p: float
    p: float
    evidence: float
    is_background: bool

    @property
    def is_significant(self) -> bool:
        """Whether the slice scores significantly worse, after correcting for multiple testing."""
        return self.p < SIGNIFICANCE

    def interval(self, size: float) -> tuple[float, float]:
        """Return a 95% confidence interval for `size`, the points that this slice costs.

        A search tends to pick slices that look worse than they really are. So the lower end uses
        the same corrected significance level as the test, and is close to 0 for a slice that is
        barely significant.
        """
        quantile = NormalDist().inv_cdf
        z = min(self.z, -quantile(self.uncorrected_p)) if self.uncorrected_p else self.z
        threshold = -quantile(SIGNIFICANCE * self.candidate.alpha_share)
        return size * max(1 - threshold / z, 0), size * (1 + Z / z)


class SliceSearch:
    """A search among candidate slices for the ones on which a system scores badly.

    Each target is a score to test: the system's own, or its lead over another system. The
    significance level is divided equally among the targets.
    """

    def __init__(self, candidates: Candidates, targets: Sequence[Target]) -> None:
        self.candidates, self.targets = candidates, targets
        self.units = Units.of(targets[0].measure)

    def weak_slices(self) -> list[SliceResult]:
        """Return every slice that scores below comparable rows, the most significant first."""
        weak = (each for each in ConditionalTests(self).test_all() if each.z > 0)
        return sorted(weak, key=lambda each: (each.p, -each.evidence))

    def causes(self) -> list[SliceResult]:
        """Return a few slices that each score significantly worse, even allowing for the others."""
        chosen: list[SliceResult] = []
        while len(chosen) < _MAX_CAUSES and (best := self._next_cause(chosen)):
            chosen.append(best)
        # An early choice may only have stood in for later ones, so test each given the rest.
        while chosen:
            chosen = [self._retest(each, given=chosen) for each in chosen]
            if (weakest := max(chosen, key=lambda each: each.p)).is_significant:
                break
            chosen.remove(weakest)
        return chosen

    def weakest_feature(self) -> str | None:
        """Return the feature that has the weakest slice, whether or not that is significant."""
        tests = ConditionalTests(self)
        singles = (each for each in self.candidates.singles if WORD not in each.features)
        weakest = max(singles, key=lambda each: tests.test(each, self.targets[0]).z, default=None)
        return weakest.conditions[0].feature if weakest else None

    def _retest(self, tested: SliceResult, given: Sequence[SliceResult]) -> SliceResult:
        others = [each for each in given if each is not tested]
        return ConditionalTests(self, others).test(tested.candidate, tested.target)

    def _next_cause(self, chosen: Sequence[SliceResult]) -> SliceResult | None:
        tested = ConditionalTests(self, chosen).test_all(_PAIRS_PER_ROUND)
        passed = [
            each for each in tested if each.is_significant and not (chosen and each.is_background)
        ]
        best = max(passed, key=self._preference, default=None)
        if best is None or len(best.candidate.conditions) == 1:
            return best
        # One condition is preferred to two if it is nearly as clear, or also weak outside the pair.
        halves = (
            half
            for half in passed
            if set(half.candidate.conditions) < set(best.candidate.conditions)
            and (
                _MUCH_CLEARER * half.evidence > best.evidence
                or self._retest(half, given=[*chosen, best]).uncorrected_p < _HALF_IS_WEAK
            )
        )
        return max(halves, key=self._preference, default=best)

    def _preference(self, tested: SliceResult) -> tuple[bool, float]:
        """Return a sort key that prefers the slices with the strongest evidence.

        A slice that holds most of the rows and is only slightly worse than the rest ranks last.
        """
        return not tested.is_background, round(tested.evidence, 6)


class ConditionalTests:
    """Significance tests of slices that control for the slices already chosen (`given`).

    A row is compared only with rows that belong to the same chosen slices.
    """

    def __init__(self, search: SliceSearch, given: Sequence[SliceResult] = ()) -> None:
        self._search, self._candidates = search, search.candidates
        self._given = [each.candidate for each in given]
        self._tests: dict[tuple[Target, frozenset[str]], WeaknessTest] = {}

    def test_all(self, max_pairs: int | None = None) -> Iterator[SliceResult]:
        """Test every slice that has one condition, and the most promising slices with two.

        The slices with two conditions are first screened with a fast, approximate test.
        """
        singles = list(filter(self._is_new, self._candidates.singles))
        strata = self._candidates.strata_for_pairs(self._given)
        for target in self._search.targets:
            pairs = self._candidates.weak_pairs(target.influences(strata).of_rows)
            new_pairs = islice(filter(self._is_new, pairs), max_pairs)
            for candidate in cancellable([*singles, *new_pairs]):
                yield self.test(candidate, target)

    def _is_new(self, candidate: Candidate) -> bool:
        return not any(self._candidates.repeats_cause(candidate, each) for each in self._given)

    def test(self, candidate: Candidate, target: Target) -> SliceResult:
        """Test whether one slice does worse than comparable rows on the score in `target`."""
        from scipy.special import log_ndtr, ndtr

        key = target, self._candidates.peer_features(candidate)
        if key not in self._tests:
            strata = self._candidates.strata(candidate, self._given)
            self._tests[key] = WeaknessTest(target.influences(strata), strata, self._search.units)
        test, rows = self._tests[key], np.flatnonzero(candidate.mask)
        z, p, is_background = test.z_of_rows(rows), 1.0, False
        if z > WORTH_TESTING_Z:
            share = test.share(rows)
            is_background = share > WIDE and z < _FAR_WEAKER * math.sqrt(len(rows) * (1 - share))
            z, p = test.z_and_p(rows)
        z = min(z, target.z_limit(rows))
        p = max(p, float(ndtr(-z)))
        alpha_share = candidate.alpha_share / len(self._search.targets)
        return SliceResult(
            candidate=candidate,
            target=target,
            shortfall=test.shortfall(rows) / len(rows),
            z=z,
            uncorrected_p=p,
            p=min(p / alpha_share, 1),
            evidence=math.log(alpha_share) - float(log_ndtr(-z)),
            is_background=is_background,
        )
