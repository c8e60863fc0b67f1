"""The `meaning` metric's alignment, drawn."""

from itertools import accumulate
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from nlpeval.metrics.meaning import CREDIT, Alignment
from nlpeval.reporting.style import BLUE, ORANGE, RED, chart, label, named_ticks, translucent
from nlpeval.text.relations import Relation


def alignment_chart(found: Alignment) -> go.Figure:
    """The reference above, the candidate below, and a line for each link."""
    sides = (found.candidate, found.reference)
    places = [
        [
            end - (len(w) + 2) / 2
            for w, end in zip(side, accumulate(len(w) + 2 for w in side), strict=True)
        ]
        for side in sides
    ]
    linked = [{link.candidate for link in found.links}, {link.reference for link in found.links}]
    traces: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    for link in found.links:
        x = [places[0][link.candidate], places[1][link.reference]]
        same = link.relation is Relation.SAME
        shade = BLUE if same else RED if link.relation is Relation.ANTONYM else ORANGE
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": x,
                "y": [0.14, 0.86],
                "hoverinfo": "skip",
                "line": {"color": shade, "width": 2, "dash": "solid" if same else "dash"},
            }
        )
        if not same:
            notes.append(
                {
                    "x": sum(x) / 2,
                    "y": 0.38 + 0.24 * (len(notes) % 2),
                    "text": str(link.relation),
                    "showarrow": False,
                    "font": {"size": 12},
                    "bgcolor": translucent(shade, 0.4),
                }
            )
    for row, side in enumerate(sides):
        texts = [label(w) if i in linked[row] else f"<s>{label(w)}</s>" for i, w in enumerate(side)]
        size = min(16, max(7, 1700 // max(len(" ".join(own)) + len(own) + 1 for own in sides)))
        traces.append(
            {
                "type": "scatter",
                "mode": "text",
                "x": places[row],
                "y": [row] * len(side),
                "text": texts,
                "textfont": {"size": size},
                "hoverinfo": "skip",
                "cliponaxis": False,
            }
        )
    y = named_ticks(["candidate", "reference"], range=[-0.2, 1.2])
    return chart(traces, 220, {"visible": False}, y, showlegend=False, annotations=notes)


def links_table(found: Alignment) -> pd.DataFrame:
    """Every link that is not between equal words, and every word without a link."""
    rows = [
        (
            found.candidate[k.candidate],
            found.reference[k.reference],
            str(k.relation),
            CREDIT[k.relation],
        )
        for k in found.links
        if k.relation is not Relation.SAME
    ]
    own, theirs = {k.candidate for k in found.links}, {k.reference for k in found.links}
    rows += [
        (word, "", "not in the reference", 0)
        for i, word in enumerate(found.candidate)
        if i not in own
    ]
    rows += [("", word, "missing", 0) for i, word in enumerate(found.reference) if i not in theirs]
    return pd.DataFrame(rows, columns=["candidate", "reference", "reason", "credit"])
