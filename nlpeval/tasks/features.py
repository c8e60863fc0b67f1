"""Features that several tasks share."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

from nlpeval.core.evaluation import Feature, Features, Value
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import as_number, key, unpacked
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.words import has_negation, has_number, words

_QUESTION_WORDS = {
    **{word: word for word in ("what", "which", "who", "when", "where", "why", "how")},
    "whom": "who",
    "whose": "who",
}
_YES_OR_NO_OPENERS = "is are was were do does did can could has have will should"
_NAMES_AN_OUTCOME = re.compile(
    r"(^|_)((in)?correct(ness)?|wrong|errors?|pred(s|icted|ictions?)?|loss|logits?|confidence"
    r"|prob(s|a|abilit(y|ies))?|outputs?|em|exact(_match)?|f1|accuracy|bleu\w*|chrf|rouge\w*"
    r"|comet|bertscore|human|rating|score)\d*(_|$)"
)
_MISSING = {"", "na", "n/a", "nan", "null", "none", "-"}
_FEW_ROWS = 20


def flags(values: Iterable[object]) -> Feature:
    return Feature(["yes" if value else "no" for value in values], order=("yes", "no"))


def lengths(texts: Sequence[str], lang: str) -> Feature:
    counts = {text: len(words(text, lang)) for text in set(texts)}  # Passages repeat.
    return Feature([counts[text] for text in texts])


def negation(texts: Sequence[str], lang: str) -> dict[str, Feature]:
    """Nothing, in a language whose negators are not listed."""
    if not closed_classes(lang).negators:
        return {}
    return {"negation": flags(has_negation(words(text, lang), lang) for text in texts)}


def numbers(texts: Sequence[str], lang: str) -> Feature:
    return flags(has_number(text, lang) for text in texts)


def overlap(text: str, other: str, lang: str) -> int | None:
    """The percentage of the first text's distinct words that the other has."""
    wanted = set(words(text, lang))
    shared = wanted.intersection(words(other, lang))
    return round(100 * len(shared) / len(wanted)) if wanted else None


def question_words(questions: Sequence[str]) -> Feature:
    """Each English question's first question word."""
    openers = _YES_OR_NO_OPENERS.split()

    def first(question: list[str]) -> str:
        for word, following in pairwise([*question, ""]):
            if word == "how" and following in ("many", "much"):
                return "how many"
            if word in _QUESTION_WORDS:
                return _QUESTION_WORDS[word]
        return "yes or no" if question and question[0] in openers else "other"

    return Feature([first(words(question, "en")) for question in questions])


def with_columns(
    features: Features, columns: Mapping[str, Sequence[object]], reserved: Collection[str] = ()
) -> Features:
    """The user's columns as features, then the built-in ones; of both, those that vary.

    A column takes the place of a built-in feature of its name. One with a `reserved` name, which
    the task gives to a feature of the output, is renamed.
    """
    brought = {
        f"{name} (column)" if name in reserved else name: Feature(
            values, searchable=not _NAMES_AN_OUTCOME.search(plain_name(name))
        )
        for name, cells in columns.items()
        if (values := _column_values(cells)) is not None
    }
    built_in = {name: feature for name, feature in features.items() if name not in brought}
    offered = brought | built_in
    return {name: feature for name, feature in offered.items() if len(set(feature.values)) > 1}


def _column_values(column: Sequence[object]) -> Sequence[Value] | None:
    """Numbers or tuples of tags; `None` if the column cannot group rows."""
    cells = [unpacked(cell) for cell in column]
    if all(isinstance(cell, str) for cell in cells):
        texts = set(cells)
        parsed = {text: as_number(text) for text in texts if text.strip().lower() not in _MISSING}
        if parsed and None not in parsed.values():
            return [parsed.get(cell) for cell in cells]
        if len(texts) == len(cells) > _FEW_ROWS:  # Free text or ids.
            return None
    rows = [cell.split(";") if isinstance(cell, str) else cell for cell in cells]
    if not all(isinstance(row, list) and all(isinstance(tag, str) for tag in row) for row in rows):
        return None
    return [tuple(key(tag) for tag in row if tag.strip()) for row in rows]
