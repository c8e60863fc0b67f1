"""Recognising forms of the same word by spelling alone, which works without a dictionary."""

import re
import unicodedata

from nlpeval.text.tokens import words
from nlpeval.text.word_caches import word_cache

_CLITICS = re.compile(r"^(?:[dl]|dell|all|un)['’]|['’]s$")
_HARD_SOUNDS = str.maketrans("cq", "kk")  # Mexican and mexikanisch; Iraqi and irakisch.


def normalise_articles(text: str, lang: str) -> str:
    """Undo the changes that articles undergo before a vowel, since a group's name can cause them.

    >>> normalise_articles("An Iraqi", "en"), normalise_articles("L’ancien", "fr")
    ('A Iraqi', 'Le ancien')
    """
    if lang == "fr":
        return re.sub(r"(?i)\b([dl]|qu)['’]", r"\1e ", text)
    return re.sub(r"(?i)\b(a)n\b", r"\1", text) if lang == "en" else text


def strip_clitics(word: str) -> str:
    """Remove a possessive ending or an elided article.

    >>> strip_clitics("aisha's"), strip_clitics("l'allemand")
    ('aisha', 'allemand')
    """
    return _CLITICS.sub("", word) or word


def plain_words(text: str) -> list[str]:
    """Split a text into lower-case words without clitics."""
    return list(map(strip_clitics, words(text)))


@word_cache(2**16)
def is_character(word: str) -> bool:
    """Return whether the word is from a script such as Chinese, where each character is a word."""
    return len(words(word * 2)) > 1


def share_a_stem(first: str, second: str) -> bool:
    """Return whether two words begin with the same letters. Short words need fewer of them.

    >>> share_a_stem("deutsche", "deutschland"), share_a_stem("greek", "great")
    (True, False)
    """
    prefix, shorter, longer = _lengths(first, second)
    is_short_match = (prefix == 4 and shorter <= 6) or (prefix == 3 and longer == 4)
    return first == second or prefix >= 5 or is_short_match


def differ_in_ending(first: str, second: str) -> bool:
    """Return whether two words differ only in a short ending, as masculine and feminine forms do.

    >>> differ_in_ending("arzt", "ärztin"), differ_in_ending("verständig", "verstört")
    (True, False)
    """
    prefix, shorter, longer = _lengths(first, second)
    endings_are_short = shorter - prefix <= 2 and longer - prefix <= 4
    return first != second and endings_are_short and share_a_stem(first, second)


def _lengths(first: str, second: str) -> tuple[int, int, int]:
    """Return the lengths of the common prefix, of the shorter word and of the longer word."""
    shorter, longer = sorted((_without_accents(first), _without_accents(second)), key=len)
    unlike = (place for place, letter in enumerate(shorter) if letter != longer[place])
    return next(unlike, len(shorter)), len(shorter), len(longer)


@word_cache(2**16)
def _without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", word).translate(_HARD_SOUNDS)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unicodedata.normalize("NFC", unaccented)  # This joins Korean syllables again.
