"""A metric's agreement with human ratings, with confidence intervals, tests and ranks.

The bootstrap resamples documents or segments and never rows, because the systems' outputs for one
segment are not independent. All scores are negated where needed, so that higher is better.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.uncertainty.differences import Method, all_pairs, corrected
from nlpeval.analysis.uncertainty.intervals import NO_WIDTH, score_of
from nlpeval.analysis.uncertainty.margins import over_units, with_margin
from nlpeval.analysis.uncertainty.resampler import Resampler
from nlpeval.analysis.uncertainty.resampling import RESAMPLES, percentile_interval
from nlpeval.analysis.uncertainty.units import independent_size
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.score import Score
from nlpeval.metrics.correlation import kendall, pearson, spearman
from nlpeval.reporting.tables import MetricColumn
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
_OF_SYSTEMS = {PAIRWISE: statistics.pairwise_accuracy, "system_pearson": statistics.system_pearson}
_BATCH = 50  # Resamples. Larger batches take too much memory, and smaller ones sort too often.
_MAX_PAIRS = 5_000_000  # Segments times pairs of systems. Each takes about 100 bytes.
_TOO_MANY = f"it would need more than {_MAX_PAIRS:,} comparisons (segments × pairs of systems)"
_SAME = "it is the same on every resample"
_FEW_SYSTEMS = "pairwise accuracy needs two systems, and Pearson needs three whose scores differ"

Leads = dict[tuple[str, str], Score]  # For two metrics, the second's statistic minus the first's.


class _Resampled(NamedTuple):
    """An agreement statistic, with the data needed to compare it between two metrics.

    That is either its value on each resample (`draws`), or per-row statistics (`measure`).
    """

    score: Score
    draws: Floats = np.zeros(0)
    measure: Measure | None = None


class Agreement:
    """Computes any metric's agreement with the human ratings, on the selected rows.

    Its methods take a metric's scores on all rows, and the name of one of the `STATISTICS`.

    Attributes:
        systems: The names of the systems that have a selected row.
        segments: The number of segments that have a selected row.
        units: For each selected row, the number of the document or segment that is resampled.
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

    def system_scores(self, measure: Measure) -> MetricColumn:
        """Return each system's corpus score under a metric, not negated."""
        [merits] = self._by_system(measure, np.ones((1, len(self._rows))))
        return MetricColumn(measure.title, list(measure.sign * merits), measure.sign)

    def leads(self, measures: Mapping[str, Measure], statistic: str) -> Leads:
        """Test the difference in a statistic for each pair of metrics, with Holm's correction."""
        each = {key: self._resampled(measure, statistic) for key, measure in measures.items()}
        each = {key: own for key, own in each.items() if own.score.value is not None}
        pairs, plain = list(combinations(each, 2)), [own.measure for own in each.values()]
        if pairs and None not in plain:  # The test between systems is exact if few rows differ.
            test = partial(all_pairs, list(filter(None, plain)), Method(self._rated.seed))
            gaps = list(self._cache.get(tuple(plain), test).values())
        else:
            gaps = corrected([self._difference(each[a], each[b]) for a, b in pairs])
        return dict(zip(pairs, gaps, strict=True))

    def _difference(self, first: _Resampled, second: _Resampled) -> Score:
        """Test the difference between two metrics, by a t-test with the bootstrap standard error.

        The t distribution keeps the test valid when there are only a few documents.
        """
        gap = (second.score.value or 0) - (first.score.value or 0)
        if percentile_interval(gap, draws := second.draws - first.draws, self._size)[0] is None:
            return Score(gap)
        return with_margin(gap, over_units(draws, self._size), None, (gap, gap))

    def _resampled(self, measure: Measure, statistic: str) -> _Resampled:
        return self._cache.get((measure, statistic), partial(self._compute, measure, statistic))

    def _compute(self, measure: Measure, name: str) -> _Resampled:
        report_step(f"Resampling {measure.title}")
        if not len(self._rows) or np.isnan(self._by_row(measure)).any():
            return _undefined(measure.display.reason if len(self._rows) else NO_ROWS)
        both = [measure, self._human]
        both = both if name in FOR_RATINGS else list(map(self._rated.as_rated, both))
        scores, human = map(self._by_row, both)
        if name in FOR_VERDICTS:
            accuracy = mean_of("", scores == human, scale=1)
            chosen = statistics.kappa(scores > 0, human > 0) if name == "kappa" else accuracy
            return self._of_measure(chosen.clustered(self.units))
        if name in _OF_ROWS:
            correlation = _OF_ROWS[name](scores, human, 1)
            return self._bootstrap(correlation.weigh, correlation.display.reason)
        if name in _OF_SYSTEMS:
            metric, people = (partial(self._by_system, each) for each in both)
            return self._bootstrap(lambda w: _OF_SYSTEMS[name](metric(w), people(w)), _FEW_SYSTEMS)
        if self.segments * comb(len(self.systems), 2) > _MAX_PAIRS:
            return _undefined(_TOO_MANY)
        pairs = self._by_pair(scores), self._by_pair(human)
        if name == TIE_CALIBRATED:
            accuracy = statistics.tie_calibrated_accuracy(*pairs)
            return self._of_measure(accuracy.clustered(self.units[self._first_row]))
        soft = statistics.soft_pairwise_accuracy(*pairs)
        return self._bootstrap(lambda w: soft.weigh(w[:, self._first_row]), soft.display.reason)

    def _of_measure(self, measure: Measure) -> _Resampled:
        """Return a statistic with a confidence interval computed as for a system's score.

        Unlike a plain bootstrap interval, this one has a non-zero width even if all rows agree.
        """
        return _Resampled(self._noted(score_of(measure, self._rated.seed)), measure=measure)

    def _noted(self, score: Score) -> Score:
        """Add a note on why a score has no confidence interval, or on which data it holds for."""
        if score.low is None or score.high is None:
            too_few = f"there are too few {self._rated.resampled}"
            return score if score.value is None else replace(score, interval_note=too_few)
        if score.high - score.low < NO_WIDTH:
            return Score(score.value, interval_note=_SAME)
        return replace(score, interval_note=self._rated.scope)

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
        return _Resampled(self._noted(Score(float(value), low, high)), draws)

    def _by_row(self, measure: Measure) -> Floats:
        return measure.sign * measure.take(self._rows).each()

    def _by_pair(self, scores: Floats) -> Floats:
        """Return the score difference for each segment (row) and pair of systems (column).

        If an output was rated several times, its scores are averaged.
        """
        cell, size = self._segment * len(self.systems) + self._system, len(self.systems)
        sums, counts = (np.bincount(cell, each, self.segments * size) for each in (scores, None))
        return statistics.pair_differences(ratio(sums, counts).reshape(self.segments, size))

    def _by_system(self, measure: Measure, weights: Floats) -> Floats:
        """Return each system's corpus score (columns) under each set of row weights (rows)."""
        masks = (self._system == number for number in range(len(self.systems)))
        scores = [measure.take(self._rows[mask]).weigh(weights[:, mask]) for mask in masks]
        return measure.sign * np.column_stack(scores)


def surely_under(score: Score, limit: float) -> bool:
    """Return whether a statistic is under a limit on nearly all resamples."""
    most = score.value if score.interval_note == _SAME else score.high
    return most is not None and most < limit


def _undefined(reason: str) -> _Resampled:
    return _Resampled(Score(None, reason=reason))


def agreement_on(rated: RatedRows) -> Agreement:
    """Return the `Agreement` for the selected rows. It is cached, and caches what it computes."""
    rows = (None if each is None else each.tobytes() for each in (rated.kept, rated.clusters))
    return rated.cache.get((Agreement, *rows, rated.seed, rated.scope), lambda: Agreement(rated))


def statistics_for(rated: RatedRows) -> dict[str, str]:
    """Return the titles of the statistics that suit the ratings, by name, the main one first."""
    of_outputs = FOR_VERDICTS if rated.ratings.are_verdicts else FOR_RATINGS
    return of_outputs | (FOR_SYSTEMS if len(agreement_on(rated).systems) > 1 else {})


class MetricRanking:
    """The metrics, ranked by one statistic of their agreement with the ratings.

    Attributes:
        statistic: The statistic's name.
        scores: Its value for each metric, by key, the highest first.
        leads: The tested difference for each pair of metrics that have a value.
        ranks: The rank of each metric that has a value. As at WMT, a metric starts a new rank if it
            is significantly worse than any metric of the current rank.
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
            rank += any(self.differ(key, other) for other in self.with_rank(rank))
            self.ranks[key] = rank

    def with_rank(self, rank: int) -> list[str]:
        """Return the keys of the metrics that share this rank."""
        return [key for key, own in self.ranks.items() if own == rank]

    def lead(self, first: str, second: str) -> Score:
        """Return the difference between two metrics, in either order, with its corrected p."""
        return self.leads.get((first, second)) or self.leads.get((second, first), Score(None))

    def differ(self, first: str, second: str) -> bool:
        """Return whether two metrics differ significantly."""
        return (p := self.lead(first, second).p) is not None and p < SIGNIFICANCE
