"""The one table reader: files of every format, DataFrames, lists and dicts."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd

from nlpeval.readers.binary import MAX_CELLS, as_text, parquet_records, workbook_rows
from nlpeval.readers.columns import Chosen, Role, plain_name
from nlpeval.readers.decode import decode
from nlpeval.readers.delimited import HEADER_SEARCH, Rows, read_rows
from nlpeval.readers.jsontext import looks_like_json, read_json
from nlpeval.readers.source import Source, distinct
from nlpeval.readers.table import Table
from nlpeval.results import InputError
from nlpeval.wording import counted, listed, quoted

Data = str | os.PathLike[str] | Source | pd.DataFrame | Mapping[Any, Any] | Iterable[Any]
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet"}
VALUE = "value"  # The only column of a bare list; with `id`, the columns of an id-to-value map.
_EMPTY = "it holds no rows. Check that this is the right file, and that its export finished."


def as_source(data: Data) -> Source | None:
    if isinstance(data, str | os.PathLike):
        return Source.from_path(data)
    return data if isinstance(data, Source) else None


def read_table(
    data: Data, roles: Sequence[Role], chosen: Chosen | None = None, name: str = "data"
) -> Table:
    """Read a table whose header is known by the names of `roles`."""
    own = {role: names for role, names in (chosen or {}).items() if role in {r.name for r in roles}}
    if (source := as_source(data)) is not None:
        table = _read_file(source, roles, own)
    else:
        table = _from_value(name, _plain_value(data, name), roles, own)
    if not len(table):
        raise table.error(_EMPTY)
    return replace(table, chosen=own)


def check_roles(chosen: Chosen | None, roles: Iterable[Role]) -> None:
    names = list(dict.fromkeys(role.name for role in roles))
    for role in (chosen or {}).keys() - set(names):
        raise InputError(f"No column plays the role {quoted(role)} here. Use {listed(names, 12)}.")


def _plain_value(data: Any, name: str) -> Any:
    if isinstance(data, pd.DataFrame):
        named_index = data.index.name is not None and data.index.name not in data.columns
        return as_text((data.reset_index() if named_index else data).to_dict("records"))
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"{name}: give a path, a list or a DataFrame, not {type(data).__name__}.")
    return as_text(data if isinstance(data, Mapping) or hasattr(data, "tolist") else list(data))


def _known(names: Sequence[str], roles: Sequence[Role], chosen: Chosen) -> int:
    """How many roles these names fill."""
    picked = [n for some in chosen.values() for n in ([some] if isinstance(some, str) else some)]
    plain = {plain_name(name) for name in names[:500]}
    return sum(bool(role.among(list(plain))) for role in roles) + sum(
        plain_name(name) in plain for name in picked
    )


def _read_file(source: Source, roles: Sequence[Role], chosen: Chosen) -> Table:
    def known(names: Sequence[str]) -> int:
        return _known(names, roles, chosen)

    data = source.read()
    if data.startswith(b"PAR1"):
        return _from_value(source.name, as_text(parquet_records(source, data)), roles, chosen)
    if data.startswith(b"PK\x03\x04"):
        table = _from_rows(source.name, workbook_rows(source, data, known), roles, chosen, False)
        return replace(table, line_word="row")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise source.error("this is an old or a locked Excel file. Save it as .xlsx or CSV.")
    text = decode(source, data)
    if source.suffix in JSON_SUFFIXES or looks_like_json(text.content):
        values = read_json(text)
        if len(values) == 1:
            table = _from_value(source.name, as_text(values[0][1]), roles, chosen)
        else:
            records = as_text([value for _, value in values])
            table = from_records(source.name, records, [line for line, _ in values])
    else:
        table = _from_rows(source.name, read_rows(text, known), roles, chosen, True)
    return replace(table, notices=(*text.notices, *table.notices))


def from_records(name: str, records: Sequence[Any], lines: Sequence[int] | None = None) -> Table:
    rows = [record if isinstance(record, dict) else {VALUE: record} for record in records]
    names = dict.fromkeys(column for row in rows for column in row)
    _check_cells(name, len(rows), len(names))
    return Table(
        name,
        {column: [row.get(column, "") for row in rows] for column in names},
        lines or range(1, len(rows) + 1),
        has_header=any(isinstance(record, dict) for record in records),
        line_word="line" if lines else "record",
    )


def _check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"{name}: it has over {MAX_CELLS:,} cells. Keep only what is needed.")


def _from_value(name: str, value: Any, roles: Sequence[Role], chosen: Chosen) -> Table:
    """A list of records, columns as lists or as maps, one record, or a map from id to value."""
    if not isinstance(value, dict):
        return from_records(name, value if isinstance(value, list) else [value])
    cells, known = list(value.values()), _known(list(value), roles, chosen)
    if known and all(isinstance(cell, dict) and cell.keys() == cells[0].keys() for cell in cells):
        return from_records(name, [{c: value[c][row] for c in value} for row in cells[0]])
    if known and all(isinstance(cell, list) for cell in cells) and len(cells) > 1:
        if len(lengths := {len(cell) for cell in cells}) > 1:
            raise InputError(
                f"{name}: its lists have unequal lengths ({listed(sorted(lengths))}). "
                "Give each one entry an example."
            )
        rows = zip(*cells, strict=True)
        return from_records(name, [dict(zip(value, row, strict=True)) for row in rows])
    lists = [cell for cell in cells if isinstance(cell, list)]
    if known > 1:
        return from_records(name, [value])
    if len(lists) == 1 and (known or (lists[0] and isinstance(lists[0][0], dict))):
        return from_records(name, lists[0])  # The rows under one key, as in {"data": [...]}.
    records = [
        {**cell, "id": key} if isinstance(cell, dict) else {"id": key, VALUE: cell}
        for key, cell in value.items()
    ]
    return from_records(name, records)


def _from_rows(name: str, rows: Rows, roles: Sequence[Role], chosen: Chosen, ragged: bool) -> Table:
    """Find the header among the first rows. Without one, columns are numbered from 1."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
    filled = [row for row in rows if any(row[1])]
    if not filled:
        raise InputError(f"{name}: {_EMPTY}")
    merits = [_known(cells, roles, chosen) for _, cells in filled[:HEADER_SEARCH]]
    # Below the first row, one known name is more likely data than a header.
    at = merits.index(max(merits)) if max(merits) > 1 else 0
    has_header = merits[at] > 0
    header, body = (filled[at][1], filled[at + 1 :]) if has_header else (filled[0][1], filled)
    if len(header) == 1:  # In a single column, a blank line is an empty value.
        first = filled[at][0] + 1 if has_header else rows[0][0]
        body = [(line, cells or [""]) for line, cells in rows if first <= line <= filled[-1][0]]
    if not ragged:  # A workbook stores no empty cells at the end of a row.
        width = max(len(cells) for _, cells in filled)
        header = header + [""] * (width - len(header))
    _check_cells(name, len(body), len(header))
    for line, cells in body:
        if any(cells[len(header) :]):
            raise InputError(
                f"{name}, line {line}: it has {len(cells)} fields and the first row has "
                f"{len(header)}. Put quotes around text that holds the separator, and check the "
                "header's names."
            )
    names = distinct([(has_header and cell) or str(n) for cell, n in zip(header, count(1))])
    columns = {
        column: [cells[i] if i < len(cells) else "" for _, cells in body]
        for i, column in enumerate(names)
    }
    used = {c: cells for (c, cells), h in zip(columns.items(), header) if h or any(cells)}
    table = Table(name, used, [line for line, _ in body], has_header=has_header)
    if at:
        table = table.noting("skipped-rows", f"{counted(at, 'row')} above the header left out.")
    needed = max(i for i, cell in enumerate(header) if cell) + 1 if any(header) else 0
    if ragged and (short := [line for line, cells in body if len(cells) < needed]):
        message = f"the last fields are missing on line {listed(short)}, and were read as empty."
        table = table.noting("short-rows", message)
    return table
