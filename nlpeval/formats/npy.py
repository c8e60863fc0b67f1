"""NumPy's `.npy` files. One that holds Python objects is a pickle, and is never loaded."""

import io
import math
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.source import Source, check_shape

NPY_MAGIC = b"\x93NUMPY"


def npy_rows(source: Source, data: bytes) -> list[Any]:
    """A value, a list or a record for each row."""
    try:
        _check_header(source, io.BytesIO(data))
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except InputError:
        raise
    except (ValueError, EOFError, SyntaxError, TokenError, TypeError) as error:
        raise source.error(f"the NumPy file is damaged ({error}). Save it again.") from None
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if names := array.dtype.names:
        return [dict(zip(names, row, strict=False)) for row in array.tolist()]
    rows: list[Any] = array.tolist()
    return rows


def _check_header(source: Source, stream: io.BytesIO) -> None:
    """Before any memory is set aside for what it states."""
    is_first_version = npy_format.read_magic(stream) == (1, 0)
    read = (
        npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
    )
    shape, _, dtype = read(stream)
    if dtype.hasobject:
        raise source.error(
            "it holds Python objects, as a pickle does, and loading those could run code. Save "
            "numbers or strings, as with array.astype(str)."
        )
    if len(shape) not in (1, 2):
        raise source.error(
            f"its array has the shape {shape}. Save a value or a row of numbers for each example."
        )
    check_shape(source.name, *shape)
    source.check_size(math.prod(shape) * dtype.itemsize)
