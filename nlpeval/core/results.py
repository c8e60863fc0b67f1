"""What every layer speaks: scores, notices and the one error for bad input."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class InputError(ValueError):
    """Input that cannot be scored. The message names the place, the cause and the fix."""


@dataclass(frozen=True)
class Notice:
    """Something to know about a result. The code is stable; the message is for people."""

    code: str
    message: str


@dataclass(frozen=True)
class Score:
    """A figure with its 95% interval. An undefined value is `None` and has a reason."""

    value: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    signature: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The score as it stands in the JSON output."""
        figures = {"value": self.value, "low": self.low, "high": self.high, "p": self.p}
        evidence = {"signature": self.signature, "details": self.details, "reason": self.reason}
        return figures | {key: value for key, value in evidence.items() if value}


def defined(number: Any) -> float | None:
    """Arrays mark the undefined with NaN; results mark it with `None`."""
    return float(number) if math.isfinite(number) else None
