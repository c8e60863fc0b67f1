"""BLEU taken apart: the evidence that the lab draws."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.corpus import Corpus, Tokens
from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import counted, listed

SENTENCE_BLEU = "bleu:effective=true"  # As sacrebleu scores one sentence.
STEPS = {
    "Word precision": (
        "The share of the candidate's words that the reference has. "
        "Repeating one good word is enough to win."
    ),
    "Clipping": (
        "A word counts only as often as a reference has it. "
        "That stops repetition, but any order will do."
    ),
    "Longer n-grams": (
        "Multiplying in the precisions of pairs, triples and so on rewards order. "
        "A short fragment can still be perfect."
    ),
    "Brevity penalty": (
        "A candidate shorter than the reference is scaled down. "
        "The bare product is now tiny for all but near copies."
    ),
    "Geometric mean": (
        "Taking the root of the product puts it back on the scale of a precision. This is BLEU."
    ),
}


class Status(StrEnum):
    """What became of an n-gram."""

    MATCHED = "matched"
    CLIPPED = "clipped"  # The candidate has it more often than any reference.
    UNMATCHED = "unmatched"  # No reference has it.
    MISSED = "missed"  # A reference has it more often than the candidate.


@dataclass(frozen=True)
class Order:
    """The counts and precisions of one length of n-gram.

    Attributes:
        n: The length.
        matches: The candidate's n-grams that a reference has, after clipping.
        total: All of the candidate's n-grams.
        precision: `matches` per 100 of `total`; `None` without any n-gram.
        smoothed: The precision after smoothing, which is the one that BLEU uses.
        cumulative: BLEU-n: the score with the orders from 1 to `n`.
    """

    n: int
    matches: int
    total: int
    precision: float | None
    smoothed: float | None
    cumulative: float


@dataclass(frozen=True)
class Ngram:
    """One occurrence of an n-gram.

    Attributes:
        tokens: Its tokens.
        status: `"matched"`, `"clipped"` or `"unmatched"`; in a reference, `"matched"` or
            `"missed"`.
        references: For a candidate's n-gram, the references that match it, numbered from 0.
        cap: For a candidate's n-gram, how often it may count: its highest count in a reference.
    """

    tokens: tuple[str, ...]
    status: Status
    references: tuple[int, ...] = ()
    cap: int = 0


@dataclass(frozen=True)
class BleuBreakdown:
    """A BLEU score with its parts, for a sentence or a corpus.

    Attributes:
        score: BLEU, from 0 to 100: `brevity_penalty` times `geometric_mean`.
        orders: The counts and precisions of 1-grams, 2-grams and so on.
        brevity_penalty: exp(1 − r/c) if the candidate's length c is under the reference's r,
            and otherwise 1.
        candidate_length: In tokens.
        reference_length: That of the reference closest in length; the shorter on a tie.
        effective: Whether orders without any n-gram are left out.
        signature: The settings, to quote beside the score.
    """

    score: float
    orders: tuple[Order, ...]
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
        """The product of `factors`, from 0 to 100."""
        return 100 * math.prod(self.factors.values())

    @property
    def geometric_mean(self) -> float:
        """The geometric mean of `factors`, from 0 to 100: BLEU before the penalty."""
        return float(100 * (self.product / 100) ** (1 / len(self.factors)))

    @property
    def shares(self) -> dict[str, float]:
        """What each order and the penalty multiply 100 by."""
        roots = {f"{n}-grams": p ** (1 / len(self.factors)) for n, p in self.factors.items()}
        return roots | {"brevity": self.brevity_penalty}

    @property
    def costs(self) -> dict[str, float]:
        """The points that each of `shares` costs. They add up to 100 − `score`.

        A part's cost is proportional to −log(share), so it depends on no order of the parts. If
        any shares are 0, those parts divide the points equally.
        """
        shares = self.shares
        if all(shares.values()):
            blame = {part: -math.log(share) for part, share in shares.items()}
        else:
            blame = {part: 1.0 if share == 0 else 0.0 for part, share in shares.items()}
        total = sum(blame.values()) or 1
        return {part: (100 - self.score) * amount / total for part, amount in blame.items()}

    @property
    def summary(self) -> str:
        """The score and its main cause, in a sentence or two."""
        if self.score == 0:
            return f"BLEU is 0: {self._why_zero()}."
        if self.score > 100 - 1e-9:
            return "BLEU is 100: every n-gram matches, and the text is long enough."
        shares = self.shares
        worst = min(shares, key=shares.__getitem__)
        if worst == "brevity":
            lengths = f"{counted(self.candidate_length, 'token')} against {self.reference_length:,}"
            return f"BLEU is {self.score:.2f}. Being short costs most: {lengths}."
        if empty := [f"{o.n}-gram" for o in self.orders if o.total and not o.matches]:
            return (
                f"BLEU is {self.score:.2f}, and only through smoothing: no "
                f"{listed(empty, 9).replace(' and ', ' or ')} matches, so unsmoothed it is 0."
            )
        order = self.orders[list(shares).index(worst)]
        return (
            f"BLEU is {self.score:.2f}. The weakest part is the {worst}, of which "
            f"{order.matches:,} of {order.total:,} match."
        )

    def _why_zero(self) -> str:
        if not self.candidate_length:
            return "the candidate is empty"
        if not self.orders[0].matches:
            return "no word matches, and smoothing does not apply without one match"
        zero = next((n for n, precision in self.factors.items() if not precision), None)
        if zero is None:
            return "the candidate is so short that the brevity penalty rounds to 0"
        if self.orders[zero - 1].total:
            return f"no {zero}-gram matches, and without smoothing one zero makes the product zero"
        short = self.candidate_length < zero
        subject = f"a text of {counted(self.candidate_length, 'token')}" if short else "this text"
        return f"{subject} has no {zero}-grams. Effective order leaves such orders out"


@dataclass(frozen=True)
class BleuExplanation(BleuBreakdown):
    """One candidate's BLEU, with the tokens that it was counted on.

    Attributes:
        candidate: Its tokens.
        references: Each reference's tokens.
    """

    candidate: tuple[str, ...]
    references: tuple[tuple[str, ...], ...]

    @property
    def closest_reference(self) -> int:
        """The number, from 0, of the reference that gave `reference_length`."""
        return [len(reference) for reference in self.references].index(self.reference_length)

    def ngrams(self, n: int) -> list[Ngram]:
        """The candidate's n-grams of length `n` in order, each matched, clipped or unmatched."""
        counts = [Counter(ngrams(reference, n)) for reference in self.references]
        seen: Counter[tuple[str, ...]] = Counter()
        marked = []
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
            marked.append(Ngram(tokens=gram, status=status, references=matching, cap=cap))
        return marked

    def reference_ngrams(self, n: int, reference: int = 0) -> list[Ngram]:
        """The n-grams of length `n` in the reference of this number, each matched or missed."""
        left = Counter(ngrams(self.candidate, n))
        marked = []
        for gram in ngrams(self.references[reference], n):
            left[gram] -= 1
            marked.append(Ngram(gram, Status.MATCHED if left[gram] >= 0 else Status.MISSED))
        return marked

    @property
    def unclipped_matches(self) -> int:
        """How many of the candidate's tokens occur in any reference."""
        return sum(gram.status is not Status.UNMATCHED for gram in self.ngrams(1))

    @property
    def recall(self) -> tuple[int, int]:
        """The matched tokens and all tokens of the reference that is covered best."""
        counts = Counter(self.candidate)
        recalls = [((counts & Counter(tokens)).total(), len(tokens)) for tokens in self.references]
        return max(recalls, key=lambda pair: pair[0] / max(pair[1], 1))

    @property
    def steps(self) -> dict[str, float]:
        """The score after each step that builds BLEU up."""
        naive = 100 * self.unclipped_matches / max(self.candidate_length, 1)
        clipped = self.orders[0].precision or 0.0
        values = naive, clipped, self.product, self.product * self.brevity_penalty, self.score
        return dict(zip(STEPS, values, strict=True))


def break_down(measure: Measure, spec: Spec) -> BleuBreakdown:
    """The parts of a BLEU measure that was scored under `spec`."""
    stats = measure.totals()
    matches, totals = bleu.counts(stats)
    smooth, effective = spec.settings["smooth"], spec.settings["effective"]
    raw, smoothed = 100 * bleu.precisions(stats, "none"), 100 * bleu.precisions(stats, smooth)

    def up_to(n: int) -> float:
        return float(bleu.score(np.r_[stats[:2], matches[:n], totals[:n]], smooth, effective))

    orders = tuple(
        Order(
            n=i + 1,
            matches=int(matches[i]),
            total=int(totals[i]),
            precision=none_if_nan(raw[i]),
            smoothed=none_if_nan(smoothed[i]),
            cumulative=up_to(i + 1),
        )
        for i in range(len(matches))
    )
    return BleuBreakdown(
        score=orders[-1].cumulative,
        orders=orders,
        brevity_penalty=float(bleu.brevity_penalty(stats)),
        candidate_length=int(stats[0]),
        reference_length=int(stats[1]),
        effective=effective,
        signature=measure.display.signature,
    )


def counted_tokens(corpus: Corpus, spec: Spec) -> Tokens:
    """The tokens that BLEU counts under these settings."""
    tokenize, lowercase, lemmas = (spec.settings[s] for s in ("tokenize", "lowercase", "lemmas"))
    return bleu.tokens_of(spec.normalised(corpus), corpus.tokenizer(tokenize), lowercase, lemmas)


def bleu_spec_for(spec: Spec | None) -> Spec:
    """The metric itself if it is a form of BLEU, and otherwise plain BLEU."""
    spec = spec or parse_spec("bleu")
    function = spec.metric.measure
    is_bleu = (function.func if isinstance(function, partial) else function) is bleu.bleu
    return spec if is_bleu else parse_spec("bleu")


def explain(corpus: Corpus, spec: Spec) -> list[BleuExplanation]:
    """Each system's candidate in a corpus of one segment."""
    texts = counted_tokens(corpus, spec).strings()
    references = tuple(map(tuple, texts[: corpus.first[-1]]))
    return [
        BleuExplanation(
            **vars(break_down(measure, spec)),
            candidate=tuple(tokens),
            references=references,
        )
        for measure, tokens in zip(spec.measure(corpus), texts[len(references) :], strict=True)
    ]


def explain_each(candidates: Sequence[str], references: Sequence[str]) -> list[BleuExplanation]:
    """Sentence BLEU with sacrebleu's defaults."""
    corpus = Corpus([[text] for text in candidates], [references])
    return explain(corpus, parse_spec(SENTENCE_BLEU))
