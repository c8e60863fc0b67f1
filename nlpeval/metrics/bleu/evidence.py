"""BLEU's breakdown, in the form that every metric's explanation has."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from nlpeval.core.explanation import Evidence, Explanation, Mark, MarkedText, Marking, Table, Token
from nlpeval.core.formula import Working
from nlpeval.metrics.common.segment import CANDIDATE, Segment
from nlpeval.utils.wording import figure

if TYPE_CHECKING:
    from nlpeval.metrics.bleu.explanation import BleuExplanation, Ngram

_KEY = {
    Mark.MATCHED: "matched",
    Mark.PARTIAL: "clipped",
    Mark.UNMATCHED: "unmatched",
    Mark.MISSED: "missed",
}
_MARKS = {status: mark for mark, status in _KEY.items()}


def explain_bleu(segment: Segment) -> Explanation:
    # It reads the registry, which lists this function.
    from nlpeval.metrics.bleu.explanation import BleuExplanation, break_down, counted_tokens

    candidate, *references = map(tuple, segment.words(counted_tokens(segment.corpus, segment.spec)))
    bleu = BleuExplanation(
        **vars(break_down(segment.measure, segment.spec)),
        candidate=candidate,
        references=tuple(references),
    )
    words, *longer = (_marking(bleu, order.n, segment) for order in bleu.orders)
    evidence: Evidence = [words, _orders(bleu), *longer]
    explanation = Explanation.of(segment.measure, "", _working(bleu).steps, evidence, in_view=2)
    return replace(explanation, summary=bleu.summary.replace("BLEU", explanation.title, 1))


def _marking(bleu: "BleuExplanation", order: int, segment: Segment) -> Marking:
    def tokens(grams: Iterable["Ngram"]) -> list[Token]:
        return [Token(" ".join(gram.tokens), _MARKS[gram.status]) for gram in grams]

    references = (
        MarkedText(segment.label(place), tokens(bleu.reference_ngrams(order, place)))
        for place in range(len(bleu.references))
    )
    candidate = MarkedText(CANDIDATE, tokens(bleu.ngrams(order)))
    return Marking(f"{order}-grams", [candidate, *references], _KEY)


def _orders(bleu: "BleuExplanation") -> Table:
    def precision(raw: float | None, smoothed: float | None) -> str:
        if smoothed is None:
            return "–"
        return figure(smoothed / 100, 4) + ("" if smoothed == raw else " smoothed")

    return Table(
        "By order",
        ["", *(f"{order.n}-grams" for order in bleu.orders)],
        [
            ["matched", *(f"{order.matches:,} of {order.total:,}" for order in bleu.orders)],
            ["precision", *(precision(order.precision, order.smoothed) for order in bleu.orders)],
        ],
    )


def _working(bleu: "BleuExplanation") -> Working:
    working = Working(c=bleu.candidate_length, r=bleu.reference_length)
    lengths = f"c = {bleu.candidate_length:,} tokens, against r = {bleu.reference_length:,}"
    if bleu.candidate_length >= bleu.reference_length:
        working.add("brevity", "1", lengths)
    else:
        working.add("brevity", "exp(1 - r / c)" if bleu.candidate_length else "0", lengths)
    factors = [
        f"({order.matches} / {order.total})"
        if order.total and order.smoothed == order.precision
        else repr(factor)
        for order, factor in zip(bleu.orders, bleu.factors.values(), strict=False)
    ]
    product = " * ".join(factors)
    mean = f"({product}) ** (1 / {len(factors)})" if len(factors) > 1 else product
    working.add("precision", mean, "the geometric mean of the orders")
    working.add("BLEU", "100 * brevity * precision")
    return working
