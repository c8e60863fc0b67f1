"""The columns of a classification task, and their usual names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from nlpeval.inputs.tables import kinds, roles
from nlpeval.inputs.tables.cells import are_texts, as_number
from nlpeval.inputs.tables.kinds import Kind, most
from nlpeval.inputs.tables.roles import SUFFIX, Role
from nlpeval.inputs.tables.table import SAMPLE_ROWS, Table
from nlpeval.utils.wording import quoted

_ENTITY_TAGS = re.compile(r"(?=.*-)((O|[BIESLU]-\S+)(\s+|$)){2,}")


def _convert_labels(table: Table, column: str) -> Sequence[str]:
    """Return each row's label. A one-hot list, as Keras has, becomes the position of its 1."""
    cells = table.column(column)
    for row, cell in enumerate(cells[:SAMPLE_ROWS]):
        if _ENTITY_TAGS.fullmatch(re.sub(r"""[\[\]'",]""", "", str(cell))):
            problem = "it holds a sequence of entity tags, not one class."
            raise table.error(f"{problem} Give one label for each example.", row)
    if are_texts(cells):
        return cells
    numbers = [list(map(as_number, cell)) if isinstance(cell, list) else [] for cell in cells]
    for row, each in enumerate(numbers):
        if each.count(1) != 1 or each.count(0) != len(each) - 1:
            problem = f"{quoted(column)} holds a list or a record that is not a one-hot label."
            raise table.error(f"{problem} Give one label for each example.", row)
    return [str(each.index(1)) for each in numbers]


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
    # Its cells are read once the classes are known.
    replace(kinds.ANY, is_likely=_values_repeat, is_text=True),
    required=True,
    several=True,
    unless=PROBABILITIES.name,
)
STATED_CONFIDENCE = Role(
    "confidence",
    "confidence score",
    replace(kinds.ANY, fits=lambda cell: 0 < (as_number(cell) or 0) <= 1),
)


def holding_numbers(role: Role) -> Role:
    """Return the role for a task of scores, in which a column of numbers is the likely one."""
    return replace(role, kind=replace(role.kind, is_likely=partial(most, kinds.NUMBER.fits)))
