"""Several samples of one example, which a table has as rows with one id or as lists in one row."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nlpeval.core.notices import Alternative
from nlpeval.inputs.files.source import check_shape
from nlpeval.inputs.joining.join import without_repeats
from nlpeval.inputs.tables.cells import plain_name, unpacked
from nlpeval.inputs.tables.kinds import most
from nlpeval.inputs.tables.roles import choosing
from nlpeval.inputs.tables.table import Table, rows_by_value
from nlpeval.tasks.scored.reading.roles import ID, INPUT, SCORE, SYSTEM, TARGET, TRIAL
from nlpeval.utils.wording import counted, quoted

SAMPLES = "samples"  # The key in `Table.values` of each example's `SampleRows`.
_NAMES_A_RESULT = re.compile(r"(\w+_)?(result|status|error|reason|answer|verdict)")
_AS_SAMPLES = "Score them as samples of one example"


class SampleRows(NamedTuple):
    """The rows of a system's table that are samples of one example."""

    table: Table
    rows: Sequence[int]


def one_row_per_sample(table: Table) -> Table:
    """Split each row whose score is a list into one row for each sample.

    Any other column that holds lists of the same lengths, such as the outputs, is split too.
    """

    def sizes_in(name: str) -> list[int]:
        return [len(c) if isinstance(c, list) else 0 for c in map(unpacked, table.columns[name])]

    named = table.chosen.get(SCORE.name) or SCORE.among(list(table.free_columns()))
    lists = (sizes_in(name) for name in table.columns if name in named)
    if not (sizes := next(filter(all, lists), None)):
        return table
    columns = {
        name: [item for cell in cells for item in unpacked(cell)]
        for name, cells in table.columns.items()
        if sizes_in(name) == sizes
    }
    return with_samples(table, sizes, columns)


def with_samples(table: Table, sizes: Sequence[int], columns: Mapping[str, list[object]]) -> Table:
    """Repeat each row for each of its samples, and add columns that have a cell for each sample."""
    check_shape(table.name, sum(sizes), len(table.columns))
    if not ID.among(list(table.columns)) and not SYSTEM.among(list(table.columns)):
        table = table.with_columns({ID.name: [str(row + 1) for row in range(len(table))]})
    table = table.take([row for row, size in enumerate(sizes) for _ in range(size)])
    return table.with_columns({**columns, "trial": [str(n) for k in sizes for n in range(k)]})


def one_row_per_example(table: Table) -> Table:
    """Merge rows with the same id (or input, if there are no ids) as samples of one example.

    If no column numbers the samples, and the repeated rows could be different systems or
    duplicates, ask the user.
    """
    id_columns, trials = table.roles[ID.name], table.roles.get(TRIAL.name)
    if not (key := id_columns or table.roles[INPUT.name]):
        return table
    groups = list(rows_by_value(table.keys(key)).values())
    if len(groups) == len(table):
        return table
    are_repeated = len(groups) > 1 and not most(lambda rows: len(rows) == 1, groups)
    splitter = _splitting_column(table, groups) if are_repeated and not trials else None
    is_padded = not (are_repeated or trials) and len(without_repeats(table)) == len(groups)
    if is_padded or not (id_columns or trials or splitter):
        return table
    merged = table.take([rows[0] for rows in groups])
    merged = merged.with_values(SAMPLES, [SampleRows(table, rows) for rows in groups])
    if splitter:
        doubt = (
            f"each example has a row for each {quoted(splitter)}. Does that column name systems?"
        )
        split = Alternative(
            "Score each as a system", choosing(table.whole or table, SYSTEM, splitter)
        )
        return merged.asking("several-systems", doubt, split, as_given=_AS_SAMPLES)
    if not (trials or (are_repeated and _are_same_examples(table, groups))):
        first, again, *_ = next(rows for rows in groups if len(rows) > 1)
        doubt = (
            f"the id {quoted(table.keys(key)[first])} on {table.line_word} {table.lines[again]} is "
            f"also on {table.line_word} {table.lines[first]}. Keep one of the two, or choose the "
            "column that names their systems or subtasks."
        )
        return merged.asking("repeated-ids", doubt, as_given=_AS_SAMPLES)
    statement = "repeated rows were read as samples of one example, which gets their mean score."
    evidence = f"{len(table):,} samples of {counted(len(groups), 'example')}"
    return merged.noting("samples", statement, evidence=evidence)


def _splitting_column(table: Table, groups: Sequence[Sequence[int]]) -> str | None:
    """Return a column that may hold the systems' names, or `None`.

    It must have few distinct values, and a different value in each of the rows of one example.
    """
    largest = max(map(len, groups))
    for name in table.free_columns():
        values = table.keys([name])
        is_few = len(set(values)) == largest and not _NAMES_A_RESULT.fullmatch(plain_name(name))
        if is_few and all(len({values[row] for row in rows}) == len(rows) for rows in groups):
            return name
    return None


def _are_same_examples(table: Table, groups: Sequence[Sequence[int]]) -> bool:
    texts = table.values_of([INPUT.name, TARGET.name]).values()
    return all(len({str(own[row]) for row in rows}) == 1 for own in texts for rows in groups)
