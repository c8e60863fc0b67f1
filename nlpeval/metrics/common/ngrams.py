"""Clipped n-gram matches: the counting behind BLEU, chrF and ROUGE-N."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from nlpeval.metrics.corpus import Corpus, Tokens
from nlpeval.utils.arrays import Ints

T = TypeVar("T")
# Below this many tokens, plain Python is done before the kernel could compile.
COMPILE_FROM = 200_000


@dataclass(frozen=True)
class Matches:
    """Counts whose last axis is the order."""

    each: Ints  # systems × references
    pooled: Ints  # systems × segments, clipped at the highest count in any one reference
    candidate_totals: Ints  # systems × segments
    reference_totals: Ints  # references


def ngrams(tokens: Sequence[T], order: int) -> Iterator[tuple[T, ...]]:
    return zip(*(tokens[start:] for start in range(order)), strict=False)


def count_matches(corpus: Corpus, tokens: Tokens, order: int) -> Matches:
    systems, segments = len(corpus.candidates), len(corpus.references)
    each = np.zeros((systems, corpus.first[-1], order), np.int64)
    pooled = np.zeros((systems, segments, order), np.int64)
    if len(tokens.ids) < COMPILE_FROM:
        _count(tokens.lists(), corpus.first.tolist(), each, pooled)
    else:
        from nlpeval.metrics.common import kernels

        with kernels.telling_of_compiling():
            kernels.count_ngrams(tokens.ids, tokens.starts, corpus.first, each, pooled)
    candidate_totals, reference_totals = (
        np.maximum(lengths[..., None] - np.arange(order), 0)
        for lengths in corpus.sides(tokens.lengths)
    )
    return Matches(each, pooled, candidate_totals, reference_totals)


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
