"""The columns that a classification task reads and writes, with their usual names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nlpeval.inputs.tables import kinds, roles
from nlpeval.inputs.tables.cells import are_texts, as_number
from nlpeval.inputs.tables.kinds import Kind, most
from nlpeval.inputs.tables.roles import SUFFIX, Role
from nlpeval.inputs.tables.table import SAMPLE_ROWS, Table
from nlpeval.utils.wording import quoted

_ENTITY_TAGS = re.compile(r"(?=.*-)((O|[BIESLU]-\S+)(\s+|$)){2,}")


def _convert_labels(table: Table, column: str) -> Sequence[str]:
    """Return each row's label. A one-hot list, as in Keras, becomes the position of its 1."""
    cells, advice = table.column(column), "Give one label for each example."
    for row, cell in enumerate(cells[:SAMPLE_ROWS]):
        if _ENTITY_TAGS.fullmatch(re.sub(r"""[\[\]'",]""", "", str(cell))):
            raise table.error(f"the label is a sequence of entity tags. {advice}", row)
    if are_texts(cells):
        return cells
    vectors = [list(map(as_number, cell)) if isinstance(cell, list) else [] for cell in cells]
    for row, vector in enumerate(vectors):
        if vector.count(1) != 1 or vector.count(0) != len(vector) - 1:
            raise table.error(f"{quoted(column)} is not a label or a one-hot list. {advice}", row)
    return [str(vector.index(1)) for vector in vectors]


def _values_repeat(cells: Sequence[object]) -> bool:
    return most(lambda cell: cells.count(cell) > 1, cells)


ID = replace(roles.ID, usual="idx index id uid guid example_id")
LABEL = Role(
    "label",
    "gold_label gold true_label y_true label labels is_duplicate quality target class truth actual",
    Kind(lambda cell: not isinstance(cell, dict), _convert_labels, _values_repeat),
    required=True,
)
ANSWERS = Role("answers", "answers", kinds.TEXTS, required=True)
PROBABILITIES = Role(
    "probabilities",
    r"probabilit(y|ies)|probs?|logits? (p|prob|proba|probability|logit|score)_\w+ scores",
    several=True,
)
PREDICTION = Role(
    "prediction",
    rf"(?!.*_(proba|logit))(predictions?|preds?|predicted|y_pred){SUFFIX} "
    r"\w+_(predictions?|preds?|predicted) y_?hat",
    # The cells are converted later, once the classes are known.
    replace(kinds.ANY, is_likely=_values_repeat, is_text=True, text_use="searched"),
    required=True,
    several=True,
    unless=PROBABILITIES.name,
)
_PROBABILITY = replace(kinds.ANY, fits=lambda cell: 0 < (as_number(cell) or 0) <= 1)
CONFIDENCE = Role("confidence", "confidence score", _PROBABILITY)
# The diagnostic sets have a column of fine-grained tags for each of these coarse categories.
CATEGORY = Role("category", "lexical_semantics|predicate_argument_structure|logic|knowledge")
WRITTEN = "as written"  # The column of raw predictions, kept if some are not plain labels.


def preferring(role: Role, test: Callable[[Any], object]) -> Role:
    """Return a copy of the column role with a fallback for when no column has a usual name.

    The fallback is a column in which most cells pass `test`.
    """
    return replace(role, kind=replace(role.kind, is_likely=partial(most, test)))
