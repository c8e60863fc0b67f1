"""The gap between two systems, split into faulty outputs, a few slices and the remaining rows.

The baseline's outputs are replaced by the other system's, one part at a time. So the parts add up
to the gap under any metric. A row that is in two parts counts for the first.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlpeval.analysis.errors.costs import swapped_score
from nlpeval.analysis.errors.parts import (
    Part,
    faulty_rows,
    is_negligible,
    row_scores,
    scored_mask,
    typical_rows,
)
from nlpeval.analysis.slices.candidates import Candidates
from nlpeval.analysis.slices.phrasing import described
from nlpeval.analysis.slices.search import SliceSearch, Target
from nlpeval.analysis.slices.selection import select
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.view import Condition, Relation
from nlpeval.utils.arrays import Mask
from nlpeval.utils.wording import plural, without_middle


@dataclass(frozen=True)
class GapSplit:
    """The parts of the gap from a baseline to another system.

    Attributes:
        start: The baseline's score.
        parts: The faulty outputs and the slices that stand out, the largest first.
        rest: All other rows.
        end: The other system's score.
    """

    start: float
    parts: Sequence[Part]
    rest: Part
    end: float


@cached_analysis
def split_gap(
    evaluation: Evaluation, baseline: System, system: System, metric: str
) -> GapSplit | None:
    """Split the gap between two systems into parts, or return `None` if a score is undefined."""
    scored = scored_mask(evaluation, metric, baseline, system)
    base, other = baseline.measures[metric], system.measures[metric]
    if (start := base.take(scored).value()) is None or (end := other.take(scored).value()) is None:
        return None
    row_gains = row_scores(system, metric) - row_scores(baseline, metric)
    swapped, reached, parts = np.zeros_like(scored), start, []
    for part in _parts(evaluation, (baseline, system), metric, scored):
        mask = np.bincount(part.rows, minlength=len(scored)) > 0
        change = swapped_score(base, other, scored, swapped | mask) - reached
        if not is_negligible(change, base):
            gain = base.sign * change
            typical = typical_rows(evaluation, mask, np.sign(gain) * row_gains, shared=swapped)
            parts.append(replace(part, gain=gain, typical=typical))
            swapped, reached = swapped | mask, reached + change
    rest = Part(
        name=f"all {'other ' if parts else ''}{plural(evaluation.unit)}",
        selection=(Condition.rest_of_gap(system.name),) if parts else (),
        rows=np.flatnonzero(scored & ~swapped),
        gain=base.sign * (end - reached),
    )
    return GapSplit(start, sorted(parts, key=lambda part: -abs(part.gain)), rest, end)


def _parts(
    evaluation: Evaluation, pair: tuple[System, System], metric: str, scored: Mask
) -> Iterator[Part]:
    """Yield each system's faulty outputs, then the slices where the gap is unusually large."""
    clean = scored.copy()
    for system in pair:
        counts = {code: (mask & scored).sum() for code, mask in evaluation.flagged(system).items()}
        if codes := [code for code, count in Counter(counts).most_common() if count]:
            faulty = faulty_rows(evaluation, system) & scored
            clean &= ~faulty
            kinds = CHECKS[codes[0]].title + (", and more" if codes[1:] else "")
            yield Part(
                name=f"faulty outputs of {without_middle(system.name, 20)} ({kinds})",
                selection=(replace(evaluation.unflagged(system), relation=Relation.DIFFERS),),
                rows=np.flatnonzero(faulty),
                check=codes[0],
            )
    if not clean.any():
        return
    measures = (system.by_row(metric).take(clean) for system in pair)
    loser, winner = sorted(measures, key=lambda each: each.sign * (each.value() or 0))
    candidates = Candidates(evaluation, np.flatnonzero(clean), causes_only=True)
    found = SliceSearch(candidates, [Target(loser, winner), Target(winner, loser)]).causes()
    for result in sorted(found, key=lambda each: -each.evidence):
        selection = result.candidate.conditions
        rows = select(evaluation, selection)
        name = described(evaluation, selection)
        yield Part(name=name, selection=selection, rows=rows[scored[rows]], p=result.p)
