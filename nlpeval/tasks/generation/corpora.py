"""A separate corpus for each test set, so that each gets its own tokenizer and language."""

from dataclasses import replace
from typing import NamedTuple

from nlpeval.metrics.corpus import Corpus
from nlpeval.tasks.common.sets import MOST_SETS
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache

_MECAB_LANGUAGES = {"ja-mecab": "ja", "ko-mecab": "ko"}


class SetCorpus(NamedTuple):
    """One test set: its row numbers in the whole evaluation, and a corpus of only those rows."""

    rows: Ints
    corpus: Corpus


def corpus_of_set(whole: Corpus, rows: Ints) -> Corpus:
    """Return the corpus of a test set. It is cached, and with it the scores computed on it."""
    if len(rows) == len(whole.references):
        return whole
    corpora = whole.cache.get("test sets", lambda: Cache(MOST_SETS))
    return corpora.get(rows.tobytes(), lambda: subcorpus(whole, rows))


def subcorpus(whole: Corpus, rows: Ints) -> Corpus:
    """Return a new corpus of these rows.

    If the user chose a MeCab tokenizer, it is dropped for text that is clearly in another language.
    """
    part = replace(
        whole,
        candidates=[[texts[row] for row in rows] for texts in whole.candidates],
        references=[whole.references[row] for row in rows],
        sources=[whole.sources[row] for row in rows] if whole.sources else None,
        cache=Cache(),
    )
    if mecab_language := _MECAB_LANGUAGES.get(whole.tokenize or ""):
        automatic = replace(part, tokenize=None, cache=Cache())
        if automatic.tokenizer() == "13a" and automatic.language() != mecab_language:
            return automatic
    return part
