"""The feature `outcome`: whether an answer is correct, or how its span differs from the gold."""

from collections.abc import Sequence

from nlpeval.metrics.answers.score import contains_answer

OUTCOME, CORRECT, MISSING = "outcome", "correct", "missing"
KINDS = (
    CORRECT,
    "answered the unanswerable",
    "abstained wrongly",
    "span too long",
    "span too short",
    "overlapping",
    "elsewhere",
    MISSING,
)


def outcome(answer: str | None, gold: Sequence[str], exact: float, f1: float) -> str:
    """Return which of `KINDS` an answer is. `None` is a missing prediction."""
    if answer is None:
        return MISSING
    if exact:
        return CORRECT
    if not gold:
        return "answered the unanswerable"
    if not answer.strip():
        return "abstained wrongly"
    if not f1:
        return "elsewhere"
    if contains_answer(answer, gold):
        return "span too long"
    is_part = any(contains_answer(wanted, [answer]) for wanted in gold)
    return "span too short" if is_part else "overlapping"
