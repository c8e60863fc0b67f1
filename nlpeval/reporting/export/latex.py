"""Rows of text as a LaTeX table that compiles with any engine, and fits the page."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from nlpeval.utils.wording import shortened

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


class Heading(str):
    """Of a column that stands with its neighbours under a common title."""

    group: str
    name: str

    def __new__(cls, group: str, name: str) -> Self:
        heading = super().__new__(cls, f"{group} {name}")
        heading.group, heading.name = group, name
        return heading

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.group, self.name  # pandas copies a table's attributes.


@dataclass(frozen=True)
class _Type:
    """A size of type. Widths are in its characters, for a line of the article class."""

    commands: str
    line: int
    column_gap: float

    def width(self, lengths: Iterable[int]) -> float:
        return sum(length + self.column_gap for length in lengths)

    def fits(self, lengths: Iterable[int], wrap: int) -> bool:
        """Whether columns fit on a line if their cells wrap at this width."""
        return self.width(min(length, wrap) for length in lengths) <= self.line

    def wrap_width(self, lengths: Sequence[int]) -> int:
        widths = range(self.line, _NARROWEST_WRAP, -1)
        return next((width for width in widths if self.fits(lengths, width)), _NARROWEST_WRAP)


_NORMAL = _Type("", line=66, column_gap=2.4)
_SMALL = _Type(r"\footnotesize\setlength{\tabcolsep}{4pt}", line=80, column_gap=1.9)
_HELD_FLOATS = 12  # LaTeX can hold back only so many.
_NARROWEST_WRAP, _ROOMY_WRAP = 14, 30
_EMS_PER_CHARACTER = 0.5
_PAGE_LINES = 40
_LONGEST_CELL = 1000  # A cell cannot go on to the next page.
# What stays on one line: a dozen letters of an alphabet, or one Chinese character or the like.
_UNBROKEN = re.compile(r"[\0-\u2e7f]{1,12}|.")
_IDEOGRAPH = re.compile(r"[^\0-\u2e7f]")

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
    grid = [[_within_a_page(cell) for cell in row] for row in (header, *rows)]
    lengths, first_figure = _lengths(grid), _first_figure(grid[-1])
    size = _SMALL if first_figure and _NORMAL.width(lengths) > _NORMAL.line else _NORMAL
    floats: list[str] = []
    for columns in _column_groups(grid[0], lengths, size, labels=first_figure or 1):
        width = size.wrap_width([lengths[column] for column in columns])
        alignment = "".join("r" if are_numbers[column] else "l" for column in columns)
        names, *cells = ([row[column] for column in columns] for row in grid)
        for page in _pages(cells, width):
            title = f"{caption} (continued)" if floats else caption
            floats.append(_float(_caption(title), size, _tabular(alignment, names, page, width)))
    starts = range(0, len(floats), _HELD_FLOATS)
    return "\\clearpage\n".join("".join(floats[at : at + _HELD_FLOATS]) for at in starts)


def excess_width(grid: Sequence[Row]) -> float:
    """By how many characters a table of scores is too wide for a line, even in small type."""
    return max(0, _SMALL.width(_lengths(grid)) - _SMALL.line)


def _within_a_page(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else shortened(cell, _LONGEST_CELL)


def _lengths(grid: Sequence[Row]) -> list[int]:
    lengths = [max(map(_printed_length, column)) for column in zip(*grid, strict=True)]
    for group, columns in _spans(grid[0]):
        spanned = _NORMAL.width(lengths[column] for column in columns) - _NORMAL.column_gap
        lengths[columns[-1]] += max(0, math.ceil(len(group) - spanned))
    return lengths


def _printed_length(cell: str) -> int:
    """pdfLaTeX prints a Chinese character or the like as its code point."""
    return len(_IDEOGRAPH.sub("[U+0000]", _name(cell)))


def _name(cell: str) -> str:
    return cell.name if isinstance(cell, Heading) else cell


def _spans(header: Row) -> list[tuple[str, list[int]]]:
    """Each common title with its columns. The other columns are under blank ones."""
    groups = [cell.group if isinstance(cell, Heading) else "" for cell in header]
    return [(group, list(run)) for group, run in groupby(range(len(header)), groups.__getitem__)]


def _first_figure(row: Row) -> int | None:
    return next((place for place, cell in enumerate(row) if isinstance(cell, Figure)), None)


def _caption(text: str) -> str:
    """A signature may break after each of its settings."""
    return _escaped(text).replace(r"\textbar{}", r"\textbar{}\hspace{0pt plus 1em}")


def _float(caption: str, size: _Type, tabular: str) -> str:
    lines = [r"\begin{table}[htbp]", r"\centering", _WITHOUT_GRAPHICX]
    if r"\nlpevalchar" in caption + tabular:
        lines.append(_CHARACTER_MACRO)
    lines += [rf"\caption{{{caption}}}", rf"\smallskip{size.commands}"]
    return "\n".join([*lines, f"{_SHRINK_TO_FIT}{{%\n{tabular}}}", r"\end{table}", ""])


def _tabular(alignment: str, header: Row, rows: Sequence[Row], width: int) -> str:
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *_common_titles(header),
        _line(list(map(_name, header)), width),
        r"\midrule",
        *(_line(row, width) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _common_titles(header: Row) -> list[str]:
    spans = _spans(header)
    if not any(group for group, _ in spans):
        return []
    titles = (rf"\multicolumn{{{len(at)}}}{{c}}{{{_escaped(group)}}}" for group, at in spans)
    rules = (rf"\cmidrule(lr){{{at[0] + 1}-{at[-1] + 1}}}" for group, at in spans if group)
    return [" & ".join(titles) + r" \\", "".join(rules)]


def _column_groups(
    header: Row, lengths: Sequence[int], size: _Type, labels: int
) -> list[list[int]]:
    """The columns of each float. Every one has the labels, which say which row is which."""
    if size.fits(lengths, _NARROWEST_WRAP):
        return [list(range(len(lengths)))]

    def fit(columns: Iterable[int]) -> bool:
        return size.fits((lengths[column] for column in columns), _ROOMY_WRAP)

    blocks: list[list[int]] = []  # Columns under one title stay together if they can.
    for group, columns in _spans(header):
        if group and fit([*range(labels), *columns]):
            blocks.append(columns)
        else:
            blocks += [[column] for column in columns if column >= labels]
    groups: list[list[int]] = []
    for block in blocks:
        if groups and fit([*groups[-1], *block]):
            groups[-1] += block
        else:
            groups.append([*range(labels), *block])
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
