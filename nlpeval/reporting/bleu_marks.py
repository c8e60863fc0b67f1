"""One sentence's BLEU as HTML: its n-grams marked, and its score in brief."""

from collections.abc import Iterable
from html import escape

from nlpeval.metrics.bleu_explained import BleuExplanation, Ngram, Status
from nlpeval.reporting.marks import Markup, rows
from nlpeval.reporting.style import colour


def marked_ngrams(bleu: BleuExplanation, order: int) -> Markup:
    several = len(bleu.references) > 1
    references = (
        (
            f"Reference {number + 1}" if several else "Reference",
            _chips(bleu.reference_ngrams(order, number)),
        )
        for number in range(len(bleu.references))
    )
    candidate = _chips(bleu.ngrams(order), name_references=several)
    key = Markup("".join(_chip(status, status) for status in Status))
    return rows([("Candidate", candidate), *references, ("Key", key)])


def _chips(grams: Iterable[Ngram], *, name_references: bool = False) -> Markup:
    def hint(gram: Ngram) -> str:
        if gram.references and name_references:
            return "ref " + ", ".join(str(number + 1) for number in gram.references)
        return f"max {gram.cap}" if gram.status is Status.CLIPPED else ""

    chips = "".join(_chip(" ".join(gram.tokens), gram.status, hint(gram)) for gram in grams)
    return Markup(chips or "(too short for this order)")


def _chip(text: str, status: Status, hint: str = "") -> str:
    raised = f"<sup>{hint}</sup>" if hint else ""
    return f'<span class="nl-chip nl-{status}" title="{status}">{escape(text)}{raised}</span>'


def readout(bleu: BleuExplanation, shade: int) -> Markup:
    """A score with its counts, small enough to stand beside its text box."""
    counts = " · ".join(f"{order.matches}/{order.total}" for order in bleu.orders)
    return Markup(
        f'<div class="nl-readout" style="--shade:{colour(shade)};--score:{bleu.score:.0f}%">'
        f"<b>{bleu.score:.2f}</b><small>{counts} · BP {bleu.brevity_penalty:.2f}</small></div>"
    )
