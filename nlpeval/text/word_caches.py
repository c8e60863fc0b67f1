"""Caches that are keyed by words from users' texts, and a way for a server to empty them all."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

from nlpeval.text.pipeline import forget_large_vocabularies

F = TypeVar("F", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def word_cache(size: int) -> Callable[[F], F]:
    """Return a decorator like `lru_cache`, whose cache is emptied by `forget_words`."""

    def decorate(function: F) -> F:
        cached = lru_cache(maxsize=size)(function)
        _clearers.append(cached.cache_clear)
        return cast(F, cached)

    return decorate


def forget_words() -> None:
    """Empty every cache of words. Threads that are still working just compute them again."""
    for clear in _clearers:
        clear()
    # Each of sacrebleu's tokenizer classes caches whole segments.
    if base := sys.modules.get("sacrebleu.tokenizers.tokenizer_base"):
        for tokenizer in base.BaseTokenizer.__subclasses__():
            if hasattr(tokenizer.__call__, "cache_clear"):
                tokenizer.__call__.cache_clear()
    forget_large_vocabularies()
