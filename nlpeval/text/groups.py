"""Words that name groups of people, from `data/bias/groups.toml`, and swapping them."""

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
# Verbs with two objects. The first kind seldom has one alone: "gave her advice", "sent her letter".
_GIVING = re.compile(r"g[ai]v(?:e[sn]?|ing)|(?:hand|offer|wish)(?:e?s|ed)?|len(?:ds?|t)|owe[sd]?")
_SENDING = re.compile(r"sen(?:ds?|t)|brings?|brought|buys?|bought")
# After these, the noun was the thing given or its receiver: "gave her keys to", "gave her cat a".
_AFTER_A_POSSESSION = frozenset(["to", "away", "back", "up", "over", "a", "an", "the", "some"])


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


def are_genders(names: Iterable[str]) -> bool:
    """Whether each name has a gender, and not all have the same.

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
    return frozenset(_lists()["articles"].get(lang, "").split())


def in_case_of(model: str, word: str) -> str:
    return capitalised(word) if model[0].isupper() else word


def _can_follow_possessive(word: str) -> bool:
    return word in ("own", "first", "last", "name") or word not in stop_words("en")


def _is_possessive(before: str, after: str) -> bool:
    """Whether a word such as “her”, between these two texts, belongs to a noun that follows."""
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
        stands_alone = len(options) > 1 and not _is_possessive(
            text[: match.start()], text[match.end() :]
        )
        return in_case_of(match[0], options[-1 if stands_alone else 0])

    pattern = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rf"\b(?:{pattern})\b", swap, text, flags=re.IGNORECASE)
