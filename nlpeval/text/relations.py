"""How two words are related: the evidence behind each link of the `meaning` metric."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from rapidfuzz.distance import Indel

from nlpeval.text import wordnet
from nlpeval.text.language import lemma

_SENSES = 3  # Rarer senses link nearly everything to everything.
_STEPS = 2  # How far up a broader term may be.
_SPELLING = 0.65


class Relation(StrEnum):
    SAME = "same form"
    LEMMA = "same lemma"
    SYNONYM = "synonym"
    DERIVED = "same root"
    BROADER = "broader term"
    NARROWER = "narrower term"
    SPELLING = "similar spelling"
    ANTONYM = "antonym"


@dataclass(frozen=True, slots=True)
class _Entry:
    bases: frozenset[str]
    senses: frozenset[int] = frozenset()
    similar: frozenset[int] = frozenset()
    derived: frozenset[int] = frozenset()
    parents: frozenset[int] = frozenset()
    ancestors: frozenset[int] = frozenset()
    antonyms: frozenset[str] = frozenset()


@lru_cache(maxsize=2**15)
def _entry(word: str, lang: str, content: bool) -> _Entry:
    bases = frozenset({word, lemma(word, lang)})
    if lang != "en" or not content:  # WordNet would read "a" as an ampere and "in" as an inch.
        return _Entry(bases)
    senses = wordnet.senses(word, _SENSES)
    synsets = [wordnet.synset(number) for number in senses]
    parents = level = {number for synset in synsets for number in synset.hypernyms}
    ancestors = set(level)
    for _ in range(_STEPS - 1):
        ancestors |= (level := {up for number in level for up in wordnet.synset(number).hypernyms})
    return _Entry(
        bases | {form for _, form in wordnet.entries(word)},
        frozenset(senses),
        frozenset(number for synset in synsets for number in synset.similar),
        frozenset(number for synset in synsets for number in synset.derived),
        frozenset(parents),
        frozenset(ancestors),
        frozenset(wordnet.antonyms(word, _SENSES)),
    )


@lru_cache(maxsize=2**18)
def relation(word: str, other: str, lang: str, content: bool) -> Relation | None:
    """What `word` is to `other`. Senses and spelling are compared only for content words."""
    if word == other:
        return Relation.SAME
    a, b = _entry(word, lang, content), _entry(other, lang, content)
    if not a.bases.isdisjoint(b.bases):
        return Relation.LEMMA
    if not content:
        return None
    if not a.antonyms.isdisjoint(b.bases) or not b.antonyms.isdisjoint(a.bases):
        return Relation.ANTONYM
    if not a.senses.isdisjoint(b.senses) or not a.similar.isdisjoint(b.senses):
        return Relation.SYNONYM
    if not a.derived.isdisjoint(b.senses) or not b.derived.isdisjoint(a.senses):
        return Relation.DERIVED
    if not a.senses.isdisjoint(b.ancestors):
        return Relation.BROADER
    if not b.senses.isdisjoint(a.ancestors):
        return Relation.NARROWER
    # Siblings (Monday, Sunday) and numbers (1990, 1991) look alike and mean different things.
    comparable = a.parents.isdisjoint(b.parents) and word.isalpha() and other.isalpha()
    long_enough = min(len(word), len(other)) > 4
    if comparable and long_enough and Indel.normalized_similarity(word, other) >= _SPELLING:
        return Relation.SPELLING
    return None
