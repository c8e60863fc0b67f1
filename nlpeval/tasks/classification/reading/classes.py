"""Working out which classes a dataset has, and which class each gold and predicted label means."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlpeval.core.notices import Alternative, Notice, SetOption, notice_about
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.joining.pairing import MOST_ROWS
from nlpeval.inputs.questions import question
from nlpeval.inputs.tables.cells import as_number, key
from nlpeval.inputs.tables.roles import choosing
from nlpeval.inputs.tables.table import SAMPLE_ROWS
from nlpeval.tasks.classification.arguments import GOLD, LABELS
from nlpeval.tasks.classification.labels import (
    NO_CLASS,
    Labels,
    are_integers,
    classes_of,
    is_small_integer,
    spelling,
    spellings_in,
)
from nlpeval.tasks.classification.reading.order_checks import label_order_notice, pairing_notices
from nlpeval.tasks.classification.reading.predictions import Predictions, read_labels
from nlpeval.tasks.classification.roles import ID, LABEL, PREDICTION
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed, quoted

_Orders = Mapping[SystemOutputs, Sequence[str]]  # Each system's label order, which may be empty.
_MANY_CLASSES, _MOST_CLASSES = 1000, 5000


@dataclass(frozen=True)
class ClassData:
    """The gold and predicted classes of a dataset.

    Attributes:
        names: The class names, as they are shown.
        gold: Each example's gold class, as an index into `names`.
        predictions: Each system's predictions.
        are_fixed: Whether the task or the user listed the classes, and not just the data.
        notices: Questions and notices about how the labels were read.
    """

    names: Sequence[str]
    gold: Ints
    predictions: Mapping[SystemOutputs, Predictions]
    are_fixed: bool
    notices: Sequence[Notice]


def read_classes(variant: TaskVariant, data: Dataset, request: Request) -> ClassData:
    """Convert all labels to class numbers, and check each system's label order and row order."""
    shared_order, in_one_table = request.get(LABELS), not request.systems
    orders = {each: request.get(LABELS, request.system(each.owner)) for each in data.systems}
    given_names = () if are_integers(shared_order) else shared_order
    cells = list(dict.fromkeys(data.gold))
    names = variant.labels or given_names or _classes_in_data(data, cells, orders)
    default = Labels(names, variant.aliases)
    # Within one table, a label order of names applies to the gold column too.
    gold = _gold_classes(data, cells, default.ordered(given_names if in_one_table else ()))
    labels = {each: default.ordered(order, each.owner) for each, order in orders.items()}
    read = {e: read_labels(e, labels[e], are_fixed=bool(variant.labels)) for e in data.systems}

    doubts, notices, has_order = list[Notice](), list[Notice](), any(orders.values())
    has_integers = are_integers(cells)
    are_all_integers = has_integers and all(each.are_integers for each in read.values())
    is_named = not all(map(are_integers, orders.values())) or _is_hugging_face(data)
    if variant.integers_vary and are_all_integers and not is_named:
        notices.append(_unnamed_labels(names, in_one_table))
        names = list(default.by_integer)
    if has_integers and not has_order:
        notices += _assumed_order(GOLD.label, names)
    if (
        names == ["-1", "0", "1"]
        and not has_order
        and all(0 not in p.values for p in read.values())
    ):
        notices.append(_unpredicted_class())
    if in_one_table and PREDICTION.name not in data.table.chosen:
        notices += _unscored_columns(data, set(cells))

    # In one table, only an order of integers changes the predictions and leaves the gold alone.
    words = (
        list(default.by_integer) if in_one_table and has_integers and _are_words(names) else names
    )
    for system, predicted in read.items():
        notices += predicted.notices
        shown = replace(labels[system], names=names, aliases={})
        if doubt := label_order_notice(system, gold, predicted, shown, words):
            doubts.append(doubt)
            continue  # That explains a poor fit, so the pairing is not tested.
        first_rows = (classes[:MOST_ROWS].tolist() for classes in (gold, predicted.values))
        notices += pairing_notices(data, system, *first_rows)
        if predicted.are_integers and not orders[system]:
            notices += _assumed_order(system.owner or GOLD.label, names)
    return ClassData(names, gold, read, bool(variant.labels) or has_order, doubts + notices)


def _is_hugging_face(data: Dataset) -> bool:
    """Return whether the gold data has Hugging Face's columns, and so uses its label order."""
    return (data.table.roles[ID.name], data.table.roles[LABEL.name]) == (("idx",), ("label",))


def _are_words(names: Iterable[str]) -> bool:
    return None in map(as_number, names)


def _gold_classes(data: Dataset, cells: Sequence[str], labels: Labels) -> Ints:
    """Return each row's gold class. `cells` are the distinct gold labels."""
    classes = classes_of(data.gold, labels.recognise(cells))
    if len(rows := np.flatnonzero(classes == NO_CLASS)):
        problem = f"{quoted(data.gold[rows[0]])} in {quoted(data.table.roles[LABEL.name][0])}"
        advice = f"Check the task: its labels are {listed(labels.names, 12)}, or integers from 0."
        raise data.table.error(f"{problem} is not a label. {advice}", rows[0])
    return classes


def _classes_in_data(data: Dataset, cells: Sequence[str], orders: _Orders) -> list[str]:
    """Return the sorted classes for `classify`: the gold data's, and any that label orders add."""
    # A class with several spellings is shown with the first.
    shown = {spelling(cell): key(cell) for cell in reversed(cells)}
    predicted = {e: spellings_in(e.outputs) for e, order in orders.items() if are_integers(order)}
    for order in orders.values():
        named = {spelling(name): key(name) for name in order}
        if named.keys() >= shown.keys():
            shown = named | shown
    unordered = (name for system in orders if not orders[system] for name in predicted[system])
    classes = sorted(shown.keys() | implied_classes(shown, unordered))
    # Many labels that hardly ever repeat are probably ids or texts.
    if len(classes) > np.clip(len(data.ids) // 2, _MANY_CLASSES, _MOST_CLASSES):
        raise data.table.error(f"it has {len(classes):,} different labels. Check the label column.")
    if not _are_words(classes):
        classes.sort(key=lambda name: as_number(name) or 0)
    if are_integers(classes):
        return classes
    names = [shown[name] for name in classes]
    for system, spellings in predicted.items():
        if any(map(str.isdigit, spellings)) and spellings.isdisjoint(classes):
            raise system.table.error(
                "its predictions are integers, but the gold labels are names. Give the label "
                f"order, which says what 0, 1, … stand for, as in {','.join(names[:8])}.",
                remedy=SetOption(LABELS.name, system=system.owner),
            )
    return names


def implied_classes(known: Collection[str], predicted: Iterable[str]) -> set[str]:
    """Return the predicted integers that lie in or near the range of the `known` integer classes.

    >>> sorted(implied_classes(["0", "2"], ["1", "2", "7"]))
    ['1', '2']
    """
    if not all(map(is_small_integer, known)):
        return set()
    low, high = min(map(int, known)), max(map(int, known))
    if len(known) == 1:  # A task has at least two classes.
        low, high = 0, max(high, 1)
    spare = len(known) // 10  # With many classes, the first or the last may have no example.
    return {n for n in filter(is_small_integer, predicted) if low - spare <= int(n) <= high + spare}


def _assumed_order(subject: str, names: Sequence[str]) -> Iterator[Notice]:
    if _are_words(names):
        meanings = listed((f"{integer} as {name}" for integer, name in enumerate(names)), 6)
        statement = f"integer labels were read in the default order: {meanings}."
        yield notice_about(subject, "assumed-order", statement, SetOption(LABELS.name))


def _unnamed_labels(names: Sequence[str], in_one_table: bool) -> Notice:
    """Return a notice that the labels are bare integers, saying how to show class names instead.

    A label order names the gold labels only if they are in the same table as the predictions.
    """
    how = "give the label order" if in_one_table else "write those names in the gold data"
    statement = (
        "its labels are integers with no known names, so the results show integers. To show the "
        f"names {listed(names)} instead, {how}."
    )
    remedy = SetOption(LABELS.name) if in_one_table else None
    return notice_about(GOLD.label, "unnamed-labels", statement, remedy)


def _unscored_columns(data: Dataset, labels: set[str]) -> Iterator[Notice]:
    """Point out other columns that hold labels, since they may be more systems' predictions."""
    values = {name: set(map(str, cells[:SAMPLE_ROWS])) for name, cells in data.extras.items()}
    if names := [name for name, own in values.items() if len(own) > 1 and own <= labels]:
        scored = [column for each in data.systems for column in each.table.roles[PREDICTION.name]]
        remedy = choosing(data.table, PREDICTION, *scored, *names)
        statement = f"it also has labels in {listed(map(quoted, names))}, which were not scored."
        yield notice_about(data.table.name, "columns-of-systems", statement, remedy)


def _unpredicted_class() -> Notice:
    statement = "no system predicts -1. Is -1 a class, or does it mark rows that have no label?"
    choice = Alternative("Leave those rows out", SetOption(LABELS.name, ("0", "1")))
    keep = "Score -1 as a class"
    return question(GOLD.label, "unpredicted-class", statement, choice, as_given=keep)
