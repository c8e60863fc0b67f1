"""Features that several tasks share."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from nlpeval.core.evaluation import Feature
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.words import has_negation, has_number, words

_QUESTION_WORDS = {
    **{word: word for word in ("what", "which", "who", "when", "where", "why", "how")},
    "whom": "who",
    "whose": "who",
}
_YES_OR_NO_OPENERS = "is are was were do does did can could has have will should"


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
