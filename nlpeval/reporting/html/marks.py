"""Users' text as HTML. All of it passes through `escape`, and comes out as `Markup`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from pathlib import Path

import regex
from rapidfuzz.distance import LCSseq

from nlpeval.reporting.charts.style import GREY, colour
from nlpeval.text.tokens import WORD

STYLES = "".join(
    Path(__file__).with_name(name).read_text("utf-8") for name in ("marks.css", "explanation.css")
)
_PIECE = regex.compile(rf"{WORD.pattern}|\S", regex.V1)
_AFTER_RIGHT_TO_LEFT = regex.compile(
    r"(?<=[\p{Bidi_Class=R}\p{Bidi_Class=AL}][\p{M}\d )]{0,9})(?=[”:,]| [=≠<>≤≥] | \(\d)"
)
Span = tuple[int, int]  # A start and an end in a text.


class Markup(str):
    """HTML that is already safe."""

    __slots__ = ()


@dataclass(frozen=True)
class Tile:
    """A large figure with its name."""

    title: str
    figure: str
    note: str = ""
    shade: int | None = None


def safe(text: str) -> str:
    return text if isinstance(text, Markup) else escape(text)


def left_to_right(text: str) -> str:
    """A sentence of ours, in which a quoted Arabic or Hebrew word must not take the next figure."""
    return str(_AFTER_RIGHT_TO_LEFT.sub("\N{LEFT-TO-RIGHT MARK}", text))


def _prose(text: str) -> str:
    return escape(left_to_right(text))


def lead(text: str) -> Markup:
    return Markup(f'<p class="nl-lead">{_prose(text)}</p>')


def note(text: str) -> Markup:
    return Markup(f'<p class="nl-note">{_prose(text)}</p>')


def sentence(text: str) -> Markup:
    return Markup(f'<p class="nl-sentence">{_prose(text)}</p>')


def warning(text: str) -> Markup:
    return Markup(f'<p class="nl-warning" role="alert">{_prose(text)}</p>')


def tiles(items: Iterable[Tile]) -> Markup:
    inner = "".join(
        '<div class="nl-tile" '
        f'style="--shade:{_shade(tile.shade)}">'
        f'<span dir="auto">{escape(tile.title)}</span><b>{escape(tile.figure)}</b>'
        f"<small>{escape(tile.note)}&nbsp;</small></div>"
        for tile in items
    )
    return Markup(f'<div class="nl-tiles">{inner}</div>')


def rows(items: Iterable[tuple[str, str]]) -> Markup:
    inner = "".join(
        f'<dt>{escape(name)}</dt><dd dir="auto">{safe(text)}</dd>' for name, text in items
    )
    return Markup(f'<dl class="nl-rows">{inner}</dl>')


def highlighted(text: str, spans_by_kind: Mapping[str, Iterable[Span]]) -> Markup:
    """The text with each kind of span in its own style. Spans may overlap."""
    marked = [(kind, *span) for kind, spans in spans_by_kind.items() for span in spans]
    cuts = sorted({0, len(text), *(cut for _, start, end in marked for cut in (start, end))})
    parts = []
    for low, high in pairwise(cuts):
        covering = (f"nl-{kind}" for kind, start, end in marked if start <= low and high <= end)
        classes, part = " ".join(dict.fromkeys(covering)), escape(text[low:high])
        parts.append(f'<span class="{classes}">{part}</span>' if classes else part)
    return Markup("".join(parts))


def differences(text: str, other: str) -> Markup:
    """The text, with the words that the other lacks in that place marked."""
    words = list(_PIECE.finditer(text))
    edits = LCSseq.opcodes([word[0] for word in words], _PIECE.findall(other))
    deleted = (words[edit.src_start : edit.src_end] for edit in edits if edit.tag == "delete")
    return highlighted(text, {"changed": [(run[0].start(), run[-1].end()) for run in deleted]})


def styled(kind: str, text: str) -> Markup:
    return highlighted(text, {kind: [(0, len(text))]})


def chips(items: Iterable[tuple[str, str]]) -> Markup:
    """Short texts side by side, each after its kind of mark."""
    return Markup(
        " ".join(f'<span class="nl-chip nl-{kind}">{escape(text)}</span>' for kind, text in items)
    )


def grid(header: Sequence[str], body: Iterable[Sequence[str]]) -> Markup:
    """A small table within a card."""

    def row(element: str, cells: Sequence[str]) -> str:
        inner = "".join(f'<{element} dir="auto">{safe(cell)}</{element}>' for cell in cells)
        return f"<tr>{inner}</tr>"

    inner = row("th", header) + "".join(row("td", cells) for cells in body)
    return Markup(f'<table class="nl-grid">{inner}</table>')


def heading(title: str, aside: str = "") -> Markup:
    return Markup(
        f'<p class="nl-heading"><b>{escape(title)}</b> <small>{escape(aside)}</small></p>'
    )


def with_note(text: str, aside: str) -> Markup:
    return Markup(safe(text) + note(aside))


def tag(name: str, shade: int | None) -> Markup:
    return Markup(f'<span class="nl-tag" style="--shade:{_shade(shade)}">{escape(name)}</span>')


def _shade(place: int | None) -> str:
    return GREY if place is None else colour(place)
