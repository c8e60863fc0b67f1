"""Describing a slice in words, such as “unanswerable questions about Warsaw”.

A feature's `phrases` are templates, made by `for_names` or `for_numbers`. In a template, `{rows}`
is the plural noun, `{value}` is the condition's value and `{feature}` is the feature's name. Two
conditions are combined by putting the words of both around the same noun.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from nlpeval.analysis.slices.partition import exact, numbers_of
from nlpeval.analysis.slices.selection import select
from nlpeval.core.evaluation import Examples
from nlpeval.core.view import Condition, Relation, Selection
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import plural, quoted, shortened

Phrases = dict[str, str]
PERCENT = "%"
NOUN = "noun"  # The key of a noun to use in place of the evaluation's unit, such as “pair”.
_ANY_NAME, _PLAIN, _LOW, _HIGH, _UNIT = "any name", "plain", "low", "high", "unit"
_ROWS = "{rows}"
_PLACEHOLDER = re.compile(r"\{(value|feature)\}")
_BOUNDS = {Relation.AT_MOST: "up to", Relation.ABOVE: "over"}
# Rows are called “short” or “long” only if they are at most this share of all rows,
_TAIL = 1 / 3
# and their median differs from the overall median by at least this share.
_CLEARLY_APART = 0.2


def for_names(any_name: str = "", special: Mapping[str, str] | None = None) -> Phrases:
    """Return the phrase templates that describe the slices of a categorical feature.

    `any_name` is the default template, and `special` maps particular values to their own.
    """
    phrases = {_key(name): template for name, template in (special or {}).items()}
    return {**phrases, _ANY_NAME: any_name} if any_name else phrases


def for_numbers(
    plain: str, *, low: str = "", high: str = "", unit: str = "", zero: str = ""
) -> Phrases:
    """Return the templates for a numeric feature.

    Args:
        plain: The template for any range.
        low: The template for a range of unusually low values.
        high: The template for a range of unusually high values.
        unit: A singular noun such as “word”, or `PERCENT`.
        zero: The template for the rows whose value is 0.
    """
    phrases = {_PLAIN: plain, _LOW: low, _HIGH: high, _UNIT: unit, _key("0"): zero}
    return {key: text for key, text in phrases.items() if text}


def _key(value: str) -> str:
    return f"= {value}"


_GENERAL_NAME = "{rows} with {feature} “{value}”"
_GENERAL_NUMBER = for_numbers(
    "{rows} with {feature} {value}",
    low="{rows} with low {feature} ({value})",
    high="{rows} with high {feature} ({value})",
)


# What follows the noun is ordered by its first word: sizes, then other qualifiers such as “about
# Warsaw”, then clauses. “With …” is last, or a clause would seem to describe what follows “with”.
_SIZE, _QUALIFIER, _CLAUSE, _WITH = range(4)
_POSITIONS = {"of": _SIZE, "that": _CLAUSE, "whose": _CLAUSE, "with": _WITH, "without": _WITH}


def described(examples: Examples, conditions: Selection) -> str:
    """Describe a slice that the search found, such as “short questions about Warsaw”."""
    parts = [_around_the_noun(examples, condition) for condition in conditions]
    # A quoted word stands next to the noun: short “why” questions.
    before = sorted((part for part, _ in parts if part), key=lambda part: part.startswith("“"))
    after = sorted((part for _, part in parts if part), key=_position)
    return " ".join([*before, plural(_noun(examples)), *_linked(after)])


def _noun(examples: Examples) -> str:
    nouns = (feature.phrases.get(NOUN) for feature in examples.features.values())
    return next(filter(None, nouns), examples.unit)


def _around_the_noun(examples: Examples, condition: Condition) -> tuple[str, str]:
    """Describe a condition as the words that go before and after a noun such as “questions”."""
    if condition.relation is Relation.HAS:
        return "", f"with the word {quoted(condition.value)}"
    feature = examples.feature(condition.feature)
    if (numbers := numbers_of(feature)) is None:
        general = feature.phrases.get(_ANY_NAME, _GENERAL_NAME)
        template = feature.phrases.get(_key(condition.value), general)
        value = shortened(condition.value)
    else:
        phrases = feature.phrases if _PLAIN in feature.phrases else _GENERAL_NUMBER
        inside = numbers[select(examples, (condition,))]
        template = _for_amount(phrases, inside, numbers[~np.isnan(numbers)])
        value = _amount(condition, np.unique(inside), phrases.get(_UNIT, ""))
    # Fill the template in one pass, because a user's names may contain braces.
    fillers = {"value": value, "feature": shortened(condition.feature.replace("_", " "))}
    before, after = (
        _PLACEHOLDER.sub(lambda match: fillers[match[1]], side.strip())
        for side in template.split(_ROWS)
    )
    return before, after


def _for_amount(phrases: Mapping[str, str], inside: Floats, known: Floats) -> str:
    """Choose the phrase template for a range of numbers.

    A template that says “low” or “high” is used only if the range is far from the usual values.
    """
    plain, usual = phrases[_PLAIN], np.median(known)
    if not inside.any() and _key("0") in phrases:
        return phrases[_key("0")]
    is_flag = np.isin(known, (0, 1)).all()
    is_apart = abs(np.median(inside) - usual) >= _CLEARLY_APART * abs(usual)
    if is_flag or not is_apart or len(inside) > _TAIL * len(known):
        return plain
    is_percentage = phrases.get(_UNIT) == PERCENT
    if inside.min() == known.min() and not (is_percentage and inside.max() > 50):
        return phrases.get(_LOW, plain)
    if inside.max() == known.max() and not (is_percentage and inside.min() < 50):
        return phrases.get(_HIGH, plain)
    return plain


def _amount(condition: Condition, inside: Floats, unit: str) -> str:
    """Return a condition's value with its unit, such as “over 5 words” or “41-60%”."""
    amount = condition.value
    is_the_least = condition.relation is Relation.AT_MOST and set(map(exact, inside)) == {amount}
    if condition.relation in _BOUNDS and not is_the_least:  # “Up to 1 word” is one word.
        amount = f"{_BOUNDS[condition.relation]} {amount}"
    if unit in ("", PERCENT):
        return amount + unit
    is_one = amount.split()[-1:] == ["1"]
    return f"{amount} {unit if is_one else plural(unit)}"


def _position(part: str) -> int:
    return _SIZE if part.startswith("(") else _POSITIONS.get(part.split()[0], _QUALIFIER)


def _linked(parts: Sequence[str]) -> Sequence[str]:
    """Put “and” or a comma between two phrases after the noun, if they need it.

    >>> _linked(["with a number", "with negation"])
    ['with a number', 'and', 'negation']
    """
    if len(parts) < 2 or _position(parts[0]) < _CLAUSE:
        return parts
    first, second = parts
    if _position(first) != _position(second):
        return [f"{first},", second]
    return [first, "and", second.removeprefix("with ") if first.startswith("with ") else second]
