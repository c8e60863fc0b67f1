"""What is remembered of the words in users' texts. A server forgets it along with the texts."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

from nlpeval.text.pipeline import forget_large_vocabularies

F = TypeVar("F", bound=Callable[..., Any])

# These keep whole segments, in a cache that belongs to the class.
_SACREBLEU_TOKENIZERS = {
    "tokenizer_13a": "Tokenizer13a",
    "tokenizer_char": "TokenizerChar",
    "tokenizer_intl": "TokenizerV14International",
    "tokenizer_ja_mecab": "TokenizerJaMecab",
    "tokenizer_ko_mecab": "TokenizerKoMecab",
    "tokenizer_re": "TokenizerRegexp",
    "tokenizer_zh": "TokenizerZh",
}
_clearers: list[Callable[[], None]] = []


def word_cache(size: int) -> Callable[[F], F]:
    """An `lru_cache` that `forget_words` empties."""

    def decorate(function: F) -> F:
        cached = lru_cache(maxsize=size)(function)
        _clearers.append(cached.cache_clear)
        return cast(F, cached)

    return decorate


def forget_words() -> None:
    """Safe while other threads work: they only find their words again."""
    for clear in _clearers:
        clear()
    for module, name in _SACREBLEU_TOKENIZERS.items():
        if tokenizer := getattr(sys.modules.get(f"sacrebleu.tokenizers.{module}"), name, None):
            tokenizer.__call__.cache_clear()
    forget_large_vocabularies()
