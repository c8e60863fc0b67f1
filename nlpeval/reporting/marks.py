"""Users' text as HTML. All of it passes through `escape`, and comes out as `Markup`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from pathlib import Path

import regex
from rapidfuzz.distance import LCSseq

from nlpeval.metrics.bleu_explained import BleuExplanation, Ngram, Status
from nlpeval.reporting.style import GREY, colour
from nlpeval.text.tokens import WORD

STYLES = (Path(__file__).parent / "marks.css").read_text("utf-8")
_PIECE = regex.compile(rf"{WORD.pattern}|\S", regex.V1)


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


def lead(text: str) -> Markup:
    return Markup(f'<p class="nl-lead">{escape(text)}</p>')


def note(text: str) -> Markup:
    return Markup(f'<p class="nl-note">{escape(text)}</p>')


def sentence(text: str) -> Markup:
    return Markup(f'<p class="nl-sentence">{escape(text)}</p>')


def warning(text: str) -> Markup:
    return Markup(f'<p class="nl-warning" role="alert">{escape(text)}</p>')


def tiles(items: Iterable[Tile]) -> Markup:
    inner = "".join(
        '<div class="nl-tile" '
        f'style="--shade:{GREY if tile.shade is None else colour(tile.shade)}">'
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


def _chips(grams: Sequence[Ngram], several_references: bool) -> Markup:
    def chip(gram: Ngram) -> str:
        hint = f"max {gram.cap}" if gram.status is Status.CLIPPED else ""
        if gram.references and several_references:
            hint = "ref " + ", ".join(str(number + 1) for number in gram.references)
        text = escape(" ".join(gram.tokens)) + (hint and f"<sup>{hint}</sup>")
        return f'<span class="nl-chip nl-{gram.status}" title="{gram.status}">{text}</span>'

    return Markup("".join(map(chip, grams)) or "(too short for this order)")


def marked_ngrams(own: BleuExplanation, order: int) -> Markup:
    several = len(own.references) > 1
    references = [
        (
            f"Reference {number + 1}" if several else "Reference",
            _chips(own.reference_ngrams(order, number), False),
        )
        for number in range(len(own.references))
    ]
    key = _chips([Ngram((str(status),), status, cap=1) for status in Status], False)
    return rows(
        [
            ("Candidate", _chips(own.ngrams(order), several)),
            *references,
            ("Key", Markup(key.replace("<sup>max 1</sup>", ""))),
        ]
    )


def highlighted(text: str, spans: Mapping[str, Iterable[tuple[int, int]]]) -> Markup:
    """The text with each kind of span in its own style. Spans may overlap."""
    marked = [(kind, start, end) for kind, own in spans.items() for start, end in own]
    cuts = sorted({0, len(text), *(cut for _, start, end in marked for cut in (start, end))})
    parts = []
    for low, high in pairwise(cuts):
        kinds = " ".join(
            {f"nl-{kind}": 0 for kind, start, end in marked if start <= low and high <= end}
        )
        parts.append(
            f'<span class="{kinds}">{escape(text[low:high])}</span>'
            if kinds
            else escape(text[low:high])
        )
    return Markup("".join(parts))


def differences(text: str, other: str) -> Markup:
    """The text, with the words that the other lacks in that place marked."""
    own = list(_PIECE.finditer(text))
    edits = LCSseq.opcodes([word[0] for word in own], _PIECE.findall(other))
    spans = [
        (own[e.src_start].start(), own[e.src_end - 1].end()) for e in edits if e.tag == "delete"
    ]
    return highlighted(text, {"changed": spans})


def passage(context: str, gold: Sequence[str], gold_start: int, answer: str) -> Markup:
    """The gold answers and the prediction in their passage, each where it is nearest the first."""

    def place(text: str) -> list[tuple[int, int]]:
        # Predictions are often tokenised or lower-cased, so spaces and case are left free.
        pattern = r"\s*".join(map(regex.escape, "".join(text.split())))
        found = (
            [match.span() for match in regex.finditer(pattern, context, regex.IGNORECASE)]
            if pattern
            else []
        )
        return sorted(found, key=lambda at: abs(at[0] - gold_start))[:1]

    return highlighted(
        context, {"gold": [at for text in gold for at in place(text)], "predicted": place(answer)}
    )


def styled(kind: str, text: str) -> Markup:
    return highlighted(text, {kind: [(0, len(text))]})


def heading(title: str, aside: str = "") -> Markup:
    return Markup(
        f'<p class="nl-heading"><b>{escape(title)}</b> <small>{escape(aside)}</small></p>'
    )


def with_note(text: str, aside: str) -> Markup:
    return Markup(safe(text) + (aside and note(aside)))


def tag(name: str, shade: int | None) -> Markup:
    own = GREY if shade is None else colour(shade)
    return Markup(f'<span class="nl-tag" style="--shade:{own}">{escape(name)}</span>')


def bleu_readout(own: BleuExplanation, shade: int) -> Markup:
    """A score with its counts, small enough to stand beside its text box."""
    counts = " · ".join(f"{order.matches}/{order.total}" for order in own.orders)
    return Markup(
        f'<div class="nl-readout" style="--shade:{colour(shade)};--score:{own.score:.0f}%">'
        f"<b>{own.score:.2f}</b><small>{counts} · BP {own.brevity_penalty:.2f}</small></div>"
    )


def ranking(results: Sequence[tuple[str, int | None]]) -> Markup:
    """Each result's text, and its grade unless it is unjudged."""

    def result(text: str, grade: int | None) -> str:
        kind = "unjudged" if grade is None else "matched" if grade > 0 else "zero"
        badge = "unjudged" if grade is None else f"grade {grade}"
        return f'<li><span class="nl-chip nl-{kind}">{badge}</span>{escape(text)}</li>'

    items = "".join(result(text, grade) for text, grade in results)
    return Markup(f'<ol class="nl-ranking">{items}</ol>')
