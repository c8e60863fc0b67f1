"""The one table reader: files of every format, DataFrames, lists and dicts."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, Severity
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import distinct, listed, quoted
from nlpeval.formats.binary import as_text, parquet_records, workbook_rows
from nlpeval.formats.columns import CountRoles, Role, choices_for, chosen_names, plain_name
from nlpeval.formats.decode import Text, decode
from nlpeval.formats.delimited import even_columns, read_rows
from nlpeval.formats.header import from_columns, from_rows
from nlpeval.formats.jsontext import looks_like_json, read_json
from nlpeval.formats.marked_segments import read_marked_segments
from nlpeval.formats.npy import NPY_MAGIC, npy_rows
from nlpeval.formats.pandas_index import INDEX_NAMES, UNNAMED, with_index_aside
from nlpeval.formats.table import Table
from nlpeval.inputs.files.source import Source, check_shape

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet", ".npy"}
VALUE = "value"  # The only column of a bare list; with `id`, the columns of an id-to-value map.
PLAIN_LINES = "plain lines"
_DELIMITED = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}


def as_source(data: Data) -> Source | None:
    if isinstance(data, str | os.PathLike):
        return Source.from_path(data)
    if isinstance(data, File):
        return Source(data.name, data.content, may_be_text=data.may_be_text)
    return None


def read_table(
    data: Data,
    roles: Sequence[Role],
    chosen: ColumnChoices | None = None,
    name: str = "data",
    *,
    system: str | None = None,
    any_names: bool = False,
) -> Table:
    """Read a table whose header is known by the names of `roles`.

    `name` is for data that has none of its own. `system` says whose it is, unless it is gold data.
    With `any_names`, a header of other names is known by its looks.
    """
    choices = choices_for(roles, chosen)
    known = partial(_known, roles, choices)
    if (source := as_source(data)) is not None:
        table = _from_file(source, known, any_names)
    else:
        table = _from_value(name, as_text(plain_value(data, name)), known)
    if not len(table) or not table.columns:
        raise table.error(
            "it holds no rows. Check that this is the right file, and that its export finished."
        )
    table = with_index_aside(table, wanted=[name for name in INDEX_NAMES if known([name])])
    return replace(table, system=system).under(choices)


def _known(roles: Sequence[Role], chosen: ColumnChoices, names: Sequence[str]) -> int:
    """How many roles these names fill."""
    plain = [plain_name(name) for name in names[:500]]
    return sum(bool(role.among(plain)) for role in roles) + len(chosen_names(chosen) & set(plain))


def plain_value(data: object, name: str) -> object:
    """What a caller passed, as lists and dicts."""
    if isinstance(data, pd.DataFrame):
        frame = data.set_axis(distinct([str(column) for column in data.columns]), axis="columns")
        named_index = frame.index.name is not None and str(frame.index.name) not in frame.columns
        return (frame.reset_index() if named_index else frame).to_dict("records")
    if isinstance(data, pd.Series) and (data.index.name or data.index.inferred_type == "string"):
        return [{"id": label, VALUE: value} for label, value in data.items()]
    if isinstance(data, bytes | Set) or not isinstance(data, Iterable):  # A set has no order.
        raise InputError(f"{name}: give a path, a list or a DataFrame, not {type(data).__name__}.")
    return data if isinstance(data, Mapping) or hasattr(data, "tolist") else list(data)


def _from_file(source: Source, known: CountRoles, any_names: bool) -> Table:
    data = source.read()
    if data.startswith(b"PAR1"):
        records = as_text(parquet_records(source, data))
        return replace(from_records(source.name, records), format="Parquet")
    if data.startswith(NPY_MAGIC):
        return replace(from_records(source.name, as_text(npy_rows(source, data))), format="NumPy")
    if data.startswith(b"PK\x03\x04"):
        return _from_workbook(source, data, known, any_names)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise source.error("this is an old or a locked Excel file. Save it as .xlsx or CSV.")
    text = decode(source, data)
    if marked := read_marked_segments(text):
        return marked
    if source.suffix in JSON_SUFFIXES or looks_like_json(text.content):
        table = _from_json(text, known)
    else:
        table = _from_delimited(text, known, any_names)
    return replace(table, notices=(*text.notices, *table.notices))


def _from_workbook(source: Source, data: bytes, known: CountRoles, any_names: bool) -> Table:
    rows, (sheet, *rivals) = workbook_rows(source, data, known)
    table = replace(from_rows(source.name, rows, known, "row", any_names), format="xlsx")
    if not rivals:
        return table
    return table.noting(
        "other-sheets",
        "one sheet was read, though others fit as well. Save each as a file of its own.",
        evidence=f"{quoted(sheet)}, not {listed(map(quoted, rivals), 3)}",
        severity=Severity.WARNING,
    )


def _from_delimited(text: Text, known: CountRoles, any_names: bool) -> Table:
    name, table = text.source.name, None
    if not any_names and (even := even_columns(text, known)):
        columns, separator = even
        table = from_columns(name, columns, known)
    if table is None:
        rows, separator = read_rows(text, known)
        table = from_rows(name, rows, known, "line", any_names)
    is_one_column = len(table.columns) == 1 and not table.has_header
    return replace(table, format=PLAIN_LINES if is_one_column else _DELIMITED[separator])


def _from_json(text: Text, known: CountRoles) -> Table:
    by_line = read_json(text)
    values = as_text([value for _, value in by_line])
    if len(values) == 1:
        return replace(_from_value(text.source.name, values[0], known), format="JSON")
    table = from_records(text.source.name, values, [line for line, _ in by_line])
    return replace(table, format="JSON Lines")


def from_records(name: str, records: Sequence[object], lines: Sequence[int] | None = None) -> Table:
    if all(map(_is_list_of_one_record, records)):  # As Hugging Face's pipelines return them.
        records = [record[0] for record in records if isinstance(record, list)]
    rows = [record if isinstance(record, dict) else {VALUE: record} for record in records]
    names = dict.fromkeys(column for row in rows for column in row)
    check_shape(name, len(rows), len(names))
    return Table(
        name=name,
        columns={column: [row.get(column, "") for row in rows] for column in names},
        lines=lines or range(1, len(rows) + 1),
        has_header=any(isinstance(record, dict) for record in records),
        line_word="line" if lines else "record",
    )


def _is_list_of_one_record(value: object) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict)


def _from_value(name: str, value: object, known: CountRoles) -> Table:
    if isinstance(value, dict):
        return from_records(name, _records(name, value, known))
    return from_records(name, value if isinstance(value, list) else [value])


def _records(name: str, value: dict[str, Any], known: CountRoles) -> Sequence[object]:
    """The rows that one object stands for, told by its shape and by how many keys name roles."""
    cells, known_keys = list(value.values()), known(list(value))
    lists = [cell for cell in cells if isinstance(cell, list)]
    if known_keys and _are_alike_objects(cells):
        # {"candidate": {"0": "a", "1": "b"}, ...}, as pandas and MS MARCO write columns
        return [
            {UNNAMED: row, **{column: value[column][row] for column in value}} for row in cells[0]
        ]
    if known_keys and len(lists) == len(cells) > 1:  # {"candidate": ["a", "b"], ...}
        return _transposed(name, value)
    if known_keys > 1:  # {"candidate": "a", "reference": "b"}
        return [value]
    if len(lists) == 1 and (known_keys or any(isinstance(row, dict) for row in lists[0][:1])):
        return lists[0]  # {"version": "1", "data": [...]}
    tables = [rows for rows in lists if rows and isinstance(rows[0], dict)]
    if 1 < len({frozenset(rows[0]) for rows in tables}) == len(tables):
        # {"images": [...], "annotations": [...]}, as in COCO
        return max(tables, key=lambda rows: (known(list(rows[0])), len(rows)))
    return [  # {"q1": "a", "q2": "b"}
        {**cell, "id": key} if isinstance(cell, dict) else {"id": key, VALUE: cell}
        for key, cell in value.items()
    ]


def _are_alike_objects(cells: Sequence[object]) -> bool:
    first = cells[0]
    if not isinstance(first, dict):
        return False
    return all(isinstance(cell, dict) and cell.keys() == first.keys() for cell in cells)


def _transposed(name: str, columns: dict[str, list[object]]) -> list[dict[str, object]]:
    if len(lengths := {len(cells) for cells in columns.values()}) > 1:
        raise InputError(
            f"{name}: its lists have unequal lengths ({listed(sorted(lengths))}). "
            "Give each one entry an example."
        )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
