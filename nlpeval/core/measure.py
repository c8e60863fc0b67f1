"""Statistics for each row, and the function that turns any weighting of rows into a score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from nlpeval.core.notices import Notice
from nlpeval.utils.arrays import Floats, Ints, Mask, none_if_nan, ratio
from nlpeval.utils.row_statistics import Stats, dense_blocks, filled_rows


@dataclass(frozen=True, eq=False)
class Display:
    """How a metric and its scores are shown.

    Attributes:
        title: The metric's name, such as "BLEU".
        digits: The number of decimals to show.
        signature: The settings that the score was computed with, to be quoted beside it.
        details: A function from pooled statistics to the score's named parts.
        reason: The explanation that is shown if the score is undefined.
        notices: Notices that apply to this score.
        scope: What its intervals and tests are limited to, such as "for this talk only".
    """

    title: str
    _: KW_ONLY
    digits: int = 2
    signature: str = ""
    details: Callable[[Floats], Mapping[str, object]] = lambda _: {}
    reason: str = "no example counts towards it"
    notices: tuple[Notice, ...] = ()
    scope: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Interval:
    """How a score's 95% confidence interval is computed. The default is the bootstrap.

    `docs/methods/statistics.md` has the formulas.

    Attributes:
        is_wilson: Whether to use Wilson's interval, which suits a mean of bounded values.
        unseen: Statistics of imaginary rows, right and wrong. A few are added to each bootstrap
            resample, because ten right answers do not rule out a wrong one.
        custom: A function from the row statistics to the interval's two ends, for a score that
            neither method suits. Differences between scores still use the bootstrap.
        is_skewed: Whether a few rows can move the score far more than the rest, as with costs.
        limits: The lowest and the highest possible score, if the measure has no `ceiling`.
        is_biased: Whether the score of a few rows is too low or too high on average. Its bootstrap
            draws are then centred on a corrected score.
        correction: A function from pooled statistics to the smallest and the largest correction for
            bias in each part of the score (such as each class), as a 2 × parts array. Without it,
            the bootstrap estimates the bias.
    """

    is_wilson: bool = False
    unseen: Floats | None = None
    custom: Callable[[Stats], tuple[float, float]] | None = None
    is_skewed: bool = False
    limits: tuple[float, float] = (-np.inf, np.inf)
    is_biased: bool = False
    correction: Callable[[Floats], Floats] | None = None


SKEWED_PERCENT = Interval(is_skewed=True, limits=(0, 100))  # For corpus scores such as BLEU.


@dataclass(frozen=True, eq=False)
class Measure:
    """One system's statistics on one metric, and the arithmetic that turns them into a score.

    The score under any weighting of the rows is `finish(pool(weights, stats))`. A slice, a
    bootstrap resample and a paired test are all such weightings.

    Attributes:
        display: How the score is shown.
        stats: The statistics, as rows × statistics.
        finish: A function from pooled statistics (the last axis) to a score, or NaN if undefined.
        pool: A function from weights and statistics to pooled statistics. It is a weighted sum,
            except for rank correlations.
        finish_row: Replaces `finish` for a single row, as in sentence BLEU.
        if_right: For classification metrics, a function from the pooled statistics of some rows
            to what they would be if all of those rows were correct.
        scores_rows: Whether a single row has a score. It has none under MCC, for example.
        higher_is_better: The direction of the score.
        ceiling: The perfect score, if the score lies between 0 and a known maximum.
        has_missing_rows: Whether a row without statistics means that the system has no result for
            it. Two systems are then compared on the rows that both have.
        interval: How the confidence interval is computed.
        clusters: The number of each row's document, if whole documents are resampled.
        runs: The measures of several training runs. The score is then the mean of their scores.
    """

    display: Display
    stats: Stats = field(repr=False)
    finish: Callable[[Floats], Floats]
    _: KW_ONLY
    pool: Callable[[Floats, Floats], Floats] = np.matmul
    finish_row: Callable[[Floats], Floats] | None = None
    if_right: Callable[[Floats], Floats] | None = None
    scores_rows: bool = True
    higher_is_better: bool = True
    ceiling: float | None = None
    has_missing_rows: bool = False
    interval: Interval = Interval()
    clusters: Ints | None = field(default=None, repr=False)
    runs: tuple["Measure", ...] = field(default=(), repr=False)

    @property
    def title(self) -> str:
        """The metric's name."""
        return self.display.title

    @property
    def digits(self) -> int:
        """The number of decimals to show."""
        return self.display.digits

    def with_display(self, **changes: Any) -> Self:
        """Return a copy in which these fields of `display` are changed."""
        return replace(self, display=replace(self.display, **changes))

    def __len__(self) -> int:
        return int(self.stats.shape[0])

    @property
    def sign(self) -> int:
        """1 if a higher score is better, and -1 if a lower one is."""
        return 1 if self.higher_is_better else -1

    @property
    def is_sum(self) -> bool:
        """Whether the statistics are pooled by summing them."""
        return self.pool is np.matmul

    @property
    def all_runs(self) -> tuple["Measure", ...]:
        """The measures of its training runs, or just this measure if it has no runs."""
        return self.runs or (self,)

    def weigh(self, weights: Floats) -> Floats:
        """Return the score under each weighting of the rows (each row of `weights`)."""
        if self.runs:
            return _mean(run.weigh(weights) for run in self.runs)
        return self.finish(self.pooled(weights))

    def pooled(self, weights: Floats) -> Floats:
        """Return the pooled statistics under each weighting of the rows."""
        return weights @ self.stats if self.is_sum else self.pool(weights, self.stats)

    def totals(self) -> Floats:
        """Return the pooled statistics of all rows."""
        totals: Floats = self.pooled(np.ones((1, len(self))))[0]
        return totals

    def value(self) -> float | None:
        """Return the score of all rows, or `None` if it is undefined."""
        return none_if_nan(self.weigh(np.ones((1, len(self))))[0]) if len(self) else None

    def each(self) -> Floats:
        """Return each row's own score, or NaN for a row that is not scored."""
        if self.runs:
            return _mean(run.each() for run in self.runs)
        finish = self.finish_row or self.finish
        return np.concatenate([finish(block) for block in dense_blocks(self.stats)])

    def counted(self) -> Mask:
        """Return a mask of the rows that count towards the score."""
        return filled_rows(self.stats)

    def in_score(self) -> Mask:
        """Return a mask of the scored rows, without any test set that is left out of the mean."""
        return self.counted()

    def row_weights(self) -> Floats:
        """Return how much each row weighs in the score, as a share of the heaviest row's weight."""
        return np.ones(len(self))

    def unseen_totals(self, random: Generator, count: int, mean_rows: float) -> Floats:
        """Draw the summed statistics of a few imaginary rows to add to each of `count` resamples.

        The rows come from `Interval.unseen`, and a resample gets `mean_rows` of them on average.
        """
        if (unseen := self.interval.unseen) is None:
            return np.zeros((count, self.stats.shape[1]))
        return random.poisson(mean_rows / len(unseen), (count, len(unseen))) @ unseen

    def correction(self) -> Floats:
        """Return the smallest and largest bias correction for each part of the score (2 × parts).

        The array is empty if the metric defines no `Interval.correction`.
        """
        if (correct := self.interval.correction) is None:
            return np.zeros((2, 0))
        return _mean(correct(run.totals()) for run in self.all_runs)

    def take(self, rows: Ints | Mask) -> "Measure":
        """Return this measure restricted to the given rows."""
        clusters = None if self.clusters is None else self.clusters[rows]
        runs = tuple(run.take(rows) for run in self.runs)
        return replace(self, stats=self.stats[rows], clusters=clusters, runs=runs)

    def clustered(self, clusters: Ints) -> "Measure":
        """Return a copy whose intervals and tests resample these clusters instead of rows."""
        runs = tuple(run.clustered(clusters) for run in self.runs)
        return replace(self, clusters=clusters, runs=runs)


def _mean(arrays: Iterable[Floats]) -> Floats:
    mean: Floats = np.mean(list(arrays), axis=0)
    return mean


def shared_rows(measures: Sequence[Measure]) -> Mask:
    """Return a mask of the rows for which every one of these systems has a result."""
    present = [each.counted() for each in measures if each.has_missing_rows]
    return np.asarray(np.all([np.ones(len(measures[0]), bool), *present], axis=0))


def mean_of_runs(runs: Sequence[Measure]) -> Measure:
    """Combine training runs on the same rows into one measure that averages their scores."""
    stats = sum((run.stats for run in runs[1:]), runs[0].stats) / len(runs)
    notices = tuple(dict.fromkeys(notice for run in runs for notice in run.display.notices))
    return replace(runs[0], stats=stats, runs=tuple(runs)).with_display(notices=notices)


def mean_of(
    title: str,
    values: ArrayLike,
    *,
    scale: float = 100,
    counts: ArrayLike = 1,
    beside: Mapping[str, ArrayLike] | None = None,
    is_bounded: bool = True,
    higher_is_better: bool = True,
    **display: Any,
) -> Measure:
    """Return a measure whose score is the mean of one value for each row.

    Args:
        title: The metric's name.
        values: Each row's value.
        scale: What the mean is multiplied by.
        counts: Whether each row counts.
        beside: More values for each row, by name. Their means are the score's details.
        is_bounded: Whether the values lie between 0 and 1. If so, the mean gets Wilson's
            interval, and otherwise a bootstrap interval.
        higher_is_better: The direction of the score.
        display: Further fields of its `Display`, such as `signature`.
    """
    beside = beside or {}
    values, counts, *others = np.broadcast_arrays(values, counts, *beside.values())
    columns = [values * counts, counts, *(other * counts for other in others)]

    def finish(totals: Floats) -> Floats:
        return scale * ratio(totals[..., 0], totals[..., 1])

    def details(totals: Floats) -> dict[str, float | None]:
        means = scale * ratio(totals[2:], totals[1])
        return {name: none_if_nan(mean) for name, mean in zip(beside, means, strict=True)}

    right_and_wrong = np.pad([[1.0, 1.0], [0.0, 1.0]], ((0, 0), (0, len(others))))
    is_binary = bool(((values == 0) | (values == 1)).all())
    bounded = Interval(is_wilson=True, unseen=right_and_wrong, is_skewed=not is_binary)
    return Measure(
        Display(title, digits=4 if scale == 1 else 2, details=details),
        np.stack(columns, axis=1, dtype=float),
        finish,
        higher_is_better=higher_is_better,
        ceiling=scale if is_bounded else None,
        interval=bounded if is_bounded else Interval(is_skewed=True),
    ).with_display(**display)
