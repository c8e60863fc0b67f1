"""CSV and TSV as rows of text, whatever the separator and the quoting."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from nlpeval.readers.decode import Text

Rows = list[tuple[int, list[str]]]  # Each row with the line that it starts on.
HEADER_SEARCH = 20

csv.field_size_limit(2**30)


def read_rows(text: Text, known_names: Callable[[Sequence[str]], int]) -> Rows:
    """The rows, split by the separator under which most of a header's names are known."""
    lines = text.lines()
    if lines and lines[0].startswith("```"):
        lines = ["" if line.startswith("```") else line for line in lines]
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):
        separator, lines[0] = declared[1], ""
    else:
        separator = _separator(lines[:HEADER_SEARCH], known_names, text.source.suffix)
    if separator == "\t":
        return _tab_separated(lines)
    rows: Rows = []
    try:
        return _quoted(lines, separator, rows)
    except csv.Error:
        raise text.source.error(
            "a quoted field is not closed, or text follows its closing quote. Put the whole "
            'field in quotes and double those inside it ("").',
            rows[-1][0] + 1 if rows else 1,
        ) from None


def _separator(top: list[str], known_names: Callable[[Sequence[str]], int], suffix: str) -> str:
    def merit(separator: str) -> tuple[int, int]:
        rows = [[cell.strip(' "') for cell in line[:10_000].split(separator)] for line in top]
        return max(((known_names(row), len(row)) for row in rows if row), default=(0, 0))

    best = max("\t,;|" if suffix != ".csv" else ",\t;|", key=merit)
    if merit(best)[0]:
        return best
    filled = [line for line in top if line.strip()]
    allowed = "\t;," if suffix == ".csv" else "\t"
    everywhere = (sep for sep in allowed if filled and all(sep in line for line in filled))
    return next(everywhere, allowed[-1])


def _quoted(lines: list[str], separator: str, rows: Rows) -> Rows:
    """Fills `rows` as it goes, so that the caller can tell where an error lies."""
    reader = csv.reader(
        (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    start = 1
    for cells in reader:
        rows.append((start, cells))
        start = reader.line_num + 1
    return rows


def _tab_separated(lines: list[str]) -> Rows:
    """GLUE's TSV has no quoting and a spreadsheet's has: unquote only what a writer quoted."""
    plain = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    if not any(line.startswith('"') or '\t"' in line for line in lines):
        return plain
    try:
        unquoted = _quoted(lines, "\t", [])
    except csv.Error:
        return plain
    if len(unquoted) < len(plain) and len({len(row) for _, row in plain if any(row)}) == 1:
        return plain
    written = io.StringIO()
    csv.writer(written, delimiter="\t", lineterminator="\n").writerows(row for _, row in unquoted)
    header_is_quoted = all(re.fullmatch(r'".*"', cell) for cell in plain[0][1])
    return unquoted if header_is_quoted or written.getvalue() == "\n".join([*lines, ""]) else plain
