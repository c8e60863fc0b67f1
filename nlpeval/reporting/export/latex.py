"""Write a table as LaTeX that compiles with any engine and fits the page.

It escapes the text, wraps long cells, and splits a table that is too wide or too long into several
floats. pandas' `Styler.to_latex` does none of that, and it silently drops rows of a large table.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

import pandas as pd

from nlpeval.reporting.result_table import ResultTable, ScoreCell, cell_text, row_texts
from nlpeval.utils.wording import shortened

_Rows = Sequence[Sequence[str]]
# The width of a line of the article class, and the gap between columns, in characters.
_NORMAL_TYPE, _SMALL_TYPE = (66, 2.4), (80, 1.9)
_USE_SMALL_TYPE = r"\footnotesize\setlength{\tabcolsep}{4pt}"
_NARROWEST_WRAP, _COMFORTABLE_WRAP = 14, 30  # Widths at which long cells wrap, in characters.
_EMS_PER_CHARACTER = 0.5
_PAGE_LINES = 40
_LONGEST_CELL = 1000  # A cell cannot continue on the next page.
_MAX_PENDING_FLOATS = 12  # LaTeX fails if too many floats are waiting for a place.
# A line may break after a dozen letters of an alphabet, or after one CJK character.
_UNBROKEN = re.compile(r"[\0-\u2e7f]{1,12}|.")
_CJK = re.compile(r"[^\0-\u2e7f]")

_ESCAPES = {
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
_IN_EVERY_FONT = r" -~¡¿À-ÏÑ-Ýß-ïñ-ýÿĆćČčĚěŁłŃńŘřŚśŠšŹ-žŒœ–—‘’“”…"
_NEEDS_ESCAPE = re.compile(f"[{re.escape(''.join(_ESCAPES))}]|[^{_IN_EVERY_FONT}]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Widths are estimates, and a paper may have narrow columns. With graphicx, the table shrinks.
_WITHOUT_GRAPHICX = r"\providecommand{\resizebox}[3]{#3}"
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
# pdfLaTeX stops at a character that it does not know. This macro prints its code point instead.
_CHARACTER_MACRO = r"""\providecommand{\nlpevalchar}[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname
    {\def\plain{OT1}\edef\used{\encodingdefault}%
     \ifx\used\plain\fontencoding{T1}\selectfont\fi#1}%
  \else[U+#2]\fi\fi}"""


def to_latex(table: ResultTable) -> bytes:
    """Return the table as one or more `table` floats. They need the `booktabs` package."""
    printed, is_numeric = table.printed, table.numeric_columns()
    is_for_paper = table.for_paper is not None
    rows = _texts(printed)
    lengths = _column_lengths(printed, rows)
    is_small = is_for_paper and _excess(lengths, _NORMAL_TYPE) > 0
    size = _SMALL_TYPE if is_small else _NORMAL_TYPE
    floats: list[str] = []
    for columns in _column_groups(lengths, size, is_numeric.index(True) if is_for_paper else 1):
        wrap = _wrap_width([lengths[column] for column in columns], size)
        texts = [[row[column] for column in columns] for row in rows]
        alignment = "".join("r" if is_numeric[column] else "l" for column in columns)
        for tabular in _tabulars(printed.iloc[:, columns], texts, alignment, wrap):
            caption = f"{table.caption} (continued)" if floats else table.caption
            floats.append(_float(caption, tabular, is_small=is_small))
    starts = range(0, len(floats), _MAX_PENDING_FLOATS)
    batches = ("".join(floats[start : start + _MAX_PENDING_FLOATS]) for start in starts)
    return "\\clearpage\n".join(batches).encode()


def excess_width(table: pd.DataFrame) -> float:
    """Return by how many characters a table is too wide for the page, even in small type."""
    return _excess(_column_lengths(table, _texts(table)), _SMALL_TYPE)


def _texts(table: pd.DataFrame) -> _Rows:
    return [[_one_line(text) for text in row] for row in row_texts(table)]


def _one_line(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST_CELL)


def _column_lengths(table: pd.DataFrame, rows: _Rows) -> list[int]:
    """Return each column's width in characters. pdfLaTeX prints CJK characters as code points."""
    header = map(cell_text, table.columns.get_level_values(-1))
    columns = zip(header, *rows, strict=True)
    lengths = [max(len(_CJK.sub("[U+0000]", text)) for text in column) for column in columns]
    if table.columns.nlevels > 1:  # Columns share the width of the title above them.
        titles = table.columns.get_level_values(0)
        spans = Counter(titles)
        lengths = list(map(max, lengths, (len(title) // spans[title] for title in titles)))
    return lengths


def _excess(lengths: Sequence[int], size: tuple[int, float], wrap: float = math.inf) -> float:
    """Return by how much these columns overflow a line if their cells wrap at width `wrap`."""
    line, gap = size
    return max(0, sum(min(length, wrap) + gap for length in lengths) - line)


def _wrap_width(lengths: Sequence[int], size: tuple[int, float]) -> int:
    """Return the largest cell width at which the columns fit on a line."""
    widths = range(size[0], _NARROWEST_WRAP, -1)
    return next((wrap for wrap in widths if not _excess(lengths, size, wrap)), _NARROWEST_WRAP)


def _column_groups(lengths: Sequence[int], size: tuple[int, float], labels: int) -> list[list[int]]:
    """Split the columns into groups that fit. Each group repeats the first `labels` columns."""
    if not _excess(lengths, size, _NARROWEST_WRAP):
        return [list(range(len(lengths)))]
    groups: list[list[int]] = []
    for column in range(labels, len(lengths)):
        wider = [lengths[each] for each in (*groups[-1], column)] if groups else []
        if wider and not _excess(wider, size, _COMFORTABLE_WRAP):
            groups[-1].append(column)
        else:
            groups.append([*range(labels), column])
    return groups


def _tabulars(table: pd.DataFrame, texts: _Rows, alignment: str, wrap: int) -> Iterator[str]:
    """Yield a `tabular` for each page of rows. `texts` has the table's cells as text."""
    cell = partial(_cell, wrap=wrap)
    names = [_one_line(cell_text(name)) for name in table.columns.get_level_values(-1)]
    head = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    if table.columns.nlevels > 1:
        head += _group_header(table.columns.get_level_values(0).tolist())
    head += [_row(map(cell, names, names)), r"\midrule"]
    rows = zip(table.to_numpy(object), texts, strict=True)
    body = [_row(map(cell, values, row)) for values, row in rows]
    for page in _pages(texts, wrap):
        yield "\n".join([*head, *body[page], r"\bottomrule", r"\end{tabular}"])


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _group_header(titles: Sequence[str]) -> list[str]:
    """Return the row of titles that each span several columns, and the rules under them."""
    cells, rules = [], ""
    for title, run in groupby(range(1, len(titles) + 1), lambda column: titles[column - 1]):
        columns = list(run)
        cells.append(rf"\multicolumn{{{len(columns)}}}{{c}}{{{_escaped(_one_line(title))}}}")
        rules += rf"\cmidrule(lr){{{columns[0]}-{columns[-1]}}}" if title else ""
    return [_row(cells), rules]


def _pages(rows: _Rows, wrap: int) -> Iterator[slice]:
    """Yield the range of rows that fits on each page."""
    start, lines = 0, 0
    for index, row in enumerate(rows):
        longest = max(map(len, row), default=0)
        height = 1 if longest <= wrap else math.ceil(1.25 * longest / wrap)  # Wrapping wastes room.
        if lines and lines + height > _PAGE_LINES:
            yield slice(start, index)
            start, lines = index, 0
        lines += height
    yield slice(start, None)


def _float(caption: str, tabular: str, *, is_small: bool) -> str:
    # A metric's signature may break after each of its settings.
    caption = _escaped(caption).replace(r"\textbar{}", r"\textbar{}\hspace{0pt plus 1em}")
    lines = [r"\begin{table}[htbp]", r"\centering", _WITHOUT_GRAPHICX]
    if r"\nlpevalchar" in caption + tabular:
        lines.append(_CHARACTER_MACRO)
    lines += [rf"\caption{{{caption}}}", r"\smallskip" + (_USE_SMALL_TYPE if is_small else "")]
    return "\n".join([*lines, f"{_SHRINK_TO_FIT}{{%\n{tabular}}}", r"\end{table}", ""])


def _cell(value: object, text: str, wrap: int) -> str:
    """Return one cell as LaTeX. A text longer than `wrap` goes in a box that wraps it."""
    if isinstance(value, ScoreCell):
        score = rf"\textbf{{{_escaped(value.text)}}}" if value.is_best else _escaped(value.text)
        return score + (r"\rlap{$^{*}$}" if value.is_significant else "")  # Digits stay aligned.
    if len(text) <= wrap:
        return _escaped(text)
    words = " ".join(map(_breakable, text.split()))
    return rf"\parbox[t]{{{wrap * _EMS_PER_CHARACTER:g}em}}{{\raggedright {words}\strut}}"


def _breakable(word: str) -> str:
    """Allow line breaks inside a long word, such as a URL or a Chinese sentence."""
    return r"\allowbreak{}".join(map(_escaped, _UNBROKEN.findall(word)))


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(_escape, _CONTROL.sub("\ufffd", text))


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    return _ESCAPES.get(character) or rf"\nlpevalchar{{{character}}}{{{ord(character):04X}}}"
