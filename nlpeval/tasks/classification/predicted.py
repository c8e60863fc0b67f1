"""A system's cells as classes or numbers. A cell that is neither is scored as wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nlpeval.core.notices import Notice, Remedy, SetOption, notice_about, warning_about
from nlpeval.inputs.dataset import SystemOutputs
from nlpeval.inputs.tables.cells import are_texts, as_list, as_number
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import (
    NO_CLASS,
    Labels,
    are_integers,
    classes_of,
    spellings_in,
)
from nlpeval.tasks.classification.mentions import classes_named, number_named
from nlpeval.tasks.classification.probabilities import (
    class_probabilities,
    holds_scores,
    score_columns,
)
from nlpeval.tasks.classification.roles import PREDICTION, PROBABILITIES, STATED_CONFIDENCE
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.wording import listed, quoted

_NEARLY_ALL = 0.8
_MOST_NEW_CLASSES = 30  # That a remedy names.


@dataclass(frozen=True, kw_only=True)
class Predicted:
    values: Ints | Floats  # Positions among the classes, or numbers.
    confidence: Floats | None = None
    as_integers: bool = False  # Then only a label order says what they mean.
    written: Sequence[str] | None = None  # The cells, if some are not plain labels.
    notices: Sequence[Notice] = ()


def top_labels(cells: Sequence[Any]) -> tuple[Sequence[str], Sequence[object]]:
    """Return each cell's label. Hugging Face's pipelines give records, which add its score."""

    def top(cell: object) -> tuple[str, object]:
        items = [each if isinstance(each, dict) else {"label": each} for each in as_list(cell)]
        best = max(items, key=lambda each: as_number(each.get("score")) or 0, default={"label": ""})
        is_top = "label" in best and (len(items) < 2 or "score" in best)
        return str(best["label"] if is_top else cell), best.get("score")

    if are_texts(cells) and not str(cells[0]).startswith(("[", "{")):
        return cells, ()
    labels, scores = zip(*map(top, cells), strict=True)
    return labels, scores if any(scores) else ()


def read_classes(variant: Variant, system: SystemOutputs, labels: Labels) -> Predicted:
    """Return the class that a system predicts in each row, from its labels or its scores."""
    table, columns = system.table, score_columns(system.table)
    if not table.roles[PREDICTION.name] or holds_scores(system.outputs):
        probabilities, are_named = class_probabilities(table, labels)
        is_blank = np.isnan(probabilities[:, 0])
        return Predicted(
            values=np.where(is_blank, NO_CLASS, probabilities.argmax(axis=1)),
            confidence=np.nan_to_num(probabilities.max(axis=1)),
            as_integers=not are_named,
            notices=_unreadable(
                system, table.column(columns[0]), is_blank, "scores for each class"
            ),
        )
    cells, scores = top_labels(system.outputs)
    distinct = set(cells)
    plain = labels.places(distinct)
    in_text = classes_named(distinct - plain.keys(), labels)
    values = classes_of(cells, plain | in_text)
    others = sorted(distinct - plain.keys() - in_text.keys())
    may_be_classes = not variant.labels and any(map(str.strip, others))
    remedy = _naming(others, labels, system.owner) if may_be_classes else None
    are_codes = spellings_in(list(plain)) <= labels.coded.keys()  # Unlike classes named 1, 2, 3.
    expected = f"among the labels {listed(labels.names, 12)}"
    return Predicted(
        values=values,
        confidence=_confidence(system, scores, labels),
        as_integers=are_codes and all(any(map(str.isdigit, text)) for text in in_text),
        written=cells if in_text or others else None,
        notices=[
            *_unreadable(system, cells, values == NO_CLASS, expected, remedy),
            *_read_from_text(
                system, [c for c in cells if c in in_text] if in_text else [], "label"
            ),
        ],
    )


def read_numbers(system: SystemOutputs, gold: Floats) -> Predicted:
    """Return the number that a system predicts in each row.

    A correlation has no "wrong", and leaving a row out would reward the gap. So a cell with no
    number counts as the system's lowest score where the gold one is high, and else as its highest.
    """
    cells, _ = top_labels(system.outputs)
    texts = {cell: number_named(cell) for cell in cells if as_number(cell) is None}
    values = np.array([texts[cell] if cell in texts else as_number(cell) for cell in cells], float)
    notices = _unreadable(system, cells, np.isnan(values), "numbers")
    notices += _read_from_text(system, [c for c in cells if texts.get(c) is not None], "number")
    worst = np.where(gold > (gold.min() + gold.max()) / 2, np.nanmin(values), np.nanmax(values))
    values = np.where(np.isnan(values), worst, values)
    return Predicted(values=values, written=cells if texts else None, notices=notices)


def _confidence(system: SystemOutputs, scores: Sequence[object], labels: Labels) -> Floats | None:
    """Return the probability of each predicted label, if the system's table gives it."""
    given = system.details.get(PROBABILITIES.name, ())
    if given and (len(score_columns(system.table)) == len(labels.names) or holds_scores(given)):
        probabilities, _ = class_probabilities(system.table, labels)
        return np.asarray(np.nan_to_num(probabilities).max(axis=1))
    stated = scores or system.details.get(STATED_CONFIDENCE.name) or given
    numbers = np.array(list(map(as_number, stated)), float)
    return (
        numbers if stated and ((numbers >= 1 / len(labels.names)) & (numbers <= 1)).all() else None
    )


def _naming(others: Sequence[str], labels: Labels, system: str | None) -> Remedy:
    """Return the label order that makes these predictions classes, if they could be."""
    new = [cell for cell in others if cell.replace("_", "").isalnum()]
    names = (*(labels.names[place] for place in labels.order), *new)
    is_likely = 0 < len(new) <= _MOST_NEW_CLASSES and are_integers(new) == are_integers(
        labels.names
    )
    return SetOption(LABELS.name, names, system) if is_likely else SetOption(LABELS.name)


def _read_from_text(system: SystemOutputs, texts: Sequence[str], noun: str) -> list[Notice]:
    statement = f"text that names exactly one {noun} was read as that {noun}."
    evidence = _tally(texts, len(system.table))
    return (
        [notice_about(system.name, "label-in-text", statement, evidence=evidence)] if texts else []
    )


def _unreadable(
    system: SystemOutputs,
    cells: Sequence[object],
    is_unreadable: Mask,
    expected: str,
    remedy: Remedy | None = None,
) -> list[Notice]:
    """Return a warning about the rows that hold no prediction. Raise if nearly all are such."""
    missing = set(system.missing_rows)  # The pipeline asks about these.
    if not (rows := [row for row in np.flatnonzero(is_unreadable).tolist() if row not in missing]):
        return []
    evidence = _tally([str(cells[row]) for row in rows], len(cells))
    naming = " If they are classes, name all classes in the label order." if remedy else ""
    if len(rows) >= _NEARLY_ALL * (len(cells) - len(missing)):
        problem = f"most predictions are not {expected} ({evidence})."
        advice = "Check the task and the column. Name a column of probabilities “probabilities”."
        raise system.table.error(
            f"{problem} {advice}{naming}", rows[0], remedy and SetOption(LABELS.name)
        )
    statement = f"predictions that are not {expected} were scored as wrong.{naming}"
    return [warning_about(system.name, "not-a-label", statement, remedy, evidence=evidence)]


def _tally(cells: Sequence[str], total: int) -> str:
    commonest = (quoted(c) if c.strip() else "a blank" for c, _ in Counter(cells).most_common())
    return f"{len(cells):,} of {total:,}: {listed(commonest, 2)}"
