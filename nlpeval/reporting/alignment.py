"""The `meaning` metric's alignment, drawn."""

from collections.abc import Collection, Sequence
from itertools import accumulate

import pandas as pd
import plotly.graph_objects as go

from nlpeval.metrics.meaning import CREDIT, Alignment
from nlpeval.reporting.style import BLUE, ORANGE, RED, chart, label, named_ticks, translucent
from nlpeval.text.relations import Relation

_SHADES = {Relation.SAME: BLUE, Relation.ANTONYM: RED}  # Any other link is orange.
_GAP = 2  # Between words, in characters.


def alignment_chart(alignment: Alignment) -> go.Figure:
    """The reference above, the candidate below, and a line for each link."""
    candidate, reference = alignment.candidate, alignment.reference
    below, above = _centres(candidate), _centres(reference)
    traces = []
    notes: list[dict[str, object]] = []
    for link in alignment.links:
        ends = [below[link.candidate], above[link.reference]]
        traces.append(_line(ends, link.relation))
        if link.relation is not Relation.SAME:
            notes.append(_note(sum(ends) / 2, link.relation, is_raised=len(notes) % 2 == 1))
    width = max(len(" ".join(words)) + len(words) + 1 for words in (candidate, reference))
    size = min(16, max(7, 1700 // width))
    traces += [
        _words(candidate, {link.candidate for link in alignment.links}, height=0, size=size),
        _words(reference, {link.reference for link in alignment.links}, height=1, size=size),
    ]
    return chart(
        traces,
        height=220,
        x={"visible": False},
        y=named_ticks(["candidate", "reference"], range=[-0.2, 1.2]),
        showlegend=False,
        annotations=notes,
    )


def _centres(words: Sequence[str]) -> list[float]:
    widths = [len(word) + _GAP for word in words]
    return [end - width / 2 for width, end in zip(widths, accumulate(widths), strict=True)]


def _line(ends: Sequence[float], relation: Relation) -> dict[str, object]:
    dash = "solid" if relation is Relation.SAME else "dash"
    return {
        "type": "scatter",
        "mode": "lines",
        "x": ends,
        "y": [0.14, 0.86],
        "hoverinfo": "skip",
        "line": {"color": _SHADES.get(relation, ORANGE), "width": 2, "dash": dash},
    }


def _note(x: float, relation: Relation, *, is_raised: bool) -> dict[str, object]:
    """Every other note is raised, so that neighbours do not overlap."""
    return {
        "x": x,
        "y": 0.62 if is_raised else 0.38,
        "text": str(relation),
        "showarrow": False,
        "font": {"size": 12},
        "bgcolor": translucent(_SHADES.get(relation, ORANGE), 0.4),
    }


def _words(
    words: Sequence[str], linked: Collection[int], *, height: int, size: int
) -> dict[str, object]:
    """A word without a link is struck out."""
    texts = [
        label(word) if place in linked else f"<s>{label(word)}</s>"
        for place, word in enumerate(words)
    ]
    return {
        "type": "scatter",
        "mode": "text",
        "x": _centres(words),
        "y": [height] * len(words),
        "text": texts,
        "textfont": {"size": size},
        "hoverinfo": "skip",
        "cliponaxis": False,
    }


def links_table(alignment: Alignment) -> pd.DataFrame:
    """Every link that is not between equal words, and every word without a link."""
    candidate, reference, links = alignment.candidate, alignment.reference, alignment.links
    rows = [
        (
            candidate[link.candidate],
            reference[link.reference],
            str(link.relation),
            CREDIT[link.relation],
        )
        for link in links
        if link.relation is not Relation.SAME
    ]
    added = _unlinked(candidate, {link.candidate for link in links})
    missing = _unlinked(reference, {link.reference for link in links})
    rows += [(word, "", "not in the reference", 0) for word in added]
    rows += [("", word, "missing", 0) for word in missing]
    return pd.DataFrame(rows, columns=["candidate", "reference", "reason", "credit"])


def _unlinked(words: Sequence[str], linked: Collection[int]) -> list[str]:
    return [word for place, word in enumerate(words) if place not in linked]
