"""Correlations between a metric and human ratings, with bootstrap confidence intervals.

The bootstrap resamples segments and not rows, because the systems' outputs for one segment are not
independent. All scores are negated where needed, so that higher is better.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain, combinations, islice
from math import comb

import numpy as np

from nlpeval.analysis.uncertainty.differences import corrected, with_p_value
from nlpeval.analysis.uncertainty.resampler import Resampler
from nlpeval.analysis.uncertainty.resampling import RESAMPLES, percentile_interval, resamples_for
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.metrics.correlation import kendall, pearson, pearson_along, spearman
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.studies.study import NO_ROWS
from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.cache import Cache
from nlpeval.utils.cancellation import checkpoint
from nlpeval.utils.progress import report_step

STATISTICS = {
    "kendall": "Kendall's tau-b",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "system_pearson": "System Pearson",
    "pairwise_accuracy": "Pairwise accuracy",
}
_BATCH = 50  # Resamples. Larger batches take too much memory, and smaller ones sort too often.
_FEW_SYSTEMS = "pairwise accuracy needs two systems, and Pearson needs three whose scores differ"


class Agreement:
    """Computes any metric's agreement with the ratings, on the kept rows.

    Its methods take measures of all rows.

    Attributes:
        systems: The names of the systems that have a kept row.
        segments: The number of segments that have one.
    """

    def __init__(self, rated: RatedRows) -> None:
        self._human, self._seed, self._cache = rated.human, rated.seed, Cache()
        self._rows = np.flatnonzero(rated.kept_mask())
        ratings, rows = rated.ratings, self._rows.tolist()
        systems, self._system = np.unique([ratings.systems[r] for r in rows], return_inverse=True)
        segments, self._segment = np.unique(ratings.segments_of(rows), return_inverse=True)
        self.systems: list[str] = systems.tolist()
        self.segments = len(segments)

    def scores(self, measure: Measure) -> dict[str, Score]:
        """Return each of the `STATISTICS` for one metric."""
        return self._cache.get(measure, partial(self._bootstrap_all, measure))[0]

    def system_scores(self, measure: Measure) -> list[float]:
        """Return each system's corpus score under a metric, not negated."""
        return list(measure.sign * self._by_system(measure, np.ones((1, len(self._rows))))[0])

    def differences(self, measures: Mapping[str, Measure]) -> dict[tuple[str, str], Score]:
        """Test the second metric's tau-b minus the first's, for each pair, with Holm's method."""
        taus = {key: self.scores(measure)["kendall"].value for key, measure in measures.items()}
        known = {key: tau for key, tau in taus.items() if tau is not None}
        count, gaps = resamples_for(comb(len(known), 2)), {}
        draws = {key: self._tau_draws(measures[key], count) for key in known}
        for first, second in combinations(known, 2):
            value, resampled = known[second] - known[first], draws[second] - draws[first]
            gap = Score(value, *percentile_interval(value, resampled, self.segments))
            if gap.low is not None:
                gap = with_p_value(gap, null=resampled - value)
            gaps[first, second] = gap
        return dict(zip(gaps, corrected(list(gaps.values())), strict=True))

    def _bootstrap_all(self, measure: Measure) -> tuple[dict[str, Score], Floats]:
        """Return all the statistics, and the resampled values of tau-b."""
        report_step(f"Resampling {measure.title}")
        human, scores = self._by_row(self._human), self._by_row(measure)
        if not len(scores) or np.isnan(scores).any():
            undefined = Score(None, reason=measure.display.reason if len(scores) else NO_ROWS)
            return dict.fromkeys(STATISTICS, undefined), np.zeros(0)
        by_row = [kendall(scores, human), pearson(scores, human, 1), spearman(scores, human, 1)]

        def statistics(weights: Floats) -> Floats:
            """Return a row for each statistic, and a column for each weighting of the rows."""
            systems = self._by_system(measure, weights), self._by_system(self._human, weights)
            by_system = _system_pearson(*systems), _pairwise_accuracy(*systems)
            return np.array([*(correlation.weigh(weights) for correlation in by_row), *by_system])

        values, draws = statistics(np.ones((1, len(scores))))[:, 0], self._resample(statistics)
        reasons = [correlation.display.reason for correlation in by_row] + [_FEW_SYSTEMS] * 2
        results = map(self._score, values, draws, reasons)
        return dict(zip(STATISTICS, results, strict=True)), draws[0]

    def _tau_draws(self, measure: Measure, count: int) -> Floats:
        if count == RESAMPLES:
            return self._cache.get(measure, partial(self._bootstrap_all, measure))[1]
        tau = kendall(self._by_row(measure), self._by_row(self._human))
        return self._cache.get((measure, count), partial(self._resample, tau.weigh, count))

    def _resample(self, statistic: Callable[[Floats], Floats], count: int = RESAMPLES) -> Floats:
        """Evaluate a function of row weights on `count` resamples of the segments."""
        draws = chain.from_iterable(Resampler(self.segments).resamples(self._seed, count))
        parts = []
        while batch := list(islice(draws, _BATCH)):
            checkpoint()
            parts.append(statistic(np.array(batch)[:, self._segment]))
        return np.hstack(parts)

    def _score(self, value: float, draws: Floats, reason: str) -> Score:
        if not np.isfinite(value):
            return Score(None, reason=reason)
        return Score(float(value), *percentile_interval(value, draws, self.segments))

    def _by_row(self, measure: Measure) -> Floats:
        return measure.sign * measure.take(self._rows).each()

    def _by_system(self, measure: Measure, weights: Floats) -> Floats:
        """Return the corpus scores, with a row for each weighting and a column for each system."""
        masks = (self._system == number for number in range(len(self.systems)))
        scores = [measure.take(self._rows[mask]).weigh(weights[:, mask]) for mask in masks]
        return measure.sign * np.column_stack(scores)


def agreement_on(rated: RatedRows) -> Agreement:
    """Return the `Agreement` for the kept rows. It is cached, and caches what it computes."""
    kept = None if rated.kept is None else rated.kept.tobytes()
    return rated.cache.get((Agreement, kept, rated.seed), lambda: Agreement(rated))


def scores_by_metric(rated: RatedRows) -> dict[str, dict[str, Score]]:
    """Return each metric's statistics on the kept rows, the highest tau-b first."""
    scores = {key: agreement_on(rated).scores(measure) for key, measure in rated.measures.items()}

    def best_first(key: str) -> float:
        return np.inf if (tau := scores[key]["kendall"].value) is None else -tau

    return {key: scores[key] for key in sorted(scores, key=best_first)}


def _system_pearson(scored: Floats, rated: Floats) -> Floats:
    """Return Pearson's r over systems. It needs three, because two points always lie on a line."""
    return pearson_along(scored, rated) if scored.shape[1] > 2 else np.full(len(scored), np.nan)


def _pairwise_accuracy(scored: Floats, rated: Floats) -> Floats:
    """Return the share of system pairs that the metric and the ratings put in the same order."""
    first, second = np.triu_indices(scored.shape[1], 1)
    by_metric = np.sign(scored[:, first] - scored[:, second])
    by_ratings = np.sign(rated[:, first] - rated[:, second])
    return ratio((by_metric == by_ratings).sum(axis=1), len(first))
