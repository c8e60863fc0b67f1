"""How metrics agree with each other and with people. Resampling draws segments, not rows."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nlpeval.analysis.estimates import corrected
from nlpeval.analysis.resampling import (
    bootstrap_weights,
    chunks,
    percentile_interval,
    share_as_extreme,
)
from nlpeval.core.arrays import Floats, defined, ratio
from nlpeval.core.evaluation import Examples, Feature
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.memo import Memo
from nlpeval.core.notices import Notice, warnings_first
from nlpeval.core.score import Score
from nlpeval.core.wording import listed
from nlpeval.metrics.correlation import kendall, pearson, pearson_along, spearman
from nlpeval.metrics.options import make_corpus
from nlpeval.metrics.registry import parse_specs
from nlpeval.metrics.text_checks import check_texts
from nlpeval.studies.correlation.reading import Ratings

STATISTICS = {
    "kendall": "Kendall's tau-b",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "system_pearson": "System Pearson",
    "pairwise_accuracy": "Pairwise accuracy",
}
_FEW_SYSTEMS = (
    "it takes at least two systems for pairwise accuracy, and three that differ for Pearson"
)


@dataclass(frozen=True)
class Agreement:
    scores: dict[str, Score]
    kendall_draws: Floats


class RatedRows:
    """Rated rows, on which each metric is scored and correlated once."""

    def __init__(
        self, ratings: Ratings, *, tokenize: str | None = None, lang: str | None = None
    ) -> None:
        self.ratings = ratings
        self.corpus = make_corpus(
            [ratings.candidates],
            ratings.references,
            sources=ratings.sources,
            tokenize=tokenize,
            lang=lang,
        )
        self.examples = Examples(
            unit="row",
            ids=ratings.segments,
            inputs=ratings.candidates,
            texts={"references": ratings.references},
            describe=lambda: {"system": Feature(ratings.systems)},
        )
        self.people = mean_of("ratings", ratings.human, scale=1, ceiling=None)
        systems, self._system = np.unique(ratings.systems, return_inverse=True)
        self.systems: list[str] = systems.tolist()
        segments, self._segment = np.unique(ratings.segments, return_inverse=True)
        self.segments = len(segments)
        self._memo = Memo()
        self._column_measures = {
            name: mean_of(name, values, scale=1, ceiling=None, signature="a column of the table")
            for name, values in ratings.own_metrics.items()
        }

    def measures(self, metrics: Sequence[str]) -> dict[str, Measure]:
        """The chosen metrics, then the numeric columns that the user brought."""
        columns = {name.lower(): measure for name, measure in self._column_measures.items()}
        names = [name for name in metrics if name.lower() not in columns]
        specs = parse_specs(names) if names or not columns else []
        return {spec.key: spec.measure(self.corpus)[0] for spec in specs} | columns

    def notices(self, measures: dict[str, Measure]) -> list[Notice]:
        notices = list(self.ratings.notices)
        notices += self._memo("text checks", lambda: check_texts(self.corpus, ["The table"]))
        notices += (notice for measure in measures.values() for notice in measure.notices)
        turned = [measure.title for measure in measures.values() if not measure.higher_is_better]
        if turned:
            message = (
                f"Lower is better for {listed(turned)}, so it was negated: a positive correlation "
                "means agreement."
            )
            notices.append(Notice("negated", message))
        return warnings_first(notices)

    def with_people(self, measure: Measure, seed: int) -> Agreement:
        return self._memo((measure, seed), lambda: self._with_people(measure, seed))

    def _with_people(self, measure: Measure, seed: int) -> Agreement:
        logging.getLogger("nlpeval").debug("Resampling %s", measure.title)
        human, merits = np.array(self.ratings.human), measure.sign * measure.each()
        if np.isnan(merits).any():
            undefined = Score(None, reason=measure.reason)
            return Agreement(dict.fromkeys(STATISTICS, undefined), np.array([np.nan]))
        by_row = [kendall(merits, human), pearson(merits, human, 1), spearman(merits, human, 1)]

        def figures(weights: Floats) -> Floats:
            """A row for each of `STATISTICS`, and a column for each weighting of the rows."""
            scored, rated = self._by_system(measure, weights), self._by_system(self.people, weights)
            by_system = _system_pearson(scored, rated), _pairwise_accuracy(scored, rated)
            return np.array([*(correlation.weigh(weights) for correlation in by_row), *by_system])

        values = figures(np.ones((1, len(merits))))[:, 0]
        draws = np.hstack([figures(weights) for weights in self._resamples(seed)])
        reasons = [correlation.reason for correlation in by_row] + [_FEW_SYSTEMS] * 2
        scores = map(self._score, values, draws, reasons)
        return Agreement(dict(zip(STATISTICS, scores, strict=True)), draws[0])

    def _resamples(self, seed: int) -> Iterator[Floats]:
        """Weights on rows that draw whole segments, since their rows share a difficulty."""
        for weights in bootstrap_weights(self.segments, seed):
            sizes = list(chunks(len(weights), len(self._segment)))
            for part in np.split(weights, np.cumsum(sizes)[:-1]):
                yield part[:, self._segment]

    def _score(self, value: float, draws: Floats, reason: str) -> Score:
        if defined(value) is None:
            return Score(None, reason=reason)
        return Score(float(value), *percentile_interval(value, draws, self.segments))

    def _by_system(self, measure: Measure, weights: Floats) -> Floats:
        """Each system's corpus score under each weighting, with higher as better."""
        masks = (self._system == number for number in range(len(self.systems)))
        scores = [measure.take(mask).weigh(weights[:, mask]) for mask in masks]
        return measure.sign * np.column_stack(scores)

    def system_scores(self, measure: Measure) -> list[float]:
        """Each system's corpus score."""
        merits = self._by_system(measure, np.ones((1, len(measure))))[0]
        return [float(measure.sign * merit) for merit in merits]

    def leads(self, measures: dict[str, Measure], seed: int) -> dict[tuple[str, str], Score]:
        """The second metric's Kendall's tau less the first's, corrected for the number of pairs."""
        agreements = {key: self.with_people(measure, seed) for key, measure in measures.items()}
        taus = {key: agreement.scores["kendall"].value for key, agreement in agreements.items()}
        known = {key: tau for key, tau in taus.items() if tau is not None}
        draws = {key: agreement.kendall_draws for key, agreement in agreements.items()}
        gaps = {
            (first, second): self._lead(known[second] - known[first], draws[second] - draws[first])
            for first, second in combinations(known, 2)
        }
        return dict(zip(gaps, corrected(list(gaps.values())), strict=True))

    def _lead(self, gap: float, draws: Floats) -> Score:
        low, high = percentile_interval(gap, draws, self.segments)
        return Score(gap, low, high, p=None if low is None else share_as_extreme(draws - gap, gap))


def _system_pearson(scored: Floats, rated: Floats) -> Floats:
    """Any two points lie on a line, so it takes three systems."""
    return pearson_along(scored, rated) if scored.shape[1] > 2 else np.full(len(scored), np.nan)


def _pairwise_accuracy(scored: Floats, rated: Floats) -> Floats:
    """The share of pairs of systems that the metric and people put in the same order."""
    first, second = np.triu_indices(scored.shape[1], 1)
    by_metric = np.sign(scored[:, first] - scored[:, second])
    by_people = np.sign(rated[:, first] - rated[:, second])
    return ratio((by_metric == by_people).sum(axis=1), len(first))
