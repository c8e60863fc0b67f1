"""Workbooks and Parquet files, and Python's values, as text."""

import io
import math
import warnings
from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd

from nlpeval.core.notices import InputError
from nlpeval.formats.columns import CountRoles
from nlpeval.formats.delimited import HEADER_SEARCH, Rows
from nlpeval.formats.jsontext import MAX_DEPTH
from nlpeval.inputs.files.source import MAX_BYTES, Source, check_shape

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet
    from pyarrow.parquet import FileMetaData


def as_text(value: object, depth: int = 0) -> Any:
    """The value with every number, truth value and gap as text; lists and dicts stay.

    The result has the value's shape, which only the caller knows.
    """
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if depth > MAX_DEPTH:
        raise InputError(f"The data is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if isinstance(value, Mapping):
        return {str(as_text(key)): as_text(item, depth + 1) for key, item in value.items()}
    if hasattr(value, "_asdict"):  # A named tuple
        return as_text(value._asdict(), depth + 1)
    if isinstance(value, list | tuple):
        return [as_text(item, depth + 1) for item in value]
    if hasattr(value, "tolist"):  # NumPy, pandas and PyTorch
        return as_text(value.tolist(), depth + 1)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    missing = value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))
    return "" if missing else str(value)


def workbook_rows(source: Source, data: bytes, known_names: CountRoles) -> tuple[Rows, list[str]]:
    """The rows of the first sheet with the most known column names, and all such sheets' titles."""
    import openpyxl

    def merit(sheet: "Worksheet") -> int:
        sheet.reset_dimensions()  # Writers often state a wrong size.
        top = islice(sheet.iter_rows(values_only=True), HEADER_SEARCH)
        return max((known_names(as_text(row)) for row in top), default=-1)

    with source.archive(data) as archive:
        if any(name.endswith(".npy") for name in archive.namelist()):
            raise source.error("this is a zip of NumPy arrays. Save each one alone, with np.save.")
        if "xl/workbook.xml" not in archive.namelist():
            raise source.error("this is a zip, not a workbook. Unzip it and give a file inside.")
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            merits = {sheet.title: merit(sheet) for sheet in book.worksheets}
            best = [title for title in merits if merits[title] == max(merits.values())]
            return _sheet_rows(source, book[best[0]]), best
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parsing raises.
        raise source.error(f"the workbook is damaged ({error}). Save it again.") from None


def _sheet_rows(source: Source, sheet: "Worksheet") -> Rows:
    rows: Rows = []
    width = size = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        check_shape(source.name, number, max(width, len(row)))
        end = len(row)
        while end and row[end - 1] is None:  # Formatting alone makes a cell.
            end -= 1
        cells = [as_text(cell).replace("_x000D_", "") for cell in row[:end]]  # Excel's CR
        width, size = max(width, end), size + sum(map(len, cells))
        source.check_size(size)  # Any number of cells can share one stored string.
        rows.append((number, cells))
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def parquet_records(source: Source, data: bytes) -> list[dict[str, object]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        check_shape(source.name, file.metadata.num_rows, file.metadata.num_columns)
        stated = _stated_size(file.metadata)
        source.check_size(stated)
        # Rows can share one stored string, so each may be as large as the whole file.
        batch_size = min(256, 1 + MAX_BYTES // 8 // max(stated, 1))
        records, size = [], 0
        for batch in file.iter_batches(batch_size):
            size += batch.nbytes
            source.check_size(size)
            records += batch.to_pylist()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise source.error(f"the Parquet file is damaged ({error}). Write it again.") from None
    return records


def _stated_size(metadata: "FileMetaData") -> int:
    """A Parquet file's bytes, unpacked. A run of equal values is stored as one, so count those."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(i) for group in groups for i in range(group.num_columns))
    return sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)
