"""CSV and TSV as rows of text, whatever the separator and the quoting."""

import csv
import io
import re

from nlpeval.formats.columns import CountRoles
from nlpeval.formats.decode import Text
from nlpeval.inputs.files.source import MAX_CELLS, check_shape

Rows = list[tuple[int, list[str]]]  # Each row with the line that it starts on.
HEADER_SEARCH = 20

csv.field_size_limit(2**30)


class _QuotingError(Exception):
    """Its argument is the line on which the row starts."""


def even_columns(text: Text, known_names: CountRoles) -> tuple[list[list[str]], str] | None:
    """The cells by column and their separator, if nothing is quoted and all lines have as many."""
    content = text.content.removesuffix("\n")
    if not content or content.startswith(("```", "sep=")) or '"' in content or "\r" in content:
        return None
    top = content.split("\n", HEADER_SEARCH)[:HEADER_SEARCH]
    separator = _separator(top, known_names, text.source.suffix)
    height, width = content.count("\n") + 1, top[0].count(separator) + 1
    # With all else deleted, an even file is its first line over and over.
    all_else = bytes(set(range(256)) - {ord(separator), ord("\n")})
    skeleton = f"{content}\n".encode(errors="replace").translate(None, all_else).decode()
    if len(skeleton) != height * width or skeleton != skeleton[:width] * height:
        return None
    check_shape(text.source.name, height, width)
    cells = content.replace("\n", separator).split(separator)
    return [cells[place::width] for place in range(width)], separator


def read_rows(text: Text, known_names: CountRoles) -> tuple[Rows, str]:
    """The rows and their separator: the one under which most of a header's names are known."""
    lines = text.lines()
    if lines and lines[0].startswith("```"):
        lines = ["" if line.startswith("```") else line for line in lines]
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):
        separator, lines[0] = declared[1], ""
    else:
        separator = _separator(lines[:HEADER_SEARCH], known_names, text.source.suffix)
    if text.content.count(separator) > MAX_CELLS:
        raise text.source.error(f"it has over {MAX_CELLS:,} cells. Keep only what is needed.")
    try:
        rows = _tab_separated(lines) if separator == "\t" else _quoted(lines, separator)
    except _QuotingError as error:
        raise text.source.error(
            "a quoted field is not closed, or text follows its closing quote. Put the whole "
            'field in quotes and double those inside it ("").',
            *error.args,
        ) from None
    return rows, separator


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
