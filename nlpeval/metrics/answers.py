"""SQuAD's exact match and F1, with the official normalisation."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@lru_cache(maxsize=2**16)
def normalised(text: str) -> tuple[str, ...]:
    """
    >>> normalised("The six-time Champion!")
    ('sixtime', 'champion')
    """
    return tuple(_ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split())


def score_answer(answer: str, gold: Sequence[str], version_2: bool) -> tuple[float, float]:
    """Exact match and F1 from 0 to 1, each against its own best gold answer."""
    own, wanted = normalised(answer), {normalised(text) for text in gold}
    if version_2:
        wanted = wanted - {()} or {()}
    if own in wanted:
        return 1.0, float(bool(own) or version_2)  # 1.1 gives two empty answers an F1 of 0.
    counts = Counter(own)
    shared = ((2 * (counts & Counter(other)).total(), len(own) + len(other)) for other in wanted)
    return 0.0, max((common / size for common, size in shared), default=0.0)
