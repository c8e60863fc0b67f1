"""The error breakdown: the distance from a score to a perfect one, split by type of error.

As in TIDE (Bolya et al., 2020), the errors are fixed one type at a time, and a type's cost is the
change in the score. The costs therefore add up exactly.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from nlpeval.analysis.averages import mean_of_sets, score_sets
from nlpeval.analysis.uncertainty.intervals import NO_WIDTH
from nlpeval.analysis.uncertainty.resampling import bootstrap, percentile_interval
from nlpeval.analysis.uncertainty.units import independent_size
from nlpeval.core.errors import ErrorType, Repair, Scorer
from nlpeval.core.evaluation import Evaluation, System, cached_analysis, cached_for_all_rows
from nlpeval.core.measure import Measure, mean_of_runs
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.row_statistics import Stats, stacked


@dataclass(frozen=True, eq=False)
class ErrorCost:
    """What one type of error costs a system.

    Attributes:
        error: The type of error.
        rows: The scored rows that have it. For a group of runs, those of the first run.
        cost: How much the score improves when it is fixed, or NaN if the score is undefined.
        low: The lower end of the cost's 95% confidence interval, if there are enough rows.
        high: The upper end.
    """

    error: ErrorType
    rows: Ints
    cost: float
    low: float | None
    high: float | None


@cached_analysis
def break_down(evaluation: Evaluation, system: System, metric: str, seed: int) -> list[ErrorCost]:
    """Return the points that each type of error costs a system on the selected rows.

    The types are in the order in which they are fixed. The list is empty if the outputs are
    perfect, or if the metric cannot score corrected outputs.
    """
    return _costs(evaluation, {system: 1}, metric, seed)


@cached_analysis
def gap_by_error(
    evaluation: Evaluation, baseline: System, system: System, metric: str, seed: int
) -> list[ErrorCost]:
    """Return how many more points each type of error costs the baseline than the system.

    The differences add up to the system's lead over the baseline. Each result's `rows` are the rows
    in which either system makes that error.
    """
    if not all(evaluation.repairs(each, metric) for each in (baseline, system)):
        return []
    return _costs(evaluation, {baseline: 1, system: -1}, metric, seed)


def _costs(
    evaluation: Evaluation, weights: Mapping[System, int], metric: str, seed: int
) -> list[ErrorCost]:
    """Return the cost of each type of error, as a weighted sum over the given systems.

    Weights of 1 and −1 give the difference between two systems. All systems get the same bootstrap
    resamples.
    """
    scored = evaluation.scored_rows(metric, *weights)
    repaired = {system: _repaired_measures(evaluation, system, metric) for system in weights}
    if not len(scored) or not any(errors for errors, _ in repaired.values()):
        return []
    measures = [each.take(scored) for _, stages in repaired.values() for each in stages]
    values = np.array([measure.value() for measure in measures], float)
    scores = iter(np.column_stack([values, bootstrap(measures, seed)]))
    totals: dict[ErrorType, Floats] = {}  # The cost, followed by its value in each resample.
    for system, (errors, stages) in repaired.items():
        gains = measures[0].sign * np.diff([next(scores) for _ in stages], axis=0)
        for error, gain in zip(errors, gains, strict=True):
            totals[error] = totals.get(error, 0) + weights[system] * gain
    size, found = independent_size(measures[0]), []
    for error, total in totals.items():
        masks = [rows_with(evaluation, system, metric, error) for system in weights]
        rows, cost = scored[np.any(masks, axis=0)[scored]], float(total[0])
        if len(rows) or cost:
            ends = _interval(cost, total[1:], size, len(rows), may_be_negative=len(weights) > 1)
            found.append(ErrorCost(error, rows, cost, *ends))
    return found


def _interval(
    cost: float, draws: Floats, size: float, errors: int, *, may_be_negative: bool
) -> tuple[float | None, float | None]:
    """Return the bootstrap interval, widened as if there were two more errors of this type.

    Without that, the interval of a rare type is too narrow. The adjustment is Bonett and Price's.
    """
    low, high = percentile_interval(cost, draws, size)
    if low is None or high is None or high - low < NO_WIDTH:
        return None, None
    factor = math.sqrt(1 + 2 / max(errors, 1))
    least = -math.inf if may_be_negative else min(low, 0)
    return max(cost - factor * (cost - low), least), cost + factor * (high - cost)


def rows_with(evaluation: Evaluation, system: System, metric: str, error: ErrorType) -> Mask:
    """Return a mask of the rows in which a system makes one type of error."""
    masks = (each.rows for each in evaluation.repairs(system, metric) if each.error == error)
    return next(masks, np.zeros(len(evaluation), bool))


@cached_for_all_rows
def _repaired_measures(
    evaluation: Evaluation, system: System, metric: str
) -> tuple[list[ErrorType], list[Measure]]:
    """Return the types of error, and the system's measure before and after each type is fixed."""
    measure = system.measures[metric]
    by_run = [evaluation.repairs(run, metric) for run in system.runs or [system]]
    in_order = dict.fromkeys(repair.error for repairs in by_run for repair in repairs)
    found = {repair.error for repairs in by_run for repair in repairs if repair.rows.any()}
    errors = [error for error in in_order if error in found]
    stages = (
        _repair_in_turn(evaluation, run, metric, repairs, errors)
        for run, repairs in zip(measure.all_runs, by_run, strict=True)
    )
    after = [mean_of_runs(runs) if measure.runs else runs[0] for runs in zip(*stages, strict=True)]
    return errors, [measure, *after]


def _repair_in_turn(
    evaluation: Evaluation,
    measure: Measure,
    metric: str,
    repairs: Sequence[Repair],
    errors: Sequence[ErrorType],
) -> Iterator[Measure]:
    """Yield one run's measure after each of the errors is fixed."""
    everything, by_error = np.arange(len(measure)), {repair.error: repair for repair in repairs}

    @cache
    def statistics(fixed: Scorer) -> Stats:
        if evaluation.sets is None:
            return fixed(everything)[metric].stats
        return mean_of_sets(score_sets(fixed, evaluation.sets)[metric], evaluation.sets).stats

    for error in errors:
        if repair := by_error.get(error):
            both = stacked(measure.stats, statistics(repair.fixed))
            is_fixed = repair.rows & measure.counted()
            measure = replace(measure, stats=both[everything + len(measure) * is_fixed])
        yield measure
