"""Each variant's schema for the input pipeline."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from nlpeval.core.request import Request
from nlpeval.inputs import gold
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables import kinds
from nlpeval.tasks.classification import adapters
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.export import read_export
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.nesting import flattened
from nlpeval.tasks.classification.order_checks import key_test
from nlpeval.tasks.classification.roles import (
    ID,
    PREDICTION,
    PROBABILITIES,
    STATED_CONFIDENCE,
    holding_numbers,
)
from nlpeval.tasks.classification.unlabelled import unlabelled_rows
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.cache import Cache

_OUTPUTS = {
    "classes": PREDICTION,
    "number": holding_numbers(PREDICTION),
    "text": replace(PREDICTION, kind=kinds.TEXT),
}


@cache
def schema_of(variant: Variant, named_classes: frozenset[str] = frozenset()) -> Schema:
    """Return a variant's schema. `named_classes` are those of the user's label orders."""
    steps = flattened, read_export, adapters.name_gold_columns, adapters.drop_summary_rows
    is_text = variant.kind == "text"
    return Schema(
        unit="query" if is_text else "example",
        gold_slot=GOLD,
        output_slot=PREDICTIONS,
        id=ID,
        gold=variant.label,
        inputs=variant.text_roles,
        output=_OUTPUTS[variant.kind],
        details=[PROBABILITIES, STATED_CONFIDENCE] if variant.kind == "classes" else [],
        adapters=[partial(step, variant) for step in steps],
        find_outputs=partial(adapters.find_outputs, variant),
        missing="blank" if is_text else "ask",
        unscored_rows=partial(unlabelled_rows, variant, named_classes),
        tests_pairing=False,
        test_key=key_test if variant.kind == "classes" else None,
    )


def schema_for(variant: Variant, request: Request) -> Schema:
    """Return the schema to read a request with."""
    named = (name for owner in (request, *request.systems) for name in owner.get(LABELS))
    return schema_of(variant, frozenset(() if variant.labels else map(spelling, named)))


def gold_ids(variant: Variant, request: Request, cache: Cache) -> Sequence[str]:
    return gold.gold_ids(schema_for(variant, request), request, cache)
