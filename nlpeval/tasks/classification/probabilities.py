"""Scores for each class: probabilities or logits, in a list or in a column for each class."""

import re
from collections.abc import Sequence

import numpy as np

from nlpeval.core.notices import SetOption
from nlpeval.inputs.tables.cells import as_number, plain_name
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import Labels
from nlpeval.tasks.classification.roles import PREDICTION, PROBABILITIES
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import listed


def holds_scores(cells: Sequence[object]) -> bool:
    """Return whether a column has a list of numbers in each cell."""
    first = next(filter(None, cells), "")
    items = _items(first)
    is_list = isinstance(first, list) or (as_number(first) is None and "" not in items)
    return is_list and len(items) > 1 and all(map(_is_score, items))


def score_columns(table: Table) -> Sequence[str]:
    """Return the columns that hold a system's scores for the classes."""
    predictions = table.roles[PREDICTION.name]
    has_lists = predictions and holds_scores(table.column(predictions[0]))
    return predictions if has_lists else table.roles.get(PROBABILITIES.name, ())


def class_scores(table: Table, columns: Sequence[str]) -> list[list[float | None]]:
    """Return each row's scores. A lone number is the second class's probability or logit."""
    if len(columns) > 1:
        return [list(map(as_number, row)) for row in zip(*map(table.column, columns), strict=True)]
    if holds_scores(cells := table.column(columns[0])):
        return [list(map(as_number, _items(cell))) for cell in cells]
    second = np.array(list(map(as_number, cells)), float)
    is_logit = "logit" in columns[0].lower() or ((second < 0) | (second > 1)).any()
    if is_logit:
        second = (1 + np.tanh(second / 2)) / 2
    return [[1 - each, each] for each in second.tolist()]


def class_probabilities(table: Table, labels: Labels) -> tuple[Floats, bool]:
    """Return each class's probability (NaN in a blank row), and whether columns name the classes.

    Scores between 0 and 1 are probabilities, and are renormalised since they may be rounded.
    Other scores are logits.
    """
    size, order, columns = len(labels.names), list(labels.order), score_columns(table)
    named = {c: place for c in columns if table.has_header and (place := _class_of(c, labels)) >= 0}
    if sorted(named.values()) == sorted(order):
        columns, order = list(named), list(named.values())
    elif len(columns) == 1 and list(named.values()) == order[:1]:
        order.reverse()  # The lone column is named after the first class.
    scores = np.full((len(table), size), np.nan)
    for row, numbers in enumerate(class_scores(table, columns)):
        if len(numbers) == size:
            scores[row] = np.array(numbers, float)
        elif any(number is not None for number in numbers):
            raise table.error(
                f"it has {len(numbers)} scores for the {size} classes {listed(labels.names)}. "
                "Give one for each class, or name all classes in the label order.",
                row,
                SetOption(LABELS.name),
            )
    if ((scores < 0) | (scores > 1)).any():
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
    totals = scores.sum(axis=1, keepdims=True)
    are_named = len(named) == len(columns) and not any(name[-1].isdigit() for name in columns)
    return (scores / np.where(totals, totals, np.nan))[:, np.argsort(order)], are_named


def _is_score(item: object) -> bool:
    return item == "" or as_number(item) is not None


def _items(cell: object) -> Sequence[object]:
    return cell if isinstance(cell, list) else re.split(r"[\s,;]+", str(cell).strip("[] "))


def _class_of(column: str, labels: Labels) -> int:
    """Return the class in a name such as `neutral`, `p_neutral` or `logit_1`, or -1."""
    known, name = labels.coded | labels.spelled, plain_name(column)
    return known.get(name, known.get(name.partition("_")[2], -1))
