"""Colours, labels and layout that all charts share. They suit both the light and the dark theme."""

import html
from collections.abc import Iterable, Mapping, Sequence

import plotly.graph_objects as go
from rich.cells import cell_len

from nlpeval.core.score import Score
from nlpeval.reporting.fitting import wrap_lines
from nlpeval.utils.wording import shortened_name, without_middle

Properties = Mapping[str, object]  # Plotly's properties of a trace, an axis or a layout.

# Okabe and Ito's colours, then Tol's: colour-blind readers can tell them apart.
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
NARROWEST, TALLEST = 490, 470  # The space for a chart beside the examples, in pixels.
MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross", "triangle-down")


def colour(number: int) -> str:
    """Return the palette's colour at this index. The palette repeats when it runs out."""
    return PALETTE[number % len(PALETTE)]


def translucent(shade: str, opacity: float) -> str:
    """Return a `#RRGGBB` colour with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(shade[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: object, limit: int = 48) -> str:
    """Shorten text to `limit` characters, and escape it so that Plotly shows it literally."""
    return _literal(shortened_name(str(text), limit))


def wrapped(name: str, width: int, lines: int = 2) -> str:
    """Wrap a name into at most `lines` lines of `width` characters, and escape it for Plotly."""
    if cell_len(name) <= width + 1:  # Do not leave one last letter on a line of its own.
        return _literal(name)
    return "<br>".join(map(_literal, wrap_lines(name, width, lines)))


def _literal(text: str) -> str:
    """Escape what Plotly would read as HTML, TeX or a template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def chart(
    traces: Sequence[Properties],
    height: int = 320,
    x: Properties | None = None,
    y: Properties | None = None,
    **layout: object,
) -> go.Figure:
    """Return a figure in the shared style. `x` and `y` are properties of its axes."""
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


def points(x: Iterable[float | None], y: Iterable[float | None], mode: str) -> dict[str, object]:
    """Return a scatter trace whose points can be clicked. Each one's `customdata` is its index."""
    x, y = list(x), list(y)
    indices = [[index] for index in range(len(x))]
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "customdata": indices}


def whiskers(scores: Sequence[Score], shade: str) -> Properties:
    """Return error bars that show the scores' confidence intervals."""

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


def titled_axis(text: str, **axis: object) -> Properties:
    """Return the properties of an axis with this title."""
    return {"title": {"text": label(without_middle(text, 55), 55)}, **axis}


def named_ticks(names: Sequence[str], **axis: object) -> Properties:
    """Return an axis that has these labels at 0, 1, 2 and so on.

    Plotly's own category axis would merge two equal labels.
    """
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "showgrid": False,
        "zeroline": False,
        **axis,
    }
