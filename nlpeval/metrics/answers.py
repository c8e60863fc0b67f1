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


def score_answer(answer: str, gold: Sequence[str], version_2: bool) -> tuple[float, float]:
    """Exact match and F1 from 0 to 1, each against its own best gold answer."""
    words, gold_answers = normalised(answer), {normalised(text) for text in gold}
    if version_2 and any(gold_answers):  # An empty gold answer counts only if there is no other.
        gold_answers.discard(())
    elif version_2:
        gold_answers = {()}
    if words in gold_answers:
        return 1.0, 1.0 if words or version_2 else 0.0  # 1.1 gives two empty answers an F1 of 0.
    counts = Counter(words)
    f1_scores = (
        2 * (counts & Counter(gold_words)).total() / (len(words) + len(gold_words))
        for gold_words in gold_answers
    )
    return 0.0, max(f1_scores, default=0.0)
