"""One variant's gold data and predictions, to an evaluation."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.options import COLUMNS
from nlpeval.core.request import Cache, Request
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.table import Table
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.classes import Predictions, Scored, score_classes
from nlpeval.tasks.classification.features import (
    GOLD_LABEL,
    PREDICTED_LABEL,
    example_features,
    extra_columns,
)
from nlpeval.tasks.classification.labels import ID, PREDICTION, PROBABILITIES, prediction_column
from nlpeval.tasks.classification.measures import number_measures
from nlpeval.tasks.classification.reading import in_gold_order, read_gold, read_predictions
from nlpeval.tasks.classification.record import evaluate_texts
from nlpeval.tasks.classification.rows import Rows
from nlpeval.tasks.classification.variants import Variant


def gold_ids(variant: Variant, request: Request, cache: Cache) -> list[str]:
    return _ids(_gold(variant, request, cache))


def evaluate(variant: Variant, request: Request, cache: Cache) -> Evaluation:
    """Without systems, the predictions are columns beside the gold labels."""
    table = _gold(variant, request, cache)
    ids = _ids(table)
    parts = request.each_system(PREDICTIONS, COLUMNS)
    files = {part.systems[0].name: cache.call(_read_system, variant, part) for part in parts}
    gold = GoldRows(table=table, id_role=ID, answers=table.find_all(variant.label), unit="example")
    if variant.kind == "text":
        return evaluate_texts(variant, gold, files)

    files = {name: in_gold_order(gold, file) for name, file in files.items()}
    predictions = [
        Predictions(
            system=system.name,
            table=files[system.name],
            column=prediction_column(files[system.name]),
            has_own_file=True,
            order=system.get(LABELS),
        )
        for system in request.systems
    ] or _beside_the_gold(table)
    rows = Rows.of(variant.row, ids)
    if variant.kind == "number":
        scored = _score_numbers(variant, table, predictions)
    else:
        order = request.get(LABELS)
        scored = score_classes(variant, table, predictions, rows=rows, shared_order=order)

    texts = {
        role.name: rows.joined(cells, distinct=True)
        for role in variant.text_roles
        if (cells := table.optional_texts(role))
    }
    inputs = [" ".join(cells[row] for cells in texts.values()) for row in range(len(rows.ids))]
    extras = extra_columns(variant, table, rows)
    of_files = (notice for file in (table, *files.values()) for notice in file.notices)
    return Evaluation(
        task=variant.name,
        unit=rows.unit,
        ids=rows.ids,
        inputs=inputs,
        texts={**texts, GOLD_LABEL: scored.labels},
        describe=partial(
            example_features,
            variant,
            texts=texts,
            inputs=inputs,
            labels=scored.labels,
            extras=extras,
        ),
        systems=scored.systems,
        notices=[*of_files, *scored.notices],
    )


def _gold(variant: Variant, request: Request, cache: Cache) -> Table:
    return cache.call(_read_gold, variant, request.gold(GOLD, COLUMNS))


def _read_gold(variant: Variant, request: Request) -> Table:
    return read_gold(variant, request.file(GOLD), request.get(COLUMNS))


def _read_system(variant: Variant, request: Request) -> Table:
    [system] = request.systems
    return read_predictions(variant, system.name, system.file(PREDICTIONS), request.get(COLUMNS))


def _ids(table: Table) -> list[str]:
    column = table.find(ID)
    return table.keys(column) if column else [str(row) for row in range(len(table))]


def _beside_the_gold(table: Table) -> list[Predictions]:
    if table.find(PREDICTION) is None and table.find(PROBABILITIES) is not None:
        return [Predictions(system="predictions", table=table, column=None, has_own_file=False)]
    return [
        Predictions(system=column, table=table, column=column, has_own_file=False)
        for column in table.require_all(PREDICTION)
    ]


def _score_numbers(variant: Variant, table: Table, predictions: Sequence[Predictions]) -> Scored:
    gold = table.numbers(table.require(variant.label))
    systems = []
    for each in predictions:
        values = each.table.numbers(each.column or each.table.require(PREDICTION))
        measures = number_measures(np.array(gold), np.array(values))
        system = System(
            name=each.system,
            measures=measures,
            outputs={PREDICTED_LABEL: values},
            row_measure=measures[variant.row_metric],
        )
        systems.append(system)
    return Scored(gold, systems)
