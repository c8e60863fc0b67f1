"""A saved DataFrame's index. It is no data, but it shows that the rows were sorted or shuffled."""

from collections.abc import Collection
from dataclasses import replace

from nlpeval.formats.keys import Side
from nlpeval.formats.table import Table, are_texts

UNNAMED = "Unnamed: 0"
INDEX_NAMES = (UNNAMED, "__index_level_0__")


def with_index_aside(table: Table, wanted: Collection[str]) -> Table:
    """A column that pandas named is dropped, unless `wanted`. One with no name may be a key."""
    if not table.has_header:
        return table
    named = [name for name in INDEX_NAMES if name in table.columns and name not in wanted]
    shuffled = (name for name in (*named, *_unnamed(table)) if _is_shuffled(table, name))
    index = next(shuffled, None)
    return replace(
        table,
        columns=table.others(named) or table.columns,
        shuffled_index=table.keys(index) if index else (),
    )


def unnamed_index(table: Table) -> str | None:
    """The column that holds its shuffled index, if that stayed among the others."""
    return next((name for name in _unnamed(table) if _is_shuffled(table, name)), None)


def _unnamed(table: Table) -> list[str]:
    return [name for number, name in enumerate(table.columns, 1) if name == str(number)]


def _is_shuffled(table: Table, column: str) -> bool:
    if not are_texts(table.columns[column]):
        return False
    numbers = Side.of(table, [column])
    return numbers.first_number == 0 and not numbers.only_counts
