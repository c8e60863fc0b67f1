"""Statistics for each row, and the function that turns any weighting of rows into a score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.core.notices import Notice
from nlpeval.utils.arrays import Floats, Ints, Mask, defined, ratio
from nlpeval.utils.row_statistics import Stats, dense_blocks, filled_rows


class Interval(Enum):
    """How a score's 95% interval is found; `docs/statistics.md` has the formulas."""

    WILSON = auto()  # For a mean of values from 0 to a ceiling.
    BOOTSTRAP = auto()


@dataclass(frozen=True, eq=False)
class Measure:
    """One system on one metric: score = finish(pool(weights, stats)).

    Arithmetic:
        stats: The statistics, as rows × statistics.
        pool: From weightings and statistics to totals. A weighted sum, except for ranks.
        finish: From totals, on the last axis, to a score; NaN where it is undefined.
        scores_rows: Whether one row has a score of its own. It has none under MCC.
        finish_row: Takes the place of `finish` for a single row, as in sentence BLEU.
        higher_is_better: The score's direction.
        if_right: Under a metric of classes, from some rows' totals to what those would be if the
            rows were all right.
        has_missing_rows: Whether a row without statistics is one that the system has no result
            for. Two systems are then compared on the rows that both have.

    Display:
        title: The metric's name, for people.
        digits: The decimals to show.
        signature: The settings, to quote beside the score.
        details: From totals to the score's parts, by name.
        reason: Why the score can be undefined.
        notices: What to know about it.

    Interval:
        interval: The method.
        ceiling: For Wilson's method, the score if every row were right.
        unseen: For the bootstrap, statistics of rows that could have occurred. A few are added
            to each resample, since ten right answers do not rule out a wrong one.
        own_interval: From the rows' statistics to the interval's two ends, for a score that
            neither method covers. Differences still use the bootstrap.

    What varies by chance, besides the rows:
        clusters: The number of each row's document, if whole documents are resampled.
        runs: The measures of several training runs. The score is then the mean of theirs.
    """

    # The order of the fields is public.
    title: str
    stats: Stats = field(repr=False)
    finish: Callable[[Floats], Floats]
    signature: str = ""
    details: Callable[[Floats], Mapping[str, object]] = lambda _: {}
    reason: str = "no example counts towards it"
    higher_is_better: bool = True
    digits: int = 2
    notices: tuple[Notice, ...] = ()
    pool: Callable[[Floats, Floats], Floats] = np.matmul
    finish_row: Callable[[Floats], Floats] | None = None
    ceiling: float | None = None
    unseen: Floats | None = None
    _: KW_ONLY
    scores_rows: bool = True
    interval: Interval = Interval.BOOTSTRAP
    own_interval: Callable[[Stats], tuple[float, float]] | None = None
    if_right: Callable[[Floats], Floats] | None = None
    has_missing_rows: bool = False
    clusters: Ints | None = field(default=None, repr=False)
    runs: tuple["Measure", ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return int(self.stats.shape[0])

    @property
    def sign(self) -> int:
        """Multiplied by this, a higher score is better."""
        return 1 if self.higher_is_better else -1

    @property
    def is_sum(self) -> bool:
        """Whether the totals of two sets of rows add up to those of both."""
        return self.pool is np.matmul

    @property
    def all_runs(self) -> tuple["Measure", ...]:
        """Its runs, or itself as the only one. The examples have the first one's outputs."""
        return self.runs or (self,)

    def weigh(self, weights: Floats) -> Floats:
        """A score for each row of `weights`."""
        if self.runs:
            return _mean(run.weigh(weights) for run in self.runs)
        return self.finish(self.pooled(weights))

    def pooled(self, weights: Floats) -> Floats:
        """Totals for each row of `weights`."""
        return weights @ self.stats if self.is_sum else self.pool(weights, self.stats)

    def totals(self) -> Floats:
        """The statistics of all rows, pooled."""
        totals: Floats = self.pooled(np.ones((1, len(self))))[0]
        return totals

    def value(self) -> float | None:
        """The score of all rows, or `None` if it is undefined."""
        return defined(self.weigh(np.ones((1, len(self))))[0]) if len(self) else None

    def each(self) -> Floats:
        """Each row's own score; NaN where the row does not count."""
        if self.runs:
            return _mean(run.each() for run in self.runs)
        finish = self.finish_row or self.finish
        return np.concatenate([finish(block) for block in dense_blocks(self.stats)])

    def counted(self) -> Mask:
        """The rows that count towards the score."""
        return filled_rows(self.stats)

    def in_score(self) -> Mask:
        """Return the counted rows, except those of test sets that are left out of a mean."""
        return self.counted()

    def take(self, rows: Ints | Mask) -> "Measure":
        """The same measure on some of the rows."""
        clusters = None if self.clusters is None else self.clusters[rows]
        runs = tuple(run.take(rows) for run in self.runs)
        return replace(self, stats=self.stats[rows], clusters=clusters, runs=runs)

    def clustered(self, clusters: Ints) -> "Measure":
        """The same score, with intervals and tests that resample these groups of rows."""
        runs = tuple(run.clustered(clusters) for run in self.runs)
        return replace(self, clusters=clusters, runs=runs)


def _mean(arrays: Iterable[Floats]) -> Floats:
    mean: Floats = np.mean(list(arrays), axis=0)
    return mean


def shared_rows(measures: Sequence[Measure]) -> Mask:
    """Return the rows that none of these systems is missing."""
    present = [each.counted() for each in measures if each.has_missing_rows]
    return np.asarray(np.all([np.ones(len(measures[0]), bool), *present], axis=0))


def mean_of_runs(runs: Sequence[Measure]) -> Measure:
    """One measure for training runs on the same rows. Its statistics are their mean."""
    stats = sum((run.stats for run in runs[1:]), runs[0].stats) / len(runs)
    notices = tuple(dict.fromkeys(notice for run in runs for notice in run.notices))
    return replace(runs[0], stats=stats, notices=notices, runs=tuple(runs))


def mean_of(
    title: str,
    values: ArrayLike,
    *,
    scale: float = 100,
    counts: ArrayLike = 1,
    beside: Mapping[str, ArrayLike] | None = None,
    **fields: Any,
) -> Measure:
    """A measure that is the mean of a value for each row.

    Args:
        title: The metric's name, for people.
        values: Each row's value, from 0 to 1. For any others, pass `ceiling=None`.
        scale: What the mean is multiplied by.
        counts: Whether each row counts.
        beside: More values for each row, by name. Their means are the score's details.
        fields: Any other fields of the `Measure`.

    Returns:
        The measure: with Wilson's interval, or with the bootstrap's if it has no ceiling.
    """
    beside = beside or {}
    values, counts, *others = np.broadcast_arrays(values, counts, *beside.values())
    columns = [values * counts, counts, *(other * counts for other in others)]

    def finish(totals: Floats) -> Floats:
        return scale * ratio(totals[..., 0], totals[..., 1])

    def details(totals: Floats) -> dict[str, float | None]:
        means = scale * ratio(totals[2:], totals[1])
        return {name: defined(mean) for name, mean in zip(beside, means, strict=True)}

    ceiling = fields.pop("ceiling", scale)
    mean = Measure(
        title=title,
        stats=np.stack(columns, axis=1, dtype=float),
        finish=finish,
        details=details,
        digits=4 if scale == 1 else 2,
        interval=Interval.BOOTSTRAP if ceiling is None else Interval.WILSON,
        ceiling=ceiling,
    )
    return replace(mean, **fields)
