"""A saved DataFrame's index. It is no data, but it shows that the rows were sorted or shuffled."""

from collections.abc import Collection, Iterator, Sequence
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
    shuffled = (
        side.values
        for side in _sides(table, [*named, *_unnamed(table)])
        if side.first_number == 0 and not side.only_counts
    )
    columns = table.others(named) or table.columns
    return replace(table, columns=columns, shuffled_index=next(shuffled, ()))


def unnamed_index(table: Table) -> str | None:
    """The column that holds its shuffled index, if that stayed among the others."""
    sides = _sides(table, _unnamed(table) if table.shuffled_index else [])
    return next((side.columns[0] for side in sides if side.values == table.shuffled_index), None)


def _unnamed(table: Table) -> list[str]:
    return [name for number, name in enumerate(table.columns, 1) if name == str(number)]


def _sides(table: Table, columns: Sequence[str]) -> Iterator[Side]:
    return (Side.of(table, [name]) for name in columns if are_texts(table.columns[name]))
