"""Lists and dicts, from JSON or from Python, as a table."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import pandas as pd

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.header import CountNames
from nlpeval.inputs.files.source import check_shape
from nlpeval.inputs.tables.table import INDEX, VALUE, Table
from nlpeval.utils.wording import listed, make_unique, quoted


def plain_value(data: object, name: str) -> object:
    """Return Python data as lists and dicts. A DataFrame takes pandas' "split" layout."""
    if isinstance(data, pd.Series):
        has_ids = data.index.name or data.index.inferred_type == "string"
        data = (data.rename_axis("id") if has_ids else data).to_frame(VALUE)
    if isinstance(data, pd.DataFrame):
        frame = data.set_axis(make_unique([str(column) for column in data.columns]), axis="columns")
        has_named_index = frame.index.name is not None and str(frame.index.name) not in frame
        return (frame.reset_index() if has_named_index else frame).to_dict("split")
    if isinstance(data, bytes | Set) or not isinstance(data, Iterable):  # A set has no order.
        raise InputError(f"{name}: give a path, a list or a DataFrame, not {type(data).__name__}.")
    return data if isinstance(data, Mapping) or hasattr(data, "tolist") else list(data)


def table_from_records(name: str, records: Sequence[Any], lines: Sequence[int] = ()) -> Table:
    """Return a table with a row for each record. Non-dict records go in the column `value`."""
    check_shape(name, len(records))
    kinds = set(map(type, records))
    if kinds == {list} and all(len(each) == 1 and isinstance(each[0], dict) for each in records):
        return table_from_records(name, [record for [record] in records], lines)  # From a pipeline.
    columns: dict[str, Sequence[Any]] = {VALUE: records}
    if dict in kinds:
        rows = [record if isinstance(record, dict) else {VALUE: record} for record in records]
        names = dict.fromkeys(column for row in rows for column in row)
        check_shape(name, len(rows), len(names))
        columns = {column: [row.get(column, "") for row in rows] for column in names}
    numbers = lines or range(1, len(records) + 1)
    return Table(name, columns, numbers, "line" if lines else "record", has_header=dict in kinds)


def table_from_value(name: str, value: object, count_names: CountNames) -> Table:
    """Return the table that one JSON value stands for."""
    if isinstance(value, dict):
        return table_from_records(name, _records(name, value, count_names))
    return table_from_records(name, value if isinstance(value, list) else [value])


def _records(name: str, value: dict[str, Any], count_names: CountNames) -> Sequence[object]:
    """Return the rows that a dict holds, guessing its layout from its shape and its key names."""
    cells, known = list(value.values()), count_names(list(value))
    lists = [cell for cell in cells if isinstance(cell, list)]
    tables = [rows for rows in lists if rows and isinstance(rows[0], dict)]
    if {"columns", "data"} <= value.keys() <= {"columns", "data", "index"} and lists == cells:
        # {"columns": [...], "index": [...], "data": [[...], ...]}
        columns = map(str, value["columns"])
        by_column = dict(zip(columns, zip(*value["data"], strict=False), strict=False))
        return _transposed(name, by_column | ({INDEX: value["index"]} if "index" in value else {}))
    if value.keys() == {"name", "index", "data"} and len(lists) == 2:  # The same of a Series
        return _transposed(
            name, {INDEX: value["index"], str(value["name"] or VALUE): value["data"]}
        )
    if known and all(isinstance(cell, dict) and cell.keys() == cells[0].keys() for cell in cells):
        # {"candidate": {"0": "a", "1": "b"}, ...}, as pandas and MS MARCO write columns
        return [
            {INDEX: row, **{column: value[column][row] for column in value}} for row in cells[0]
        ]
    if known and len(lists) == len(cells):  # {"candidate": ["a", "b"], ...}
        return tables[0] if len(cells) == len(tables) == 1 else _transposed(name, value)
    if known > 1:  # {"candidate": "a", "reference": "b"}
        return [value]
    if len(lists) == 1 and (known or tables):  # {"version": "1", "data": [...]}
        return lists[0]
    if 1 < len({frozenset(rows[0]) for rows in tables}) == len(tables):
        # {"images": [...], "annotations": [...]}, as in COCO
        return max(tables, key=lambda rows: (count_names(list(rows[0])), len(rows)))
    if isinstance(details := value.get("details"), dict):  # OpenCompass's, beside its totals
        value = {key: cell for key, cell in details.items() if isinstance(cell, dict)} or value
    return [  # {"q1": "a", "q2": "b"}
        {**cell, "id": key} if isinstance(cell, dict) else {"id": key, VALUE: cell}
        for key, cell in value.items()
    ]


def _transposed(name: str, columns: Mapping[str, Sequence[object]]) -> list[dict[str, object]]:
    if len(lengths := {len(cells) for cells in columns.values()}) > 1:
        raise InputError(
            f"{name}: its lists have unequal lengths ({listed(sorted(lengths))}). "
            "Give each list one entry for each example."
        )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def unnest(table: Table, column: str, rename: Mapping[str, str] | None = None) -> Table:
    """Expand a column of nested records into a table with one row for each record.

    Each new row also gets the other columns of its parent row, which `rename` can rename.
    """
    names = {name: (rename or {}).get(name, name) for name in table.columns if name != column}
    records: list[dict[str, object]] = []
    lines: list[int] = []
    for row, cell in enumerate(table.columns.get(column) or [""]):
        children = cell if isinstance(cell, list) else [cell]
        if not all(isinstance(child, dict) for child in children):
            raise table.error(
                f"{quoted(column)} must hold JSON objects. Use the data set's official format.", row
            )
        parent = {new: table.columns[old][row] for old, new in names.items()}
        check_shape(table.name, len(records) + len(children), len(parent))
        records += (parent | child for child in children)
        lines += [table.lines[row]] * len(children)
    if not records:
        raise table.error(f"{quoted(column)} is empty. Check that this is the right file.")
    return replace(table, columns=table_from_records(table.name, records).columns, lines=lines)
