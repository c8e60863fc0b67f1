"""Parsing and normalising single cells. A cell is text, or a list or dict of text."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import pandas as pd

from nlpeval.core.notices import InputError

MAX_DEPTH = 50
_MAX_LITERAL = 10**6  # Python's parser takes hundreds of bytes for each character.
_WHOLE = re.compile(r"(-?\d+)\.0+")
_EXPONENT = re.compile(r"-?\d(\.\d{1,20})?[eE]\+[01]\d")
_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")
_LITERAL = re.compile(r"""\[\]|\[[\["'{(].*\]|\{["'].*\}""", re.DOTALL)
_NUMPY = re.compile(
    r"""(?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(?P<gap>\s+(?=['"]))?"""
    r"|array\((?=\[)|(?<=\])(?:,\s*dtype=[\w'<]+)?\)",
    re.DOTALL,
)


def as_text(value: object, depth: int = 0) -> Any:
    """Convert every number, boolean and null in a value to text, keeping lists and dicts."""
    if isinstance(value, str):  # Half a surrogate pair could not be shown or saved.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if depth > MAX_DEPTH:
        raise InputError(f"The data is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if hasattr(value, "_asdict"):  # A named tuple
        return as_text(value._asdict(), depth + 1)
    # Most items are ASCII strings, which are passed over without a call.
    if isinstance(value, list | tuple):
        return [v if type(v) is str and v.isascii() else as_text(v, depth + 1) for v in value]
    if isinstance(value, dict | Mapping):
        return {
            name if type(name) is str and name.isascii() else str(as_text(name)): (
                v if type(v) is str and v.isascii() else as_text(v, depth + 1)
            )
            for name, v in value.items()
        }
    if hasattr(value, "tolist"):  # NumPy, pandas and PyTorch
        return as_text(value.tolist(), depth + 1)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    missing = value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))
    return "" if missing else str(value)


def are_texts(cells: Sequence[Any]) -> bool:
    """Return whether every cell is a string. This is five times as fast as `isinstance`."""
    try:
        "".join(cells)
    except TypeError:
        return False
    return True


def key(text: str) -> str:
    """Normalise an id or a label, undoing what spreadsheets and NumPy do to whole numbers.

    >>> key(" 12.0"), key("1.200000e+01"), key("007"), key("12e3")
    ('12', '12', '007', '12e3')
    """
    text = text.strip() if text.isascii() else unicodedata.normalize("NFKC", text).strip()
    if "+" in text and _EXPONENT.fullmatch(text):
        text = f"{Decimal(text):f}"
    if "." in text and (whole := _WHOLE.fullmatch(text)):
        return whole[1]
    return text


def as_number(cell: object, *, has_decimal_comma: bool = False) -> float | None:
    """Return the finite number in a cell, or `None`.

    "1,075" is ambiguous, and is a number only if its column is known to have decimal commas.
    """
    if not isinstance(cell, str) or "_" in cell:
        return None
    if "," in cell and (has_decimal_comma or not _THOUSANDS.fullmatch(cell)):
        cell = cell.replace(",", ".")
    try:
        number = float(cell if cell.isascii() else key(cell).replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and abs(number) < 1e100 else None


def as_list(cell: object) -> list[Any]:
    """Return a cell as a list. A single value becomes a one-item list, and a blank becomes `[]`."""
    value = unpacked(cell)
    if isinstance(value, list):
        return value
    return [value] if value else []


def unpacked(cell: object) -> Any:
    """Return the list or dict that a CSV cell holds as JSON or Python, or else the cell."""
    if not isinstance(cell, str) or not _LITERAL.fullmatch(cell):
        return cell
    for parse in (json.loads, python_literal):
        try:
            return as_text(parse(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def python_literal(text: str) -> object:
    """Parse a Python literal, or a NumPy array as pandas writes it in a CSV file.

    >>> python_literal("['a' 'b']"), python_literal("{'at': array([4], dtype=int32)}")
    (['a', 'b'], {'at': [4]})
    """
    if len(text) > _MAX_LITERAL:
        return text
    plain = _NUMPY.sub(lambda part: (part["string"] or "") + ("," if part["gap"] else ""), text)
    with warnings.catch_warnings(action="ignore"):  # Of unknown escapes, as in 'C:\data'.
        return ast.literal_eval(plain)


def field_at(value: object, path: str) -> object | None:
    """Return the nested field at a path, or `None`.

    >>> field_at({"choices": [{"text": "a"}]}, "choices.0.text"), field_at({"en": "a"}, "de")
    ('a', None)
    """
    for step in path.split("."):
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        value = value.get(step) if isinstance(value, dict) else None
    return value


def fields_in(value: object, path: str) -> Iterator[tuple[str, object]]:
    """Yield each innermost field with its path. Only a list's first three records are read.

    >>> dict(fields_in([{"text": "a", "tags": ["b", "c"]}], "choices"))
    {'choices.0.text': 'a', 'choices.0.tags': ['b', 'c']}
    """
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value[:3]))
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from fields_in(inner, f"{path}.{name}")
    else:
        yield path, value


@lru_cache(4096)
def plain_name(name: str) -> str:
    """Normalise a column's name: lower case, with no punctuation and no part in brackets.

    >>> plain_name(" Gold Label (0-5)"), plain_name("#1 String")
    ('gold_label', '1_string')
    """
    return re.sub(r"[\W_]+", "_", re.sub(r"\(.*", "", key(name[:200])).lower()).strip("_")
