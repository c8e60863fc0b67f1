"""The general charts. A mark's `customdata` is its place in the list that the chart was given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import plotly.graph_objects as go

from nlpeval.core.score import Score
from nlpeval.core.wording import SIGNIFICANCE, figure, p_value
from nlpeval.reporting.style import (
    BLUE,
    CLEAR,
    DIVERGING,
    GREY,
    RED,
    SELECTABLE,
    SEQUENTIAL,
    SYMBOLS,
    chart,
    colour,
    label,
    named_ticks,
    titled,
    whiskers,
)

Numbers = Sequence[float | None]


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    value: float | None
    text: str


def _folded(name: str, columns: int) -> str:
    """A column's name on several lines, where the columns are narrow."""
    text = label(name, 24)
    return re.sub(r"(?<=\w{4}) ", "<br>", text) if columns > 8 else text


def heat_map(
    cells: Sequence[Cell],
    down: str = "",
    across: str = "",
    middle: float | None = None,
    reverse: bool = False,
) -> go.Figure:
    """Each cell shows its own figure. With `middle`, lower is orange and higher blue."""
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
    texts = ["<br>".join(map(label, cell.text.split("\n"))) for cell in cells]
    # A heat map's cells cannot be selected, so unseen markers over them take the clicks.
    targets = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": texts,
        "textfont": {"size": 13 if len(columns) < 9 else 12},
        "marker": {"symbol": "square", "size": 34, "color": CLEAR},
        "customdata": [[place] for place in range(len(cells))],
        "hovertext": [
            f"{label(cell.row)} · {label(cell.column)}<br>{text}"
            for cell, text in zip(cells, texts, strict=True)
        ],
        "hoverinfo": "text",
    }
    row_height = 46 if any("\n" in cell.text for cell in cells) else 34
    return chart(
        [colours, targets | SELECTABLE],
        height=(100 if across else 70) + row_height * len(rows),
        x=named_ticks(
            [_folded(name, len(columns)) for name in columns],
            side="top",
            range=[-0.5, len(columns) - 0.5],
            **titled(across),
        ),
        y=named_ticks(
            [label(row, 36) for row in rows], range=[len(rows) - 0.5, -0.5], **titled(down)
        ),
        showlegend=False,
        hoverdistance=-1,  # The nearest marker takes the click, so the whole cell does.
    )


def lines(
    x: Sequence[float],
    series: Mapping[str, Numbers],
    across: str,
    up: str,
    mark: float | None = None,
) -> go.Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers" if len(x) <= 30 else "lines",
            "name": label(name),
            "x": list(x),
            "y": list(values),
            "line": {
                "color": colour(number),
                "width": 2.5,
                "dash": "dot" if number % 2 and len(x) > 30 else "solid",
            },
            "marker": {"symbol": SYMBOLS[number % len(SYMBOLS)], "size": 8},
        }
        for number, (name, values) in enumerate(series.items())
    ]
    rule = {
        "type": "line",
        "x0": mark,
        "x1": mark,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": GREY, "dash": "dash"},
    }
    return chart(
        traces,
        x=titled(across),
        y=titled(up),
        shapes=[] if mark is None else [rule],
        hovermode="x unified",
    )


def scatter(
    x: Numbers, y: Numbers, across: str, up: str, texts: Sequence[str], shade: int = 0
) -> go.Figure:
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": list(x),
        "y": list(y),
        "marker": {"color": colour(shade), "size": 8 if len(x) < 2000 else 5, "opacity": 0.55},
        "customdata": [[place] for place in range(len(x))],
        "hovertext": [label(text, 90) for text in texts],
        "hoverinfo": "x+y+text",
    }
    return chart([points | SELECTABLE], height=420, x=titled(across, showgrid=True), y=titled(up))


def waterfall(
    start: tuple[str, float], steps: Mapping[str, float], end: str, from_zero: bool = True
) -> go.Figure:
    """From one score to another by named steps."""
    total = start[1] + sum(steps.values())
    names = [label(name, 20) for name in (start[0], *steps, end)]
    trace = {
        "type": "waterfall",
        "x": list(range(len(names))),
        "y": [start[1], *steps.values(), 0],
        "measure": ["absolute", *["relative"] * len(steps), "total"],
        "text": [
            f"{start[1]:.2f}",
            *(f"{step:+z.2f}" for step in steps.values()),
            f"<b>{total:.2f}</b>",
        ],
        "textposition": "outside",
        "cliponaxis": False,
        "decreasing": {"marker": {"color": RED}},
        "increasing": {"marker": {"color": BLUE}},
        "totals": {"marker": {"color": GREY}},
        "connector": {"line": {"color": GREY, "width": 1}},
        "hoverinfo": "skip",
    }
    reach = sum(map(abs, steps.values())) or 1
    window = (
        {}
        if from_zero
        else {"range": [max(0, min(start[1], total) - reach), max(start[1], total) + reach / 2]}
    )
    return chart([trace], x=named_ticks(names), y=titled("BLEU", **window))


def pair_matrix(gaps: Mapping[tuple[str, str], Score], digits: int, sign: int = 1) -> go.Figure:
    """The row less the column, from each pair's second less its first."""
    names = list(dict.fromkeys(name for pair in gaps for name in pair))
    cells = []
    for row, column in product(names, names):
        gap = gaps.get((column, row)) or gaps.get((row, column))
        if gap is None or gap.value is None or gap.p is None:
            cells.append(Cell(row, column, None, ""))
        else:
            value = gap.value if (column, row) in gaps else -gap.value
            shade = sign * value if gap.p < SIGNIFICANCE else 0
            cells.append(
                Cell(row, column, shade, f"{value:+z.{digits}f}\n{p_value(gap.p, gap.p_is_bound)}")
            )
    return heat_map(cells, middle=0)


def calibration_chart(
    stated: Sequence[float], actual: Sequence[Score], counts: Sequence[int], shade: int
) -> go.Figure:
    """Accuracy against confidence; a calibrated system lies on the diagonal."""
    ends = [min(stated) - 5, 100]
    ideal = {
        "type": "scatter",
        "mode": "lines",
        "name": "calibrated",
        "x": ends,
        "y": ends,
        "line": {"color": GREY, "dash": "dash"},
        "hoverinfo": "skip",
    }
    bands = {
        "type": "scatter",
        "mode": "markers+text",
        "name": "measured",
        "x": list(stated),
        "y": [score.value for score in actual],
        "error_y": whiskers(actual, colour(shade)),
        "marker": {"color": colour(shade), "size": 13},
        "text": [f"n = {count:,} " for count in counts],
        "textposition": "top left",
        "cliponaxis": False,
        "customdata": [[place] for place in range(len(counts))],
        "hovertext": [
            f"{sure:.1f}% sure, {figure(score.value, 1)}% right"
            for sure, score in zip(stated, actual, strict=True)
        ],
        "hoverinfo": "text",
    }
    return chart(
        [ideal, bands],
        height=360,
        x=titled("confidence (%)"),
        y=titled("accuracy (%)", range=[0, 104]),
    )
