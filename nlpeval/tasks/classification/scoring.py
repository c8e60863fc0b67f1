"""One variant's gold data and predictions, to an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Cell, System
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.options import COLUMNS, STRIP_MARKUP
from nlpeval.core.request import Cache, Request
from nlpeval.formats.pairing import BY_POSITION
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, taken
from nlpeval.inputs.table_systems import as_asked
from nlpeval.tasks.classification.agreement import pairing_notices
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.checks import number_flags
from nlpeval.tasks.classification.classes import Scored, score_classes
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.features import (
    GOLD_LABEL,
    PREDICTED_LABEL,
    WRITTEN,
    ExtraColumns,
    example_features,
    extra_columns,
)
from nlpeval.tasks.classification.labels import ID, PREDICTION, PROBABILITIES, spelling
from nlpeval.tasks.classification.measures import number_measures
from nlpeval.tasks.classification.notices import classes_as_numbers
from nlpeval.tasks.classification.own_examples import computed_columns
from nlpeval.tasks.classification.predicted import read_numbers
from nlpeval.tasks.classification.reading import gold_rows, read_gold
from nlpeval.tasks.classification.record import evaluate_texts
from nlpeval.tasks.classification.resemblance import hint_for_gold
from nlpeval.tasks.classification.rows import Rows, with_partners
from nlpeval.tasks.classification.systems import (
    SYSTEM_ROLES,
    Predictions,
    columns_beside_the_gold,
    in_gold_order,
    joined_to_gold,
    read_predictions,
)
from nlpeval.tasks.classification.unlabelled import unlabelled_rows, without_unlabelled
from nlpeval.tasks.classification.variants import Variant
from nlpeval.tasks.clusters import DOCUMENTS


def gold_ids(variant: Variant, request: Request, cache: Cache) -> list[str]:
    return list(gold_rows(variant, _gold(variant, request, cache)).ids)


def evaluate(variant: Variant, request: Request, cache: Cache) -> VariantEvaluation:
    """Without systems, the predictions are columns beside the gold labels."""
    table = _gold(variant, request, cache)
    parts = request.each_system(PREDICTIONS, COLUMNS, STRIP_MARKUP)
    classes = _class_names(variant, table, request.get(LABELS))
    files = {
        part.systems[0].name: cache.call(read_predictions, variant, part, classes) for part in parts
    }
    beside: Mapping[str, Table] = {}
    if files:
        table = _without_outputs(table)
    elif variant.kind != "text" or table.find(PREDICTION):
        table, beside = columns_beside_the_gold(table, strip=request.get(STRIP_MARKUP))
    kept_beside = as_asked(beside, request)
    lender = _lender_of_ids(variant, table, files)
    if lender:
        table = with_column(table, "idx", files[lender].columns["idx"])
    gold = gold_rows(variant, table)
    if variant.kind == "text":
        return evaluate_texts(variant, gold, files, kept_beside)

    named = [name for owner in (request, *request.systems) for name in owner.get(LABELS)]
    unlabelled, table = unlabelled_rows(variant, table, list((files or beside).values()), named)
    unlabelled = with_partners(variant.row, gold.ids, unlabelled)
    kept = table.rows_but(unlabelled)
    joins = {name: joined_to_gold(variant, gold, file, unlabelled) for name, file in files.items()}
    if lender:
        by_position = replace(joins[lender].table, paired=BY_POSITION)
        joins[lender] = replace(joins[lender], table=by_position, is_unproven=True)
    predictions = [
        in_gold_order(system.name, gold, joins[system.name], system.get(LABELS))
        for system in request.systems
    ] or [
        Predictions(system=name, table=view.take(kept), as_given=view, paired_by="one table")
        for name, view in kept_beside.items()
    ]
    table = without_unlabelled(variant, table, unlabelled)
    rows = Rows.of(variant.row, taken(gold.ids, kept))
    if variant.kind == "number":
        scored = _score_numbers(variant, table, predictions)
    else:
        order = request.get(LABELS)
        scored = score_classes(variant, table, predictions, rows=rows, shared_order=order)

    by_role = {
        role.name: cells for role in variant.text_roles if (cells := table.optional_texts(role))
    }
    texts = {name: rows.joined(cells, distinct=True) for name, cells in by_role.items()}
    inputs = list(map(" ".join, zip(*texts.values(), strict=True))) or [""] * len(rows.ids)
    extras = extra_columns(variant, table, rows, computed_columns(table))
    tables = (table, *(joined.table for joined in joins.values()))
    as_read = table.using(ID, *(() if lender else gold.key_columns(joins.values())))
    if len(beside) > 1:
        as_read = as_read.using(PROBABILITIES)
    gold_roles = variant.roles if beside else [ID, variant.label, *variant.text_roles]
    return VariantEvaluation(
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
        extras={**_document_ids(table, rows), **extras},
        documents=rows.passages,
        groups=rows.groups,
        columns={**table.columns, **by_role},
        systems=scored.systems,
        notices=[*(notice for each in tables for notice in each.notices), *scored.notices],
        readings=[
            as_read.reading(gold_roles),
            *(joined.reading(SYSTEM_ROLES) for joined in joins.values()),
        ],
    )


def _document_ids(table: Table, rows: Rows) -> ExtraColumns:
    """A benchmark's ids are no features, but these say what to resample."""
    names = (name for name in table.columns if "id" in name.lower() and DOCUMENTS.among([name]))
    return {name: rows.first(table.columns[name]) for name in names}


def _gold(variant: Variant, request: Request, cache: Cache) -> Table:
    return cache.call(_read_gold, variant, request.gold(GOLD, COLUMNS))


def _read_gold(variant: Variant, request: Request) -> Table:
    return read_gold(variant, request.file(GOLD), request.get(COLUMNS))


def _class_names(variant: Variant, gold: Table, order: Sequence[str]) -> frozenset[str]:
    """As far as they are known before the predictions are."""
    if variant.kind != "classes":
        return frozenset()
    names = variant.labels or order or set(gold.texts(gold.require(variant.label)))
    return frozenset(map(spelling, names))


def _without_outputs(gold: Table) -> Table:
    """Where systems have files, a chosen column of predictions is one of theirs."""
    theirs = (PREDICTION.name, PROBABILITIES.name)
    return replace(gold, chosen={k: names for k, names in gold.chosen.items() if k not in theirs})


def _lender_of_ids(variant: Variant, gold: Table, files: Mapping[str, Table]) -> str | None:
    """Hugging Face's MultiRC metric takes bare labels, in the order of predictions with ids."""
    if variant.row != "question" or gold.id_columns(ID):
        return None
    fitting = (name for name, file in files.items() if "idx" in file.columns)
    name = next(fitting, None)
    if name is not None and len(files[name]) != len(gold):
        raise files[name].error(
            f"it has {len(files[name]):,} predictions but the gold data has {len(gold):,} labels. "
            "Give one for each answer, in order."
        )
    return name


def _score_numbers(variant: Variant, table: Table, predictions: Sequence[Predictions]) -> Scored:
    try:
        labels = table.numbers(table.require(variant.label))
    except InputError as error:
        raise InputError(error.message + hint_for_gold(variant, table)) from None
    gold, systems, notices = np.array(labels), [], list[Notice]()
    for each in predictions:
        predicted = read_numbers(variant, each, gold)
        values = predicted.values.astype(float)
        measures = number_measures(gold, values)
        outputs: dict[str, Sequence[Cell]] = {PREDICTED_LABEL: values.tolist()}
        if predicted.written is not None:
            outputs[WRITTEN] = predicted.written
        row_measure = measures[variant.row_metric]
        systems.append(
            System(
                name=each.system,
                measures=measures,
                outputs=outputs,
                row_measure=row_measure,
                check=partial(number_flags, predicted.written, len(gold)),
            )
        )
        doubts = list(classes_as_numbers(variant, each, gold, values))
        notices += [*predicted.notices, *(doubts or pairing_notices(variant, each, gold, values))]
    return Scored(labels, systems, notices)
