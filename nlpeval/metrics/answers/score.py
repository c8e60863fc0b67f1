"""Exact match, F1 and containment, with SQuAD's official normalisation."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from nlpeval.text.word_caches import word_cache

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@word_cache(2**16)
def normalised(text: str) -> tuple[str, ...]:
    """Return an answer's words in lower case, without punctuation or articles.

    >>> normalised("The six-time Champion!")
    ('sixtime', 'champion')
    """
    return tuple(_ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split())


def gold_answers(gold: Sequence[str], version_2: bool) -> list[tuple[str, ...]]:
    """Return the distinct normalised gold answers.

    In SQuAD 2.0 (`version_2`), the empty answer is only accepted if there is no other gold answer.
    """
    answers = list(dict.fromkeys(map(normalised, gold)))
    return (list(filter(None, answers)) or [()]) if version_2 else answers


def score_answer(answer: str, gold: Sequence[str], version_2: bool) -> tuple[float, float]:
    """Return exact match and F1, from 0 to 1, each against the best gold answer."""
    words, accepted = normalised(answer), gold_answers(gold, version_2)
    if words in accepted:
        return 1.0, 1.0 if words or version_2 else 0.0  # SQuAD 1.1 gives empty answers F1 0.
    counts = Counter(words)
    f1_scores = (
        2 * (counts & Counter(gold_words)).total() / (len(words) + len(gold_words))
        for gold_words in accepted
    )
    return 0.0, max(f1_scores, default=0.0)


def contains_answer(text: str, answers: Sequence[str]) -> bool:
    """Return whether a text contains an answer as whole words, after SQuAD's normalisation."""
    whole, *parts = (f" {' '.join(normalised(each))} " for each in (text, *answers))
    return any(part in whole for part in parts if part.strip())
