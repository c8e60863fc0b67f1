"""The BLEU lab's charts of a score's parts."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.metrics.bleu.explanation import STEPS, BleuBreakdown, BleuExplanation, NgramOrder
from nlpeval.reporting.charts.style import (
    BLUE,
    GREY,
    ORANGE,
    SYMBOLS,
    Properties,
    chart,
    colour,
    label,
    named_ticks,
    titled,
)
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall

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
    cumulative = _line("BLEU-n", [order.cumulative for order in orders], ORANGE)
    ticks = [f"{order.n}-grams<br><b>{_matched(order)}</b>" for order in orders]
    traces, x = [raw, smoothing, cumulative], named_ticks(ticks)
    return chart(traces, height=320, x=x, y=_SCORE_AXIS, barmode="stack", hovermode="x unified")


def _line(name: str, scores: Sequence[float], shade: str, symbol: str = "circle") -> Properties:
    """Return a line with a marker for each score, at x = 0, 1, 2 and so on."""
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "y": scores,
        "line": {"color": shade, "width": 2.5},
        "marker": {"symbol": symbol, "size": 11},
        "cliponaxis": False,
    }


def costs_chart(parts: BleuBreakdown) -> go.Figure:
    """Draw a waterfall from 100 down to the score, with the points lost to each part."""
    losses = [WaterfallRow(name, -cost) for name, cost in parts.costs.items()]
    start, end = WaterfallRow("perfect", 100), WaterfallRow("BLEU", parts.score)
    return waterfall(start, losses, end, "BLEU", height=_HEIGHT)


def penalty_chart(parts: BleuBreakdown) -> go.Figure:
    """Draw the brevity penalty against the candidate's length, with this score marked."""
    actual, wanted = parts.candidate_length, parts.reference_length
    lengths = np.linspace(0, max(1.5 * wanted, 1.1 * actual, 1), 121)[1:].tolist()
    curve = {
        "type": "scatter",
        "mode": "lines",
        "x": lengths,
        "y": [math.exp(min(0, 1 - wanted / length)) for length in lengths],
        "line": {"color": BLUE, "width": 3},
        "hoverinfo": "skip",
    }
    point = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [actual],
        "y": [parts.brevity_penalty],
        "text": [f"<b>{parts.brevity_penalty:.4f}</b>"],
        "textposition": "top center",
        "marker": {"color": ORANGE, "size": 14},
        "cliponaxis": False,
        "hoverinfo": "x+y",
    }
    return chart(
        [curve, point],
        height=300,
        x=titled("candidate length in tokens"),
        y=titled("brevity penalty", range=[0, 1.15]),
        showlegend=False,
    )


def steps_chart(candidates: Sequence[BleuExplanation], upto: int) -> go.Figure:
    """Draw each candidate's score after each step of building BLEU, up to step `upto` from 0."""
    traces = []
    for i, bleu in enumerate(candidates):
        name, scores = label(" ".join(bleu.candidate) or "(empty)", 34), list(bleu.steps.values())
        traces.append(_line(name, scores[: upto + 1], colour(i), SYMBOLS[i % len(SYMBOLS)]))
    x = named_ticks(list(STEPS), range=[-0.3, len(STEPS) - 0.7])
    return chart(traces, height=_HEIGHT + 30, x=x, y=_SCORE_AXIS)
