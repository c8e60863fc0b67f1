"""One look for every chart, in light and dark."""

import html
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
from rich.cells import cell_len

from nlpeval.core.score import Score
from nlpeval.reporting.fitting import in_lines
from nlpeval.utils.wording import shortened_name, without_middle

Properties = Mapping[str, object]  # Of a trace, an axis or a layout, as Plotly takes them.

# Okabe and Ito's colours, then Tol's: both sets stay apart for colour-blind readers.
PALETTE = (
    "#2F83C5",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#8E7CC3",
    "#999933",
    "#AA4499",
    "#44AA99",
)
BLUE, ORANGE = PALETTE[:2]
RED, GREY, CLEAR = "#D55E00", "#8A8F98", "rgba(0,0,0,0)"
# Translucent, so that the page's own text colour stays readable on them in either theme.
SEQUENTIAL = [[0, "rgba(47,131,197,0.04)"], [1, "rgba(47,131,197,0.6)"]]
DIVERGING = [
    [0, "rgba(213,94,0,0.55)"],
    [0.5, "rgba(138,143,152,0.08)"],
    [1, "rgba(47,131,197,0.55)"],
]
NARROWEST, TALLEST = 490, 470  # Pixels: the room beside the examples, which charts try to fit.
MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross", "triangle-down")


def colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def translucent(shade: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(shade[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: object, limit: int = 48) -> str:
    """Text that Plotly shows as it is, with no tags, TeX or templates taken from it."""
    text = str(text)
    return _literal(shortened_name(text, limit))


def wrapped(name: str, width: int, lines: int = 2) -> str:
    """As `label`, for a name on an axis that has room for so many characters and lines."""
    if cell_len(name) <= width + 1:  # Better a little wide than a last letter on its own line.
        return _literal(name)
    return "<br>".join(map(_literal, in_lines(name, width, lines)))


def _literal(text: str) -> str:
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def chart(
    traces: Sequence[Properties],
    height: int = 320,
    x: Properties | None = None,
    y: Properties | None = None,
    **layout: object,
) -> go.Figure:
    shared = {
        "height": height,
        "margin": MARGIN,
        "font": {"size": 13},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": {"text": ""}},
        "showlegend": len(traces) > 1,
        "dragmode": False,
        "barcornerradius": 3,
        "xaxis": {"automargin": True, "tickfont": {"size": 12}, **(x or {})},
        "yaxis": {"automargin": True, "tickfont": {"size": 12}, **(y or {})},
    }
    return go.Figure(list(traces), shared | layout)


def whiskers(scores: Sequence[Score], shade: str) -> Properties:
    def distance(score: Score, end: float | None) -> float | None:
        return None if end is None else abs(end - (score.value or 0))

    return {
        "visible": any(score.low is not None for score in scores),
        "array": [distance(score, score.high) for score in scores],
        "arrayminus": [distance(score, score.low) for score in scores],
        "color": shade,
        "thickness": 1.6,
        "width": 4,
    }


def titled(text: str, **axis: object) -> Properties:
    return {"title": {"text": label(without_middle(text, 55), 55)}, **axis}


def named_ticks(names: Sequence[str], **axis: object) -> Properties:
    """An axis of places 0, 1, 2 with these labels: two equal labels must not merge."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "showgrid": False,
        "zeroline": False,
        **axis,
    }
