"""Small pieces of HTML: sentences, highlighted text, chips and tables.

Each function returns `Markup`. Its arguments are escaped, unless they are `Markup` already.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pandas as pd
import regex
from markupsafe import Markup as Markup
from markupsafe import escape
from rapidfuzz.distance import LCSseq

from nlpeval.reporting.charts.style import GREY, colour
from nlpeval.reporting.result_table import header_texts, row_texts
from nlpeval.text.tokens import WORD, Span

STYLES = "".join(
    Path(__file__).with_name(name).read_text("utf-8") for name in ("marks.css", "explanation.css")
)
_TOKEN = regex.compile(rf"{WORD.pattern}|\S", regex.V1)
_AFTER_RIGHT_TO_LEFT = regex.compile(
    r"(?<=[\p{Bidi_Class=R}\p{Bidi_Class=AL}][\p{M}\d )]{0,9})(?=[”:,]| [=≠<>≤≥] | \(\d)"
)
_BEFORE_P_VALUE = regex.compile(r"(?<=, )(?=p (=|&lt;) )")


@dataclass(frozen=True)
class Tile:
    """A large number in a box, with a title, a note and the index of its colour."""

    title: str
    figure: str
    note: str = ""
    shade: int | None = None


def left_to_right(text: str) -> str:
    """Keep an English sentence in reading order when it quotes Arabic or Hebrew words.

    This adds an invisible direction mark. Without it, a browser would show a number that follows
    the quoted words on their left.
    """
    return str(_AFTER_RIGHT_TO_LEFT.sub("\N{LEFT-TO-RIGHT MARK}", text))


def lead(text: str) -> Markup:
    """Return a paragraph in the style of a page's headline."""
    return Markup('<p class="nl-lead">{}</p>').format(left_to_right(text))


def note(text: str) -> Markup:
    """Return a paragraph in small, grey type."""
    return Markup('<p class="nl-note">{}</p>').format(left_to_right(text))


def sentence(text: str) -> Markup:
    """Return an ordinary paragraph."""
    return Markup('<p class="nl-sentence">{}</p>').format(left_to_right(text))


def warning(text: str) -> Markup:
    """Return a paragraph in an orange warning box."""
    return Markup('<p class="nl-warning" role="alert">{}</p>').format(left_to_right(text))


def heading(title: str, aside: str = "") -> Markup:
    """Return a bold heading, followed by `aside` in small type."""
    return Markup('<p class="nl-heading"><b>{}</b> <small>{}</small></p>').format(title, aside)


def with_note(text: str, aside: str) -> Markup:
    """Return the text with a note below it."""
    return escape(text) + note(aside)


def tag(name: str, shade: int | None) -> Markup:
    """Return a name beside a stripe in the colour with index `shade`, or in grey."""
    return Markup('<span class="nl-tag" style="--shade:{}">{}</span>').format(_colour(shade), name)


def tiles(items: Iterable[Tile]) -> Markup:
    """Return a row of boxes that each show one large number."""
    box = Markup(
        '<div class="nl-tile" style="--shade:{1}"><span dir="auto">{0.title}</span>'
        "<b>{0.figure}</b><small>{0.note}&nbsp;</small></div>"
    )
    boxes = Markup().join(box.format(tile, _colour(tile.shade)) for tile in items)
    return Markup('<div class="nl-tiles">{}</div>').format(boxes)


def _colour(shade: int | None) -> str:
    return GREY if shade is None else colour(shade)


def rows(items: Iterable[tuple[str, str]]) -> Markup:
    """Return (label, text) pairs as a list in two columns."""
    row = Markup('<dt>{}</dt><dd dir="auto">{}</dd>')
    inner = Markup().join(row.format(label, text) for label, text in items)
    return Markup('<dl class="nl-rows">{}</dl>').format(inner)


def chips(items: Iterable[tuple[str, str]]) -> Markup:
    """Return (style, text) pairs as small boxes side by side. `marks.css` has the styles."""
    chip = Markup('<span class="nl-chip nl-{}">{}</span>')
    return Markup(" ").join(chip.format(style, text) for style, text in items)


def highlighted(text: str, spans_by_style: Mapping[str, Iterable[Span]]) -> Markup:
    """Return the text with each span shown in its style. Spans may overlap."""
    marked = [(style, *span) for style, spans in spans_by_style.items() for span in spans]
    cuts = sorted({0, len(text), *(cut for _, start, end in marked for cut in (start, end))})
    span, parts = Markup('<span class="{}">{}</span>'), []
    for low, high in pairwise(cuts):
        covering = (f"nl-{style}" for style, start, end in marked if start <= low and high <= end)
        classes, part = " ".join(dict.fromkeys(covering)), text[low:high]
        parts.append(span.format(classes, part) if classes else part)
    return Markup().join(parts)


def styled(style: str, text: str) -> Markup:
    """Return the whole text in one of the styles of `marks.css`."""
    return highlighted(text, {style: [(0, len(text))]})


def differences(text: str, other: str) -> Markup:
    """Return `text`, highlighting the words that a word-by-word diff does not find in `other`."""
    words = list(_TOKEN.finditer(text))
    edits = LCSseq.opcodes([word[0] for word in words], _TOKEN.findall(other))
    deleted = (words[edit.src_start : edit.src_end] for edit in edits if edit.tag == "delete")
    return highlighted(text, {"changed": [(run[0].start(), run[-1].end()) for run in deleted]})


def grid(header: Sequence[str], body: Iterable[Sequence[str]]) -> Markup:
    """Return a compact table that fits inside a card."""
    return Markup('<table class="nl-grid">{}</table>').format(_table_rows(header, body))


def html_table(table: pd.DataFrame) -> Markup:
    """Return a DataFrame as an HTML table, with its numbers rounded."""
    inner = without_tex(_table_rows(header_texts(table), row_texts(table)))
    # In a narrow column, a p-value wraps below its score instead of scrolling out of sight.
    inner = Markup(_BEFORE_P_VALUE.sub("<wbr>", inner))
    return Markup('<div class="nl-table"><table>{}</table></div>').format(inner)


def _table_rows(header: Iterable[str], body: Iterable[Iterable[str]]) -> Markup:
    head = Markup('</th><th dir="auto">').join(header)
    row, between = Markup('<tr><td dir="auto">{}</td></tr>'), Markup('</td><td dir="auto">')
    inner = Markup().join(row.format(between.join(cells)) for cells in body)
    return Markup('<thead><tr><th dir="auto">{}</th></tr></thead><tbody>{}</tbody>').format(
        head, inner
    )


def without_tex(html: Markup) -> Markup:
    """Put each dollar sign in its own element, so that a notebook does not read it as TeX."""
    return html.replace("$", Markup("<span>$</span>"))
