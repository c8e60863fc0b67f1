"""The general charts. A mark's `customdata` is its place in the list that the chart was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from nlpeval.charts.style import (
    BLUE,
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
)
from nlpeval.results import Score
from nlpeval.wording import figure, span

Numbers = Sequence[float | None]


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
    categories = list(dict.fromkeys(bar.category for bar in items))
    present = list(dict.fromkeys(bar.series for bar in items))
    series = series or present
    counts = {c: {bar.count for bar in items if bar.category == c} for c in categories}
    grouped = len(items) > len(categories)
    traces = []
    for name in sorted(present, key=series.index):
        places = [place for place, bar in enumerate(items) if bar.series == name]
        own = [items[place] for place in places]
        values = [figure(bar.score.value, digits) for bar in own]
        sizes = [f" (n = {bar.count:,})" if len(counts[bar.category]) > 1 else "" for bar in own]
        prefix = f"{label(name, 24)}  " if grouped else ""
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": label(name),
                "y": [categories.index(bar.category) for bar in own],
                "x": [bar.score.value or 0 for bar in own],
                "error_x": _whiskers([bar.score for bar in own], GREY),
                "marker": {"color": colour(series.index(name)), "opacity": 0.6},
                "text": [
                    f" {prefix}<b>{value}</b>{size}"
                    for value, size in zip(values, sizes, strict=True)
                ],
                "insidetextanchor": "start",
                "textangle": 0,
                "constraintext": "none",
                "cliponaxis": False,
                "customdata": [[place] for place in places],
                "hovertext": [
                    f"{label(bar.category, 90)}<br>{label(name)}: {value}"
                    + (
                        f"<br>95% interval {interval}"
                        if (interval := span(bar.score.low, bar.score.high, digits))
                        else ""
                    )
                    for bar, value in zip(own, values, strict=True)
                ],
                "hoverinfo": "text",
            }
        )
    ticks = [
        label(c, 36)
        + (
            f"  <i>n = {max(n or 0 for n in counts[c]):,}</i>"
            if len(counts[c]) == 1 and None not in counts[c]
            else ""
        )
        for c in categories
    ]
    height = 90 + len(categories) * (14 + 24 * (len(present) if grouped else 1))
    y = named_ticks(ticks, autorange="reversed")
    return chart(
        traces,
        height,
        titled(title, showgrid=True),
        y,
        barmode="group" if grouped else "overlay",
        bargap=0.22,
        showlegend=grouped,
    )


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
        "textfont": {"size": 13 if len(columns) < 9 else 11},
        "marker": {"symbol": "square", "size": 34, "color": "rgba(0,0,0,0)"},
        "customdata": [[place] for place in range(len(cells))],
        "hovertext": [
            f"{label(c.row)} · {label(c.column)}<br>{t}" for c, t in zip(cells, texts, strict=True)
        ],
        "hoverinfo": "text",
    }
    return chart(
        [colours, targets],
        130 + (46 if any("\n" in cell.text for cell in cells) else 34) * len(rows),
        named_ticks(
            [label(c, 24) for c in columns],
            side="top",
            range=[-0.5, len(columns) - 0.5],
            **titled(across),
        ),
        named_ticks([label(r, 36) for r in rows], range=[len(rows) - 0.5, -0.5], **titled(down)),
        showlegend=False,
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
    return chart([points], 420, titled(across, showgrid=True), titled(up))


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
