"""The bar chart of scores. Each bar's `customdata` is its index in the list of bars."""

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
    points,
    titled_axis,
    translucent,
    whiskers,
    wrapped,
)
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.tables import with_interval
from nlpeval.utils.wording import figure

_TICK_WIDTH = 20  # In characters.
_LOST_TO_WRAPPING = 4
_LEGEND_WIDTH = 26
_PLOT_WIDTH = 350  # In pixels, beside the examples.
_GAP = 0.45  # The space between categories, as a fraction of a bar.


@dataclass(frozen=True)
class Bar:
    """One bar. Its category is its label on the axis, and its series sets its colour."""

    category: str
    series: str
    score: Score
    count: int | None = None


@dataclass(frozen=True)
class _BarPositions:
    """The layout of the vertical axis, which runs downwards.

    Attributes:
        of_bars: Each bar's position.
        ticks: Each category's label, by its position.
        counts: Each bar's number of examples as text, or nothing if its category's label has it.
        end: The length of the axis.
    """

    of_bars: list[float]
    ticks: dict[float, str]
    counts: list[str]
    end: float


def bars(
    items: Sequence[Bar], title: str, series: Sequence[str] = (), digits: int = 2
) -> go.Figure:
    """Draw scores as horizontal bars, with their confidence intervals and numbers of examples.

    The index of a series in `series` sets its colour.
    """
    series = series or list(dict.fromkeys(bar.series for bar in items))
    shades = {name: translucent(colour(index), 0.55) for index, name in enumerate(series)}
    rows, scores = _positions(items), [bar.score for bar in items]
    short_names = dict(zip(series, told_apart(series, _TICK_WIDTH), strict=True))
    are_grouped = len(items) > len(rows.ticks)
    ends = [max(score.high or 0, score.value or 0, 0) for score in scores]
    # The scores are written after the whiskers. They can be clicked if a bar is too short.
    labels = points(ends, rows.of_bars, "markers+text") | {
        "marker": {"color": CLEAR},
        "text": [
            f" <b>{figure(score.value, digits)}</b>{count}"
            for score, count in zip(scores, rows.counts, strict=True)
        ],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "none",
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
        "y": rows.of_bars,
        "customdata": labels["customdata"],
        "showlegend": False,
    }
    start = min(0, *(min(score.low or 0, score.value or 0) for score in scores))
    room_for_labels = 120 if any(rows.counts) else 60  # In pixels, whatever the chart's width.
    legend = _legend(items, shades)
    margins = 100 + _extra_legend_height(legend)
    return chart(
        [boxes, labels, *legend],
        # Thinner bars would have no room for their systems' names.
        height=int(margins + min(max((TALLEST - margins) / (rows.end or 1), 22), 25) * rows.end),
        x=titled_axis(title, showgrid=True, range=[start, 1.03 * max(ends) or 1]),
        y=named_ticks(
            list(rows.ticks.values()), tickvals=list(rows.ticks), range=[rows.end - 0.7, -0.7]
        ),
        margin={**MARGIN, "r": room_for_labels},
        barmode="overlay",
        uniformtext={"mode": "hide", "minsize": 10},
    )


def _positions(items: Sequence[Bar]) -> _BarPositions:
    by_category: dict[str, list[int]] = {}
    for index, bar in enumerate(items):
        by_category.setdefault(bar.category, []).append(index)
    of_bars, counts = [0.0] * len(items), [_count(bar) for bar in items]
    ticks, top = {}, 0.0
    names = told_apart(list(by_category), 2 * _TICK_WIDTH - _LOST_TO_WRAPPING)
    for name, indices in zip(names, by_category.values(), strict=True):
        tick = wrapped(name, _TICK_WIDTH)
        # If the bars share one count and there is room, it goes under the category's name.
        has_room = len(indices) > 1 or "<br>" not in tick
        if has_room and len({counts[index] for index in indices}) == 1 and counts[indices[0]]:
            tick += f"<br>{counts[indices[0]].lstrip()}"
            for index in indices:
                counts[index] = ""
        ticks[top + (len(indices) - 1) / 2] = tick
        for offset, index in enumerate(indices):
            of_bars[index] = top + offset
        top += len(indices) + _GAP
    return _BarPositions(of_bars=of_bars, ticks=ticks, counts=counts, end=top)


def _count(bar: Bar) -> str:
    return f"  <i>n = {bar.count:,}</i>" if bar.count else ""


def _hover_text(bar: Bar, digits: int) -> str:
    return f"{label(bar.category, 90)}<br>{label(bar.series)} {with_interval(bar.score, digits)}"


def _extra_legend_height(legend: Sequence[Properties]) -> int:
    """Return the height of the legend's extra lines. Each entry is as wide as the longest one."""
    longest = max((cell_len(str(entry["name"])) for entry in legend), default=0)
    on_a_line = max(_PLOT_WIDTH // (7 * longest + 45), 1)
    return 19 * max((len(legend) - 1) // on_a_line, 0)


def _legend(items: Sequence[Bar], shades: dict[str, str]) -> list[Properties]:
    """Return the legend's entries, as Plotly traces without data.

    A series gets no entry if its name is already the axis label of its bars.
    """
    unnamed = {bar.series for bar in items if bar.series != bar.category}
    short_names = told_apart(list(shades), _LEGEND_WIDTH)
    empty = {"type": "bar", "x": [None], "y": [None]}
    return [
        {**empty, "name": label(short_name), "marker": {"color": shade}}
        for (name, shade), short_name in zip(shades.items(), short_names, strict=True)
        if name in unnamed and len(shades) > 1
    ]
