"""The one label or number that a free text names, as a language model's answer does."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from nlpeval.inputs.tables.cells import as_number
from nlpeval.tasks.classification.labels import Labels
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.language import guess_language

Phrase = tuple[str, ...]
_NUMBER = r"(?:(?<![\w-])-)?\d+(?:[.,]\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|n't|[\u3040-\u9fff]|(?:(?!n't)[^\W\d_])+[+#]*|[.,;:!?\n()]")
_BREAKS = frozenset(".,;:!?\n()")
_MORE_NEGATORS = frozenset({"n't", "non", "un", "anti", "cannot", "neither", "nor", "不", "非"})
_NEGATOR_REACH = 2  # Tokens after a label, as in “positive is not”.
_LONE_INTEGER = re.compile(r"(?:[^\w-]*[^\W\d]+\W*:)?[^\w.-]*(\d+)\W*")  # “**1**”, “Label: 1”


def classes_named(texts: Collection[str], labels: Labels) -> dict[str, int]:
    """The class of each text that names exactly one, and does not deny it.

    >>> sentiment = Labels.of(["negative", "positive"], {})
    >>> classes_named(["It is positive.", "not positive", "positive or negative"], sentiment)
    {'It is positive.': 1}
    """
    texts = sorted(text for text in texts if text.strip() and as_number(text) is None)
    if not texts:
        return {}
    phrases = _phrases(labels)
    languages = {"en", guess_language(texts)}
    negators = _MORE_NEGATORS.union(*(closed_classes(lang).negators for lang in languages))
    named = {}
    for text in texts:
        if (integer := _LONE_INTEGER.fullmatch(text)) is not None:
            place = labels.places([integer[1]]).get(integer[1])
        else:
            place = _class_named(_tokens(text), phrases, negators)
        if place is not None:
            named[text] = place
    return named


def number_named(text: str) -> float | None:
    """
    >>> number_named("Similarity: 3.5."), number_named("4 out of 5")
    (3.5, None)
    """
    numbers = re.findall(rf"(?<![\w.]){_NUMBER}(?!\w)", text)
    return as_number(numbers[0]) if len(numbers) == 1 else None


def _tokens(text: str) -> Phrase:
    return tuple(_TOKEN.findall(text.lower().replace("’", "'")))


def _phrases(labels: Labels) -> dict[Phrase, int]:
    """Less those that two classes share, as “A” and “A-” do."""
    places: dict[Phrase, set[int]] = {}
    for name, place in labels.spelled.items():
        places.setdefault(_tokens(name), set()).add(place)
    return {
        phrase: min(classes) for phrase, classes in places.items() if phrase and len(classes) == 1
    }


def _class_named(
    tokens: Phrase, phrases: Mapping[Phrase, int], negators: frozenset[str]
) -> int | None:
    spans = list(_spans(tokens, phrases))
    places = {phrases[tokens[start:end]] for start, end in spans}
    if len(places) != 1:
        return None
    is_stated = False
    for start, end in spans:
        before, after = _to_the_break(tokens[:start][::-1]), _to_the_break(tokens[end:])
        is_asked = tokens[end : end + 1] == ("?",)
        if is_asked or not negators.isdisjoint([*before, *after[:_NEGATOR_REACH]]):
            return None
        is_stated |= not after or not _is_everyday_word(tokens[start:end])
    return places.pop() if is_stated else None


def _spans(tokens: Phrase, phrases: Collection[Phrase]) -> Iterator[tuple[int, int]]:
    """The longest phrase wins, so “not entailment” is no mention of “entailment”."""
    sizes, start = sorted(set(map(len, phrases)), reverse=True), 0
    while start < len(tokens):
        size = next((size for size in sizes if tokens[start : start + size] in phrases), 0)
        if size:
            yield start, min(start + size, len(tokens))
        start += size or 1


def _to_the_break(tokens: Sequence[str]) -> Sequence[str]:
    return tokens[: next((n for n, token in enumerate(tokens) if token in _BREAKS), len(tokens))]


def _is_everyday_word(phrase: Phrase) -> bool:
    """“No”, “A” and “2” are labels only at the end of a clause: “no idea” names none."""
    return len(phrase) == 1 and (len(phrase[0]) <= 2 or phrase[0] in ("none", "other"))
