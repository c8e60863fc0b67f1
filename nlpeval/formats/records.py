"""Opening up nested records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nlpeval.core.wording import quoted
from nlpeval.formats.load import from_records
from nlpeval.formats.table import Table
from nlpeval.inputs.files.source import check_shape


def unnest(table: Table, column: str, rename: Mapping[str, str] | None = None) -> Table:
    """A row for each object in `column`, with its parent's fields. `rename` avoids clashes."""
    if column not in table.columns:
        raise table.error(f"the field {quoted(column)} is missing. Use the official layout.")
    names = {name: (rename or {}).get(name, name) for name in table.columns if name != column}
    records: list[dict[str, object]] = []
    lines = []
    for row, children in enumerate(table.lists(column)):
        parent = {new: table.columns[old][row] for old, new in names.items()}
        check_shape(table.name, len(records) + len(children), len(parent))
        for child in children:
            if not isinstance(child, dict):
                problem = f"{quoted(column)} must hold objects. Use the official layout."
                raise table.error(problem, row)
            records.append(parent | child)
            lines.append(table.lines[row])
    if not records:
        raise table.error(
            f"{quoted(column)} is empty throughout. Check that this is the right file."
        )
    return replace(table, columns=from_records(table.name, records).columns, lines=lines)


def with_column(table: Table, name: str, cells: Sequence[object]) -> Table:
    return replace(table, columns={**table.columns, name: cells})


def nested_columns(columns: Mapping[str, Sequence[object]]) -> dict[str, Sequence[object]]:
    """The fields of those columns that hold records, by path.

    >>> nested_columns({"doc": [{"topic": "art"}, {}], "year": ["1", "2"]})
    {'doc.topic': ['art', '']}
    """
    table = Table("", columns, ())
    paths = [path for column in columns for path in table.paths(column) if path not in columns]
    return table.under({"": paths}).others(columns)
