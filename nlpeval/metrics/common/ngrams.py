"""Count clipped n-gram matches, for BLEU, chrF and ROUGE-N."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from nlpeval.metrics.corpus import Corpus, Tokens
from nlpeval.utils.arrays import Ints

T = TypeVar("T")
# With fewer tokens than this, plain Python finishes sooner than Numba could compile the loop.
COMPILE_FROM = 200_000


@dataclass(frozen=True)
class NgramMatches:
    """N-gram counts for a corpus. The last axis of each array is the n-gram order.

    Attributes:
        each: The matches against each reference, as systems × references.
        pooled: The matches against all of a segment's references together, as systems × segments.
            An n-gram is clipped at its highest count in any one reference.
        candidate_totals: The number of n-grams in each candidate, as systems × segments.
        reference_totals: The number of n-grams in each reference.
    """

    each: Ints
    pooled: Ints
    candidate_totals: Ints
    reference_totals: Ints


def ngrams(tokens: Sequence[T], order: int) -> Iterator[tuple[T, ...]]:
    """Yield each run of `order` consecutive tokens."""
    return zip(*(tokens[start:] for start in range(order)), strict=False)


def count_matches(corpus: Corpus, tokens: Tokens, order: int) -> NgramMatches:
    """Count the matching n-grams of every length from 1 to `order`."""
    systems, segments = len(corpus.candidates), len(corpus.references)
    each = np.zeros((systems, corpus.first[-1], order), np.int64)
    pooled = np.zeros((systems, segments, order), np.int64)
    if len(tokens.ids) < COMPILE_FROM:
        _count(tokens.lists(), corpus.first.tolist(), each, pooled)
    else:
        from nlpeval.metrics.common import kernels

        with kernels.logging_compilation():
            kernels.count_ngrams(tokens.ids, tokens.starts, corpus.first, each, pooled)
    candidate_totals, reference_totals = (
        np.maximum(lengths[..., None] - np.arange(order), 0)
        for lengths in corpus.sides(tokens.lengths)
    )
    return NgramMatches(each, pooled, candidate_totals, reference_totals)


def _count(texts: list[list[int]], first: list[int], each: Ints, pooled: Ints) -> None:
    systems, segments, orders = pooled.shape
    for segment, (low, high) in enumerate(pairwise(first)):
        for n in range(orders):
            references = [Counter(ngrams(text, n + 1)) for text in texts[low:high]]
            for system in range(systems):
                candidate = Counter(ngrams(texts[first[-1] + system * segments + segment], n + 1))
                caps = [[ref.get(gram, 0) for gram in candidate] for ref in references]
                each[system, low:high, n] = [sum(map(min, candidate.values(), cap)) for cap in caps]
                highest = map(max, *caps) if len(caps) > 1 else caps[0]
                pooled[system, segment, n] = sum(map(min, candidate.values(), highest))
