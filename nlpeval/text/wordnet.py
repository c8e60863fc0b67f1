"""WordNet 3.0's relations, from the index that `scripts/build_wordnet.py` writes."""

import lzma
from dataclasses import dataclass
from functools import cache

from nlpeval.core.bundle import bundled
from nlpeval.text.word_caches import word_cache

# WordNet's own rules for taking a regular inflection off, as `ending>replacement`.
_ENDINGS = {
    "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}
_RULES = {pos: [rule.split(">") for rule in rules.split()] for pos, rules in _ENDINGS.items()}


@dataclass(frozen=True)
class Synset:
    """Words that share a sense, and the numbers of related synsets."""

    words: tuple[str, ...]
    hypernyms: tuple[int, ...]
    similar: tuple[int, ...]
    derived: tuple[int, ...]
    # Each is the place of a word here, the opposite synset, and the place of the antonym there.
    antonyms: tuple[tuple[int, ...], ...]


@cache
def _index() -> tuple[list[str], dict[str, str], dict[str, str]]:
    text = lzma.decompress(bundled("data", "wordnet", "index.txt.xz").read_bytes()).decode()
    synsets, lemmas, irregular = text.split("\n\n")
    return synsets.split("\n"), _lookup(lemmas), _lookup(irregular)


def _lookup(block: str) -> dict[str, str]:
    cells = block.replace("\n", "\t").split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=True))


@cache
def synset(number: int) -> Synset:
    words, *links, antonyms = (part.split() for part in _index()[0][number].split("\t"))
    hypernyms, similar, derived = (tuple(map(int, part)) for part in links)
    opposed = tuple(tuple(map(int, link.split(":"))) for link in antonyms)
    return Synset(
        words=tuple(words), hypernyms=hypernyms, similar=similar, derived=derived, antonyms=opposed
    )


@word_cache(2**16)
def entries(word: str) -> dict[tuple[str, str], list[int]]:
    """The synsets, commonest first, of each part of speech and base form that fits the word."""
    _, lemmas, irregular = _index()
    by_entry = {}
    for pos, rules in _RULES.items():
        regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
        for form in [word, *(irregular.get(f"{pos} {word}", "").split() or regular)]:
            if numbers := lemmas.get(f"{pos} {form}"):
                by_entry[pos, form] = [int(number) for number in numbers.split()]
    return by_entry


def senses(word: str, most: int | None = None) -> list[int]:
    """The word's synsets; with `most`, only that many of each entry."""
    return [number for numbers in entries(word).values() for number in numbers[:most]]


def antonyms(word: str, most: int | None = None) -> list[str]:
    """The opposites of the word's `senses`.

    >>> antonyms("hotter", most=1)
    ['cold']
    """
    return [
        synset(opposite).words[antonym_place].lower()
        for (_, form), numbers in entries(word).items()
        for sense in map(synset, numbers[:most])
        for place, opposite, antonym_place in sense.antonyms
        if sense.words[place].lower() == form
    ]
