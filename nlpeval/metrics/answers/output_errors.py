"""The types of error in a language model's whole output, for `answers` and `compare`."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType
from nlpeval.inputs.tables.kinds import most
from nlpeval.metrics.answers import errors
from nlpeval.metrics.answers.free_form import Problem

CUT_OFF = ErrorType(
    "cut off",
    ErrorGroup.OUTPUT,
    "The output reached the token limit, or stops in mid-sentence, before it gives the answer.",
)
NO_ANSWER_GIVEN = ErrorType(
    "no answer given",
    ErrorGroup.OUTPUT,
    "The output declines to answer, or has no number or chosen option where one was asked for.",
)
MISSED = ErrorType(
    "right answer missed",
    ErrorGroup.FORM,
    "The output gives the gold answer, but the grading recorded in your file marks it wrong.",
)
OUTPUT_ERRORS = (
    *(errors.NO_PREDICTION, CUT_OFF, NO_ANSWER_GIVEN, MISSED),
    *(errors.OTHER_FORM, errors.EXTRA_WORDS, errors.PARTIAL, errors.WRONG_ANSWER),
)

_AT_LIMIT = ("length", "max_tokens", "model_length")
_FEWEST_WORDS = 3  # A shorter output is an answer by itself, and not a sentence.
_RARELY, _EXCESS = 0.05, 3
# A lower-case letter or an operator; and a digit, with which many finished answers end too.
_OPEN_ENDINGS = re.compile(r"[^\WA-Z\d]|[-,([{=+/^\\]"), re.compile(r"\d")
_DECLINES = re.compile(
    r"\bI(?: do| can| could| am|['’]m)(?:n?['’]t| ?not| unable to)"
    r" (?:know|have|find|answer|provide|determine|sure)\b"
)


class Attempt(NamedTuple):
    """One output for a problem.

    Attributes:
        output: The text.
        stop_reason: Why the model stopped generating, if that was logged.
        verdict: The score that the file itself gives it, from 0 to 1, if there is one.
        extracted: The answer that the file says was found in it, if the file has such a column.
    """

    output: str
    stop_reason: str = ""
    verdict: float | None = None
    extracted: str | None = None


def output_error(output: str, problem: Problem, *, is_cut_off: bool, is_logged: bool) -> ErrorType:
    """Return the type of error in an output that did not get a perfect score.

    Args:
        output: The whole output.
        problem: What it answers.
        is_cut_off: Whether the output stops early. See `cut_off`.
        is_logged: Whether the score was read from the user's file, and not computed by nlpeval.
    """
    if not output.strip():
        return errors.NO_PREDICTION
    if (extraction := problem.extraction) is None:
        error = errors.answer_error(output, problem.gold, problem.question)
        if error.group is ErrorGroup.FORM:
            return MISSED if is_logged else error
        return CUT_OFF if is_cut_off else NO_ANSWER_GIVEN if _DECLINES.search(output) else error
    found = problem.extract(extraction, output)
    if is_cut_off and not (found and found.is_stated):
        return CUT_OFF
    if found is None:
        return NO_ANSWER_GIVEN
    if found.value not in problem.accepted(extraction):
        return errors.WRONG_ANSWER
    has_other_words = len(output.split()) > len(output[slice(*found.span)].split())
    return MISSED if is_logged else errors.EXTRA_WORDS if has_other_words else errors.OTHER_FORM


def cut_off(attempts: Sequence[Attempt], is_right: Sequence[bool]) -> list[bool]:
    """Flag the outputs that were cut off, by the logged reason for stopping if there is one.

    If most outputs that reach the token limit are right, none is flagged, because the answer
    evidently comes before the cut. If no stop reasons were logged, outputs that end mid-sentence
    are flagged, but only if the right outputs are nearly all complete sentences.
    """
    if any(each.stop_reason for each in attempts):
        at_limit = [each.stop_reason.lower() in _AT_LIMIT for each in attempts]
        answers_first = most(bool, list(compress(is_right, at_limit)))
        return [flag and not answers_first for flag in at_limit]
    texts = [each.output.rstrip() for each in attempts]
    is_sentence = np.array(
        [len(text.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS for text in texts]
    )
    usual = np.array(is_right) if any(is_right) else np.ones(len(texts), bool)
    flags = np.zeros(len(texts), bool)
    for ending in _OPEN_ENDINGS:
        is_open = np.array([bool(ending.match(text[-1:])) for text in texts])
        base_rate = (is_open | ~is_sentence)[usual].mean()
        # Some finished outputs end without a full stop, and as often when they are right.
        is_excess = usual.all() or is_open[~usual].mean() > _EXCESS * base_rate
        if base_rate < _RARELY and is_excess:
            flags |= is_open & is_sentence
    return list(map(bool, flags))
