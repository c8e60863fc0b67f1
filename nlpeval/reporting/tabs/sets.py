"""The tab with every system's score on each test set, and the mean over the sets."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import plotly.graph_objects as go

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.reporting import tables
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.paper import paper_table
from nlpeval.reporting.score_columns import (
    MEAN,
    ScoreColumn,
    each_set,
    mean_note,
    score_column,
    with_a_scored_metric,
)
from nlpeval.reporting.sections import Section, Tab, ViewLink
from nlpeval.utils.wording import SIGNIFICANCE, counted, make_unique


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    """Return a table with a row for each test set, since there may be dozens of them."""
    sets, names = focus.evaluation.sets, focus.evaluation.system_names
    assert sets
    columns = [
        score_column(on_set, with_a_scored_metric(on_set).metric, name)
        for name, on_set in each_set(focus).items()
    ]
    columns = [column for column in columns if column.size] or columns
    answer = _most_wins(names, columns)
    links = [
        ViewLink((sets.condition(column.name),), system=name, metric=column.metric)
        for column in columns
        for name in names
    ]
    others = sum(column.metric != focus.metric for column in columns)
    note = f"The scores are {focus.measure.title}"
    note += ", unless another metric is named." if others else "."
    if len(columns) - others > 1:
        columns.append(score_column(focus, focus.metric, MEAN))
        links += [ViewLink((), system=name, metric=focus.metric) for name in names]
        note += f" {mean_note(focus)}"
        if others:
            note += " Test sets with another metric are not in the mean."
    if focus.has_several_systems:
        baseline = focus.baseline.name
        note += f" * marks a significant difference from {baseline} (p < {SIGNIFICANCE})."
    titles = make_unique([_title(column, focus.metric) for column in columns])
    sizes = [column.size for column in columns]
    labels: list[tables.Column] = [(sets.feature, titles), ("examples", sizes)]
    by_system = zip(*(map(str, column.cells()) for column in columns), strict=True)
    section = Section(
        title="Test sets",
        answer=answer,
        note=note,
        table=tables.frame([*labels, *zip(names, by_system, strict=True)]),
        numbers=paper_table(focus, columns),
        chart=partial(_chart, focus, titles, columns),
        links=links,
    )
    return [section]


def _title(column: ScoreColumn, metric: str) -> str:
    return column.name if column.metric == metric else f"{column.name} ({column.measure.title})"


def _most_wins(names: Sequence[str], columns: Sequence[ScoreColumn]) -> str:
    """Say which system is best on the most test sets. With one system, say nothing."""
    wins = np.sum([[cell.is_best for cell in column.cells()] for column in columns], 0, int)
    if not np.any(wins):
        return ""
    best, sets = int(np.argmax(wins)), counted(len(columns), "test set")
    return f"{names[best]} is best or tied for best on {wins[best]} of {sets}."


def _chart(
    focus: Focus[Evaluation], titles: Sequence[str], columns: Sequence[ScoreColumn]
) -> go.Figure:
    """Draw the scores as a heat map, coloured by each system's lead over the baseline."""
    cells = []
    for title, column in zip(titles, columns, strict=True):
        base = column.scores[focus.baseline.name].value if focus.has_several_systems else 0
        for (name, score), cell in zip(column.scores.items(), column.cells(), strict=True):
            lead = None
            if score.value is not None and base is not None:
                lead = column.measure.sign * (score.value - base)
            cells.append(Cell(title, name, lead, str(cell)))
    return heat_map(cells, middle=0 if focus.has_several_systems else None)


SETS: Tab[Focus[Evaluation]] = Tab(
    name="sets",
    title="Test sets",
    sections=_sections,
    applies=lambda focus: focus.evaluation.sets is not None,
)
