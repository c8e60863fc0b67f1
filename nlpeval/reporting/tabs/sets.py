"""Each system on each test set, and their mean."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import plotly.graph_objects as go

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import Selection
from nlpeval.reporting import tables
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.paper import table_of
from nlpeval.reporting.score_columns import (
    MEAN,
    ScoreColumn,
    each_set,
    left_out_sets,
    score_column,
    with_a_scored_metric,
)
from nlpeval.reporting.sections import Link, Section, Tab
from nlpeval.utils.wording import SIGNIFICANCE, counted, listed, make_unique


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    """Sets run downwards, since there may be dozens."""
    evaluation, sets = focus.evaluation, focus.evaluation.sets
    assert sets
    names, by_set = evaluation.system_names, each_set(focus)
    of_sets = [
        score_column(on_set, with_a_scored_metric(on_set).metric, name)
        for name, on_set in by_set.items()
    ]
    of_sets = [column for column in of_sets if column.size] or of_sets
    lines: list[tuple[ScoreColumn, Selection]] = [
        (column, (sets.condition(column.name),)) for column in of_sets
    ]
    are_alike = all(column.metric == focus.metric for column in of_sets)
    note = focus.measure.title + ("." if are_alike else ", where no other metric is named.")
    if sum(column.metric == focus.metric for column in of_sets) > 1:
        lines.append((score_column(focus, focus.metric, MEAN), ()))
        note += f" {sets.weighting}" + (
            "" if are_alike else " Sets with another metric are not in it."
        )
        if left_out := left_out_sets(evaluation, focus.metric):
            note += f" The mean leaves out {listed(left_out)}."
    if focus.has_several_systems:
        note += f" * marks a difference from {focus.baseline.name} at p < {SIGNIFICANCE}."
    columns = [column for column, _ in lines]
    texts = [[figure.plain for figure in column.figures()] for column in columns]
    section = Section(
        title="Test sets",
        answer=_leaders(names, of_sets) if focus.has_several_systems else "",
        note=note,
        table=tables.frame(
            [
                (sets.feature, _titles(focus, columns)),
                ("examples", [column.size for column in columns]),
                *zip(names, zip(*texts, strict=True), strict=True),
            ]
        ),
        numbers=table_of(focus, columns),
        chart=partial(_chart, focus, columns),
        links=[
            Link(selection, system=name, metric=column.metric)
            for column, selection in lines
            for name in names
        ],
    )
    return [section]


def _titles(focus: Focus[Evaluation], columns: Sequence[ScoreColumn]) -> list[str]:
    return make_unique(
        [c.name if c.metric == focus.metric else f"{c.name} ({c.measure.title})" for c in columns]
    )


def _leaders(names: Sequence[str], columns: Sequence[ScoreColumn]) -> str:
    wins = np.sum([[f.is_best for f in column.figures()] for column in columns], axis=0, dtype=int)
    if not np.any(wins):
        return ""
    best = int(np.argmax(wins))
    return f"{names[best]} is best or tied on {wins[best]} of {counted(len(columns), 'set')}."


def _chart(focus: Focus[Evaluation], columns: Sequence[ScoreColumn]) -> go.Figure:
    """Sets differ more than systems do, so a colour is the lead over the baseline in its set."""
    cells, names = [], focus.evaluation.system_names
    for title, column in zip(_titles(focus, columns), columns, strict=True):
        base = column.scores[focus.method.baseline].value if focus.has_several_systems else 0
        for name, score, figure in zip(names, column.scores, column.figures(), strict=True):
            lead = None
            if score.value is not None and base is not None:
                lead = column.measure.sign * (score.value - base)
            cells.append(Cell(title, name, lead, figure.plain))
    return heat_map(cells, middle=0 if focus.has_several_systems else None)


SETS: Tab[Focus[Evaluation]] = Tab(
    name="sets",
    title="Test sets",
    sections=_sections,
    applies=lambda focus: focus.evaluation.sets is not None,
)
