"""The features of questions that scores can be sliced by."""

import re
from bisect import bisect_right
from functools import cache

from nlpeval.analysis.slices.phrasing import PERCENT, for_names, for_numbers
from nlpeval.core.evaluation import Feature, Features
from nlpeval.tasks.common.features import (
    answerable,
    lengths,
    negation,
    overlap,
    question_words,
    syntax,
)
from nlpeval.tasks.squad.reading import Questions
from nlpeval.text import pipeline
from nlpeval.text.language import guess_language
from nlpeval.text.words import has_number, sentence_ends
from nlpeval.utils.progress import report_step

_DATE = re.compile(
    r"\b(?:1\d{3}s?|20\d\ds?|century|centuries|BCE?|AD|January|February|March|April|May|June|July"
    r"|August|September|October|November|December)\b"
)
_LONG_PHRASE = 6  # An answer with this many words is a long phrase, whatever it contains.
_MARGIN = 30  # The number of characters on each side of an answer that the tagger reads.
_PHRASE_TYPES = {
    "short phrase": "{rows} with short answers that are not names, dates or numbers",
    "long phrase": f"{{rows}} with long answers ({_LONG_PHRASE} words or more)",
}
_TYPE_PHRASES = for_names("{rows} whose answer is a {value}", _PHRASE_TYPES)
_POSITION_PHRASES = for_numbers(
    "{rows} whose answer is {value} of the way into the passage",
    low="{rows} whose answer is early in the passage ({value} in)",
    high="{rows} whose answer is late in the passage ({value} in)",
    unit=PERCENT,
)
_OVERLAP_PHRASES = for_numbers(
    "{rows} that share {value} of their words with the answer's sentence",
    low="{rows} that share few words with the answer's sentence ({value})",
    high="{rows} that share most words with the answer's sentence ({value})",
    zero="{rows} that share no word with the answer's sentence",
    unit=PERCENT,
)
_NO_ENTITY = "no entity"
_ENTITY_KINDS = {  # The labels of OntoNotes, and the four that most other pipelines use.
    "CARDINAL": "a count",
    "DATE": "a date or period",
    "EVENT": "an event",
    "FAC": "a building or road",
    "GPE": "a country, state or city",
    "LANGUAGE": "a language",
    "LAW": "a law",
    "LOC": "a location",
    "MISC": "a name of another kind",
    "MONEY": "a sum of money",
    "NORP": "a nationality, faith or party",
    "ORDINAL": "an ordinal",
    "ORG": "an organisation",
    "PER": "a person",
    "PERCENT": "a percentage",
    "PERSON": "a person",
    "PRODUCT": "a product",
    "QUANTITY": "a measurement",
    "TIME": "a time",
    "WORK_OF_ART": "a work's title",
    _NO_ENTITY: "no named entity",
}
_ENTITY_PHRASES = for_names(
    "{rows} whose answer is a “{value}” entity",
    {label: f"{{rows}} whose answer is {kind}" for label, kind in _ENTITY_KINDS.items()},
)


def answer_type(answer: str, lang: str) -> str:
    """Return whether an answer is a date, a number, a name, or a short or long phrase.

    >>> [answer_type(a, "en") for a in ("May 1990", "ten km", "the Bank of Spain", "by boat")]
    ['date', 'number', 'name', 'short phrase']
    """
    parts = answer.split()
    if len(parts) >= _LONG_PHRASE:
        return "long phrase"
    if _DATE.search(answer):
        return "date"
    if has_number(answer, lang):
        return "number"
    content = [word for word in parts if word.lower() not in pipeline.stop_words(lang)]
    return "name" if content and all(word[0].isupper() for word in content) else "short phrase"


def question_features(gold: Questions) -> Features:
    """Return the features of the questions, their passages and their first gold answers."""
    lang = guess_language(gold.questions)
    answers = [wanted[0] if wanted else None for wanted in gold.answers]
    positions = [
        None if start < 0 else 100 * start // len(context)
        for context, start in zip(gold.contexts, gold.starts, strict=True)
    ]
    types = [answer and answer_type(answer, lang) for answer in answers]
    articles = [title.replace("_", " ") for title in gold.titles]
    features = {
        "question word": question_words(gold.questions),
        "answerable": answerable(gold.answers),
        "answer type": Feature(types, phrases=_TYPE_PHRASES),
        "answer length": lengths(answers, lang, of="gold answers"),
        "question length": lengths(gold.questions, lang),
        "context length": lengths(gold.contexts, lang, of="passages"),
        "answer position (%)": Feature(positions, phrases=_POSITION_PHRASES),
        "overlap with the answer's sentence (%)": _overlap_with_sentence(gold, lang),
        **negation(gold.questions, lang),
        **syntax(gold.questions, lang=lang),
        "article": Feature(articles, phrases=for_names("{rows} about {value}")),
    }
    if tagger := pipeline.installed_pipeline(lang):
        features["answer entity"] = _entities(gold, tagger)
    return features


def _overlap_with_sentence(gold: Questions, lang: str) -> Feature:
    """Return the percentage of each question's words that are in the answer's sentence."""

    @cache  # Passages repeat.
    def bounds(context: str) -> list[int]:
        return [0, *sentence_ends(context, lang)]

    def shared_words(question: str, context: str, start: int) -> int | None:
        if start < 0:
            return None
        after = bisect_right(cuts := bounds(context), start)
        return overlap(question, context[cuts[after - 1] : cuts[after]], lang)

    shared = list(map(shared_words, gold.questions, gold.contexts, gold.starts))
    return Feature(shared, phrases=_OVERLAP_PHRASES)


def _entities(gold: Questions, tagger: str) -> Feature:
    """Return the type of the named entity that covers at least half of each answer.

    The tagger reads only a few words on each side, because whole passages take much longer.
    """
    report_step(f"Finding the answers' entities with {tagger}")
    windows, spans = [], {}
    for row, start in enumerate(gold.starts):
        if start >= 0:
            first, end = max(0, start - _MARGIN), start + len(gold.answers[row][0])
            windows.append(gold.contexts[row][first : end + _MARGIN])
            spans[row] = start - first, end - first
    kinds: list[str | None] = [None] * len(gold.ids)
    for row, entities in zip(spans, pipeline.entities(tagger, windows), strict=True):
        start, end = spans[row]
        half = (end - start) / 2
        covering = (e for e in entities if min(end, e.end) - max(start, e.start) >= half)
        kinds[row] = next((entity.kind for entity in covering), _NO_ENTITY)
    return Feature(kinds, phrases=_ENTITY_PHRASES)
