"""Features that several tasks share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nlpeval.core.evaluation import Feature, Features
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import as_number, key, unpacked
from nlpeval.text.tokens import words

_QUESTION_WORD = re.compile(
    r"\b(how (?:many|much)|how|what|which|who(?=m\b|se\b|\b)|when|where|why)(?:m|se)?\b"
)
_YES_NO = re.compile(r"\s*(is|are|was|were|do|does|did|can|could|has|have|will|should)\b")
_OUTCOME = re.compile(
    r"(^|_)((in)?correct(ness)?|wrong|errors?|pred(s|icted|ictions?)?|loss|logits?|confidence"
    r"|prob(s|a|abilit(y|ies))?|outputs?|em|exact(_match)?|f1|accuracy|bleu\w*|chrf|rouge\w*"
    r"|comet|bertscore|human|rating|score)\d*(_|$)"
)
_COMPUTED = ("confidence", "outcome")  # Views rely on these features of the output.
_GAPS = {"", "na", "n/a", "nan", "null", "none", "-"}
_FEW_ROWS = 20


def lengths(texts: Sequence[str]) -> Feature:
    counts = {text: len(words(text)) for text in set(texts)}  # Passages repeat.
    return Feature([counts[text] for text in texts])


def flags(values: Iterable[object]) -> Feature:
    return Feature(["yes" if value else "no" for value in values], order=("yes", "no"))


def overlap(text: str, other: str) -> float | None:
    """The percentage of the first text's distinct words that the other has."""
    own = set(words(text))
    return round(100 * len(own.intersection(words(other))) / len(own)) if own else None


def question_words(questions: Sequence[str]) -> Feature:
    def first(question: str) -> str:
        if found := _QUESTION_WORD.search(question):
            return "how many" if found[1] == "how much" else found[1]
        return "yes or no" if _YES_NO.match(question) else "other"

    return Feature([first(question.lower()) for question in questions])


def with_own_columns(features: Features, columns: Mapping[str, Sequence[Any]]) -> Features:
    """The user's columns come first, and one with a built-in feature's name takes its place."""
    own = {
        f"{name} (column)" if name in _COMPUTED else name: Feature(
            values, searchable=not _OUTCOME.search(plain_name(name))
        )
        for name, cells in columns.items()
        if (values := _own_values(cells)) is not None
    }
    built_in = {name: feature for name, feature in features.items() if name not in own}
    return {n: f for n, f in (own | built_in).items() if len(set(f.values)) > 1}


def _own_values(column: Sequence[Any]) -> list[Any] | None:
    """Numbers or tuples of tags; `None` if the column cannot group rows."""
    cells = [unpacked(cell) for cell in column]
    if all(isinstance(cell, str) for cell in cells):
        texts = set(cells)
        numbers = {text: as_number(text) for text in texts if text.strip().lower() not in _GAPS}
        if numbers and None not in numbers.values():
            return [numbers.get(cell) for cell in cells]
        if len(texts) == len(cells) > _FEW_ROWS:  # Free text or ids.
            return None
    tags = [cell.split(";") if isinstance(cell, str) else cell for cell in cells]
    if not all(isinstance(own, list) and all(isinstance(t, str) for t in own) for own in tags):
        return None
    return [tuple(key(tag) for tag in own if tag.strip()) for own in tags]
