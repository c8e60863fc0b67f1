"""The parser for `--where`. Every slice that we print can be typed in to select the same rows."""

import re
from collections.abc import Iterable

from nlpeval.analysis.focus import BETTER, WORSE, changed, wrong
from nlpeval.analysis.slices.partition import numbers_of, slice_rows
from nlpeval.analysis.slices.selection import rows_equal_to, select
from nlpeval.core.annotations import TAG
from nlpeval.core.evaluation import Evaluation, Examples
from nlpeval.core.notices import InputError
from nlpeval.core.view import Condition, Relation, Selection
from nlpeval.utils.wording import listed, quoted

_AND = " and "
_MOST_PARTS = 12  # Limits the time, because every way to split the text may be tried.
_SIGNS = {
    **dict.fromkeys(("<=", "≤"), Relation.AT_MOST),
    **dict.fromkeys((">=", "≥"), Relation.AT_LEAST),
    **dict.fromkeys(("!=", "≠"), Relation.DIFFERS),
    **dict.fromkeys(("==", "="), Relation.EQUALS),
    ">": Relation.ABOVE,
    "<": Relation.BELOW,
}
_SIGN = re.compile("|".join(_SIGNS))
_DIRECTIONS = {BETTER: BETTER, "fixed": BETTER, WORSE: WORSE, "broken": WORSE}
_QUOTED = re.compile(r"“([^“”]*)”|\"([^\"]*)\"|'([^']*)'")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_EXAMPLES = "Write one like “answerable = yes”, “length > 40” or “has Warsaw”."


def parse_where(text: str, examples: Examples, *, system: str | None = None) -> Selection:
    """Parse conditions that are joined by “and”.

    A feature's name or value may itself contain “and”, so each way to split the text is tried
    against the data. A condition on an output that names no system refers to `system`.
    """
    parts = text.strip().split(_AND, _MOST_PARTS)
    problems: list[InputError] = []

    def parsed(start: int) -> Selection | None:
        if start == len(parts):
            return ()
        for end in range(start + 1, len(parts) + 1):
            try:
                first = _condition(_AND.join(parts[start:end]).strip(), examples, system)
            except InputError as error:
                problems.append(error)
                continue
            if (others := parsed(end)) is not None:
                return (first, *others)
        return None

    if (selection := parsed(0)) is None:
        raise problems[0]
    return selection


def _condition(text: str, examples: Examples, system: str | None) -> Condition:
    """Parse a single condition."""
    features = [*examples.feature_names(), *examples.all_filters(), TAG]
    features += examples.error_features if isinstance(examples, Evaluation) else ()
    for sign in _SIGN.finditer(text):
        if feature := _named(text[: sign.start()], features):
            value = text[sign.end() :].strip()
            return _comparison(examples, feature, _SIGNS[sign[0]], value, system)
    word, _, rest = text.partition(" ")
    word, rest = word.lower(), rest.strip()
    if rest and word in (Relation.HAS, Relation.MENTIONS) and not _is_two_conditions(rest):
        return (Condition.has if word == Relation.HAS else Condition.mentions)(_unquoted(rest))
    if word == "row" and rest.isdecimal() and 0 < int(rest[:20]) <= len(examples):
        return Condition.row(int(rest) - 1)
    if word == Relation.IDS:
        select(examples, (Condition.ids(rest),))  # Raises for unknown ids.
        return Condition.ids(rest)
    if isinstance(examples, Evaluation) and (word in _DIRECTIONS or word == "wrong"):
        return _outcome(examples, word, re.sub(r"^(with|for|by) ", "", rest) or system)
    if isinstance(examples, Evaluation) and text.startswith(start := f"{Relation.REST} for "):
        return Condition.rest_of_gap(examples.system(text.removeprefix(start)).name)
    if first_sign := _SIGN.search(text):
        examples.feature(text[: first_sign.start()].strip())  # Raises for an unknown feature.
    raise InputError(f"{quoted(text)} is not a condition. {_EXAMPLES}")


def _is_two_conditions(words: str) -> bool:
    """Return whether a search phrase is followed by a second condition, as in “cat and n > 5”."""
    return _AND in words and bool(_SIGN.search(words)) and not _QUOTED.fullmatch(words)


def _named(text: str, names: Iterable[str]) -> str | None:
    """Return the one of `names` that matches the text, ignoring case and quotes if necessary."""
    names, text = list(names), text.strip()
    by_case = {name.casefold(): name for name in reversed(names)}
    for spelling in (text, _unquoted(text)):
        if name := spelling if spelling in names else by_case.get(spelling.casefold()):
            return name
    return None


def _unquoted(text: str) -> str:
    if text.startswith("“") and text.endswith("”"):
        return text[1:-1]
    return match[match.lastindex or 0] if (match := _QUOTED.fullmatch(text)) else text


def _outcome(evaluation: Evaluation, word: str, system: str | None) -> Condition:
    names = evaluation.system_names
    if word == "wrong":
        return wrong(evaluation.system(system).name)
    if len(names) == 1:
        raise InputError(f"“{word}” needs two systems to compare. Add another system.")
    return changed(_DIRECTIONS[word], evaluation.system(system or names[1]).name)


def _comparison(
    examples: Examples, feature: str, relation: Relation, text: str, system: str | None
) -> Condition:
    owner = None
    if isinstance(examples, Evaluation) and examples.is_about_output(feature):
        named = (name for name in examples.system_names if text.endswith(f" for {name}"))
        owner = max(named, key=len, default=None)
        text = text.removesuffix(f" for {owner}")
        if len(examples.systems) > 1:
            owner = owner or examples.system(system).name
    if relation in (Relation.EQUALS, Relation.DIFFERS):
        text = _value(examples, feature, text, owner)
    condition = Condition(feature, relation, text, owner)
    select(examples, (condition,))  # Raises for a bound that is not a number.
    return condition


def _value(examples: Examples, feature: str, text: str, system: str | None) -> str:
    """Return the slice or the value that the text names, or raise if no example has it."""
    slices = slice_rows(examples, feature, system)
    if name := _named(text, slices):
        return name
    value = _unquoted(text)
    is_a_number = numbers_of(examples.feature(feature, system)) is not None and _NUMBER.fullmatch(
        value
    )
    if is_a_number or len(rows_equal_to(examples, feature, value, system)):
        return value
    advice = f"Choose among {listed(slices, 12)}." if slices else "It has no values yet."
    raise InputError(f"No example has the value {quoted(value)} for {quoted(feature)}. {advice}")
