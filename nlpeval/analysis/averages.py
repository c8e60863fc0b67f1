"""Averages of several measures, such as the mean over test sets.

The measures' statistics are placed in adjacent columns of one matrix. The average is then an
ordinary measure, which can be sliced, resampled and tested like any other.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from nlpeval.core.errors import Scorer
from nlpeval.core.evaluation import Sets
from nlpeval.core.measure import Display, Interval, Measure
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.row_statistics import Stats, dense, filled_columns, side_by_side


class SideBySide:
    """Several measures whose statistics are in adjacent columns of one matrix."""

    def __init__(self, measures: Sequence[Measure]) -> None:
        self.parts = [measure.take(np.arange(0)) for measure in measures]
        ends = np.cumsum([part.stats.shape[1] for part in self.parts]).tolist()
        self.columns = list(map(slice, [0, *ends], ends))
        self.width: int = ends[-1]

    def split(self, stats: Stats) -> Iterator[tuple[Measure, Stats]]:
        """Yield each measure with its own columns of the statistics."""
        return zip(self.parts, (stats[..., columns] for columns in self.columns), strict=True)

    def in_use(self, stats: Stats) -> list[int]:
        """Return the indices of the measures that have any statistics in these rows."""
        starts = [columns.start for columns in self.columns]
        return np.flatnonzero(np.logical_or.reduceat(filled_columns(stats), starts)).tolist()

    @property
    def pool(self) -> Callable[[Floats, Floats], Floats]:
        """The pooling function: a plain sum if possible, since that resamples much faster."""
        return np.matmul if all(part.is_sum for part in self.parts) else self._pool_each

    def interval(self, weights: Floats) -> Interval:
        """Return the interval of the measures' weighted mean.

        Averaging reduces the measures' noise but not their bias, so the bias is corrected.
        """

        def correction(totals: Floats) -> Floats:
            shares = _shares(weights, np.array([block.any() for _, block in self.split(totals)]))
            of_parts = [
                share * part.interval.correction(block)
                for (part, block), share in zip(self.split(totals), shares, strict=True)
                if part.interval.correction
            ]
            return np.asarray(ratio(np.hstack(of_parts), shares.sum(), 0))

        intervals = [part.interval for part in self.parts]
        return Interval(
            is_skewed=any(each.is_skewed for each in intervals),
            limits=(min(e.limits[0] for e in intervals), max(e.limits[1] for e in intervals)),
            is_biased=not all(each.is_wilson for each in intervals),
            correction=correction if any(each.correction for each in intervals) else None,
        )

    def _pool_each(self, weights: Floats, stats: Stats) -> Floats:
        return np.hstack([part.pool(weights, dense(block)) for part, block in self.split(stats)])


def mean_of_metrics(title: str, measures: Sequence[Measure]) -> Measure:
    """Return the mean of several metrics on the same rows. It is undefined if any of them is."""
    blocks = SideBySide(measures)

    def finish(totals: Floats) -> Floats:
        scores = [part.finish(block) for part, block in blocks.split(totals)]
        return np.asarray(np.mean(scores, axis=0))

    stats = np.hstack([measure.stats for measure in measures])
    display = Display(title, reason=measures[0].display.reason)
    unseen = [
        np.pad(part.interval.unseen, ((0, 0), (columns.start, blocks.width - columns.stop)))
        for part, columns in zip(blocks.parts, blocks.columns, strict=True)
        if part.interval.unseen is not None
    ]
    interval = blocks.interval(np.ones(len(measures)))
    interval = replace(interval, unseen=np.vstack(unseen) if unseen else None)
    return Measure(display, stats, finish, pool=blocks.pool, scores_rows=False, interval=interval)


@dataclass(frozen=True, eq=False, kw_only=True)
class _MeanOfSets(Measure):
    """A weighted mean of the scores on several test sets."""

    blocks: SideBySide
    weights: Floats

    def _row_weights_by_set(self) -> tuple[Floats, Ints]:
        """Return the weight of one row in each set, and each row's set, or -1 if it has none."""
        places = np.arange(len(self.weights))
        by_column = np.repeat(places, [part.stats.shape[1] for part in self.blocks.parts])
        sizes = abs(self.stats)
        of_row = ratio(sizes @ by_column, sizes @ np.ones(len(by_column)), -1).round().astype(int)
        counts = np.bincount(of_row[of_row >= 0], minlength=len(places))
        return ratio(_shares(self.weights, counts > 0), counts, 0), of_row

    def row_weights(self) -> Floats:
        by_set, of_row = self._row_weights_by_set()
        return np.append(ratio(by_set, by_set.max(), 0), 0)[of_row]

    def in_score(self) -> Mask:
        return self.row_weights() > 0

    def unseen_totals(self, random: Generator, count: int, mean_rows: float) -> Floats:
        """Draw the totals of a few imaginary rows to add to each resample, for every test set.

        The `mean_rows` imaginary rows are divided among the test sets. Small sets get the most,
        because each of their rows has more weight in the mean.
        """
        by_set, _ = self._row_weights_by_set()
        means = mean_rows * ratio(by_set, by_set.sum(), 0)
        pairs = zip(self.blocks.parts, means, strict=True)
        return np.hstack([part.unseen_totals(random, count, mean) for part, mean in pairs])

    def take(self, rows: Ints | Mask) -> Measure:
        """Return the mean restricted to some rows.

        If the rows are all from one test set, the result has that set's signature and interval
        method. No column of statistics is dropped, so any two selections can be compared.
        """
        taken = super().take(rows)
        present = self.blocks.in_use(taken.stats)
        if len(present) != 1:
            return taken
        part, columns = self.blocks.parts[present[0]], self.blocks.columns[present[0]]
        custom = part.interval.custom
        interval = replace(
            part.interval,
            custom=(lambda stats: custom(stats[:, columns])) if custom else None,
            correction=self.interval.correction,
        )
        return replace(taken, interval=interval).with_display(
            signature=part.display.signature,
            details=lambda totals: part.display.details(totals[columns]),
        )


def score_sets(score: Scorer, sets: Sets) -> Mapping[str, Mapping[str, Measure]]:
    """Score each set once, and return the measures by metric and then by set.

    A metric is listed last if every test set that has it has a weight of 0. This keeps it from
    becoming the default metric.
    """
    by_metric: dict[str, dict[str, Measure]] = {}
    for name, rows in sorted(sets.rows().items(), key=lambda each: not sets.weight(each[0])):
        for metric, measure in score(rows).items():
            by_metric.setdefault(metric, {})[name] = measure
    return by_metric


def mean_of_sets(
    parts: Mapping[str, Measure], sets: Sets, left_out: Collection[str] = ()
) -> Measure:
    """Return the weighted mean of the test sets' scores, as one measure over all rows.

    On a selection of rows, the mean is over the sets that have a score there, with unchanged
    weights. If all of those sets are in `left_out` or have a weight of 0, they count equally.

    Args:
        parts: Each set's measure on its own rows, by name. A set that lacks the metric is absent.
        sets: The sets of the rows, with their weights.
        left_out: The names of sets that do not count towards the mean.
    """
    blocks, first = SideBySide(list(parts.values())), next(iter(parts.values()))
    rows = sets.rows()
    stats = side_by_side(
        [each.stats for each in parts.values()], [rows[n] for n in parts], len(sets.of_row)
    )
    if len(parts) == 1:
        return replace(first, stats=stats)
    weights = np.array([0 if name in left_out else sets.weight(name) for name in parts], float)
    needs_all = sets.weights is not None
    finish = partial(_finish, blocks, weights, needs_all=needs_all)
    inherited = {each.name: getattr(first, each.name) for each in fields(Measure)}
    return replace(
        _MeanOfSets(**inherited, blocks=blocks, weights=weights),
        stats=stats,
        pool=blocks.pool,
        finish=partial(finish, of_rows=False),
        finish_row=partial(finish, of_rows=True),
        interval=blocks.interval(weights),
        if_right=partial(_if_right, blocks) if first.if_right else None,
    ).with_display(
        signature=_signature(parts),
        details=partial(_details, blocks, weights),
        reason="the score of a test set is undefined" if needs_all else first.display.reason,
        notices=tuple(
            dict.fromkeys(notice for part in parts.values() for notice in part.display.notices)
        ),
    )


def narrowed(measures: Sequence[Measure]) -> list[Measure]:
    """Return the measures without the statistics of test sets that have no rows in them.

    This speeds up resampling. It is done only if all the rows are from one test set.
    """
    means = [measure for measure in measures if isinstance(measure, _MeanOfSets)]
    present = {place for mean in means for place in mean.blocks.in_use(mean.stats)}
    if len(means) < len(measures) or len(present) != 1:
        return list(measures)
    [place] = present

    def of_the_set(blocks: SideBySide, mean: Measure) -> Measure:
        stats = mean.stats[:, blocks.columns[place]].copy()
        if isinstance(blocks.parts[place].stats, np.ndarray):
            stats = dense(stats)
        runs = tuple(of_the_set(blocks, run) for run in mean.runs)
        part = blocks.parts[place].with_display(scope=mean.display.scope)
        return replace(part, stats=stats, clusters=mean.clusters, runs=runs)

    return [of_the_set(mean.blocks, mean) for mean in means]


def _finish(
    blocks: SideBySide, weights: Floats, totals: Floats, *, needs_all: bool, of_rows: bool
) -> Floats:
    """Return the weighted mean of the test sets' scores.

    A set whose score is undefined is skipped. With `needs_all`, it makes the mean undefined.
    """
    flat = totals.reshape(-1, blocks.width)
    scores = np.full((len(flat), len(blocks.parts)), np.nan)
    has_rows = np.zeros(scores.shape, bool)
    for place in blocks.in_use(flat):
        part, block = blocks.parts[place], flat[:, blocks.columns[place]]
        finish = part.finish_row if of_rows and part.finish_row else part.finish
        has_rows[:, place] = block.any(axis=1)
        scores[has_rows[:, place], place] = finish(block[has_rows[:, place]])
    shares = _shares(weights, has_rows if needs_all else np.isfinite(scores))
    means = ratio((np.where(shares > 0, scores, 0) * shares).sum(axis=1), shares.sum(axis=1))
    return means.reshape(totals.shape[:-1])


def _shares(weights: Floats, is_present: Mask) -> Floats:
    """Return the weights of the test sets that are present. If all are 0, use equal weights."""
    shares = weights * is_present
    return np.where(shares.any(axis=-1, keepdims=True), shares, is_present)


def _if_right(blocks: SideBySide, totals: Floats) -> Floats:
    return np.hstack(
        [part.if_right(block) for part, block in blocks.split(totals) if part.if_right]
    )


def _details(blocks: SideBySide, weights: Floats, totals: Floats) -> dict[str, float | None]:
    """Average the scores' details over the test sets. Counts and lists are left out."""
    figures: dict[str, list[tuple[float, float]]] = {}
    for (part, block), weight in zip(blocks.split(totals), weights, strict=True):
        for name, value in part.display.details(block).items() if weight and block.any() else ():
            if isinstance(value, float):
                figures.setdefault(name, []).append((value, weight))
            elif value is None:
                figures.setdefault(name, [])

    def mean(pairs: Sequence[tuple[float, float]]) -> float:
        values, their_weights = zip(*pairs, strict=True)
        return float(np.average(values, weights=their_weights))

    return {name: mean(pairs) if pairs else None for name, pairs in figures.items()}


def _signature(parts: Mapping[str, Measure]) -> str:
    sets: dict[str, list[str]] = {}
    for name, part in parts.items():
        sets.setdefault(part.display.signature, []).append(name)
    if len(sets) == 1:
        return next(iter(sets))
    return "; ".join(f"{', '.join(names)}: {signature}" for signature, names in sets.items())
