"""The waterfall chart, which leads from one score to another in named steps."""

from collections.abc import Mapping, Sequence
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
    Properties,
    chart,
    named_ticks,
    titled_axis,
    translucent,
    wrapped,
)
from nlpeval.utils.wording import figure

_NAME_WIDTH = 30  # In characters.
_LINE_HEIGHT, _BUTTON_WIDTH = 13, 36  # In pixels.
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
        aside: A step's confidence interval, shown in small type after its figure.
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
    # Figures with an aside are too long to stand beside their bars, so they form a column.
    has_asides = any(step.aside for step in steps)
    text_at = [high + margin if has_asides else max(ends) for ends in pairwise(levels)]
    labels = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [start.points, *text_at, end.points],
        "marker": {"color": [shades[0], *[CLEAR] * len(steps), shades[-1]], "size": 13},
        "text": [
            f" <b>{figure(start.points, digits)}</b>",
            *(_step_text(step, digits) for step in steps),
            f" <b>{figure(end.points, digits)}</b>",
        ],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "none",
        **marks,
    }
    line = {"type": "line", "layer": "below", "line": {"color": GREY, "width": 1}}
    connectors = [
        line | {"x0": level, "x1": level, "y0": row, "y1": row + 1}
        for row, level in enumerate(levels)
    ]
    keys = {step.key: step.shade for step in steps if step.key}
    if height is None:
        tallest = max(TALLEST - 50, _AXIS_HEIGHT + _MIN_ROW_HEIGHT * len(rows))
        height = min(_AXIS_HEIGHT + _ROW_HEIGHT * len(rows), tallest)
    lines = min(3, max(1, (height - _AXIS_HEIGHT) // len(rows) // _LINE_HEIGHT))
    names = [wrapped(row.name, _NAME_WIDTH, lines) for row in rows]
    right = 68 + 6 * max(len(step.aside) for step in steps) if has_asides else 50
    return chart(
        [bars, labels],
        height=height,
        x=titled_axis(axis, showgrid=True, zeroline=False, range=[low - margin, high + margin]),
        y=named_ticks(names, range=[len(rows) - 0.5, -0.5]),
        margin={**MARGIN, "t": 26 if len(keys) > 1 else 10, "r": right},
        shapes=connectors,
        showlegend=False,
        annotations=[_key(keys, right)] * (len(keys) > 1) + [_aside_key(right)] * has_asides,
    )


def _step_text(step: WaterfallRow, digits: int) -> str:
    aside = f' <span style="font-size:11px">({step.aside})</span>' if step.aside else ""
    return f"{step.points:+z.{digits}f}{aside}"


def _key(shades: Mapping[str, str], right: int) -> Properties:
    """Return a line above the chart that says what each colour means.

    Plotly's own legend is only as wide as the plot, which long names leave narrow.
    """
    entries = (f'<span style="color:{shade}">■</span> {key}' for key, shade in shades.items())
    return _corner_text("   ".join(entries), xshift=right - _BUTTON_WIDTH, y=1, yanchor="bottom")


def _aside_key(right: int) -> Properties:
    return _corner_text("(95% confidence interval)", xshift=right, y=0, yanchor="top", yshift=-22)


def _corner_text(text: str, **place: object) -> Properties:
    on_right = {"xref": "paper", "yref": "paper", "x": 1, "xanchor": "right"}
    return {"text": text, "showarrow": False, "font": {"size": 12}, **on_right, **place}
