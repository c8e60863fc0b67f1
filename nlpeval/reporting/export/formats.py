"""Tables as CSV, xlsx, Markdown and LaTeX. Text stays text in each."""

import io
import json
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import pandas as pd

from nlpeval.core.notices import InputError
from nlpeval.inputs.adapters.export import FORMULA
from nlpeval.reporting.export.latex import Figure, Heading, latex_table
from nlpeval.utils.wording import listed, quoted

T = TypeVar("T")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_EXCEL_CELL, _EXCEL_ROWS, _EXCEL_COLUMNS = 32_767, 1_048_576, 16_384
_CAPTION, _TYPESET = "caption", "typeset"


def cell_text(value: object) -> str:
    """A cell as people read it: numbers rounded, and a gap for what is undefined."""
    if isinstance(value, float):
        return _number_text(value)
    return "" if value is None or value is pd.NA else str(value)


def _number_text(number: float) -> str:
    if math.isnan(number):
        return ""
    if 0 < number < 5e-5:
        return "<0.0001"
    return f"{number:z.4f}" if 0 < abs(number) < 1 else f"{number:z.2f}".removesuffix(".00")


def captioned(table: pd.DataFrame, caption: str) -> pd.DataFrame:
    """The same table, with a caption for the formats that have one, unless it is typeset."""
    copy = table.copy(deep=False)
    if _TYPESET not in copy.attrs:
        copy.attrs[_CAPTION] = caption
    return copy


def typeset(table: pd.DataFrame, grid: Sequence[Sequence[str]]) -> pd.DataFrame:
    """The same table, with the header and rows that Markdown and LaTeX show in its place."""
    copy = table.copy(deep=False)
    copy.attrs[_TYPESET] = [list(row) for row in grid]
    return copy


def _grid(table: pd.DataFrame) -> list[list[object]]:
    """The header and the rows, with `None` in the gaps."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [list(table.columns), *rows]


def to_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    """With an apostrophe before what a spreadsheet would run, and the mark that Excel needs."""

    def inert(value: T) -> T | str:
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    safe = table.map(inert).rename(columns=inert)
    return safe.to_csv(index=False, sep=separator, lineterminator="\r\n").encode("utf-8-sig")


def to_xlsx(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell

    check_fits_a_sheet(table)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("nlpeval")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_XML.sub("\ufffd", value))
        text.data_type = "s"  # Else "=1+1" would be a formula.
        return text

    for row in _grid(table):
        sheet.append([cell(value) for value in row])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def check_fits_a_sheet(table: pd.DataFrame) -> None:
    """Raise an `InputError` if an Excel sheet would lose part of the table."""
    for count, limit, unit in (
        (len(table), _EXCEL_ROWS - 1, "rows below its header"),
        (len(table.columns), _EXCEL_COLUMNS, "columns"),
    ):
        if count > limit:
            raise InputError(
                f"An Excel sheet holds {limit:,} {unit}, and this table has {count:,}. Write it "
                "as CSV or JSON Lines."
            )
    for name, cells in table.select_dtypes(exclude="number").items():
        longest = max((len(cell) for cell in cells.tolist() if isinstance(cell, str)), default=0)
        if longest > _EXCEL_CELL:
            raise InputError(
                f"An Excel cell holds {_EXCEL_CELL:,} characters, and a text in the column "
                f"{quoted(str(name))} has {longest:,}. Write the table as CSV or JSON Lines."
            )


def _text_rows(table: pd.DataFrame) -> list[list[str]]:
    """The header and the rows, with each cell on one line."""

    def text(value: object) -> str:
        return value if isinstance(value, Figure | Heading) else " ".join(cell_text(value).split())

    return [list(map(text, row)) for row in table.attrs.get(_TYPESET) or _grid(table)]


def _are_numbers(table: pd.DataFrame) -> list[bool]:
    if grid := table.attrs.get(_TYPESET):
        return [isinstance(cell, Figure) for cell in grid[-1]]
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~&#!{}]|(?<=:)/|(?<=www)\.|@", r"\\\g<0>", text)


def _markdown_cell(text: str) -> str:
    if not isinstance(text, Figure):
        return escape_markdown(text)
    return (f"**{text}**" if text.is_best else text) + ("\\*" if text.is_marked else "")


def to_markdown(table: pd.DataFrame) -> bytes:
    header, *rows = (map(_markdown_cell, row) for row in _text_rows(table))
    rule = ["---:" if is_number else "---" for is_number in _are_numbers(table)]
    text = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    if _TYPESET in table.attrs:
        text += f"\n{escape_markdown(' '.join(table.attrs[_CAPTION].split()))}\n"
    return text.encode()


def to_latex(table: pd.DataFrame) -> bytes:
    header, *rows = _text_rows(table)
    caption = table.attrs.get(_CAPTION, "Results.")
    return latex_table(header, rows, _are_numbers(table), caption).encode()


def to_jsonl(table: pd.DataFrame) -> bytes:
    header, *rows = _grid(table)
    records = (json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)
    return "".join(f"{record}\n" for record in records).encode()


FORMATS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".tsv": lambda table: to_csv(table, "\t"),
    ".xlsx": to_xlsx,
    ".md": to_markdown,
    ".tex": to_latex,
    ".jsonl": to_jsonl,
}


def writer_for(path: Path) -> Callable[[pd.DataFrame], bytes]:
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            f"A table cannot be written as {path.name}. End the name in one of "
            f"{listed(FORMATS, 9)}."
        )
    return FORMATS[path.suffix.lower()]
