"""Cards, each of which shows one example in full."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from nlpeval.core.evaluation import System
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.charts.style import colour

_MAX_SHOWN_REFERENCES = 3


@dataclass(frozen=True)
class Line:
    """One line of a card.

    Attributes:
        label: What the text is, such as "reference". Without one, the line is shown as a quotation.
        text: Plain text or `Markup`.
        aside: A verdict or a score, shown after the text.
        shade: For a system's output, the index of that system's colour.
    """

    label: str
    text: str
    aside: str = ""
    shade: int | None = None


@dataclass(frozen=True, kw_only=True)
class Card:
    """The texts and outputs of one example.

    Attributes:
        title: A heading, such as the question.
        lines: The lines that are always visible.
        folded: Long texts, which stay collapsed until they are clicked.
        work_out: Explains a system's score on the selected metric. It is called only on request.
        explains_whole: Whether that explanation is of the score over all examples, as a confusion
            matrix is, and not of this example's score.
    """

    title: str = ""
    lines: Sequence[Line]
    folded: Sequence[Line] = ()
    work_out: Callable[[System], Explanation | None] | None = field(default=None, compare=False)
    explains_whole: bool = False


@dataclass(frozen=True)
class Output:
    """An output on a card: its label, its colour's index and a function that explains its score."""

    label: str
    shade: int
    explain: Callable[[], Explanation]


def reference_lines(references: Sequence[str]) -> tuple[list[Line], list[Line]]:
    """Return the visible lines and the collapsed lines for an example's references.

    If there are many, only the first is visible, so that the outputs stay on screen.
    """
    if len(references) == 1:
        return [Line("reference", references[0])], []
    shown = references if len(references) <= _MAX_SHOWN_REFERENCES else references[:1]
    lines = [Line(f"reference {number}", text) for number, text in enumerate(shown, 1)]
    others = references[len(shown) :]
    return lines, [Line(f"{len(others)} more references", "\n\n".join(others))] if others else []


def card_html(card: Card, example_id: str = "") -> Markup:
    """Return a card as HTML, with the example's id in its corner."""
    parts = []
    if example_id and example_id != card.title:
        parts.append(Markup('<small class="nl-id" title="{0}">id {0}</small>').format(example_id))
    if card.title:
        parts.append(Markup('<p class="nl-title" dir="auto">{}</p>').format(card.title))
    parts += [*map(line_html, card.lines), *map(folded_html, card.folded)]
    return Markup('<article class="nl-example">{}</article>').format(Markup().join(parts))


def folded_html(line: Line) -> Markup:
    """Return a line that shows only its label until it is clicked."""
    fold = Markup('<details><summary>{0.label}</summary><div dir="auto">{0.text}</div></details>')
    return fold.format(line)


def line_html(line: Line) -> Markup:
    """Return one line. Only its text, not its label, decides whether it runs right to left."""
    if not line.label:
        return Markup('<div class="nl-quote" dir="auto">{}</div>').format(line.text)
    aside = line.aside and Markup(' <bdi class="nl-aside">{}</bdi>').format(line.aside)
    style = "" if line.shade is None else Markup(' style="--shade:{}"').format(colour(line.shade))
    return Markup(
        '<div class="nl-line" dir="auto"{}><bdi class="nl-label">{}</bdi> <span>{}</span>{}</div>'
    ).format(style, line.label, line.text, aside)
