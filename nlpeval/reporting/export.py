"""Tables as CSV, xlsx, Markdown and LaTeX. Text stays text in each."""

import io
import json
import math
import re
from collections.abc import Callable
from typing import TypeVar

import pandas as pd

T = TypeVar("T")
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.]+$)|[\t\r]")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # After `\\`, these are arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "≤": r"$\leq$",
    "−": "$-$",
    "±": r"$\pm$",
}
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_EXCEL_CELL = 32_767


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
    return f"{number:z.4f}" if abs(number) < 1 else f"{number:.2f}".removesuffix(".00")


def utf8(text: str) -> bytes:
    """With U+FFFD for half a surrogate pair, as a name that is not UTF-8 has."""
    return _SURROGATE.sub("\ufffd", text).encode()


def _grid(table: pd.DataFrame) -> list[list[object]]:
    """The header and the rows, with `None` in the gaps."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [list(table.columns), *rows]


def to_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    """With an apostrophe before what a spreadsheet would run, and the mark that Excel needs."""

    def inert(value: T) -> T | str:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    safe = table.map(inert).rename(columns=inert)
    return safe.to_csv(index=False, sep=separator, lineterminator="\r\n").encode("utf-8-sig")


def to_xlsx(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("nlpeval")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value)[:_EXCEL_CELL])
        text.data_type = "s"  # Else "=1+1" would be a formula.
        return text

    for row in _grid(table):
        sheet.append([cell(value) for value in row])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _escaped_rows(table: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(" ".join(cell_text(value).split())) for value in row] for row in _grid(table)]


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~&#!{}]|(?<=:)/|(?<=www)\.|@", r"\\\g<0>", text)


def to_markdown(table: pd.DataFrame) -> bytes:
    header, *rows = _escaped_rows(table, escape_markdown)
    rule = ["---:" if pd.api.types.is_numeric_dtype(kind) else "---" for kind in table.dtypes]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)).encode()


def to_latex(table: pd.DataFrame) -> bytes:
    """A `tabular` for the booktabs package."""
    escaped = _escaped_rows(table, lambda text: text.translate(str.maketrans(_LATEX)))
    header, *rows = (" & ".join(row) + r" \\" for row in escaped)
    columns = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        "",
    ]
    return "\n".join(lines).encode()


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
