"""Gold rows that have no label, as where annotators did not agree."""

from collections import Counter
from collections.abc import Collection, Sequence

from nlpeval.core.notices import SetOption, Severity
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import PREDICTION, spelling
from nlpeval.tasks.classification.probabilities import classes_scored
from nlpeval.tasks.classification.variants import Variant

_PLACEHOLDERS = frozenset(
    {"", "-", "--", "–", "—", "?", "-1", "-100", "na", "n/a", "#n/a", "nan", "null"}
)
_COMMON = 0.1  # Of the rows. Far fewer are left without a label.


def unlabelled_rows(
    variant: Variant, gold: Table, predictions: Sequence[Table], named: Collection[str]
) -> tuple[set[int], Table]:
    """The rows, and the gold with a warning for any doubt. `named` are the labels given."""
    cells = gold.texts(gold.require(variant.label))
    spellings = {cell: spelling(cell) for cell in set(cells)}
    present = set(spellings.values())
    marks = present & _PLACEHOLDERS
    if any((as_number(name) or 0) < 0 for name in present - marks) and not variant.labels:
        marks -= {"-1"}  # It is a point on a scale that goes below 0.
    if marks and variant.kind == "classes" and not variant.labels:
        marks -= _real_classes(marks - {""}, present - marks, predictions, named)
        counts = Counter(spellings[cell] for cell in cells)
        if "-1" in marks and not named and _is_scale(counts, present - marks, predictions):
            marks -= {"-1"}
            gold = gold.noting(
                "unpredicted-class",
                "-1 was read as a class beside 0 and 1, though it is never predicted. If it marks "
                "rows with no label, name only the classes in the label order.",
                SetOption(LABELS.name, ("0", "1")),
                evidence=f"{counts['-1']:,} of {len(gold):,} rows",
                severity=Severity.WARNING,
            )
    if marks == present:
        raise gold.error("this split has no labels: they are all -1 or blank. Use the dev set.")
    if not marks:
        return set(), gold
    return {row for row, cell in enumerate(cells) if spellings[cell] in marks}, gold


def _is_scale(counts: Counter[str], classes: set[str], predictions: Sequence[Table]) -> bool:
    """Whether -1 is common and mirrors 1, and no system was made for the other rows alone."""
    rows = counts.total()
    return (
        classes == {"0", "1"}
        and counts["-1"] >= _COMMON * rows
        and all(len(table) >= rows and classes_scored(table) != 2 for table in predictions)
    )


def _real_classes(
    marks: set[str], others: set[str], predictions: Sequence[Table], named: Collection[str]
) -> set[str]:
    """Among a user's own labels, -1 or “-” may be a class like any other."""
    used = set(map(spelling, named))
    if all(as_number(name) is None for name in others):  # A number is no class among names.
        marks = {mark for mark in marks if as_number(mark) is None or mark in used}
    if len(others) == 1:  # Nobody classifies into one class.
        return marks
    for table in predictions:
        if classes_scored(table) == len(others) + len(marks):
            return marks
        for column in table.find_all(PREDICTION):
            texts = {cell for cell in table.columns[column] if isinstance(cell, str)}
            used.update(map(spelling, texts))
    return marks & used


def without_unlabelled(variant: Variant, gold: Table, rows: Collection[int]) -> Table:
    """`rows` may include some whose partner has no label."""
    if not rows:
        return gold
    cells = gold.texts(gold.require(variant.label))
    marks = sorted({cells[row] for row in rows if spelling(cells[row]) in _PLACEHOLDERS})
    shown = listed(quoted(mark) if mark.strip() else "a blank" for mark in marks)
    statement, remedy = "rows with no gold label were left out.", None
    if variant.row == "pair":
        statement = "rows with no gold label were left out, each with its partner."
    elif variant.kind == "classes" and not variant.labels and any(map(str.strip, marks)):
        statement += " If that mark is a class, name all classes in the label order."
        remedy = SetOption(LABELS.name)
    kept = gold.take([row for row in range(len(gold)) if row not in rows])
    if not len(kept):
        raise gold.error("no pair has both its labels. Use the dev set.")
    return kept.leaving_out(len(rows), "no gold label").noting(
        "unlabelled-rows",
        statement,
        remedy,
        evidence=f"{len(rows):,} of {len(gold):,}: {shown}",
        severity=Severity.WARNING,
    )
