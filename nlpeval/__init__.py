"""See why an NLP system got its score. The names in `__all__` are public; submodules are not."""

from importlib import import_module
from typing import TYPE_CHECKING

from nlpeval.core.notices import InputError, Notice
from nlpeval.core.score import Score

if TYPE_CHECKING:
    from nlpeval.api import (
        answers,
        bias,
        classify,
        compare,
        correlate,
        entities,
        explain,
        explain_bleu,
        glue,
        keyphrases,
        load,
        qna,
        rank,
        score,
        squad,
        stress,
    )

__all__ = [
    "InputError",
    "Notice",
    "Score",
    "answers",
    "bias",
    "classify",
    "compare",
    "correlate",
    "entities",
    "explain",
    "explain_bleu",
    "glue",
    "keyphrases",
    "load",
    "qna",
    "rank",
    "score",
    "squad",
    "stress",
]


def __getattr__(name: str) -> object:
    """Import the functions on first use, so that the command can handle an early Ctrl-C."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("nlpeval.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
