"""What can make a SQuAD question hard."""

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
_LONG_PHRASE = 6  # From this many words on, an answer is a clause, whatever it holds.
_MARGIN = 30  # Characters around an answer.
_TYPE_PHRASES = for_names(
    "{rows} whose answer is a {value}",
    {
        "short phrase": "{rows} whose short answer is no name, date or number",
        "long phrase": f"{{rows}} with long answers ({_LONG_PHRASE} words or more)",
    },
)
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
_ENTITY_KINDS = {  # OntoNotes' labels, and the four that most other pipelines have.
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
    """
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
        "answer length": lengths(answers, lang, of="answers"),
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
    """The kind of the entity that covers at least half of the answer.

    The tagger reads only a few words on each side, and whole passages take several times as long.
    """
    report_step(f"Finding the answers' entities with {tagger}")
    rows = [row for row, start in enumerate(gold.starts) if start >= 0]
    sizes = [len(gold.answers[row][0]) for row in rows]
    windows = [
        gold.contexts[row][max(0, gold.starts[row] - _MARGIN) : gold.starts[row] + size + _MARGIN]
        for row, size in zip(rows, sizes, strict=True)
    ]
    kinds: list[str | None] = [None] * len(gold.ids)
    for row, size, entities in zip(rows, sizes, pipeline.entities(tagger, windows), strict=True):
        start = min(gold.starts[row], _MARGIN)  # Of the answer, in its window.
        covering = (
            entity.kind
            for entity in entities
            if min(start + size, entity.end) - max(start, entity.start) >= size / 2
        )
        kinds[row] = next(covering, _NO_ENTITY)
    return Feature(kinds, phrases=_ENTITY_PHRASES)
