"""How metrics agree with each other and with people. Resampling draws segments, not rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from nlpeval.analysis.estimates import corrected
from nlpeval.analysis.resampling import bootstrap_weights, percentile_interval, share_as_extreme
from nlpeval.memo import Memo
from nlpeval.metrics.correlation import kendall, pearson, pearson_along, spearman
from nlpeval.metrics.measure import Measure, mean_of
from nlpeval.readers.ratings import Ratings
from nlpeval.results import Floats, Notice, Score, defined
from nlpeval.tasks.accidents import accidents
from nlpeval.tasks.generation import make_corpus, parse_specs
from nlpeval.wording import listed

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


class Study:
    """Rated rows, on which each metric is scored and correlated once."""

    def __init__(
        self, ratings: Ratings, tokenize: str | None = None, lang: str | None = None
    ) -> None:
        self.ratings = ratings
        self.corpus = make_corpus([ratings.candidates], ratings.references, tokenize, lang)
        self.systems, self._system = np.unique(ratings.systems, return_inverse=True)
        segments, self._segment = np.unique(ratings.segments, return_inverse=True)
        self.segments = len(segments)
        self._memo = Memo()
        self._own = {
            name: mean_of(name, values, scale=1, ceiling=None, signature="a column of the table")
            for name, values in ratings.own_metrics.items()
        }

    def measures(self, metrics: str | Sequence[str]) -> dict[str, Measure]:
        """The chosen metrics, then the numeric columns that the user brought."""
        own = {name.lower(): measure for name, measure in self._own.items()}
        names = [
            m for m in ([metrics] if isinstance(metrics, str) else metrics) if m.lower() not in own
        ]
        specs = parse_specs(names) if names or not own else []
        return {spec.key: spec.measure(self.corpus)[0] for spec in specs} | own

    def notices(self, measures: dict[str, Measure]) -> list[Notice]:
        found = [
            *self.ratings.notices,
            *self._memo("accidents", lambda: accidents(self.corpus, ["The table"])),
        ]
        found += (notice for measure in measures.values() for notice in measure.notices)
        if turned := [
            measure.title for measure in measures.values() if not measure.higher_is_better
        ]:
            message = f"Lower is better for {listed(turned)}, so it was negated: a positive correlation means agreement."
            found.append(Notice("negated", message))
        return list(dict.fromkeys(found))

    def with_people(self, measure: Measure, seed: int) -> Agreement:
        return self._memo((measure, seed), lambda: self._with_people(measure, seed))

    def _with_people(self, measure: Measure, seed: int) -> Agreement:
        human, own = np.array(self.ratings.human), measure.sign * measure.each()
        if np.isnan(own).any():
            return Agreement(
                dict.fromkeys(STATISTICS, Score(None, reason=measure.reason)), np.array([np.nan])
            )
        by_row = [kendall(own, human), pearson(own, human, 1), spearman(own, human, 1)]
        people = mean_of("human", human, scale=1)

        def figures(weights: Floats) -> Floats:
            rows = weights[:, self._segment]
            theirs, ours = (self._by_system(m, rows) for m in (people, measure))
            return np.column_stack([*(m.weigh(rows) for m in by_row), *_system_level(ours, theirs)])

        values = figures(np.ones((1, self.segments)))[0]
        parts = (
            part
            for chunk in bootstrap_weights(self.segments, seed)
            for part in np.array_split(chunk, 1 + len(chunk) * len(own) // 500_000)
        )
        draws = np.vstack([figures(part) for part in parts if len(part)]).T
        scores = {
            name: Score(None, reason=by_row[0].reason if place < len(by_row) else _FEW_SYSTEMS)
            if defined(value) is None
            else Score(float(value), *percentile_interval(value, draws[place], self.segments))
            for place, (name, value) in enumerate(zip(STATISTICS, values, strict=True))
        }
        return Agreement(scores, draws[0])

    def _by_system(self, measure: Measure, weights: Floats) -> Floats:
        """Each system's corpus score under each weighting, with higher as better."""
        masks = (self._system == number for number in range(len(self.systems)))
        return measure.sign * np.column_stack([measure.take(m).weigh(weights[:, m]) for m in masks])

    def leads(self, measures: dict[str, Measure], seed: int) -> dict[tuple[str, str], Score]:
        """The second metric's Kendall's tau less the first's, corrected for the number of pairs."""
        found = {key: self.with_people(measure, seed) for key, measure in measures.items()}
        taus = {
            key: tau
            for key, own in found.items()
            if (tau := own.scores["kendall"].value) is not None
        }
        gaps = {}
        for first, second in combinations(taus, 2):
            gap, draws = (
                taus[second] - taus[first],
                found[second].kendall_draws - found[first].kendall_draws,
            )
            score = Score(gap, *percentile_interval(gap, draws, self.segments))
            gaps[first, second] = (
                score if score.low is None else replace(score, p=share_as_extreme(draws - gap, gap))
            )
        return dict(zip(gaps, corrected(list(gaps.values())), strict=True))


def _system_level(ours: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    first, second = np.triu_indices(ours.shape[1], 1)
    nothing = np.full(len(ours), np.nan)
    agree = np.sign(ours[:, first] - ours[:, second]) == np.sign(
        theirs[:, first] - theirs[:, second]
    )
    return pearson_along(ours, theirs) if len(first) > 1 else nothing, agree.mean(axis=1) if len(
        first
    ) else nothing


def rank_shares(measures: dict[str, Measure]) -> pd.DataFrame:
    """Where each metric ranks each row, from 0 for the worst to 100 for the best."""
    scores = pd.DataFrame({key: measure.sign * measure.each() for key, measure in measures.items()})
    return 100 * (scores.round(9).rank() - 1) / max(len(scores) - 1, 1)
