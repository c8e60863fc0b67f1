"""Scores as bars. A mark's `customdata` is its place in the list that the chart was given."""

from collections.abc import Sequence
from dataclasses import dataclass

import plotly.graph_objects as go
from rich.cells import cell_len

from nlpeval.core.score import Score
from nlpeval.reporting.charts.style import (
    CLEAR,
    GREY,
    MARGIN,
    TALLEST,
    Properties,
    chart,
    colour,
    label,
    named_ticks,
    titled,
    translucent,
    whiskers,
    wrapped,
)
from nlpeval.reporting.fitting import told_apart
from nlpeval.utils.wording import figure, format_interval

_TICK_WIDTH = 20  # In characters.
_LOST_TO_WRAPPING = 4
_LEGEND_WIDTH = 26
_PLOT_WIDTH = 350  # In pixels, beside the examples.
_GAP = 0.45  # Between categories, in bars.


@dataclass(frozen=True)
class Bar:
    category: str
    series: str
    score: Score
    count: int | None = None


@dataclass(frozen=True)
class _Rows:
    """Where the bars stand on the vertical axis, which runs downwards."""

    of_bars: list[float]
    ticks: dict[float, str]
    counts: list[str]  # For each bar; empty if its category's bars share one, which the tick has.
    end: float


def bars(
    items: Sequence[Bar], title: str, series: Sequence[str] = (), digits: int = 2
) -> go.Figure:
    """Bars with their counts and 95% intervals. A series' place in `series` fixes its colour."""
    series = series or list(dict.fromkeys(bar.series for bar in items))
    shades = {name: translucent(colour(place), 0.55) for place, name in enumerate(series)}
    rows, scores = _rows(items), [bar.score for bar in items]
    short_names = dict(zip(series, told_apart(series, _TICK_WIDTH), strict=True))
    are_grouped = len(items) > len(rows.ticks)
    ends = [max(score.high or 0, score.value or 0, 0) for score in scores]
    marks = {
        "y": rows.of_bars,
        "customdata": [[place] for place in range(len(items))],
        "showlegend": False,
    }
    boxes = {
        "type": "bar",
        "orientation": "h",
        "x": [score.value or 0 for score in scores],
        "width": 0.92,
        "error_x": whiskers(scores, GREY),
        "marker": {"color": [shades[bar.series] for bar in items]},
        "text": [f" {label(short_names[bar.series])}" if are_grouped else "" for bar in items],
        "textposition": "inside",
        "insidetextanchor": "start",
        "textangle": 0,
        "hovertext": [_hover_text(bar, digits) for bar in items],
        "hoverinfo": "text",
        **marks,
    }
    # The figures stand past the whiskers, and take the click when a bar is too short for one.
    figures = {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"color": CLEAR},
        "x": ends,
        "text": [
            f" <b>{figure(score.value, digits)}</b>{count}"
            for score, count in zip(scores, rows.counts, strict=True)
        ],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "none",
        **marks,
    }
    start = min(0, *(min(score.low or 0, score.value or 0) for score in scores))
    room_for_figures = 120 if any(rows.counts) else 60  # In pixels, so that any width will do.
    legend = _legend(items, shades)
    around = 100 + _further_legend_height(legend)
    return chart(
        [boxes, figures, *legend],
        # Thinner bars would have no room for their systems' names.
        height=int(around + min(max((TALLEST - around) / (rows.end or 1), 22), 25) * rows.end),
        x=titled(title, showgrid=True, range=[start, 1.03 * max(ends) or 1]),
        y=named_ticks(
            list(rows.ticks.values()), tickvals=list(rows.ticks), range=[rows.end - 0.7, -0.7]
        ),
        margin={**MARGIN, "r": room_for_figures},
        barmode="overlay",
        uniformtext={"mode": "hide", "minsize": 10},
    )


def _rows(items: Sequence[Bar]) -> _Rows:
    by_category: dict[str, list[int]] = {}
    for place, bar in enumerate(items):
        by_category.setdefault(bar.category, []).append(place)
    of_bars, counts = [0.0] * len(items), [_count(bar) for bar in items]
    ticks, top = {}, 0.0
    names = told_apart(list(by_category), 2 * _TICK_WIDTH - _LOST_TO_WRAPPING)
    for name, places in zip(names, by_category.values(), strict=True):
        tick = wrapped(name, _TICK_WIDTH)
        # The count goes under the name, where that leaves a line for it.
        has_room = len(places) > 1 or "<br>" not in tick
        if has_room and len({counts[place] for place in places}) == 1 and counts[places[0]]:
            tick += f"<br>{counts[places[0]].lstrip()}"
            for place in places:
                counts[place] = ""
        ticks[top + (len(places) - 1) / 2] = tick
        for offset, place in enumerate(places):
            of_bars[place] = top + offset
        top += len(places) + _GAP
    return _Rows(of_bars=of_bars, ticks=ticks, counts=counts, end=top)


def _count(bar: Bar) -> str:
    return f"  <i>n = {bar.count:,}</i>" if bar.count else ""


def _hover_text(bar: Bar, digits: int) -> str:
    value, interval = (
        figure(bar.score.value, digits),
        format_interval(bar.score.low, bar.score.high, digits),
    )
    return f"{label(bar.category, 90)}<br>{label(bar.series)} {value}<br>{interval}"


def _further_legend_height(legend: Sequence[Properties]) -> int:
    """Plotly gives every entry the longest one's width, and takes further lines from the bars."""
    longest = max((cell_len(str(entry["name"])) for entry in legend), default=0)
    on_a_line = max(_PLOT_WIDTH // (7 * longest + 45), 1)
    return 19 * max((len(legend) - 1) // on_a_line, 0)


def _legend(items: Sequence[Bar], shades: dict[str, str]) -> list[Properties]:
    """An empty trace for each series that the axis does not name already."""
    unnamed = {bar.series for bar in items if bar.series != bar.category}
    short_names = told_apart(list(shades), _LEGEND_WIDTH)
    return [
        {
            "type": "bar",
            "x": [None],
            "y": [None],
            "name": label(short_name),
            "marker": {"color": shade},
        }
        for (name, shade), short_name in zip(shades.items(), short_names, strict=True)
        if name in unnamed and len(shades) > 1
    ]
