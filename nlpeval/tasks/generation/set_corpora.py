"""The corpus of each test set, which has its own tokenizer and language."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nlpeval.metrics.corpus import Corpus
from nlpeval.tasks.common.sets import MOST_SETS
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache

_ONE_LANGUAGE = {"ja-mecab": "ja", "ko-mecab": "ko"}


def corpus_of_set(corpus: Corpus, rows: Ints) -> Corpus:
    """Return `corpus_of` these rows, cached in the whole corpus so that its scores are kept."""
    if len(rows) == len(corpus.references):
        return corpus
    parts = corpus.cache.get("test sets", lambda: Cache(MOST_SETS))
    return parts.get(rows.tobytes(), lambda: corpus_of(corpus, rows))


def corpus_of(corpus: Corpus, rows: Ints) -> Corpus:
    """Return a new corpus of these rows."""

    def take(texts: Sequence[Any]) -> list[Any]:
        return [texts[row] for row in rows]

    part = replace(
        corpus,
        candidates=list(map(take, corpus.candidates)),
        references=take(corpus.references),
        sources=take(corpus.sources) if corpus.sources else None,
        cache=Cache(),
    )
    return _without_foreign_tokenizer(part)


def _without_foreign_tokenizer(part: Corpus) -> Corpus:
    """MeCab is chosen for the sets of its language, and the others keep their own tokenizer."""
    if (meant_for := _ONE_LANGUAGE.get(part.tokenize or "")) is None:
        return part
    by_script = replace(part, tokenize=None, cache=Cache())
    is_foreign = by_script.tokenizer() == "13a" and by_script.language() != meant_for
    return by_script if is_foreign else part
