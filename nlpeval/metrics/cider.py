"""CIDEr-D, equal to pycocoevalcap's on the same tokens, and ×100 as in papers."""

import math
from collections import Counter
from itertools import chain, pairwise

import numpy as np

from nlpeval.metrics.corpus import Corpus, TokenizerSetting
from nlpeval.metrics.measure import Measure, mean_of
from nlpeval.metrics.ngrams import ngrams

_ORDERS, _SIGMA = 4, 6.0
_Vector = dict[tuple[int, ...], float]
_UNDEFINED = (
    "CIDEr-D weighs an n-gram by its rarity across the segments' references, so it needs at "
    "least two segments with different references"
)


def cider(
    corpus: Corpus, *, tokenize: TokenizerSetting = "auto", punctuation: bool = False
) -> list[Measure]:
    name = corpus.tokenizer(tokenize)
    tokens = corpus.tokens(name, lowercase=True)
    if not (punctuation := punctuation or name == "none"):  # The captioning toolkit drops it.
        tokens = tokens.split_each(lambda word: [word] if any(map(str.isalnum, word)) else [])
    texts, size = tokens.lists(), len(corpus.references)
    spans = list(pairwise(corpus.first.tolist()))
    frequency = Counter(
        chain.from_iterable(
            {
                gram
                for text in texts[low:high]
                for n in range(_ORDERS)
                for gram in ngrams(text, n + 1)
            }
            for low, high in spans
        )
    )
    rarity = {gram: math.log(size / count) for gram, count in frequency.items()}

    def vectors(text: list[int]) -> list[_Vector]:
        counts = (Counter(ngrams(text, n + 1)) for n in range(_ORDERS))
        return [{g: n * rarity.get(g, math.log(size)) for g, n in own.items()} for own in counts]

    scores = np.zeros((len(corpus.candidates), size))
    for segment, (low, high) in enumerate(spans):
        references = [(text, vectors(text)) for text in texts[low:high]]
        for system, text in enumerate(texts[corpus.first[-1] + segment :: size]):
            own = vectors(text)
            scores[system, segment] = sum(
                _length_penalty(text, other) * sum(map(_clipped_cosine, own, theirs))
                for other, theirs in references
            ) / (_ORDERS * len(references))
    signature = (
        f"{corpus.nrefs}|variant:D|case:lc|tok:{name}|punct:{'yes' if punctuation else 'no'}"
        f"|idf:these-{size}-segments"
    )
    informative = any(rarity.values())
    return [
        mean_of(
            "CIDEr-D", own, scale=1000, counts=informative, signature=signature, reason=_UNDEFINED
        )
        for own in scores
    ]


def _length_penalty(own: list[int], theirs: list[int]) -> float:
    gap = max(len(own), 1) - max(len(theirs), 1)  # pycocoevalcap measures length in bigrams.
    return math.exp(-(gap**2) / (2 * _SIGMA**2))


def _clipped_cosine(own: _Vector, theirs: _Vector) -> float:
    shared = sum(min(own[gram], theirs[gram]) * theirs[gram] for gram in own.keys() & theirs)
    return shared and shared / (math.hypot(*own.values()) * math.hypot(*theirs.values()))
