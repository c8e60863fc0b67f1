"""A chart that leads from one score to another by named steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import plotly.graph_objects as go

from nlpeval.reporting.charts.style import (
    CLEAR,
    GREY,
    MARGIN,
    TALLEST,
    chart,
    named_ticks,
    titled,
    translucent,
    wrapped,
)
from nlpeval.utils.wording import figure

_NAME_WIDTH = 34  # In characters.
_ROW_HEIGHT = 54


@dataclass(frozen=True)
class Step:
    name: str
    points: float  # For the two ends, the score itself.
    shade: str = GREY
    is_hatched: bool = False  # Another kind of step, for those who cannot tell the colours apart.
    detail: str = ""  # Under the pointer, if not its name.


def steps_chart(start: Step, steps: Sequence[Step], end: Step, axis: str, digits: int) -> go.Figure:
    """A row for each. A mark's `customdata` is its row."""
    rows = [start, *steps, end]
    levels = list(accumulate((step.points for step in steps), initial=start.points))
    low, high = min(*levels, end.points), max(*levels, end.points)
    margin = (high - low) / 12 or 1
    marks = {"y": list(range(len(rows))), "customdata": [[row] for row in range(len(rows))]}
    # The axis does not start at 0, so the two scores are points and not bars.
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": [start.points, *levels[:-1], end.points],
        "x": [0, *(step.points for step in steps), 0],
        "width": 0.62,
        "marker": {
            "color": [translucent(row.shade, 0.7) for row in rows],
            "pattern": {
                "shape": ["/" if row.is_hatched else "" for row in rows],
                "fillmode": "overlay",
                "solidity": 0.15,
            },
        },
        "hovertext": [wrapped(row.detail or row.name, 50, lines=8) for row in rows],
        "hoverinfo": "text",
        **marks,
    }
    figures = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [start.points, *map(max, levels, levels[1:]), end.points],
        "marker": {"color": [start.shade, *[CLEAR] * len(steps), end.shade], "size": 13},
        "text": [
            f" <b>{figure(start.points, digits)}</b>",
            *(f"{step.points:+z.{digits}f}" for step in steps),
            f" <b>{figure(end.points, digits)}</b>",
        ],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "none",
        **marks,
    }
    connectors = [
        {
            "type": "line",
            "layer": "below",
            "x0": level,
            "x1": level,
            "y0": row,
            "y1": row + 1,
            "line": {"color": GREY, "width": 1},
        }
        for row, level in enumerate(levels)
    ]
    height = min(80 + _ROW_HEIGHT * len(rows), max(TALLEST - 30, 80 + 34 * len(rows)))
    lines = 3 if (height - 80) / len(rows) >= 38 else 2
    return chart(
        [bars, figures],
        height=height,
        x=titled(axis, showgrid=True, zeroline=False, range=[low - margin, high + margin]),
        y=named_ticks(
            [wrapped(row.name, _NAME_WIDTH, lines) for row in rows], range=[len(rows) - 0.5, -0.5]
        ),
        margin={**MARGIN, "t": 10, "r": 50},
        shapes=connectors,
        showlegend=False,
    )
