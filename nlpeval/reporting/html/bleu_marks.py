"""BLEU as HTML: a sentence's n-grams marked, and a score's parts."""

from collections.abc import Sequence
from html import escape

from nlpeval.core.explanation import Token
from nlpeval.metrics.bleu.explanation import BleuBreakdown, BleuExplanation
from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.html.explanation import chips, steps_html
from nlpeval.reporting.html.marks import Markup, Tile, rows, tiles

_MANY_WORDS = 30  # More would not fit a projector in large type.


def marked_ngrams(
    bleu: BleuExplanation,
    order: int,
    *,
    name: str = "Candidate",
    reference_numbers: Sequence[int] = (),
) -> Markup:
    """`reference_numbers` are those that the user knows the references by, if some were blank."""
    marking = bleu.marking(order, reference_numbers)
    candidate, *references = (
        (text.label, chips(text.tokens, marking.key)) for text in marking.texts
    )
    key = chips([Token(meaning, mark) for mark, meaning in marking.key.items()], marking.key)
    return rows([(name, candidate[1]), *references, ("Key", key)])


def formula(bleu: BleuBreakdown) -> Markup:
    """Draw BLEU's formula with this score's numbers."""
    return steps_html(bleu.calculation.steps, digits=2)


def _marked_words(bleu: BleuExplanation) -> Markup:
    marking = bleu.marking(1, name_references=False)
    return chips(marking.texts[0].tokens, marking.key) if bleu.candidate else Markup()


def counts(bleu: BleuBreakdown) -> str:
    matched = " · ".join(f"{order.matches}/{order.total}" for order in bleu.orders)
    return f"{matched} · BP {bleu.brevity_penalty:.2f}"


def bar(score: float, shade: int, aside: str = "") -> Markup:
    """A score from 0 to 100, over a bar of that length."""
    return Markup(
        f'<div class="nl-readout" style="--shade:{colour(shade)};--score:{score:.0f}%">'
        f"<b>{score:.2f}</b><small>{escape(aside)}</small></div>"
    )


def readout(bleu: BleuExplanation, shade: int, *, with_words: bool) -> Markup:
    """For beside a text box. The counts and the words are for a phone, which shows nothing else."""
    words = f'<div class="nl-words" dir="auto">{_marked_words(bleu)}</div>' if with_words else ""
    return bar(bleu.score, shade, counts(bleu)) + Markup(words)


def parts(bleu: BleuBreakdown) -> Markup:
    """The precision of each order, and the brevity penalty."""
    precisions = (
        Tile(
            f"{order.n}-grams",
            "none" if order.precision is None else f"{order.precision:.1f}%",
            f"{order.matches:,} / {order.total:,}",
        )
        for order in bleu.orders
    )
    lengths = f"{bleu.candidate_length:,} / {bleu.reference_length:,} tokens"
    penalty = Tile("Brevity penalty", f"{bleu.brevity_penalty:.4f}", lengths)
    return Markup(f'<div class="nl-parts">{tiles([*precisions, penalty])}</div>')


def ranking(candidates: Sequence[str], scores: Sequence[float]) -> Markup:
    """The candidates, best first."""
    values = [round(score, 9) for score in scores]
    lines = (
        f"<b>{1 + sum(other > values[place] for other in values)}</b>"
        f'<span dir="auto">{escape(candidates[place])}</span>{bar(values[place], place)}'
        for place in sorted(range(len(values)), key=lambda place: -values[place])
    )
    return Markup(f'<div class="nl-standings">{"".join(lines)}</div>')


def judged(references: Sequence[str], scores: Sequence[BleuExplanation], acceptable: int) -> Markup:
    """A case's sentences, each with its BLEU. The first `acceptable` of them are so."""
    lines = [
        f'<small>Reference</small><span dir="auto">{escape(text)}</span><span></span>'
        for text in references
    ]
    for place, bleu in enumerate(scores):
        side, shade = ("Acceptable", 0) if place < acceptable else ("Wrong", 1)
        words = f'<span dir="auto">{_marked_words(bleu)}</span>'
        lines.append(f"<small>{side}</small>{words}{bar(bleu.score, shade, counts(bleu))}")
    size = " nl-dense" if sum(bleu.candidate_length for bleu in scores) > _MANY_WORDS else ""
    return Markup(f'<div class="nl-standings nl-judged{size}">{"".join(lines)}</div>')
