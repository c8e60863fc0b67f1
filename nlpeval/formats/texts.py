"""Texts and their references, from plain lines or from a table's columns."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.files import Data
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import quoted
from nlpeval.formats.columns import ID, REFERENCE, SOURCE, TEXT, Role
from nlpeval.formats.decode import decode
from nlpeval.formats.load import TABLE_SUFFIXES, as_source, read_table
from nlpeval.formats.source import Source
from nlpeval.formats.table import Table

MAX_SEGMENT = 100_000
MAX_REFERENCES = 1000


def text_or_file(data: Data) -> Data:
    """A string that names a file, or is spelt like a file name, is a path; any other is text."""
    if not isinstance(data, str):
        return data
    is_path = os.path.isfile(data) or re.fullmatch(r"\S+\.(txt|[ct]sv|jsonl?|xlsx|gz)", data)
    return data if is_path else [data]


def read_lines_or_table(data: Data, role: Role, chosen: ColumnChoices | None, name: str) -> Table:
    """A table with a column for `role`. A plain text file is one such column."""
    source = as_source(data)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        return _plain_lines(source, role)
    table = read_table(data, (role, ID, SOURCE, TEXT), chosen, name)
    if table.find(role) is not None:
        return table
    if list(table.columns) == ["1"]:
        table = table.noting("no-header", "it has no known header, so its first row is a segment.")
    others = table.others([table.find(ID)])
    if len(others) > 1:
        return table
    # One column of texts plays the role, whatever its name.
    renamed = dict.fromkeys(others, role.name)
    columns = {renamed.get(column, column): cells for column, cells in table.columns.items()}
    return replace(table, columns=columns)


def _plain_lines(source: Source, role: Role) -> Table:
    text = decode(source)
    if not (lines := text.lines()):
        raise source.error("it is empty. Give one segment a line.")
    table = Table(
        name=source.name,
        columns={role.name: lines},
        lines=range(1, len(lines) + 1),
        notices=(*text.notices, *text.break_notices()),
        has_header=False,
    )
    names = re.split("[,;\t]", lines[0][:1000])
    is_header = len(names) > 1 and " " not in lines[0] and role.among(names)
    if is_header or lines[0].startswith('{"'):
        return table.noting(
            "read-as-text",
            "it looks like a table, but was read as a segment a line. If it is one, end its name "
            "in .csv, .tsv or .jsonl.",
        )
    return table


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
    return table.text_lists(column)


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
