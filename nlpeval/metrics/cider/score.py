"""CIDEr-D, equal to pycocoevalcap's on the same tokens, and ×100 as in papers."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.corpus import Corpus, TokenizerSetting, Tokens
from nlpeval.utils.cancellation import cancellable

ORDERS, SIGMA = (1, 2, 3, 4), 6.0
_Ngram = tuple[Any, ...]  # Of token ids when scoring, and of words in an explanation.
_Text = Sequence[int] | Sequence[str]
_Vector = dict[_Ngram, float]
_UNDEFINED = (
    "CIDEr-D weighs an n-gram by its rarity across the segments' references, so it needs at "
    "least two segments with different references"
)


class WeightedText(NamedTuple):
    length: int  # In bigrams, as pycocoevalcap measures it.
    vectors: list[_Vector]  # For each order, its n-grams' counts times their weights.


class NgramWeights:
    """An n-gram weighs more, the fewer segments have it in a reference."""

    def __init__(self, corpus: Corpus, texts: Sequence[_Text]) -> None:
        size, bounds = len(corpus.references), list(pairwise(corpus.first.tolist()))
        self.segments = Counter(
            gram for low, high in cancellable(bounds) for gram in _distinct_ngrams(texts[low:high])
        )
        self._weights = {gram: math.log(size / count) for gram, count in self.segments.items()}
        self._unseen = math.log(size)
        self.is_informative = any(self._weights.values())

    def of(self, gram: _Ngram) -> float:
        return self._weights.get(gram, self._unseen)

    def weighted(self, text: _Text) -> WeightedText:
        by_order = (Counter(ngrams(text, order)) for order in ORDERS)
        vectors = [{gram: n * self.of(gram) for gram, n in counts.items()} for counts in by_order]
        return WeightedText(max(len(text) - 1, 0), vectors)


def cider(
    corpus: Corpus, *, tokenize: TokenizerSetting = "auto", punctuation: bool = False
) -> list[Measure]:
    name = corpus.tokenizer(tokenize)
    punctuation = punctuation or name == "none"
    texts, size = tokens_of(corpus, name, punctuation).lists(), len(corpus.references)
    references = [texts[low:high] for low, high in pairwise(corpus.first.tolist())]
    idf = NgramWeights(corpus, texts)
    scores = np.zeros((len(corpus.candidates), size))
    for segment, of_segment in enumerate(cancellable(references)):
        weighted_references = list(map(idf.weighted, of_segment))
        candidates = map(idf.weighted, texts[corpus.first[-1] + segment :: size])
        for system, candidate in enumerate(candidates):
            scores[system, segment] = fmean(
                _similarity(candidate, reference) for reference in weighted_references
            )
    signature = (
        f"{corpus.nrefs}|variant:D|case:lc|tok:{name}|punct:{'yes' if punctuation else 'no'}"
        f"|idf:these-{size}-segments"
    )
    return [
        mean_of(
            "CIDEr-D",
            values,
            scale=1000,
            counts=idf.is_informative,
            signature=signature,
            reason=_UNDEFINED,
        )
        for values in scores
    ]


def tokens_of(corpus: Corpus, tokenize: TokenizerSetting, punctuation: bool) -> Tokens:
    """Without punctuation, as in the captioning toolkit, unless the text is tokenised already."""
    name = corpus.tokenizer(tokenize)
    tokens = corpus.tokens(name, lowercase=True)
    if punctuation or name == "none":
        return tokens
    return tokens.split_each(lambda word: [word] if any(map(str.isalnum, word)) else [])


def _distinct_ngrams(texts: Sequence[_Text]) -> set[_Ngram]:
    return {gram for text in texts for order in ORDERS for gram in ngrams(text, order)}


def _similarity(candidate: WeightedText, reference: WeightedText) -> float:
    cosines = map(clipped_cosine, candidate.vectors, reference.vectors)
    return length_penalty(candidate, reference) * sum(cosines) / len(ORDERS)


def length_penalty(candidate: WeightedText, reference: WeightedText) -> float:
    return math.exp(-((candidate.length - reference.length) ** 2) / (2 * SIGMA**2))


def clipped_cosine(candidate: _Vector, reference: _Vector) -> float:
    shared = sum(
        min(candidate[gram], reference[gram]) * reference[gram]
        for gram in candidate.keys() & reference
    )
    if not shared:  # Then a vector may have no length.
        return 0.0
    return shared / (math.hypot(*candidate.values()) * math.hypot(*reference.values()))
