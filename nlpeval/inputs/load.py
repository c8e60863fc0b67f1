"""Loading a file of any format, a DataFrame, a list or a dict as a `Table`."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import ColumnChoices, as_list
from nlpeval.inputs.adapters.fairseq import read_fairseq
from nlpeval.inputs.adapters.wmt import read_wmt
from nlpeval.inputs.files.binary import read_npy, read_parquet, read_workbook
from nlpeval.inputs.files.decode import DecodedText, decode
from nlpeval.inputs.files.delimited import read_delimited
from nlpeval.inputs.files.header import CountNames, table_from_grid
from nlpeval.inputs.files.jsontext import looks_like_json, read_json
from nlpeval.inputs.files.records import plain_value, table_from_records, table_from_value
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.tables.cells import as_text, plain_name, unpacked
from nlpeval.inputs.tables.roles import Role
from nlpeval.inputs.tables.table import INDEX, SAMPLE_ROWS, VALUE, Table
from nlpeval.utils.wording import listed, quoted

TextAdapter = Callable[[DecodedText], Table | None]  # `None` for any other tool's file.

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet", ".npy"}
PLAIN_LINES = "plain lines"
_INDEX_NAMES = ("Unnamed: 0", "Unnamed: 0.1", "__index_level_0__")
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "this is an .xls or a password-protected file. Save it as .xlsx or CSV.",
    b"version https://git-lfs": "this is a Git LFS pointer, not the data. Run git lfs pull.",
}


def as_source(data: Data) -> Source | None:
    """Return the file that the data names, or `None` for data that is in Python already."""
    if isinstance(data, str | os.PathLike):
        return Source.from_path(data)
    if isinstance(data, File):
        return Source(data.name, data.content, may_be_text=data.may_be_text)
    return None


def load_table(
    data: Data | Table,
    roles: Sequence[Role],
    chosen: ColumnChoices | None = None,
    *,
    name: str = "data",
    system: str | None = None,
    may_be_lines: bool = False,
    adapters: Sequence[TextAdapter] = (),
) -> Table:
    """Load a table. No role is assigned yet, unless an adapter knows it.

    Args:
        data: A file, or Python data.
        roles: The column roles to look for. Their usual column names, and the names in `chosen`,
            are used to find the header row.
        chosen: The columns that the user chose, by role.
        name: For messages about Python data, which has no name of its own.
        system: The name of the system that the data belongs to, if any.
        may_be_lines: Whether to read the file as plain text, with one text on each line. A file
            with a table's extension, such as `.csv`, is still read as a table.
        adapters: For files that only this task reads. They are tried before the general formats.
    """
    if isinstance(data, Table):  # An adapter has read it from several files.
        return replace(data, system=system)
    chosen_names = {
        plain_name(name) for names in (chosen or {}).values() for name in as_list(names)
    }
    count_names = partial(_count_names, roles, chosen_names - {""})
    if (source := as_source(data)) is None:
        table = table_from_value(name, as_text(plain_value(data, name)), count_names)
    else:
        table = _from_file(source, count_names, may_be_lines, [*adapters, read_wmt, read_fairseq])
    # A frame that was saved, read and saved again has two indexes. The older one comes first.
    indexes = [n for n in _INDEX_NAMES if n in table.columns and plain_name(n) not in chosen_names]
    if indexes:
        table = table.dropping(indexes).with_columns({INDEX: table.columns[indexes[0]]})
    if not len(table) or not table.columns:
        raise table.error("it has no rows. Check that the file is correct and complete.")
    return replace(table, system=system, chosen=chosen or {})


def _count_names(roles: Sequence[Role], chosen: set[str], names: Sequence[str]) -> int:
    plain = [plain_name(name) for name in names[:500]]
    return sum(bool(role.among(plain)) for role in roles) + len(chosen.intersection(plain))


def _from_file(
    source: Source, count_names: CountNames, may_be_lines: bool, adapters: Sequence[TextAdapter]
) -> Table:
    name, data, is_table = source.name, source.read(), source.suffix in TABLE_SUFFIXES
    for start, problem in _UNREADABLE.items():
        if data.startswith(start):
            raise source.error(problem)
    if (data.startswith(b"PAR1") and data.endswith(b"PAR1")) or source.suffix == ".parquet":
        records = as_text(read_parquet(source, data))
        return replace(table_from_records(name, records), format="Parquet")
    if data.startswith(b"\x93NUMPY"):
        return replace(table_from_records(name, as_text(read_npy(source, data))), format="NumPy")
    if data.startswith(b"PK\x03\x04"):
        return _from_workbook(source, data, count_names)
    text = decode(source, data)
    table = next((table for adapter in adapters if (table := adapter(text)) is not None), None)
    if table is not None:
        return table.with_notices(*text.notices)
    if may_be_lines and not is_table:
        table = _from_lines(text, count_names)
    elif source.suffix in JSON_SUFFIXES or looks_like_json(text.content):
        table = _from_json(text, count_names)
    else:
        grid = read_delimited(text, count_names)
        table = table_from_grid(name, grid, count_names, is_table=is_table)
        if len(table.columns) == 1 and not table.has_header:
            table = replace(table, format=PLAIN_LINES)
    return table.with_notices(*text.notices)


def _from_workbook(source: Source, data: bytes, count_names: CountNames) -> Table:
    grid, (sheet, *others) = read_workbook(source, data, count_names)
    table = table_from_grid(source.name, grid, count_names, is_table=True)
    statement = "only one sheet was read. To use another sheet, save it as a separate file."
    evidence = f"{quoted(sheet)}, not {listed(map(quoted, others), 3)}"
    return table.warning("other-sheets", statement, evidence=evidence) if others else table


def _from_json(text: DecodedText, count_names: CountNames) -> Table:
    by_line = read_json(text)
    try:
        values = as_text(list(by_line.values()))
    except InputError as error:
        raise text.source.error(error.message) from None
    if len(values) == 1:
        return replace(table_from_value(text.source.name, values[0], count_names), format="JSON")
    return replace(table_from_records(text.source.name, values, list(by_line)), format="JSON Lines")


def _from_lines(text: DecodedText, count_names: CountNames) -> Table:
    name, lines = text.source.name, text.lines()
    table = Table(name, {VALUE: lines}, range(1, len(lines) + 1), "line", PLAIN_LINES, False)
    filled = [line.strip() for line in lines[:SAMPLE_ROWS] if line.strip()]
    structured = sum("\t" in line or not isinstance(unpacked(line), str) for line in filled)
    names = re.split("[,;\t]", filled[0][:1000]) if filled and " " not in filled[0] else []
    if 2 * structured <= len(filled) and not (names[1:] and count_names(names)):
        return table
    statement = "this looks like a table. If it is one, rename it to end in .csv, .tsv or .jsonl."
    return table.asking("read-as-text", statement, as_given="Score each line as one text")
