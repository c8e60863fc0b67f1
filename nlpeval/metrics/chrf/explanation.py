"""Explain a chrF score: the characters that match, the counts by n-gram order, and what β does."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from nlpeval.metrics.chrf.score import chrf
from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Mark,
    Marking,
    Token,
)
from nlpeval.metrics.common.formula import Calculation, sum_of
from nlpeval.metrics.common.overlap import F_BETA, SHARED_KEY, grams, marked_pair, shared_places
from nlpeval.metrics.common.segment import Segment
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.arrays import f_score

_BEST_TO_WORST = list(Mark)


class _OrderCounts(NamedTuple):
    """How many n-grams of one length match, and how many each text has."""

    name: str
    matched: int
    total: int
    ref_total: int


def explain_chrf(segment: Segment) -> Explanation:
    """Explain one candidate's chrF score."""
    beta, orders = segment.settings["beta"], _orders(segment)
    precisions = sum_of([f"{each.matched} / {each.total}" for each in orders])
    recalls = sum_of([f"{each.matched} / {each.ref_total}" for each in orders])
    calculation = Calculation(β=beta)
    precision = calculation.add("precision", f"{precisions} / {len(orders)}")
    recall = calculation.add("recall", f"{recalls} / {len(orders)}")
    calculation.add("chrF", F_BETA)
    by_order = EvidenceTable(
        "By order",
        ["order", "matched", "in the candidate", "in the reference", "precision", "recall"],
        [(*each, each.matched / each.total, each.matched / each.ref_total) for each in orders],
    )
    best = _best_reference(segment)
    characters, *by_length = _markings(segment, best)
    evidence: Evidence = [characters, by_order, _beta_table(precision, recall, beta), *by_length]
    return segment.explanation(_cause(segment, precision, recall), calculation, evidence, best=best)


def _orders(segment: Segment) -> list[_OrderCounts]:
    """Return the counts of each n-gram order that both texts are long enough to have."""
    settings, details = segment.settings, segment.details
    names = [str(n + 1) for n in range(settings["char_order"])]
    names += [f"word {n + 1}" for n in range(settings["word_order"])]
    counts = details["matches"], details["totals"], details["reference_totals"]
    return [each for each in map(_OrderCounts, names, *counts) if each.total and each.ref_total]


def _best_reference(segment: Segment) -> int:
    """Return the index of the reference that gives the candidate its highest score."""
    references = [[text] for text in segment.references]
    if len(references) == 1:
        return 0
    corpus = Corpus([[segment.candidate] * len(references)], references)
    return int(chrf(corpus, **segment.settings)[0].each().argmax())


def _markings(segment: Segment, best: int) -> Iterator[Marking]:
    """Yield the two texts with their characters marked, and then their n-grams of each length."""
    candidate, reference = segment.candidate, segment.references[best]
    if segment.settings["lowercase"]:
        candidate, reference = candidate.lower(), reference.lower()
    letters, ref_letters = _without_spaces(candidate), _without_spaces(reference)
    longest = max(1, min(segment.settings["char_order"], len(letters), len(ref_letters)))
    key = {Mark.MATCHED: f"in a matched {longest}-gram", Mark.PARTIAL: "only in shorter matches"}
    candidate_runs = _marked_runs(candidate, ref_letters, longest, Mark.UNMATCHED)
    reference_runs = _marked_runs(reference, letters, longest, Mark.MISSED)
    pair = segment.pair(candidate_runs, reference_runs, best)
    yield Marking("Characters", pair, SHARED_KEY | key, is_running=True)
    for n in range(2, longest + 1):
        pair = segment.pair(*marked_pair(grams(letters, n, ""), grams(ref_letters, n, "")), best)
        yield Marking(f"{n}-grams", pair, SHARED_KEY)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _marked_runs(text: str, other: str, longest: int, otherwise: Mark) -> list[Token]:
    """Split the text into runs of characters that have the same mark.

    `other` is the other text without its spaces. A letter and its accents stay in the same run.
    """
    characters = _without_spaces(text)
    marks = [otherwise] * len(characters)
    for n in range(1, longest + 1):
        for start in shared_places(grams(characters, n, ""), grams(other, n, "")):
            marks[start : start + n] = [Mark.MATCHED if n == longest else Mark.PARTIAL] * n
    pieces, start = [], 0
    for letter in regex.findall(r"\X", " ".join(text.split())):
        end = start + len(_without_spaces(letter))
        pieces.append((letter, max(marks[start:end], key=_BEST_TO_WORST.index, default=Mark.PLAIN)))
        start = end
    runs = groupby(pieces, key=lambda piece: piece[1])
    return [Token("".join(letter for letter, _ in run), mark) for mark, run in runs]


def _beta_table(precision: float, recall: float, chosen: int) -> EvidenceTable:
    rows = [
        (beta, f"{beta**2 / (1 + beta**2):.0%}", 100 * float(f_score(precision, recall, beta)))
        for beta in sorted({1, 2, 3, chosen})
    ]
    return EvidenceTable("What β does", ["β", "weight of recall", "chrF"], rows)


def _cause(segment: Segment, precision: float, recall: float) -> str:
    if not segment.candidate.strip():
        return "The candidate is empty."
    if not precision:
        return "The candidate and the reference have no characters in common."
    if precision == recall == 1:
        return "Every n-gram matches."
    # In a harmonic mean, each side's loss is its weight times (1 / its value − 1).
    if 1 / precision - 1 > segment.settings["beta"] ** 2 * (1 / recall - 1):
        unmatched = f"{1 - precision:.0%} of the candidate's n-grams are not in the reference"
        return f"Precision lowers the score most: {unmatched}."
    return f"Recall lowers the score most: {1 - recall:.0%} of the reference's n-grams are missing."
