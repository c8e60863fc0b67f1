"""Predicted classes: which classes there are, and what each system's integers stand for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Cell, Feature, System
from nlpeval.core.measure import Measure
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.joining.pairing import MOST_ROWS
from nlpeval.inputs.tables.cells import as_number, key
from nlpeval.tasks.classification import notices
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.checks import label_flags
from nlpeval.tasks.classification.features import CONFIDENCE, PREDICTED_LABEL, WRITTEN
from nlpeval.tasks.classification.labels import (
    NO_CLASS,
    NO_LABEL,
    Labels,
    are_integers,
    classes_of,
    names_of,
    spelling,
    spellings_in,
)
from nlpeval.tasks.classification.measures import Classified, class_measures, row_measure
from nlpeval.tasks.classification.order_checks import order_notices, pairing_notices
from nlpeval.tasks.classification.predicted import Predicted, read_classes
from nlpeval.tasks.classification.roles import ID, LABEL
from nlpeval.tasks.classification.rows import Rows
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed, quoted

Orders = Mapping[
    SystemOutputs, tuple[str, ...]
]  # Each system's own label order, which may be empty.

_MANY_CLASSES, _MOST_CLASSES = 1000, 5000
_CONFIDENCE_BANDS = [f"{low} to {low + 10}%" for low in range(0, 100, 10)]


@dataclass(frozen=True)
class Scored:
    labels: Sequence[str | float]  # Each row's gold label, as it is shown.
    systems: Sequence[System]
    notices: Sequence[Notice] = ()


def score_classes(variant: Variant, data: Dataset, request: Request, rows: Rows) -> Scored:
    """Score each system's classes, and check that its labels and rows are in the right order."""
    shared_order, in_one_table = request.get(LABELS), not request.systems
    own = {e: s.get(LABELS) if (s := request.system(e.owner)) else () for e in data.systems}
    given_names = () if are_integers(shared_order) else shared_order
    cells = list(dict.fromkeys(data.gold))
    names = tuple(variant.labels) or given_names or _own_classes(data, cells, shared_order, own)
    standard = Labels.of(names, variant.aliases)
    shared = standard.ordered(shared_order) if shared_order else standard
    # Within one table, named integers mean the same in every column.
    gold = _gold_classes(data, cells, shared if in_one_table and given_names else standard)
    has_integers = are_integers(cells)
    orders = [standard.ordered(order, e.owner) if order else shared for e, order in own.items()]
    read = [read_classes(variant, *pair) for pair in zip(data.systems, orders, strict=True)]

    found: list[Notice] = []
    has_only_integers = has_integers and all(predicted.as_integers for predicted in read)
    is_named = any(not are_integers(order) for order in (shared_order, *own.values()))
    if variant.integers_vary and has_only_integers and not (is_named or _is_hugging_face(data)):
        found.append(notices.unnamed_labels(names, in_one_table=in_one_table))
        names = tuple(standard.coded)
    averages = "macro_f1" in (variant.computed_as.get(name, name) for name in variant.metrics)
    found += notices.absent_classes(names, gold, averages=averages)
    are_named = not all(as_number(name) is not None for name in names)
    is_given = any(labels.is_given for labels in orders)
    if has_integers and are_named and not is_given:
        found.append(notices.assumed_order(notices.GOLD_DATA, names))
    if names == ("-1", "0", "1") and not is_given and not any(0 in each.values for each in read):
        found.append(notices.unpredicted_class())

    # In one table, only an order of integers sets the predictions' coding apart from the gold's.
    spelled = tuple(standard.coded) if in_one_table and has_integers and are_named else names
    any_no_label = any(NO_CLASS in predicted.values for predicted in read)
    systems, by_system, doubts = [], [], list[Notice]()
    for each, labels, predicted in zip(data.systems, orders, read, strict=True):
        classes = np.asarray(predicted.values, int)
        examples = Classified(
            rows=rows, names=names, gold=gold, predicted=classes, any_no_label=any_no_label
        )
        by_system.append(examples)
        systems.append(_system(variant, each.name, predicted, examples))
        found += predicted.notices
        found += notices.constant_predictions(each.name, gold, classes, names)
        # A better order explains a poor fit, so the pairing is tested only if there is none.
        shown_labels = replace(labels, names=names, aliases={})
        if better := list(order_notices(each, gold, predicted, shown_labels, spelled)):
            doubts += better
            continue
        found += pairing_notices(data, each, *(x[:MOST_ROWS].tolist() for x in (gold, classes)))
        if predicted.as_integers and are_named and not labels.is_given:
            found.append(notices.assumed_order(each.owner or notices.GOLD_DATA, names))
    if rows.groups is None:
        are_fixed = bool(variant.labels) or is_given
        systems = [
            replace(system, score=partial(_score_set, variant, by_system, place, are_fixed))
            for place, system in enumerate(systems)
        ]
    shown = rows.joined(names_of(gold, names), distinct=rows.unit == "pair")
    return Scored(shown, systems, [*doubts, *found])


def _is_hugging_face(data: Dataset) -> bool:
    """Return whether the gold data has Hugging Face's columns, and so its integers."""
    return (data.table.roles[ID.name], data.table.roles[LABEL.name]) == (("idx",), ("label",))


def _score_set(
    variant: Variant, by_system: Sequence[Classified], system: int, are_fixed: bool, rows: Ints
) -> dict[str, Measure]:
    """Score one system's rows, with the classes that they would have in a file of their own."""
    whole = by_system[system]
    if len(rows) == len(whole.gold):
        return class_measures(variant, whole)
    names, gold = whole.names, whole.gold[rows]
    predicted = np.array([each.predicted[rows] for each in by_system])
    in_all_classes = replace(
        whole,
        rows=Rows(whole.rows.unit, list(map(str, rows))),
        gold=gold,
        predicted=predicted[system],
    )
    kept = set(names if are_fixed else names_of(np.unique(gold), names))
    kept |= _implied_classes(kept, names_of(np.unique(predicted), names)).keys()
    places = [place for place, name in enumerate(names) if name in kept]
    new_place = np.full(len(names), NO_CLASS)
    new_place[places] = range(len(places))
    predicted = np.where(predicted == NO_CLASS, NO_CLASS, new_place[predicted])
    examples = replace(
        in_all_classes,
        names=[names[place] for place in places],
        gold=new_place[gold],
        predicted=predicted[system],
        any_no_label=bool((predicted == NO_CLASS).any()),
    )
    return class_measures(variant, examples, in_all_classes)


def _gold_classes(data: Dataset, cells: Sequence[str], labels: Labels) -> Ints:
    classes = classes_of(data.gold, labels.places(cells))
    if len(rows := np.flatnonzero(classes == NO_CLASS)):
        raise data.table.error(
            f"{quoted(data.gold[rows[0]])} in {quoted(data.table.roles[LABEL.name][0])} is not a "
            f"label. Check the task: its labels are {listed(labels.names, 12)}, or their integers "
            "from 0.",
            rows[0],
        )
    return classes


def _own_classes(
    data: Dataset, cells: Sequence[str], shared_order: Sequence[str], own: Orders
) -> tuple[str, ...]:
    """Return the classes of a user's table: the gold data's, and any more that an order names."""
    # Of several spellings, the first is shown.
    by_spelling = {spelling(key(cell)): key(cell) for cell in reversed(cells)}
    predicted = {e: spellings_in(e.outputs) for e, order in own.items() if not order}
    for order in (shared_order, *own.values()):
        named = {spelling(name): key(name) for name in order}
        if named.keys() >= by_spelling.keys():
            by_spelling = named | by_spelling
    if are_integers(by_spelling) and not shared_order:
        by_spelling = _implied_classes(by_spelling, set().union(*predicted.values())) | by_spelling
    # Many labels that hardly repeat are ids or texts.
    if len(by_spelling) > np.clip(len(data.ids) // 2, _MANY_CLASSES, _MOST_CLASSES):
        problem = f"it has {len(by_spelling):,} different labels."
        raise data.table.error(f"{problem} Check the label column.")
    if are_integers(by_spelling):
        return tuple(sorted(by_spelling, key=lambda digits: (len(digits), digits)))
    in_order = sorted(by_spelling)
    if None not in map(as_number, in_order):
        in_order.sort(key=lambda name: as_number(name) or 0)
    names = tuple(by_spelling[name] for name in in_order)
    for system, spellings in predicted.items():
        if any(map(str.isdigit, spellings)) and spellings.isdisjoint(by_spelling):
            raise system.table.error(
                "its labels are integers and the gold labels are names. Give the label order, "
                f"which says what 0, 1, … stand for, as in {','.join(names[:8])}.",
                remedy=SetOption(LABELS.name, system=system.owner),
            )
    return names


def _implied_classes(known: Collection[str], predicted: Iterable[str]) -> dict[str, str]:
    """Return the predicted integers that the gold's numbering implies, though no row has them."""
    numbers = [int(name) for name in known if _is_small_integer(name)]
    if len(numbers) < len(known):
        return {}
    low, high = min(numbers), max(numbers)
    if len(numbers) == 1:  # Nobody classifies into one class.
        low, high = 0, max(high, 1)
    spare = len(numbers) // 10  # Of many classes, the first or the last may be among the absent.
    return {
        name: name
        for name in filter(_is_small_integer, predicted)
        if low - spare <= int(name) <= high + spare
    }


def _is_small_integer(name: str) -> bool:
    return name.isascii() and name.isdigit() and len(name) < 10


def _system(variant: Variant, name: str, predicted: Predicted, examples: Classified) -> System:
    rows, names = examples.rows, examples.names
    shown = rows.joined(names_of(examples.predicted, names))
    outputs: dict[str, Sequence[Cell]] = {PREDICTED_LABEL: shown}
    if predicted.written is not None:
        outputs[WRITTEN] = rows.joined(predicted.written)
    features = {}
    if rows.unit == "example":  # A row of several predictions has no one label or confidence.
        order = [*names, NO_LABEL] if not examples.is_label.all() else names
        features[PREDICTED_LABEL] = Feature(shown, order=order)
        if predicted.confidence is not None:
            outputs[CONFIDENCE] = predicted.confidence.tolist()
            bands = names_of((10 * predicted.confidence).astype(int).clip(0, 9), _CONFIDENCE_BANDS)
            features[CONFIDENCE] = Feature(bands, order=_CONFIDENCE_BANDS)
    return System(
        name=name,
        # Rows of several examples have fixed classes. Other rows are scored by `_score_set`.
        measures={} if rows.groups is None else class_measures(variant, examples),
        outputs=outputs,
        describe=features.copy,
        confidence=predicted.confidence if rows.unit == "example" else None,
        row_measure=row_measure(variant, examples),
        check=partial(label_flags, predicted.values == NO_CLASS, predicted.written, rows),
    )
