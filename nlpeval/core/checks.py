"""The output checks: faults that show in an output, whatever its score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.utils.arrays import Mask


@dataclass(frozen=True)
class Check:
    title: str  # Short enough for a bar's label.
    predicate: str  # Completes "12 outputs …".


# By code, the most telling first: a copy of the source is in the wrong language too, as is a
# refusal in English, and a loop runs as long as commentary does.
CHECKS: Mapping[str, Check] = {
    "blank": Check("blank", "are blank"),
    "copy": Check("copy of the input", "copy the input"),
    "looping": Check("looping", "repeat themselves"),
    "commentary": Check("commentary or refusal", "add commentary or refuse"),
    "wrong-language": Check("wrong language", "are in the wrong language"),
    "cut-short": Check("cut short", "are cut short"),
    "markup": Check("leftover markup", "have leftover markup"),
    "no-valid-label": Check("no valid label", "give no valid label"),
}


def one_check_per_row(flags: Mapping[str, ArrayLike]) -> dict[str, Mask]:
    """Leave each row under the first of the checks that flag it.

    >>> one_check_per_row({"markup": [True, True], "copy": [True, False]})
    {'copy': array([ True, False]), 'markup': array([False,  True])}
    """
    disjoint: dict[str, Mask] = {}
    for code in sorted(flags, key=list(CHECKS).index):
        is_taken = np.any(list(disjoint.values()), axis=0)
        disjoint[code] = np.asarray(flags[code], bool) & ~is_taken
    return disjoint
