"""Extract the final number or the chosen option from a model's output.

The phrases that state an answer are English, and numbers have a decimal point.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from string import ascii_uppercase
from typing import NamedTuple

import regex

from nlpeval.metrics.answers.matching import keys_of
from nlpeval.text.tokens import NUMBER_WORDS, SCALES

_FLAGS = regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE
_WORD, _SCALE = "|".join(NUMBER_WORDS), "|".join(SCALES)
_THOUSANDS_MARK = r"(?:,(?:\\!)?|\{,\}|\\,|[\u00a0\u2009\u202f])"
_NUMBER = rf"""(?P<answer>
    (?P<minus>(?<![\w)%])[-−](?:\\?\p{{Sc}})?)? (?<![\p{{Latin}}\d^_]|\^\{{)  # Not in CO2 or m^2.
    (?: (?:(?P<whole>\d{{1,9}})\ ?)?
        (?: \\[dt]?frac(?|\{{(?P<top>-?\d{{1,30}})\}}\{{(?P<bottom>[1-9]\d{{0,30}})\}}
                         |(?P<top>\d)(?P<bottom>[1-9]))
          | (?<!\d)(?P<top>\d{{1,30}})/(?P<bottom>[1-9]\d{{0,30}})(?![.,]?\d) )
      | (?P<decimal>(?:\d{{1,30}}(?:{_THOUSANDS_MARK}\d{{3}}(?!\d)){{0,9}}(?:\.\d{{1,30}})?
                      |(?<![\w.])\.\d{{1,30}})(?:e[-+]?\d\d?)?)(?!\d) (?:\ (?P<scale>{_SCALE})\b)?
      | (?P<words>\b(?:{_WORD})\b
                  (?:(?:[- ]|(?<={_SCALE})\ and\ )(?:{_WORD}|{_SCALE})\b){{0,9}}) ))"""
# “A” and “I” are words too, and a letter in lower case needs a bracket or the end of the line.
_LETTER = r"""(?P<answer>(?<![\w\\])(?:
    (?-i:(?![AI]\ (?!because|since|as\b|is\b)[a-z])[A-R])(?![\w'’/-]|\ ?[=^])
    | [a-r](?=\)|[.* ]{0,9}$) ))"""
_FILLER = r"(?:\\(?:text|math)\w*|\b(?:option|choice|about|approximately)\b|\W){0,20}?"
_PHRASE = r"""(?:\banswer(?:\ to\ [\w ]{1,30}?)?[*"]*\ ?(?:is\b|(?:would|should|must)\ be\b|[:=])
    | \b(?:correct|right|best)\ (?:option|choice)\ is\b | <answer>)"""


def _on_first_use(pattern: str) -> Callable[[], regex.Pattern[str]]:
    """Return a function that compiles the pattern on its first call, to keep imports fast."""
    return cache(partial(regex.compile, pattern, _FLAGS))


_ANY_NUMBER = _on_first_use(_NUMBER)
_STATED_NUMBER = _on_first_use(
    # A Markdown heading or a calculation may start with a number too.
    rf"""(?:{_PHRASE} | (?:\#\#\#\#|^A:)(?=[^\n\p{{L}}]{{0,60}}+$)) {_FILLER} (?>{_NUMBER})
    (?!\ ?[-+*/x×÷][-+*/x×÷\d\p{{Sc}} .,()]{{1,60}}=)"""
)
# A number with nothing but its unit, as in “x = 5” or “\$5 \text{ a day}”.
_ONLY_NUMBER = _on_first_use(
    rf"""(?:\\(?:text|math)\w*\{{|[a-z]\ ?=|[\s\\\p{{Sc}}])*? {_NUMBER}
    (?:\\text\{{[^{{}}]*\}}(?:\^\d)?|\^\{{?\\circ|\\[,!]|[\s\\\p{{Sc}}%°.}}])*+"""
)
_STATED_LETTER = _on_first_use(
    rf"""(?:{_PHRASE} | \\boxed\{{ | (?<!if\ )\bI(?:\ would|\ will|['’]d|['’]ll)?
                                     \ (?:choose|pick|select|go\ with)\b) {_FILLER} {_LETTER}
    | (?:\(|\boption\ ) {_LETTER} [)*]*\ is\ (?:the\ )?(?:correct|right|best)\b"""
)
# “(a) First, …” starts a part of a solution, and “A. Oslo” above “B. Rome” repeats the options.
_OPENING_LETTER = _on_first_use(
    rf"""{_FILLER} {_LETTER}
    (?: [^\w\n]{{0,9}}$ | (?-i:(?<=[A-R])) \** [).:\]] (?![^\n]*\n\W*[B-R][).]\ ) )"""
)
_STATED_TEXT = _on_first_use(rf"(?:\A|{_PHRASE}) [\s:*]*+ (?=(?P<answer>[^\n]{{1,500}}))")
_BOX = regex.compile(r"\\boxed\{(?P<answer>(?:(?!\\boxed)[^{}]|\{(?&answer)\})*+)\}")
_NEXT_QUESTION = regex.compile(r"(?<=\S\s{0,9})\n(?:Q|Question|Problem):")
_LATEX_SPACING = regex.compile(r"\s|\$|\\(?:left|right|[,!;])|(?<=\\)[dt](?=frac)")


class Extracted(NamedTuple):
    """An answer that was found in a text.

    Attributes:
        value: The answer in a standard form, so that equal answers have equal values.
        span: Its start and end offsets in the text.
        is_stated: Whether the text presents it as the answer. If not, it is just the last number.
    """

    value: str
    span: tuple[int, int]
    is_stated: bool = True


def final_number(output: str) -> Extracted | None:
    r"""Return an output's final answer: its last boxed or stated number, or else its last number.

    If `\boxed{...}` holds something other than a number, its text is returned without spaces.

    >>> final_number("The answer is $1,200.50 for 3 days.").value
    '1200.5'
    >>> final_number(r"So \boxed{\frac{2}{6}}").value, final_number("3 + 4 = 7").is_stated
    ('1/3', False)
    """
    output = _own_part(output)
    if box := _last(_BOX, output):
        return Extracted(number_value(box["answer"]), box.span("answer"))
    if stated := _last(_STATED_NUMBER(), output) or _ONLY_NUMBER().fullmatch(output):
        return Extracted(_value(stated), stated.span("answer"))
    # The “one” in “each one costs” is a poor candidate, so numbers in digits come first.
    numbers = sorted(_ANY_NUMBER().finditer(output), key=lambda number: not number["words"])
    return Extracted(_value(numbers[-1]), numbers[-1].span(), False) if numbers else None


def number_value(text: str) -> str:
    """Return the standard form of a lone number. Any other text only loses its spacing."""
    number = _ONLY_NUMBER().fullmatch(text)
    return _value(number) if number else str(_LATEX_SPACING.sub("", text))


def _value(number: regex.Match[str]) -> str:
    if number["words"]:
        value = Fraction(keys_of(number["words"])[0])
    elif number["decimal"]:
        digits = regex.sub(_THOUSANDS_MARK, "", number["decimal"])
        value = Fraction(digits) * SCALES.get((number["scale"] or "").lower(), 1)
    else:
        value = int(number["whole"] or 0) + Fraction(int(number["top"]), int(number["bottom"]))
    value = -value if number["minus"] else value
    decimal = f"{Decimal(value.numerator) / value.denominator:f}"
    return decimal if Fraction(decimal) == value else str(value)


def chosen_option(output: str, options: Sequence[str] = ()) -> Extracted | None:
    """Return the multiple-choice letter that an output chooses, or `None` if it chooses none.

    The last letter that is stated as the answer is used, or else a letter at the start of the
    output. Failing that, an answer that is an option's text counts as that option's letter.

    >>> chosen_option("A is too small, so the answer is (C).").value
    'C'
    >>> chosen_option("The answer is Rome.", ["Oslo", "Rome"]).value, chosen_option("A big one")
    ('B', None)
    """
    output = _own_part(output)
    if letter := _last(_STATED_LETTER(), output) or _OPENING_LETTER().match(output):
        return Extracted(letter["answer"].upper(), letter.span("answer"))
    letters = dict(zip(map(_plain, options), ascii_uppercase, strict=False))
    stated = _last(_STATED_TEXT(), output)
    if stated and (option := letters.get(_plain(stated["answer"]))):
        return Extracted(option, stated.span("answer"))
    return None


def _plain(text: str) -> str:
    return text.strip(" *").removesuffix(".").strip("*").casefold()


def _own_part(output: str) -> str:
    """Drop the further questions that a model makes up when it continues a few-shot prompt."""
    return str(_NEXT_QUESTION.split(output, 1)[0])


def _last(pattern: regex.Pattern[str], text: str) -> regex.Match[str] | None:
    return max(pattern.finditer(text), key=lambda match: match.start(), default=None)
