"""The types of error in rows that were already scored, for the error breakdown."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of, whole_row_repairs
from nlpeval.inputs.tables.cells import as_list
from nlpeval.inputs.tables.table import rows_by_value
from nlpeval.metrics.answers.errors import NO_PREDICTION
from nlpeval.metrics.answers.free_form import Problem, extracting_metric
from nlpeval.metrics.answers.output_errors import (
    CUT_OFF,
    OUTPUT_ERRORS,
    Attempt,
    cut_off,
    output_error,
)
from nlpeval.tasks.scored.reading.rows import LoggedRow
from nlpeval.tasks.scored.scoring.metrics import LoggedMeasure
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.row_statistics import filled_rows

OTHER = ErrorType("other errors", ErrorGroup.CONTENT, "No other type fits.", is_residual=True)
_ERRORS = (*OUTPUT_ERRORS, OTHER)


def logged_repairs(
    rows: Sequence[LoggedRow], logged: Mapping[str, LoggedMeasure], metric: str
) -> list[Repair]:
    """Return the repairs of a system's rows, or none if the metric has no perfect score.

    An output that scores 0 is compared with its target as an answer. One with partial credit, as
    under BLEU, is not.
    """
    measure = logged[metric].measure
    if (perfect := logged[metric].perfect()) is None:
        return []
    is_wrong = filled_rows(measure.stats - perfect.stats)
    has_failed = measure.each() == 0 if measure.scores_rows else np.zeros_like(is_wrong)
    is_right, of_row = perfect.counted() & ~is_wrong, np.full(len(rows), -1)
    for places in rows_by_value(row.subtask for row in rows).values():
        own = [rows[place] for place in places]
        errors = _errors(own, is_right[places].tolist(), has_failed[places].tolist())
        of_row[places] = [_ERRORS.index(error) for error in errors]
    return whole_row_repairs(_ERRORS, np.where(is_wrong, of_row, -1), scorer_of(metric, perfect))


def _errors(
    rows: Sequence[LoggedRow], is_right: Sequence[bool], has_failed: Sequence[bool]
) -> Iterator[ErrorType]:
    """Yield the type of error that each row of one subtask has, if it loses points."""
    problems = [Problem(_targets(row), row.input) for row in rows]
    extraction = extracting_metric(problems)
    flags = cut_off([Attempt(row.output or "", row.stop_reason) for row in rows], is_right)
    for row, problem, is_cut_off, failed in zip(
        cancellable(rows), problems, flags, has_failed, strict=True
    ):
        if row.output is None:
            yield OTHER
        elif failed and problem.gold:
            yield output_error(
                row.output, problem, extraction, is_cut_off=is_cut_off, is_logged=True
            )
        else:
            yield NO_PREDICTION if not row.output.strip() else CUT_OFF if is_cut_off else OTHER


def _targets(row: LoggedRow) -> list[str]:
    """Return the accepted answers. A log has them as a Python list, or joined by semicolons."""
    texts = [str(text) for text in as_list(row.target)]
    is_joined = len(texts) == 1 and "\n" not in row.target
    return texts[0].split("; ") if is_joined else texts
