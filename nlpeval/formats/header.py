"""Rows of cells as a table: which row is the header, and what lies below it."""

import re
from collections.abc import Iterable

from nlpeval.core.notices import InputError
from nlpeval.core.wording import counted, distinct, listed
from nlpeval.formats.columns import CountRoles
from nlpeval.formats.delimited import HEADER_SEARCH, Rows
from nlpeval.formats.table import Table
from nlpeval.inputs.files.source import check_shape

_MOST_REPEATS = 0.05  # Of a single column's rows.
_DIGITS = re.compile(r"\d+")


def from_rows(
    name: str, rows: Rows, known: CountRoles, line_word: str, any_names: bool = False
) -> Table:
    """Find the header among the first rows. Without one, columns are numbered from 1."""
    filled = [(line, cells) for line, cells in rows if any(map(str.strip, cells))]
    if not filled:
        return Table(name, {}, [])
    position = _header_position(filled, known)
    if position is None and any_names and _starts_with_names(filled):
        position = 0
    if position is None and _has_pandas_header(filled):
        return from_rows(name, _below_pandas_header(filled), known, line_word)
    if position is None:
        header_line, header = 0, [""] * len(filled[0][1])
    else:
        header_line, header = filled[position]
    if len(header) == 1:  # In a single column, a blank line is an empty value.
        # At the end, only one that a writer spelt out as "" is.
        spelt = [line for line, cells in rows if cells == [""] and line_word == "line"]
        last = max([filled[-1][0], *spelt])
        body = [(line, cells or [""]) for line, cells in rows if header_line < line <= last]
    else:
        body = [(line, cells) for line, cells in filled if line > header_line]
    repeats = set() if position is None else _repeats(header, body)
    body = [row for row in body if row[0] not in repeats]
    check_shape(name, len(body), len(header))
    _check_widths(name, body, len(header))
    header = [cell.strip() for cell in header]
    lines = [line for line, _ in body]
    columns = _named(header, (_column(body, place) for place in range(len(header))))
    table = Table(name, columns, lines, has_header=position is not None, line_word=line_word)
    if position:
        message = f"{counted(position, 'row')} above the header left out."
        table = table.leaving_out(position, "a place above the header")
        table = table.noting("skipped-rows", message)
    if repeats:
        table = table.leaving_out(len(repeats), "the header's names").noting(
            "skipped-rows",
            "rows that repeat the header were left out.",
            evidence=f"{line_word} {listed(sorted(repeats), 3)}",
        )
    needed = max((number for number, cell in enumerate(header, 1) if cell), default=len(header))
    if short := [line for line, cells in body if len(cells) < needed]:
        message = f"the last fields are missing on line {listed(short)}, and were read as empty."
        table = table.noting("short-rows", message)
    return table


def from_columns(name: str, columns: list[list[str]], known: CountRoles) -> Table | None:
    """What `from_rows` would give, many times faster, if no row needs leaving out or judging."""
    top = zip(*(cells[:HEADER_SEARCH] for cells in columns), strict=True)
    first_rows = list(enumerate(map(list, top), 1))
    if (position := _header_position(first_rows, known)) not in (0, None):
        return None
    has_header = position == 0
    header = [cell.strip() if has_header else "" for cell in first_rows[0][1]]
    body = [list(map(str.strip, cells[has_header:])) for cells in columns]
    firsts = set(body[0])
    if "" in firsts or any(_plain(cell) == _plain(header[0]) for cell in firsts):
        return None  # A blank row, or a repeated header.
    lines = range(1 + has_header, 1 + len(columns[0]))
    return Table(name, _named(header, body), lines, has_header=has_header)


def _header_position(rows: Rows, known: CountRoles) -> int | None:
    merits = [known(cells) for _, cells in rows[:HEADER_SEARCH]]
    if max(merits) > 1:
        return merits.index(max(merits))
    return 0 if merits[0] else None  # Further down, one known name is more likely data.


def _starts_with_names(rows: Rows) -> bool:
    """The first row's cells differ, have letters, and are unlike those below them.

    One is like those below if it recurs there, or if most differ from it only in digits.
    """
    first, *body = (cells for _, cells in rows)
    names = {place: cell.strip() for place, cell in enumerate(first) if cell.strip()}

    def is_name(place: int, name: str) -> bool:
        below = [cells[place].strip() for cells in body if place < len(cells)]
        shape = _DIGITS.sub("0", name)
        alike = sum(_DIGITS.sub("0", cell) == shape for cell in below)
        return any(map(str.isalpha, name)) and name not in below and 2 * alike <= len(below)

    are_distinct = len(set(names.values())) == len(names)
    return are_distinct and all(is_name(place, name) for place, name in names.items())


def _has_pandas_header(rows: Rows) -> bool:
    """A blank above an index, and then a Series' name or the numbers of unnamed columns."""
    first, *names = rows[0][1]
    if first or not names or not all(names):
        return False
    index = {cells[0] for _, cells in rows[1:]}
    if not len(index) == len(rows) - 1 > 1:
        return False
    if names == list(map(str, range(len(names)))):
        return not any(" " in name for name in index)
    return len(names) == 1 and all(map(str.isdecimal, index))


def _below_pandas_header(rows: Rows) -> Rows:
    """The index goes too if it only counts the rows, as it does beside named columns."""
    body = rows[1:]
    only_counts = all(cells[0] == str(place) for place, (_, cells) in enumerate(body))
    return [(line, cells[1:]) for line, cells in body] if only_counts else body


def _repeats(header: list[str], body: Rows) -> set[int]:
    """The lines where files were joined, each with its header and perhaps a byte-order mark."""
    names = list(map(_plain, header))
    alike = (row for row in body if _plain(row[1][0]) == names[0])
    lines = {line for line, cells in alike if list(map(_plain, cells)) == names}
    # A column named “0” or “target” may well have that value too.
    is_common = len(names) == 1 and len(lines) > max(1, _MOST_REPEATS * len(body))
    return set() if is_common or all(map(str.isdecimal, names)) else lines


def _plain(cell: str) -> str:
    return cell.strip().lstrip("\ufeff")


def _check_widths(name: str, body: Rows, width: int) -> None:
    for line, cells in body:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{name}, line {line}: it has {len(cells)} fields and the first row has {width}. "
                "Put quotes around text that holds the separator, and check the header's names."
            )


def _column(body: Rows, place: int) -> list[str]:
    return [cells[place].strip() if place < len(cells) else "" for _, cells in body]


def _named(header: list[str], columns: Iterable[list[str]]) -> dict[str, list[str]]:
    """Each column by its name or number. One with no name and no values is left out."""
    names = distinct([cell or str(number) for number, cell in enumerate(header, 1)])

    def is_pandas_index(place: int, values: list[str]) -> bool:
        return place == 0 and any(header) and values == list(map(str, range(len(values))))

    return {
        names[place]: values
        for place, values in enumerate(columns)
        if header[place] or (any(values) and not is_pandas_index(place, values))
    }
