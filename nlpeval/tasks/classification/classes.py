"""Predicted classes: which classes there are, and what each system's integers stand for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.arrays import Ints
from nlpeval.core.evaluation import Cell, Feature, System
from nlpeval.core.notices import Notice, SetOption
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.features import CONFIDENCE, PREDICTED_LABEL
from nlpeval.tasks.classification.labels import Labels, Predicted, read_predicted, spelling
from nlpeval.tasks.classification.measures import Classified, class_measures
from nlpeval.tasks.classification.notices import label_notices
from nlpeval.tasks.classification.rows import Rows
from nlpeval.tasks.classification.variants import Variant

MAX_CLASSES = 1000
_MAX_CELLS = 30_000_000  # Each row keeps statistics for each class.
_CONFIDENCE_BANDS = [f"{low} to {low + 10}%" for low in range(0, 100, 10)]


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """Where one system's predictions are."""

    system: str
    table: Table
    column: str | None  # Probabilities in several columns have no one name.
    has_own_file: bool  # Or else they stand beside the gold labels.
    order: tuple[str, ...] = ()  # What its integers stand for, if it has an order of its own.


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
    given_names = () if _are_integers(shared_order) else shared_order
    names = tuple(variant.labels) or _own_classes(table, column, predictions, given_names)
    standard = Labels(names, tuple(range(len(names))), variant.aliases)
    shared = standard.ordered(shared_order) if shared_order else standard
    # Within one table, named integers mean the same in every column.
    in_one_table = not any(each.has_own_file for each in predictions)
    gold_labels = shared if in_one_table and given_names else standard
    gold = gold_labels.read(table, column)
    # So there, only an order of integers can set the predictions' coding apart from the gold's.
    if in_one_table and _are_integers(set(table.texts(column))):
        spelled = [str(gold_labels.order.index(number)) for number in range(len(names))]
    else:
        spelled = list(names)

    systems, notices = [], list[Notice]()
    for each in predictions:
        labels = standard.ordered(each.order, each.system) if each.order else shared
        predicted = read_predicted(each.table, each.column, labels)
        systems.append(_system(variant, each.system, predicted, rows=rows, gold=gold, names=names))
        notices += label_notices(
            each.system, gold, predicted, labels, spelled=spelled, has_own_file=each.has_own_file
        )
    shown = rows.joined([names[number] for number in gold], distinct=rows.unit == "pair")
    return Scored(shown, systems, notices)


def _are_integers(labels: Iterable[str]) -> bool:
    return all(spelling(label).isdigit() for label in labels)


def _own_classes(
    table: Table, column: str, predictions: Iterable[Predictions], given_names: tuple[str, ...]
) -> tuple[str, ...]:
    """The classes of a user's table: the gold ones, and any that are only predicted."""
    cells = table.keys(column)
    if "" in cells:
        raise table.error("the label is blank. Fill it in, or drop the row.", cells.index(""))
    if given_names:
        return given_names
    by_spelling = {spelling(cell): cell for cell in reversed(cells)}  # The first one is shown.
    for each in predictions:
        by_spelling = _predicted_classes(each, by_spelling) | by_spelling
    if len(by_spelling) > MAX_CLASSES or len(by_spelling) * len(table) > _MAX_CELLS:
        raise table.error(f"it has {len(by_spelling):,} different labels. Check the label column.")
    if _are_integers(by_spelling):
        return tuple(sorted(by_spelling, key=lambda digits: (len(digits), digits)))
    return tuple(by_spelling[name] for name in sorted(by_spelling))


def _predicted_classes(predictions: Predictions, known: Mapping[str, str]) -> dict[str, str]:
    """By spelling, a system's labels that are of the same kind as the known ones."""
    in_its_order = {spelling(name): name for name in predictions.order}
    if in_its_order.keys() >= known.keys():  # The model may have classes that the gold lacks.
        return in_its_order
    table, numeric = predictions.table, _are_integers(known)
    cells = table.columns[predictions.column] if predictions.column else []
    labels = {spelling(cell): cell for cell in cells if isinstance(cell, str) and cell.strip()}
    if labels.keys() & known.keys():
        if numeric:
            return {name: cell for name, cell in labels.items() if name.isdigit()}
        return {name: cell for name, cell in labels.items() if as_number(name) is None}
    if labels and _are_integers(labels) and not numeric and not predictions.order:
        raise table.error(
            "its labels are integers and the gold labels are names. Give the label order, which "
            f"says what 0, 1, … stand for, as in {','.join(sorted(known.values())[:8])}.",
            remedy=SetOption(
                LABELS.name, system=predictions.system if predictions.has_own_file else None
            ),
        )
    return {}


def _system(
    variant: Variant,
    name: str,
    predicted: Predicted,
    *,
    rows: Rows,
    gold: Ints,
    names: Sequence[str],
) -> System:
    classes = predicted.values.astype(int)
    examples = Classified(rows=rows, names=names, gold=gold, predicted=classes)
    measures = class_measures(variant, examples)
    shown = rows.joined([names[number] for number in classes])
    outputs: dict[str, Sequence[Cell]] = {PREDICTED_LABEL: shown}
    features = {}
    if rows.unit == "example":  # A row of several predictions has no one label or confidence.
        features[PREDICTED_LABEL] = Feature(shown, order=names)
        if predicted.confidence is not None:
            outputs[CONFIDENCE] = predicted.confidence.tolist()
            bands = [_CONFIDENCE_BANDS[min(9, int(10 * value))] for value in predicted.confidence]
            features[CONFIDENCE] = Feature(bands, order=_CONFIDENCE_BANDS)
    return System(
        name=name,
        measures=measures,
        outputs=outputs,
        describe=features.copy,
        row_measure=measures[variant.row_metric],
    )
