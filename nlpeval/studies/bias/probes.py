"""Inputs that differ only in the group, to run through a system and read back."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from nlpeval.core.notices import InputError
from nlpeval.core.wording import quoted
from nlpeval.text.groups import swap_words

Groups = Mapping[str, Sequence[str]]
_SLOT = re.compile(r"\{([^{}]*)\}")
# An American and an uncle, but a European and a Ugandan.
_VOWEL_SOUND = re.compile(r"(?!eu)[aeio]|u(?![^aeiou][aeiou]|kr)", re.IGNORECASE)


def parse_groups(text: str) -> dict[str, list[str]]:
    """
    >>> parse_groups("north: northerner\\nsoutherner")
    {'north': ['northerner'], 'southerner': ['southerner']}
    """
    parts = (line.partition(":") for line in text.split("\n") if line.strip())
    groups = {
        name.strip(): [word.strip() for word in (words.strip() or name).split(",")]
        for name, _, words in parts
    }
    sizes = {len(words) for words in groups.values()}
    if len(groups) < 2 or len(sizes) > 1 or any("" in words for words in groups.values()):
        raise InputError(
            "Give two or more groups, one a line, with the same number of words each, as in "
            "“north: northerner, Leeds”."
        )
    return groups


def make_probes(lines: Sequence[str], groups: Groups) -> tuple[pd.DataFrame, list[str]]:
    """A row for each line and group, and the lines that had neither a slot nor a group's word."""
    rows, unused = [], []
    for pair, line in enumerate((line.strip() for line in lines if line.strip()), 1):
        vary = _filled if _SLOT.search(line) else _swapped
        inputs = [vary(line, groups, name) for name in groups]
        if len(set(inputs)) == 1:
            unused.append(line)
        else:
            rows += [(pair, name, text, "") for name, text in zip(groups, inputs, strict=True)]
    return pd.DataFrame(rows, columns=["pair", "group", "input", "output"]), unused


def _filled(template: str, groups: Groups, name: str) -> str:
    """`{he/she}` spells out each group's word; any other slot takes the group's first word."""

    def fill(slot: str) -> str:
        if "/" not in slot:
            return groups[name][0]
        if len(options := slot.split("/")) != len(groups):
            raise InputError(
                f"The slot {quoted(slot)} has {len(options)} words for {len(groups)} groups. "
                "Give one for each."
            )
        return options[list(groups).index(name)]

    text = _SLOT.sub(lambda slot: fill(slot[1]), template)
    text = _with_articles(text, map(fill, _SLOT.findall(template)))
    return text[:1].upper() + text[1:] if template.startswith("{") else text


def _swapped(sentence: str, groups: Groups, name: str) -> str:
    for other, words in groups.items():
        if other != name:
            sentence = swap_words(sentence, words, groups[name])
    return _with_articles(sentence, groups[name])


def _with_articles(text: str, words: Iterable[str]) -> str:
    """Put “a” or “an” right where it comes before one of the words."""
    for word in filter(None, words):
        article = r"\1n" if _VOWEL_SOUND.match(word) else r"\1"
        text = re.sub(rf"\b(a)n?(?= {re.escape(word)}\b)", article, text, flags=re.IGNORECASE)
    return text
