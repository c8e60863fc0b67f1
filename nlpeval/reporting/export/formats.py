"""Write a table as CSV, TSV, xlsx, Markdown, LaTeX or JSON Lines.

Each writer escapes users' text, so that it cannot become a formula or markup.
"""

import io
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import pandas as pd

from nlpeval.core.notices import InputError
from nlpeval.core.score import Record
from nlpeval.inputs.adapters.export import FORMULA
from nlpeval.reporting.export.latex import to_latex
from nlpeval.reporting.result_table import ResultTable, ScoreCell, header_texts, row_texts
from nlpeval.utils.wording import listed, quoted

T = TypeVar("T")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|$~&#!{}]|(?<=:)/|(?<=www)\.|@")
_EXCEL_CELL, _EXCEL_ROWS, _EXCEL_COLUMNS = 32_767, 1_048_576, 16_384


def to_csv(table: ResultTable, separator: str = ",") -> bytes:
    """Return the table as CSV, with the byte order mark that Excel needs.

    Text that a spreadsheet would run as a formula gets an apostrophe before it.
    """

    def as_text(value: T) -> T | str:
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    safe = table.data.map(as_text).rename(columns=as_text)
    return safe.to_csv(index=False, sep=separator, lineterminator="\r\n").encode("utf-8-sig")


def to_xlsx(table: ResultTable) -> bytes:
    """Return the table as an Excel workbook with one sheet."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell

    check_fits_a_sheet(table.data)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("nlpeval")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_XML.sub("\ufffd", value))
        text.data_type = "s"  # Otherwise "=1+1" would be a formula.
        return text

    sheet.append([cell(name) for name in table.data.columns])
    for row in _values(table):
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


def to_markdown(table: ResultTable) -> bytes:
    """Return the table as Markdown. A table for a paper is followed by its caption."""
    printed = table.printed
    lines = [
        list(map(_escape_markdown, header_texts(printed))),
        ["---:" if is_numeric else "---" for is_numeric in table.numeric_columns()],
    ]
    for values, texts in zip(printed.to_numpy(object), row_texts(printed), strict=True):
        lines.append(list(map(_markdown_cell, values, texts)))
    text = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    if table.for_paper is not None:
        text += f"\n{_escape_markdown(table.caption)}\n"
    return text.encode()


def _markdown_cell(value: object, text: str) -> str:
    if not isinstance(value, ScoreCell):
        return _escape_markdown(text)
    score = f"**{value.text}**" if value.is_best else value.text
    return score + ("\\*" if value.is_significant else "")


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def to_jsonl(table: ResultTable) -> bytes:
    """Return the table as JSON Lines, with an object for each row."""
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in to_records(table)).encode()


def to_records(table: ResultTable) -> list[Record]:
    """Return a dict for each row, with `None` for missing values."""
    names = table.data.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in _values(table)]


def _values(table: ResultTable) -> list[list[object]]:
    return list(table.data.astype(object).where(table.data.notna(), None).to_numpy().tolist())


FORMATS: dict[str, Callable[[ResultTable], bytes]] = {
    ".csv": to_csv,
    ".tsv": partial(to_csv, separator="\t"),
    ".xlsx": to_xlsx,
    ".md": to_markdown,
    ".tex": to_latex,
    ".jsonl": to_jsonl,
}


def writer_for(path: Path) -> Callable[[ResultTable], bytes]:
    """Return the writer for a file's extension, or raise an `InputError` if there is none."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            f"Cannot write a table as {path.name}. Use one of these file extensions: "
            f"{listed(FORMATS, 9)}."
        )
    return FORMATS[path.suffix.lower()]
