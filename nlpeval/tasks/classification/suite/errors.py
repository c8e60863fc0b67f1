"""The error breakdown of a whole GLUE or SuperGLUE submission."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, Scorer, whole_row_repairs
from nlpeval.core.evaluation import Sets, System
from nlpeval.core.measure import Measure
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation

AVERAGE = "average"  # The key of the official average. Other keys look like `cola/mcc`.
TaskMeasures = Sequence[Mapping[str, Measure]]  # One system's measures on each task.


def suite_repairs(
    parts: Sequence[VariantEvaluation],
    systems: Sequence[System],
    tasks: Sets,
    score: Callable[[TaskMeasures], Scorer],
    metric: str,
) -> list[Repair]:
    """Return the types of error in a submission, each with its rows and the score once fixed.

    For the official average, all the errors on one task count as one type. For a single task's
    metric, the types are those of that task.

    Args:
        parts: The evaluation of each task.
        systems: The system in each of those evaluations.
        tasks: The task of each row of the submission.
        score: Combines measures on each task into the scorer of the submission.
        metric: The metric's key.
    """
    by_task = [dict(system.measures) for system in systems]
    if metric != AVERAGE:
        name, key = metric.split("/")
        place, repairs = tasks.names.index(name), []
        for repair in systems[place].repairs(key):
            by_task[place] = by_task[place] | {key: _fixed_measure(repair, key)}
            rows = np.zeros(len(tasks.of_row), bool)
            rows[tasks.of_row == place] = repair.rows
            repairs.append(Repair(repair.error, rows, score(list(by_task))))
        return repairs
    errors, is_wrong = [], []
    for part, system, measures in zip(parts, systems, by_task, strict=True):
        description = f"All errors on {part.variant.title}. Select its metric to see their types."
        errors.append(ErrorType(part.variant.title, ErrorGroup.CONTENT, description))
        own = {key: system.repairs(key) for key in part.variant.metrics}
        measures |= {key: _fixed_measure(own[key][-1], key) for key in own}
        is_wrong.append(np.any([repair.rows for key in own for repair in own[key]], axis=0))
    of_row = np.where(np.concatenate(is_wrong), tasks.of_row, -1)
    return whole_row_repairs(errors, of_row, score(by_task))


def _fixed_measure(repair: Repair, metric: str) -> Measure:
    return repair.fixed(np.arange(len(repair.rows)))[metric]
