"""Converting a system's cells to classes or numbers. An invalid prediction is scored as wrong."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlpeval.core.notices import InputError, Notice, SetOption, notice_about, warning_about
from nlpeval.inputs.dataset import SystemOutputs
from nlpeval.inputs.tables.cells import are_texts, as_list, as_number
from nlpeval.inputs.tables.roles import choosing
from nlpeval.tasks.classification.arguments import LABELS, PREDICTIONS
from nlpeval.tasks.classification.labels import (
    NO_CLASS,
    Labels,
    are_integers,
    classes_of,
    spellings_in,
)
from nlpeval.tasks.classification.reading.mentions import extract_classes, extract_number
from nlpeval.tasks.classification.reading.probabilities import (
    class_probabilities,
    has_only_scores,
    holds_scores,
    score_columns,
)
from nlpeval.tasks.classification.roles import CONFIDENCE, PREDICTION, PROBABILITIES
from nlpeval.utils.arrays import Floats, Mask
from nlpeval.utils.wording import listed, quoted

_REFUSED_SHARE = 0.8  # A file is refused if this share of its predictions is invalid.
_MOST_NEW_CLASSES = 30  # The most classes that a suggested label order adds.


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """One system's predictions.

    Attributes:
        values: Each example's class number, or its number in a regression task.
        is_invalid: Whether each prediction is neither a label nor a number.
        confidence: The probability that the system gave each of its predictions, if it gives any.
            It is NaN where a cell has no number.
        are_integers: Whether the labels were integers, whose meaning depends on the label order.
        written: The cells as they were written, if some are not plain labels or numbers.
        notices: What the user should know about how the cells were read.
    """

    values: NDArray[Any]
    is_invalid: Mask
    confidence: Floats | None = None
    are_integers: bool = False
    written: Sequence[str] | None = None
    notices: Sequence[Notice] = ()


def top_labels(cells: Sequence[Any]) -> tuple[Sequence[str], Sequence[object]]:
    """Return each cell's label, and also its score if the cells are a Hugging Face pipeline's."""

    def top(cell: object) -> tuple[str, object]:
        items = [each if isinstance(each, dict) else {"label": each} for each in as_list(cell)]
        best = max(items, key=lambda each: as_number(each.get("score")) or 0, default={"label": ""})
        is_top = "label" in best and (len(items) < 2 or "score" in best)
        return str(best["label"] if is_top else cell), best.get("score")

    if are_texts(cells) and not str(cells[0]).startswith(("[", "{")):
        return cells, ()
    labels, scores = zip(*map(top, cells), strict=True)
    return labels, scores if any(scores) else ()


def read_labels(system: SystemOutputs, labels: Labels, *, are_fixed: bool) -> Predictions:
    """Read a system's predicted classes.

    If the task does not fix the classes, a warning may suggest adding unknown labels as classes.
    """
    if has_only_scores(system.table):
        return _read_class_scores(system, labels)
    cells, scores = top_labels(system.outputs)
    distinct = set(cells)
    plain = labels.recognise(distinct)
    extracted = extract_classes(distinct - plain.keys(), labels)
    values = classes_of(cells, plain | extracted)
    invalid = sorted(distinct - plain.keys() - extracted.keys())
    remedy = None if are_fixed else _order_with_new_classes(invalid, labels, system.owner)
    expected = f"among the labels {listed(labels.names, 12)}"
    are_codes = spellings_in(list(plain)) <= labels.by_integer.keys()
    return Predictions(
        values=values,
        is_invalid=values == NO_CLASS,
        confidence=_confidence(system, scores, labels),
        are_integers=are_codes and all(any(map(str.isdigit, text)) for text in extracted),
        written=cells if extracted or invalid else None,
        notices=[*_notices(system, cells, values == NO_CLASS, expected, extracted, remedy)],
    )


def _read_class_scores(system: SystemOutputs, labels: Labels) -> Predictions:
    probabilities, are_named = class_probabilities(system.table, labels)
    is_blank = np.isnan(probabilities[:, 0])
    cells = system.table.column(score_columns(system.table)[0])
    return Predictions(
        values=np.where(is_blank, NO_CLASS, probabilities.argmax(axis=1)),
        is_invalid=is_blank,
        confidence=np.nan_to_num(probabilities.max(axis=1)),
        are_integers=not are_named,
        notices=[*_notices(system, cells, is_blank, "class scores")],
    )


def read_numbers(system: SystemOutputs, gold: Floats) -> Predictions:
    """Read a system's predicted numbers.

    Leaving out a cell that has no number would reward the system for it. So it gets the worst value
    instead: the system's lowest prediction if the gold value is high, and otherwise its highest.
    """
    cells, _ = top_labels(system.outputs)
    texts = {cell: extract_number(cell) for cell in cells if as_number(cell) is None}
    values = np.array([texts[cell] if cell in texts else as_number(cell) for cell in cells], float)
    is_invalid, extracted = np.isnan(values), {cell for cell in texts if texts[cell] is not None}
    notices = [*_notices(system, cells, is_invalid, "numbers", extracted)]
    worst = np.where(gold > (gold.min() + gold.max()) / 2, np.nanmin(values), np.nanmax(values))
    values, written = np.where(is_invalid, worst, values), cells if texts else None
    return Predictions(values=values, is_invalid=is_invalid, written=written, notices=notices)


def _confidence(system: SystemOutputs, scores: Sequence[object], labels: Labels) -> Floats | None:
    """Return the probability of each predicted label, if the system's table gives it."""
    given, size = system.details.get(PROBABILITIES.name, ()), len(labels.names)
    if given and (len(score_columns(system.table)) == size or holds_scores(given)):
        return np.asarray(np.nan_to_num(class_probabilities(system.table, labels)[0]).max(axis=1))
    stated = scores or system.details.get(CONFIDENCE.name) or given
    numbers = np.array(list(map(as_number, stated)), float)
    known = numbers[~np.isnan(numbers)]
    # The likeliest class always has a probability of at least 1 / size.
    return numbers if len(known) and ((known >= 1 / size) & (known <= 1)).all() else None


def _order_with_new_classes(
    invalid: Sequence[str], labels: Labels, system: str | None
) -> SetOption | None:
    """Suggest a label order that adds invalid predictions as classes, if they look like labels."""
    new = [cell for cell in invalid if cell.replace("_", "").isalnum()]
    if 0 < len(new) <= _MOST_NEW_CLASSES and are_integers(new) == are_integers(labels.names):
        return SetOption(LABELS.name, (*(labels.names[n] for n in labels.order), *new), system)
    return SetOption(LABELS.name) if any(map(str.strip, invalid)) else None


def _notices(
    system: SystemOutputs,
    cells: Sequence[object],
    is_invalid: Mask,
    expected: str,
    extracted: Collection[str] = (),
    remedy: SetOption | None = None,
) -> Iterator[Notice]:
    """Report invalid predictions, and those `extracted` from text. Raise if most are invalid."""
    missing = set(system.missing_rows)  # The pipeline already asks about these.
    if rows := [row for row in np.flatnonzero(is_invalid).tolist() if row not in missing]:
        evidence = _commonest([str(cells[row]) for row in rows], len(cells))
        if len(rows) >= _REFUSED_SHARE * (len(cells) - len(missing)):
            raise _refusal(system, f"most predictions are not {expected} ({evidence}).", rows[0])
        advice = " If they are classes too, list all classes in the label order." if remedy else ""
        statement = f"predictions that are not {expected} were scored as wrong.{advice}"
        yield warning_about(system.name, "not-a-label", statement, remedy, evidence=evidence)
    if extracted:
        statement = "some predictions are free text, so the answer was extracted from the text."
        evidence = _commonest([str(cell) for cell in cells if cell in extracted], len(cells))
        yield notice_about(system.name, "label-in-text", statement, evidence=evidence)


def _refusal(system: SystemOutputs, problem: str, row: int) -> InputError:
    """Return the error for a column of invalid predictions, with the likeliest fix."""
    table, columns = system.table, system.table.roles[PREDICTION.name]
    is_guessed = PREDICTION.name not in table.chosen and not PREDICTION.among(columns)
    if is_guessed and system.owner is None:
        problem = "it seems to hold only gold data. Add the predictions, or choose their column."
        return table.error(problem, remedy=SetOption(PREDICTIONS.name))
    if PROBABILITIES.name in table.roles and as_number(system.outputs[row]) is not None:
        remedy = choosing(table, PROBABILITIES, *columns)
        return table.error(f"{problem} They may be probabilities.", row, remedy)
    return table.error(f"{problem} Check the task, the column and the label order.", row)


def _commonest(cells: Sequence[str], total: int) -> str:
    """Count the cells and quote the commonest, as in `3 of 50: “maybe” and a blank`."""
    commonest = (quoted(c) if c.strip() else "a blank" for c, _ in Counter(cells).most_common())
    return f"{len(cells):,} of {total:,}: {listed(commonest, 2)}"
