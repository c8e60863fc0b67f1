"""The outcome of each answer: correct, or one of several error types."""

from collections.abc import Sequence

from nlpeval.metrics.answers.score import normalised

OUTCOME, CORRECT = "outcome", "correct"
KINDS = (
    CORRECT,
    "answered the unanswerable",
    "abstained wrongly",
    "span too long",
    "span too short",
    "overlapping",
    "elsewhere",
    "missing",
)


def outcome(answer: str | None, gold: Sequence[str], exact: float, f1: float) -> str:
    """Return which of `KINDS` an answer is. `None` is a missing prediction."""
    if answer is None:
        return "missing"
    if exact:
        return CORRECT
    if not gold:
        return "answered the unanswerable"
    if not answer.strip():
        return "abstained wrongly"
    if not f1:
        return "elsewhere"
    given, *wanted = (f" {' '.join(normalised(text))} " for text in (answer, *gold))
    if any(other in given for other in wanted if other.strip()):
        return "span too long"
    return "span too short" if any(given in other for other in wanted) else "overlapping"
