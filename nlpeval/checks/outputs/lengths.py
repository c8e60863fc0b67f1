"""Detect outputs that are much longer or shorter than expected in this test set."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from nlpeval.checks.outputs.habits import unless_habit
from nlpeval.checks.outputs.texts import Gold, sizes
from nlpeval.utils.arrays import Floats, Mask

_PADDING = 15  # Letters added to both sides of a ratio, since short texts vary most.
_ENOUGH_ROWS = 10  # To estimate a spread.
_MAD_TO_SD = 1.4826  # Converts a median absolute deviation to a standard deviation.
_CLOSE_SPREAD = 0.2  # Translations follow their sources' lengths this closely; summaries do not.
_DEVIATIONS = 4  # An extreme length must also be this many standard deviations from the usual.
# Outputs follow their references' lengths if the length ratios vary at most half as much as the
# references' lengths do.
_FOLLOWING = 0.5
# Thresholds on the ratio of an output's length to the expected length.
_FAR_SHORTER, _SHORTER, _LONGER, _FAR_LONGER, _FAR_LONGER_IF_FREE = 0.5, 0.8, 1.2, 2.2, 3
_MIN_MISSING = 12  # An unfinished output must also be this many letters too short.
_CLOSED = re.compile(r"""[.!?…。！？।۔؟։።][\s"'”“’»«」』)）\]]*\Z""")
_OPEN = re.compile(r"[\w,，、]\s*\Z")
_SOMETIMES = 0.25  # A system uses full stops if this share of its outputs end with one.


class ExpectedLengths:
    """The expected range of each output's length.

    It runs from the row's shortest reference to its longest. If the sources predict the references'
    lengths well, as in translation, the range is widened to include that prediction.
    """

    def __init__(self, gold: Gold) -> None:
        self._gold = gold
        shortest, longest = gold.size_range
        self.has_reference = longest > 0
        self.least, self.most = shortest + _PADDING, longest + _PADDING
        self.usual = np.sqrt(self.least * self.most)
        if any(gold.inputs) and self.has_reference.any():
            sources = sizes(gold.inputs) + _PADDING
            ratios = (self.usual / sources)[self.has_reference]
            if _spread(ratios) < _CLOSE_SPREAD:  # The source also predicts the length.
                implied = sources * np.median(ratios)
                self.least = np.minimum(self.least, implied)
                self.most = np.maximum(self.most, implied)

    @cached_property
    def end_sentences(self) -> Mask:
        """The rows whose references and source all end with sentence-final punctuation."""
        pairs = zip(self._gold.references, self._gold.inputs, strict=True)
        texts = (filter(None, [*references, source]) for references, source in pairs)
        return np.array([all(map(ends_a_sentence, of_row)) for of_row in texts])


class Lengths:
    """One system's output lengths, compared with the expected lengths."""

    def __init__(self, outputs: Sequence[str], expected: ExpectedLengths) -> None:
        self._outputs, self._expected = outputs, expected
        padded = sizes(outputs) + _PADDING
        is_measured = expected.has_reference & (padded > _PADDING)
        self._over = np.where(is_measured, padded / expected.most, 1)
        self._under = np.where(is_measured, padded / expected.least, 1)
        self._missing = expected.least - padded
        spread = _spread((padded / expected.usual)[is_measured])
        self._far = np.exp(_DEVIATIONS * spread)
        # A translation's length tracks its reference's. A summary's or a caption's may not.
        self.follow_references = spread <= _FOLLOWING * _spread(expected.usual[is_measured])
        self.are_translations = self.follow_references and 0 < spread < _CLOSE_SPREAD

    @property
    def longer(self) -> Mask:
        """A mask of the outputs that are too long. It is all `False` if most are too long."""
        return unless_habit(self._over > _LONGER)

    @property
    def far_longer(self) -> Mask:
        """The outputs that are far too long."""
        least = _FAR_LONGER if self.follow_references else _FAR_LONGER_IF_FREE
        return self.longer & (self._over > max(least, self._far))

    def cut_short(self) -> Mask:
        """Flag the outputs that are far too short, or are too short and stop mid-sentence."""
        flags: Mask = self._under < min(_FAR_SHORTER, 1 / self._far)
        if not self.follow_references:  # A summary may be short, as long as it is finished.
            flags[flags] = [not ends_a_sentence(text) for text in compress(self._outputs, flags)]
        is_shorter = (self._under < _SHORTER) & (self._missing >= _MIN_MISSING)
        sentence_rows = np.flatnonzero(self._expected.end_sentences)
        rows = sentence_rows[is_shorter[sentence_rows]]
        # A missing full stop only means something if the system usually writes one.
        sample = sentence_rows[:: 1 + len(sentence_rows) // 200]
        if sum(ends_a_sentence(self._outputs[row]) for row in sample) >= _SOMETIMES * len(sample):
            flags[rows] |= np.array([_stops_mid_sentence(self._outputs[row]) for row in rows], bool)
        return unless_habit(flags)


def _spread(ratios: Floats) -> float:
    """Return how much the length ratios vary, as a robust standard deviation of their logs."""
    if len(ratios) < _ENOUGH_ROWS:
        return 0
    logs = np.log(ratios)
    return _MAD_TO_SD * float(np.median(abs(logs - np.median(logs))))


def ends_a_sentence(text: str) -> bool:
    """Return whether the text ends with sentence-final punctuation."""
    return bool(_CLOSED.search(text.rstrip()[-6:]))


def _stops_mid_sentence(text: str) -> bool:
    return bool(_OPEN.search(text.rstrip()[-1:]))
