"""The schema that tells the input pipeline how to read each task."""

from dataclasses import replace
from functools import cache, partial

from nlpeval.core.request import Request
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables import kinds
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.reading.export import read_export
from nlpeval.tasks.classification.reading.layouts import (
    drop_summary_rows,
    find_outputs,
    flatten_records,
    name_gold_columns,
)
from nlpeval.tasks.classification.reading.order_checks import key_test
from nlpeval.tasks.classification.reading.unlabelled import unlabelled_rows
from nlpeval.tasks.classification.roles import CONFIDENCE, ID, PREDICTION, PROBABILITIES, preferring
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.tasks.entities.conll import refuse_conll


@cache
def schema_of(variant: TaskVariant, named_classes: frozenset[str] = frozenset()) -> Schema:
    """Return a task's schema. `named_classes` are the classes that the user's label orders list."""
    is_text, has_classes = variant.kind == "text", variant.kind == "classes"
    output = PREDICTION if has_classes else preferring(PREDICTION, kinds.NUMBER.fits)
    adapters = flatten_records, read_export, name_gold_columns, drop_summary_rows
    return Schema(
        unit="query" if is_text else "example",
        gold_slot=GOLD,
        output_slot=PREDICTIONS,
        id=ID,
        gold=variant.label,
        inputs=variant.text_roles,
        output=replace(PREDICTION, kind=kinds.TEXT) if is_text else output,
        details=[PROBABILITIES, CONFIDENCE] if has_classes else [],
        text_adapters=[refuse_conll] if has_classes else [],
        adapters=[partial(adapter, variant) for adapter in adapters],
        find_outputs=partial(find_outputs, variant),
        missing="blank" if is_text else "ask",
        unscored_rows=partial(unlabelled_rows, variant, named_classes),
        tests_pairing=False,
        test_key=key_test if has_classes else None,
    )


def schema_for(variant: TaskVariant, request: Request) -> Schema:
    """Return the schema to read this request with."""
    named = (name for owner in (request, *request.systems) for name in owner.get(LABELS))
    return schema_of(variant, frozenset(() if variant.labels else map(spelling, named)))
