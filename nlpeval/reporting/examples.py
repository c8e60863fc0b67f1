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
_ALL_SYSTEMS_UP_TO = 3


@cached_for_all_rows
def all_examples(evaluation: Evaluation) -> pd.DataFrame:
    """Return a row for each example, with its texts, features, scores, errors and outputs."""
    columns: list[Column] = [("id", evaluation.ids), *_lists_as_text(evaluation.texts)]
    for system in evaluation.systems:
        measures = {key: system.measures[key] for key in evaluation.metrics}
        scores = {key: measure.each() for key, measure in measures.items() if measure.scores_rows}
        known = [(key, values) for key, values in scores.items() if np.isfinite(values).any()]
        errors = evaluation.error_feature(evaluation.metric())
        outputs = {errors: evaluation.feature(errors, system.name).values, **system.outputs}
        columns += _prefixed(evaluation, system, [*known, *_lists_as_text(outputs)])
    features = evaluation.features.items()
    values = {name: each.values for name, each in features if name not in evaluation.texts}
    return frame([*columns, *_lists_as_text(values), *_lists_as_text(evaluation.long_texts)])


def brief_examples(focus: Focus[Evaluation], systems: Sequence[System] = ()) -> pd.DataFrame:
    """Return a row for each example, with its texts and some systems' outputs and scores.

    By default all systems are included, or if there are many, only the two being compared.
    """
    evaluation = focus.evaluation
    columns: list[Column] = [("id", evaluation.ids), *_lists_as_text(evaluation.texts)]
    for system in systems or carded_systems(focus):
        measure = focus.row_measure(system)
        outputs = [*_lists_as_text(system.outputs), (measure.title, measure.each())]
        columns += _prefixed(evaluation, system, outputs)
    return frame(columns)


def _lists_as_text(columns: Columns) -> list[Column]:
    """Write each list as the text of one cell, in a form that can be read back."""

    def in_one_cell(cell: Cell) -> Cell:
        return list_cell(cell) if isinstance(cell, list | tuple) else cell

    return [(name, list(map(in_one_cell, cells))) for name, cells in columns.items()]


def _prefixed(evaluation: Evaluation, system: System, columns: Sequence[Column]) -> list[Column]:
    """Put the system's name before each column's name, if there are several systems."""
    prefix = f"{system.name} " if len(evaluation.systems) > 1 else ""
    return [(prefix + name, cells) for name, cells in columns]


def carded_systems(focus: Focus[Evaluation]) -> Sequence[System]:
    """Return the systems that a card shows: all, or if there are many, the two being compared."""
    systems = focus.evaluation.systems
    return systems if len(systems) <= _ALL_SYSTEMS_UP_TO else focus.pair


def output_line(
    focus: Focus[Evaluation], system: System, row: int, text: str, verdict: str = ""
) -> Line:
    """Return a card's line for a system's output, followed by `verdict` or else by its score."""
    name = short_names(focus.evaluation)[system.name]
    return Line(name, text, verdict or row_score(focus, system, row), focus.shade(system))


def short_names(evaluation: Evaluation) -> dict[str, str]:
    """Map each system's name to one that is short enough for a label."""
    names = tuple(evaluation.system_names)
    short = evaluation.cache.get(("short names", names), lambda: told_apart(names, _NAME_WIDTH))
    return dict(zip(names, short, strict=True))


def row_score(focus: Focus[Evaluation], system: System, row: int) -> str:
    """Describe a system's score on one example, and whether it beats the baseline's."""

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
    """Return a verdict, such as "wrong", followed by the system's score on the example."""
    return " · ".join(filter(None, [verdict, row_score(focus, system, row)]))


def text_lines(columns: Columns, row: int) -> list[Line]:
    """Return a card's line for each of an example's texts."""
    return [Line(name, cell_text(cells[row])) for name, cells in columns.items()]


def plain_cards(focus: Focus[Evaluation], rows: Sequence[int]) -> list[Card]:
    """Return cards without any highlighting, for a task that has no cards of its own."""
    cards = []
    for row in rows:
        lines = text_lines(focus.evaluation.texts, row)
        for system in carded_systems(focus):
            output = " · ".join(cell_text(cells[row]) for cells in system.outputs.values())
            lines.append(output_line(focus, system, row, output))
        cards.append(Card(lines=lines, folded=text_lines(focus.evaluation.long_texts, row)))
    return cards
