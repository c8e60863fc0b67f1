"""A score with its confidence interval."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]  # An object of the JSON output, or a row of a table.


@dataclass(frozen=True)
class Score:
    """A score with its 95% confidence interval.

    Attributes:
        value: The score, or `None` if it is undefined.
        low: The interval's lower end; `None` if there is no interval.
        high: The interval's upper end.
        p: For a difference, or a system that is not the baseline: the paired test's p-value.
        signature: The settings that it was computed with, to quote beside it.
        details: The metric's own parts, such as BLEU's precisions.
        reason: Why the value is undefined.
        p_is_bound: Whether `p` is an upper bound, because no resample was as extreme.
        se: For a mean, its standard error; with documents, the cluster-robust one.
        sd: For a system of several training runs, the standard deviation of their scores.
        lower_is_better: Whether a lower score is the better one, as for TER.
        interval_note: Why there is no interval, or else what the interval is limited to.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    signature: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    reason: str | None = None
    p_is_bound: bool = False
    se: float | None = None
    sd: float | None = None
    lower_is_better: bool = False
    interval_note: str | None = None

    def to_dict(self) -> Record:
        """Return the score as it appears in the JSON output."""
        figures = {"value": self.value, "low": self.low, "high": self.high, "p": self.p}
        spreads = {"se": self.se, "sd": self.sd}
        figures |= {key: value for key, value in spreads.items() if value is not None}
        evidence = {"signature": self.signature, "details": self.details, "reason": self.reason}
        evidence["interval_note"] = self.interval_note
        direction = {"lower_is_better": True} if self.lower_is_better else {}
        return figures | direction | {key: value for key, value in evidence.items() if value}
