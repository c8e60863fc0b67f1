"""SQuAD's exact match and F1, with the official normalisation."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from nlpeval.text.word_caches import word_cache

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@word_cache(2**16)
def normalised(text: str) -> tuple[str, ...]:
    """
    >>> normalised("The six-time Champion!")
    ('sixtime', 'champion')
    """
    return tuple(_ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split())


def gold_answers(gold: Sequence[str], version_2: bool) -> list[tuple[str, ...]]:
    """Each once, normalised. In version 2, an empty one counts only if there is no other."""
    answers = list(dict.fromkeys(map(normalised, gold)))
    return (list(filter(None, answers)) or [()]) if version_2 else answers


def score_answer(answer: str, gold: Sequence[str], version_2: bool) -> tuple[float, float]:
    """Exact match and F1 from 0 to 1, each against its own best gold answer."""
    words, accepted = normalised(answer), gold_answers(gold, version_2)
    if words in accepted:
        return 1.0, 1.0 if words or version_2 else 0.0  # 1.1 gives two empty answers an F1 of 0.
    counts = Counter(words)
    f1_scores = (
        2 * (counts & Counter(gold_words)).total() / (len(words) + len(gold_words))
        for gold_words in accepted
    )
    return 0.0, max(f1_scores, default=0.0)
