"""The `human` option, which estimates the human score from a judge and some human ratings."""

from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.analysis.prediction_powered import prediction_powered
from nlpeval.core.evaluation import System
from nlpeval.core.notices import InputError, SetOption, warning
from nlpeval.core.options import COLUMNS, Text
from nlpeval.core.request import Request
from nlpeval.inputs.tables.kinds import SCORE
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.common.derived import spelt_like, with_notices
from nlpeval.tasks.common.metadata import METADATA
from nlpeval.tasks.scored.reading.roles import HUMAN_SCORE
from nlpeval.tasks.scored.scoring.evaluation import LoggedEvaluation, evaluate
from nlpeval.tasks.scored.scoring.metrics import LOGGED_METRICS
from nlpeval.utils.arrays import Floats
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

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


def evaluate_judges(request: Request, cache: Cache) -> LoggedEvaluation:
    """Evaluate the logs. A column with people's scores is read, but is not a metric."""
    if not (column := request.get(HUMAN)):
        return evaluate(request, cache)
    request = request.with_option(COLUMNS, {**request.get(COLUMNS), HUMAN_SCORE: (column,)})
    if not (judges := tuple(k for k in evaluate(request, cache).metrics if k != column.lower())):
        raise InputError(f"There is no judge's score besides {quoted(column)}. Add one.", _REMEDY)
    asked = tuple(name for name in request.get(LOGGED_METRICS) if name.lower() != column.lower())
    return evaluate(request.with_option(LOGGED_METRICS, asked or judges), cache)


def with_human_score(evaluation: LoggedEvaluation, request: Request) -> LoggedEvaluation:
    """Estimate the score that people would give to all rows, and add it as the first metric.

    This does nothing unless the user named a column of human scores.
    """
    if not (column := request.get(HUMAN)):
        return evaluation
    labels = [_labels(evaluation, system, column) for system in evaluation.rows]
    if labels[1:] and all(np.array_equal(labels[0], own, equal_nan=True) for own in labels):
        problem = f"All systems have the same human scores, from the column {quoted(column)}."
        raise InputError(f"{problem} Give each system a column, named {column}_SYSTEM.", _REMEDY)
    judge = next(iter(evaluation.metrics))
    systems = list(map(partial(_with_estimate, judge), evaluation.systems, labels))
    sizes = listed(f"{size:,}" for size in sorted({np.isfinite(own).sum() for own in labels}))
    message = (
        f"The human score is estimated from {quoted(judge)} and {sizes} rows of {quoted(column)}, "
        "by prediction-powered inference. It is valid only if those rows are a random sample."
    )
    return with_notices(replace(evaluation, systems=systems), warning("random-sample", message))


def _labels(evaluation: LoggedEvaluation, system: str, column: str) -> Floats:
    """Return people's scores from a system's own rows, or else from the metadata."""
    labels = [row.scores.get(column.lower(), np.nan) for row in evaluation.rows[system]]
    if np.isfinite(own := np.array(labels, float)).any():
        return own
    names = list(evaluation.extras)
    if not (name := spelt_like(f"{column}_{system}", names) or spelt_like(column, names)):
        raise InputError(f"{system} has no scores in a column {quoted(column)}.", _REMEDY)
    table = Table(METADATA.name, evaluation.extras, range(1, len(own) + 1))
    return np.array(SCORE.convert(table, name), float)


def _with_estimate(key: str, system: System, labels: Floats) -> System:
    judge = system.measures[key]
    estimate = prediction_powered(judge.each() / (judge.ceiling or 1), labels)
    if estimate.value() is None:
        problem = f"The human score of {system.name} cannot be estimated"
        raise InputError(f"{problem}, because {estimate.display.reason}.")
    estimate = replace(estimate, higher_is_better=judge.higher_is_better)
    return replace(
        system,
        measures={HUMAN.name: estimate, **system.measures},
        row_measure=judge,
        repairs=lambda metric: () if metric == HUMAN.name else system.repairs(metric),
    )
