"""The list of output checks, which find faults that are visible in an output whatever its score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.utils.arrays import Mask


@dataclass(frozen=True)
class Check:
    """The words that describe one check in charts and sentences."""

    title: str  # Short enough for a bar's label.
    predicate: str  # Completes the sentence "12 outputs …".


# The checks by code, most specific first. An output that fails several is reported under the first.
# For example, a copy of the source is also in the wrong language, but "copy" says more.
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
    """Keep each row's flag only for the first check in `CHECKS` that flags it.

    >>> one_check_per_row({"markup": [True, True], "copy": [True, False]})
    {'copy': array([ True, False]), 'markup': array([False,  True])}
    """
    disjoint: dict[str, Mask] = {}
    for code in sorted(flags, key=list(CHECKS).index):
        is_taken = np.any(list(disjoint.values()), axis=0)
        disjoint[code] = np.asarray(flags[code], bool) & ~is_taken
    return disjoint
