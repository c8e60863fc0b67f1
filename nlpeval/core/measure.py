"""Statistics for each row, and the function that turns any weighting of rows into a score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.core.results import Floats, Ints, Mask, Notice, defined


@dataclass(frozen=True, eq=False)
class Measure:
    """One system on one metric."""

    title: str
    stats: Floats = field(repr=False)  # rows × statistics
    finish: Callable[[Floats], Floats]  # From pooled statistics (last axis) to a score, or NaN.
    signature: str = ""
    details: Callable[[Floats], Mapping[str, Any]] = lambda _: {}
    reason: str = "no example counts towards it"  # Why the score can be undefined.
    higher_is_better: bool = True
    digits: int = 2
    notices: tuple[Notice, ...] = ()
    pool: Callable[[Floats, Floats], Floats] = np.matmul  # (weights, stats); a sum but for ranks.
    finish_row: Callable[[Floats], Floats] | None = None  # If one row is scored differently.
    ceiling: float | None = None  # Set on a mean of values that lie between 0 and this.
    unseen: Floats | None = None  # Rows that could have occurred; they widen small intervals.

    def __len__(self) -> int:
        return len(self.stats)

    def weigh(self, weights: Floats) -> Floats:
        """A score for each row of `weights`."""
        return self.finish(self.pool(weights, self.stats))

    def totals(self) -> Floats:
        totals: Floats = self.pool(np.ones((1, len(self))), self.stats)[0]
        return totals

    def value(self) -> float | None:
        return defined(self.finish(self.totals())) if len(self) else None

    def each(self) -> Floats:
        """Each row's own score."""
        return (self.finish_row or self.finish)(self.stats)

    def take(self, rows: Ints | Mask) -> "Measure":
        return replace(self, stats=self.stats[rows])

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    top, bottom = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    result: Floats = np.divide(
        top, bottom, out=np.full(top.shape, otherwise, float), where=bottom != 0
    )
    return result


def f_score(precision: ArrayLike, recall: ArrayLike, beta: float = 1) -> Floats:
    p, r = np.asarray(precision, float), np.asarray(recall, float)
    return ratio((1 + beta**2) * p * r, beta**2 * p + r, 0)


def mean_of(
    title: str,
    values: ArrayLike,
    *,
    scale: float = 100,
    counts: ArrayLike = 1,
    beside: Mapping[str, ArrayLike] | None = None,
    **fields: Any,
) -> Measure:
    """The mean of values from 0 to 1, over rows that count. `beside` are averaged as details."""
    beside = beside or {}
    values, counts, *others = np.broadcast_arrays(values, counts, *beside.values())
    columns = [values * counts, counts, *(other * counts for other in others)]
    stats = np.column_stack(columns).astype(float)

    def details(totals: Floats) -> dict[str, float | None]:
        means = scale * ratio(totals[2:], totals[1])
        return {name: defined(mean) for name, mean in zip(beside, means, strict=True)}

    def finish(totals: Floats) -> Floats:
        return scale * ratio(totals[..., 0], totals[..., 1])

    digits = 4 if scale == 1 else 2
    mean = Measure(title, stats, finish, details=details, digits=digits, ceiling=scale)
    return replace(mean, **fields)
