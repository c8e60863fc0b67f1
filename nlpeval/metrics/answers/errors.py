"""The types of error in answers to questions, for every task that scores answers."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of, whole_row_repairs
from nlpeval.core.measure import Measure
from nlpeval.metrics.answers.matching import find_answer, is_same_answer, keys_of, locate_in_passage
from nlpeval.metrics.answers.score import contains_answer, normalised
from nlpeval.text.tokens import sentence_starts
from nlpeval.utils.arrays import Mask

NO_PREDICTION = ErrorType("no prediction", ErrorGroup.OUTPUT, "The output is missing or blank.")
ABSTAINED = ErrorType(
    "wrong abstention", ErrorGroup.OUTPUT, "The question has an answer, but the system gave none."
)
OTHER_FORM = ErrorType(
    "answer form",
    ErrorGroup.FORM,
    "The answer is right but written differently, such as “six” for “6” or “May 3” for “3 May”.",
)
EXTRA_WORDS = ErrorType(
    "extra words", ErrorGroup.FORM, "The output contains the right answer, with other words."
)
PARTIAL = ErrorType(
    "partial answer", ErrorGroup.CONTENT, "The output gives only a part of the gold answer."
)
WRONG_SPAN = ErrorType(
    "wrong span", ErrorGroup.CONTENT, "The answer is the wrong part of the right sentence."
)
WRONG_SENTENCE = ErrorType(
    "wrong sentence", ErrorGroup.CONTENT, "The answer comes from another sentence of the passage."
)
WRONG_ANSWER = ErrorType(
    "wrong answer",
    ErrorGroup.CONTENT,
    "No gold answer was found in the output, which is wrong or uses quite different words.",
)
UNANSWERABLE = ErrorType(
    "answering the unanswerable",
    ErrorGroup.CONTENT,
    "The question has no answer, but the system gave one.",
)
ANSWER_ERRORS = (
    *(NO_PREDICTION, ABSTAINED, OTHER_FORM, EXTRA_WORDS),
    *(PARTIAL, WRONG_SPAN, WRONG_SENTENCE, WRONG_ANSWER, UNANSWERABLE),
)


def answer_error(
    answer: str | None, gold: Sequence[str], question: str = "", passage: str = "", start: int = 0
) -> ErrorType:
    """Return the type of error in an answer that did not get a perfect score.

    Args:
        answer: The output. It is `None` if it is missing, and empty if the system abstained.
        gold: The accepted answers. There are none if the question is unanswerable.
        question: The question, whose words a partial answer may repeat.
        passage: The text that the answers are taken from, if there is one.
        start: The offset of the gold answer in the passage, in case it occurs several times.

    >>> [answer_error(text, ["six men"]).name for text in ("6 men", "Six men left.", "men", "no")]
    ['answer form', 'extra words', 'partial answer', 'wrong answer']
    """
    if answer is None:
        return NO_PREDICTION
    if not gold or not answer.strip():
        return ABSTAINED if gold else UNANSWERABLE
    if normalised(answer) in map(normalised, gold):
        return OTHER_FORM
    if is_same_answer(answer, gold) and not contains_answer(answer, gold):
        return OTHER_FORM
    if find_answer(answer, gold):
        return EXTRA_WORDS
    given = set(keys_of(answer)).difference(keys_of(question)) or set(keys_of(answer))
    if given and any(given < set(keys_of(wanted)) for wanted in gold):
        return PARTIAL
    right, chosen = _sentences(passage, gold, start), _sentences(passage, [answer], start)
    if not right or not chosen:
        return WRONG_ANSWER
    return WRONG_SPAN if right & chosen else WRONG_SENTENCE


def _sentences(passage: str, answers: Sequence[str], near: int) -> set[int]:
    """Return the numbers of the sentences in which the answers start or end."""
    starts, spans = sentence_starts(passage), locate_in_passage(passage, answers, near)
    return {bisect_right(starts, offset) for start, end in spans for offset in (start, end - 1)}


def answer_repairs(
    metric: str, measure: Measure, perfect: Measure, error_of: Callable[[int], ErrorType]
) -> list[Repair]:
    """Group a system's wrong answers by error type, to measure what fixing each type would gain.

    Each `Repair` has one error type, the rows that have it, and their statistics once fixed.

    Args:
        metric: The metric's key.
        measure: The system's measure.
        perfect: The measure that the system would have if every answer were right. A row has an
            error if its statistics differ between the two measures.
        error_of: Returns the type of error in a row, usually by calling `answer_error`.
    """
    of_row = np.full(len(measure), -1)
    for row in np.flatnonzero(differing_rows(measure, perfect)).tolist():
        of_row[row] = ANSWER_ERRORS.index(error_of(row))
    return whole_row_repairs(ANSWER_ERRORS, of_row, scorer_of(metric, perfect))


def differing_rows(measure: Measure, other: Measure) -> Mask:
    """Return a mask of the rows on which two measures of one metric have different statistics."""
    return np.asarray(~np.isclose(measure.stats, other.stats).all(axis=1))
