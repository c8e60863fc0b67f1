"""Explain a BLEU score: its n-gram precisions, its brevity penalty and the n-grams that match."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Mark,
    MarkedText,
    Marking,
    Token,
)
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.common.overlap import grams, marked
from nlpeval.metrics.common.segment import CANDIDATE, Segment, reference_labels
from nlpeval.metrics.corpus import Corpus, Tokens
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import counted, figure, listed

# The steps in which the BLEU lab builds up the metric, each with the reason for it.
STEPS = {
    "Word precision": (
        "Count the share of the candidate's words that are in the reference. "
        "The problem: repeating one correct word gets a perfect score."
    ),
    "Clipping": (
        "Count each word at most as often as it occurs in a reference. "
        "Repetition no longer helps, but word order is still ignored."
    ),
    "Longer n-grams": (
        "Multiply by the precisions of word pairs, triples and so on, which rewards word order. "
        "A short fragment can still get a perfect score."
    ),
    "Brevity penalty": (
        "Lower the score if the candidate is shorter than the reference. "
        "The product of the precisions is still tiny for anything but a near copy."
    ),
    "Geometric mean": (
        "Take the root of the product, which brings it back to the scale of one precision. "
        "The result is BLEU."
    ),
}


class Status(StrEnum):
    """Whether one of the candidate's n-grams counts as a match."""

    MATCHED = "matched"
    CLIPPED = "clipped"  # The candidate repeats it more often than any reference does.
    UNMATCHED = "unmatched"  # No reference has it.


_MARKS = {
    Status.MATCHED: Mark.MATCHED,
    Status.CLIPPED: Mark.PARTIAL,
    Status.UNMATCHED: Mark.UNMATCHED,
}
_KEY = {mark: str(status) for status, mark in _MARKS.items()} | {Mark.MISSED: "missed"}


@dataclass(frozen=True)
class NgramOrder:
    """The counts and precisions of the n-grams of one length.

    Attributes:
        n: The length of the n-grams.
        matches: How many of the candidate's n-grams match a reference, after clipping.
        total: How many n-grams the candidate has.
        precision: `matches` as a percentage of `total`, or `None` if there are no n-grams.
        smoothed: The precision after smoothing, which is the one that BLEU uses.
        cumulative: BLEU-n, the score that uses only the orders from 1 to `n`.
    """

    n: int
    matches: int
    total: int
    precision: float | None
    smoothed: float | None
    cumulative: float


@dataclass(frozen=True)
class Ngram:
    """One occurrence of an n-gram in the candidate.

    Attributes:
        tokens: The n-gram's tokens.
        status: `"matched"`, `"clipped"` or `"unmatched"`.
        references: The references that match it, numbered from 0.
        cap: How many of its occurrences can match, which is its highest count in one reference.
    """

    tokens: tuple[str, ...]
    status: Status
    references: tuple[int, ...]
    cap: int


@dataclass(frozen=True)
class BleuBreakdown:
    """A BLEU score and its parts, for a sentence or a corpus.

    Attributes:
        score: BLEU, from 0 to 100. It equals `brevity_penalty` times `geometric_mean`.
        orders: The counts and precisions of 1-grams, 2-grams and so on.
        brevity_penalty: exp(1 − r/c) if the candidate's length c is less than the reference's
            length r, and otherwise 1.
        candidate_length: The number of tokens in the candidate.
        reference_length: The length of the reference that is closest in length to the candidate.
            If two are equally close, the shorter one is used.
        effective: Whether orders that have no n-grams are left out (effective order).
        signature: The metric's settings, to report with the score.
    """

    score: float
    orders: tuple[NgramOrder, ...]
    brevity_penalty: float
    candidate_length: int
    reference_length: int
    effective: bool
    signature: str

    @property
    def factors(self) -> dict[int, float]:
        """The precision, from 0 to 1, of each order that enters the geometric mean."""
        used = [o for o in self.orders if o.smoothed is not None or not self.effective]
        return {order.n: (order.smoothed or 0) / 100 for order in used or self.orders[:1]}

    @property
    def product(self) -> float:
        """The product of the precisions, from 0 to 100."""
        return 100 * math.prod(self.factors.values())

    @property
    def geometric_mean(self) -> float:
        """The geometric mean of the precisions, from 0 to 100: BLEU without the brevity penalty."""
        return float(100 * (self.product / 100) ** (1 / len(self.factors)))

    @property
    def shares(self) -> dict[str, float]:
        """One factor for each order and one for the penalty. BLEU is 100 times their product."""
        roots = {f"{n}-grams": p ** (1 / len(self.factors)) for n, p in self.factors.items()}
        return roots | {"brevity": self.brevity_penalty}

    @property
    def costs(self) -> dict[str, float]:
        """The points lost to each order and to the penalty. They add up to 100 − `score`.

        A part's loss is proportional to −log of its factor in `shares`, so it does not depend on
        the order in which the parts are listed. Parts whose factor is 0 split the loss equally.
        """
        shares = self.shares
        if all(shares.values()):
            weights = {part: -math.log(share) for part, share in shares.items()}
        else:
            weights = {part: float(share == 0) for part, share in shares.items()}
        total = sum(weights.values()) or 1
        return {part: (100 - self.score) * weight / total for part, weight in weights.items()}

    @property
    def calculation(self) -> Calculation:
        """BLEU's formula with this score's numbers."""
        c, r = self.candidate_length, self.reference_length
        calculation = Calculation(c=c, r=r)
        if 0 < c < r:
            calculation.add("brevity", "exp(1 - r / c)", "r: reference length, c: candidate length")
        else:
            calculation.add(
                "brevity", "1" if c >= r else "0", "too short" if c < r else "no penalty"
            )
        terms, note = [], "geometric mean"
        for order, factor in zip(self.orders, self.factors.values(), strict=False):
            is_plain = order.total and order.smoothed == order.precision
            terms.append(f"({order.matches} / {order.total})" if is_plain else repr(factor))
            if factor and not is_plain:
                note = "geometric mean, with smoothing"
        product = " * ".join(terms)
        mean = f"({product}) ** (1 / {len(terms)})" if len(terms) > 1 else product
        calculation.add("precision", mean, note)
        calculation.add("BLEU", "100 * brevity * precision")
        return calculation

    @property
    def summary(self) -> str:
        """The score, and a sentence on what lowers it most."""
        return f"BLEU is {figure(self.score)}. {self.cause}"

    @property
    def cause(self) -> str:
        """A sentence on what lowers the score most."""
        if self.score == 0:
            return self._why_zero()
        if self.score > 100 - 1e-9:
            return "Every n-gram matches, and the candidate is long enough."
        shares = self.shares
        worst = min(shares, key=shares.__getitem__)
        if worst == "brevity":
            return (
                "The brevity penalty lowers the score most: the candidate has "
                f"{counted(self.candidate_length, 'token')}, and the reference has "
                f"{self.reference_length:,}."
            )
        if empty := [f"{o.n}-gram" for o in self.orders if o.total and not o.matches]:
            orders = listed(empty, 9).replace(" and ", " or ")
            return f"No {orders} matches, so the score would be 0 without smoothing."
        order = self.orders[list(shares).index(worst)]
        return f"The {worst} lower the score most: {order.matches:,} of {order.total:,} matched."

    def _why_zero(self) -> str:
        if not self.candidate_length:
            return "The candidate is empty."
        if not self.orders[0].matches:
            return "No word matches, and smoothing only applies if at least one does."
        n = next((n for n, precision in self.factors.items() if not precision), None)
        if n is None:
            return "The candidate is so short that the brevity penalty rounds to 0."
        if self.orders[n - 1].total:
            return f"No {n}-gram matches. Without smoothing, one precision of 0 makes the score 0."
        return (
            f"The text is too short to have {n}-grams, so their precision counts as 0. "
            "Turn on effective order to leave them out."
        )


@dataclass(frozen=True)
class BleuExplanation(BleuBreakdown):
    """One sentence's BLEU score, with its parts and the tokens that were counted.

    Attributes:
        candidate: The candidate's tokens.
        references: Each reference's tokens.
    """

    candidate: Sequence[str]
    references: Sequence[Sequence[str]]

    @property
    def closest_reference(self) -> int:
        """The index of the reference whose length is `reference_length`."""
        return [len(reference) for reference in self.references].index(self.reference_length)

    def ngrams(self, n: int) -> list[Ngram]:
        """Return the candidate's n-grams of length `n`, each matched, clipped or unmatched."""
        counts = [Counter(ngrams(reference, n)) for reference in self.references]
        seen: Counter[tuple[str, ...]] = Counter()
        found = []
        for gram in ngrams(self.candidate, n):
            seen[gram] += 1
            cap = max(count[gram] for count in counts)
            matching = tuple(i for i, count in enumerate(counts) if count[gram] >= seen[gram])
            if matching:
                status = Status.MATCHED
            elif cap:
                status = Status.CLIPPED
            else:
                status = Status.UNMATCHED
            found.append(Ngram(gram, status, matching, cap))
        return found

    def marking(
        self, n: int, reference_numbers: Sequence[int] = (), *, name_references: bool = True
    ) -> Marking:
        """Mark the n-grams of length `n` in the candidate and in each reference.

        Args:
            n: The length of the n-grams.
            reference_numbers: The numbers to show for the references. The default is 1, 2, 3...
            name_references: Whether to note which of several references match each n-gram.
        """
        numbers = reference_numbers or range(1, len(self.references) + 1)

        def token(gram: Ngram) -> Token:
            note = f"max {gram.cap}" if gram.status is Status.CLIPPED else ""
            if name_references and gram.references and len(numbers) > 1:
                note = "ref " + ", ".join(str(numbers[index]) for index in gram.references)
            return Token(" ".join(gram.tokens), _MARKS[gram.status], note)

        texts = [MarkedText(CANDIDATE, list(map(token, self.ngrams(n))))]
        for label, reference in zip(reference_labels(numbers), self.references, strict=True):
            tokens = marked(grams(reference, n), [grams(self.candidate, n)], Mark.MISSED)
            texts.append(MarkedText(label, tokens))
        return Marking(f"{n}-grams", texts, _KEY)

    @property
    def unclipped_matches(self) -> int:
        """How many of the candidate's tokens occur in any reference."""
        return sum(gram.status is not Status.UNMATCHED for gram in self.ngrams(1))

    @property
    def recall(self) -> tuple[int, int]:
        """The number of matched tokens and of all tokens, in the reference with the best recall."""
        counts = Counter(self.candidate)
        recalls = [((counts & Counter(tokens)).total(), len(tokens)) for tokens in self.references]
        return max(recalls, key=lambda pair: pair[0] / max(pair[1], 1))

    @property
    def steps(self) -> dict[str, float]:
        """The score after each of the `STEPS` that build up BLEU."""
        naive = 100 * self.unclipped_matches / max(self.candidate_length, 1)
        clipped = self.orders[0].precision or 0.0
        values = naive, clipped, self.product, self.product * self.brevity_penalty, self.score
        return dict(zip(STEPS, values, strict=True))


def break_down(measure: Measure, settings: Mapping[str, Any]) -> BleuBreakdown:
    """Split a BLEU score into its parts. `settings` are the ones it was computed with."""
    stats = measure.totals()
    matches, totals = bleu.counts(stats)
    smooth, effective = settings["smooth"], settings["effective"]
    raw, smoothed = 100 * bleu.precisions(stats, "none"), 100 * bleu.precisions(stats, smooth)
    orders = []
    for i, n in enumerate(range(1, len(matches) + 1)):
        up_to_n = float(bleu.score(np.r_[stats[:2], matches[:n], totals[:n]], smooth, effective))
        precisions = none_if_nan(raw[i]), none_if_nan(smoothed[i])
        orders.append(NgramOrder(n, int(matches[i]), int(totals[i]), *precisions, up_to_n))
    return BleuBreakdown(
        score=orders[-1].cumulative,
        orders=tuple(orders),
        brevity_penalty=float(bleu.brevity_penalty(stats)),
        candidate_length=int(stats[0]),
        reference_length=int(stats[1]),
        effective=effective,
        signature=measure.display.signature,
    )


def break_down_sentence(
    measure: Measure, settings: Mapping[str, Any], texts: Sequence[Sequence[str]]
) -> BleuExplanation:
    """Split one sentence's BLEU into its parts. `texts` are the candidate, then its references."""
    candidate, *references = map(tuple, texts)
    parts = vars(break_down(measure, settings))
    return BleuExplanation(**parts, candidate=candidate, references=tuple(references))


def counted_tokens(corpus: Corpus, settings: Mapping[str, Any]) -> Tokens:
    """Return the tokens that BLEU counts under these settings."""
    tokenizer = corpus.tokenizer(settings["tokenize"])
    return bleu.tokens_of(corpus, tokenizer, settings["lowercase"], settings["lemmas"])


def explain_bleu(segment: Segment) -> Explanation:
    """Explain one candidate's BLEU score."""
    texts = segment.words(counted_tokens(segment.corpus, segment.settings))
    parts = break_down_sentence(segment.measure, segment.settings, texts)
    words, *longer = (parts.marking(order.n, segment.reference_numbers) for order in parts.orders)
    by_order = EvidenceTable(
        "By order",
        ["", *(f"{order.n}-grams" for order in parts.orders)],
        [
            ["matched", *(f"{order.matches:,} of {order.total:,}" for order in parts.orders)],
            ["precision", *map(_precision, parts.orders)],
        ],
    )
    evidence: Evidence = [words, by_order, *longer]
    return segment.explanation(parts.cause, parts.calculation, evidence, in_view=2)


def _precision(order: NgramOrder) -> str:
    if order.smoothed is None:
        return "–"
    return figure(order.smoothed / 100, 4) + (
        "" if order.smoothed == order.precision else " smoothed"
    )
