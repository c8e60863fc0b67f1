"""Where the gap between two systems arises: in faulty outputs, in a few slices, and in the rest.

The baseline's outputs are exchanged for the other system's, one part at a time. So the parts add
up to the gap, under any metric, and a row in two parts counts for the first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.errors.costs import is_negligible, mixed_score
from nlpeval.analysis.errors.diagnosis import (
    flagged_by_any,
    flagged_rows,
    shown_merits,
    typical_rows,
)
from nlpeval.analysis.slices.candidates import Candidates
from nlpeval.analysis.slices.causes import CauseSearch, Chosen, Question
from nlpeval.analysis.slices.selection import select
from nlpeval.analysis.uncertainty.influence import influences
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.core.view import Relation, Selection
from nlpeval.utils.arrays import Ints, Mask


class _Place(NamedTuple):
    conditions: Selection
    mask: Mask
    p: float | None = None
    checks: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class GapPart:
    conditions: Selection
    rows: Ints = field(repr=False)
    points: float  # What these rows add to the system's score less the baseline's.
    typical: Ints
    p: float | None  # For a slice: that the gap there is as it is elsewhere.
    checks: Sequence[str]  # Or else the codes of those that flag the rows, the commonest first.


@dataclass(frozen=True, kw_only=True)
class GapSplit:
    start: float  # The baseline's score.
    parts: Sequence[GapPart]  # The largest first.
    other_rows: int
    end: float

    @property
    def rest(self) -> float:
        return self.end - self.start - sum(part.points for part in self.parts)


@cached_analysis
def split_gap(
    evaluation: Evaluation, baseline: System, system: System, metric: str
) -> GapSplit | None:
    """`None` if a score is undefined."""
    scored = evaluation.scored_rows(metric, baseline, system)
    base, other = (each.measures[metric].take(scored) for each in (baseline, system))
    if (start := base.value()) is None or (end := other.value()) is None:
        return None
    before, after = (shown_merits(each.by_row(metric)) for each in (baseline, system))
    gains = (after - before)[scored]
    exchanged, reached, parts = np.zeros(len(scored), bool), start, []
    for place in _places(evaluation, (baseline, system), metric, scored):
        rows, shared = scored[place.mask], exchanged[place.mask]
        points = float(np.nan_to_num(mixed_score(base, other, exchanged | place.mask) - reached))
        if is_negligible(points, base):
            continue
        exchanged |= place.mask
        reached += points
        leaning = np.sign(points * base.sign) * gains[place.mask]
        part = GapPart(
            conditions=place.conditions,
            rows=rows,
            points=points,
            typical=typical_rows(evaluation, rows, leaning, shared),
            p=place.p,
            checks=place.checks,
        )
        parts.append(part)
    parts.sort(key=lambda part: -abs(part.points))
    return GapSplit(start=start, parts=parts, other_rows=int((~exchanged).sum()), end=end)


def _places(
    evaluation: Evaluation, pair: tuple[System, System], metric: str, scored: Ints
) -> Iterator[_Place]:
    """The faults, and then the slices: the clearest first."""
    is_sound = np.ones(len(scored), bool)
    for system in pair:
        if flags := flagged_rows(evaluation, system, scored):
            is_sound &= ~(mask := flagged_by_any(flags, len(scored)))
            commonest_first = sorted(flags, key=lambda code: -flags[code].sum())
            yield _Place(
                (replace(evaluation.unflagged(system), relation=Relation.DIFFERS),),
                mask,
                checks=commonest_first,
            )
    base, other = (system.by_row(metric).take(scored[is_sound]) for system in pair)
    chosen = _slices(evaluation, base, other, scored[is_sound]) if is_sound.any() else []
    for each in sorted(chosen, key=lambda each: -each.evidence):
        conditions = each.candidate.conditions
        yield _Place(conditions, np.isin(scored, select(evaluation, conditions)), each.p)


def _slices(evaluation: Evaluation, base: Measure, other: Measure, rows: Ints) -> list[Chosen]:
    def is_behind(first: Measure, second: Measure) -> Question:
        """Behind outright, and further than elsewhere."""

        def outright(rows: Ints) -> bool:
            behind, ahead = (each.take(rows).value() or 0 for each in (first, second))
            return first.sign * (ahead - behind) > 0

        return Question(
            influences=lambda strata: influences(first, strata) - influences(second, strata),
            holds=outright,
        )

    loser, winner = sorted((base, other), key=lambda each: each.sign * (each.value() or 0))
    questions = [is_behind(loser, winner), is_behind(winner, loser)]
    return CauseSearch(Candidates(evaluation, rows), questions, Units.of(base)).causes()
