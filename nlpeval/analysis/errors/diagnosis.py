"""Where a system fails: the faults in its outputs, the few causes, and what each costs.

Rows that an output check flags are set aside first. Else commentary on a few short segments would
be reported as a weakness on short segments.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from nlpeval.analysis.errors.costs import Mending
from nlpeval.analysis.slices.candidates import Candidate, Candidates, crossed_groups, set_of_each
from nlpeval.analysis.slices.causes import CauseSearch, Chosen, Question, members, strata_of
from nlpeval.analysis.slices.selection import select
from nlpeval.analysis.uncertainty.influence import influences
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.core.view import Selection
from nlpeval.utils.arrays import Floats, Ints, Mask, none_if_nan, ratio
from nlpeval.utils.progress import report_step

_TYPICAL = 3
_NO_COST = 1e-9


@dataclass(frozen=True, eq=False, kw_only=True)
class Fault:
    """The outputs that one check flags."""

    code: str
    rows: Ints = field(repr=False)
    cost: float | None  # The points gained if they did as well as those that no check flags.
    typical: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Cause:
    """A slice that is weak, given the other causes."""

    conditions: Selection
    selection: Selection  # The same, and no flag, if a check flags some of the rows that meet them.
    rows: Ints = field(repr=False)
    value: float | None  # The metric on those rows.
    comparable: float | None  # On their peers outside it that have the same other causes.
    by_row: tuple[float | None, float | None]  # The same two in accuracy, if the metric is MCC.
    cost: float  # The points gained if it did as well as comparable rows.
    p: float  # Corrected for the search.
    typical: Ints  # Rows that show it.


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    faults: Sequence[Fault]
    causes: Sequence[Cause]  # The costliest first.
    weakest_feature: str | None = None  # With no cause: the one that comes nearest to having one.


def flagged_rows(evaluation: Evaluation, system: System, rows: Ints) -> dict[str, Mask]:
    """For each check that flags any of these rows, which of them it flags."""
    masks = ((code, mask[rows]) for code, mask in evaluation.flagged(system).items())
    return {code: mask for code, mask in masks if mask.any()}


def flagged_by_any(masks: Mapping[str, Mask], size: int) -> Mask:
    return np.asarray(np.any([np.zeros(size, bool), *masks.values()], axis=0))


@cached_analysis
def faults(evaluation: Evaluation, system: System, metric: str) -> list[Fault]:
    """The output checks alone, which need no features."""
    return _Diagnosing(evaluation, system, metric).mended_faults()[0]


@cached_analysis
def diagnose(evaluation: Evaluation, system: System, metric: str) -> Diagnosis:
    report_step(f"Diagnosing {system.name}")
    return _Diagnosing(evaluation, system, metric).diagnosis()


class _Diagnosing:
    """The search, and all that rests on it, is on the sound rows: scored, and not flagged."""

    def __init__(self, evaluation: Evaluation, system: System, metric: str) -> None:
        self._evaluation, self._whole = evaluation, system.measures[metric]
        self._scored = evaluation.scored_rows(metric, system)
        self._flags = flagged_rows(evaluation, system, self._scored)
        self._is_sound = ~flagged_by_any(self._flags, len(self._scored))
        self._sound = self._scored[self._is_sound]
        self._measure = self._whole.take(self._scored)
        self._by_row = system.by_row(metric).take(self._scored)
        self._merits = shown_merits(self._by_row)
        self._unflagged = evaluation.unflagged(system)
        self._sound_by_row = self._by_row.take(self._is_sound)

    def mended_faults(self) -> tuple[list[Fault], Mending]:
        mending, faults = Mending.of(self._measure, self._by_row), []
        sets = set_of_each(self._evaluation, self._scored)
        for code, mask in self._flags.items():
            cost = mending.mend(mask, np.where(mask | self._is_sound, sets, -1))
            rows = self._scored[mask]
            fault = Fault(
                code=code,
                rows=rows,
                cost=none_if_nan(cost) if self._is_sound.any() else None,
                typical=self._typical(mask, shared=np.zeros(len(rows), bool)),
            )
            faults.append(fault)
        return faults, mending

    def diagnosis(self) -> Diagnosis:
        faults, _ = self.mended_faults()
        if self._measure.value() is None or not len(self._sound):
            return Diagnosis(faults=faults, causes=[])
        candidates = Candidates(self._evaluation, self._sound)
        question = Question(influences=partial(influences, self._sound_by_row))
        search = CauseSearch(candidates, [question], Units.of(self._sound_by_row))
        # The narrowest is mended first, or a wider one around it would leave it no peers.
        chosen = sorted(search.causes(), key=lambda each: len(each.candidate.rows))
        # A slice can be weak row by row, and yet cost a corpus score nothing.
        costs = self._costs(chosen, candidates)
        while chosen and costs.min() <= _NO_COST:
            del chosen[costs.argmin()]
            costs = self._costs(chosen, candidates)
        causes = [
            self._cause(each, cost, [other.candidate for other in chosen], candidates)
            for each, cost in zip(chosen, costs.tolist(), strict=True)
        ]
        return Diagnosis(
            faults=faults,
            causes=sorted(causes, key=lambda cause: -cause.cost),
            weakest_feature=None if causes else search.weakest_feature(),
        )

    def _costs(self, chosen: Sequence[Chosen], candidates: Candidates) -> Floats:
        """A cause's rows are brought up to their peers that have the same later causes."""
        _, mending = self.mended_faults()
        size, costs = len(candidates), []
        for place, each in enumerate(chosen):
            later = strata_of((other.candidate for other in chosen[place + 1 :]), size)
            groups = np.full(len(self._scored), -1)
            groups[self._is_sound] = crossed_groups([later, candidates.peers(each.candidate)], size)
            costs.append(mending.mend(self._among_scored(each.candidate), groups))
        return np.nan_to_num(costs, nan=-1)

    def _cause(
        self, chosen: Chosen, cost: float, all_chosen: Sequence[Candidate], candidates: Candidates
    ) -> Cause:
        candidate, size = chosen.candidate, len(candidates)
        others = strata_of((each for each in all_chosen if each is not candidate), size)
        strata = crossed_groups([others, candidates.peers(candidate)], size)
        matched = _matched(members(candidate, size), strata)[None]
        rows = self._sound[candidate.rows]
        meeting = np.isin(self._scored, select(self._evaluation, candidate.conditions))
        has_faults = meeting.sum() > len(rows)
        return Cause(
            conditions=candidate.conditions,
            selection=(*candidate.conditions, *([self._unflagged] if has_faults else [])),
            rows=rows,
            value=self._whole.take(rows).value(),
            comparable=none_if_nan(self._whole.take(self._sound).weigh(matched)[0]),
            by_row=(
                self._sound_by_row.take(candidate.rows).value(),
                none_if_nan(self._sound_by_row.weigh(matched)[0]),
            ),
            cost=cost,
            p=chosen.p,
            typical=self._typical(self._among_scored(candidate), shared=others[candidate.rows] > 0),
        )

    def _typical(self, mask: Mask, shared: Mask) -> Ints:
        shortfalls = self._merits.mean() - self._merits[mask]
        return typical_rows(self._evaluation, self._scored[mask], shortfalls, shared)

    def _among_scored(self, candidate: Candidate) -> Mask:
        return np.isin(self._scored, self._sound[candidate.rows])


def shown_merits(measure: Measure) -> Floats:
    """Each row's score in the run whose outputs the examples have, with higher as better."""
    return measure.sign * np.nan_to_num(measure.all_runs[0].each())


def _matched(inside: Mask, strata: Ints) -> Floats:
    """Weights on the rows outside a slice, such that each stratum weighs as much as inside it."""
    outside = ~inside & (strata >= 0)
    wanted, present = (np.bincount(strata + 1, side) for side in (inside, outside))
    return ratio(wanted, present, 0)[strata + 1] * outside


def typical_rows(evaluation: Evaluation, rows: Ints, shortfalls: Floats, shared: Mask) -> Ints:
    """Rows that fall short by a usual amount, are of a usual length, and share no other cause."""
    if not (falls_short := shortfalls > 0).any():
        return rows[:_TYPICAL]
    rows, shortfalls, shared = rows[falls_short], shortfalls[falls_short], shared[falls_short]
    lengths = np.array([len(evaluation.inputs[row]) for row in rows])
    oddness = sum(_distance_from_median(values) for values in (shortfalls, lengths))
    return rows[np.lexsort((np.asarray(oddness), shared))[:_TYPICAL]]


def _distance_from_median(values: Floats | Ints) -> Floats:
    distances = abs(values - np.median(values))
    return ratio(distances, distances.mean(), 0)
