"""Array types, and arithmetic that returns NaN where a result is undefined."""

import math
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def none_if_nan(number: SupportsFloat) -> float | None:
    """Return the number as a float, or `None` if it is NaN or infinite."""
    return float(number) if math.isfinite(number) else None


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """Return `top / bottom`, or `otherwise` where `bottom` is 0."""
    top, bottom = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    quotient: Floats = np.divide(
        top, bottom, out=np.full(top.shape, otherwise, float), where=bottom != 0
    )
    return quotient


def f_score(precision: ArrayLike, recall: ArrayLike, beta: float = 1) -> Floats:
    """Return the F-score, in which recall counts `beta` times as much as precision."""
    precision, recall = np.asarray(precision, float), np.asarray(recall, float)
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall, 0)
