"""The general charts. A mark's `customdata` is its place in the list that the chart was given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import plotly.graph_objects as go

from nlpeval.core.score import Score
from nlpeval.core.wording import SIGNIFICANCE, figure, p_value, span
from nlpeval.reporting.style import (
    BLUE,
    CLEAR,
    DIVERGING,
    GREY,
    RED,
    SEQUENTIAL,
    SYMBOLS,
    chart,
    colour,
    label,
    named_ticks,
    titled,
    translucent,
)

Numbers = Sequence[float | None]
# When one mark is clicked, Plotly would fade the others almost away. With several traces it
# throws unless `selected` is there beside `unselected`.
_STAYS_READABLE = {
    "showlegend": False,
    "selected": {"marker": {"opacity": 1}},
    "unselected": {"marker": {"opacity": 0.45}, "textfont": {"color": GREY}},
}


@dataclass(frozen=True)
class Bar:
    category: str
    series: str
    score: Score
    count: int | None = None


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    value: float | None
    text: str


def _whiskers(scores: Sequence[Score], shade: str) -> dict[str, Any]:
    values = [score.value or 0 for score in scores]
    return {
        "array": [
            None if s.high is None else s.high - v for s, v in zip(scores, values, strict=True)
        ],
        "arrayminus": [
            None if s.low is None else v - s.low for s, v in zip(scores, values, strict=True)
        ],
        "color": shade,
        "thickness": 1.6,
        "width": 4,
    }


def bars(
    items: Sequence[Bar], title: str, series: Sequence[str] = (), digits: int = 2
) -> go.Figure:
    """Bars with their counts and 95% intervals. A series' place in `series` fixes its colour."""
    groups: dict[str, list[int]] = {}
    for place, bar in enumerate(items):
        groups.setdefault(bar.category, []).append(place)
    series = series or list(dict.fromkeys(bar.series for bar in items))
    grouped = len(items) > len(groups)
    heights, ticks, notes, top = {}, {}, {}, 0.0
    for category, places in groups.items():
        counts = {items[place].count for place in places}
        shared = f"  <i>n = {count:,}</i>" if len(counts) == 1 and (count := counts.pop()) else ""
        ticks[top + (len(places) - 1) / 2] = label(category, 36) + shared
        for offset, place in enumerate(places):
            heights[place], count = top + offset, items[place].count
            notes[place] = f"  <i>n = {count:,}</i>" if count and not shared else ""
        top += len(places) + 0.45
    scores = [bar.score for bar in items]
    ends = [max(score.high or 0, score.value or 0, 0) for score in scores]
    values = [figure(score.value, digits) for score in scores]
    rows, places_of = (
        [heights[place] for place in range(len(items))],
        [[place] for place in range(len(items))],
    )
    boxes = {
        "type": "bar",
        "orientation": "h",
        "x": [score.value or 0 for score in scores],
        "y": rows,
        "width": 0.92,
        "error_x": _whiskers(scores, GREY),
        "marker": {"color": [translucent(colour(series.index(bar.series)), 0.55) for bar in items]},
        "text": [f" {label(bar.series, 28)}" if grouped else "" for bar in items],
        "textposition": "inside",
        "insidetextanchor": "start",
        "textangle": 0,
        "customdata": places_of,
        "hovertext": [
            f"{label(bar.category, 90)}<br>{label(bar.series)} "
            f"{value}<br>{span(bar.score.low, bar.score.high, digits)}"
            for bar, value in zip(items, values, strict=True)
        ],
        "hoverinfo": "text",
    }
    # The figures stand past the whiskers, and take the click when a bar is too short for one.
    figures = {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"color": CLEAR},
        "x": ends,
        "y": rows,
        "text": [f" <b>{value}</b>{notes[place]}" for place, value in enumerate(values)],
        "textposition": "middle right",
        "cliponaxis": False,
        "customdata": places_of,
        "hoverinfo": "none",
    }
    key = [
        {
            "type": "bar",
            "x": [None],
            "y": [None],
            "name": label(name),
            "marker": {"color": translucent(colour(number), 0.55)},
        }
        for number, name in enumerate(series)
        if any(bar.series == name != bar.category for bar in items) and len(series) > 1
    ]
    low = min(0, *(min(score.low or 0, score.value or 0) for score in scores))
    reach = (max(ends) - low or 1) * (0.24 if any(notes.values()) else 0.12)
    return chart(
        [boxes | _STAYS_READABLE, figures | _STAYS_READABLE, *key],
        int(100 + 25 * top),
        titled(title, showgrid=True, range=[low, max(ends) + reach]),
        named_ticks(list(ticks.values()), tickvals=list(ticks), range=[top - 0.7, -0.7]),
        barmode="overlay",
        uniformtext={"mode": "hide", "minsize": 12},
    )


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
            f"{label(c.row)} · {label(c.column)}<br>{t}" for c, t in zip(cells, texts, strict=True)
        ],
        "hoverinfo": "text",
    }
    return chart(
        [colours, targets | _STAYS_READABLE],
        (100 if across else 70)
        + (46 if any("\n" in cell.text for cell in cells) else 34) * len(rows),
        named_ticks(
            [_folded(name, len(columns)) for name in columns],
            side="top",
            range=[-0.5, len(columns) - 0.5],
            **titled(across),
        ),
        named_ticks([label(r, 36) for r in rows], range=[len(rows) - 0.5, -0.5], **titled(down)),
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
        320,
        titled(across),
        titled(up),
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
    return chart([points | _STAYS_READABLE], 420, titled(across, showgrid=True), titled(up))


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
    return chart([trace], 320, named_ticks(names), titled("BLEU", **window))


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
            cells.append(Cell(row, column, shade, f"{value:+z.{digits}f}\n{p_value(gap.p)}"))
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
        "error_y": _whiskers(actual, colour(shade)),
        "marker": {"color": colour(shade), "size": 13},
        "text": [f"n = {count:,} " for count in counts],
        "textposition": "top left",
        "cliponaxis": False,
        "customdata": [[place] for place in range(len(counts))],
        "hoverinfo": "x+y",
    }
    return chart(
        [ideal, bands], 360, titled("confidence (%)"), titled("accuracy (%)", range=[0, 104])
    )
