"""Labelled examples: the GLUE and SuperGLUE tasks, and a user's own table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Evaluation, Feature, System
from nlpeval.core.results import Ints, Notice
from nlpeval.formats.columns import Chosen
from nlpeval.formats.load import Data, check_roles
from nlpeval.formats.systems import by_system
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.features import example_features, extra_columns
from nlpeval.tasks.classification.labels import (
    ID,
    PREDICTION,
    PROBABILITIES,
    Labels,
    Predicted,
    prediction_column,
    read_predicted,
    spelling,
)
from nlpeval.tasks.classification.measures import Rows, class_measures, number_measures
from nlpeval.tasks.classification.notices import label_notices
from nlpeval.tasks.classification.reading import Task, in_gold_order, read_gold, read_predictions
from nlpeval.tasks.classification.record import evaluate_record

MAX_CLASSES = 1000
_MAX_CELLS = 30_000_000  # Each row keeps statistics for each class.
_CONFIDENCE_BANDS = [f"{low} to {low + 10}%" for low in range(0, 100, 10)]


@dataclass(frozen=True)
class _Column:
    """Where one system's predictions are. Probabilities in several columns have no one name."""

    table: Table
    name: str | None


@dataclass(frozen=True)
class _Scored:
    labels: Sequence[object]  # Each row's gold label, as it is shown.
    systems: Sequence[System]
    notices: Sequence[Notice] = ()


def evaluate(
    task: Task,
    gold: Data,
    predictions: Data | None,
    order: Sequence[str] | None = None,
    chosen: Chosen | None = None,
) -> Evaluation:
    """With no `predictions`, they are columns beside the gold labels."""
    check_roles(chosen, task.roles)
    table = read_gold(task, gold, chosen)
    id_column = table.find(ID)
    ids = table.keys(id_column) if id_column else [str(row) for row in range(len(table))]
    files = {
        name: read_predictions(task, name, data, chosen)
        for name, data in by_system(predictions, ids=ids).items()
    }
    if any(own.find(ID) for own in files.values()):
        table.index(ids)  # Ids need to be unique only if predictions are joined on them.
    if task.name == "record":
        return evaluate_record(table, ids, files)

    files = {name: in_gold_order(ids, own) for name, own in files.items()}
    columns = {name: _Column(own, prediction_column(own)) for name, own in files.items()}
    rows = Rows.of(task, ids)
    if task.name == "stsb":
        scored = _score_numbers(task, table, columns or _beside(table))
    else:
        scored = _score_classes(task, table, columns or _beside(table), rows, order or ())
    notices = [notice for own in (table, *files.values()) for notice in own.notices]
    return _evaluation(task, table, rows, scored, notices)


def _evaluation(
    task: Task, table: Table, rows: Rows, scored: _Scored, notices: Sequence[Notice]
) -> Evaluation:
    texts = {
        role.name: rows.joined(cells, distinct=True)
        for role in task.text_roles
        if (cells := table.optional_texts(role))
    }
    inputs = [" ".join(own[row] for own in texts.values()) for row in range(len(rows.ids))]
    extras = extra_columns(task, table, rows)
    return Evaluation(
        task.name,
        rows.unit,
        rows.ids,
        {**texts, "label": scored.labels},
        inputs,
        scored.systems,
        partial(example_features, task, texts, inputs, scored.labels, extras),
        [*notices, *scored.notices],
    )


def _beside(table: Table) -> dict[str, _Column]:
    if table.find(PREDICTION) is None and table.find(PROBABILITIES) is not None:
        return {"predictions": _Column(table, None)}
    names = table.find_all(PREDICTION) or [table.require(PREDICTION)]
    return {name: _Column(table, name) for name in names}


def _score_numbers(task: Task, table: Table, columns: Mapping[str, _Column]) -> _Scored:
    truth = table.numbers(table.require(task.label))
    systems = []
    for name, column in columns.items():
        values = column.table.numbers(column.name or column.table.require(PREDICTION))
        measures = number_measures(np.array(truth), np.array(values))
        systems.append(System(name, measures, {"prediction": values}))
    return _Scored(truth, systems)


def _score_classes(
    task: Task, table: Table, columns: Mapping[str, _Column], rows: Rows, order: Sequence[str]
) -> _Scored:
    label_column = table.require(task.label)
    given_names = () if _are_integers(order) else tuple(name.strip() for name in order)
    names = tuple(task.labels) or _own_classes(table, label_column, columns.values(), given_names)
    standard = Labels(names, tuple(range(len(names))), task.aliases)
    labels = standard.ordered(order) if order else standard
    # Within one table, named integers mean the same in every column.
    beside = all(column.table is table for column in columns.values())
    gold_labels = labels if beside and given_names else standard
    truth = gold_labels.read(table, label_column)
    # So there, only an order of integers can set the predictions' coding apart from the gold's.
    if beside and _are_integers(set(table.texts(label_column))):
        spelled = [str(gold_labels.order.index(number)) for number in range(len(names))]
    else:
        spelled = list(names)

    systems, notices = [], list[Notice]()
    for name, column in columns.items():
        found = read_predicted(column.table, column.name, labels)
        systems.append(_class_system(task, name, rows, truth, found, names))
        notices += label_notices(name, truth, found, labels, spelled)
    shown = rows.joined([names[number] for number in truth], distinct=rows.unit == "pair")
    return _Scored(shown, systems, notices)


def _are_integers(labels: Iterable[str]) -> bool:
    return all(spelling(label).isdigit() for label in labels)


def _own_classes(
    table: Table, label_column: str, columns: Iterable[_Column], given_names: tuple[str, ...]
) -> tuple[str, ...]:
    """The classes of a user's table: the gold ones, and any that are only predicted."""
    cells = table.keys(label_column)
    if "" in cells:
        raise table.error("the label is blank. Fill it in, or drop the row.", cells.index(""))
    if given_names:
        return given_names
    found = {spelling(cell): cell for cell in reversed(cells)}  # The first spelling is shown.
    for column in columns:
        found = _predicted_classes(column, found) | found
    if len(found) > MAX_CLASSES or len(found) * len(table) > _MAX_CELLS:
        raise table.error(f"it has {len(found):,} different labels. Check the label column.")
    if _are_integers(found):
        return tuple(sorted(found, key=lambda digits: (len(digits), digits)))
    return tuple(found[name] for name in sorted(found))


def _predicted_classes(column: _Column, known: Mapping[str, str]) -> dict[str, str]:
    """By spelling, the column's labels that are of the same kind as the known ones."""
    cells = column.table.columns[column.name] if column.name else []
    own = {spelling(cell): cell for cell in cells if isinstance(cell, str) and cell.strip()}
    numeric = _are_integers(known)
    if own.keys() & known.keys():
        alike = str.isdigit if numeric else lambda name: as_number(name) is None
        return {name: cell for name, cell in own.items() if alike(name)}
    if own and _are_integers(own) and not numeric:
        raise column.table.error(
            "its labels are integers and the gold labels are names. Say what 0, 1, … stand "
            f"for, as in --labels {','.join(sorted(known.values())[:8])}."
        )
    return {}


def _class_system(
    task: Task, name: str, rows: Rows, truth: Ints, found: Predicted, names: Sequence[str]
) -> System:
    predicted = found.values.astype(int)
    measures = class_measures(task, rows, truth, predicted, names)
    shown = rows.joined([names[number] for number in predicted])
    outputs: dict[str, Sequence[object]] = {"prediction": shown}
    if rows.unit != "example":  # A row of several predictions has no one label or confidence.
        return System(name, measures, outputs)
    features = {"prediction": Feature(shown, order=names)}
    if found.confidence is not None:
        outputs["confidence"] = found.confidence.tolist()
        bands = [_CONFIDENCE_BANDS[min(9, int(10 * value))] for value in found.confidence]
        features["confidence"] = Feature(bands, order=_CONFIDENCE_BANDS)
    return System(name, measures, outputs, features.copy)
