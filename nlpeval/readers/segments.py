"""Candidates and references, from line-aligned files, tables or lists, lined up."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nlpeval.readers.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Chosen, Role
from nlpeval.readers.decode import decode
from nlpeval.readers.load import TABLE_SUFFIXES, VALUE, Data, as_source, check_roles, read_table
from nlpeval.readers.source import distinct
from nlpeval.readers.table import Table
from nlpeval.results import InputError, Notice
from nlpeval.wording import counted, listed, quoted

ROLES = (CANDIDATE, REFERENCE, SOURCE, ID, SYSTEM)
MAX_SEGMENT = 100_000


@dataclass(frozen=True)
class Segments:
    ids: Sequence[str]
    systems: Mapping[str, Sequence[str]]
    references: Sequence[Sequence[str]]  # For each segment, all of its references.
    sources: Sequence[str] | None = None
    extras: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    notices: Sequence[Notice] = ()


def text_or_file(data: Data) -> Data:
    """A string that names a file, or is spelt like a file name, is a path; any other is text."""
    if not isinstance(data, str):
        return data
    is_path = os.path.isfile(data) or re.fullmatch(r"\S+\.(txt|[ct]sv|jsonl?|xlsx|gz)", data)
    return data if is_path else [data]


def read_lines_or_table(data: Data, role: Role, chosen: Chosen | None, name: str) -> Table:
    """A table with a column for `role`. A plain text file is one such column."""
    source = as_source(data)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        text = decode(source)
        if not (lines := text.lines()):
            raise source.error("it is empty. Give one segment a line.")
        notices = (*text.notices, *text.break_notices())
        numbers = range(1, len(lines) + 1)
        return Table(source.name, {role.name: lines}, numbers, notices, has_header=False)
    table = read_table(data, (role, ID, SOURCE) if role in ROLES else (role,), chosen, name)
    bare = VALUE if VALUE in table.columns else "1" if len(table.columns) == 1 else None
    if bare in table.columns and table.find(role) is None:
        columns = {role.name if c == bare else c: cells for c, cells in table.columns.items()}
        return replace(table, columns=columns)
    return table


def read_segments(
    candidates: Mapping[str, Data],
    references: Sequence[Data],
    source: Data | None = None,
    chosen: Chosen | None = None,
) -> Segments:
    """With no `references`, the one entry of `candidates` is a table that holds both."""
    check_roles(chosen, ROLES)
    if not references:
        return _from_one_table(candidates, chosen)
    tables = [read_lines_or_table(data, REFERENCE, chosen, "references") for data in references]
    tables += [read_lines_or_table(d, CANDIDATE, chosen, name) for name, d in candidates.items()]
    if source is not None:
        tables.append(read_lines_or_table(source, SOURCE, chosen, "source"))
    tables = _line_up(tables)
    golds, outputs = tables[: len(references)], tables[len(references) :][: len(candidates)]
    systems = [
        (name if len(columns) == 1 else f"{name} {column}", table.texts(column))
        for name, table in zip(candidates, outputs, strict=True)
        for columns in [_columns(table, CANDIDATE)]
        for column in columns
    ]
    return _assemble(tables, golds, systems, tables[-1] if source is not None else golds[0])


def _columns(table: Table, role: Role) -> list[str]:
    return table.find_all(role) or [table.require(role)]


def reference_lists(tables: Sequence[Table]) -> list[list[str]]:
    """Each row's references. A blank one is absent, unless the row has no other."""
    columns = [
        table.text_lists(name) if table.has_header else _bare_lists(table, name)
        for table in tables
        for name in _columns(table, REFERENCE)
    ]
    return [
        [text for cell in cells for text in cell if text.strip()] or [""]
        for cells in zip(*columns, strict=True)
    ]


def _bare_lists(table: Table, column: str) -> list[list[str]]:
    """A line of plain text is one reference, even if it looks like a list."""
    cells = [[cell] if isinstance(cell, str) else cell for cell in table.columns[column]]
    return replace(table, columns={column: cells}).text_lists(column)


def _line_up(tables: list[Table]) -> list[Table]:
    """Pair rows by id where both sides have ids, else by position."""

    def filled(table: Table) -> int:
        rows = range(len(table), 0, -1)
        cells = table.columns.values()
        return next((n for n in rows if any(str(column[n - 1]).strip() for column in cells)), 0)

    size = max(1, *map(filled, tables))
    longest = max(tables, key=filled)
    for table in tables:
        if len(table) < size:
            raise InputError(
                f"{table.name} has {counted(len(table), 'segment')} but {longest.name} has "
                f"{size}. Give one line or entry for each segment, in the same order; a "
                "segment's several references go in one list, or in a file each."
            )
    tables = [table if len(table) == size else table.take(range(size)) for table in tables]
    if (column := tables[0].find(ID)) is None:
        return tables
    ids = tables[0].keys(column)
    return [_in_order_of(ids, table, tables[0].name) for table in tables]


def _in_order_of(ids: list[str], table: Table, owner: str) -> Table:
    if (column := table.find(ID)) is None or (own := table.keys(column)) == ids:
        return table
    rows = table.index(own)
    if missing := [name for name in ids if name not in rows]:
        raise table.error(f"it lacks the ids {listed(missing)} of {owner}. Use the same ids.")
    return table.take([rows[name] for name in ids])


def _from_one_table(candidates: Mapping[str, Data], chosen: Chosen | None) -> Segments:
    if len(candidates) != 1:
        raise InputError("There are no references. Give them with -r, or give one table with both.")
    [(name, data)] = candidates.items()
    table = read_table(data, ROLES, chosen, name)
    if not table.has_header:
        raise table.error(
            "there are no references. Give them with -r, or give a table whose header names "
            "a candidate and a reference column."
        )
    columns = _columns(table, CANDIDATE)
    table = table.without_rows_blank_in([*columns, *_columns(table, REFERENCE)])
    names = table.optional_texts(SYSTEM)
    if names is None or len(set(names)) == 1:
        systems = [(c if len(columns) > 1 else name, table.texts(c)) for c in columns]
        return _assemble([table], [table], systems, table)
    rows: dict[str, list[int]] = {}
    for row, system in enumerate(names):
        rows.setdefault(system, []).append(row)
    parts = _line_up(
        [replace(table.take(own), name=f"{table.name} ({s})") for s, own in rows.items()]
    )
    shared = reference_lists(parts[:1])
    for part in parts[1:]:
        for row, own in enumerate(reference_lists([part])):
            if own != shared[row]:
                problem = "its reference differs from the first system's. Add a segment id column."
                raise part.error(problem, row)
    systems = [(s, part.texts(columns[0])) for s, part in zip(rows, parts, strict=True)]
    same = {c: v for c, v in parts[0].columns.items() if all(p.columns[c] == v for p in parts)}
    return _assemble(
        parts[:1], [replace(parts[0], columns=same, chosen={})], systems, parts[0], shared
    )


def _assemble(
    tables: list[Table],
    golds: list[Table],
    systems: list[tuple[str, list[str]]],
    source: Table,
    references: list[list[str]] | None = None,
) -> Segments:
    first = tables[0]
    for table in tables:
        check_lengths(table, [*table.find_all(CANDIDATE), *table.find_all(REFERENCE)])
    ids = first.find(ID)
    used = [column for role in ROLES for table in tables for column in table.find_all(role)]
    names = distinct([name for name, _ in systems])
    return Segments(
        ids=first.keys(ids) if ids else [str(n) for n in range(1, len(first) + 1)],
        systems={name: texts for name, (_, texts) in zip(names, systems, strict=True)},
        references=references or reference_lists(golds),
        sources=source.optional_texts(SOURCE),
        extras={c: cells for table in golds for c, cells in table.others(used).items()},
        notices=[*(n for table in tables for n in table.notices), *_blank_notices(golds)],
    )


def _blank_notices(golds: list[Table]) -> list[Notice]:
    columns = [(table, name) for table in golds for name in table.find_all(REFERENCE)]
    cells = [[c for c in table.columns[name]] for table, name in columns]
    flat = [
        [text for cell in row for text in ([cell] if isinstance(cell, str) else cell)]
        for row in zip(*cells, strict=True)
    ]
    partly = [n for n, row in enumerate(flat, 1) if 0 < sum(not t.strip() for t in row) < len(row)]
    message = (
        f"A blank reference counts as absent where the segment has another (segment "
        f"{listed(partly)}). sacrebleu's command line counts it as a reference of length 0."
    )
    return [Notice("absent-references", message)] if partly else []


def check_lengths(table: Table, columns: Sequence[str]) -> None:
    for column in columns:
        for row, cell in enumerate(table.columns[column]):
            if (
                len(cell if isinstance(cell, str) else max(map(str, cell), key=len, default=""))
                > MAX_SEGMENT
            ):
                raise table.error(
                    f"{quoted(column)} is over {MAX_SEGMENT:,} characters long. Put each segment "
                    "on a line of its own.",
                    row,
                )
