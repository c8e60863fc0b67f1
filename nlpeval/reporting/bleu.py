"""Charts of BLEU's parts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.metrics.bleu_explained import STEPS, BleuBreakdown, BleuExplanation
from nlpeval.reporting.plots import waterfall
from nlpeval.reporting.style import (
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


def orders_table(parts: BleuBreakdown) -> pd.DataFrame:
    rows = [
        (f"{o.n}-grams", f"{o.matches:,} / {o.total:,}", o.precision, o.smoothed, o.cumulative)
        for o in parts.orders
    ]
    return pd.DataFrame(rows, columns=["order", "matched", "precision", "smoothed", "BLEU-n"])


def orders_chart(parts: BleuBreakdown) -> go.Figure:
    """Raw precisions as bars, what smoothing adds as hatching, and BLEU-n as a line."""
    x, orders = list(range(len(parts.orders))), parts.orders
    added = [(o.smoothed or 0) - (o.precision or 0) for o in orders]
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": "precision",
            "x": x,
            "y": [o.precision for o in orders],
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
            "y": [o.cumulative for o in orders],
            "mode": "lines+markers",
            "line": {"color": ORANGE, "width": 3},
            "marker": {"size": 10},
            "cliponaxis": False,
        },
    ]
    ticks = [f"{o.n}-grams<br><b>{o.matches:,} / {o.total:,}</b>" for o in orders]
    return chart(
        traces,
        320,
        named_ticks(ticks),
        {"range": [0, 104], "hoverformat": ".2f"},
        barmode="stack",
        hovermode="x unified",
    )


def costs_chart(parts: BleuBreakdown) -> go.Figure:
    return waterfall(("perfect", 100), {name: -cost for name, cost in parts.costs.items()}, "BLEU")


def penalty_chart(parts: BleuBreakdown) -> go.Figure:
    own, wanted = parts.candidate_length, parts.reference_length
    lengths = np.linspace(0, max(1.5 * wanted, 1.1 * own, 1), 121)[1:].tolist()
    curve = {
        "type": "scatter",
        "mode": "lines",
        "x": lengths,
        "y": [math.exp(min(0, 1 - wanted / c)) for c in lengths],
        "line": {"color": BLUE, "width": 3},
        "hoverinfo": "skip",
    }
    point = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [own],
        "y": [parts.brevity_penalty],
        "text": [f"<b>{parts.brevity_penalty:.4f}</b>"],
        "textposition": "top center",
        "marker": {"color": ORANGE, "size": 14},
        "cliponaxis": False,
        "hoverinfo": "x+y",
    }
    return chart(
        [curve, point],
        300,
        titled("candidate length in tokens"),
        titled("brevity penalty", range=[0, 1.15]),
        showlegend=False,
    )


def formula(parts: BleuBreakdown) -> str:
    """BLEU's formula in TeX, with this score's numbers. It holds no text of the user's."""
    c, r = parts.candidate_length, parts.reference_length
    penalty = "1" if c >= r else rf"e^{{1-{r}/{c}}}" if c else "0"
    terms = [
        rf"\frac{{{order.matches}}}{{{order.total}}}"
        if order.smoothed == order.precision and order.total
        else rf"\underset{{\text{{smoothed}}}}{{{p:.4f}}}"
        if order.smoothed
        else "0"
        for order, p in zip(parts.orders, parts.factors.values(), strict=False)
    ]
    product = r" \cdot ".join(terms)
    return (
        rf"\mathrm{{BLEU}} = 100 \cdot \underbrace{{{penalty}}}_{{\text{{brevity}}}} \cdot "
        rf"\left({product}\right)^{{1/{len(terms)}}} = {parts.score:.2f}"
    )


def steps_chart(candidates: Sequence[BleuExplanation], upto: int) -> go.Figure:
    """Each candidate's score through the first steps that build BLEU up."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(f"{number + 1}. {' '.join(own.candidate)}", 34),
            "x": list(range(upto + 1)),
            "y": list(own.steps.values())[: upto + 1],
            "line": {"color": colour(number), "width": 2.5},
            "marker": {"symbol": SYMBOLS[number % len(SYMBOLS)], "size": 11},
            "cliponaxis": False,
        }
        for number, own in enumerate(candidates)
    ]
    return chart(
        traces,
        340,
        named_ticks(list(STEPS), range=[-0.3, len(STEPS) - 0.7]),
        {"range": [0, 104], "hoverformat": ".2f"},
    )
