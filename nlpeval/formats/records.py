"""What the benchmarks' readers share: opening up nested records, and joining on ids."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nlpeval.core.notices import Notice, warning
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.load import from_records
from nlpeval.formats.source import check_shape
from nlpeval.formats.table import Table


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


def join(
    gold: Sequence[str], table: Table, id_column: str | None, unit: str
) -> tuple[list[int | None], list[Notice]]:
    """The row of `table` for each gold id: by id if it has ids, else by position."""
    notices = list(table.notices)
    if id_column is None:
        if len(table) != len(gold):
            raise table.error(
                f"it has {counted(len(table), 'prediction')} but the gold data has "
                f"{counted(len(gold), unit)}. Give one for each, in order, or add their ids."
            )
        return list(range(len(gold))), notices
    rows = table.index(table.keys(id_column))
    gold_rows = [rows.get(name) for name in gold]
    missing = [name for name, row in zip(gold, gold_rows, strict=True) if row is None]
    if len(missing) == len(gold):
        raise table.error(
            f"none of its ids ({listed(rows, 2)}) is in the gold data ({listed(gold, 2)}). "
            "Check that both files are for the same set."
        )
    if missing:
        message = f"{counted(len(missing), unit)} without a prediction scored as wrong"
        notices.append(
            warning("missing-predictions", f"{table.name}: {message} ({listed(missing)}).")
        )
    known = set(gold)
    if unknown := [name for name in rows if name not in known]:
        message = f"{counted(len(unknown), 'id')} not in the gold data ignored"
        notices.append(Notice("unknown-ids", f"{table.name}: {message} ({listed(unknown)})."))
    return gold_rows, notices
