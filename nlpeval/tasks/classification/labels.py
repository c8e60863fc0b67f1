"""Class labels as names, integers, probabilities or logits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from nlpeval.core.arrays import Floats, Ints
from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import SUFFIX, Role, plain_name
from nlpeval.formats.load import VALUE
from nlpeval.formats.table import Table, as_number, key
from nlpeval.tasks.classification.arguments import LABELS

ID = Role("id", "idx index id uid guid example_id")
LABEL = Role(
    "label",
    "gold_label gold true_label y_true label labels is_duplicate quality target class truth actual",
)
PREDICTION = Role(
    "prediction",
    rf"(predictions?|preds?|predicted|y_pred){SUFFIX} \w+_(predictions?|preds?|predicted) y_?hat",
)
PROBABILITIES = Role(
    "probabilities",
    r"probabilit(y|ies)|probs?|logits? (p|prob|proba|probability|logit|score)_\w+ scores",
)
_CONFIDENCE = Role("confidence", "confidence score probability prob")


def spelling(label: str) -> str:
    """
    >>> spelling(" Not Entailment."), spelling("LABEL_1"), spelling("2.0")
    ('not_entailment', '1', '2')
    """
    words = re.sub(r"(?<=\w)\.$", "", key(label).lower())
    return re.sub(r"^label_(?=\d)", "", re.sub(r"(?<=\w)[\s-]+", "_", words))


@dataclass(frozen=True)
class Labels:
    """A task's classes. Integer `i` in a file stands for the class `order[i]`."""

    names: tuple[str, ...]
    order: tuple[int, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def spelled(self) -> dict[str, int]:
        named = {spelling(name): number for number, name in enumerate(self.names)}
        return named | {alias: named[spelling(name)] for alias, name in self.aliases.items()}

    def ordered(self, given: Sequence[str], system: str | None = None) -> "Labels":
        """The same classes, with the user's meaning for 0, 1, 2: for one system, or for all."""
        known = {str(number): number for number in range(len(self.names))} | self.spelled
        order = tuple(known.get(spelling(name), -1) for name in given)
        if sorted(order) != list(range(len(self.names))):
            raise InputError(
                f"The label order must name each of {listed(self.names, 20)} once, in the order "
                f"of the predictions' integers. It has {listed(given, 20)}.",
                SetOption(LABELS.name, system=system),
            )
        return Labels(self.names, order, self.aliases)

    def read(self, table: Table, column: str) -> Ints:
        known = self.spelled
        if self.order != tuple(range(len(self.names))) or not any(map(str.isdigit, known)):
            known |= {str(code): number for code, number in enumerate(self.order)}
        cells = table.texts(column)
        numbers = {cell: known.get(spelling(cell)) for cell in dict.fromkeys(cells)}
        for cell in (cell for cell, number in numbers.items() if number is None):
            problem = f"{quoted(cell)} in {quoted(column)} is not a label"
            fix, remedy = f"Use {listed(self.names, 12)}, or their integers from 0", None
            if (number := as_number(cell)) is not None and not number.is_integer():
                fix = "Put probabilities in a column named “probabilities”, or choose others"
                remedy = table.choosing(PREDICTION)
            raise table.error(f"{problem}. {fix}.", cells.index(cell), remedy)
        return np.array([numbers[cell] for cell in cells])


@dataclass(frozen=True)
class Predicted:
    values: Ints | Floats
    confidence: Floats | None = None
    as_integers: bool = False  # Then their meaning was assumed.


def prediction_column(table: Table) -> str | None:
    """In a file of predictions alone, “label” is a prediction too."""
    others = [name for name in table.columns if name != table.find(ID)]
    only = others[0] if len(others) == 1 and table.find(PROBABILITIES) is None else None
    return table.find(PREDICTION) or table.find(LABEL) or (VALUE if VALUE in others else only)


def read_predicted(table: Table, column: str | None, labels: Labels) -> Predicted:
    scores = _class_scores(table, column, labels)
    if scores is not None and (column is None or _holds_lists(table, column)):
        return Predicted(scores.argmax(axis=1), scores.max(axis=1), as_integers=True)
    column = column or table.require(PREDICTION)
    values = labels.read(table, column)
    as_integers = all(spelling(cell).isdigit() for cell in set(table.columns[column]))
    if scores is not None:
        # Where the two disagree, the scores' order is not known, but their highest still is.
        return Predicted(values, scores.max(axis=1), as_integers)
    if (beside := table.find(_CONFIDENCE)) is not None and len(table.find_all(PREDICTION)) < 2:
        numbers = np.array([as_number(cell) for cell in table.columns[beside]], float)
        if ((numbers >= 1 / len(labels.names)) & (numbers <= 1)).all():
            return Predicted(values, numbers, as_integers)
    return Predicted(values, None, as_integers)


def _split(cell: object) -> Sequence[object]:
    return cell if isinstance(cell, list) else re.split(r"[\s,;]+", str(cell).strip("[] "))


def _holds_lists(table: Table, column: str) -> bool:
    cell = table.columns[column][0]
    if isinstance(cell, list):
        return True
    parts = _split(cell)
    is_one_number = as_number(cell) is not None  # With a decimal comma.
    return len(parts) > 1 and not is_one_number and None not in map(as_number, parts)


def _class_scores(table: Table, column: str | None, labels: Labels) -> Floats | None:
    """Probabilities in the order of `labels.names`, if the table has any."""
    size, order = len(labels.names), list(labels.order)
    columns = _score_columns(table, column)
    named = [_class_named(name, labels) if table.has_header else -1 for name in columns]
    if len(columns) == 1 and _holds_lists(table, columns[0]):
        scores = _listed_scores(table, columns[0], size)
    elif len(columns) == size and (column is None or table.has_header):
        scores = np.array([table.numbers(name) for name in columns]).T
        if sorted(named) == sorted(order):
            order = named
    elif len(columns) == 1 and size == 2 and column is None:
        scores = _binary_scores(table, columns[0])
        if named == order[:1]:  # The column is named after the first class.
            order.reverse()
    else:
        return None
    if scores.min() < 0 or not np.allclose(scores.sum(axis=1), 1, atol=0.02):
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Floats = (scores / scores.sum(axis=1, keepdims=True))[:, np.argsort(order)]
    return probabilities


def _score_columns(table: Table, column: str | None) -> list[str]:
    if column is not None and _holds_lists(table, column):
        return [column]
    # Beside several systems' predictions, nothing says whose the probabilities are.
    named = table.find_all(PROBABILITIES) if len(table.find_all(PREDICTION)) < 2 else []
    if named or column is not None:
        return named
    return list(table.others([table.find(ID)]))


def _class_named(column: str, labels: Labels) -> int:
    """The class in a name such as `neutral`, `p_neutral` or `logit_1`, or -1."""
    known = {str(code): number for code, number in enumerate(labels.order)} | labels.spelled
    name = plain_name(column)
    return known.get(name, known.get(name.partition("_")[2], -1))


def _listed_scores(table: Table, column: str, size: int) -> Floats:
    scores = []
    for row, cells in enumerate(map(_split, table.columns[column])):
        if len(cells) != size:
            problem = f"it has {len(cells)} scores for {size} classes. Give one for each class."
            raise table.error(problem, row)
        scores.append([table.number(cell, row, column) for cell in cells])
    return np.array(scores)


def _binary_scores(table: Table, column: str) -> Floats:
    """Both classes' scores from the second's probability or logit."""
    second = np.array(table.numbers(column))
    is_logit = "logit" in column.lower() or ((second < 0) | (second > 1)).any()
    return np.column_stack([-second / 2, second / 2] if is_logit else [1 - second, second])
