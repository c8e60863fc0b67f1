"""The systems that rank below another only because of their faulty outputs."""

from dataclasses import dataclass
from itertools import combinations

from nlpeval.analysis.errors.parts import faulty_rows, scored_mask
from nlpeval.core.evaluation import Evaluation, System, cached_analysis

_MIN_EXTRA_FAULTS = 3  # If two systems are nearly level, a single row can reverse their order.


@dataclass(frozen=True)
class RankChange:
    """A system that overtakes another once the faulty outputs of both are left out.

    Attributes:
        system: The system that moves up.
        passed: The system that it overtakes.
        scores: The two systems' scores on the rows where neither has a faulty output.
    """

    system: System
    passed: System
    scores: tuple[float, float]


@cached_analysis
def rank_changes(evaluation: Evaluation, metric: str) -> list[RankChange]:
    """Return the pairs of systems whose order reverses when faulty outputs are left out."""
    scored = scored_mask(evaluation, metric, *evaluation.systems)
    sign, changes = evaluation.measures(metric)[0].sign, []
    values = {each: each.measures[metric].take(scored).value() for each in evaluation.systems}
    merits = {system: sign * value for system, value in values.items() if value is not None}
    faulty = {system: faulty_rows(evaluation, system) & scored for system in merits}
    for ahead, behind in combinations(sorted(merits, key=lambda each: -merits[each]), 2):
        if faulty[behind].sum() - faulty[ahead].sum() < _MIN_EXTRA_FAULTS:
            continue
        weights = (scored & ~faulty[ahead] & ~faulty[behind])[None].astype(float)
        score, rival = (float(each.measures[metric].weigh(weights)[0]) for each in (behind, ahead))
        if sign * (score - rival) > 0:
            changes.append(RankChange(behind, ahead, (score, rival)))
    return changes
