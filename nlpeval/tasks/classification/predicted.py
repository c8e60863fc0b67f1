"""What each of a system's cells predicts. One that is no label is wrong, and counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.arrays import Floats, Ints
from nlpeval.core.notices import Notice, Remedy, SetOption, about, warning_about
from nlpeval.core.options import STRIP_MARKUP
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import (
    NO_CLASS,
    PREDICTION,
    PROBABILITIES,
    STATED_CONFIDENCE,
    Labels,
    are_integers,
    classes_of,
    spelling,
)
from nlpeval.tasks.classification.mentions import classes_named, number_named
from nlpeval.tasks.classification.probabilities import class_scores, holds_lists
from nlpeval.tasks.classification.resemblance import hint_for_predictions
from nlpeval.tasks.classification.systems import Predictions
from nlpeval.tasks.classification.variants import Variant

_NEARLY_ALL = 0.8
_MOST_NEW_CLASSES = 30  # That a remedy names.


@dataclass(frozen=True, kw_only=True)
class Predicted:
    values: Ints | Floats  # Places among the classes, or numbers.
    confidence: Floats | None = None
    as_integers: bool = False  # Then only an order says what they mean.
    written: Sequence[str] | None = None  # The cells, if some are not plain labels.
    notices: Sequence[Notice] = ()


def read_classes(variant: Variant, each: Predictions, labels: Labels) -> Predicted:
    table, column = each.table, each.table.find(PREDICTION)
    scores = class_scores(table, labels)
    confidence = None if scores is None else np.nan_to_num(scores.probabilities.max(axis=1))
    if scores is not None and (column is None or holds_lists(table, column)):
        column = column or table.require(PROBABILITIES)
        is_lacking = np.isnan(scores.probabilities).any(axis=1)
        cells = list(map(str, table.columns[column]))
        return Predicted(
            values=np.where(is_lacking, NO_CLASS, scores.probabilities.argmax(axis=1)),
            confidence=confidence,
            as_integers=not scores.are_named,
            notices=_no_labels(variant, each, column, cells, np.flatnonzero(is_lacking), labels),
        )
    column = table.require(PREDICTION)
    cells = table.texts(column)
    spellings = set(cells)
    plain = labels.places(spellings)
    named = classes_named(spellings - plain.keys(), labels)
    places = plain | named
    values = classes_of(cells, places)
    lacking = np.flatnonzero(values == NO_CLASS)
    return Predicted(
        values=values,
        # Where labels and scores disagree, the scores' order is not known, but their highest is.
        confidence=_stated_confidence(table, labels) if confidence is None else confidence,
        as_integers=bool(plain) and are_integers(plain),
        written=cells if named or len(lacking) else None,
        notices=[
            *_no_labels(variant, each, column, cells, lacking, labels),
            *_read_from_text(each, list(filter(named.__contains__, cells)), "label"),
        ],
    )


def read_numbers(variant: Variant, each: Predictions, gold: Floats) -> Predicted:
    column = each.table.require(PREDICTION)
    cells = each.table.texts(column)
    texts = {cell: number_named(cell) for cell in cells if as_number(cell) is None}
    values = np.array([texts[cell] if cell in texts else as_number(cell) for cell in cells], float)
    lacking = np.flatnonzero(np.isnan(values))
    named = [cell for cell in cells if texts.get(cell) is not None]
    notices = _read_from_text(each, named, "number")
    if len(lacking) >= _NEARLY_ALL * len(cells):
        raise each.table.error(
            f"{quoted(cells[lacking[0]])} in {quoted(column)} is not a number "
            f"({len(lacking):,} of {len(cells):,} are none). Give a score for each example."
            + hint_for_predictions(variant, each.as_given),
            lacking[0],
            _stripping(each.table),
        )
    if len(lacking):
        # A correlation knows no “wrong”, and leaving the row out would reward the gap.
        is_high = gold[lacking] > (gold.min() + gold.max()) / 2
        values[lacking] = np.where(is_high, np.nanmin(values), np.nanmax(values))
        statement = (
            "predictions that are no number were scored as wrong. Each counts as the system's "
            "lowest score where the gold one is high, and as its highest where that is low."
        )
        evidence = _tally([cells[row] for row in lacking], len(cells))
        notices.append(warning_about(each.system, "not-a-label", statement, evidence=evidence))
    return Predicted(values=values, written=cells if texts else None, notices=notices)


def _stated_confidence(table: Table, labels: Labels) -> Floats | None:
    if (column := table.find(STATED_CONFIDENCE)) is None:
        return None
    numbers = np.array([as_number(cell) for cell in table.columns[column]], float)
    return numbers if ((numbers >= 1 / len(labels.names)) & (numbers <= 1)).all() else None


def _read_from_text(each: Predictions, texts: Sequence[str], noun: str) -> list[Notice]:
    statement = f"text that names exactly one {noun} was read as that {noun}."
    evidence = _tally(texts, len(each.table))
    return [about(each.system, "label-in-text", statement, evidence=evidence)] if texts else []


def _no_labels(
    variant: Variant,
    each: Predictions,
    column: str,
    cells: Sequence[str],
    rows: Ints,
    labels: Labels,
) -> list[Notice]:
    """A warning about these rows; or an error, if the column can hardly be one of labels."""
    if not len(rows):
        return []
    table, strays = each.table, [cells[row] for row in rows]
    hint = hint_for_predictions(variant, each.as_given)
    fractions = sum(not number.is_integer() for number in filter(None, map(as_number, strays)))
    advice, remedy = ("", None) if variant.labels else _own_label_advice(each, cells, rows, labels)
    if fractions > len(cells) / 2:
        advice = " Put probabilities in a column named “probabilities”, or choose others."
        remedy = table.choosing(PREDICTION)
    elif len(rows) < _NEARLY_ALL * len(cells):
        statement = f"predictions that are no label were scored as wrong.{advice}{hint}"
        evidence = _tally(strays, len(cells))
        return [warning_about(each.system, "not-a-label", statement, remedy, evidence=evidence)]
    elif stripping := _stripping(table):
        advice, remedy = " Strip the markup from them.", stripping
    else:
        advice = f" Use {listed(labels.names, 12)}, or their integers from 0.{advice}"
    problem = f"{quoted(strays[0])} in {quoted(column)} is not a label"
    count = f"{len(rows):,} of {len(cells):,} are none"
    raise table.error(f"{problem} ({count}).{advice}{hint}", rows[0], remedy)


def _own_label_advice(
    each: Predictions, cells: Sequence[str], rows: Ints, labels: Labels
) -> tuple[str, Remedy | None]:
    """A user's model may count its classes from 0, or have some that the gold data lacks."""
    strays = {spelling(cells[row]): cells[row].strip() for row in rows}
    if "0" in strays and {spelling(cell) for cell in set(cells)} <= labels.coded.keys():
        advice = " If they count the classes from 0, give the label order."
        return advice, SetOption(LABELS.name, labels.names, each.owner)
    are_names = all(name and as_number(name) is None for name in strays)
    if len(rows) >= _NEARLY_ALL * len(cells) and are_names and are_integers(labels.names):
        advice = " If the gold's integers stand for these names, give them as the label order."
        return advice, SetOption(LABELS.name)
    new = sorted(cell for cell in strays.values() if cell.replace("_", "").isalnum())
    if not 0 < len(new) <= _MOST_NEW_CLASSES or len(rows) >= _NEARLY_ALL * len(cells):
        return "", None
    names = (*(labels.names[place] for place in labels.order), *new)
    advice = " If they are classes that the gold data lacks, name all classes in the label order."
    return advice, SetOption(LABELS.name, names, each.owner)


def _stripping(table: Table) -> Remedy | None:
    remedy = SetOption(STRIP_MARKUP.name, True)
    return remedy if any(notice.remedy == remedy for notice in table.notices) else None


def _tally(cells: Sequence[str], total: int) -> str:
    commonest = (
        quoted(cell) if cell.strip() else "a blank" for cell, _ in Counter(cells).most_common()
    )
    return f"{len(cells):,} of {total:,}: {listed(commonest, 2)}"
