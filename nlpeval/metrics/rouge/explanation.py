"""Explain a ROUGE score: the shared n-grams or the common subsequence, precision and recall."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.explanation import Explanation, Link, Mark, Marking, Token
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.metrics.rouge import score as rouge
from nlpeval.utils.arrays import f_score, ratio

_UNITS = {1: "word", 2: "word pair"}
_IN_ORDER_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "in order", Mark.PARTIAL: "out of order"}


class _MarkedPair(NamedTuple):
    """A candidate and one reference, with their matches marked."""

    candidate: list[Token]
    reference: list[Token]
    links: Sequence[Link] = ()

    def count_of(self, mark: Mark) -> int:
        """Count the reference's tokens that have this mark."""
        return sum(token.mark is mark for token in self.reference)

    def f1(self) -> float:
        """Return the candidate's F1 against this reference."""
        shared = self.count_of(Mark.MATCHED)
        precision, recall = (
            ratio(shared, len(text), 0) for text in (self.candidate, self.reference)
        )
        return float(f_score(precision, recall))


def explain_rouge_n(segment: Segment) -> Explanation:
    """Explain one candidate's ROUGE-N score."""
    order = segment.settings["order"]
    candidate, *references = (overlap.grams(words, order) for words in _words(segment))
    pairs = [_MarkedPair(*overlap.marked_pair(candidate, reference)) for reference in references]
    return _explain(segment, pairs, _UNITS.get(order, "n-gram"))


def explain_rouge_l(segment: Segment) -> Explanation:
    """Explain one candidate's ROUGE-L score."""
    candidate, *references = _words(segment)
    pairs = []
    for reference in references:
        links = [Link(*places) for places in rouge.aligned(candidate, reference)]
        places = {link.first for link in links}, {link.second for link in links}
        pairs.append(_MarkedPair(*_mark_subsequence(candidate, reference, *places), links))
    return _explain(segment, pairs, "word")


def explain_rouge_lsum(segment: Segment) -> Explanation:
    """Explain one candidate's ROUGE-Lsum score."""
    split = rouge.sentence_splitter(segment.corpus, **segment.settings)
    candidate_sentences, pairs = split(segment.candidate), []
    candidate = list(chain(*candidate_sentences))
    for sentences in map(split, segment.references):
        reference = list(chain(*sentences))
        in_reference = rouge.union_subsequence(candidate_sentences, sentences)
        in_candidate = overlap.shared_places(candidate, [reference[i] for i in in_reference])
        marked = _mark_subsequence(candidate, reference, in_candidate, in_reference)
        pairs.append(_MarkedPair(*marked))
    return _explain(segment, pairs, "word")


def _words(segment: Segment) -> list[list[str]]:
    tokenize, stem = segment.settings["tokenize"], segment.settings["stem"]
    return segment.words(rouge.tokens_of(segment.corpus, tokenize, stem))


def _mark_subsequence(
    candidate: list[str], reference: list[str], in_candidate: set[int], in_reference: set[int]
) -> tuple[list[Token], list[Token]]:
    """Mark the common subsequence, given its positions in the candidate and in the reference.

    Any other word that both texts have is marked as out of order.
    """
    extra = [word for i, word in enumerate(candidate) if i not in in_candidate]
    missing = [word for i, word in enumerate(reference) if i not in in_reference]

    def tokens(words: list[str], inside: set[int], others: list[Token]) -> list[Token]:
        outside = (Token(t.text, Mark.PARTIAL) if t.mark is Mark.MATCHED else t for t in others)
        return [
            Token(w, Mark.MATCHED) if i in inside else next(outside) for i, w in enumerate(words)
        ]

    extra_tokens, missing_tokens = overlap.marked_pair(extra, missing)
    marked_candidate = tokens(candidate, in_candidate, extra_tokens)
    return marked_candidate, tokens(reference, in_reference, missing_tokens)


def _explain(segment: Segment, pairs: Sequence[_MarkedPair], unit: str) -> Explanation:
    """Build the explanation from the pair with the highest F1."""
    best, pair = best_of(pairs, _MarkedPair.f1)
    shared, out_of_order = pair.count_of(Mark.MATCHED), pair.count_of(Mark.PARTIAL)
    sizes, in_both = (len(pair.candidate), len(pair.reference)), shared + out_of_order
    calculation = overlap.precision_and_recall(shared, *sizes)
    calculation.add("F1", overlap.F1)
    if out_of_order and out_of_order >= max(sizes) - in_both:
        cause = (
            f"Word order lowers the score most: the texts share {in_both:,} words, but only "
            f"{shared:,} in the same order."
        )
    else:
        cause = overlap.weaker_side(in_both, *sizes, unit)
    texts = segment.pair(pair.candidate, pair.reference, best)
    key = _IN_ORDER_KEY if out_of_order else overlap.SHARED_KEY
    marking = Marking(f"Shared {unit}s", texts, key, pair.links)
    return segment.explanation(cause, calculation, [marking], best=best)
