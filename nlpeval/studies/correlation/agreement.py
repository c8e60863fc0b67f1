"""A metric's agreement with human ratings, with confidence intervals, tests and ranks.

The bootstrap resamples documents or segments and never rows, because the systems' outputs for one
segment are not independent. All scores are negated where needed, so that higher is better.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain, combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.uncertainty.differences import corrected
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.analysis.uncertainty.resampler import Resampler
from nlpeval.analysis.uncertainty.resampling import RESAMPLES, expanded_z, percentile_interval
from nlpeval.analysis.uncertainty.units import independent_size
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.score import Score
from nlpeval.metrics.correlation import kendall, pearson, spearman
from nlpeval.studies.correlation import statistics
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.studies.study import NO_ROWS
from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.cache import Cache
from nlpeval.utils.cancellation import checkpoint
from nlpeval.utils.progress import report_step
from nlpeval.utils.wording import SIGNIFICANCE

TIE_CALIBRATED = "tie_calibrated_accuracy"
PAIRWISE, SOFT_PAIRWISE = "pairwise_accuracy", "soft_pairwise_accuracy"
FOR_VERDICTS = {"kappa": "Cohen's kappa", "accuracy": "accuracy"}
FOR_RATINGS = {
    "kendall": "Kendall's tau-b",
    "pearson": "Pearson's r",
    "spearman": "Spearman's rho",
    TIE_CALIBRATED: "tie-calibrated accuracy",
}
FOR_SYSTEMS = {
    SOFT_PAIRWISE: "soft pairwise accuracy",
    PAIRWISE: "pairwise accuracy",
    "system_pearson": "system-level Pearson's r",
}
STATISTICS = FOR_VERDICTS | FOR_RATINGS | FOR_SYSTEMS
_OF_ROWS = {"kendall": kendall, "pearson": pearson, "spearman": spearman}
_OF_SEGMENTS = {
    TIE_CALIBRATED: statistics.tie_calibrated_accuracy,
    SOFT_PAIRWISE: statistics.soft_pairwise_accuracy,
}
_OF_SYSTEMS = {PAIRWISE: statistics.pairwise_accuracy, "system_pearson": statistics.system_pearson}
_BATCH = 50  # Resamples. Larger batches take too much memory, and smaller ones sort too often.
_MAX_PAIRS = 5_000_000  # Segments times pairs of systems. Each takes about 100 bytes.
_TOO_MANY = f"the segments times the pairs of systems are over {_MAX_PAIRS:,}"
_FEW_SYSTEMS = "pairwise accuracy needs two systems, and Pearson needs three whose scores differ"

Leads = dict[tuple[str, str], Score]  # For two metrics, the second's statistic minus the first's.


class _Resampled(NamedTuple):
    """A statistic, and its value on each resample."""

    score: Score
    draws: Floats = np.zeros(0)


class Agreement:
    """Computes any metric's agreement with the ratings, on the kept rows.

    Its methods take measures of all rows, and the name of one of the `STATISTICS`.

    Attributes:
        systems: The names of the systems that have a kept row.
        segments: The number of segments that have one.
        units: For each kept row, the number of the document or segment that is resampled.
    """

    def __init__(self, rated: RatedRows) -> None:
        self._rated, self._human, self._cache = rated, rated.human, Cache(256)
        self._rows = np.flatnonzero(rated.kept_mask())
        ratings, rows = rated.ratings, self._rows.tolist()
        systems, self._system = np.unique([ratings.systems[r] for r in rows], return_inverse=True)
        _, self._first_row, self._segment = np.unique(
            ratings.distinct_segments(rows), return_index=True, return_inverse=True
        )
        self.systems: list[str] = systems.tolist()
        self.segments = len(self._first_row)
        groups = self._segment if rated.clusters is None else rated.clusters[self._rows]
        self.units = np.unique(groups, return_inverse=True)[1]
        segments = mean_of("", np.ones(self.segments)).clustered(self.units[self._first_row])
        self._size = independent_size(segments)

    def score(self, measure: Measure, statistic: str) -> Score:
        """Return one statistic for one metric."""
        return self._resampled(measure, statistic).score

    def all_ties(self) -> Score:
        """Return the tie-calibrated accuracy of a metric that gives every output the same score."""
        constant = self._cache.get("constant", lambda: mean_of("ties", np.zeros(len(self._human))))
        return self.score(constant, TIE_CALIBRATED)

    def system_scores(self, measure: Measure) -> list[float]:
        """Return each system's corpus score under a metric, not negated."""
        return list(measure.sign * self._by_system(measure, np.ones((1, len(self._rows))))[0])

    def leads(self, measures: Mapping[str, Measure], statistic: str) -> Leads:
        """Test the difference in a statistic for each pair of metrics, with Holm's correction."""
        each = {key: self._resampled(measure, statistic) for key, measure in measures.items()}
        pairs = list(combinations((key for key in each if each[key].score.value is not None), 2))
        gaps = [self._difference(each[first], each[second]) for first, second in pairs]
        return dict(zip(pairs, corrected(gaps), strict=True))

    def _difference(self, first: _Resampled, second: _Resampled) -> Score:
        """Use a t-test with the bootstrap's standard error, which allows for few documents."""
        from scipy.special import stdtr

        gap, size = (second.score.value or 0) - (first.score.value or 0), self._size
        if percentile_interval(gap, draws := second.draws - first.draws, size)[0] is None:
            return Score(gap)
        spread = float(np.nanstd(draws))
        t = ratio(abs(gap), spread * np.sqrt(size / (size - 1)), np.inf if gap else 0)
        margin = expanded_z(size) * spread
        return Score(gap, gap - margin, gap + margin, p=float(2 * stdtr(size - 1, -t)))

    def _resampled(self, measure: Measure, statistic: str) -> _Resampled:
        return self._cache.get((measure, statistic), partial(self._compute, measure, statistic))

    def _compute(self, measure: Measure, name: str) -> _Resampled:
        report_step(f"Resampling {measure.title}")
        human, scores = self._by_row(self._human), self._by_row(measure)
        if not len(scores) or np.isnan(scores).any():
            return _undefined(measure.display.reason if len(scores) else NO_ROWS)
        if name in FOR_VERDICTS:
            return self._of_verdicts(measure, name)
        if name in _OF_ROWS:
            correlation = _OF_ROWS[name](scores, human, 1)
            return self._bootstrap(correlation.weigh, correlation.display.reason)
        if name in _OF_SEGMENTS:
            if self.segments * comb(len(self.systems), 2) > _MAX_PAIRS:
                return _undefined(_TOO_MANY)
            accuracy = _OF_SEGMENTS[name](self._by_pair(scores), self._by_pair(human))
            reason = accuracy.display.reason
            return self._bootstrap(lambda w: accuracy.weigh(w[:, self._first_row]), reason)

        def of_systems(weights: Floats) -> Floats:
            both = (self._by_system(each, weights) for each in (measure, self._human))
            return _OF_SYSTEMS[name](*both)

        return self._bootstrap(of_systems, _FEW_SYSTEMS)

    def _of_verdicts(self, measure: Measure, name: str) -> _Resampled:
        """Use the intervals for labels, which keep a width even if all verdicts agree."""
        metric, human = (self._rated.accepts(each)[self._rows] for each in (measure, self._human))
        accuracy = mean_of("", metric == human, scale=1)
        statistic = statistics.kappa(metric, human) if name == "kappa" else accuracy
        score = score_of(statistic.clustered(self.units), self._rated.seed)
        return self._bootstrap(statistic.weigh, "")._replace(score=score)

    def _bootstrap(self, statistic: Callable[[Floats], Floats], reason: str) -> _Resampled:
        """Evaluate a function of row weights on the data, and on each resample of the units."""
        value, parts = statistic(np.ones((1, len(self._rows))))[0], []
        if not np.isfinite(value):
            return _undefined(reason)
        resamples = Resampler(int(self.units.max()) + 1).resamples(self._rated.seed, RESAMPLES)
        weights = chain.from_iterable(resamples)
        while batch := list(islice(weights, _BATCH)):
            checkpoint()
            parts.append(statistic(np.array(batch)[:, self.units]))
        draws = np.hstack(parts)
        low, high = percentile_interval(value, draws, self._size)
        return _Resampled(Score(float(value), low, high), draws)

    def _by_row(self, measure: Measure) -> Floats:
        return measure.sign * measure.take(self._rows).each()

    def _by_pair(self, scores: Floats) -> Floats:
        """Return the differences by segment and pair of systems. Several raters are averaged."""
        cell, size = self._segment * len(self.systems) + self._system, len(self.systems)
        sums, counts = (np.bincount(cell, each, self.segments * size) for each in (scores, None))
        return statistics.pair_differences(ratio(sums, counts).reshape(self.segments, size))

    def _by_system(self, measure: Measure, weights: Floats) -> Floats:
        """Return the corpus scores, with a row for each weighting and a column for each system."""
        masks = (self._system == number for number in range(len(self.systems)))
        scores = [measure.take(self._rows[mask]).weigh(weights[:, mask]) for mask in masks]
        return measure.sign * np.column_stack(scores)


def _undefined(reason: str) -> _Resampled:
    return _Resampled(Score(None, reason=reason))


def agreement_on(rated: RatedRows) -> Agreement:
    """Return the `Agreement` for the kept rows. It is cached, and caches what it computes."""
    rows = (None if each is None else each.tobytes() for each in (rated.kept, rated.clusters))
    return rated.cache.get((Agreement, *rows, rated.seed), lambda: Agreement(rated))


def statistics_for(rated: RatedRows) -> dict[str, str]:
    """Return the titles of the statistics that suit the ratings, by name, the main one first."""
    of_outputs = FOR_VERDICTS if rated.ratings.are_verdicts else FOR_RATINGS
    return of_outputs | (FOR_SYSTEMS if len(agreement_on(rated).systems) > 1 else {})


class Ranking:
    """The metrics in order of one statistic on the kept rows, by default the main one.

    Attributes:
        statistic: The statistic's name.
        scores: Its value for each metric, by key, the highest first.
        leads: The tested difference for each pair of metrics that have a value.
        ranks: The rank of each of those. As at WMT, a metric starts a new rank if it is
            significantly worse than any metric of the current rank.
    """

    def __init__(self, rated: RatedRows, statistic: str = "") -> None:
        self.statistic = statistic or next(iter(statistics_for(rated)))
        agreement = agreement_on(rated)
        scores = {k: agreement.score(each, self.statistic) for k, each in rated.measures.items()}
        values = {key: each.value for key, each in scores.items() if each.value is not None}
        order = sorted(values, key=lambda key: -values[key])
        self.scores = {key: scores[key] for key in (*order, *scores)}
        self.leads = agreement.leads(rated.measures, self.statistic)
        self.ranks: dict[str, int] = {}
        rank = 1
        for key in order:
            p_values = (self.p(key, other) for other in self.with_rank(rank))
            rank += any(p is not None and p < SIGNIFICANCE for p in p_values)
            self.ranks[key] = rank

    def with_rank(self, rank: int) -> list[str]:
        """Return the keys of the metrics that share this rank."""
        return [key for key, own in self.ranks.items() if own == rank]

    def p(self, first: str, second: str) -> float | None:
        """Return the corrected p-value of the difference between two metrics."""
        return (self.leads.get((first, second)) or self.leads[second, first]).p
