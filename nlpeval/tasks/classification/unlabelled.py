"""Gold rows that have no label, as where annotators did not agree."""

from collections import Counter
from collections.abc import Sequence

from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.labels import spelling, spellings_in
from nlpeval.tasks.classification.roles import ID, PREDICTION
from nlpeval.tasks.classification.rows import with_partners
from nlpeval.tasks.classification.variants import Variant

_MARKS = frozenset({"", "-", "--", "–", "—", "?", "-1", "-100", "na", "n/a", "#n/a", "nan", "null"})
_COMMON = 0.1  # Of the rows. Far fewer are left without a label.


def unlabelled_rows(
    variant: Variant, named: frozenset[str], gold: Table, systems: Sequence[Table]
) -> set[int]:
    """Return the rows with no gold value. `named` are the classes that the user gave."""
    cells = gold.values[variant.label.name]
    if variant.kind == "text":
        return {row for row, answers in enumerate(cells) if not answers}
    spellings = {cell: spelling(cell) for cell in set(cells)}
    marks = _MARKS.intersection(spellings.values())
    if marks and variant.kind == "classes" and not variant.labels:
        marks -= _real_classes(cells, systems, named) - {""}
    rows = {row for row, cell in enumerate(cells) if spellings[cell] in marks} if marks else set()
    return with_partners(variant.row, gold.values[ID.name], rows)


def _real_classes(
    cells: Sequence[str], systems: Sequence[Table], named: frozenset[str]
) -> set[str]:
    """Return what is a class among a user's own labels, even if it looks like a mark."""
    counts = Counter(map(spelling, cells))
    numbers = [number for name in counts.keys() - _MARKS if (number := as_number(name)) is not None]
    used = {name for each in systems for name in spellings_in(each.values.get(PREDICTION.name, ()))}
    if len(counts.keys() - _MARKS) == 1:  # Nobody classifies into one class.
        used = set(counts)
    if not numbers:  # A number is no class among names.
        used -= {"-1", "-100"}
    is_common = counts["-1"] >= _COMMON * len(cells) and min(map(len, systems)) >= len(cells)
    if min(numbers, default=0) < 0 or (sorted(numbers) == [0, 1] and is_common and not named):
        used.add("-1")
    return used | named
