"""CSV and TSV as rows of text, whatever the separator and the quoting."""

import csv
import io
import re
from itertools import repeat

from nlpeval.formats.columns import CountRoles
from nlpeval.formats.decode import Text
from nlpeval.formats.source import MAX_CELLS

Rows = list[tuple[int, list[str]]]  # Each row with the line that it starts on.
HEADER_SEARCH = 20

csv.field_size_limit(2**30)


class _QuotingError(Exception):
    """Its argument is the line on which the row starts."""


def separated_lines(text: Text, known_names: CountRoles) -> tuple[list[str], str]:
    """The lines and their separator: the one under which most of a header's names are known."""
    lines = text.lines()
    if lines and lines[0].startswith("```"):
        lines = ["" if line.startswith("```") else line for line in lines]
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):
        separator, lines[0] = declared[1], ""
    else:
        separator = _separator(lines[:HEADER_SEARCH], known_names, text.source.suffix)
    if text.content.count(separator) > MAX_CELLS:
        raise text.source.error(f"it has over {MAX_CELLS:,} cells. Keep only what is needed.")
    return lines, separator


def even_columns(lines: list[str], separator: str) -> list[list[str]] | None:
    """The cells by column, if nothing is quoted and all lines have as many. It makes no rows."""
    joined = separator.join(lines)
    if '"' in joined or "\r" in joined:
        return None
    counts = set(map(str.count, lines, repeat(separator)))
    if len(counts) != 1:
        return None
    cells, width = joined.split(separator), counts.pop() + 1
    return [cells[place::width] for place in range(width)]


def read_rows(text: Text, lines: list[str], separator: str) -> Rows:
    try:
        return _tab_separated(lines) if separator == "\t" else _quoted(lines, separator)
    except _QuotingError as error:
        raise text.source.error(
            "a quoted field is not closed, or text follows its closing quote. Put the whole "
            'field in quotes and double those inside it ("").',
            *error.args,
        ) from None


def _separator(top: list[str], known_names: CountRoles, suffix: str) -> str:
    def merit(separator: str) -> tuple[int, int]:
        rows = [[cell.strip(' "') for cell in line[:10_000].split(separator)] for line in top]
        return max(((known_names(row), len(row)) for row in rows if row), default=(0, 0))

    best = max(",\t;|" if suffix == ".csv" else "\t,;|", key=merit)  # The first wins a tie.
    if merit(best)[0]:
        return best
    filled = [line for line in top if line.strip()]
    allowed = "\t;," if suffix == ".csv" else "\t"
    for separator in allowed:
        if filled and all(separator in line for line in filled):
            return separator
    return "," if suffix == ".csv" else "\t"


def _quoted(lines: list[str], separator: str) -> Rows:
    reader = csv.reader(
        (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    rows, start = [], 1
    try:
        for cells in reader:
            rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error:
        raise _QuotingError(start) from None
    return rows


def _tab_separated(lines: list[str]) -> Rows:
    """GLUE's TSV has no quoting and a spreadsheet's has: unquote only what a writer quoted."""
    plain = [(n, line.split("\t") if line.strip(" ") else []) for n, line in enumerate(lines, 1)]
    if not any(line.startswith('"') or '\t"' in line for line in lines):
        return plain
    try:
        unquoted = _quoted(lines, "\t")
    except _QuotingError:
        return plain
    if len(unquoted) < len(plain) and len({len(row) for _, row in plain if any(row)}) == 1:
        return plain  # Stray quotes would swallow rows that are whole as they stand.
    header = next(row for _, row in plain if row)
    if all(re.fullmatch(r'".*"', cell) for cell in header):
        return unquoted
    written = io.StringIO()
    csv.writer(written, delimiter="\t").writerows(row for _, row in unquoted)
    as_written = "".join(written.getvalue().split()) == "".join("".join(lines).split())
    return unquoted if as_written else plain
