"""Explain a `meaning` score: the linked words, the credit that each gets, and the penalties."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Link,
    Mark,
    Marking,
)
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.overlap import SHARED_KEY, marked_links
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.metrics.meaning.score import CREDIT, RECALL_SHARE, Alignment, align, weight
from nlpeval.text.relations import WordRelation
from nlpeval.utils.wording import quoted

_KEY = {**SHARED_KEY, Mark.MATCHED: "same", Mark.PARTIAL: "related"}
_CHARGES_SHOWN = 6


class _Shortfall(NamedTuple):
    """A word that gets less than full credit, because it is extra, missing or only related."""

    candidate: str
    reference: str
    link: str
    credit: float
    weight: float

    @property
    def lost(self) -> float:
        """How much this word lowers the score, as its weight times the credit that it misses.

        An extra word affects only precision, and a missing word only recall, so each counts in
        part.
        """
        sides = (1 - RECALL_SHARE) * bool(self.candidate) + RECALL_SHARE * bool(self.reference)
        return sides * self.weight * (1 - self.credit)

    def __str__(self) -> str:
        if not (self.candidate and self.reference):
            return f"the {self.link} word {quoted(self.candidate or self.reference)}"
        words = f"{quoted(self.candidate)} instead of {quoted(self.reference)}"
        return f"{words} ({self.link}), which gets {self.credit:.0%} credit"


def explain_meaning(segment: Segment) -> Explanation:
    """Explain one candidate's `meaning` score."""
    lang = segment.corpus.language()
    alignments = [align(segment.candidate, reference, lang) for reference in segment.references]
    closest, alignment = best_of(alignments, lambda each: each.score)
    shortfalls = list(_shortfalls(alignment, lang))
    charges = [(each.reason, each.share) for each in alignment.charges]
    evidence: Evidence = [
        _marking(alignment, segment, closest),
        EvidenceTable("Penalties", ["penalty", "share of the score lost"], charges),
        EvidenceTable("Credit", _Shortfall._fields, shortfalls),
    ]
    cause = _cause(alignment, shortfalls)
    if len(alignments) > 1:
        cause += f" All references count, and {segment.labels[closest]} is the best match."
    return segment.explanation(cause, _calculation(alignments, closest, lang), evidence)


def _calculation(alignments: list[Alignment], closest: int, lang: str) -> Calculation:
    alignment, calculation = alignments[closest], Calculation()
    for name, share, words in (
        ("precision", alignment.precision, alignment.candidate),
        ("recall", alignment.recall, alignment.reference),
    ):
        total = sum(weight(word, lang) for word in words)
        calculation.add(name, "credit / weight", credit=share * total, weight=total)
    mixed = f"{RECALL_SHARE:g} * precision + {1 - RECALL_SHARE:g} * recall"
    calculation.add("overlap", f"precision * recall / ({mixed})")
    shares = [charge.share for charge in alignment.charges]
    factors = [f"(1 - {share!r})" for share in shares]
    if len(factors) > _CHARGES_SHOWN:
        factors = [repr(math.prod(1 - share for share in shares))]
    score = " * ".join(["overlap", *factors])
    note = "one factor per penalty" if factors else "no penalties"
    if len(alignments) == 1:
        calculation.add("meaning", f"100 * {score}", note)
        return calculation
    calculation.add("closest", score, note)
    others = math.prod(1 - each.score for at, each in enumerate(alignments) if at != closest)
    formula = f"100 * (1 - ((1 - closest) * others) ** (1 / {len(alignments)}))"
    calculation.add(
        "meaning", formula, "others: product of (1 − score) for the other references", others=others
    )
    return calculation


def _marking(alignment: Alignment, segment: Segment, closest: int) -> Marking:
    notes = {}
    for link in alignment.links:
        credit, is_same = CREDIT[link.relation], link.relation is WordRelation.SAME
        drawn = Link(
            link.candidate, link.reference, Mark.MATCHED if is_same else Mark.PARTIAL, credit
        )
        notes[drawn] = "" if is_same else f"{link.relation} {credit:g}"
    marked = marked_links(alignment.candidate, alignment.reference, notes)
    return Marking("Links", segment.pair(*marked, closest), _KEY, list(notes))


def _shortfalls(alignment: Alignment, lang: str) -> Iterator[_Shortfall]:
    candidate, reference, links = alignment.candidate, alignment.reference, alignment.links
    for link in links:
        if link.relation is not WordRelation.SAME:
            word, partner = candidate[link.candidate], reference[link.reference]
            credit = CREDIT[link.relation]
            yield _Shortfall(word, partner, str(link.relation), credit, weight(partner, lang))
    linked_in_candidate = {link.candidate for link in links}
    linked_in_reference = {link.reference for link in links}
    for place, word in enumerate(candidate):
        if place not in linked_in_candidate:
            yield _Shortfall(word, "", "extra", 0, weight(word, lang))
    for place, word in enumerate(reference):
        if place not in linked_in_reference:
            yield _Shortfall("", word, "missing", 0, weight(word, lang))


def _cause(alignment: Alignment, shortfalls: Sequence[_Shortfall]) -> str:
    """Name the penalty or the word that lowers the score most."""
    if not alignment.links:
        return "No words match." if alignment.candidate else "The candidate is empty."
    losses = [
        (each.share, f"{each.reason}, a {each.share:.0%} penalty") for each in alignment.charges
    ]
    # Divide the loss in overlap among the words, so that it can be compared with the penalties.
    lost = sum(each.lost for each in shortfalls)
    losses += [((1 - alignment.overlap) * each.lost / lost, str(each)) for each in shortfalls]
    return f"The biggest loss comes from {max(losses)[1]}." if losses else "Every word matches."
