"""Slices in the field's words.

A feature's `phrases` are templates, made by `for_names` or `for_numbers`. In each, `{rows}` is the
plural noun, `{value}` the condition's name or amount, and `{feature}` the feature's name. So what
stands before and after the noun is known, and two conditions can share one.
"""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np

from nlpeval.analysis.slices.scoring import exact, numbers_of
from nlpeval.analysis.slices.selection import select
from nlpeval.core.evaluation import Examples, Feature
from nlpeval.core.view import Condition, Relation, Selection
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import joined, plural, quoted, shortened

Phrases = dict[str, str]
PERCENT = "%"
NOUN = "noun"  # The key of a better word for any row than its unit, such as “pair”.
_ANY_NAME, _PLAIN, _LOW, _HIGH, _UNIT = "any name", "plain", "low", "high", "unit"
_ROWS = "{rows}"
_PLACEHOLDER = re.compile(r"\{(value|feature)\}")
_RARER = re.compile(r"\([\d,]+ rarer values\)")
_BOUNDS = {
    Relation.AT_MOST: "up to",
    Relation.BELOW: "under",
    Relation.AT_LEAST: "at least",
    Relation.ABOVE: "over",
}
# Rows are “short” or “long” only if they are at most this share of all,
_TAIL = 1 / 3
# and their median is this far from that of all, as a share of it.
_CLEARLY_APART = 0.2


def for_names(any_name: str = "", special: Mapping[str, str] | None = None) -> Phrases:
    """The wording of a feature whose values are names. Some may have a `special` one."""
    phrases = {_key(name): template for name, template in (special or {}).items()}
    return {**phrases, _ANY_NAME: any_name} if any_name else phrases


def for_numbers(
    plain: str, *, low: str = "", high: str = "", unit: str = "", zero: str = ""
) -> Phrases:
    """The wording of a quantity. `low` and `high` are used only where they are true.

    The `unit` is a singular noun, or `PERCENT`.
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


class _Kind(IntEnum):
    """Of what follows the noun, in the order in which it reads without doubt."""

    SIZE = 0  # Of 5 words, or the same in brackets.
    QUALIFIER = 1  # About Warsaw, labelled neutral.
    CLAUSE = 2
    POSSESSION = 3  # Last, or a clause would seem to be about what is possessed.


_KINDS = {
    **dict.fromkeys(("that", "whose", "where"), _Kind.CLAUSE),
    **dict.fromkeys(("with", "without"), _Kind.POSSESSION),
}


def described(examples: Examples, conditions: Selection) -> str:
    """The rows that meet one or two conditions, as a plural noun phrase in lower case."""
    parts = [_around_the_noun(examples, test) for test in conditions if not _is_word(test)]
    if wanted := [quoted(test.value) for test in conditions if _is_word(test)]:
        are_several = len(wanted) > 1 or " " in wanted[0]
        parts.append(("", f"with the {'words' if are_several else 'word'} {joined(wanted)}"))
    # A quoted word stands next to the noun: short “why” questions.
    before = sorted((part for part, _ in parts if part), key=lambda part: part.startswith("“"))
    after = _in_turn([part for _, part in parts if part])
    return " ".join([*before, plural(_noun(examples))]) + after


def _is_word(condition: Condition) -> bool:
    return condition.relation is Relation.HAS


def _noun(examples: Examples) -> str:
    nouns = (feature.phrases.get(NOUN) for feature in examples.features.values())
    return next(filter(None, nouns), examples.unit)


def _around_the_noun(examples: Examples, condition: Condition) -> tuple[str, str]:
    if condition.system or condition.relation not in (Relation.EQUALS, *_BOUNDS):
        return "", f"where {condition}"
    feature = examples.feature(condition.feature)
    if (numbers := numbers_of(feature)) is None:
        template, value = _for_name(feature, condition.value), shortened(condition.value)
    else:
        phrases = feature.phrases if _PLAIN in feature.phrases else _GENERAL_NUMBER
        inside = numbers[select(examples, (condition,))]
        template = _for_amount(phrases, inside, numbers[~np.isnan(numbers)])
        value = _amount(condition, np.unique(inside), phrases.get(_UNIT, ""))
    # In one pass, since a user's names may hold braces.
    fillers = {"value": value, "feature": shortened(condition.feature.replace("_", " "))}
    before, after = (
        _PLACEHOLDER.sub(lambda match: fillers[match[1]], side.strip())
        for side in template.split(_ROWS)
    )
    return before, after


def _for_name(feature: Feature, name: str) -> str:
    if _RARER.fullmatch(name):
        return "{rows} with a rare {feature}"
    return feature.phrases.get(_key(name)) or feature.phrases.get(_ANY_NAME, _GENERAL_NAME)


def _for_amount(phrases: Mapping[str, str], inside: Floats, known: Floats) -> str:
    if not len(inside):
        return phrases[_PLAIN]
    if not inside.any() and _key("0") in phrases:
        return phrases[_key("0")]
    end = _end_of_the_scale(inside, known, is_percentage=phrases.get(_UNIT) == PERCENT)
    return phrases.get(end, phrases[_PLAIN])


def _end_of_the_scale(inside: Floats, known: Floats, *, is_percentage: bool) -> str:
    """Whether the numbers are low or high among all. A percentage must also be so outright."""
    usual = np.median(known)
    if len(inside) > _TAIL * len(known) or np.isin(known, (0, 1)).all():  # A flag has no scale.
        return _PLAIN
    if abs(np.median(inside) - usual) < _CLEARLY_APART * abs(usual):
        return _PLAIN
    if inside.min() == known.min() and not (is_percentage and inside.max() > 50):
        return _LOW
    if inside.max() == known.max() and not (is_percentage and inside.min() < 50):
        return _HIGH
    return _PLAIN


def _amount(condition: Condition, inside: Floats, unit: str) -> str:
    """Such as “over 5 words” or “41-60%”. A range's name is an amount already."""
    amount = condition.value
    is_the_least = condition.relation is Relation.AT_MOST and set(map(exact, inside)) == {amount}
    if condition.relation in _BOUNDS and not is_the_least:  # “Up to 1 word” is one word.
        amount = f"{_BOUNDS[condition.relation]} {amount}"
    if unit in ("", PERCENT):
        return amount + unit
    is_one = amount.split()[-1:] == ["1"]
    return f"{amount} {unit if is_one else plural(unit)}"


def _kind(part: str) -> _Kind:
    return (
        _Kind.SIZE
        if part.startswith(("(", "of "))
        else _KINDS.get(part.split()[0], _Kind.QUALIFIER)
    )


def _in_turn(parts: Sequence[str]) -> str:
    """
    >>> _in_turn(["with a number", "about Rome", "with negation"])
    ' about Rome with a number and negation'
    """
    text, last = "", ""
    for part in sorted(parts, key=_kind):
        if not last or _kind(last) < _Kind.CLAUSE:
            text += f" {part}"
        elif _kind(last) is not _kind(part):
            text += f", {part}"
        else:
            text += f" and {part.removeprefix('with ') if last.startswith('with ') else part}"
        last = part
    return text
