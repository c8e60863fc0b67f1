"""Charts for the BLEU lab page, which show the precisions and penalty behind a BLEU score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.metrics.bleu.explanation import STEPS, BleuBreakdown, BleuExplanation, NgramOrder
from nlpeval.metrics.bleu.score import brevity_penalty
from nlpeval.reporting.charts.plots import lines
from nlpeval.reporting.charts.style import (
    BLUE,
    GREY,
    ORANGE,
    Properties,
    chart,
    named_ticks,
)
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.utils.wording import make_unique, shortened

_HEIGHT = 260  # The pixels that are left on a projector, under the lab's five text boxes.
_SCORE_AXIS = {"range": [0, 104], "hoverformat": ".2f"}


def orders_table(parts: BleuBreakdown) -> pd.DataFrame:
    """Return a table of the matches, the precisions and BLEU-n for each n-gram order."""
    rows = [
        (f"{order.n}-grams", _matched(order), order.precision, order.smoothed, order.cumulative)
        for order in parts.orders
    ]
    return pd.DataFrame(rows, columns=["order", "matched", "precision", "smoothed", "BLEU-n"])


def _matched(order: NgramOrder) -> str:
    return f"{order.matches:,} / {order.total:,}"


def orders_chart(parts: BleuBreakdown) -> go.Figure:
    """Draw each order's precision as a bar, with smoothing hatched, and BLEU-n as a line."""
    orders = parts.orders
    added = [(order.smoothed or 0) - (order.precision or 0) for order in orders]
    raw: Properties = {
        "type": "bar",
        "name": "precision",
        "y": [order.precision for order in orders],
        "marker": {"color": BLUE, "opacity": 0.75},
    }
    smoothing: Properties = {
        "type": "bar",
        "name": "added by smoothing",
        "y": added,
        "showlegend": any(added),
        "marker": {"color": GREY, "opacity": 0.5, "pattern": {"shape": "/"}},
    }
    cumulative: Properties = {
        "name": "BLEU-n",
        "y": [order.cumulative for order in orders],
        "marker": {"color": ORANGE, "size": 11},
    }
    ticks = [f"{order.n}-grams<br><b>{_matched(order)}</b>" for order in orders]
    traces, x = [raw, smoothing, cumulative], named_ticks(ticks)
    return chart(traces, height=320, x=x, y=_SCORE_AXIS, barmode="stack", hovermode="x unified")


def costs_chart(parts: BleuBreakdown) -> go.Figure:
    """Draw a waterfall from 100 down to the score, with the points lost to each part."""
    losses = [WaterfallRow(name, -cost) for name, cost in parts.costs.items()]
    start, end = WaterfallRow("perfect", 100), WaterfallRow("BLEU", parts.score)
    return waterfall(start, losses, end, "BLEU", height=_HEIGHT)


def penalty_chart(parts: BleuBreakdown) -> go.Figure:
    """Draw the brevity penalty against the candidate's length, with this score marked."""
    length, reference_length = parts.candidate_length, parts.reference_length
    lengths = np.linspace(0, max(1.5 * reference_length, 1.1 * length, 1), 121)
    penalties = brevity_penalty(np.column_stack(np.broadcast_arrays(lengths, reference_length)))
    name, penalty = "brevity penalty", parts.brevity_penalty
    series = {name: penalties.tolist()}
    curve = lines(lengths.tolist(), series, "candidate length in tokens", name, mark=length)
    curve.add_annotation(x=length, y=penalty, text=f"<b>{penalty:.4f}</b>", arrowhead=6)
    return curve.update_yaxes(range=[0, 1.15])


def steps_chart(candidates: Sequence[BleuExplanation], upto: int) -> go.Figure:
    """Draw each candidate's score after each step of building BLEU, up to the index `upto`."""
    names = make_unique(
        [shortened(" ".join(bleu.candidate) or "(empty)", 34) for bleu in candidates]
    )
    scores = [list(bleu.steps.values())[: upto + 1] for bleu in candidates]
    drawn = lines(
        range(upto + 1), dict(zip(names, scores, strict=True)), "", "", height=_HEIGHT + 30
    )
    steps_axis = named_ticks(list(STEPS), range=[-0.3, len(STEPS) - 0.7])
    return drawn.update_layout(xaxis=steps_axis, yaxis=_SCORE_AXIS)
