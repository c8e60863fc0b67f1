"""Labelled examples: the GLUE and SuperGLUE tasks, and a user's own table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np

from nlpeval.readers.columns import Chosen, plain_name
from nlpeval.readers.glue import Task, in_gold_order, read_gold, read_predictions
from nlpeval.readers.labels import (
    ID,
    PREDICTION,
    PROBABILITIES,
    Labels,
    Predicted,
    prediction_column,
    read_predicted,
    spelling,
)
from nlpeval.readers.load import Data, check_roles
from nlpeval.readers.systems import by_system
from nlpeval.readers.table import Table, as_number
from nlpeval.results import Floats, Ints, Notice
from nlpeval.tasks.evaluation import Evaluation, Feature, Features, System
from nlpeval.tasks.features import flags, lengths, overlap, with_own_columns
from nlpeval.tasks.glue_scoring import Rows, class_measures, number_measures
from nlpeval.tasks.record import evaluate_record
from nlpeval.text.tokens import has_negation, has_number
from nlpeval.wording import listed

MAX_CLASSES = 1000
_BOOKKEEPING = re.compile(
    r"\w*id[x\d]?|old_index|\w+_parse|label\d|(start|end)\d|span\d_index|version|mark"
)
_CATEGORIES = ("lexical_semantics", "predicate_argument_structure", "logic", "knowledge")
_FAR_BETTER = 0.2


@dataclass(frozen=True)
class _Column:
    """Where one system's predictions are."""

    table: Table
    name: str | None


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
        table.index(ids)
    if task.name == "record":
        return evaluate_record(table, ids, files)
    files = {name: in_gold_order(ids, own) for name, own in files.items()}
    columns = {
        name: _Column(own, prediction_column(own)) for name, own in files.items()
    } or _beside(table)
    label_column = table.require(task.label)
    notices = [n for own in (table, *files.values()) for n in own.notices]
    rows = Rows.of(task, ids)
    if task.name == "stsb":
        truth = np.array(table.numbers(label_column))
        shown = truth.tolist()
        systems = [_similarity_system(name, own, truth) for name, own in columns.items()]
    else:
        gold_labels, own_labels = _labels(
            task, table, list(columns.values()), order, beside=not files
        )
        truth = gold_labels.read(table, label_column)
        shown = rows.joined([gold_labels.names[i] for i in truth])
        systems = []
        for name, own in columns.items():
            found = read_predicted(own.table, own.name, own_labels)
            systems.append(_class_system(task, name, rows, truth, found, own_labels))
            notices += _label_notices(name, truth, found, own_labels, gold_labels, beside=not files)
    texts = {role.name: own for role in task.text_roles if (own := table.optional_texts(role))}
    used = [column for role in task.roles for column in table.find_all(role)]
    extras = {
        name: rows.first(cells)
        for name, cells in table.others(used).items()
        if not (task.benchmarks and _BOOKKEEPING.fullmatch(plain_name(name)))
    }
    texts = {name: rows.joined(own, distinct=True) for name, own in texts.items()}
    inputs = [" ".join(parts) for parts in zip(*texts.values(), strict=True)] or [""] * len(shown)
    return Evaluation(
        task.name,
        rows.unit,
        rows.ids,
        {**texts, "label": shown},
        inputs,
        systems,
        partial(_features, task, texts, inputs, shown, extras),
        notices,
    )


def _beside(table: Table) -> dict[str, _Column]:
    if table.find(PREDICTION) is None and table.find(PROBABILITIES) is not None:
        return {"predictions": _Column(table, None)}
    names = table.find_all(PREDICTION) or [table.require(PREDICTION)]
    return {name: _Column(table, name) for name in names}


def _labels(
    task: Task, table: Table, columns: list[_Column], order: Sequence[str] | None, beside: bool
) -> tuple[Labels, Labels]:
    """How to read the gold labels, and how to read the predictions."""
    names = tuple(task.labels) or _own_classes(table, task, columns, order)
    standard = Labels(names, tuple(range(len(names))), task.aliases)
    if not order:
        return standard, standard
    # Within one table, named integers mean the same in every column.
    same_coding = beside and not all(name.strip().isdigit() for name in order)
    return standard.ordered(order) if same_coding else standard, standard.ordered(order)


def _own_classes(
    table: Table, task: Task, columns: list[_Column], order: Sequence[str] | None
) -> tuple[str, ...]:
    cells = table.keys(table.require(task.label))
    if "" in cells:
        raise table.error("the label is blank. Fill it in, or drop the row.", cells.index(""))
    found = {spelling(cell): cell for cell in reversed(cells)}
    numeric = all(name.isdigit() for name in found)
    if order and not all(name.strip().isdigit() for name in order):
        return tuple(name.strip() for name in order)
    for column in columns:
        cells = column.table.columns[column.name] if column.name else []
        own = {spelling(cell): cell for cell in cells if isinstance(cell, str) and cell.strip()}
        if own and not numeric and not own.keys() & found.keys() and all(map(str.isdigit, own)):
            raise column.table.error(
                f"its labels are integers and the gold labels are names. Say what 0, 1, … stand "
                f"for, as in --labels {','.join(sorted(found.values())[:8])}."
            )
        if own.keys() & found.keys():  # A class may be predicted that the gold labels lack.
            fits = (n for n in own if (n.isdigit() if numeric else as_number(n) is None))
            found = {name: own[name] for name in fits} | found
    if len(found) > MAX_CLASSES or len(found) * len(table) > 3e7:
        raise table.error(f"it has {len(found):,} different labels. Check the label column.")
    ordered = sorted(found, key=lambda name: (len(name) * numeric, name))
    return tuple(name if numeric else found[name] for name in ordered)


def _similarity_system(name: str, column: _Column, truth: Floats) -> System:
    values = column.table.numbers(column.name or column.table.require(PREDICTION))
    return System(name, number_measures(truth, np.array(values)), {"prediction": values})


def _class_system(
    task: Task, name: str, rows: Rows, truth: Ints, found: Predicted, labels: Labels
) -> System:
    shown = rows.joined([labels.names[int(i)] for i in found.values])
    outputs: dict[str, Sequence[object]] = {"prediction": shown}
    features = {"prediction": Feature(shown, order=labels.names)} if rows.unit == "example" else {}
    if found.confidence is not None and rows.unit == "example":
        outputs["confidence"] = found.confidence.tolist()
        bands = [f"{low} to {low + 10}%" for low in range(0, 100, 10)]
        own = [bands[min(9, int(10 * value))] for value in found.confidence]
        features["confidence"] = Feature(own, order=bands)
    measures = class_measures(task, rows, truth, found.values.astype(int), labels.names)
    return System(name, measures, outputs, lambda: features)


def _label_notices(
    name: str, truth: Ints, found: Predicted, labels: Labels, gold: Labels, beside: bool
) -> Iterator[Notice]:
    size, values = len(labels.names), found.values.astype(int)
    if len(values) > 1 and len(set(values.tolist())) == 1:
        message = (
            f"{name} predicts “{labels.names[values[0]]}” every time. MCC is then 0 by convention, "
            "and accuracy is no better than the majority baseline."
        )
        yield Notice("constant-predictions", message)
    elif found.as_integers and size <= 7:
        cells = np.bincount(values * size + truth, minlength=size**2).reshape(size, -1) / len(truth)
        best = max(permutations(range(size)), key=lambda p: cells[range(size), p].sum())
        if (accuracy := cells[range(size), best].sum()) >= cells.trace() + _FAR_BETTER:
            order = [best[number] for number in labels.order]
            words = [
                str(gold.order.index(n)) if beside and gold is not labels else labels.names[n]
                for n in order
            ]
            message = (
                f"{name}: its integers were read as {listed((labels.names[n] for n in labels.order), 7)}, "
                f"for an accuracy of {100 * cells.trace():.1f}. In another order it would be "
                f"{100 * accuracy:.1f}. If that is the model's order, add --labels {','.join(words)}."
            )
            yield Notice("label-order", message)


def _features(
    task: Task,
    texts: Mapping[str, Sequence[str]],
    inputs: Sequence[str],
    labels: Sequence[object],
    extras: Mapping[str, Sequence[object]],
) -> Features:
    features: dict[str, Feature] = {}
    if coarse := {name: extras[name] for name in extras if plain_name(name) in _CATEGORIES}:
        rows = zip(*coarse.values(), strict=True)
        features["category"] = Feature(
            [tuple(n for n, c in zip(coarse, row, strict=True) if c) for row in rows]
        )
    if task.name == "multirc":
        features["right options"] = Feature([str(own).count("true") for own in labels])
    else:  # A narrow range of gold scores lowers any correlation, so that is no finding.
        features["label"] = Feature(labels, searchable=task.name != "stsb", order=task.labels)
    features["length"] = lengths(inputs)
    if len(texts) > 1 and task.name != "wsc":
        first, second, *_ = texts.values()
        shorter_first = (sorted(pair, key=len) for pair in zip(first, second, strict=True))
        features["word overlap (%)"] = Feature([overlap(*pair) for pair in shorter_first])
    features |= {
        "negation": flags(map(has_negation, inputs)),
        "numbers": flags(map(has_number, inputs)),
    }
    return with_own_columns(features, extras)
