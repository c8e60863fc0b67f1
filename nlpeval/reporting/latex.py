"""Rows of text as a LaTeX table that compiles with any engine, and fits the page."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from nlpeval.core.wording import shortened

Row = Sequence[str]


class Figure(str):
    """A score as it is printed, which may be in bold or have a star."""

    is_best: bool
    is_marked: bool

    def __new__(cls, text: str, is_best: bool = False, is_marked: bool = False) -> Self:
        figure = super().__new__(cls, text)
        figure.is_best, figure.is_marked = is_best, is_marked
        return figure

    @property
    def plain(self) -> str:
        return f"{self}*" if self.is_marked else str(self)


# In characters, of which a line of the article class holds about 66.
_LINE, _COLUMN_GAP = 66, 2.4
_NARROWEST_WRAP, _ROOMY_WRAP = 14, 30
_EMS_PER_CHARACTER = 0.5
_PAGE_LINES = 40
_LONGEST_CELL = 1000  # A cell cannot go on to the next page.
# What stays on one line: a dozen letters of an alphabet, or one Chinese character or the like.
_UNBROKEN = re.compile(r"[\0-\u2e7f]{1,12}|.")

_SPELLINGS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # After `\\`, these are arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "−": "$-$",
    "±": r"$\pm$",
    # LaTeX's default font encoding lacks these.
    '"': r"\UseTextSymbol{T1}{\textquotedbl}",
    "„": r"\UseTextSymbol{T1}{\quotedblbase}",
    "‚": r"\UseTextSymbol{T1}{\quotesinglbase}",
    "«": r"\UseTextSymbol{T1}{\guillemotleft}",
    "»": r"\UseTextSymbol{T1}{\guillemotright}",
    "‹": r"\UseTextSymbol{T1}{\guilsinglleft}",
    "›": r"\UseTextSymbol{T1}{\guilsinglright}",
}
_ALWAYS_KNOWN = re.compile(r"[ -~¡¿À-ÏÑ-Ýß-ïñ-ýÿĆćČčĚěŁłŃńŘřŚśŠšŹ-žŒœ–—‘’“”…]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Widths are estimates, and a paper may have narrow columns. With graphicx, the table shrinks.
_WITHOUT_GRAPHICX = r"\providecommand{\resizebox}[3]{#3}"
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
# pdfLaTeX stops at a character that it does not know. This shows its code point instead.
_CHARACTER_MACRO = r"""\providecommand{\nlpevalchar}[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname
    {\def\plain{OT1}\edef\used{\encodingdefault}%
     \ifx\used\plain\fontencoding{T1}\selectfont\fi#1}%
  \else[U+#2]\fi\fi}"""


def latex_table(header: Row, rows: Sequence[Row], are_numbers: Sequence[bool], caption: str) -> str:
    """Long texts wrap. Columns or rows that still do not fit go on in further floats."""
    grid = [[shortened(cell, _LONGEST_CELL) for cell in row] for row in (header, *rows)]
    lengths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    floats: list[str] = []
    for columns in _column_groups(lengths):
        width = _wrap_width([lengths[column] for column in columns])
        alignment = "".join("r" if are_numbers[column] else "l" for column in columns)
        names, *cells = ([row[column] for column in columns] for row in grid)
        for page in _pages(cells, width):
            title = f"{caption} (continued)" if floats else caption
            floats.append(_float(_caption(title), _tabular(alignment, names, page, width)))
    return "\\clearpage\n".join(floats)  # LaTeX can hold back only a few floats.


def _caption(text: str) -> str:
    """A signature may break after each of its settings."""
    return _escaped(text).replace(r"\textbar{}", r"\textbar{}\hspace{0pt plus 1em}")


def _float(caption: str, tabular: str) -> str:
    lines = [r"\begin{table}[htbp]", r"\centering", _WITHOUT_GRAPHICX]
    if r"\nlpevalchar" in caption + tabular:
        lines.append(_CHARACTER_MACRO)
    lines += [rf"\caption{{{caption}}}", f"{_SHRINK_TO_FIT}{{%\n{tabular}}}", r"\end{table}", ""]
    return "\n".join(lines)


def _tabular(alignment: str, header: Row, rows: Sequence[Row], width: int) -> str:
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line(header, width),
        r"\midrule",
        *(_line(row, width) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _fits(lengths: Iterable[int], width: int) -> bool:
    """Whether columns fit on a line if their cells wrap at `width`."""
    return sum(min(length, width) + _COLUMN_GAP for length in lengths) <= _LINE


def _wrap_width(lengths: Sequence[int]) -> int:
    widths = range(_LINE, _NARROWEST_WRAP, -1)
    return next((width for width in widths if _fits(lengths, width)), _NARROWEST_WRAP)


def _column_groups(lengths: Sequence[int]) -> list[list[int]]:
    """The columns of each float. The first says which row is which, so every float has it."""
    if _fits(lengths, _NARROWEST_WRAP):
        return [list(range(len(lengths)))]
    groups = [[0, 1]]
    for column in range(2, len(lengths)):
        if _fits((lengths[each] for each in [*groups[-1], column]), _ROOMY_WRAP):
            groups[-1].append(column)
        else:
            groups.append([0, column])
    return groups


def _pages(rows: Sequence[Row], width: int) -> Iterator[list[Row]]:
    page: list[Row] = []
    lines = 0
    for row in rows:
        longest = max(map(len, row), default=0)
        height = 1 if longest <= width else math.ceil(1.25 * longest / width)  # Lines end early.
        if page and lines + height > _PAGE_LINES:
            yield page
            page, lines = [], 0
        page.append(row)
        lines += height
    yield page


def _line(row: Row, width: int) -> str:
    return " & ".join(_cell(text, width) for text in row) + r" \\"


def _cell(text: str, width: int) -> str:
    if isinstance(text, Figure):
        figure = rf"\textbf{{{_escaped(text)}}}" if text.is_best else _escaped(text)
        return figure + (r"\rlap{$^{*}$}" if text.is_marked else "")  # Digits stay aligned.
    if len(text) <= width:
        return _escaped(text)
    words = " ".join(map(_breakable, text.split()))
    return rf"\parbox[t]{{{width * _EMS_PER_CHARACTER:g}em}}{{\raggedright {words}\strut}}"


def _breakable(word: str) -> str:
    """A signature, an address or a Chinese sentence has no space to break at."""
    pieces = _UNBROKEN.findall(word)
    return r"\allowbreak{}".join(map(_escaped, pieces))


def _escaped(text: str) -> str:
    return "".join(map(_spelled, _CONTROL.sub("\ufffd", text)))


def _spelled(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if _ALWAYS_KNOWN.match(character):
        return character
    return rf"\nlpevalchar{{{character}}}{{{ord(character):04X}}}"
