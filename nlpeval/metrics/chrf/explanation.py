"""chrF worked out: the characters that match, each order's counts, and what β does."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from nlpeval.core.explanation import Evidence, Explanation, Mark, Marking, Table, Token
from nlpeval.core.formula import Working, sum_of
from nlpeval.metrics.chrf.score import chrf
from nlpeval.metrics.common.overlap import F_BETA, SHARED_KEY, grams, marked_pair, shared_places
from nlpeval.metrics.common.segment import Segment, first_best
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.arrays import f_score

_FROM_BEST = list(Mark)


class _Order(NamedTuple):
    """The n-grams of one length, counted."""

    name: str
    matched: int
    given: int
    wanted: int


def explain_chrf(segment: Segment) -> Explanation:
    beta, orders = segment.settings["beta"], _orders(segment)
    precisions = sum_of([f"{each.matched} / {each.given}" for each in orders])
    recalls = sum_of([f"{each.matched} / {each.wanted}" for each in orders])
    working = Working(β=beta)
    precision = working.add("precision", f"{precisions} / {len(orders)}")
    recall = working.add("recall", f"{recalls} / {len(orders)}")
    working.add("chrF", F_BETA)
    by_order = Table(
        "By order",
        ["order", "matched", "in the candidate", "in the reference", "precision", "recall"],
        [(*each, each.matched / each.given, each.matched / each.wanted) for each in orders],
    )
    closest = _closest(segment)
    characters, *by_length = _markings(segment, closest)
    evidence: Evidence = [characters, by_order, _betas(precision, recall, beta), *by_length]
    cause = _cause(segment, precision, recall) + segment.on_closest(closest)
    return Explanation.of(segment.measure, cause, working.steps, evidence)


def _orders(segment: Segment) -> list[_Order]:
    """Those that both texts are long enough for."""
    settings, details = segment.settings, segment.details
    names = [str(n + 1) for n in range(settings["char_order"])]
    names += [f"word {n + 1}" for n in range(settings["word_order"])]
    orders = map(_Order, names, details["matches"], details["totals"], details["reference_totals"])
    return [each for each in orders if each.given and each.wanted]


def _closest(segment: Segment) -> int:
    """Each reference is scored as a segment of its own."""
    references = [[text] for text in segment.references]
    if len(references) == 1:
        return 0
    corpus = Corpus([[segment.candidate] * len(references)], references)
    [measure] = chrf(corpus, **segment.spec.keywords)
    return first_best(measure.each().tolist())


def _markings(segment: Segment, closest: int) -> Iterator[Marking]:
    texts = [segment.candidate, segment.references[closest]]
    if segment.settings["lowercase"]:
        texts = [text.lower() for text in texts]
    candidate, reference = texts
    highest = segment.settings["char_order"]
    longest = max(1, min(highest, *(len(_unspaced(text)) for text in texts)))
    key = {
        Mark.MATCHED: f"in a shared {longest}-gram",
        Mark.PARTIAL: "only in shorter ones",
        Mark.UNMATCHED: "unmatched",
        Mark.MISSED: "missed",
    }
    pair = segment.pair(
        _runs(candidate, reference, longest, Mark.UNMATCHED),
        _runs(reference, candidate, longest, Mark.MISSED),
        closest,
    )
    yield Marking("Characters", pair, key, is_running=True)
    for order in range(2, longest + 1):
        given, wanted = (grams(_unspaced(text), order, "") for text in texts)
        pair = segment.pair(*marked_pair(given, wanted), closest)
        yield Marking(f"{order}-grams", pair, SHARED_KEY)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _runs(text: str, other: str, longest: int, otherwise: Mark) -> list[Token]:
    """The text in runs of one mark. A letter is never parted from its accents."""
    characters, others = _unspaced(text), _unspaced(other)
    marks = [otherwise] * len(characters)
    for order in range(1, longest + 1):
        earned = Mark.MATCHED if order == longest else Mark.PARTIAL
        for start in shared_places(grams(characters, order, ""), grams(others, order, "")):
            marks[start : start + order] = [earned] * order
    pieces, start = [], 0
    for letter in regex.findall(r"\X", " ".join(text.split())):
        end = start + len(_unspaced(letter))
        mark = max(marks[start:end], key=_FROM_BEST.index, default=Mark.PLAIN)
        pieces.append((letter, mark))
        start = end
    runs = groupby(pieces, key=lambda piece: piece[1])
    return [Token("".join(letter for letter, _ in run), mark) for mark, run in runs]


def _betas(precision: float, recall: float, chosen: int) -> Table:
    rows = [
        (beta, f"{beta**2 / (1 + beta**2):.0%}", 100 * float(f_score(precision, recall, beta)))
        for beta in sorted({1, 2, 3, chosen})
    ]
    return Table("What β does", ["β", "recall's share of the mean", "chrF"], rows)


def _cause(segment: Segment, precision: float, recall: float) -> str:
    """In a harmonic mean, a side costs its weight times what its reciprocal has above 1."""
    if not segment.candidate.strip():
        return "The candidate is empty."
    if not precision:
        return "No character is shared."
    if precision == recall == 1:
        return "Every n-gram matches."
    beta = segment.settings["beta"]
    if 1 / precision - 1 > beta**2 * (1 / recall - 1):
        return f"Precision costs most: {1 - precision:.0%} of the candidate's n-grams are extra."
    return f"Recall costs most: {1 - recall:.0%} of the reference's n-grams are missing."
