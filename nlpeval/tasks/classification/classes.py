"""Predicted classes: which classes there are, and what each system's integers stand for."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.core.arrays import Ints
from nlpeval.core.evaluation import Cell, Feature, System
from nlpeval.core.measure import Measure
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.table import Table, are_texts, as_number, key
from nlpeval.tasks.classification.agreement import pairing_notices
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.checks import label_flags
from nlpeval.tasks.classification.features import CONFIDENCE, PREDICTED_LABEL, WRITTEN
from nlpeval.tasks.classification.labels import (
    NO_CLASS,
    NO_LABEL,
    PREDICTION,
    Labels,
    are_integers,
    classes_of,
    names_of,
    spelling,
)
from nlpeval.tasks.classification.measures import Classified, class_measures, row_measure
from nlpeval.tasks.classification.notices import absent_classes, assumed_order, label_notices
from nlpeval.tasks.classification.predicted import Predicted, read_classes
from nlpeval.tasks.classification.resemblance import hint_for_gold
from nlpeval.tasks.classification.rows import Rows
from nlpeval.tasks.classification.systems import Predictions
from nlpeval.tasks.classification.variants import Variant

_MANY_CLASSES, _MOST_CLASSES = 1000, 5000
_GOLD = "Gold data"  # As the subject of a notice, beside systems.
_CONFIDENCE_BANDS = [f"{low} to {low + 10}%" for low in range(0, 100, 10)]


@dataclass(frozen=True)
class Scored:
    labels: Sequence[str | float]  # Each row's gold label, as it is shown.
    systems: Sequence[System]
    notices: Sequence[Notice] = ()


def score_classes(
    variant: Variant,
    table: Table,
    predictions: Sequence[Predictions],
    *,
    rows: Rows,
    shared_order: tuple[str, ...],
) -> Scored:
    column = table.require(variant.label)
    given_names = () if are_integers(shared_order) else shared_order
    names = (
        tuple(variant.labels)
        or given_names
        or _own_classes(table, column, predictions, shared_order)
    )
    standard = Labels.of(names, variant.aliases)
    shared = standard.ordered(shared_order) if shared_order else standard
    # Within one table, named integers mean the same in every column.
    in_one_table = not any(each.owner for each in predictions)
    gold = _gold_classes(variant, table, shared if in_one_table and given_names else standard)
    has_codes = are_integers(set(table.texts(column)))
    spelled = list(names)
    # So there, only an order of integers can set the predictions' coding apart from the gold's.
    if in_one_table and has_codes:
        gold_order = (shared if given_names else standard).order
        spelled = [str(gold_order.index(number)) for number in range(len(names))]

    orders = [standard.ordered(e.order, e.system) if e.order else shared for e in predictions]
    read = [read_classes(variant, *pair) for pair in zip(predictions, orders, strict=True)]
    any_no_label = any((predicted.values == NO_CLASS).any() for predicted in read)
    averages = "macro_f1" in (variant.computed_as.get(name, name) for name in variant.metrics)
    systems, notices = [], absent_classes(_GOLD, names, gold, averages=averages)
    are_named = not all(as_number(name) is not None for name in names)
    if has_codes and are_named and not any(labels.is_given for labels in orders):
        notices.append(assumed_order(_GOLD, standard))
    by_system: list[Classified] = []
    for each, labels, predicted in zip(predictions, orders, read, strict=True):
        classes = predicted.values.astype(int)
        examples = Classified(
            rows=rows, names=names, gold=gold, predicted=classes, any_no_label=any_no_label
        )
        by_system.append(examples)
        systems.append(_system(variant, each.system, predicted, examples))
        # A better order explains a poor fit, so the pairing is doubted only without one.
        doubts = list(label_notices(each, gold, predicted, labels, spelled=spelled))
        notices += [*predicted.notices, *(doubts or pairing_notices(variant, each, gold, classes))]
        is_told = any(notice.code == "label-order" for notice in doubts)
        if predicted.as_integers and are_named and not labels.is_given and not is_told:
            notices.append(assumed_order(each.owner or _GOLD, standard))
    if rows.groups is None:
        are_fixed = bool(variant.labels or shared_order or any(e.order for e in predictions))
        systems = [
            replace(system, score=partial(_score_set, variant, by_system, place, are_fixed))
            for place, system in enumerate(systems)
        ]
    shown = rows.joined(names_of(gold, names), distinct=rows.unit == "pair")
    return Scored(shown, systems, notices)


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


def _gold_classes(variant: Variant, table: Table, labels: Labels) -> Ints:
    column = table.require(variant.label)
    cells = table.texts(column)
    places = labels.places(cells)
    classes = classes_of(cells, places)
    if len(strays := np.flatnonzero(classes == NO_CLASS)):
        raise table.error(
            f"{quoted(cells[strays[0]])} in {quoted(column)} is not a label. Use "
            f"{listed(labels.names, 12)}, or their integers from 0."
            + hint_for_gold(variant, table),
            strays[0],
        )
    return classes


def _own_classes(
    table: Table, column: str, predictions: Sequence[Predictions], shared_order: Sequence[str]
) -> tuple[str, ...]:
    """The classes of a user's table: those of the gold data, and any more that an order names."""
    cells = dict.fromkeys(table.texts(column))
    # Of several spellings, the first is shown.
    by_spelling = {spelling(key(cell)): key(cell) for cell in reversed(cells)}
    for order in (shared_order, *(each.order for each in predictions)):
        named = {spelling(name): key(name) for name in order}
        if named.keys() >= by_spelling.keys():
            by_spelling = named | by_spelling
    if are_integers(by_spelling) and not shared_order:
        predicted = (name for each in predictions if not each.order for name in _spellings(each))
        by_spelling = _implied_classes(by_spelling, predicted) | by_spelling
    # Many labels that hardly repeat are ids or texts.
    if len(by_spelling) > np.clip(len(table) // 2, _MANY_CLASSES, _MOST_CLASSES):
        raise table.error(f"it has {len(by_spelling):,} different labels. Check the label column.")
    if are_integers(by_spelling):
        return tuple(sorted(by_spelling, key=lambda digits: (len(digits), digits)))
    in_order = sorted(by_spelling)
    if None not in map(as_number, in_order):
        in_order.sort(key=lambda name: as_number(name) or 0)
    names = tuple(by_spelling[name] for name in in_order)
    for each in predictions:
        if not each.order:
            _refuse_bare_integers(each, names)
    return names


def _implied_classes(known: Collection[str], predicted: Iterable[str]) -> dict[str, str]:
    """Predicted integers that the gold's numbering implies, though this subset lacks them."""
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


def _spellings(each: Predictions) -> set[str]:
    column = each.table.find(PREDICTION)
    cells = each.table.columns[column] if column else []
    texts = cells if are_texts(cells) else [cell for cell in cells if isinstance(cell, str)]
    return set(map(spelling, set(texts)))


def _refuse_bare_integers(each: Predictions, names: Sequence[str]) -> None:
    """Only their owner knows the order of a user's own classes."""
    spellings = _spellings(each)
    has_integers = any(map(str.isdigit, spellings))
    if has_integers and spellings.isdisjoint(map(spelling, names)):
        raise each.table.error(
            "its labels are integers and the gold labels are names. Give the label order, which "
            f"says what 0, 1, … stand for, as in {','.join(names[:8])}.",
            remedy=SetOption(LABELS.name, system=each.owner),
        )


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
