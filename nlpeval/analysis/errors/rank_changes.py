"""Systems that are behind another only for their faulty outputs."""

from dataclasses import dataclass
from itertools import combinations

from nlpeval.analysis.errors.diagnosis import flagged_by_any, flagged_rows
from nlpeval.core.evaluation import Evaluation, cached_analysis

_FEWEST_MORE_FAULTS = 3  # Between two systems that are level, any one row turns the order.


@dataclass(frozen=True, kw_only=True)
class Overtaking:
    system: str
    passed: str
    flagged: int  # Rows, of either system.
    scores: tuple[float, float]  # Of the two, on the other rows.


@cached_analysis
def overtakings(evaluation: Evaluation, metric: str) -> list[Overtaking]:
    """Each two systems are compared on the rows that no check flags for either."""
    scored = evaluation.scored_rows(metric, *evaluation.systems)
    measures = {each: each.measures[metric].take(scored) for each in evaluation.systems}
    merits = {
        system: measure.sign * value
        for system, measure in measures.items()
        if (value := measure.value()) is not None
    }
    flags = {
        system: flagged_by_any(flagged_rows(evaluation, system, scored), len(scored))
        for system in merits
    }
    changes = []
    for ahead, behind in combinations(sorted(merits, key=lambda each: -merits[each]), 2):
        if flags[behind].sum() - flags[ahead].sum() < _FEWEST_MORE_FAULTS:
            continue
        flagged = flags[ahead] | flags[behind]
        weights = (~flagged)[None].astype(float)
        score, rival = (float(measures[each].weigh(weights)[0]) for each in (behind, ahead))
        if measures[behind].sign * (score - rival) > 0:
            count = int(flagged.sum())
            changes.append(
                Overtaking(
                    system=behind.name, passed=ahead.name, flagged=count, scores=(score, rival)
                )
            )
    return changes
