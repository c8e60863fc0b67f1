"""Scores for each class: probabilities or logits, in a list or in a column a class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.arrays import Floats
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.labels import PREDICTION, PROBABILITIES, Labels


@dataclass(frozen=True)
class ClassScores:
    probabilities: Floats  # In the order of the classes' names. NaN in a row that has none.
    are_named: bool  # Or else only their order says which class each is for.


def holds_lists(table: Table, column: str) -> bool:
    cell = next(filter(None, table.columns[column]), "")
    if isinstance(cell, list):
        return True
    parts = _split(cell)
    is_one_number = as_number(cell) is not None  # With a decimal comma.
    return len(parts) > 1 and not is_one_number and None not in map(as_number, parts)


def classes_scored(table: Table) -> int:
    """How many classes the table has scores for, as far as its shape tells."""
    columns = _score_columns(table)
    if len(columns) == 1 and holds_lists(table, columns[0]):
        return len(_split(next(filter(None, table.columns[columns[0]]))))
    return len(columns)


def class_scores(table: Table, labels: Labels) -> ClassScores | None:
    size, order = len(labels.names), list(labels.order)
    columns, has_labels = _score_columns(table), table.find(PREDICTION) is not None
    named = [_class_named(name, labels) if table.has_header else -1 for name in columns]
    if len(columns) > size and sorted(place for place in named if place >= 0) == sorted(order):
        columns = [column for column, place in zip(columns, named, strict=True) if place >= 0]
        named = [place for place in named if place >= 0]
    if len(columns) == 1 and holds_lists(table, columns[0]):
        scores = _listed_scores(table, columns[0], size)
    elif len(columns) == size and (table.has_header or not has_labels):
        scores = np.array([_numbers(table.columns[name]) for name in columns]).T
        if sorted(named) == sorted(order):
            order = named
    elif len(columns) == 1 and size == 2 and not has_labels:
        scores = _binary_scores(table, columns[0])
        if named == order[:1]:  # The column is named after the first class.
            order.reverse()
    else:
        return None
    known = scores[~np.isnan(scores).any(axis=1)]
    if (known < 0).any() or not np.allclose(known.sum(axis=1), 1, atol=0.02):
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities = (scores / scores.sum(axis=1, keepdims=True))[:, np.argsort(order)]
    are_named = min(named) >= 0 and not any(name[-1].isdigit() for name in columns)
    return ClassScores(probabilities, are_named)


def _score_columns(table: Table) -> list[str]:
    column = table.find(PREDICTION)
    if column is not None and holds_lists(table, column):
        return [column]
    return table.find_all(PROBABILITIES)


def _split(cell: object) -> Sequence[object]:
    return cell if isinstance(cell, list) else re.split(r"[\s,;]+", str(cell).strip("[] "))


def _numbers(cells: Sequence[object]) -> Floats:
    return np.array([as_number(cell) for cell in cells], float)


def _class_named(column: str, labels: Labels) -> int:
    """The class in a name such as `neutral`, `p_neutral` or `logit_1`, or -1."""
    known, name = labels.coded | labels.spelled, plain_name(column)
    return known.get(name, known.get(name.partition("_")[2], -1))


def _listed_scores(table: Table, column: str, size: int) -> Floats:
    scores = np.full((len(table), size), np.nan)
    for row, cells in enumerate(map(_split, table.columns[column])):
        numbers = _numbers(cells)
        if len(cells) == size:
            scores[row] = numbers
        elif not np.isnan(numbers).all():
            problem = f"it has {len(cells)} scores for {size} classes. Give one for each class."
            raise table.error(problem, row)
    return scores


def _binary_scores(table: Table, column: str) -> Floats:
    """Both classes' scores from the second's probability or logit."""
    second = _numbers(table.columns[column])
    is_logit = "logit" in column.lower() or ((second < 0) | (second > 1)).any()
    return np.column_stack([-second / 2, second / 2] if is_logit else [1 - second, second])
