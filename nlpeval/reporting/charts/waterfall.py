"""The waterfall chart, which leads from one score to another in named steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import plotly.graph_objects as go

from nlpeval.reporting.charts.style import (
    BLUE,
    CLEAR,
    GREY,
    MARGIN,
    RED,
    TALLEST,
    chart,
    named_ticks,
    titled_axis,
    translucent,
    wrapped,
)
from nlpeval.utils.wording import figure

_NAME_WIDTH = 34  # In characters.
_LINE_HEIGHT = 14
_NO_KEY = {"showlegend": False}
_ROW_HEIGHT, _MIN_ROW_HEIGHT, _AXIS_HEIGHT = 54, 24, 80  # In pixels.


@dataclass(frozen=True)
class WaterfallRow:
    """One row of a waterfall chart: the first score, a step or the last score.

    Attributes:
        name: The label on the axis.
        points: For a step, the change in the score. For either end, the score itself.
        shade: The colour. By default the ends are grey, a rise is blue and a fall is red.
        is_hatched: Whether the bar is striped, to mark another kind of step without colour.
        tooltip: The text under the pointer. By default it is the name.
        aside: Small text after a step's figure, such as its confidence interval.
        key: What its colour means, if the chart's key should say so.
    """

    name: str
    points: float
    shade: str = ""
    is_hatched: bool = False
    tooltip: str = ""
    aside: str = ""
    key: str = ""


def waterfall(
    start: WaterfallRow,
    steps: Sequence[WaterfallRow],
    end: WaterfallRow,
    axis: str,
    digits: int = 2,
    height: int | None = None,
) -> go.Figure:
    """Draw the steps that lead from one score to another, one below the other.

    Every row can be clicked, so a section needs a link for `start`, for each step and for `end`.
    """
    rows = [start, *steps, end]
    levels = list(accumulate((step.points for step in steps), initial=start.points))
    low, high = min(*levels, end.points), max(*levels, end.points)
    margin = (high - low) / 12 or 1
    step_shades = [step.shade or (BLUE if step.points > 0 else RED) for step in steps]
    shades = [start.shade or GREY, *step_shades, end.shade or GREY]
    marks = {"y": list(range(len(rows))), "customdata": [[row] for row in range(len(rows))]}
    # The axis does not start at 0, so the two scores are drawn as dots and not as bars.
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": [start.points, *levels[:-1], end.points],
        "x": [0, *(step.points for step in steps), 0],
        "width": 0.62,
        "marker": {
            "color": [translucent(shade, 0.7) for shade in shades],
            "pattern": {
                "shape": ["/" if row.is_hatched else "" for row in rows],
                "fillmode": "overlay",
                "solidity": 0.15,
            },
        },
        "hovertext": [wrapped(row.tooltip or row.name, 50, lines=8) for row in rows],
        "hoverinfo": "text",
        **marks,
    }
    # A step's figure goes on the side of its bar that has more room, if it has an aside.
    spans = [(min(ends), max(ends)) for ends in pairwise(levels)]
    on_left = [
        bool(step.aside) and left - low > high - right
        for step, (left, right) in zip(steps, spans, strict=True)
    ]
    labels = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [
            start.points,
            *(span[not left] for span, left in zip(spans, on_left, strict=True)),
            end.points,
        ],
        "marker": {"color": [shades[0], *[CLEAR] * len(steps), shades[-1]], "size": 13},
        "text": [
            f" <b>{figure(start.points, digits)}</b>",
            *(_step_text(step, digits) for step in steps),
            f" <b>{figure(end.points, digits)}</b>",
        ],
        "textposition": [f"middle {'left' if left else 'right'}" for left in (0, *on_left, 0)],
        "cliponaxis": False,
        "hoverinfo": "none",
        **marks,
    }
    line = {"type": "line", "layer": "below", "line": {"color": GREY, "width": 1}}
    connectors = [
        line | {"x0": level, "x1": level, "y0": row, "y1": row + 1}
        for row, level in enumerate(levels)
    ]
    keys = [
        {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "name": key}
        | {"marker": {"color": translucent(shade, 0.7), "symbol": "square", "size": 12}}
        for key, shade in {step.key: step.shade for step in steps if step.key}.items()
    ]
    if height is None:
        tallest = max(TALLEST - 50, _AXIS_HEIGHT + _MIN_ROW_HEIGHT * len(rows))
        height = min(_AXIS_HEIGHT + _ROW_HEIGHT * len(rows), tallest)
    lines = min(3, max(1, (height - _AXIS_HEIGHT) // len(rows) // _LINE_HEIGHT))
    names = [wrapped(row.name, _NAME_WIDTH, lines) for row in rows]
    return chart(
        [bars | _NO_KEY, labels | _NO_KEY, *keys],
        height=height,
        x=titled_axis(axis, showgrid=True, zeroline=False, range=[low - margin, high + margin]),
        y=named_ticks(names, range=[len(rows) - 0.5, -0.5]),
        margin={**MARGIN, "t": 30 if keys else 10, "r": 50},
        shapes=connectors,
        showlegend=bool(keys),
        legend={"orientation": "h", "xref": "container", "x": 0, "y": 1, "yanchor": "bottom"},
    )


def _step_text(step: WaterfallRow, digits: int) -> str:
    aside = f' <span style="font-size:11px">({step.aside})</span>' if step.aside else ""
    return f"{step.points:+z.{digits}f}{aside}"
