"""An example as a card that can be read whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape

from nlpeval.core.evaluation import System
from nlpeval.core.explanation import Explanation
from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.html.marks import Markup, safe

_REFERENCES_UP_TO = 3


@dataclass(frozen=True)
class Line:
    label: str
    text: str  # Or `Markup`.
    aside: str = ""  # A verdict or a score.
    shade: int | None = None  # The place of the system whose output it is.


@dataclass(frozen=True, kw_only=True)
class Card:
    title: str = ""
    lines: Sequence[Line]  # One without a label is a quotation, or a table.
    folded: Sequence[Line] = ()  # Long texts, each opened by a click.
    # A system's score on the metric in focus, worked out only when it is asked for.
    work_out: Callable[[System], Explanation | None] | None = field(default=None, compare=False)
    explains_whole: bool = False  # That score is of all rows, as a confusion matrix's is.


@dataclass(frozen=True)
class Output:
    """One of a card's outputs, whose score is worked out only when that is asked for."""

    label: str
    shade: int
    explain: Callable[[], Explanation]


def reference_lines(references: Sequence[str]) -> tuple[list[Line], list[Line]]:
    """Those to show and those to fold away, since many would push the outputs out of sight."""
    if len(references) == 1:
        return [Line("reference", references[0])], []
    shown = references if len(references) <= _REFERENCES_UP_TO else references[:1]
    lines = [Line(f"reference {number}", text) for number, text in enumerate(shown, 1)]
    others = references[len(shown) :]
    return lines, [Line(f"{len(others)} more references", "\n\n".join(others))] if others else []


def card_html(card: Card, name: str = "") -> Markup:
    """`name` is the example's id."""
    head = f'<p class="nl-title" dir="auto">{safe(card.title)}</p>' if card.title else ""
    corner = ""
    if name and name != card.title:
        corner = f'<small class="nl-id" title="{escape(name)}">id {escape(name)}</small>'
    lines = "".join(map(_line, card.lines))
    folded = "".join(
        f"<details><summary>{escape(line.label)}</summary>"
        f'<div dir="auto">{safe(line.text)}</div></details>'
        for line in card.folded
    )
    return Markup(f'<article class="nl-example">{corner}{head}{lines}{folded}</article>')


def _line(line: Line) -> str:
    """The text alone sets the line's direction, since `dir="auto"` passes over `bdi`."""
    if not line.label:
        return f'<div class="nl-quote" dir="auto">{safe(line.text)}</div>'
    aside = f' <bdi class="nl-aside">{escape(line.aside)}</bdi>' if line.aside else ""
    style = "" if line.shade is None else f' style="--shade:{colour(line.shade)}"'
    return (
        f'<div class="nl-line" dir="auto"{style}><bdi class="nl-label">{escape(line.label)}</bdi> '
        f"<span>{safe(line.text)}</span>{aside}</div>"
    )
