"""The table for a paper: systems by metrics, each on every test set and as their mean."""

from collections.abc import Iterator, Sequence

import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import selection_text
from nlpeval.reporting import tables
from nlpeval.reporting.export.formats import captioned, typeset
from nlpeval.reporting.export.latex import Figure, Heading, Row, excess_width
from nlpeval.reporting.score_columns import (
    ScoreColumn,
    each_set,
    is_split_by_set,
    left_out_sets,
    score_column,
    set_columns,
)
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs.systems import SYSTEMS, scored_metrics
from nlpeval.utils.wording import SIGNIFICANCE, counted, joined, listed, plural


def paper_table(focus: Focus[Evaluation]) -> pd.DataFrame:
    return table_of(focus, _all_columns(focus))


def _all_columns(focus: Focus[Evaluation]) -> list[ScoreColumn]:
    metrics = scored_metrics(focus.evaluation)
    by_set = (
        [each for key in metrics for each in set_columns(focus, key)]
        if is_split_by_set(focus)
        else []
    )
    return by_set or [score_column(focus, metric) for metric in metrics]


def table_of(focus: Focus[Evaluation], columns: Sequence[ScoreColumn]) -> pd.DataFrame:
    """Numbers, with a row for each system. Markdown and LaTeX show them rounded and marked."""
    names = focus.evaluation.system_names
    titled = zip(columns, map(str, _headings(columns)), strict=True)
    numbers = (part for column, title in titled for part in column.numbers(title))
    grid, line = _grid(names, columns)
    caption = " ".join(_caption(focus, columns, line))
    return typeset(captioned(tables.frame([("System", names), *numbers]), caption), grid)


def _grid(systems: Sequence[str], columns: Sequence[ScoreColumn]) -> tuple[list[Row], str]:
    """The way round that fits better, and whether a row or a column holds rival scores."""
    rows = zip(systems, *(column.figures() for column in columns), strict=True)
    upright: list[Row] = [["System", *_headings(columns)], *rows]
    turned = _turned(systems, columns)
    return (turned, "row") if excess_width(turned) < excess_width(upright) else (upright, "column")


def _headings(columns: Sequence[ScoreColumn]) -> list[str]:
    if columns[0].name and _has_several_metrics(columns):
        return [Heading(each.measure.title, " ".join(each.name.split())) for each in columns]
    return [column.name or column.measure.title for column in columns]


def _has_several_metrics(columns: Sequence[ScoreColumn]) -> bool:
    return any(column.metric != columns[0].metric for column in columns)


def _turned(systems: Sequence[str], columns: Sequence[ScoreColumn]) -> list[Row]:
    """With a column for each system, as suits many sets or metrics."""
    labels = {}
    if _has_several_metrics(columns) or not columns[0].name:
        labels["Metric"] = [column.measure.title for column in columns]
    if columns[0].name:
        labels["Test set"] = [column.name for column in columns]
    rows = zip(zip(*labels.values(), strict=True), columns, strict=True)
    return [[*labels, *systems], *([*names, *column.figures()] for names, column in rows)]


def _caption(focus: Focus[Evaluation], columns: Sequence[ScoreColumn], line: str) -> Iterator[str]:
    evaluation = focus.evaluation
    last_of_metric = list({column.metric: column for column in columns}.values())
    names = {column.name for column in columns}
    sizes = [each.evaluation.kept_count for name, each in each_set(focus).items() if name in names]
    size = counted(sum(sizes) or max(column.size for column in columns), evaluation.unit)
    if focus.view.obeyed:
        size += f" where {selection_text(focus.view.obeyed)}"
    if sizes:
        size = f"{counted(len(sizes), 'test set')} ({size})"
    yield f"{columns[0].measure.title if len(last_of_metric) == 1 else 'Scores'} on {size}."
    has_mean = len(columns) > len(last_of_metric)
    if has_mean and evaluation.sets:
        yield evaluation.sets.weighting
        if left_out := left_out_sets(evaluation, focus.metric):
            yield f"The mean {focus.measure.title} leaves out {listed(left_out)}."
    if lower := [c.measure.title for c in last_of_metric if not c.measure.higher_is_better]:
        yield f"For {joined(lower)}, lower is better."
    if not all(column.is_complete for column in columns):
        yield "A dash stands for no score."
        if has_mean:
            yield "The mean is over the sets on which every system has one."
    runs = {len(measure.runs) for measure in evaluation.measures(focus.metric)} - {0}
    if runs:
        counts = " or ".join(map(str, sorted(runs)))
        yield f"± is the standard deviation of {counts} training runs, after their mean."
    if focus.has_several_systems:
        yield f"The best in each {line} is in bold."
    if any(score.p is not None for column in columns for score in column.scores):
        drawn = plural(evaluation.documents.unit if evaluation.documents else evaluation.unit)
        yield f"* marks a difference from {focus.baseline.name} at p < {SIGNIFICANCE},"
        yield f"by {focus.method.described}, over {drawn}{' and training runs' if runs else ''}."
        if len(evaluation.systems) > 2:
            yield f"Within a {line}, p is corrected for all pairs of systems by Holm's method."
    yield from _signatures(last_of_metric)


def _signatures(columns: Sequence[ScoreColumn]) -> Iterator[str]:
    titles: dict[str, list[str]] = {}
    for column in columns:
        for signature in dict.fromkeys(s.signature for s in column.scores if s.signature):
            titles.setdefault(signature, []).append(column.measure.title)
    return (f"{joined(alike)} signature: {signature}." for signature, alike in titles.items())


def _section(focus: Focus[Evaluation]) -> list[Section]:
    columns = _all_columns(focus)
    (header, *rows), _ = _grid(focus.evaluation.system_names, columns)
    texts = ([cell.plain if isinstance(cell, Figure) else cell for cell in row] for row in rows)
    section = Section(
        title="Table for a paper",
        note="As LaTeX or Markdown, it has the best in bold, marks for significance and a caption.",
        table=tables.frame(list(zip(map(str, header), zip(*texts, strict=True), strict=True))),
        numbers=table_of(focus, columns),
    )
    return [section]


PAPER = Tab(
    name="table", title="Table for a paper", part_of=SYSTEMS.name, sections=_section, reported=False
)
