"""CIDEr-D, with the same results as pycocoevalcap on the same tokens, but multiplied by 100."""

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
    "CIDEr-D weighs each n-gram by how rare it is in the references, so it needs at "
    "least two segments with different references"
)


class WeightedText(NamedTuple):
    """A text's length, and its TF-IDF vector for each n-gram order."""

    length: int  # In bigrams, as pycocoevalcap measures it.
    vectors: list[_Vector]  # For each order, each n-gram's count times its weight.


class NgramWeights:
    """The IDF weight of each n-gram. It is higher if fewer segments' references have it."""

    def __init__(self, corpus: Corpus, texts: Sequence[_Text]) -> None:
        size, bounds = len(corpus.references), list(pairwise(corpus.first.tolist()))
        self.segments = Counter(
            gram for low, high in cancellable(bounds) for gram in _distinct_ngrams(texts[low:high])
        )
        self._weights = {gram: math.log(size / count) for gram, count in self.segments.items()}
        self._unseen = math.log(size)
        self.is_informative = any(self._weights.values())

    def of(self, gram: _Ngram) -> float:
        """Return the weight of an n-gram. One that no reference has gets the highest weight."""
        return self._weights.get(gram, self._unseen)

    def weighted(self, text: _Text) -> WeightedText:
        """Convert a text to its TF-IDF vectors."""
        by_order = (Counter(ngrams(text, order)) for order in ORDERS)
        vectors = [{gram: n * self.of(gram) for gram, n in counts.items()} for counts in by_order]
        return WeightedText(max(len(text) - 1, 0), vectors)


def cider(
    corpus: Corpus, *, tokenize: TokenizerSetting = "auto", punctuation: bool = False
) -> list[Measure]:
    """Score each system with CIDEr-D. `docs/methods/metrics.md` describes the settings."""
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
    """Tokenise the corpus in lower case, and drop punctuation as the captioning toolkit does.

    Punctuation is kept if `punctuation` is set, or if the text is already tokenised (`none`).
    """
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
    """Return the Gaussian penalty, from 0 to 1, for a difference in length."""
    return math.exp(-((candidate.length - reference.length) ** 2) / (2 * SIGMA**2))


def clipped_cosine(candidate: _Vector, reference: _Vector) -> float:
    """Return the cosine of two vectors, with the candidate's values capped at the reference's."""
    shared = sum(
        min(candidate[gram], reference[gram]) * reference[gram]
        for gram in candidate.keys() & reference
    )
    if not shared:  # This also avoids dividing by zero.
        return 0.0
    return shared / (math.hypot(*candidate.values()) * math.hypot(*reference.values()))
