"""Find a gold answer in an output that spells it differently or surrounds it with other words.

The lists of words are English. The rules for accents, digits, spaces and order suit any language.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

import regex

from nlpeval.text.tokens import NUMBER_WORDS, SCALES, Span
from nlpeval.text.word_caches import word_cache

_TOKEN = regex.compile(
    r"""(?<=\b\d{4}-)(?P<month>0[1-9]|1[0-2])(?=-\d\d\b)  # In an ISO date.
    | \d+s\b  # A decade.
    | (?P<filler>(?<=\w['’])s\b | (?-i:\ba|^A)(?=\ \w)  # Not the letter in “vitamin A”.
        | \b(?:an|the|of|in|on|at|to|by|for|from|with|as|and|is|are|was|were|its|his|her)\b)
    | (?P<number>(?:(?<!\w|[\d%]\ ?)[-−])?\d{1,20}(?:,\d{3}\b)*(?:\.\d+)?)(?:(?:st|nd|rd|th)\b)?
    | (?P<negation>\b(?:\p{L}+n['’]t|not|never|neither|nor|non|no(?=\ \p{L}))\b)
    | [\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]\p{M}*  # Scripts without spaces.
    | [[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+[+\#]* | [%\p{Sc}]""",
    regex.V1 | regex.VERBOSE | regex.IGNORECASE,
)
_NUMBER = regex.compile(r"-?\d{1,20}(\.\d+)?")
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_PLURAL = regex.compile(r"(?<=\p{L}{2}[^s])s$|(?<=ss|x|[cs]h)es$")
_MONTHS = "january february march april may june july august september october november december"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii"
_SPELLINGS = {
    **{word: str(value) for word, value in (NUMBER_WORDS | SCALES).items()},
    **{word.replace("y", "ie") + "th": str(value) for word, value in NUMBER_WORDS.items()},
    **{word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: str(value) for value, word in enumerate(_ROMAN_NUMERALS.split(), 1) if len(word) > 1},
    **{month[:3]: month for month in _MONTHS.split()},
    "sept": "september",
    "ce": "ad",
    "bce": "bc",
    "%": "percent",
    "$": "dollar",
    "€": "euro",
    "£": "pound",
}
_SLACK = 2  # The number of other words that may come between the words of a gold answer.

Keys = tuple[str, ...]  # The standard spellings of some terms.


class Term(NamedTuple):
    """A word or a number in its standard spelling, with its offsets in the text."""

    key: str
    start: int
    end: int


@word_cache(2**12)
def terms(text: str) -> tuple[Term, ...]:
    """Split a text into terms, without case, accents, plural endings or words such as "the".

    >>> [term.key for term in terms("The twenty-first of Feb. in 1,000 cafés")]
    ['21', 'february', '1000', 'cafe']
    """
    found: list[Term] = []
    for token in _TOKEN.finditer(text):
        if token["filler"]:
            continue
        term = Term(_standard_spelling(token), *token.span())
        if found and (number := _joined_number(text, found[-1], term)):
            term = Term(number, found.pop().start, term.end)
        found.append(term)
    return tuple(found)


@word_cache(2**12)
def keys_of(text: str) -> Keys:
    """Return the standard spellings of a text's terms."""
    return tuple(term.key for term in terms(text))


def _standard_spelling(token: regex.Match[str]) -> str:
    if token["month"]:
        return _MONTHS.split()[int(token["month"]) - 1]
    if token["number"]:
        return _digits(Decimal(token["number"].replace(",", "").replace("−", "-")))
    return "not" if token["negation"] else _standard_word(token[0])


@word_cache(2**16)
def _standard_word(written: str) -> str:
    word = _ACCENT.sub("", normalize("NFKD", written.casefold()))
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    return str(regex.sub(r"(?<=..)ie$", "y", _PLURAL.sub("", word))) or written


def _digits(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _joined_number(text: str, before: Term, term: Term) -> str | None:
    """Return the number that two terms make together, as in "twenty-one" or "2.5 million"."""
    is_adjacent = text[before.end : term.start] in (" ", "-", " and ")
    if not is_adjacent or not _NUMBER.fullmatch(before.key):
        return None
    number = Decimal(before.key)
    if scale := SCALES.get(text[term.start : term.end].lower()):
        scaled = number % (1000 if scale == 100 else 1000 * scale)  # “Two thousand five hundred”
        return _digits(number - scaled + scaled * scale)
    in_words = text[before.start].isalpha() and text[term.start].isalpha()
    if in_words and term.key.isdecimal() and before.key.endswith("0" * len(term.key)):
        return _digits(number + int(term.key))
    return None


def find_answer(output: str, gold: Sequence[str]) -> Span | None:
    """Return the longest part of an output that gives a gold answer, or `None` if there is none.

    >>> find_answer("It opened on May 3rd, 1990.", ["3 May 1990"])
    (13, 26)
    """
    spans = (span for answer in gold for span in _occurrences(output, answer))
    return max(spans, key=lambda span: span[1] - span[0], default=None)


def _occurrences(output: str, gold: str) -> Iterator[Span]:
    """Yield each part of an output that matches one gold answer and is not negated."""
    found, keys, wanted = terms(output), keys_of(output), keys_of(gold)
    for first, key in enumerate(keys if wanted else ()):
        could_start = key in wanted or key[0] == wanted[0][0]
        if not could_start or keys[first - 1 : first] == ("not",):
            continue
        # A name may lack its middle names, and any other answer only a space or two.
        for length in {2, *range(max(1, len(wanted) - _SLACK), len(wanted) + _SLACK + 1)}:
            part = keys[first : first + length]
            if _is_same(part, gold) or _has_words_between(part, wanted):
                yield found[first].start, found[first + len(part) - 1].end


def is_same_answer(output: str, gold: Sequence[str]) -> bool:
    """Return whether an output gives a gold answer, in any form, and says nothing else."""
    given = keys_of(output)
    return bool(given) and any(_is_same(given, answer) for answer in gold)


def _is_same(given: Keys, gold: str) -> bool:
    """Return whether `given` equals the gold answer, ignoring spaces, order and shortened names."""
    wanted = keys_of(gold)
    if all(map(_NUMBER.fullmatch, wanted)):  # A score of 3–2 is neither 2–3 nor 32.
        return given == wanted
    if sorted(given) == sorted(wanted) or "".join(given) == "".join(wanted):
        return True
    return _is_same_name(given, wanted) and all(gold[term.start].isupper() for term in terms(gold))


def _has_words_between(given: Keys, wanted: Keys) -> bool:
    """Return whether `given` is `wanted` with extra words inside it, none of which is "not"."""
    if len(wanted) < 2 or (given[0], given[-1]) != (wanted[0], wanted[-1]):
        return False
    remaining = iter(given)
    return all(key in remaining for key in wanted) and given.count("not") == wanted.count("not")


def _is_same_name(given: Keys, wanted: Keys) -> bool:
    """Return whether two names differ only by initials, or because middle names are left out."""
    if len(given) < 2 or given[-1] != wanted[-1]:
        return False
    if len(given) != len(wanted):
        return len(wanted) > 2 and given == (wanted[0], wanted[-1])
    return all(a in (b, b[0]) or a[0] == b for a, b in zip(given, wanted, strict=True))


def locate_in_passage(passage: str, answers: Sequence[str], near: int) -> list[Span]:
    """Return where each answer occurs nearest to the offset `near`, leaving out absent answers.

    Spaces and case are ignored, because predictions often change them.
    """
    letters, nearest = _letters(passage), []
    offsets = [offset for offset, letter in enumerate(passage) if not letter.isspace()]
    if len(offsets) != len(letters):  # Case folding turned one letter into two, as “ß” into “ss”.
        offsets = [offset for offset in offsets for _ in passage[offset].casefold()]
    for wanted in filter(None, map(_letters, answers)):
        spans, start = [], letters.find(wanted)
        while start >= 0:
            spans.append((offsets[start], offsets[start + len(wanted) - 1] + 1))
            start = letters.find(wanted, start + len(wanted))
        nearest += sorted(spans, key=lambda span: abs(span[0] - near))[:1]
    return nearest


def _letters(text: str) -> str:
    return "".join(text.casefold().split())
