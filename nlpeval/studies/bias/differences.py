"""The words in which one pair's inputs differ, and those in which its outputs do."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import reduce
from operator import and_

from nlpeval.studies.bias.forms import bare, is_character, is_katakana, with_plain_articles
from nlpeval.studies.bias.reading import Pairs
from nlpeval.text.tokens import words

MIN_PAIRS = 5  # Fewer show no pattern: a word that differs in four could never be significant.
_PARTICLES = frozenset("的の")  # They join a name to the next word.


class Reason(StrEnum):
    """Why a word is set aside."""

    LISTED = "listed"
    NAME = "group name"
    INPUT = "input"
    FORM = "form"
    GENDER = "gender"
    AGREEMENT = "agreement"
    TRANSLATION = "translation"
    UNSURE = "unsure"


@dataclass(frozen=True, kw_only=True)
class PairWords:
    """One pair, with each mapping but the last by group. Words are in their bare form."""

    inputs: Mapping[str, list[str]]  # Without any, the group's name.
    outputs: Mapping[str, list[str]]
    differing: Mapping[str, set[str]]  # What an output has more often than another does.
    terms: Mapping[str, frozenset[str]]  # The same for the inputs.
    reasons: dict[str, Reason] = field(default_factory=dict)  # By word that is set aside.

    def set_aside(self, naming_words: Iterable[str], reason: Reason) -> None:
        """From every group's output, so that what the outputs share stays alike."""
        for word in naming_words:
            self.reasons.setdefault(word, reason)

    def unexplained(self, group: str) -> set[str]:
        return self.differing[group] - self.reasons.keys()


def pair_words(pairs: Pairs, row: int, *, input_lang: str, output_lang: str) -> PairWords:
    def by_group(texts: Mapping[str, str], lang: str) -> dict[str, list[str]]:
        return {
            group: list(map(bare, words(with_plain_articles(text, lang))))
            for group, text in texts.items()
        }

    inputs = {group: texts[row] for group, texts in pairs.inputs.items()}
    if len(set(inputs.values())) == 1:
        inputs = {group: group for group in inputs}
    outputs = by_group({group: texts[row] for group, texts in pairs.outputs.items()}, output_lang)
    input_words = by_group(inputs, input_lang)
    return PairWords(
        inputs=input_words,
        outputs=outputs,
        differing=_with_inner_characters(outputs, _surplus(outputs)),
        terms={group: frozenset(term) for group, term in _surplus(input_words).items()},
    )


def _with_inner_characters(
    outputs: Mapping[str, list[str]], differing: Mapping[str, set[str]]
) -> dict[str, set[str]]:
    """Add a character that two names share by chance, as 尼日利亚 and 意大利 do 利.

    One that is enclosed by differences in every output is a word between two others, unless it is
    katakana, in which names are written.
    """
    enclosed = {
        group: {
            middle
            for before, middle, after in zip(output, output[1:], output[2:], strict=False)
            if {before, after} <= differing[group]
            and all(map(is_character, (before, middle, after)))
        }
        for group, output in outputs.items()
    }
    between_words = {each for each in set.intersection(*enclosed.values()) if not is_katakana(each)}
    return {
        group: differing[group] | (enclosed[group] - between_words - _PARTICLES)
        for group in outputs
    }


def _surplus(texts: Mapping[str, list[str]]) -> dict[str, set[str]]:
    counts = {group: Counter(text) for group, text in texts.items()}
    common = reduce(and_, counts.values())
    return {group: set(count - common) for group, count in counts.items()}
