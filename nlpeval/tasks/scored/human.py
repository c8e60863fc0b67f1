"""The `human` option, which adds the score that people would give to a judge's scores."""

from dataclasses import replace

import numpy as np

from nlpeval.analysis.prediction_powered import FEWEST_LABELS, prediction_powered
from nlpeval.core.evaluation import System
from nlpeval.core.notices import InputError, SetOption, warning
from nlpeval.core.options import COLUMNS, Text
from nlpeval.core.request import Request
from nlpeval.tasks.scored.reading.roles import HUMAN_SCORE
from nlpeval.tasks.scored.scoring.evaluation import LoggedEvaluation, evaluate
from nlpeval.tasks.scored.scoring.metrics import LOGGED_METRICS
from nlpeval.utils.arrays import Floats
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import quoted

HUMAN = Text(
    name="human",
    label="Human scores",
    help=(
        "A column with people's scores for a random sample of the rows. With the first metric as "
        "the judge, it is used to estimate the score that people would give to all rows."
    ),
    unset="none",
)
_REMEDY = SetOption(HUMAN.name)


def evaluate_with_human(request: Request, cache: Cache) -> LoggedEvaluation:
    """Evaluate the logs. If a column has people's scores, their estimate is the first metric."""
    if not (column := request.get(HUMAN)):
        return evaluate(request, cache)
    request = request.with_option(COLUMNS, {**request.get(COLUMNS), HUMAN_SCORE: (column,)})
    if not (judges := tuple(k for k in evaluate(request, cache).metrics if k != column.lower())):
        raise InputError(f"There is no judge's score besides {quoted(column)}. Add one.", _REMEDY)
    asked = tuple(name for name in request.get(LOGGED_METRICS) if name.lower() != column.lower())
    evaluation = evaluate(request.with_option(LOGGED_METRICS, asked or judges), cache)
    labels = [
        np.array([row.scores.get(column.lower(), np.nan) for row in rows], float)
        for rows in evaluation.rows.values()
    ]
    pairs = zip(evaluation.systems, labels, strict=True)
    systems = [_with_estimate(system, judges[0], own, column) for system, own in pairs]
    if labels[1:] and all(np.array_equal(labels[0], own, equal_nan=True) for own in labels):
        problem = f"{quoted(column)} is the same for all systems."
        raise InputError(f"{problem} Give each system its own human scores.", _REMEDY)
    message = (
        f"The human score is estimated from {quoted(judges[0])} and {quoted(column)} by "
        "prediction-powered inference. It is valid only if people scored a random sample."
    )
    notices = [*evaluation.notices, warning("random-sample", message)]
    return replace(evaluation, systems=systems, notices=notices)


def _with_estimate(system: System, key: str, labels: Floats, column: str) -> System:
    judge = system.measures[key]
    estimate = prediction_powered(judge.each() / (judge.ceiling or 1), labels)
    if estimate.value() is None:
        problem = f"{system.name} has under {FEWEST_LABELS} rows with {quoted(column)} and {key}."
        raise InputError(f"{problem} Check the column's name, or have more rows scored.", _REMEDY)
    estimate = replace(estimate, higher_is_better=judge.higher_is_better)
    return replace(
        system,
        measures={HUMAN.name: estimate, **system.measures},
        row_measure=judge,
        repairs=lambda metric: () if metric == HUMAN.name else system.repairs(metric),
    )
