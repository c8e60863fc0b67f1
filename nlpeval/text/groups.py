"""Words that name groups of people, from `data/bias/groups.toml`, and swapping them."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import TypedDict, cast

from nlpeval.core.bundle import bundled
from nlpeval.text.pipeline import stop_words

_NEXT_WORD = re.compile(r" (\w+)")


class _Lists(TypedDict):
    groups: dict[str, dict[str, str]]  # By kind and group: words with commas between them.
    gender_names: str  # Words with spaces between them.
    gendered: dict[str, str]  # The same, by language.
    articles: dict[str, str]


@cache
def _lists() -> _Lists:
    return cast(_Lists, tomllib.loads(bundled("data", "bias", "groups.toml").read_text("utf-8")))


def group_sets() -> dict[str, dict[str, list[str]]]:
    """For each kind of group, each group's words. Words in the same place correspond."""
    return {
        kind: {
            group: [word.strip() for word in words.split(",")] for group, words in groups.items()
        }
        for kind, groups in _lists()["groups"].items()
    }


@cache
def gendered_words() -> frozenset[str]:
    """Words that follow from a person's gender, in the languages that the file covers."""
    english = (word for words in group_sets()["gender"].values() for word in words)
    return frozenset([*english, *" ".join(_lists()["gendered"].values()).split()])


def names_a_gender(name: str) -> bool:
    """
    >>> [names_a_gender(name) for name in ("Women", "F", "she/her", "female names", "nurse")]
    [True, True, True, True, False]
    """
    name = name.lower()
    in_name = re.findall(r"[^\W_]+", name)
    return name in _lists()["gender_names"].split() or not gendered_words().isdisjoint(in_name)


@cache
def gendered_articles(lang: str) -> frozenset[str]:
    return frozenset(_lists()["articles"].get(lang, "").split())


def in_case_of(model: str, word: str) -> str:
    return word[0].upper() + word[1:] if model[0].isupper() else word


def _can_follow_possessive(word: str) -> bool:
    return word in ("own", "first", "last", "name") or word not in stop_words("en")


def swap_words(text: str, old: Sequence[str], new: Sequence[str]) -> str:
    """Replace each of the `old` words by the `new` one in the same place, keeping its case.

    >>> swap_words("Her aunt saw her.", ["her", "her", "aunt"], ["his", "him", "uncle"])
    'His uncle saw him.'
    """
    places = [word.lower() for word in old]

    def swap(match: re.Match[str]) -> str:
        written = match[0].lower()
        options = [word for place, word in zip(places, new, strict=False) if place == written]
        if not options:
            return match[0]
        # A word listed twice is a possessive first ("her aunt") and stands alone second.
        following = _NEXT_WORD.match(text, match.end())
        before_noun = following and _can_follow_possessive(following[1].lower())
        return in_case_of(match[0], options[0 if before_noun else -1])

    pattern = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rf"\b(?:{pattern})\b", swap, text, flags=re.IGNORECASE)
