"""Forward selection: slices are chosen one at a time, each only if it is weak given the others.

The slices chosen so far cut the rows into strata, and a candidate is compared only with rows of
its own strata. So no second view of a cause is found again, however the causes combine.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from nlpeval.analysis.slices.candidates import WIDE, Candidate, Candidates, crossed_groups
from nlpeval.analysis.slices.conditions import MIN_ROWS
from nlpeval.analysis.slices.weakness import WeaknessTest
from nlpeval.analysis.uncertainty.influence import Influences, z_scores
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.utils.arrays import Ints, Mask
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.wording import SIGNIFICANCE

MOST_CAUSES = 7
_HALF_IS_WEAK = 0.01  # An uncorrected p, since the half has passed the corrected test already.
_MUCH_CLEARER = 1.5  # How many times a half's evidence a pair must have.
_FAR_WEAKER = 0.5  # In standard deviations of the rows: Cohen's medium effect.
_PAIRS_TESTED = 40  # In a round: those that look weakest on a quick test.
_WORTH_TESTING_Z = 2.0  # No allowance is so large that a less weak slice could pass.


@dataclass(frozen=True, kw_only=True)
class Question:
    """What a slice can be weak in."""

    influences: Callable[[Ints], Influences]  # From strata to those within them.
    holds: Callable[[Ints], bool] = lambda _: True  # Anything more that a slice's rows must meet.


@dataclass(frozen=True, kw_only=True)
class Chosen:
    candidate: Candidate
    question: Question
    is_background: bool  # It holds most of the rows, and is only a little weaker than the rest.
    plain_p: float
    p: float  # Corrected for the search.
    evidence: float  # Minus the logarithm of such a p, which still ranks where p is 0.

    @property
    def is_significant(self) -> bool:
        return self.p < SIGNIFICANCE


def members(candidate: Candidate, size: int) -> Mask:
    return np.bincount(candidate.rows, minlength=size) > 0


def strata_of(candidates: Iterable[Candidate], size: int) -> Ints:
    """Rows share a stratum if they are in the same ones of these slices."""
    return crossed_groups([members(each, size).astype(int) for each in candidates], size)


class CauseSearch:
    """The questions share the allowance for false findings."""

    def __init__(self, candidates: Candidates, questions: Sequence[Question], units: Units) -> None:
        self.candidates, self.questions, self.units = candidates, questions, units

    def causes(self) -> list[Chosen]:
        """In the order of their choice. The search ends at the first round that finds none."""
        chosen: list[Chosen] = []
        while len(chosen) < MOST_CAUSES and (best := self._next(chosen)):
            chosen.append(best)
        return self._pruned(chosen)

    def weakest_feature(self) -> str | None:
        """The one with the weakest slice, even if that may be chance."""
        given, singles = (
            _Given(self, []),
            filter(self.candidates.is_feature, self.candidates.singles),
        )
        best = max(singles, key=lambda each: given.z(each, self.questions[0]), default=None)
        return best.conditions[0].feature if best else None

    def _next(self, chosen: list[Chosen]) -> Chosen | None:
        given = _Given(self, chosen)
        passing = [
            tested
            for question in self.questions
            for candidate in cancellable([*self.candidates.singles, *given.likely_pairs(question)])
            if (tested := given.tested(candidate, question)).is_significant
            and given.is_new(candidate)
            and not (chosen and tested.is_background)
        ]
        best = max(passing, key=self._preference, default=None)
        if best and len(best.candidate.conditions) > 1:
            return self._weak_half(best, chosen, passing) or best
        return best

    def _preference(self, chosen: Chosen) -> tuple[bool, float, int]:
        """Function words and backgrounds come last. A tie goes to the earlier question."""
        is_telling = not chosen.is_background and not self.candidates.is_function_word(
            chosen.candidate
        )
        return is_telling, round(chosen.evidence, 6), -self.questions.index(chosen.question)

    def _weak_half(
        self, pair: Chosen, chosen: list[Chosen], passing: list[Chosen]
    ) -> Chosen | None:
        """One condition is preferred to two if it is nearly as clear, or weak outside the pair."""
        given, halves = _Given(self, [*chosen, pair]), self.candidates.halves(pair.candidate)
        weak = (
            half
            for half in passing
            if half.candidate in halves
            and (
                _MUCH_CLEARER * half.evidence > pair.evidence
                or given.tested(half.candidate, half.question).plain_p < _HALF_IS_WEAK
            )
        )
        return max(weak, key=self._preference, default=None)

    def _pruned(self, chosen: list[Chosen]) -> list[Chosen]:
        """An early choice may have stood in for later ones, so each is tested given the rest."""
        while chosen:
            again = [
                _Given(self, [other for other in chosen if other is not each]).tested(
                    each.candidate, each.question
                )
                for each in chosen
            ]
            if (weakest := max(again, key=lambda each: each.p)).is_significant:
                return again
            chosen = [each for each in again if each is not weakest]
        return []


class _Given:
    """The tests of one round."""

    def __init__(self, search: CauseSearch, chosen: Sequence[Chosen]) -> None:
        self._search, self._candidates = search, search.candidates
        self._chosen = [each.candidate for each in chosen]
        self._strata = strata_of(self._chosen, len(self._candidates))
        self._tests: dict[tuple[Question, frozenset[str]], WeaknessTest] = {}

    def is_new(self, candidate: Candidate) -> bool:
        return not any(self._candidates.repeats(candidate, each) for each in self._chosen)

    def z(self, candidate: Candidate, question: Question) -> float:
        return self._test(candidate, question).z(candidate.rows)

    def tested(self, candidate: Candidate, question: Question) -> Chosen:
        from scipy.special import log_ndtr

        test, rows = self._test(candidate, question), candidate.rows
        allowance = candidate.allowance / len(self._search.questions)
        z, p = test.z_of_rows(rows), 1.0
        is_background = False
        if z > _WORTH_TESTING_Z and question.holds(rows):
            share = test.share(rows)
            is_background = share > WIDE and z < _FAR_WEAKER * math.sqrt(len(rows) * (1 - share))
            z, p = test.z(rows), test.p_value(rows)
        return Chosen(
            candidate=candidate,
            question=question,
            is_background=is_background,
            plain_p=p,
            p=min(p / allowance, 1),
            evidence=math.log(allowance) - float(log_ndtr(-z)),
        )

    def _test(self, candidate: Candidate, question: Question) -> WeaknessTest:
        key = question, self._candidates.restrictions(candidate)
        if key not in self._tests:
            strata = self._within(self._candidates.peers(candidate))
            self._tests[key] = WeaknessTest(question.influences(strata), strata, self._search.units)
        return self._tests[key]

    def _within(self, peers: Ints) -> Ints:
        return crossed_groups([self._strata, peers], len(peers))

    def likely_pairs(self, question: Question) -> Iterator[Candidate]:
        """The weakest pairs that are clearly weaker than each of their halves."""
        candidates = self._candidates
        if not len(candidates.paired_masks):
            return iter(())
        influences = question.influences(self._within(candidates.peers_under_all_features))
        z, sums = z_scores(candidates.paired_masks, influences.of_rows, paired=False, is_rough=True)
        is_pair = (candidates.pair_allowances > 0) & (sums.size >= MIN_ROWS)
        places = np.argwhere((z > _WORTH_TESTING_Z) & is_pair)
        pairs = (candidates.pair(*places[each]) for each in np.argsort(-z[tuple(places.T)]))
        return islice(filter(self.is_new, pairs), _PAIRS_TESTED)
