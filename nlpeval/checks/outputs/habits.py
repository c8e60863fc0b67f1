"""Tell style from faults: a trait that most outputs or references share is not a fault.

The rule is not applied to blank outputs, copied inputs, repetition or the wrong language, which are
faults however common they are.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.utils.arrays import Mask

_FEWEST = 5  # Fewer texts than this are not a habit.
# A list may follow a colon, if the line breaks were removed to save one text on each line.
_LAYOUT = re.compile(r"\n\s*\n|[\n:][ \t]*(?:[-*•]|1[.)]) |\*\*|```")


def is_habit(flags: ArrayLike) -> bool:
    """Return whether most of the texts are flagged."""
    count = np.count_nonzero(flags)
    return bool(count >= _FEWEST and 2 * count > np.size(flags))


def unless_habit(flags: ArrayLike) -> Mask:
    """Return the flags, or all `False` if most texts are flagged, since that suggests a style."""
    return np.where(is_habit(flags), False, np.asarray(flags, bool))


def is_chat(outputs: Sequence[str], references: Sequence[str]) -> bool:
    """Return whether most outputs, or most references, have paragraphs, lists or Markdown.

    Chatbots write this way, so preambles, notes and unusual lengths are then not faults.
    """
    return any(
        is_habit([bool(_LAYOUT.search(text.strip())) for text in texts])
        for texts in (outputs, references)
    )
