"""The types of error in rows that were already scored, for the error breakdown."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of, whole_row_repairs
from nlpeval.core.measure import mean_of
from nlpeval.inputs.tables.cells import as_list
from nlpeval.inputs.tables.table import rows_by_value
from nlpeval.metrics.answers.errors import NO_PREDICTION
from nlpeval.metrics.answers.free_form import Problem, with_extractions
from nlpeval.metrics.answers.output_errors import (
    CUT_OFF,
    OUTPUT_ERRORS,
    Attempt,
    cut_off,
    output_error,
)
from nlpeval.tasks.scored.reading.rows import LoggedRow
from nlpeval.tasks.scored.scoring.metrics import LoggedMeasure
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.row_statistics import filled_rows
from nlpeval.utils.wording import shortened

OTHER = ErrorType("other errors", ErrorGroup.CONTENT, "No other type fits.", is_residual=True)
WRONG_OPTION = ErrorType("wrong option", ErrorGroup.CONTENT, "The model chose a wrong option.")
_MOST_OPTIONS, _COMMON = 10, 0.1  # An option is named if this share of the examples offers it.


def logged_repairs(rows: Sequence[LoggedRow], logged: LoggedMeasure, metric: str) -> list[Repair]:
    """Return each type of error in a system's rows, with its rows and the score once fixed.

    The list is empty if the metric has no perfect score. An output that scores 0 is compared with
    its target to find the type of error. An output with partial credit, as under BLEU, is only
    checked for being blank or cut off.
    """
    measure = logged.measure
    if (perfect := logged.perfect()) is None:
        return []
    is_wrong = filled_rows(measure.stats - perfect.stats)
    has_failed = measure.each() == 0 if measure.scores_rows else np.zeros_like(is_wrong)
    is_right, of_row = perfect.counted() & ~is_wrong, np.full(len(rows), -1)
    by_option = _option_errors(rows)
    types = [*OUTPUT_ERRORS, *by_option.values(), WRONG_OPTION, OTHER]
    for places in rows_by_value(row.subtask for row in rows).values():
        own = [rows[place] for place in places]
        errors = list(_errors(own, is_right[places].tolist(), has_failed[places].tolist()))
        # The logged probabilities do not show the choices behind a metric such as `acc_norm`.
        is_likeliest = np.array([row.chosen == row.target for row in own])
        if all(row.choices for row in own) and (is_likeliest == is_right[places]).all():
            errors = [by_option.get(row.chosen, WRONG_OPTION) for row in own]
        of_row[places] = list(map(types.index, errors))
    return whole_row_repairs(types, np.where(is_wrong, of_row, -1), scorer_of(metric, perfect))


def output_errors(rows: Sequence[LoggedRow], is_right: Mask, metric: str) -> dict[ErrorType, Mask]:
    """Return the wrong rows for each error of format or output, such as being blank or cut off."""
    logged = LoggedMeasure(mean_of("", is_right), lambda: mean_of("", [True] * len(rows)))
    repairs = logged_repairs(rows, logged, metric)
    return {each.error: each.rows for each in repairs if each.error.group != ErrorGroup.CONTENT}


def _option_errors(rows: Sequence[LoggedRow]) -> dict[str, ErrorType]:
    """Return an error type “wrongly chose X” for each choice X that many of the questions have."""
    offered = Counter(text for row in rows for text, _ in row.choices).most_common(_MOST_OPTIONS)
    description = "The model chose this option where another one is right."
    return {
        text: ErrorType(f"wrongly chose {shortened(text, 40)}", ErrorGroup.CONTENT, description)
        for text, count in offered
        if count > max(1, _COMMON * len(rows))
    }


def _errors(
    rows: Sequence[LoggedRow], is_right: Sequence[bool], has_failed: Sequence[bool]
) -> Iterator[ErrorType]:
    """Yield the type of error that each row of one subtask has, if it loses points."""
    problems = with_extractions([Problem(_targets(r), r.input) for r in rows], [""] * len(rows))
    flags = cut_off([Attempt(row.output or "", row.stop_reason) for row in rows], is_right)
    for row, problem, is_cut_off, failed in zip(
        cancellable(rows), problems, flags, has_failed, strict=True
    ):
        if row.output is None:
            yield WRONG_OPTION if failed and row.choices else OTHER
        elif failed and problem.gold:
            yield output_error(row.output, problem, is_cut_off=is_cut_off, is_logged=True)
        else:
            yield NO_PREDICTION if not row.output.strip() else CUT_OFF if is_cut_off else OTHER


def _targets(row: LoggedRow) -> list[str]:
    """Return the accepted answers. A log has them as a Python list, or joined by semicolons."""
    texts = [str(text) for text in as_list(row.target)]
    is_joined = len(texts) == 1 and "\n" not in row.target
    return texts[0].split("; ") if is_joined else texts
