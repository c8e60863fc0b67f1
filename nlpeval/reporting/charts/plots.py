"""Heat maps, line charts and scatter plots.

Each mark's `customdata` is its index in the list that the chart was given, so that a page can tell
which mark was clicked.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import product

import plotly.graph_objects as go
from rich.cells import cell_len

from nlpeval.core.score import Score
from nlpeval.reporting.charts.style import (
    CLEAR,
    DIVERGING,
    GREY,
    MARGIN,
    NARROWEST,
    SEQUENTIAL,
    SYMBOLS,
    TALLEST,
    Properties,
    chart,
    colour,
    label,
    named_ticks,
    points,
    titled_axis,
    whiskers,
    wrapped,
)
from nlpeval.reporting.fitting import told_apart, words_of
from nlpeval.utils.wording import SIGNIFICANCE, figure, p_value

Numbers = Sequence[float | None]
_CHARACTER = 0.6  # A character's width in a wide typeface, as a fraction of the font size.
_DASHED = {"color": GREY, "dash": "dash"}
_TICK_SIZE = 12
_CELL_SIZES = (13, 12, 11, 10, 9)
_ROW_NAME = 16  # The characters on each line of a row's name.


@dataclass(frozen=True)
class Cell:
    """One cell of a heat map. `value` sets its colour, and `text` is written on it."""

    row: str
    column: str
    value: float | None
    text: str


def _max_characters(pixels: float, size: int) -> int:
    """Return how many characters of this font size fit in a width, with some padding."""
    return int((pixels - 4) / (_CHARACTER * size))


def _column_axis(names: Sequence[str], pixels: float) -> tuple[Properties, int]:
    """Return the axis above columns of this width, and its height. Long words are slanted."""
    width = _max_characters(pixels, _TICK_SIZE)
    longest = max((cell_len(word.strip()) for name in names for word in words_of(name)), default=0)
    if width >= max(min(longest, 12), 2):
        ticks = [wrapped(name, width, lines=3) for name in told_apart(names, 5 * width // 2)]
        lines = 1 + max((tick.count("<br>") for tick in ticks), default=0)
        return named_ticks(ticks, tickangle=0), 16 * lines
    cut = told_apart(names, _ROW_NAME + 1)
    return named_ticks(list(map(label, cut)), tickangle=60), 6 * max(map(cell_len, cut), default=0)


def _cell_texts(cells: Sequence[Cell], pixels: float) -> tuple[list[str], int]:
    """Return the text that fits in cells of this width, and its font size.

    If the cells are narrow, only the first line is kept. The tooltip still has every line.
    """
    texts = [cell.text.split("\n") for cell in cells]
    if any(len(line) > _max_characters(pixels, 11) for lines in texts for line in lines):
        texts = [lines[:1] for lines in texts]
    longest = max((len(line) for lines in texts for line in lines), default=0)
    size = next(
        (size for size in _CELL_SIZES if longest <= _max_characters(pixels, size)), _CELL_SIZES[-1]
    )
    return ["<br>".join(map(label, lines)) for lines in texts], size


def heat_map(
    cells: Sequence[Cell],
    down: str = "",
    across: str = "",
    middle: float | None = None,
    reverse: bool = False,
    width: int = NARROWEST,
) -> go.Figure:
    """Draw a grid of coloured cells, each with its text.

    Args:
        cells: The cells. Rows and columns are in order of first appearance.
        down: The title of the vertical axis.
        across: The title of the horizontal axis.
        middle: If given, lower values are orange and higher ones blue. Otherwise, higher is darker.
        reverse: Whether to reverse the colours, for values that are better when lower.
        width: The width in pixels that the texts must fit.
    """
    rows = list(dict.fromkeys(cell.row for cell in cells))
    columns = list(dict.fromkeys(cell.column for cell in cells))
    x, y = [columns.index(cell.column) for cell in cells], [rows.index(cell.row) for cell in cells]
    grid: list[list[float | None]] = [[None] * len(columns) for _ in rows]
    for cell, row, column in zip(cells, y, x, strict=True):
        grid[row][column] = cell.value
    shades = (
        {"colorscale": SEQUENTIAL} if middle is None else {"colorscale": DIVERGING, "zmid": middle}
    )
    colours = {
        "type": "heatmap",
        "z": grid,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 3,
        "ygap": 3,
        "reversescale": reverse,
        **shades,
    }
    row_names = told_apart(rows, 7 * _ROW_NAME // 4)  # Wrapping leaves two lines not quite full.
    names_width = _CHARACTER * _TICK_SIZE * min(max(map(cell_len, row_names), default=0), _ROW_NAME)
    cell_width = (width - names_width - (55 if down else 25)) / max(len(columns), 1)
    texts, text_size = _cell_texts(cells, cell_width)
    column_ticks, ticks_height = _column_axis(columns, cell_width)
    # Invisible markers over the cells carry the texts and the tooltips, and receive the clicks.
    targets = points(x, y, "markers+text") | {
        "text": texts,
        "textfont": {"size": text_size},
        "marker": {"symbol": "square", "size": 34, "color": CLEAR},
        "hovertext": [
            f"{label(cell.row)} · {label(cell.column)}<br>{label(cell.text)}".replace("\n", "<br>")
            for cell in cells
        ],
        "hoverinfo": "text",
    }
    above = (80 if across else 50) + ticks_height
    row_ticks = [wrapped(row, _ROW_NAME) for row in row_names]
    least, most = (34, 46) if any("<br>" in text for text in (*texts, *row_ticks)) else (28, 34)
    row_height = min(max((TALLEST - above) // max(len(rows), 1), least), most)
    return chart(
        [colours, targets],
        height=above + row_height * len(rows),
        x={**column_ticks, **titled_axis(across, side="top", range=[-0.5, len(columns) - 0.5])},
        y=named_ticks(row_ticks, range=[len(rows) - 0.5, -0.5], **titled_axis(down)),
        showlegend=False,
        hoverdistance=-1,  # Show the nearest marker's tooltip, so that it covers the whole cell.
    )


def cells_width(heat_map: go.Figure) -> float:
    """Return the width in pixels that a heat map's cells need so that their texts do not touch."""
    colours, targets = heat_map.data
    longest = max(
        (len(unescape(line)) for text in targets.text for line in text.split("<br>")), default=0
    )
    return float(len(colours.z[0]) * longest * _CHARACTER * targets.textfont.size)


def lines(
    x: Sequence[float],
    series: Mapping[str, Numbers],
    across: str,
    up: str,
    mark: float | None = None,
    height: int = 320,
) -> go.Figure:
    """Draw a line for each series, and a dashed vertical line at x = `mark` if it is given.

    `across` and `up` are the titles of the x and y axes.
    """
    is_dense, traces = len(x) > 30, []
    for index, (name, values) in enumerate(series.items()):
        dash = "dot" if index % 2 and is_dense else "solid"
        style = {
            "name": label(name),
            "line": {"color": colour(index), "width": 2.5, "dash": dash},
            "marker": {"symbol": SYMBOLS[index % len(SYMBOLS)], "size": 8},
            "cliponaxis": False,
        }
        traces.append(points(x, values, "lines" if is_dense else "lines+markers") | style)
    # Wherever the pointer is, show the tooltip of the nearest x.
    x_axis, y_axis = titled_axis(across), titled_axis(up)
    drawn = chart(traces, height, x_axis, y_axis, hovermode="x unified", hoverdistance=-1)
    if mark is not None:
        drawn.add_shape(type="line", x0=mark, x1=mark, y0=0, y1=1, yref="paper", line=_DASHED)
    return drawn


def scatter(
    x: Numbers, y: Numbers, across: str, up: str, texts: Sequence[str], shade: int = 0
) -> go.Figure:
    """Draw a scatter plot with the axis titles `across` and `up`, and the tooltips `texts`."""
    dots = points(x, y, "markers") | {
        "marker": {"color": colour(shade), "size": 8 if len(x) < 2000 else 5, "opacity": 0.55},
        "hovertext": [label(text, 90) for text in texts],
        "hoverinfo": "x+y+text",
    }
    return chart([dots], height=360, x=titled_axis(across, showgrid=True), y=titled_axis(up))


def pair_matrix(gaps: Mapping[tuple[str, str], Score], digits: int, sign: int = 1) -> go.Figure:
    """Draw a heat map in which each cell is the row's score minus the column's.

    `gaps` has the second score minus the first for each pair of names. Only significant differences
    are coloured. `sign` is -1 if lower scores are better.
    """
    names = list(dict.fromkeys(name for pair in gaps for name in pair))
    cells = []
    for row, column in product(names, names):
        gap = gaps.get((column, row)) or gaps.get((row, column))
        if gap is None or gap.value is None or gap.p is None:
            cells.append(Cell(row, column, None, ""))
        else:
            value = gap.value if (column, row) in gaps else -gap.value
            is_significant = gap.p < SIGNIFICANCE
            # The star helps if colours cannot be seen and the cell is too narrow for p.
            star = "*" if is_significant else ""
            text = f"{value:+z.{digits}f}{star}\n{p_value(gap.p, gap.p_is_bound)}"
            cells.append(Cell(row, column, sign * value if is_significant else 0, text))
    return heat_map(cells, middle=0)


def calibration_chart(
    stated: Sequence[float], actual: Sequence[Score], counts: Sequence[int], shade: int
) -> go.Figure:
    """Draw accuracy against stated confidence. A calibrated system lies on the diagonal."""
    ends = [min(stated) - 5, 100]
    ideal = {"type": "scatter", "mode": "lines", "x": ends, "y": ends}
    ideal_style = {"name": "calibrated", "line": _DASHED, "hoverinfo": "skip"}
    bands = points(stated, [score.value for score in actual], "markers+text") | {
        "name": "measured, with the number of examples",
        "error_y": whiskers(actual, colour(shade)),
        "marker": {"color": colour(shade), "size": 13},
        "text": [f" {count:,} " for count in counts],
        "textposition": [  # Away from the diagonal.
            "top left" if (score.value or 0) > confidence else "bottom right"
            for confidence, score in zip(stated, actual, strict=True)
        ],
        "cliponaxis": False,
        "hovertext": [
            f"{confidence:.1f}% confidence, {figure(score.value, 1)}% accuracy"
            for confidence, score in zip(stated, actual, strict=True)
        ],
        "hoverinfo": "text",
    }
    return chart(
        [ideal | ideal_style, bands],
        height=360,
        x=titled_axis("confidence (%)"),
        y=titled_axis("accuracy (%)", range=[0, 104]),
        margin={**MARGIN, "r": 45},  # Room for the last point's label.
    )
