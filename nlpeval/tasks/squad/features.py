"""What can make a SQuAD question hard."""

import logging
import re
from functools import cache

from nlpeval.core.evaluation import Feature, Features
from nlpeval.tasks.features import flags, lengths, overlap, question_words, with_own_columns
from nlpeval.tasks.squad.reading import Questions
from nlpeval.text import pipeline
from nlpeval.text.language import guess_language, stop_words
from nlpeval.text.tokens import has_negation, has_number, sentence_spans, words

_DATE = re.compile(
    r"\b(?:1\d{3}s?|20\d\ds?|century|centuries|BCE?|AD|January|February|March|April|May|June|July"
    r"|August|September|October|November|December)\b"
)
_PHRASE = 6  # From this many words on, an answer is a clause, whatever it holds.
_MARGIN = 30  # Characters around an answer.


def answer_type(answer: str) -> str:
    """
    >>> [answer_type(a) for a in ("May 1990", "ten km", "the Bank of Spain", "by boat")]
    ['date', 'number', 'name', 'short phrase']
    """
    parts = answer.split()
    if len(parts) >= _PHRASE:
        return "long phrase"
    if _DATE.search(answer):
        return "date"
    if has_number(answer):
        return "number"
    main = [word for word in parts if word.lower() not in stop_words("en")]
    return "name" if main and all(word[0].isupper() for word in main) else "short phrase"


def question_features(gold: Questions) -> Features:
    answers = [own[0] if own else None for own in gold.answers]
    placed = list(zip(gold.questions, gold.contexts, gold.starts, strict=True))
    spans = cache(sentence_spans)

    def sentence(context: str, at: int) -> str:
        return next(context[start:end] for start, end in spans(context) if at < end)

    positions = [None if at < 0 else 100 * at // len(context) for _, context, at in placed]
    overlaps = [None if at < 0 else overlap(q, sentence(context, at)) for q, context, at in placed]
    features = {
        "question word": question_words(gold.questions),
        "answerable": flags(gold.answers),
        "answer type": Feature([answer and answer_type(answer) for answer in answers]),
        "answer length": Feature([answer and len(words(answer)) for answer in answers]),
        "question length": lengths(gold.questions),
        "context length": lengths(gold.contexts),
        "answer position (%)": Feature(positions),
        "overlap with the answer's sentence (%)": Feature(overlaps),
        "negation": flags(map(has_negation, gold.questions)),
        "article": Feature([title.replace("_", " ") for title in gold.titles]),
    }
    if name := pipeline.installed_pipeline(guess_language(gold.questions)):
        features["answer entity"] = _entities(gold, name)
    return with_own_columns(features, gold.extras)


def _entities(gold: Questions, name: str) -> Feature:
    """The kind of the entity that covers at least half of the answer.

    The tagger reads only a few words on each side, and whole passages take several times as long.
    """
    windows = {
        row: (
            context[max(0, at - _MARGIN) : at + len(own[0]) + _MARGIN],
            min(at, _MARGIN),
            len(own[0]),
        )
        for row, (context, at, own) in enumerate(
            zip(gold.contexts, gold.starts, gold.answers, strict=True)
        )
        if at >= 0
    }
    logging.getLogger("nlpeval").debug("Finding the answers' entities with %s", name)
    found = pipeline.entities(name, (text for text, _, _ in windows.values()))
    kinds: list[str | None] = [None] * len(gold.ids)
    for (row, (_, start, size)), entities in zip(windows.items(), found, strict=True):
        covering = (
            kind
            for low, high, kind in entities
            if min(start + size, high) - max(start, low) >= size / 2
        )
        kinds[row] = next(covering, "no entity")
    return Feature(kinds)
