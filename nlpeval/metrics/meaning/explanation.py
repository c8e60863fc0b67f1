"""`meaning` worked out: the links between words, what each earns, and the charges."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nlpeval.core.explanation import Evidence, EvidenceTable, Explanation, Link, Mark, Marking
from nlpeval.core.formula import Calculation
from nlpeval.metrics.common.overlap import SHARED_KEY, marked_links
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.metrics.meaning.score import CREDIT, RECALL_SHARE, Alignment, align, weight
from nlpeval.text.relations import WordRelation
from nlpeval.utils.wording import quoted

_KEY = {**SHARED_KEY, Mark.MATCHED: "same", Mark.PARTIAL: "related"}
_CHARGES_SHOWN = 6


class _Shortfall(NamedTuple):
    """A word that does not earn its whole weight."""

    candidate: str
    reference: str
    link: str
    credit: float
    weight: float

    @property
    def lost(self) -> float:
        """An extra word costs only precision, and a missing one only recall."""
        sides = (1 - RECALL_SHARE) * bool(self.candidate) + RECALL_SHARE * bool(self.reference)
        return sides * self.weight * (1 - self.credit)

    def __str__(self) -> str:
        if not (self.candidate and self.reference):
            return f"the {self.link} word {quoted(self.candidate or self.reference)}"
        words = f"{quoted(self.candidate)} for {quoted(self.reference)}"
        return f"{words} ({self.link}), which earns {self.credit:.0%}"


def explain_meaning(segment: Segment) -> Explanation:
    lang = segment.corpus.language()
    alignments = [align(segment.candidate, reference, lang) for reference in segment.references]
    closest, alignment = best_of(alignments, lambda each: each.score)
    shortfalls = list(_shortfalls(alignment, lang))
    charges = [(each.reason, each.share) for each in alignment.charges]
    evidence: Evidence = [
        _marking(alignment, segment, closest),
        EvidenceTable("Charges", ["charge", "share that it takes"], charges),
        EvidenceTable("Credit", _Shortfall._fields, shortfalls),
    ]
    cause = _cause(alignment, shortfalls)
    if len(alignments) > 1:
        cause += f" Every reference counts; {segment.labels[closest]} is the closest."
    return segment.explanation(cause, _calculation(alignments, closest, lang), evidence)


def _calculation(alignments: list[Alignment], closest: int, lang: str) -> Calculation:
    alignment = alignments[closest]
    calculation, credits = Calculation(), [CREDIT[link.relation] for link in alignment.links]
    for name, words, places in (
        ("precision", alignment.candidate, [link.candidate for link in alignment.links]),
        ("recall", alignment.reference, [link.reference for link in alignment.links]),
    ):
        weights = [weight(word, lang) for word in words]
        credit = sum(weights[at] * share for at, share in zip(places, credits, strict=True))
        calculation.add(name, "credit / weight", credit=credit, weight=sum(weights))
    mixed = f"{RECALL_SHARE:g} * precision + {1 - RECALL_SHARE:g} * recall"
    calculation.add("overlap", f"precision * recall / ({mixed})")
    shares = [charge.share for charge in alignment.charges]
    factors = [f"(1 - {share!r})" for share in shares]
    if len(factors) > _CHARGES_SHOWN:
        factors = [repr(math.prod(1 - share for share in shares))]
    score = " * ".join(["overlap", *factors])
    note = "less each charge" if factors else "no charges"
    if len(alignments) == 1:
        calculation.add("meaning", f"100 * {score}", note)
        return calculation
    calculation.add("closest", score, note)
    others = math.prod(1 - each.score for at, each in enumerate(alignments) if at != closest)
    formula = f"100 * (1 - ((1 - closest) * others) ** (1 / {len(alignments)}))"
    calculation.add(
        "meaning", formula, "others: the product of 1 − each other score", others=others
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
    given, wanted = {link.candidate for link in links}, {link.reference for link in links}
    for place, word in enumerate(candidate):
        if place not in given:
            yield _Shortfall(word, "", "extra", 0, weight(word, lang))
    for place, word in enumerate(reference):
        if place not in wanted:
            yield _Shortfall("", word, "missing", 0, weight(word, lang))


def _cause(alignment: Alignment, shortfalls: Sequence[_Shortfall]) -> str:
    """The words share what the overlap lacks, and each is then set against the charges."""
    if not alignment.links:
        return "No words are linked." if alignment.candidate else "The candidate is empty."
    costs = [(each.share, f"{each.share:.0%}, for {each.reason}") for each in alignment.charges]
    lost = sum(each.lost for each in shortfalls)
    costs += [((1 - alignment.overlap) * each.lost / lost, str(each)) for each in shortfalls]
    return f"The largest cost is {max(costs)[1]}." if costs else "Every word has its equal."
