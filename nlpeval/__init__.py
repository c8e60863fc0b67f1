"""See why an NLP system got its score. The names in `__all__` are public; submodules are not."""

from nlpeval.api import (
    bias,
    classify,
    correlate,
    explain_bleu,
    glue,
    keyphrases,
    qna,
    rank,
    score,
    squad,
    stress,
)
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.score import Score

__all__ = [
    "InputError",
    "Notice",
    "Score",
    "bias",
    "classify",
    "correlate",
    "explain_bleu",
    "glue",
    "keyphrases",
    "qna",
    "rank",
    "score",
    "squad",
    "stress",
]
