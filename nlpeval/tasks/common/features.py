"""Features that several tasks share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from nlpeval.analysis.slices.phrasing import for_names, for_numbers
from nlpeval.core.evaluation import Feature
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.pipeline import goes_by_characters
from nlpeval.text.syntax import CLAUSE_DEPTH, PASSIVES, RELATIVE_CLAUSES, constructions
from nlpeval.text.words import has_negation, has_number, words

_QUESTION_WORDS = {
    **{word: word for word in ("what", "which", "who", "when", "where", "why", "how")},
    "whom": "who",
    "whose": "who",
}
_YES_OR_NO_OPENERS = "is are was were do does did can could has have will should"
_QUESTION_PHRASES = for_names(
    "“{value}” {rows}", {"yes or no": "yes-or-no {rows}", "other": "{rows} with no question word"}
)


def flags(values: Iterable[object], *, yes: str = "", no: str = "") -> Feature:
    """Return a yes-or-no feature. `yes` and `no` are the phrases that describe its two slices."""
    return Feature(
        ["yes" if value else "no" for value in values],
        order=("yes", "no"),
        phrases=for_names(special={"yes": yes, "no": no}) if yes else {},
    )


def containing(values: Iterable[object], what: str, of: str) -> Feature:
    """Return a feature that says whether the text named `of` has something, such as numbers."""
    yes, no = (f"{{rows}} {has} {what}{_in_the(of)}" for has in ("with", "without"))
    return flags(values, yes=yes, no=no)


def _in_the(text: str) -> str:
    return f" in the {text}" if text else ""


def answerable(values: Iterable[object]) -> Feature:
    """Return the feature that says whether each question has an answer."""
    return replace(flags(values, yes="answerable {rows}", no="unanswerable {rows}"), is_gold=True)


def counts(values: Sequence[int], noun: str) -> Feature:
    """Return a feature that counts something in each row, such as its references."""
    phrases = for_numbers("{rows} with {value}", zero=f"{{rows}} with no {noun}", unit=noun)
    return Feature(values, phrases=phrases)


def lengths(texts: Sequence[str | None], lang: str, of: str = "") -> Feature:
    """Return a feature with each text's length in words.

    `of` is a plural noun for the texts, such as "passages", to use in descriptions of slices.
    """
    # Passages repeat.
    sizes = {text: len(words(text, lang)) for text in set(texts) if text is not None}
    short, long, any_length = (
        f"{{rows}} with {size}{of}" if of else f"{size}{{rows}}" for size in ("short ", "long ", "")
    )
    phrases = for_numbers(
        f"{any_length} of {{value}}",
        low=f"{short} ({{value}})",
        high=f"{long} ({{value}})",
        unit="character" if goes_by_characters(lang) else "word",
    )
    return Feature([None if text is None else sizes[text] for text in texts], phrases=phrases)


def negation(texts: Sequence[str], lang: str, of: str = "") -> dict[str, Feature]:
    """Return the negation feature, or no feature if we have no negation words for the language."""
    if not closed_classes(lang).negators:
        return {}
    negated = (has_negation(words(text, lang), lang) for text in texts)
    return {"negation": containing(negated, "negation", of)}


def numbers(texts: Sequence[str], lang: str, of: str = "") -> Feature:
    """Return the feature that says whether each text contains a number."""
    return containing((has_number(text, lang) for text in texts), "numbers", of)


def syntax(*columns: Sequence[str], lang: str, of: str = "") -> dict[str, Feature]:
    """Return features for passives and clauses in any of a row's texts.

    The result is empty if no trained spaCy pipeline is installed. `of` is a noun for the text, such
    as "source", to use in the features' names.
    """
    by_construction = constructions((text for texts in columns for text in texts), lang)
    most = {
        construction: [max(by_text[text] for text in row) for row in zip(*columns, strict=True)]
        for construction, by_text in by_construction.items()
    }
    where, features = _in_the(of), {}
    for construction, name in ((PASSIVES, "passive"), (RELATIVE_CLAUSES, "relative clause")):
        if construction in most:
            features[name + where] = containing(most[construction], f"a {name}", of)
    if CLAUSE_DEPTH in most:
        phrases = for_numbers(
            f"{{rows}} with {{value}} of subordinate clauses{where}",
            zero=f"{{rows}} without a subordinate clause{where}",
            unit="level",
        )
        features[f"clause depth{where}"] = Feature(most[CLAUSE_DEPTH], phrases=phrases)
    return features


def overlap(text: str, other: str, lang: str) -> int | None:
    """Return the percentage of the first text's distinct words that the other text has."""
    wanted = set(words(text, lang))
    shared = wanted.intersection(words(other, lang))
    return round(100 * len(shared) / len(wanted)) if wanted else None


def question_words(questions: Sequence[str]) -> Feature:
    """Return the feature that holds each English question's first question word."""
    openers = _YES_OR_NO_OPENERS.split()

    def first(question: list[str]) -> str:
        for word, following in pairwise([*question, ""]):
            if word == "how" and following in ("many", "much"):
                return "how many"
            if word in _QUESTION_WORDS:
                return _QUESTION_WORDS[word]
        return "yes or no" if question and question[0] in openers else "other"

    firsts = [first(words(question, "en")) for question in questions]
    return Feature(firsts, phrases=_QUESTION_PHRASES)
