"""Candidates and references, from line-aligned files, tables or lists, lined up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nlpeval.core.files import Data, File
from nlpeval.core.notices import ChooseColumn, InputError, Notice, SetOption
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import counted, distinct, listed
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM
from nlpeval.formats.load import TABLE_SUFFIXES, read_table
from nlpeval.formats.table import Table
from nlpeval.formats.texts import (
    check_lengths,
    given_references,
    present,
    read_lines_or_table,
    reference_lists,
)

ROLES = (CANDIDATE, REFERENCE, SOURCE, ID, SYSTEM)
_ADD_REFERENCES = SetOption("references")


@dataclass(frozen=True, eq=False, kw_only=True)
class Segments:
    ids: Sequence[str]
    systems: Mapping[str, Sequence[str]]
    references: Sequence[Sequence[str]]  # For each segment, all of its references.
    sources: Sequence[str] | None = None
    extras: Mapping[str, Sequence[object]] = field(default_factory=dict)
    notices: Sequence[Notice] = ()


def read_segments(
    candidates: Mapping[str, Data],
    references: Sequence[Data],
    source: Data | None = None,
    chosen: ColumnChoices | None = None,
) -> Segments:
    """With no `references`, the one entry of `candidates` is a table that holds both."""
    if not references:
        if source is not None:
            raise InputError("With one table, the source is a column of it. Name that “source”.")
        return _from_one_table(candidates, chosen)
    golds = [read_lines_or_table(data, REFERENCE, chosen, "references") for data in references]
    outputs = [
        read_lines_or_table(data, CANDIDATE, chosen, name) for name, data in candidates.items()
    ]
    sources = [] if source is None else [read_lines_or_table(source, SOURCE, chosen, "source")]
    tables = _line_up([*golds, *outputs, *sources])
    golds, outputs = tables[: len(golds)], tables[len(golds) : len(golds) + len(outputs)]
    systems = _systems(dict(zip(candidates, outputs, strict=True)))
    segments = _segments(golds, systems, [notice for table in tables for notice in table.notices])
    if sources:
        return replace(segments, sources=tables[-1].texts(tables[-1].require(SOURCE)))
    return segments


def _from_one_table(candidates: Mapping[str, Data], chosen: ColumnChoices | None) -> Segments:
    if len(candidates) != 1:
        raise InputError(
            "There are no references. Add them, or give one table with both.", _ADD_REFERENCES
        )
    [(name, data)] = candidates.items()
    table = read_table(data, ROLES, chosen, name)
    is_table_file = isinstance(data, File) and data.suffix in TABLE_SUFFIXES
    if not table.has_header and is_table_file and len(table.columns) > 1:
        first_row = tuple(table.texts(column)[0] for column in table.columns)
        raise table.error(
            f"no reference column was found in its first row, which has {listed(first_row, 12)}. "
            "Name one “reference”, choose it, or add a file of references.",
            remedy=ChooseColumn(REFERENCE.name, first_row),
        )
    if not table.has_header:
        raise table.error(
            "there are no references. Add them, or give a table whose header names a candidate "
            "and a reference column.",
            remedy=_ADD_REFERENCES,
        )
    table = table.without_rows_blank_in(
        [*table.require_all(CANDIDATE), *table.require_all(REFERENCE)]
    )
    if len(set(names := table.optional_texts(SYSTEM) or [])) > 1:
        return _from_rows_by_system(table, names)
    columns = _candidates(table)
    systems = [(name if len(columns) == 1 else column, texts) for column, texts in columns.items()]
    return _segments([table], systems, table.notices)


def _from_rows_by_system(table: Table, names: list[str]) -> Segments:
    """A table with a row for each system and segment."""
    rows_by_system: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows_by_system.setdefault(name, []).append(row)
    parts = _line_up(
        [
            replace(table.take(rows), name=f"{table.name} ({name})")
            for name, rows in rows_by_system.items()
        ]
    )
    first, *others = parts
    shared = reference_lists([first])
    for part in others:
        for row, references in enumerate(reference_lists([part])):
            if references != shared[row]:
                problem = "its reference differs from the first system's. Add a segment id column."
                raise part.error(problem, row)
    systems = _systems(dict(zip(rows_by_system, parts, strict=True)))
    segments = _segments([first], systems, table.notices)
    # A column that varies between systems does not describe the segment.
    same = {
        column: cells
        for column, cells in segments.extras.items()
        if all(part.columns[column] == cells for part in others)
    }
    return replace(segments, extras=same)


def _segments(
    golds: list[Table], systems: list[tuple[str, list[str]]], notices: Sequence[Notice]
) -> Segments:
    first = golds[0]
    extras: dict[str, Sequence[object]] = {}
    for table in golds:
        check_lengths(table, table.find_all(REFERENCE))
        extras |= table.others(column for role in ROLES for column in table.find_all(role))
    given = given_references(golds)
    ids = first.find(ID)
    names = distinct([name for name, _ in systems])
    return Segments(
        ids=first.keys(ids) if ids else [str(n) for n in range(1, len(first) + 1)],
        systems={name: texts for name, (_, texts) in zip(names, systems, strict=True)},
        references=list(map(present, given)),
        sources=first.optional_texts(SOURCE),
        extras=extras,
        notices=[*notices, *_blank_notices(given)],
    )


def _candidates(table: Table) -> dict[str, list[str]]:
    check_lengths(table, columns := table.require_all(CANDIDATE))
    return {column: table.texts(column) for column in columns}


def _systems(tables: Mapping[str, Table]) -> list[tuple[str, list[str]]]:
    """Each candidate column is a system, named after its table."""
    systems = []
    for name, table in tables.items():
        columns = _candidates(table)
        for column, texts in columns.items():
            systems.append((name if len(columns) == 1 else f"{name} {column}", texts))
    return systems


def _blank_notices(given: list[list[str]]) -> list[Notice]:
    partly_blank = [
        number
        for number, references in enumerate(given, 1)
        if any(map(str.strip, references)) and not all(map(str.strip, references))
    ]
    message = (
        "A blank reference counts as absent where the segment has another (segment "
        f"{listed(partly_blank)}). sacrebleu's command line counts it as a reference of length 0."
    )
    return [Notice("absent-references", message)] if partly_blank else []


def _line_up(tables: list[Table]) -> list[Table]:
    """Pair rows by id where both sides have ids, else by position."""
    longest = max(tables, key=_filled_length)
    size = max(1, _filled_length(longest))
    for table in tables:
        if len(table) < size:
            raise InputError(
                f"{table.name} has {counted(len(table), 'segment')} but {longest.name} has "
                f"{size:,}. Give one line or entry for each segment, in the same order; a "
                "segment's several references go in one list, or in a file each."
            )
    tables = [table if len(table) == size else table.take(range(size)) for table in tables]
    return [_in_order_of(tables[0], table) for table in tables]


def _filled_length(table: Table) -> int:
    """The number of rows, less the blank ones at the end."""
    columns = table.columns.values()
    ends = range(len(table), 0, -1)
    return next((end for end in ends if any(str(cells[end - 1]).strip() for cells in columns)), 0)


def _in_order_of(first: Table, table: Table) -> Table:
    first_column, column = first.find(ID), table.find(ID)
    if first_column is None or column is None:
        return table
    ids, table_ids = first.keys(first_column), table.keys(column)
    if table_ids == ids:
        return table
    first.index(ids)  # Refuses repeated ids.
    rows = table.index(table_ids)
    if missing := [name for name in ids if name not in rows]:
        raise table.error(f"it lacks the ids {listed(missing)} of {first.name}. Use the same ids.")
    return table.take([rows[name] for name in ids])
