"""How metrics agree with each other and with people. Resampling draws segments, not rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice
from math import comb

import numpy as np

from nlpeval.analysis.uncertainty.differences import corrected, with_p_value
from nlpeval.analysis.uncertainty.resampler import Resampler
from nlpeval.analysis.uncertainty.resampling import (
    RESAMPLES,
    percentile_interval,
    resamples_for,
)
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.metrics.correlation import kendall, pearson, pearson_along, spearman
from nlpeval.studies.correlation.reading import Ratings
from nlpeval.utils.arrays import Floats, Ints, none_if_nan, ratio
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
_RESAMPLES_AT_ONCE = 50  # Each batch sorts the rows again, so large data must not shrink it.
_FEW_SYSTEMS = (
    "it takes at least two systems for pairwise accuracy, and three that differ for Pearson"
)


@dataclass(frozen=True)
class Agreement:
    scores: dict[str, Score]
    kendall_draws: Floats


class Agreements:
    """Of any metric with people, on some of the rated rows. Measures are given for all rows."""

    def __init__(self, ratings: Ratings, people: Measure, rows: Ints) -> None:
        self._people, self._rows = people, rows
        names = [ratings.systems[row] for row in rows]
        systems, self._system = np.unique(names, return_inverse=True)
        self.systems: list[str] = systems.tolist()
        segments, self._segment = np.unique(ratings.segments_of(rows.tolist()), return_inverse=True)
        self.segments = len(segments)
        self._cache = Cache()

    def with_people(self, measure: Measure, seed: int) -> Agreement:
        return self._cache.get((measure, seed), lambda: self._with_people(measure, seed))

    def _with_people(self, measure: Measure, seed: int) -> Agreement:
        report_step(f"Resampling {measure.title}")
        human, merits = self._merits(self._people), self._merits(measure)
        if not len(merits) or np.isnan(merits).any():
            undefined = Score(
                None, reason=measure.display.reason if len(merits) else "no row is left"
            )
            return Agreement(dict.fromkeys(STATISTICS, undefined), np.array([np.nan]))
        by_row = [kendall(merits, human), pearson(merits, human, 1), spearman(merits, human, 1)]

        def figures(weights: Floats) -> Floats:
            """A row for each of `STATISTICS`, and a column for each weighting of the rows."""
            scored, rated = (
                self._by_system(measure, weights),
                self._by_system(self._people, weights),
            )
            by_system = _system_pearson(scored, rated), _pairwise_accuracy(scored, rated)
            return np.array([*(correlation.weigh(weights) for correlation in by_row), *by_system])

        values = figures(np.ones((1, len(merits))))[:, 0]
        draws = np.hstack([figures(weights) for weights in self._resamples(seed)])
        reasons = [correlation.display.reason for correlation in by_row] + [_FEW_SYSTEMS] * 2
        scores = map(self._score, values, draws, reasons)
        return Agreement(dict(zip(STATISTICS, scores, strict=True)), draws[0])

    def _resamples(self, seed: int, count: int = RESAMPLES) -> Iterator[Floats]:
        """Weights on rows that draw whole segments, since their rows share a difficulty."""
        draws = chain.from_iterable(Resampler(self.segments).resamples(seed, count))
        while batch := list(islice(draws, _RESAMPLES_AT_ONCE)):
            checkpoint()
            yield np.array(batch)[:, self._segment]

    def _score(self, value: float, draws: Floats, reason: str) -> Score:
        if none_if_nan(value) is None:
            return Score(None, reason=reason)
        return Score(float(value), *percentile_interval(value, draws, self.segments))

    def _by_system(self, measure: Measure, weights: Floats) -> Floats:
        """Each system's corpus score under each weighting, with higher as better."""
        masks = (self._system == number for number in range(len(self.systems)))
        scores = [measure.take(self._rows[mask]).weigh(weights[:, mask]) for mask in masks]
        return measure.sign * np.column_stack(scores)

    def system_scores(self, measure: Measure) -> list[float]:
        """Each system's corpus score."""
        merits = self._by_system(measure, np.ones((1, len(self._rows))))[0]
        return [float(measure.sign * merit) for merit in merits]

    def leads(self, measures: dict[str, Measure], seed: int) -> dict[tuple[str, str], Score]:
        """The second metric's Kendall's tau less the first's, corrected for the number of pairs."""
        agreements = {key: self.with_people(measure, seed) for key, measure in measures.items()}
        taus = {key: agreement.scores["kendall"].value for key, agreement in agreements.items()}
        known = {key: tau for key, tau in taus.items() if tau is not None}
        count = resamples_for(comb(len(known), 2))
        draws = {key: self._kendall_draws(measures[key], seed, count) for key in known}
        gaps = {
            (first, second): self._lead(known[second] - known[first], draws[second] - draws[first])
            for first, second in combinations(known, 2)
        }
        return dict(zip(gaps, corrected(list(gaps.values())), strict=True))

    def _lead(self, gap: float, draws: Floats) -> Score:
        low, high = percentile_interval(gap, draws, self.segments)
        lead = Score(gap, low, high)
        return lead if low is None else with_p_value(lead, null=draws - gap)

    def _kendall_draws(self, measure: Measure, seed: int, count: int) -> Floats:
        if count == RESAMPLES:
            return self.with_people(measure, seed).kendall_draws

        def draw() -> Floats:
            tau = kendall(self._merits(measure), self._merits(self._people))
            return np.hstack([tau.weigh(weights) for weights in self._resamples(seed, count)])

        return self._cache.get((measure, seed, count), draw)

    def _merits(self, measure: Measure) -> Floats:
        """Each row's score, with higher as better."""
        return measure.sign * measure.take(self._rows).each()


def _system_pearson(scored: Floats, rated: Floats) -> Floats:
    """Any two points lie on a line, so it takes three systems."""
    return pearson_along(scored, rated) if scored.shape[1] > 2 else np.full(len(scored), np.nan)


def _pairwise_accuracy(scored: Floats, rated: Floats) -> Floats:
    """The share of pairs of systems that the metric and people put in the same order."""
    first, second = np.triu_indices(scored.shape[1], 1)
    by_metric = np.sign(scored[:, first] - scored[:, second])
    by_people = np.sign(rated[:, first] - rated[:, second])
    return ratio((by_metric == by_people).sum(axis=1), len(first))
