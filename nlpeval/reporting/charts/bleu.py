"""Charts of BLEU's parts."""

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
    chart,
    colour,
    label,
    named_ticks,
    titled,
)
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall

_UNDER_THE_BOXES = 260  # Pixels that a projector has left under five texts.


def orders_table(parts: BleuBreakdown) -> pd.DataFrame:
    rows = [
        (f"{order.n}-grams", _matched(order), order.precision, order.smoothed, order.cumulative)
        for order in parts.orders
    ]
    return pd.DataFrame(rows, columns=["order", "matched", "precision", "smoothed", "BLEU-n"])


def _matched(order: NgramOrder) -> str:
    return f"{order.matches:,} / {order.total:,}"


def orders_chart(parts: BleuBreakdown) -> go.Figure:
    """Raw precisions as bars, what smoothing adds as hatching, and BLEU-n as a line."""
    x, orders = list(range(len(parts.orders))), parts.orders
    added = [(order.smoothed or 0) - (order.precision or 0) for order in orders]
    traces: list[dict[str, object]] = [
        {
            "type": "bar",
            "name": "precision",
            "x": x,
            "y": [order.precision for order in orders],
            "marker": {"color": BLUE, "opacity": 0.75},
        },
        {
            "type": "bar",
            "name": "added by smoothing",
            "x": x,
            "y": added,
            "showlegend": any(added),
            "marker": {"color": GREY, "opacity": 0.5, "pattern": {"shape": "/"}},
        },
        {
            "type": "scatter",
            "name": "BLEU-n",
            "x": x,
            "y": [order.cumulative for order in orders],
            "mode": "lines+markers",
            "line": {"color": ORANGE, "width": 3},
            "marker": {"size": 10},
            "cliponaxis": False,
        },
    ]
    ticks = [f"{order.n}-grams<br><b>{_matched(order)}</b>" for order in orders]
    return chart(
        traces,
        height=320,
        x=named_ticks(ticks),
        y={"range": [0, 104], "hoverformat": ".2f"},
        barmode="stack",
        hovermode="x unified",
    )


def costs_chart(parts: BleuBreakdown) -> go.Figure:
    losses = [WaterfallRow(name, -cost) for name, cost in parts.costs.items()]
    start, end = WaterfallRow("perfect", 100), WaterfallRow("BLEU", parts.score)
    return waterfall(start, losses, end, "BLEU", height=_UNDER_THE_BOXES)


def penalty_chart(parts: BleuBreakdown) -> go.Figure:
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
    """Each candidate's score through the first steps that build BLEU up."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(" ".join(explanation.candidate) or "(empty)", 34),
            "x": list(range(upto + 1)),
            "y": list(explanation.steps.values())[: upto + 1],
            "line": {"color": colour(number), "width": 2.5},
            "marker": {"symbol": SYMBOLS[number % len(SYMBOLS)], "size": 11},
            "cliponaxis": False,
        }
        for number, explanation in enumerate(candidates)
    ]
    return chart(
        traces,
        height=_UNDER_THE_BOXES + 30,
        x=named_ticks(list(STEPS), range=[-0.3, len(STEPS) - 0.7]),
        y={"range": [0, 104], "hoverformat": ".2f"},
    )
