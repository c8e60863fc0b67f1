"""The types of column: which cells fit each type, and how they are converted to values."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from nlpeval.inputs.tables.cells import are_texts, as_number, field_at, unpacked
from nlpeval.inputs.tables.table import SAMPLE_ROWS, VALUE, Table
from nlpeval.utils.wording import quoted

MAX_SEGMENT = 100_000  # Characters.
MAX_REFERENCES = 1000
_TEXT_FIELD = re.compile(r"content|text|answer|\w+_text|caption|raw")
_VERDICTS = {
    **dict.fromkeys(("true", "yes", "right", "correct", "pass", "passed"), 1.0),
    **dict.fromkeys(("false", "no", "wrong", "incorrect", "fail", "failed"), 0.0),
    **dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "null", "none"), math.nan),
}


@dataclass(frozen=True)
class Kind:
    """A type of column, such as text, a list of texts, or numbers.

    Attributes:
        fits: Whether a cell can be converted. A column fits if most of its filled cells do.
        convert: Given a table and a column's name, returns a value for each row.
        is_likely: Whether these cells look enough like this kind to pick their column by its
            values, when no column has a usual name.
        is_list: Whether a value is a list. The lists of several columns are then joined.
        is_text: Whether the values are free text, which is cleaned.
        text_use: Whether the task scores the text, searches it for a label, or only shows it. A
            prefix such as "Answer:" is only reported in scored text. In text that is only shown,
            surrounding quotes and ids are not reported either.
    """

    fits: Callable[[Any], bool]
    convert: Callable[[Table, str], Sequence[Any]]
    is_likely: Callable[[Sequence[Any]], bool] = lambda _: True
    is_list: bool = False
    is_text: bool = False
    text_use: Literal["scored", "searched", "shown"] = "scored"


def most(test: Callable[[Any], object], cells: Sequence[Any]) -> bool:
    """Return whether over half of the cells pass the test."""
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def text_in(cell: Any) -> Any:
    """Return the text in a cell that may hold nested data.

    That is a record's text field, a chat's last reply, or a list's first item. A cell with no such
    text is returned unchanged.
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict):
        name = next(filter(_TEXT_FIELD.fullmatch, cell), None)
        return cell if name is None else text_in(cell[name])
    if _is_chat(cell):
        replies = [turn for turn in cell if field_at(turn, "role") in ("assistant", "model")]
        return text_in(replies[-1]) if replies else cell
    return text_in(next(iter(cell), "")) if isinstance(cell, list) else cell


def texts_in(cell: Any) -> list[Any]:
    """Return all of a cell's texts. An item of a list is a text, a record or a list of tokens."""
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):  # As Hugging Face has SQuAD.
        return texts_in(cell["text"])
    items = cell if isinstance(cell, list) and not _is_chat(cell) else [cell]
    return [" ".join(item) if are_tokens(item) else text_in(item) for item in items]


def are_tokens(cell: object) -> bool:
    """Return whether the cell is a list of single words."""
    return isinstance(cell, list) and are_texts(cell) and all(" " not in t.strip() for t in cell)


def _is_chat(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and isinstance(cell[0], dict) and "role" in cell[0]


def _convert_text(table: Table, column: str) -> Sequence[str]:
    cells = table.column(column)
    if are_texts(cells):
        # A cell that looks like a list is parsed only if all cells do, or if pandas wrote it.
        is_all_lists = all(unpacked(cell) is not cell for cell in filter(None, cells))
        if not is_all_lists and table.format in ("CSV", "TSV", "xlsx"):
            cells = [text_in(unpacked(cell)) if cell.startswith("['") else cell for cell in cells]
        if not is_all_lists:
            return _checked(table, column, cells)
    cells = _parsed(table, column)
    if all(map(are_tokens, cells)):
        return _checked(table, column, list(map(" ".join, cells)))
    return _checked(table, column, list(map(text_in, cells)))


def _convert_texts(table: Table, column: str) -> list[list[str]]:
    lists = list(map(texts_in, _parsed(table, column)))
    for row, texts in enumerate(lists):
        if len(texts) > MAX_REFERENCES:
            problem = f"{quoted(column)} holds over {MAX_REFERENCES:,} texts."
            raise table.error(f"{problem} Give each example a row of its own.", row)
    _checked(table, column, [max(t, key=len, default="") if are_texts(t) else t for t in lists])
    return [[text for text in texts if text.strip()] for texts in lists]


def _parsed(table: Table, column: str) -> Sequence[Any]:
    """Parse the lists and dicts in a column's cells. Lines of plain text are left as they are."""
    cells = table.column(column)
    if column != VALUE or table.has_header:
        cells = list(map(unpacked, cells))
    if most(_are_token_ids, cells[:SAMPLE_ROWS]):
        raise table.error(f"{quoted(column)} holds token ids. Decode them to text.")
    return cells


def _are_token_ids(cell: object) -> bool:
    words = " ".join(map(str, texts_in(cell))).split() if isinstance(cell, list) else []
    return len(set(words)) > 2 and "".join(words).isdecimal()


def _checked(table: Table, column: str, texts: Sequence[Any]) -> Sequence[str]:
    if not are_texts(texts):
        row = next(row for row, text in enumerate(texts) if not isinstance(text, str))
        problem = f"the column {quoted(column)} holds a nested record with no text field."
        raise table.error(f"{problem} Give the text as a string.", row)
    if max(map(len, texts)) > MAX_SEGMENT:
        row = next(row for row, text in enumerate(texts) if len(text) > MAX_SEGMENT)
        problem = f"{quoted(column)} is over {MAX_SEGMENT:,} characters long."
        raise table.error(f"{problem} Put each segment on a line of its own.", row)
    return texts


def are_sentences(cells: Sequence[Any]) -> bool:
    """Return whether most cells are varied texts of several words, and not labels."""
    texts = [" ".join(map(str, texts_in(cell))) for cell in cells]
    return most(lambda t: " " in t or not t.isascii(), texts) and 2 * len(set(texts)) > len(texts)


def as_score(cell: object, *, has_decimal_comma: bool = False) -> float | None:
    """Return a number, 1 or 0 for a verdict, NaN for a blank, or `None` for anything else."""
    if isinstance(cell, str) and cell.strip().lower() in _VERDICTS:
        return _VERDICTS[cell.strip().lower()]
    return as_number(cell, has_decimal_comma=has_decimal_comma)


def _convert_numbers(parse: Callable[..., float | None], table: Table, column: str) -> list[Any]:
    cells = table.column(column)
    has_decimal_comma = any("," in cell and as_number(cell) is not None for cell in cells)
    numbers = [parse(cell, has_decimal_comma=has_decimal_comma) for cell in cells]
    if None in numbers:
        row = numbers.index(None)
        cell = quoted(cells[row]) if cells[row] else "a blank"
        problem = f"{cell} in the column {quoted(column)} is not a number."
        raise table.error(f"{problem} Write a number such as 8 or 0.8.", row)
    return numbers


def _never(cells: Sequence[Any]) -> bool:
    return False


# Cells as they are: ids, and whatever a task converts itself.
ANY = Kind(lambda _: True, Table.column, _never)
TEXT = Kind(
    fits=lambda cell: isinstance(text_in(cell), str),
    convert=_convert_text,
    is_likely=are_sentences,
    is_text=True,
)
TEXTS = Kind(
    fits=lambda cell: are_texts(texts_in(unpacked(cell))),
    convert=_convert_texts,
    is_likely=are_sentences,
    is_list=True,
    is_text=True,
)
NUMBER = Kind(
    lambda cell: as_number(cell, has_decimal_comma=True) is not None,
    partial(_convert_numbers, as_number),
)
SCORE = Kind(
    lambda cell: as_score(cell, has_decimal_comma=True) is not None,
    partial(_convert_numbers, as_score),
)
