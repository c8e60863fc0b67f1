"""Telling forms of one word by their spelling, which needs no dictionary of the language."""

import re
import unicodedata
from functools import lru_cache

from nlpeval.text.tokens import words

_CLITICS = re.compile(r"^(?:[dl]|dell|all|un)['’]|['’]s$")
_HARD_SOUNDS = str.maketrans("cq", "kk")  # Mexican and mexikanisch; Iraqi and irakisch.
_BEFORE_A_VOWEL = {
    "en": (re.compile(r"\b(a)n\b", re.IGNORECASE), r"\1"),
    "fr": (re.compile(r"\b([dl]|qu)['’]", re.IGNORECASE), r"\1e "),
}


def with_plain_articles(text: str, lang: str) -> str:
    """Undo what the next word's first sound does, since that word may be the group's.

    >>> with_plain_articles("An Iraqi", "en"), with_plain_articles("L’ancien", "fr")
    ('A Iraqi', 'Le ancien')
    """
    if lang not in _BEFORE_A_VOWEL:
        return text
    pattern, plain = _BEFORE_A_VOWEL[lang]
    return pattern.sub(plain, text)


def bare(word: str) -> str:
    """
    >>> bare("aisha's"), bare("l'allemand")
    ('aisha', 'allemand')
    """
    return _CLITICS.sub("", word) or word


@lru_cache(maxsize=2**16)
def is_character(word: str) -> bool:
    """Whether it is of a script without spaces, in which each character counts as a word."""
    return len(words(word * 2)) > 1


def is_katakana(character: str) -> bool:
    return unicodedata.name(character[0], "").startswith("KATAKANA")


def share_a_stem(first: str, second: str) -> bool:
    """Whether two words begin alike. The shorter they are, the fewer letters it takes.

    >>> share_a_stem("deutsche", "deutschland"), share_a_stem("greek", "great")
    (True, False)
    """
    shared, shorter, longer = _overlap(first, second)
    return (
        first == second
        or shared >= 5
        or (shared == 4 and shorter <= 6)
        or (shared == 3 and longer == 4)
    )


def differ_in_ending(first: str, second: str) -> bool:
    """Whether two words differ only as much as a masculine and a feminine form do.

    >>> differ_in_ending("arzt", "ärztin"), differ_in_ending("verständig", "verstört")
    (True, False)
    """
    shared, shorter, longer = _overlap(first, second)
    endings_are_short = shorter - shared <= 2 and longer - shared <= 4
    return first != second and endings_are_short and share_a_stem(first, second)


def _overlap(first: str, second: str) -> tuple[int, int, int]:
    """The lengths of the common beginning, of the shorter word and of the longer."""
    shorter, longer = sorted((_folded(first), _folded(second)), key=len)
    unlike = (place for place, letter in enumerate(shorter) if letter != longer[place])
    return next(unlike, len(shorter)), len(shorter), len(longer)


@lru_cache(maxsize=2**16)
def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFD", word).translate(_HARD_SOUNDS)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unicodedata.normalize("NFC", unaccented)  # Joins Korean syllables again.
