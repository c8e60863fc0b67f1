"""Each system's score on one metric and one test set: what tables of scores are made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import overall
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.reporting import tables
from nlpeval.reporting.export.latex import Figure
from nlpeval.reporting.tabs.systems import against_baseline, scored_metrics
from nlpeval.utils.wording import SIGNIFICANCE, figure

MEAN = "Mean"


@dataclass(frozen=True)
class ScoreColumn:
    """One metric on some rows, for each system."""

    name: str  # Of the test set, or `MEAN`; blank without sets.
    metric: str
    measure: Measure
    size: int  # The rows that count towards it.
    scores: Sequence[Score]  # With p against the baseline, corrected for all pairs of systems.

    @property
    def is_complete(self) -> bool:
        return all(score.value is not None for score in self.scores)

    def figures(self) -> list[Figure]:
        """Scores that print alike are tied."""
        digits, sign = self.measure.digits, self.measure.sign
        merits = [sign * round(s.value, digits) for s in self.scores if s.value is not None]
        best = max(merits) if len(merits) > 1 else None

        def shown(score: Score) -> Figure:
            if score.value is None:
                return Figure("–")
            spread = "" if score.sd is None else f" ± {figure(score.sd, digits)}"
            return Figure(
                figure(score.value, digits).replace("-", "−") + spread,
                is_best=sign * round(score.value, digits) == best,
                is_marked=score.p is not None and score.p < SIGNIFICANCE,
            )

        return list(map(shown, self.scores))

    def numbers(self, title: str) -> Iterator[tables.Column]:
        yield title, np.array([score.value for score in self.scores], float)
        for name, values in (
            ("sd", [score.sd for score in self.scores]),
            ("p", [score.p for score in self.scores]),
        ):
            if any(value is not None for value in values):
                yield f"{title} {name}", np.array(values, float)


def each_set(focus: Focus[Evaluation]) -> dict[str, Focus[Evaluation]]:
    """The same focus on each test set that has kept rows."""
    evaluation, is_kept = focus.evaluation, focus.evaluation.kept_mask()
    all_rows = evaluation.sets.rows() if evaluation.sets else {}
    return {
        name: replace(focus, evaluation=evaluation.within(rows[is_kept[rows]]))
        for name, rows in all_rows.items()
        if is_kept[rows].any()
    }


def is_split_by_set(focus: Focus[Evaluation]) -> bool:
    """Return whether tables of scores list each test set, besides the metrics."""
    sets = focus.evaluation.sets
    return sets is not None and not sets.have_own_metrics and len(each_set(focus)) > 1


def left_out_sets(evaluation: Evaluation, metric: str) -> list[str]:
    """Return the test sets that have kept rows with this metric, but are not in its mean."""
    if (sets := evaluation.sets) is None:
        return []
    averaged = sets.names_of(evaluation.rows_in_score(evaluation.measures(metric)[0]))
    having = sets.names_of(evaluation.scored_rows(metric, evaluation.system()))
    return [name for name in having if name not in averaged]


def with_a_scored_metric(focus: Focus[Evaluation]) -> Focus[Evaluation]:
    """In a test set that lacks the metric in focus, the first that it has takes its place."""
    scored = [key for key in scored_metrics(focus.evaluation) if key in focus.evaluation.metrics]
    if focus.metric in scored:
        return focus
    return replace(focus, view=replace(focus.view, metric=scored[0]))


def score_column(focus: Focus[Evaluation], metric: str, name: str = "") -> ScoreColumn:
    evaluation = focus.evaluation
    is_shared = metric in evaluation.metrics
    gaps = against_baseline(focus, metric) if is_shared else {}
    if any(test.relation.is_about_scores for test in focus.view.obeyed):
        gaps = {}  # No test applies to rows that were chosen by their scores.
    scores = [
        replace(estimates[metric].score, p=gaps[system].p if system in gaps else None)
        if metric in estimates
        else Score(None)
        for system, estimates in overall(evaluation, focus.method).items()
    ]
    measure = next(each.measures[metric] for each in evaluation.systems if metric in each.measures)
    size = len(evaluation.rows_in_score(measure))
    return ScoreColumn(name, metric, measure, size, scores)


def set_columns(focus: Focus[Evaluation], metric: str) -> list[ScoreColumn]:
    """A metric on each set that has it, and then the mean if those are several."""
    of_sets = (score_column(on_set, metric, name) for name, on_set in each_set(focus).items())
    columns = [column for column in of_sets if column.size]
    return [*columns, score_column(focus, metric, MEAN)] if len(columns) > 1 else columns
