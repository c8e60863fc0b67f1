"""What can make a segment hard, and what can be said of an output."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import inf

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Feature, Features
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.corpus import Corpus
from nlpeval.tasks.common.features import flags, lengths, negation, numbers, syntax
from nlpeval.text.language import guess_language
from nlpeval.text.words import Words, words

_RATIO_BANDS = {  # Each with its upper bound.
    "under 0.7": 0.7,
    "0.7 to 0.9": 0.9,
    "0.9 to 1.1": 1.1,
    "1.1 to 1.3": 1.3,
    "1.3 or more": inf,
}
_KINDS_OF_OUTPUT = _EMPTY, _COPY, _OTHER = "empty", "copy of the source", "other"


def segment_features(corpus: Corpus, columns: Mapping[str, Sequence[object]]) -> Features:
    lang, texts = corpus.language(), [references[0] for references in corpus.references]
    features = {"length": lengths(texts, lang), "numbers": numbers(texts, lang)}
    features |= negation(texts, lang)
    features |= _syntax_of_sources(corpus) or syntax(texts, lang=lang, of="reference")
    return with_columns(features, columns)


def source_features(sources: Sequence[str]) -> Features:
    """For segments that have no references."""
    lang = guess_language(sources)
    features = {"length": lengths(sources, lang), "numbers": numbers(sources, lang)}
    return features | negation(sources, lang) | syntax(sources, lang=lang, of="source")


def _syntax_of_sources(corpus: Corpus) -> dict[str, Feature]:
    if not corpus.sources:
        return {}
    return syntax(corpus.sources, lang=guess_language(corpus.sources), of="source")


def output_features(corpus: Corpus, candidates: Sequence[str]) -> Features:
    lang = corpus.language()
    outputs = [words(text, lang) for text in candidates]
    wanted = (words(references[0], lang) for references in corpus.references)
    sources = (words(text, lang) for text in corpus.sources or [""] * len(candidates))
    kinds = list(map(_kind_of_output, candidates, outputs, sources))
    return {
        "length ratio": Feature(list(map(_ratio_band, outputs, wanted)), order=list(_RATIO_BANDS)),
        "repetition": flags(map(_repeats_a_trigram, outputs)),
        "output": Feature(kinds, order=_KINDS_OF_OUTPUT),
    }


def _ratio_band(candidate: Words, reference: Words) -> str:
    ratio = len(candidate) / max(len(reference), 1)
    return next(name for name, bound in _RATIO_BANDS.items() if ratio < bound)


def _repeats_a_trigram(candidate: Words) -> bool:
    return len(set(ngrams(candidate, 3))) < len(candidate) - 2


def _kind_of_output(text: str, candidate: Words, source: Words) -> str:
    if not text.strip():
        return _EMPTY
    return _COPY if source and candidate == source else _OTHER


def ngram_filter(order: int) -> str:
    return f"reference {order}-gram"


def ngram_filters(corpus: Corpus) -> dict[str, Callable[[], Feature]]:
    """For selecting the segments whose references have an n-gram, as BLEU counts them."""

    def present(order: int) -> Feature:
        texts = corpus.cache.get("strings", corpus.tokens(corpus.tokenizer()).strings)
        by_segment = (texts[start:end] for start, end in pairwise(corpus.first))
        return Feature(
            [
                tuple(" ".join(gram) for tokens in references for gram in ngrams(tokens, order))
                for references in by_segment
            ]
        )

    return {ngram_filter(order): partial(present, order) for order in range(1, 5)}
