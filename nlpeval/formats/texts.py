"""Texts and their references, from plain lines or from a table's columns."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from nlpeval.core.files import Data, File
from nlpeval.core.notices import Severity
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import quoted
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, TEXT, Role, choices_for
from nlpeval.formats.decode import Text, decode
from nlpeval.formats.load import JSON_SUFFIXES, PLAIN_LINES, TABLE_SUFFIXES, as_source, read_table
from nlpeval.formats.marked_segments import read_marked_segments
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, unpacked
from nlpeval.text.tokens import words

MAX_SEGMENT = 100_000
MAX_REFERENCES = 1000
_GLANCE = 200  # Rows, which show what a column holds.
_ALIKE = 0.25


def is_path(text: str) -> bool:
    """A string that names a file, or is spelt like a file name, is a path; any other is text."""
    return os.path.isfile(text) or bool(re.fullmatch(r"\S+\.(txt|[ct]sv|jsonl?|xlsx|npy|gz)", text))


def text_or_file(data: Data) -> Data:
    if not isinstance(data, str):
        return data
    return File.from_word(data) if is_path(data) else [data]


def read_lines_or_table(
    data: Data, role: Role, chosen: ColumnChoices | None, name: str, *, system: str | None = None
) -> Table:
    """A table with a column for `role`. A plain text file is one such column."""
    source, roles = as_source(data), (role, ID, SOURCE, TEXT)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        text = decode(source)
        table = replace(read_marked_segments(text) or _plain_lines(text, role), system=system)
        table = table.under(choices_for(roles, chosen)) if table.has_header else table
    else:
        choices = choices_for(roles, chosen)  # A file of references may be named like outputs.
        table = read_table(data, (*roles, CANDIDATE), choices, name, system=system)
        if source is not None and source.suffix not in JSON_SUFFIXES and not table.has_header:
            table = _with_literals_read(table)
    if table.find(role) is not None or table.declines(role):
        return table
    if list(table.columns) == ["1"]:
        table = table.noting(
            "no-header", "there is no known header, so the first row is a segment."
        )
    columns = _columns_of_texts(table, role)
    if len(columns) == 1:  # It plays the role, whatever its name.
        return (table.using(SOURCE) if SOURCE.among(columns) else table).using(role, *columns)
    if role is REFERENCE and not table.has_header and _are_alike(table, columns):
        message = f"each of the {len(columns)} columns of text was read as a reference."
        return table.using(role, *columns).noting("no-header", message, table.choosing(role))
    return table


def _with_literals_read(table: Table) -> Table:
    """In a table, a column of spelt-out lists or records is that, with or without a header."""
    for column, cells in table.columns.items():
        if _are_literals(cells):
            table = with_column(table, column, list(map(unpacked, cells)))
    return table


def _are_literals(cells: Sequence[object]) -> bool:
    filled = [text for cell in cells[:_GLANCE] if (text := str(cell).strip())]
    return 2 * sum(not isinstance(unpacked(cell), str) for cell in filled) > len(filled)


def _columns_of_texts(table: Table, role: Role) -> list[str]:
    """Those that could play a role that no name gives to any."""
    columns = list(table.others(table.id_columns(ID)))
    if len(columns) > 1:
        columns = [column for column in columns if _holds_sentences(table.columns[column])]
    rivals = [other for other in (SOURCE, REFERENCE) if other is not role]
    taken = {column for other in rivals for column in other.among(columns)}
    return [column for column in columns if column not in taken or len(columns) == 1]


def _holds_sentences(cells: Sequence[object]) -> bool:
    texts = [str(cell) for cell in cells[:_GLANCE]]
    are_sentences = (" " in text or not text.isascii() for text in texts)
    return 2 * sum(are_sentences) > len(texts) and 2 * len(set(texts)) > len(texts)


def _are_alike(table: Table, columns: Sequence[str]) -> bool:
    """Two references share many words. A source and its translation do not."""
    shared = total = 0
    for cells in islice(zip(*map(table.texts, columns), strict=True), _GLANCE):
        first, *others = (set(words(cell)) for cell in cells)
        shared += sum(len(first & other) for other in others)
        total += sum(min(len(first), len(other)) for other in others)
    return shared > _ALIKE * total


def _plain_lines(text: Text, role: Role) -> Table:
    if not (lines := text.lines()):
        raise text.source.error("it is empty. Give one segment a line.")
    table = Table(
        name=text.source.name,
        columns={role.name: lines},
        lines=range(1, len(lines) + 1),
        notices=(*text.notices, *text.break_notices()),
        has_header=False,
        format=PLAIN_LINES,
    )
    if sign := _sign_of_a_table(lines, role):
        return table.noting(
            "read-as-text",
            "this looks like a table. It was read as a segment a line; if it is one, end its name "
            "in .csv, .tsv or .jsonl.",
            evidence=sign,
            severity=Severity.WARNING,
        )
    return table


def _sign_of_a_table(lines: Sequence[str], role: Role) -> str:
    names = re.split("[,;\t]", lines[0][:1000])
    if len(names) > 1 and " " not in lines[0] and role.among(names):
        return "a header"
    filled = [line.strip() for line in lines[:_GLANCE] if line.strip()]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return "tabs in the lines"
    if lines[0].startswith('{"') or _are_literals(lines):
        return "lists or records in the lines"
    return ""


def reference_lists(tables: Sequence[Table]) -> list[list[str]]:
    """Each row's references. A blank one is absent, unless the row has no other."""
    return list(map(present, given_references(tables)))


def present(references: list[str]) -> list[str]:
    """The references that are not blank, or else one blank one."""
    return [text for text in references if text.strip()] or [""]


def given_references(tables: Sequence[Table]) -> list[list[str]]:
    """Each row's references, blank ones too."""
    columns = [_lists(table, name) for table in tables for name in table.require_all(REFERENCE)]
    return [[text for cell in row for text in cell or [""]] for row in zip(*columns, strict=True)]


def _lists(table: Table, column: str) -> list[list[str]]:
    if not table.has_header:  # A line of plain text is one reference, even if it looks like a list.
        cells = [[cell] if isinstance(cell, str) else cell for cell in table.columns[column]]
        table = replace(table, columns={column: cells})
    return table.text_lists(column, REFERENCE)


def check_lengths(table: Table, columns: Sequence[str]) -> None:
    for column in columns:
        for row, cell in enumerate(table.columns[column]):
            if not isinstance(cell, str) and len(cell) > MAX_REFERENCES:
                problem = f"{quoted(column)} holds over {MAX_REFERENCES:,} texts."
                raise table.error(f"{problem} Give each segment a row of its own.", row)
            longest = cell if isinstance(cell, str) else max(map(str, cell), key=len, default="")
            if len(longest) > MAX_SEGMENT:
                raise table.error(
                    f"{quoted(column)} is over {MAX_SEGMENT:,} characters long. Put each segment "
                    "on a line of its own.",
                    row,
                )
