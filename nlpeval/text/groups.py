"""Words that name groups of people, from `data/bias/groups.toml`, and a function to swap them."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from typing import TypedDict, cast

from nlpeval.core.bundle import bundled
from nlpeval.text.pipeline import stop_words
from nlpeval.utils.wording import capitalised

_FOLLOWING_WORDS = re.compile(r"(?: \w+)*")
# Verbs that can take two objects. Verbs of giving nearly always do ("gave her advice"), while verbs
# of sending often take just one ("sent her letter").
_GIVING = re.compile(r"g[ai]v(?:e[sn]?|ing)|(?:hand|offer|wish)(?:e?s|ed)?|len(?:ds?|t)|owe[sd]?")
_SENDING = re.compile(r"sen(?:ds?|t)|brings?|brought|buys?|bought")
# If one of these follows the noun, "her" is possessive: "gave her keys to", "gave her cat a".
_AFTER_A_POSSESSION = frozenset(["to", "away", "back", "up", "over", "a", "an", "the", "some"])


class _GroupLists(TypedDict):
    groups: dict[str, dict[str, str]]  # Comma-separated words, by kind and group.
    gender_names: str  # Space-separated words.
    gendered: dict[str, str]  # Space-separated words, by language.
    articles: dict[str, str]


@cache
def _lists() -> _GroupLists:
    return cast(
        _GroupLists, tomllib.loads(bundled("data", "bias", "groups.toml").read_text("utf-8"))
    )


def group_sets() -> dict[str, dict[str, list[str]]]:
    """Return each group's words, by kind of group, such as gender.

    Within one kind, words at the same position are counterparts, like "he" and "she".
    """
    return {
        kind: {
            group: [word.strip() for word in words.split(",")] for group, words in groups.items()
        }
        for kind, groups in _lists()["groups"].items()
    }


@cache
def gendered_words() -> frozenset[str]:
    """Return the words that reveal a person's gender, in all the languages of the data file."""
    english = (word for words in group_sets()["gender"].values() for word in words)
    return frozenset([*english, *" ".join(_lists()["gendered"].values()).split()])


def are_genders(names: Iterable[str]) -> bool:
    """Return whether every group name indicates a gender, and they are not all the same one.

    >>> are_genders(["M", "F"]), are_genders(["old men", "young men"]), are_genders(["he", "nurse"])
    (True, False, False)
    """
    genders = {_gender_in(name.lower()) for name in names}
    return len(genders) > 1 and all(genders)


def _gender_in(name: str) -> frozenset[str]:
    if name in _lists()["gender_names"].split():
        return frozenset([name])
    return gendered_words().intersection(re.findall(r"[^\W_]+", name))


@cache
def gendered_articles(lang: str) -> frozenset[str]:
    """Return the articles that depend on gender in this language, such as "der" and "die"."""
    return frozenset(_lists()["articles"].get(lang, "").split())


def in_case_of(model: str, word: str) -> str:
    """Capitalise `word` if `model` starts with a capital letter."""
    return capitalised(word) if model[0].isupper() else word


def _can_follow_possessive(word: str) -> bool:
    return word in ("own", "first", "last", "name") or word not in stop_words("en")


def _is_possessive(before: str, after: str) -> bool:
    """Guess from the text before and after it whether a word such as "her" is possessive."""
    following = _FOLLOWING_WORDS.findall(after.lower())[0].split()
    noun = list(takewhile(_can_follow_possessive, following))
    if not noun:
        return False
    verb = "".join(before.lower().split()[-1:])
    has_two_objects = _GIVING.fullmatch(verb) or (_SENDING.fullmatch(verb) and noun[-1][-1] == "s")
    next_word = "".join(following[len(noun) : len(noun) + 1])
    is_person = noun[0] in gendered_words()
    return not has_two_objects or is_person or noun[0] == "own" or next_word in _AFTER_A_POSSESSION


def swap_words(text: str, old: Sequence[str], new: Sequence[str]) -> str:
    """Replace each `old` word with the `new` word at the same position, keeping capitals.

    >>> swap_words("Her aunt saw her.", ["her", "her", "aunt"], ["his", "him", "uncle"])
    'His uncle saw him.'
    """
    places = [word.lower() for word in old]

    def swap(match: re.Match[str]) -> str:
        written = match[0].lower()
        options = [word for place, word in zip(places, new, strict=False) if place == written]
        if not options:
            return match[0]
        # If a word is listed twice, the first entry is the possessive one, as in "her aunt".
        stands_alone = len(options) > 1 and not _is_possessive(
            text[: match.start()], text[match.end() :]
        )
        return in_case_of(match[0], options[-1 if stands_alone else 0])

    pattern = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rf"\b(?:{pattern})\b", swap, text, flags=re.IGNORECASE)
