"""CIDEr-D, equal to pycocoevalcap's on the same tokens, and ×100 as in papers."""

import math
from collections import Counter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.stopping import stoppable
from nlpeval.metrics.corpus import Corpus, TokenizerSetting
from nlpeval.metrics.ngrams import ngrams

_ORDERS, _SIGMA = (1, 2, 3, 4), 6.0
_Vector = dict[tuple[int, ...], float]
_UNDEFINED = (
    "CIDEr-D weighs an n-gram by its rarity across the segments' references, so it needs at "
    "least two segments with different references"
)


class _Weighted(NamedTuple):
    length: int  # In bigrams, as pycocoevalcap measures it.
    vectors: list[_Vector]  # For each order, its n-grams' counts times their rarity.


def cider(
    corpus: Corpus, *, tokenize: TokenizerSetting = "auto", punctuation: bool = False
) -> list[Measure]:
    name = corpus.tokenizer(tokenize)
    tokens = corpus.tokens(name, lowercase=True)
    punctuation = punctuation or name == "none"
    if not punctuation:  # The captioning toolkit drops it.
        tokens = tokens.split_each(lambda word: [word] if any(map(str.isalnum, word)) else [])
    texts, size = tokens.lists(), len(corpus.references)
    references = [texts[low:high] for low, high in pairwise(corpus.first.tolist())]
    frequency = Counter(
        gram for of_segment in stoppable(references) for gram in _distinct_ngrams(of_segment)
    )
    rarity = {gram: math.log(size / count) for gram, count in frequency.items()}
    unseen = math.log(size)

    def weighted(text: list[int]) -> _Weighted:
        by_order = (Counter(ngrams(text, order)) for order in _ORDERS)
        vectors = [
            {gram: count * rarity.get(gram, unseen) for gram, count in counts.items()}
            for counts in by_order
        ]
        return _Weighted(max(len(text) - 1, 0), vectors)

    scores = np.zeros((len(corpus.candidates), size))
    for segment, of_segment in enumerate(stoppable(references)):
        weighted_references = list(map(weighted, of_segment))
        candidates = map(weighted, texts[corpus.first[-1] + segment :: size])
        for system, candidate in enumerate(candidates):
            scores[system, segment] = fmean(
                _similarity(candidate, reference) for reference in weighted_references
            )
    signature = (
        f"{corpus.nrefs}|variant:D|case:lc|tok:{name}|punct:{'yes' if punctuation else 'no'}"
        f"|idf:these-{size}-segments"
    )
    informative = any(rarity.values())
    return [
        mean_of(
            "CIDEr-D",
            values,
            scale=1000,
            counts=informative,
            signature=signature,
            reason=_UNDEFINED,
        )
        for values in scores
    ]


def _distinct_ngrams(texts: list[list[int]]) -> set[tuple[int, ...]]:
    return {gram for text in texts for order in _ORDERS for gram in ngrams(text, order)}


def _similarity(candidate: _Weighted, reference: _Weighted) -> float:
    penalty = math.exp(-((candidate.length - reference.length) ** 2) / (2 * _SIGMA**2))
    return penalty * sum(map(_clipped_cosine, candidate.vectors, reference.vectors)) / len(_ORDERS)


def _clipped_cosine(candidate: _Vector, reference: _Vector) -> float:
    shared = sum(
        min(candidate[gram], reference[gram]) * reference[gram]
        for gram in candidate.keys() & reference
    )
    if not shared:  # Then a vector may have no length.
        return 0.0
    return shared / (math.hypot(*candidate.values()) * math.hypot(*reference.values()))
