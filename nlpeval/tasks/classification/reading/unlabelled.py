"""Finding gold rows that have no label, such as those on which the annotators disagreed."""

from collections import Counter
from collections.abc import Sequence

from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.labels import spelling, spellings_in
from nlpeval.tasks.classification.roles import ID, PREDICTION
from nlpeval.tasks.classification.rows import pair_ids
from nlpeval.tasks.classification.variants import TaskVariant

# The placeholders that datasets use for a missing label.
_MARKS = frozenset({"", "-", "--", "–", "—", "?", "-1", "-100", "na", "n/a", "#n/a", "nan", "null"})
_COMMON = 0.1  # If this share of the rows is labelled -1, that is probably a real class.


def unlabelled_rows(
    variant: TaskVariant, named: frozenset[str], gold: Table, systems: Sequence[Table]
) -> set[int]:
    """Return the rows that have no gold value. `named` are the classes that the user listed."""
    cells = gold.values[variant.label.name]
    if variant.kind == "text":
        return {row for row, answers in enumerate(cells) if not answers}
    spellings = {cell: spelling(cell) for cell in set(cells)}
    marks = _MARKS.intersection(spellings.values())
    if marks and variant.kind == "classes" and not variant.labels:
        marks -= _real_classes(cells, systems, named) - {""}
    rows = {row for row, cell in enumerate(cells) if spellings[cell] in marks} if marks else set()
    if variant.row == "pair" and rows:  # Half a pair cannot be scored.
        pairs = pair_ids(gold.values[ID.name])
        broken = {pairs[row] for row in rows}
        return {row for row, pair in enumerate(pairs) if pair in broken}
    return rows


def _real_classes(
    cells: Sequence[str], systems: Sequence[Table], named: frozenset[str]
) -> set[str]:
    """Return the labels that are real classes, even if they look like placeholders such as -1."""
    counts = Counter(map(spelling, cells))
    numbers = [number for name in counts.keys() - _MARKS if (number := as_number(name)) is not None]
    used = {name for each in systems for name in spellings_in(each.values.get(PREDICTION.name, ()))}
    if len(counts.keys() - _MARKS) == 1:  # A task has at least two classes.
        used = set(counts)
    if not numbers:  # If the other labels are names, a negative number is a placeholder.
        used -= {"-1", "-100"}
    is_common = counts["-1"] >= _COMMON * len(cells) and min(map(len, systems)) >= len(cells)
    if min(numbers, default=0) < 0 or (sorted(numbers) == [0, 1] and is_common and not named):
        used.add("-1")
    return used | named
