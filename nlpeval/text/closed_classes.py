"""Each language's function words and negation words, from `data/closed-classes.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from nlpeval.core.bundle import bundled
from nlpeval.text.pipeline import stop_words


@dataclass(frozen=True)
class ClosedClasses:
    """The word lists of one language. The data file describes each field."""

    function: frozenset[str]
    negators: frozenset[str]
    negated_verbs: Mapping[str, str]
    prefixes: frozenset[str]
    seldom_numbers: frozenset[str]


@cache
def closed_classes(lang: str) -> ClosedClasses:
    """Return the word lists of a language. They are empty if the data file does not cover it."""
    entry = tomllib.loads(bundled("data", "closed-classes.toml").read_text("utf-8")).get(lang, {})

    def word_set(field: str) -> frozenset[str]:
        return frozenset(entry.get(field, "").split())

    return ClosedClasses(
        function=word_set("function"),
        negators=word_set("negators"),
        negated_verbs=entry.get("negated_verbs", {}),
        prefixes=word_set("prefixes"),
        seldom_numbers=word_set("seldom_numbers"),
    )


@cache
def function_words(lang: str) -> frozenset[str]:
    """Return a language's function words: our own list, or else spaCy's stop words."""
    classes = closed_classes(lang)
    return classes.function or stop_words(lang) - classes.negators


def negated_verb(word: str) -> str | None:
    """Return the verb in a lower-case English negative contraction, or `None` for any other word.

    >>> [negated_verb(word) for word in ("isn't", "won't", "knot")]
    ['is', 'will', None]
    """
    if irregular := closed_classes("en").negated_verbs.get(word):
        return irregular
    verb = word.removesuffix("n't")
    return verb if verb and verb != word else None
