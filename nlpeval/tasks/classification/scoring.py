"""One variant's gold data and predictions, as an evaluation."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Cell, System
from nlpeval.core.notices import Notice
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.tables import kinds
from nlpeval.tasks.classification.checks import number_flags
from nlpeval.tasks.classification.classes import Scored, score_classes
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.features import (
    GOLD_LABEL,
    PREDICTED_LABEL,
    WRITTEN,
    example_features,
    feature_columns,
)
from nlpeval.tasks.classification.measures import number_measures
from nlpeval.tasks.classification.order_checks import pairing_notices
from nlpeval.tasks.classification.predicted import read_numbers
from nlpeval.tasks.classification.record import evaluate_texts
from nlpeval.tasks.classification.resemblance import task_questions
from nlpeval.tasks.classification.roles import ID, LABEL
from nlpeval.tasks.classification.rows import Rows
from nlpeval.tasks.classification.schema import schema_for
from nlpeval.tasks.classification.variants import Variant
from nlpeval.tasks.common.clusters import DOCUMENTS
from nlpeval.utils.cache import Cache


def evaluate(variant: Variant, request: Request, cache: Cache) -> VariantEvaluation:
    """Score a request. Without systems, the predictions are columns beside the gold labels."""
    data = read_dataset(schema_for(variant, request), request, cache)
    notices = [*task_questions(variant, data), *data.notices]
    if variant.kind == "text":
        return evaluate_texts(variant, data, notices)
    # A label is found inside any wrapper, so none was scored as text.
    notices = [each for each in notices if each.code != "wrapped-texts" or each.choices]
    rows = Rows.of(variant.row, _ids(variant, data))
    if variant.kind == "number":
        scored = _score_numbers(variant, data)
    else:
        scored = score_classes(variant, data, request, rows)
    texts = {name: rows.joined(cells, distinct=True) for name, cells in data.inputs.items()}
    inputs = list(map(" ".join, zip(*texts.values(), strict=True))) or [""] * len(rows.ids)
    extras = {name: rows.first(cells) for name, cells in data.extras.items()}
    features = feature_columns(variant, extras)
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
            extras=features,
        ),
        extras={
            name: extras[name] for name in extras if name in features or DOCUMENTS.among([name])
        },
        documents=rows.passages,
        groups=rows.groups,
        columns={**data.table.columns, **data.inputs},
        systems=scored.systems,
        notices=[*notices, *scored.notices],
        readings=data.readings,
    )


def _ids(variant: Variant, data: Dataset) -> Sequence[str]:
    """Hugging Face's MultiRC metric takes bare gold labels, and only predictions have ids."""
    first = data.systems[0].table
    if variant.row == "question" and not data.table.roles[ID.name] and "idx" in first.columns:
        return first.keys(["idx"])
    return data.ids


def _score_numbers(variant: Variant, data: Dataset) -> Scored:
    labels = kinds.NUMBER.convert(data.table, data.table.roles[LABEL.name][0])
    gold, systems, notices = np.array(labels), [], list[Notice]()
    for system in data.systems:
        predicted = read_numbers(system, gold)
        measures = number_measures(gold, predicted.values.astype(float))
        outputs: dict[str, Sequence[Cell]] = {PREDICTED_LABEL: predicted.values.tolist()}
        if predicted.written is not None:
            outputs[WRITTEN] = predicted.written
        systems.append(
            System(
                name=system.name,
                measures=measures,
                outputs=outputs,
                row_measure=measures[variant.row_metric],
                check=partial(number_flags, predicted.written, len(gold)),
            )
        )
        notices += predicted.notices
        notices += pairing_notices(data, system, labels, outputs[PREDICTED_LABEL])
    return Scored(labels, systems, notices)
