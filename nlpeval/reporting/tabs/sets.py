"""Each system on each test set, and their mean."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import plotly.graph_objects as go

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.wording import SIGNIFICANCE, counted, distinct
from nlpeval.reporting import tables
from nlpeval.reporting.paper import ScoreColumn, each_set, paper_table, set_columns
from nlpeval.reporting.plots import Cell, heat_map
from nlpeval.reporting.sections import Link, Section, Tab


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    """Sets run downwards, since there may be dozens."""
    evaluation, sets = focus.evaluation, focus.evaluation.sets
    assert sets
    names, by_set, columns = evaluation.system_names, each_set(focus), set_columns(focus)
    selections = [*((sets.condition(name),) for name in by_set), ()]
    texts = [[figure.plain for figure in column.figures()] for column in columns]
    sizes = [each.evaluation.kept_count for each in (*by_set.values(), focus)]
    note = f"{focus.measure.title}. Each set counts equally in the mean."
    if focus.has_several_systems:
        note += f" * marks a difference from {focus.baseline.name} at p < {SIGNIFICANCE}."
    section = Section(
        title="Test sets",
        answer=_leaders(names, columns[:-1]) if focus.has_several_systems else "",
        note=note,
        table=tables.frame(
            [
                (sets.feature, [column.title for column in columns]),
                ("examples", sizes),
                *zip(names, zip(*texts, strict=True), strict=True),
            ]
        ),
        numbers=paper_table(focus),
        chart=partial(_chart, focus, columns),
        links=[Link(selection, system=name) for selection in selections for name in names],
    )
    return [section]


def _leaders(names: Sequence[str], columns: Sequence[ScoreColumn]) -> str:
    wins = np.sum([[f.is_best for f in column.figures()] for column in columns], axis=0, dtype=int)
    if not np.any(wins):
        return ""
    best = int(np.argmax(wins))
    return f"{names[best]} is best or tied on {wins[best]} of {counted(len(columns), 'set')}."


def _chart(focus: Focus[Evaluation], columns: Sequence[ScoreColumn]) -> go.Figure:
    """Sets differ more than systems do, so a colour is the lead over the baseline in its set."""
    cells, names = [], focus.evaluation.system_names
    for title, column in zip(distinct([each.title for each in columns]), columns, strict=True):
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
