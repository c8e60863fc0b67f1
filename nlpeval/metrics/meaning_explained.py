"""`meaning` worked out: the links between words, what each earns, and the charges."""

import math

from nlpeval.core.explanation import Explanation, Link, Mark, Marking, Table, Token
from nlpeval.core.formula import Working
from nlpeval.core.wording import quoted
from nlpeval.metrics.meaning import CREDIT, RECALL_SHARE, Alignment, align, weight
from nlpeval.metrics.overlap import SHARED_KEY, marked
from nlpeval.metrics.segment import Segment, first_best
from nlpeval.text.relations import Relation

_KEY = {**SHARED_KEY, Mark.MATCHED: "same", Mark.PARTIAL: "related"}
_CHARGES_SHOWN = 6


def explain_meaning(segment: Segment) -> Explanation:
    lang = segment.corpus.language()
    alignments = [align(segment.candidate, reference, lang) for reference in segment.references]
    closest = first_best([each.score for each in alignments])
    alignment = alignments[closest]
    evidence: list[Marking | Table] = [_marking(alignment, segment, closest)]
    if alignment.charges:
        rows: list[list[str | float]] = [[each.reason, each.share] for each in alignment.charges]
        evidence.append(Table("Charges", ["charge", "share that it takes"], rows))
    if (words := _words(alignment, lang)).rows:
        evidence.append(words)
    cause = _cause(alignment, lang)
    if len(alignments) > 1:
        cause += f" Every reference counts; {segment.label(closest)} is the closest."
    steps = _working(alignments, closest, lang).steps
    return Explanation.of(segment.measure, cause, steps, evidence)


def _working(alignments: list[Alignment], closest: int, lang: str) -> Working:
    alignment = alignments[closest]
    working, credits = Working(), [CREDIT[link.relation] for link in alignment.links]
    for name, words, places in (
        ("precision", alignment.candidate, [link.candidate for link in alignment.links]),
        ("recall", alignment.reference, [link.reference for link in alignment.links]),
    ):
        weights = [weight(word, lang) for word in words]
        credit = sum(weights[at] * share for at, share in zip(places, credits, strict=True))
        working.add(name, "credit / weight", credit=credit, weight=sum(weights))
    mixed = f"{RECALL_SHARE:g} * precision + {1 - RECALL_SHARE:g} * recall"
    working.add("overlap", f"precision * recall / ({mixed})")
    shares = [charge.share for charge in alignment.charges]
    factors = [f"(1 - {share!r})" for share in shares]
    if len(factors) > _CHARGES_SHOWN:
        factors = [repr(math.prod(1 - share for share in shares))]
    score = " * ".join(["overlap", *factors])
    note = "less each charge" if factors else "no charges"
    if len(alignments) == 1:
        working.add("meaning", f"100 * {score}", note)
        return working
    working.add("closest", score, note)
    others = math.prod(1 - each.score for at, each in enumerate(alignments) if at != closest)
    formula = f"100 * (1 - ((1 - closest) * others) ** (1 / {len(alignments)}))"
    working.add(
        "meaning", formula, "“others” is what it lacks on each other, multiplied", others=others
    )
    return working


def _marking(alignment: Alignment, segment: Segment, closest: int) -> Marking:
    given = marked(alignment.candidate, (), Mark.UNMATCHED)
    wanted = marked(alignment.reference, (), Mark.MISSED)
    links = []
    for link in alignment.links:
        i, j, is_same = link.candidate, link.reference, link.relation is Relation.SAME
        credit = CREDIT[link.relation]
        mark, note = (
            (Mark.MATCHED, "") if is_same else (Mark.PARTIAL, f"{link.relation} {credit:g}")
        )
        given[i], wanted[j] = Token(given[i].text, mark, note), Token(wanted[j].text, mark)
        links.append(Link(i, j, mark, credit))
    return Marking("Links", segment.pair(given, wanted, closest), _KEY, links)


def _words(alignment: Alignment, lang: str) -> Table:
    """Every word that does not earn its whole weight."""
    candidate, reference, links = alignment.candidate, alignment.reference, alignment.links
    given, wanted = {link.candidate for link in links}, {link.reference for link in links}
    rows: list[list[str | float]] = [
        [
            candidate[link.candidate],
            word,
            str(link.relation),
            CREDIT[link.relation],
            weight(word, lang),
        ]
        for link in links
        if link.relation is not Relation.SAME
        for word in [reference[link.reference]]
    ]
    rows += [
        [w, "", "extra", 0, weight(w, lang)] for at, w in enumerate(candidate) if at not in given
    ]
    rows += [
        ["", w, "missing", 0, weight(w, lang)] for at, w in enumerate(reference) if at not in wanted
    ]
    return Table("Credit", ["candidate", "reference", "link", "credit", "weight"], rows)


def _cause(alignment: Alignment, lang: str) -> str:
    if not alignment.links:
        return "No words are linked." if alignment.candidate else "The candidate is empty."
    charges = sorted(alignment.charges, key=lambda charge: -charge.share)
    if charges and charges[0].share > 1 - alignment.overlap:
        return f"The largest cost is {charges[0].share:.0%}, for {charges[0].reason}."
    losses: list[tuple[float, str]] = []
    for given, wanted, relation, credit, heft in _words(alignment, lang).rows:
        lost = float(heft) * (1 - float(credit))
        if given and wanted:
            text = f"{quoted(given)} for {quoted(wanted)} ({relation}), which earns {credit:.0%}"
            losses.append((lost, text))
        else:
            share = RECALL_SHARE if wanted else 1 - RECALL_SHARE
            losses.append((share * lost, f"the {relation} word {quoted(given or wanted)}"))
    return f"The largest cost is {max(losses)[1]}." if losses else "Every word has its equal."
