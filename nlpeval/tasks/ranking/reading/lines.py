"""Parsing files of whitespace-separated fields, such as TREC runs with millions of lines."""

import codecs
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.files.source import MAX_COLUMNS, check_shape
from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.reading.fields import DOCUMENT, QUERY, TREC_RUN_FIELDS, field
from nlpeval.utils.wording import counted, make_unique


def table_from_lines(text: DecodedText) -> Table:
    """Return a row for each line that is not blank or a comment. The cells stay in Arrow arrays."""
    lines = pc.split_pattern(pa.array([text.content]), "\n").flatten()
    is_data = pc.invert(pc.match_substring_regex(lines, r"^\s*(#|```|$)"))
    lines, numbers = lines.filter(is_data), np.flatnonzero(is_data) + 1
    if not len(lines):
        raise text.source.error("it has no rows. Check that this is the right file.")
    has_header = _starts_with_header(lines[:2].to_pylist())
    if has_header and "\t" in lines[0].as_py():  # Then a field may be blank, or contain spaces.
        rows = pc.split_pattern(lines, "\t", max_splits=MAX_COLUMNS)
    else:
        rows = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines), max_splits=MAX_COLUMNS)
    first = [name.strip().strip('"') for name in rows[0].as_py()]
    check_shape(text.source.name, 1, len(first))
    names = [name if has_header and name else field(n) for n, name in enumerate(first, 1)]
    names = make_unique(names if has_header else names[:TREC_RUN_FIELDS])
    widths = pc.list_value_length(rows).to_numpy()
    has_tag = names[-1] in ("tag", field(TREC_RUN_FIELDS))
    if len(wrong := np.flatnonzero(widths < len(names) - 1 if has_tag else widths != len(names))):
        problem = f"it has {counted(widths[wrong[0]], 'field')} instead of {len(names)}."
        raise text.source.error(f"{problem} Give every line the same fields.", numbers[wrong[0]])
    rows = pc.list_slice(rows[int(has_header) :], 0, len(names), return_fixed_size_list=True)
    return Table(
        text.source.name,
        {name: _cells(pc.list_element(rows, place)) for place, name in enumerate(names)},
        numbers[int(has_header) :].tolist(),
        format=f"lines of {len(names)} fields",
        has_header=has_header,
        notices=text.notices,
    )


def _starts_with_header(lines: Sequence[str]) -> bool:
    """Return whether line 1 names the id columns, or has no number while line 2 has one."""
    first, second = lines[0].split(), lines[-1].split()
    if QUERY.among(first) and DOCUMENT.among(first):
        return True
    has_number = [any(as_number(cell) is not None for cell in row) for row in (first, second)]
    return len(first) > 2 and has_number == [False, True]


def _cells(fields: pa.Array) -> Sequence[str]:
    fields = pc.utf8_trim_whitespace(fields.fill_null(""))
    if pc.any(pc.starts_with(fields, '"')).as_py():
        fields = pc.replace_substring_regex(fields, r'^"(.*)"$', r"\1")
    return pd.arrays.ArrowExtensionArray(fields)  # type: ignore[return-value]


def read_regular_lines(
    data: bytes, names: Sequence[str], types: Mapping[str, pa.DataType]
) -> pa.Table | None:
    """Return the columns in `types`, several times faster than `table_from_lines` can.

    The result is `None` unless the data is UTF-8 with one kind of separator, the same number of
    fields on each line, and no comments or quotes.
    """
    separator, other = ("\t", b" ") if b"\t" in data else (" ", b"\t")
    # Searching for one byte is many times faster than for several, so that is done first.
    irregular = (other, b'"', b"\n#", codecs.BOM_UTF8)
    if data.startswith(b"#") or any(mark[-1:] in data and mark in data for mark in irregular):
        return None
    reading = csv.ReadOptions(column_names=names, block_size=2**22)
    parsing = csv.ParseOptions(delimiter=separator, quote_char=False)
    converting = csv.ConvertOptions(
        column_types=types, include_columns=types, null_values=[""], strings_can_be_null=True
    )
    try:
        return csv.read_csv(pa.BufferReader(data), reading, parsing, converting)
    except pa.ArrowException:
        return None
