"""Extracting a label or a number from free text, such as a language model's answer."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile

from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import rows_by_value
from nlpeval.tasks.classification.labels import Labels
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.language import guess_language

Phrase = tuple[str, ...]
_NUMBER = r"(?:(?<![\w-])-)?\d+(?:[.,]\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|n't|[\u3040-\u9fff]|(?:(?!n't)[^\W\d_])+[+#]*|[.,;:!?\n()]")
_MORE_NEGATORS = frozenset({"n't", "non", "un", "anti", "cannot", "neither", "nor", "不", "非"})
_NEGATOR_REACH = 2  # How many tokens after a label can negate it, as in “positive is not”.
_JSON_VALUE = re.compile(r"""["']\s*:\s*["']([^"'\n]*)["']\s*[,}]""")  # As in {"tone": "calm"}
_LONE_INTEGER = re.compile(r"(?:[^\w-]*[^\W\d]+\W*:)?[^\w.-]*(\d+)\W*")  # “**1**”, “Label: 1”


def extract_classes(texts: Collection[str], labels: Labels) -> dict[str, int]:
    """Return the class of each text that mentions exactly one class and does not negate it.

    In a JSON reply, a field whose whole value is a label wins over mentions in other fields.

    >>> sentiment = Labels(["negative", "positive"])
    >>> extract_classes(["It is positive.", "not positive", "positive or negative"], sentiment)
    {'It is positive.': 1}
    """
    texts = sorted(text for text in texts if text.strip() and as_number(text) is None)
    if not texts:
        return {}
    phrases, languages = _phrases(labels), {"en", guess_language(texts)}
    negators = _MORE_NEGATORS.union(*(closed_classes(lang).negators for lang in languages))

    def class_in(text: str) -> int | None:
        if integer := _LONE_INTEGER.fullmatch(text):
            return labels.recognise([integer[1]]).get(integer[1])
        if len(in_fields := set(labels.recognise(_JSON_VALUE.findall(text)).values())) == 1:
            return in_fields.pop()
        return _mentioned_class(_tokens(text), phrases, negators)

    return {text: number for text in texts if (number := class_in(text)) is not None}


def extract_number(text: str) -> float | None:
    """Return the number in a text, or `None` unless it has exactly one.

    >>> extract_number("Similarity: 3.5."), extract_number("4 out of 5")
    (3.5, None)
    """
    numbers = re.findall(rf"(?<![\w.]){_NUMBER}(?!\w)", text)
    return as_number(numbers[0]) if len(numbers) == 1 else None


def _tokens(text: str) -> Phrase:
    return tuple(_TOKEN.findall(text.lower().replace("’", "'")))


def _phrases(labels: Labels) -> dict[Phrase, int]:
    """Map each tokenised class name to its class number.

    Names that give the same tokens, such as “A” and “A-”, are left out.
    """
    numbers = list(labels.by_name.values())
    names = rows_by_value(map(_tokens, labels.by_name))
    classes = {phrase: {numbers[name] for name in names[phrase]} for phrase in names if phrase}
    return {phrase: min(own) for phrase, own in classes.items() if len(own) == 1}


def _mentioned_class(
    tokens: Phrase, phrases: Mapping[Phrase, int], negators: frozenset[str]
) -> int | None:
    """Return the only class that the tokens mention, unless it is negated or questioned."""
    sizes = sorted(set(map(len, phrases)), reverse=True)
    classes, is_stated, end = set(), False, 0
    for start in range(len(tokens)):
        # The longest phrase wins, so “not entailment” does not mention “entailment”.
        phrase = next(filter(phrases.__contains__, (tokens[start : start + n] for n in sizes)), ())
        if start < end or not phrase:
            continue
        end = start + len(phrase)
        before, after = _first_clause(tokens[:start][::-1]), _first_clause(tokens[end:])
        if "?" in tokens[end : end + 1] or negators & {*before, *after[:_NEGATOR_REACH]}:
            return None
        # “No”, “A” and “2” count only at the end of a clause: “no idea” mentions no class.
        is_everyday = len(phrase) == 1 and (len(phrase[0]) <= 2 or phrase[0] in ("none", "other"))
        is_stated |= not (after and is_everyday)
        classes.add(phrases[phrase])
    return classes.pop() if is_stated and len(classes) == 1 else None


def _first_clause(tokens: Phrase) -> list[str]:
    return list(takewhile(lambda token: token not in ".,;:!?\n()", tokens))
