"""Turning a grid of cells into a table, by finding its header row and its data rows."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from nlpeval.inputs.files.source import check_shape
from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import INDEX, SAMPLE_ROWS, Table
from nlpeval.utils.wording import make_unique

CountNames = Callable[[Sequence[str]], int]  # How many roles a row would fill as the header.
NumberedRows = Mapping[int, Sequence[str]]  # By the line on which each starts.

HEADER_SEARCH = 20  # Rows.
_NAME = re.compile(r"[^\W\d][\w ./()%-]{0,40}(?<!\.)")
_TOTAL = re.compile(r"((grand )?total|sum|mean|average|avg|overall):?", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """The cells of a delimited file or a sheet, by column."""

    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    format: str
    widths: Mapping[int, int] = field(default_factory=dict)  # By line, if they differ.

    @classmethod
    def of_rows(cls, name: str, rows: NumberedRows, file_format: str) -> "Grid":
        widths = {line: len(cells) for line, cells in rows.items()}
        check_shape(name, len(rows), max(widths.values(), default=0))
        return cls(list(zip_longest(*rows.values(), fillvalue="")), list(rows), file_format, widths)


def table_from_grid(name: str, grid: Grid, count_names: CountNames, *, is_table: bool) -> Table:
    """Find the header among the first rows.

    Args:
        name: The file's name.
        grid: Its cells.
        count_names: Counts the known column names in a row.
        is_table: Whether the file is known to be a table, so that unknown names can be a header.
    """
    columns = {str(n): list(map(str.strip, cells)) for n, cells in enumerate(grid.columns, 1)}
    line_word = "row" if grid.format == "xlsx" else "line"
    table = Table(name, columns, grid.lines, line_word, grid.format, has_header=False)
    if len(columns) > 1 and "" in columns["1"]:  # In a single column, a blank line is a value.
        rows = enumerate(zip(*columns.values(), strict=True))
        table = table.take([row for row, cells in rows if any(cells)])
    if not len(table) or not columns:
        return table
    known = [count_names(_row(table, row)) for row in range(min(len(table), HEADER_SEARCH))]
    top = known.index(max(known))
    if max(known) == 1 and any(all(_row(table, row)) for row in range(top)):
        top = 0  # If a complete row comes before it, a row with one known name is probably data.
    table = table.without(range(top), "a title or note above the header")
    _check_widths(table, grid.widths)
    has_unknown_names = is_table and (_starts_with_names(table) or _starts_with_numbers(table))
    if known[top] or _starts_with_pandas_header(table) or has_unknown_names:
        return _below_header(table)
    return replace(table, columns={n: cells for n, cells in table.columns.items() if any(cells)})


def _row(table: Table, row: int) -> list[str]:
    return [cells[row] for cells in table.columns.values()]


def _check_widths(table: Table, widths: Mapping[int, int]) -> None:
    width = widths.get(table.lines[0], len(table.columns))
    for cells in list(table.columns.values())[width:]:
        if any(cells):
            raise table.error(
                f"it has more fields than the first row, which has {width}. Put quotes "
                "around any text that contains the separator, and check that the header names "
                "every column.",
                next(row for row, cell in enumerate(cells) if cell),
            )


def _starts_with_pandas_header(table: Table) -> bool:
    """Return whether the table starts with a pandas index: a blank header above unique values."""
    first, *names = _row(table, 0)
    return not first and bool(names) and all(names) and len(set(table.columns["1"])) == len(table)


def _starts_with_numbers(table: Table) -> bool:
    """Return whether the first row is pandas' default header (0, 1, ...), with text below it."""
    below = (cell for cells in table.columns.values() for cell in cells[1:SAMPLE_ROWS])
    is_numbered = _row(table, 0) == [str(number) for number in range(len(table.columns))]
    return is_numbered and len(table) > 1 and all(as_number(cell) is None for cell in below)


def _starts_with_names(table: Table) -> bool:
    """Return whether the first row holds names that are unlike the values below them."""

    def shape(cell: str) -> str:
        return re.sub(r"\d+", "0", cell)

    def stands_out(name: str, below: Sequence[str]) -> bool:
        most_words = 2 * len(name.split())
        unlike = sum(
            as_number(cell) is not None or len(cell.split()) >= most_words for cell in below
        )
        return 2 * unlike > len(below) or 0 < 2 * len(set(below)) <= len(below)

    columns = [(cells[0], cells[1:SAMPLE_ROWS]) for cells in table.columns.values() if any(cells)]
    are_names = all(
        _NAME.fullmatch(name) and shape(name) not in map(shape, below) for name, below in columns
    )
    return are_names and any(stands_out(name, below) for name, below in columns)


def _unnamed(number: str, cells: Sequence[str]) -> str:
    """Return a name for a column whose header is blank.

    A column of sentences is named by its number. Any other is taken to be a pandas index.
    """
    return number if any(" " in cell for cell in cells[:SAMPLE_ROWS]) else INDEX


def _below_header(table: Table) -> Table:
    filled = {number: cells for number, cells in table.columns.items() if any(cells)}
    names = make_unique([cells[0] or _unnamed(number, cells) for number, cells in filled.items()])
    columns = {name: cells[1:] for name, cells in zip(names, filled.values(), strict=True)}
    body = replace(table, columns=columns, lines=table.lines[1:], has_header=True)
    if len(columns) < 2 or not len(body):
        return body
    header, firsts = [cells[0] for cells in filled.values()], columns[names[0]]
    if header[0] in firsts:  # Concatenated files repeat the header.
        repeats = [row for row, cell in enumerate(firsts) if cell == header[0]]
        body = body.without(
            [row for row in repeats if _row(body, row) == header], "a copy of the header"
        )
    label, *figures = _row(body, -1) if len(body) else [""]
    is_total = _TOTAL.fullmatch(label) and firsts.count(label) == 1
    if is_total and all(not cell or as_number(cell) is not None for cell in figures):
        return body.without([len(body) - 1], "column totals")
    return body
