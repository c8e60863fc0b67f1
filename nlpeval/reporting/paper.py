"""The table for a paper: every system's score on every metric and test set, with a caption."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import selection_text
from nlpeval.reporting import tables
from nlpeval.reporting.export.latex import excess_width
from nlpeval.reporting.result_table import ResultTable, header_texts
from nlpeval.reporting.score_columns import (
    MEAN,
    ScoreColumn,
    each_set,
    is_split_by_set,
    mean_note,
    name_of_test,
    score_column,
    scored_metrics,
)
from nlpeval.utils.wording import SIGNIFICANCE, counted, joined, plural


def paper_table(focus: Focus[Evaluation], columns: Sequence[ScoreColumn] = ()) -> ResultTable:
    """Return a table of these columns, or by default of every metric on every test set.

    Its data has a row for each system. Its printed form is transposed if that fits the page better.
    """
    columns = columns or _all_columns(focus)
    systems = pd.Index(focus.evaluation.system_names, name="System")
    cells = pd.DataFrame([column.cells() for column in columns], _headings(columns), systems)
    by_row = cells.T.reset_index(col_level=-1, allow_duplicates=True)
    by_column = cells.reset_index(allow_duplicates=True)
    is_transposed = excess_width(by_column) < excess_width(by_row)
    numbers: list[tables.Column] = [("System", systems)]
    for title, column in zip(header_texts(cells.T), columns, strict=True):
        numbers += _numbers(title, column)
    caption = " ".join(_caption(focus, columns, "row" if is_transposed else "column"))
    return ResultTable(tables.frame(numbers), caption, by_column if is_transposed else by_row)


def _all_columns(focus: Focus[Evaluation]) -> list[ScoreColumn]:
    metrics, columns = scored_metrics(focus.evaluation), []
    by_set = each_set(focus) if is_split_by_set(focus) else {}
    for metric in metrics:
        of_sets = [score_column(on_set, metric, name) for name, on_set in by_set.items()]
        of_sets = [column for column in of_sets if column.size]
        columns += [*of_sets, score_column(focus, metric, MEAN)] if len(of_sets) > 1 else of_sets
    return columns or [score_column(focus, metric) for metric in metrics]


def _headings(columns: Sequence[ScoreColumn]) -> pd.Index:
    """Label each column by its metric, by its test set, or by both if both vary."""
    metrics = pd.Index([column.measure.title for column in columns], name="Metric")
    sets = pd.Index([column.name for column in columns], name="Test set")
    if not columns[0].name:
        return metrics
    has_one_metric = len({column.metric for column in columns}) == 1
    return sets if has_one_metric else pd.MultiIndex.from_arrays([metrics, sets])


def _numbers(title: str, column: ScoreColumn) -> Iterator[tables.Column]:
    """Yield the unrounded scores, and then their standard deviations and p-values if any."""
    scores = column.scores.values()
    yield title, np.array([score.value for score in scores], float)
    for name, values in ("sd", [each.sd for each in scores]), ("p", [each.p for each in scores]):
        if any(value is not None for value in values):
            yield f"{title} {name}", np.array(values, float)


def _caption(focus: Focus[Evaluation], columns: Sequence[ScoreColumn], line: str) -> Iterator[str]:
    """Yield the caption's sentences. `line` is "row" or "column": where one metric's scores are."""
    evaluation = focus.evaluation
    last_of_metric = list({column.metric: column for column in columns}.values())
    scores = [score for column in columns for score in column.scores.values()]
    what = columns[0].measure.title if len(last_of_metric) == 1 else "Scores"
    yield f"{what} on {_test_data(focus, columns)}."
    has_mean = len(columns) > len(last_of_metric)
    if has_mean:
        yield mean_note(focus)
    if lower := [each.measure.title for each in last_of_metric if each.measure.sign < 0]:
        yield f"For {joined(lower)}, lower is better."
    if any(score.value is None for score in scores):
        yield "A dash means that there is no score."
        if has_mean:
            yield "The mean covers only the test sets on which every system has a score."
    runs = {len(measure.runs) for measure in evaluation.measures(focus.metric)} - {0}
    if runs:
        counts = " or ".join(map(str, sorted(runs)))
        yield f"Scores are the mean ± the standard deviation of {counts} training runs."
    if focus.has_several_systems:
        yield f"The best score in each {line} is in bold."
    if any(score.p is not None for score in scores):
        units = plural(evaluation.documents.unit if evaluation.documents else evaluation.unit)
        yield f"* marks a significant difference from {focus.baseline.name} (p < {SIGNIFICANCE}),"
        yield f"by {name_of_test(focus)}, over {units}{' and training runs' if runs else ''}."
        if len(evaluation.systems) > 2:
            yield f"Within a {line}, p is corrected for all pairs of systems by Holm's method."
    yield from _signatures(last_of_metric)


def _test_data(focus: Focus[Evaluation], columns: Sequence[ScoreColumn]) -> str:
    """Say how many examples and test sets the scores are computed from."""
    names = {column.name for column in columns}
    sizes = [each.evaluation.kept_count for name, each in each_set(focus).items() if name in names]
    size = counted(sum(sizes) or max(column.size for column in columns), focus.evaluation.unit)
    if focus.view.obeyed:
        size += f" where {selection_text(focus.view.obeyed)}"
    return f"{counted(len(sizes), 'test set')} ({size})" if sizes else size


def _signatures(columns: Sequence[ScoreColumn]) -> Iterator[str]:
    titles: dict[str, list[str]] = {}
    for column in columns:
        for signature in dict.fromkeys(s.signature for s in column.scores.values() if s.signature):
            titles.setdefault(signature, []).append(column.measure.title)
    return (f"{joined(alike)} signature: {signature}." for signature, alike in titles.items())
