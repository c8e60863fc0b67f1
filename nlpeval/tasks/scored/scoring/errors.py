"""The types of error in rows that were already scored, for the error breakdown."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of, whole_row_repairs
from nlpeval.tasks.scored.reading.rows import LoggedRow
from nlpeval.tasks.scored.scoring.metrics import LoggedMeasure
from nlpeval.utils.arrays import Mask
from nlpeval.utils.row_statistics import filled_rows

BLANK = ErrorType("blank outputs", ErrorGroup.OUTPUT, "The output is empty.")
CUT_OFF = ErrorType(
    "cut-off outputs",
    ErrorGroup.OUTPUT,
    "The output reached the token limit, or stops in the middle of a sentence.",
)
NO_ANSWER = ErrorType(
    "no answer found",
    ErrorGroup.OUTPUT,
    "The harness found no answer of the expected form in the output.",
)
OTHER = ErrorType(
    "other errors", ErrorGroup.CONTENT, "The example did not get full marks for any other reason."
)

_AT_LIMIT = ("length", "max_tokens", "model_length")
_NOT_EXTRACTED = "[invalid]"  # What lm-evaluation-harness logs if its pattern does not match.
_FEWEST_WORDS = 3  # A shorter output is an answer by itself, and not a sentence.
_RARELY = 0.05
# A lower-case letter or an operator; and a digit, with which many finished answers end too.
_OPEN_ENDINGS = re.compile(r"[^\WA-Z\d]|[-,([{=+/^\\]"), re.compile(r"\d")


def logged_repairs(
    rows: Sequence[LoggedRow], logged: Mapping[str, LoggedMeasure], metric: str
) -> list[Repair]:
    """Return the repairs of a system's rows, or none if the metric has no perfect score."""
    if (perfect := logged[metric].perfect()) is None:
        return []
    is_wrong = filled_rows(logged[metric].measure.stats - perfect.stats)
    is_blank = [row.output is not None and not row.output.strip() for row in rows]
    is_cut_off = _cut_off(rows, is_right=perfect.counted() & ~is_wrong)
    lacks_answer = [row.answers.get(metric.partition(",")[2]) == _NOT_EXTRACTED for row in rows]
    of_row = np.select([~is_wrong, is_blank, is_cut_off, lacks_answer], [-1, 0, 1, 2], 3)
    return whole_row_repairs([BLANK, CUT_OFF, NO_ANSWER, OTHER], of_row, scorer_of(metric, perfect))


def _cut_off(rows: Sequence[LoggedRow], is_right: Mask) -> Mask:
    """Flag the outputs that were cut off, by the logged reason for stopping if there is one.

    Otherwise flag those that stop mid-sentence, if the right outputs are sentences that rarely do.
    """
    if any(row.stop_reason for row in rows):
        return np.array([row.stop_reason in _AT_LIMIT for row in rows])
    texts = [(row.output or "").rstrip() for row in rows]
    is_sentence = np.array(
        [len(text.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS for text in texts]
    )
    usual, flags = is_right if is_right.any() else ~is_right, np.zeros(len(rows), bool)
    for ending in _OPEN_ENDINGS:
        is_open = np.array([bool(ending.match(text[-1:])) for text in texts])
        if (is_open | ~is_sentence)[usual].mean() < _RARELY:
            flags |= is_open & is_sentence
    return flags
