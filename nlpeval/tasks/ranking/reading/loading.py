"""Loading qrels and runs of any format as a table. Roles are assigned later."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.files import Data
from nlpeval.core.options import ColumnChoices, as_list
from nlpeval.inputs.files.decode import DecodedText, decode
from nlpeval.inputs.files.header import HEADER_SEARCH
from nlpeval.inputs.files.jsontext import looks_like_json, read_json
from nlpeval.inputs.files.source import MAX_ROWS, Source
from nlpeval.inputs.load import TABLE_SUFFIXES, as_source, load_table
from nlpeval.inputs.tables.cells import plain_name, unpacked
from nlpeval.inputs.tables.roles import Role
from nlpeval.inputs.tables.table import VALUE, Table
from nlpeval.tasks.ranking.reading.fields import DOCUMENT, GRADE, QUERY, SCORE, field
from nlpeval.tasks.ranking.reading.lines import table_from_lines
from nlpeval.tasks.ranking.reading.nested import table_from_nested
from nlpeval.utils.wording import quoted

_START_BYTES = 2**14


def is_table(source: Source, data: bytes, roles: Sequence[Role] = (QUERY, DOCUMENT)) -> bool:
    """Return whether a file is a table or JSON rather than plain lines, by its name or its start.

    A tab-separated file with more rows than a table may have is read as lines, which have no limit.
    """
    start = data[:_START_BYTES].replace(b"\0", b"").decode("utf-8-sig", errors="ignore")
    if source.suffix in TABLE_SUFFIXES - {".tsv"} or looks_like_json(start):
        return True
    rows = (re.split(r"[,;|\t]", line) for line in start.splitlines()[:HEADER_SEARCH])
    has_header = any(all(role.among(row) for role in roles) for row in rows)
    return has_header and data.count(b"\n") < MAX_ROWS


def load_rows(
    data: Data, roles: Sequence[Role], chosen: ColumnChoices, system: str | None = None
) -> Table:
    """Return a table with a row for each judgement, or for each result of a system's run."""
    name, number = system or "qrels", SCORE if system else GRADE
    chosen_names = {plain_name(column) for each in chosen.values() for column in as_list(each)}

    def nested_json(text: DecodedText) -> Table | None:
        values = list(read_json(text).values()) if re.match(r"\s*\{", text.content) else []
        value = values[0] if len(values) == 1 else None
        return table_from_nested(text.source.name, value, number, chosen_names)

    if (source := as_source(data)) and not is_table(source, content := source.read()):
        table = table_from_lines(decode(source, content))
    elif (nested := table_from_nested(name, data, number, chosen_names)) is not None:
        table = nested
    else:
        table = load_table(data, roles, chosen, name=name, adapters=[nested_json])
        table = table if table.has_header else _with_field_names(table)
    if not len(table):
        raise table.error("it has no rows. Check that this is the right file.")
    for column in (name for each in chosen.values() for name in as_list(each)):
        if isinstance(unpacked(next(iter(table.column(column)), "")), list):
            advice = "Give a row for each query and document, or JSON like {query: [documents]}."
            raise table.error(f"{quoted(column)} holds lists. {advice}")
    return replace(table, system=system, chosen=_choices_in(table, chosen))


def _with_field_names(table: Table) -> Table:
    """Name the columns of a table with no header “field 1”, “field 2” and so on."""
    columns, rows = list(table.columns.values()), table.columns.get(VALUE, ())
    if rows and all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows):
        columns = list(zip(*rows, strict=True))  # A list of tuples
    return replace(table, columns={field(n): cells for n, cells in enumerate(columns, 1)})


def _choices_in(table: Table, chosen: ColumnChoices) -> ColumnChoices:
    """Return the user's column choices that name a column of this table."""
    present = {"", *map(plain_name, [*table.columns, *table.paths(table.columns)])}
    return {
        role: names
        for role, names in chosen.items()
        if not present.isdisjoint(map(plain_name, as_list(names)))
    }
