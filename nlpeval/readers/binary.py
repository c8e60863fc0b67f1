"""Workbooks and Parquet files, and Python's values, as text."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from nlpeval.readers.delimited import HEADER_SEARCH, Rows
from nlpeval.readers.jsontext import MAX_DEPTH
from nlpeval.readers.source import MAX_BYTES, Source
from nlpeval.results import InputError

MAX_CELLS = 50_000_000
_TOO_MANY = f"it has over {MAX_CELLS:,} cells or 1 GB of data. Keep only what is needed."


def as_text(value: Any, depth: int = 0) -> Any:
    """The value with every number, truth value and gap as text; lists and dicts stay."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if depth > MAX_DEPTH:
        raise InputError(f"The data is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if isinstance(value, Mapping):
        return {as_text(key): as_text(item, depth + 1) for key, item in value.items()}
    if hasattr(value, "tolist"):  # NumPy, pandas and PyTorch
        return as_text(value.tolist(), depth + 1)
    if isinstance(value, list | tuple):
        return [as_text(item, depth + 1) for item in value]
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    missing = value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))
    return "" if missing else str(value)


def workbook_rows(source: Source, data: bytes, known_names: Callable[[Sequence[str]], int]) -> Rows:
    """The rows of the first sheet with the most known column names."""
    import openpyxl

    def merit(rows: Rows) -> int:
        return max((known_names(row) for _, row in islice(rows, HEADER_SEARCH)), default=-1)

    with source.archive(data) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise source.error("this is a zip, not a workbook. Unzip it and give a file inside.")
    sheets, cells = [], 0
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Writers often state a wrong size.
                rows: Rows = []
                for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    if (cells := cells + len(row) + 10) > MAX_CELLS:
                        raise source.error(_TOO_MANY)
                    rows.append((number, as_text(row)))
                sheets.append(rows)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parsing raises.
        raise source.error(f"the workbook is damaged ({error}). Save it again.") from None
    return max(sheets, key=merit, default=[])


def parquet_records(source: Source, data: bytes) -> list[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        meta = file.metadata
        size = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
        if size > MAX_BYTES or meta.num_rows * max(meta.num_columns, 10) > MAX_CELLS:
            raise source.error(_TOO_MANY)
        records, size = [], 0
        for batch in file.iter_batches(batch_size=256):
            if (size := size + batch.nbytes) > MAX_BYTES:  # A dictionary can expand enormously.
                raise source.error(_TOO_MANY)
            records += batch.to_pylist()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(f"the Parquet file is damaged ({error}). Write it again.") from None
    return records
