"""The diagnosis of a system: its faulty outputs, its low-scoring slices, and what each costs.

A *cause* is a slice that scores significantly worse than comparable rows, even after allowing for
the other causes. Faulty outputs, such as blank ones, are set aside before the search for causes.
Otherwise, commentary added to a few short segments would be reported as a weakness on short
segments.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.analysis.errors.costs import Fix, fix_gains
from nlpeval.analysis.errors.parts import Part, faulty_rows, row_scores, scored_mask, typical_rows
from nlpeval.analysis.slices.candidates import Candidates, set_of_each_row
from nlpeval.analysis.slices.phrasing import described
from nlpeval.analysis.slices.search import SliceResult, SliceSearch, Target
from nlpeval.analysis.slices.selection import select
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.utils.arrays import Floats, Ints, Mask, none_if_nan, ratio
from nlpeval.utils.progress import report_step
from nlpeval.utils.wording import capitalised, figure, p_value, with_unit

_NO_COST = 1e-9


@dataclass(frozen=True)
class Diagnosis:
    """Where a system fails.

    Attributes:
        faults: The faulty outputs, with one entry for each output check that flags any.
        causes: The slices that score significantly worse than comparable rows, even after allowing
            for each other. The costliest is first.
        weakest_feature: If no slice is significantly worse, the feature with the worst slice.
    """

    faults: Sequence[Part]
    causes: Sequence[Part] = ()
    weakest_feature: str | None = None


@cached_analysis
def faults(evaluation: Evaluation, system: System, metric: str) -> list[Part]:
    """Return a system's faulty outputs, grouped by output check, with the points they cost.

    Unlike `diagnose`, this does not compute the examples' features.
    """
    return _Diagnoser(evaluation, system, metric).faults()


@cached_analysis
def diagnose(evaluation: Evaluation, system: System, metric: str) -> Diagnosis:
    """Find a system's faulty outputs and its low-scoring slices, with the points each costs."""
    report_step(f"Diagnosing {system.name}")
    return _Diagnoser(evaluation, system, metric).diagnosis()


class _Diagnoser:
    """The rows and scores that the steps of a diagnosis share.

    A row is *clean* if the metric scores it and no output check flags it. Only the clean rows are
    searched for low-scoring slices.
    """

    def __init__(self, evaluation: Evaluation, system: System, metric: str) -> None:
        self.evaluation, self.system, self.metric = evaluation, system, metric
        self.measure, self.by_row = system.measures[metric], system.by_row(metric)
        self.scored = scored_mask(evaluation, metric, system)
        self.clean = self.scored & ~faulty_rows(evaluation, system)
        sets = set_of_each_row(evaluation)
        self.fault_fixes = {
            code: Fix(flagged & self.scored, np.where(flagged | self.clean, sets, -1))
            for code, flagged in evaluation.flagged(system).items()
            if (flagged & self.scored).any()
        }
        scores = row_scores(system, metric)
        self.shortfalls = ratio(scores @ self.scored, self.scored.sum(), 0) - scores

    def faults(self) -> list[Part]:
        return [
            Part(
                name=f"outputs that {CHECKS[code].predicate}",
                selection=(self.evaluation.flagged_as(code, self.system),),
                rows=np.flatnonzero(fix.rows),
                # Under BLEU, fixing a few rows can lower the score, by the brevity penalty.
                gain=float(np.maximum(cost, 0)) if self.clean.any() else np.nan,
                typical=typical_rows(self.evaluation, fix.rows, self.shortfalls, shared=fix.rows),
                check=code,
            )
            for (code, fix), cost in zip(self.fault_fixes.items(), self._costs([]), strict=True)
        ]

    def diagnosis(self) -> Diagnosis:
        if not self.clean.any() or self.measure.take(self.scored).value() is None:
            return Diagnosis(self.faults())
        candidates = Candidates(self.evaluation, np.flatnonzero(self.clean), causes_only=True)
        search = SliceSearch(candidates, [Target(self.by_row.take(self.clean))])
        # The narrowest is fixed first, or a wider cause around it would leave it no peers.
        chosen = sorted(search.causes(), key=lambda each: each.candidate.size)
        while chosen:
            fixes = [
                self._fix(candidates, each, chosen[at + 1 :]) for at, each in enumerate(chosen)
            ]
            costs = np.nan_to_num(self._costs(fixes)[-len(fixes) :])
            if costs.min() > _NO_COST:
                pairs = sorted(zip(chosen, costs.tolist(), strict=True), key=lambda pair: -pair[1])
                causes = [self._cause(candidates, each, cost, chosen) for each, cost in pairs]
                return Diagnosis(self.faults(), causes)
            del chosen[costs.argmin()]  # Its rows are weak, but they cost a corpus score nothing.
        return Diagnosis(self.faults(), weakest_feature=search.weakest_feature())

    def _costs(self, cause_fixes: Sequence[Fix]) -> Floats:
        """Return the points gained by fixing each kind of faulty output, and then each slice."""
        fixes = [*self.fault_fixes.values(), *cause_fixes]
        return fix_gains(self.system, self.metric, self.scored, fixes)

    def _fix(self, candidates: Candidates, cause: SliceResult, given: Sequence[SliceResult]) -> Fix:
        """Return a `Fix` that makes a low-scoring slice do as well as comparable rows.

        Rows are comparable only if they also belong to the same `given` slices.
        """
        rows, groups = np.zeros_like(self.clean), np.full(len(self.clean), -1)
        rows[self.clean] = cause.candidate.mask
        groups[self.clean] = candidates.strata(cause.candidate, [each.candidate for each in given])
        return Fix(rows, groups)

    def _cause(
        self, candidates: Candidates, cause: SliceResult, cost: float, chosen: Sequence[SliceResult]
    ) -> Part:
        others = [each for each in chosen if each is not cause]
        mask, strata = self._fix(candidates, cause, others)
        shared = np.zeros_like(mask)
        shared[self.clean] = np.any([each.candidate.mask for each in others], axis=0)
        selection = cause.candidate.conditions
        name, rows = described(self.evaluation, selection), select(self.evaluation, selection)
        rows = rows[self.scored[rows]]  # With any faulty outputs, whose cost was counted earlier.
        low, high = (figure(end, self.measure.digits) for end in cause.interval(cost))
        by_row, matched = self.by_row, _matched_weights(mask, strata)[None]
        here = figure(by_row.take(rows).value(), by_row.digits)
        elsewhere = figure(none_if_nan(by_row.weigh(matched)[0]), by_row.digits)
        return Part(
            name=name,
            selection=selection,
            rows=rows,
            gain=cost,
            typical=typical_rows(self.evaluation, mask, self.shortfalls, shared),
            p=cause.p,
            interval=cause.interval(cost),
            comparable=none_if_nan(self.measure.weigh(matched)[0]),
            sentence=(
                f"{capitalised(name)}: {by_row.title} is {here} on these {len(rows):,}, against "
                f"{elsewhere} on comparable ones ({p_value(cause.p)}). "
                f"That costs {with_unit(cost, self.measure.digits, self.measure.title)} "
                f"(95% confidence interval {low} to {high})."
            ),
        )


def _matched_weights(inside: Mask, strata: Ints) -> Floats:
    """Weight the rows outside a slice so that they have the slice's own mix of strata."""
    outside = ~inside & (strata >= 0)
    wanted, present = (np.bincount(strata + 1, side) for side in (inside, outside))
    return ratio(wanted, present, 0)[strata + 1] * outside
