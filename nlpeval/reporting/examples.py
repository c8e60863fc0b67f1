"""An evaluation's examples, as a table and as cards."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import BETTER, WORSE, Focus
from nlpeval.core.evaluation import Cell, Columns, Evaluation, System, cached_for_all_rows
from nlpeval.inputs.adapters.export import list_cell
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.result_table import cell_text
from nlpeval.reporting.tables import Column, frame
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure

_NAME_WIDTH = 24
_ALL_SYSTEMS_UP_TO = 3  # With more, a card has only the baseline and its rival.


@cached_for_all_rows
def all_examples(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each example, with its texts, each system's scores and outputs, and features."""
    columns: list[Column] = [("id", evaluation.ids), *_flat(evaluation.texts)]
    for system in evaluation.systems:
        measures = {key: system.measures[key] for key in evaluation.metrics}
        scores = {key: measure.each() for key, measure in measures.items() if measure.scores_rows}
        known = [(key, values) for key, values in scores.items() if np.isfinite(values).any()]
        columns += _of_system(evaluation, system, [*known, *_flat(system.outputs)])
    features = evaluation.features.items()
    columns += _flat({name: each.values for name, each in features if name not in evaluation.texts})
    return frame([*columns, *_flat(evaluation.long_texts)])


def brief_examples(focus: Focus[Evaluation], systems: Sequence[System] = ()) -> pd.DataFrame:
    """A row for each example, with no more than a card has, or with these systems alone."""
    evaluation = focus.evaluation
    columns: list[Column] = [("id", evaluation.ids), *_flat(evaluation.texts)]
    for system in systems or carded_systems(focus):
        measure = focus.row_measure(system)
        outputs = [*_flat(system.outputs), (measure.title, measure.each())]
        columns += _of_system(evaluation, system, outputs)
    return frame(columns)


def _flat(columns: Columns) -> list[Column]:
    """Lists are written so that they can be read back."""

    def in_one_cell(cell: Cell) -> Cell:
        return list_cell(cell) if isinstance(cell, list | tuple) else cell

    return [(name, list(map(in_one_cell, cells))) for name, cells in columns.items()]


def _of_system(evaluation: Evaluation, system: System, columns: Sequence[Column]) -> list[Column]:
    prefix = f"{system.name} " if len(evaluation.systems) > 1 else ""
    return [(prefix + name, cells) for name, cells in columns]


def carded_systems(focus: Focus[Evaluation]) -> Sequence[System]:
    systems = focus.evaluation.systems
    return systems if len(systems) <= _ALL_SYSTEMS_UP_TO else focus.pair


def output_line(
    focus: Focus[Evaluation], system: System, row: int, text: str, verdict: str = ""
) -> Line:
    """A system's output in its colour, with a verdict or else its score on the row."""
    score = "" if verdict else row_score(focus, system, row)
    name = short_names(focus.evaluation)[system.name]
    return Line(name, text, aside=verdict or score, shade=focus.shade(system))


def short_names(evaluation: Evaluation) -> dict[str, str]:
    """For labels, by the systems' whole names."""
    names = tuple(evaluation.system_names)
    short = evaluation.cache.get(("short names", names), lambda: told_apart(names, _NAME_WIDTH))
    return dict(zip(names, short, strict=True))


def row_score(focus: Focus[Evaluation], system: System, row: int) -> str:
    """A system's score on one row, and whether that beats the baseline's."""

    def value_of(scored: System) -> float | None:
        key = "row scores", scored.name, focus.metric
        return none_if_nan(focus.evaluation.cache.get(key, focus.row_measure(scored).each)[row])

    measure, value, base = focus.row_measure(system), value_of(system), value_of(focus.baseline)
    if value is None:
        return ""
    score = f"{measure.title} {figure(value, measure.digits)}"
    if measure.runs:
        score += f" over {len(measure.runs)} runs"
    if base is None or math.isclose(value, base, abs_tol=1e-9):
        return score
    return f"{score} · {BETTER if measure.sign * (value - base) > 0 else WORSE}"


def with_score(verdict: str, focus: Focus[Evaluation], system: System, row: int) -> str:
    return " · ".join(filter(None, [verdict, row_score(focus, system, row)]))


def text_lines(columns: Columns, row: int) -> list[Line]:
    return [Line(name, cell_text(cells[row])) for name, cells in columns.items()]


def plain_cards(focus: Focus[Evaluation], rows: Sequence[int]) -> list[Card]:
    """The texts and the outputs as they are, for a task with no cards of its own."""
    return [_plain_card(focus, row) for row in rows]


def _plain_card(focus: Focus[Evaluation], row: int) -> Card:
    outputs = [
        output_line(
            focus, system, row, " · ".join(cell_text(c[row]) for c in system.outputs.values())
        )
        for system in carded_systems(focus)
    ]
    return Card(
        lines=[*text_lines(focus.evaluation.texts, row), *outputs],
        folded=text_lines(focus.evaluation.long_texts, row),
    )
