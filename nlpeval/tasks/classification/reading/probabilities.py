"""Reading a system's class scores: probabilities or logits, in a list or in several columns."""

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
    """Return whether a column's cells are lists of numbers, judging by the first filled one."""
    first = next(filter(None, cells), "")
    items = _items(first)
    is_list = isinstance(first, list) or (as_number(first) is None and "" not in items)
    return is_list and len(items) > 1 and None not in map(as_number, filter(None, items))


def score_columns(table: Table) -> Sequence[str]:
    """Return the columns that hold a system's class scores, if it has any."""
    predictions = table.roles[PREDICTION.name]
    has_lists = predictions and holds_scores(table.column(predictions[0]))
    return predictions if has_lists else table.roles.get(PROBABILITIES.name, ())


def has_only_scores(table: Table) -> bool:
    """Return whether a system gives class scores and no predicted labels."""
    return table.roles[PREDICTION.name] in ((), score_columns(table))


def class_scores(table: Table) -> list[list[float | None]]:
    """Return each row's class scores. A single number is the score of the second of two classes."""
    if len(columns := score_columns(table)) > 1:
        return [list(map(as_number, row)) for row in zip(*map(table.column, columns), strict=True)]
    if holds_scores(cells := table.column(columns[0])):
        return [list(map(as_number, _items(cell))) for cell in cells]
    second = np.array(list(map(as_number, cells)), float)
    if "logit" in columns[0].lower() or ((second < 0) | (second > 1)).any():
        second = (1 + np.tanh(second / 2)) / 2  # The sigmoid function, which cannot overflow.
    return [[1 - each, each] for each in second.tolist()]


def class_probabilities(table: Table, labels: Labels) -> tuple[Floats, bool]:
    """Return the probabilities as rows × classes, and whether the column names gave their order.

    If all scores lie between 0 and 1 they are probabilities, and are renormalised because they may
    be rounded. Otherwise they are logits, and go through a softmax. A blank row gives NaN.
    """
    size, order, columns = len(labels.names), labels.order, score_columns(table)
    named = {c: place for c in columns if table.has_header and (place := _class_of(c, labels)) >= 0}
    if sorted(named.values()) == sorted(order):
        table, order = table.with_role(PROBABILITIES.name, *named), list(named.values())
    elif len(columns) == 1 and list(named.values()) == order[:1]:
        order.reverse()  # The only column is named after the first class.
    scores = np.full((len(table), size), np.nan)
    for row, numbers in enumerate(class_scores(table)):
        if len(numbers) == size:
            scores[row] = np.array(numbers, float)
        elif any(number is not None for number in numbers):
            problem = f"it has {len(numbers)} scores for the {size} classes {listed(labels.names)}."
            advice = "Give one score for each class, or list all classes in the label order."
            raise table.error(f"{problem} {advice}", row, SetOption(LABELS.name))
    if ((scores < 0) | (scores > 1)).any():
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
    totals = scores.sum(axis=1, keepdims=True)
    are_named = all(name in named and not name[-1].isdigit() for name in score_columns(table))
    return (scores / np.where(totals, totals, np.nan))[:, np.argsort(order)], are_named


def _items(cell: object) -> Sequence[object]:
    return cell if isinstance(cell, list) else re.split(r"[\s,;]+", str(cell).strip("[] "))


def _class_of(column: str, labels: Labels) -> int:
    """Return the class that a column is named after, as in `p_neutral` or `logit_1`, or else -1."""
    known, name = labels.by_integer | labels.by_name, plain_name(column)
    return known.get(name, known.get(name.partition("_")[2], -1))
