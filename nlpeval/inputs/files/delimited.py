"""CSV and TSV files as a grid of cells, whatever the separator and the quoting."""

import csv
import io
import re
from collections.abc import Sequence

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.files.header import HEADER_SEARCH, CountNames, Grid, NumberedRows
from nlpeval.inputs.files.source import MAX_CELLS, check_shape

csv.field_size_limit(2**30)

_FORMATS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}


class _QuotingError(Exception):
    """A quoted field is malformed. The argument is the line on which its row starts."""


def read_delimited(text: DecodedText, count_names: CountNames) -> Grid:
    """Split the text into cells, at the separator that gives the most known column names."""
    # Excel's `sep=` line and a Markdown fence are not rows. Blank lines keep the numbering.
    declared = re.match(r'"?sep=([,;|\t])"? *$', text.content, re.MULTILINE)
    content = text.content[declared.end() if declared else 0 :].removesuffix("\n")
    if content.startswith("```"):
        content = re.sub(r"(?m)^```.*", "", content)
    top = content.split("\n", HEADER_SEARCH)[:HEADER_SEARCH]
    separator = declared[1] if declared else _separator(top, count_names, text.source.suffix)
    height, width = content.count("\n") + 1, top[0].count(separator) + 1
    check_shape(text.source.name, height, width)
    if content.count(separator) > MAX_CELLS:
        raise text.source.error(
            f"it has over {MAX_CELLS:,} cells, which is the limit. Remove the rows or columns that "
            "you do not need."
        )
    if _is_plain_grid(content, separator, height, width):  # Many times faster than `csv`.
        cells = content.replace("\n", separator).split(separator)
        columns = [cells[place::width] for place in range(width)]
        return Grid(columns, range(1, height + 1), _FORMATS[separator])
    lines = content.split("\n")
    try:
        rows = _tab_separated(lines) if separator == "\t" else _unquoted(lines, separator)
    except _QuotingError as error:
        raise text.source.error(
            "a quoted field is not closed, or text follows its closing quote. Put the whole "
            'field in quotes and double those inside it ("").',
            *error.args,
        ) from None
    return Grid.of_rows(text.source.name, rows, _FORMATS[separator])


def _separator(top: Sequence[str], count_names: CountNames, suffix: str) -> str:
    def known_names(separator: str) -> tuple[int, int]:
        rows = [[cell.strip(' "') for cell in line[:10_000].split(separator)] for line in top]
        return max((count_names(row), len(row)) for row in rows)

    best = max(",\t;|" if suffix == ".csv" else "\t,;|", key=known_names)  # The first wins a tie.
    if known_names(best)[0]:
        return best
    if suffix != ".csv":
        return "\t"
    filled = [line for line in top if line.strip()]
    return next((mark for mark in "\t;" if all(mark in line for line in filled)), ",")


def _is_plain_grid(content: str, separator: str, height: int, width: int) -> bool:
    """Return whether nothing is quoted and every line has `width` cells."""
    other_bytes = bytes(set(range(256)) - set(f'{separator}\n"\r'.encode()))
    marks = f"{content}\n".encode(errors="replace").translate(None, other_bytes).decode()
    return len(marks) == height * width and marks == f"{separator * (width - 1)}\n" * height


def _unquoted(lines: Sequence[str], separator: str) -> NumberedRows:
    reader = csv.reader(
        (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    rows, start = {}, 1
    try:
        for cells in reader:
            rows[start], start = cells or [""], reader.line_num + 1
    except csv.Error:
        raise _QuotingError(start) from None
    return rows


def _tab_separated(lines: Sequence[str]) -> NumberedRows:
    """Split TSV lines into cells, removing quotation marks only if a CSV writer added them.

    In some files, such as GLUE's, quotation marks are part of the text.
    """
    plain = {number: line.split("\t") for number, line in enumerate(lines, 1)}
    try:
        unquoted = _unquoted(lines, "\t")
    except _QuotingError:
        return plain
    if len(unquoted) < len(plain) and len({len(row) for row in plain.values() if any(row)}) == 1:
        return plain  # Stray quotes would merge rows that are complete as they are.
    if all(re.fullmatch(r'".*"', cell) for cell in plain[1]):
        return unquoted
    written = io.StringIO()
    csv.writer(written, delimiter="\t").writerows(filter(any, unquoted.values()))
    is_as_written = "".join(written.getvalue().split()) == "".join("".join(lines).split())
    return unquoted if is_as_written else plain
