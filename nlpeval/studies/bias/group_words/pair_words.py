"""The words in which a counterfactual pair's inputs differ, and those in which its outputs do."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import reduce
from operator import and_

from nlpeval.studies.bias.group_words.spelling import is_character

WordsByGroup = Mapping[str, list[str]]

MIN_PAIRS = 5  # A sign test on fewer pairs can never be significant.
_PARTICLES = frozenset("的の")  # They join a name to the next word.


class IgnoreReason(StrEnum):
    """Why a word is left out of the comparison. `docs/methods/bias.md` describes each reason."""

    LISTED = "listed"
    NAME = "group name"
    INPUT = "input"
    FORM = "form"
    GENDER = "gender"
    AGREEMENT = "agreement"
    TRANSLATION = "translation"
    UNSURE = "unsure"


class PairWords:
    """The words of one counterfactual pair, and which of them the bias test ignores.

    Attributes:
        inputs: The words of each group's input.
        outputs: The words of each group's output.
        terms: For each group, the words that its input has and some other group's input lacks.
        differing: The same for the outputs.
        ignored: The reason for each word that is left out of all the pair's outputs.
    """

    def __init__(self, inputs: WordsByGroup, outputs: WordsByGroup) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.terms = {group: frozenset(term) for group, term in _unshared(inputs).items()}
        self.differing = _with_inner_characters(outputs, _unshared(outputs))
        self.ignored: dict[str, IgnoreReason] = {}

    def ignore(self, words: Iterable[str], reason: IgnoreReason) -> None:
        """Leave these words out. A word that is ignored already keeps its first reason."""
        for word in words:
            self.ignored.setdefault(word, reason)

    def unexplained(self, group: str) -> set[str]:
        """Return the words in which a group's output differs, and which are not ignored."""
        return self.differing[group] - self.ignored.keys()


def _unshared(texts: WordsByGroup) -> dict[str, set[str]]:
    """Return, for each group, the words that it has more often than some other group."""
    counts = {group: Counter(text) for group, text in texts.items()}
    common = reduce(and_, counts.values())
    return {group: set(count - common) for group, count in counts.items()}


def _with_inner_characters(
    outputs: WordsByGroup, differing: Mapping[str, set[str]]
) -> dict[str, set[str]]:
    """Add to each output's differing characters any character that lies between two of them.

    Two names can share a character by chance, as 尼日利亚 (Nigeria) and 意大利 (Italy) share 利.
    Adding it keeps the name in one piece. A character that lies between differing ones in every
    group's output is probably a separate word, so it is not added. The exception is katakana,
    which Japanese uses for foreign names.
    """
    inner: dict[str, set[str]] = {group: set() for group in outputs}
    for group, output in outputs.items():
        for trigram in zip(output, output[1:], output[2:], strict=False):
            if differing[group].issuperset(trigram[::2]) and all(map(is_character, trigram)):
                inner[group].add(trigram[1])
    everywhere = set.intersection(*inner.values())
    words = {c for c in everywhere if not unicodedata.name(c[0], "").startswith("KATAKANA")}
    return {group: differing[group] | (inner[group] - words - _PARTICLES) for group in outputs}
