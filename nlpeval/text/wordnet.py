"""Look up words in WordNet 3.0, using the bundled index that `scripts/build_wordnet.py` writes."""

import lzma
from dataclasses import dataclass
from functools import cache

from nlpeval.core.bundle import bundled
from nlpeval.text.word_caches import word_cache

# WordNet's rules for removing regular inflections, as `ending>replacement`.
_ENDINGS = {
    "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}
_RULES = {pos: [rule.split(">") for rule in rules.split()] for pos, rules in _ENDINGS.items()}


@dataclass(frozen=True)
class Synset:
    """A set of words that share a sense, with the numbers of its related synsets."""

    words: tuple[str, ...]
    hypernyms: tuple[int, ...]
    similar: tuple[int, ...]
    derived: tuple[int, ...]
    # Each is (the word's position here, the opposite synset, the antonym's position in it).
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
    """Return the synset with this number."""
    words, *links, antonyms = (part.split() for part in _index()[0][number].split("\t"))
    hypernyms, similar, derived = (tuple(map(int, part)) for part in links)
    opposed = tuple(tuple(map(int, link.split(":"))) for link in antonyms)
    return Synset(
        words=tuple(words), hypernyms=hypernyms, similar=similar, derived=derived, antonyms=opposed
    )


@word_cache(2**16)
def entries(word: str) -> dict[tuple[str, str], list[int]]:
    """Return the word's synsets by (part of speech, base form), with the most common first."""
    _, lemmas, irregular = _index()
    by_entry = {}
    for pos, rules in _RULES.items():
        regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
        for form in [word, *(irregular.get(f"{pos} {word}", "").split() or regular)]:
            if numbers := lemmas.get(f"{pos} {form}"):
                by_entry[pos, form] = [int(number) for number in numbers.split()]
    return by_entry


def senses(word: str, most: int | None = None) -> list[int]:
    """Return the word's synsets. `most` limits how many are taken from each of its entries."""
    return [number for numbers in entries(word).values() for number in numbers[:most]]


def antonyms(word: str, most: int | None = None) -> list[str]:
    """Return the word's antonyms. `most` limits how many senses are used from each entry.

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
