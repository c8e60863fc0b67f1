"""Reading Excel workbooks, Parquet files and NumPy arrays."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib import format as npy_format

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.header import HEADER_SEARCH, CountNames, Grid
from nlpeval.inputs.files.source import MAX_BYTES, Source, check_shape
from nlpeval.inputs.tables.cells import as_text

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet


@contextmanager
def _reporting_damage(source: Source, kind: str) -> Iterator[None]:
    """Turn any error that a library raises on a damaged file into an `InputError`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise source.error(f"the {kind} is damaged ({error}). Save it again.") from None


def read_workbook(source: Source, data: bytes, count_names: CountNames) -> tuple[Grid, list[str]]:
    """Return the cells of the sheet that has the most recognised column names.

    Also return the titles of all the sheets that tie for the most. The first of them is read.
    """
    import openpyxl

    def known_names(sheet: "Worksheet") -> int:
        sheet.reset_dimensions()  # Writers often state a wrong size.
        top = islice(sheet.iter_rows(values_only=True), HEADER_SEARCH)
        return max((count_names(as_text(row)) for row in top), default=-1)

    with source.archive(data) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise source.error("this is a zip, not a workbook. Unzip it and give a file inside.")
    with _reporting_damage(source, "workbook"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        counts = {sheet.title: known_names(sheet) for sheet in book.worksheets}
        best = [title for title in counts if counts[title] == max(counts.values())]
        rows, size = {}, 0
        for number, row in enumerate(book[best[0]].iter_rows(values_only=True), 1):
            check_shape(source.name, number, len(row))
            rows[number] = [as_text(cell).replace("_x000D_", "") for cell in row]  # Excel's CR
            size += sum(map(len, rows[number]))
            source.check_size(size)  # Any number of cells can share one stored string.
    grid = Grid.of_rows(source.name, rows, "xlsx")
    return Grid(grid.columns, grid.lines, grid.format), best  # A sheet's rows have no width.


def read_parquet(source: Source, data: bytes) -> list[Any]:
    """Return a record for each row."""
    import pyarrow.parquet as pq

    with _reporting_damage(source, "Parquet file"):
        file = pq.ParquetFile(io.BytesIO(data))
        check_shape(source.name, file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        chunks = (group.column(place) for group in groups for place in range(group.num_columns))
        # A run of equal values is stored as one, so the values are counted too.
        stated = sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)
        source.check_size(stated)
        records, size = [], 0
        # Rows can share one stored string, so each may be as large as the whole file.
        for batch in file.iter_batches(min(256, 1 + MAX_BYTES // 8 // max(stated, 1))):
            size += batch.nbytes
            source.check_size(size)
            records += batch.to_pylist()
    return records


def read_npy(source: Source, data: bytes) -> list[Any]:
    """Return a value, a list or a record for each row. The header is checked before loading."""
    with _reporting_damage(source, "NumPy file"):
        stream = io.BytesIO(data)
        if npy_format.read_magic(stream) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(stream)
        if dtype.hasobject:
            raise source.error(
                "it holds Python objects, as a pickle does, and loading those could run code. "
                "Save numbers or strings, as with array.astype(str)."
            )
        if len(shape) not in (1, 2):
            raise source.error(f"its array has the shape {shape}. Save one row for each example.")
        check_shape(source.name, *shape)
        source.check_size(math.prod(shape) * dtype.itemsize)
        array = np.load(io.BytesIO(data), allow_pickle=False)
        rows: list[Any] = (array[:, 0] if shape[1:] == (1,) else array).tolist()
        return [dict(zip(dtype.names, row, strict=False)) for row in rows] if dtype.names else rows
