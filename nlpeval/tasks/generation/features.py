"""The features of segments and of outputs that scores can be sliced by."""

from bisect import bisect_right
from collections.abc import Sequence

from nlpeval.analysis.slices.phrasing import for_names
from nlpeval.core.evaluation import Feature, Features
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.corpus import Corpus
from nlpeval.tasks.common.features import containing, lengths, negation, numbers, syntax
from nlpeval.text.language import guess_language
from nlpeval.text.words import words

_RATIO_BOUNDS = (0.7, 0.9, 1.1, 1.3)
_RATIO_BANDS = ("under 0.7", "0.7 to 0.9", "0.9 to 1.1", "1.1 to 1.3", "1.3 or more")
_RATIO_PHRASES = for_names("{rows} with an output-to-reference length ratio of {value}")
_OUTPUT_KINDS = _EMPTY, _COPY, _OTHER = "empty", "copy of the source", "other"


def segment_features(corpus: Corpus) -> Features:
    """Return the features of each first reference. Syntax features use the source if possible."""
    lang, texts = corpus.language(), [references[0] for references in corpus.references]
    grammar = _source_syntax(corpus.sources) or syntax(texts, lang=lang, of="reference")
    return {**_word_features(texts, lang, "reference"), **grammar}


def source_features(corpus: Corpus) -> Features:
    """Return the features of each segment's source, for data that has no references."""
    if not (sources := corpus.sources):
        return {}
    return {**_word_features(sources, guess_language(sources), "source"), **_source_syntax(sources)}


def _word_features(texts: Sequence[str], lang: str, of: str) -> Features:
    features = {"length": lengths(texts, lang, f"{of}s"), "numbers": numbers(texts, lang, of)}
    return features | negation(texts, lang, of)


def _source_syntax(sources: Sequence[str] | None) -> Features:
    return syntax(sources, lang=guess_language(sources), of="source") if sources else {}


def output_features(system: int, corpus: Corpus) -> Features:
    """Return the features of one system's outputs: their length, repetition and copying."""
    lang, bands, repeats, kinds = corpus.language(), [], [], []
    for row, text in enumerate(corpus.candidates[system]):
        output, reference = words(text, lang), words(corpus.references[row][0], lang)
        source = words(corpus.sources[row], lang) if corpus.sources else []
        ratio = len(output) / max(len(reference), 1)
        bands.append(_RATIO_BANDS[bisect_right(_RATIO_BOUNDS, ratio)])
        repeats.append(len(set(ngrams(output, 3))) < len(output) - 2)
        kind = _COPY if source and output == source else _OTHER
        kinds.append(kind if text.strip() else _EMPTY)
    return {
        "length ratio": Feature(bands, order=_RATIO_BANDS, phrases=_RATIO_PHRASES),
        "repetition": containing(repeats, "repetition", "output"),
        "output": Feature(kinds, order=_OUTPUT_KINDS),
    }
