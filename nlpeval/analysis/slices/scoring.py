"""The systems' scores on slices. Each slice is scored as a corpus of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nlpeval.analysis.slices.partition import slice_rows
from nlpeval.analysis.uncertainty.differences import Estimate, Method, estimate
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.evaluation import (
    Evaluation,
    cached_analysis,
)
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.score import Score
from nlpeval.core.view import Condition, Relation
from nlpeval.utils.arrays import Ints
from nlpeval.utils.progress import report_step


@dataclass(frozen=True, eq=False)
class SliceScore:
    """One system's score on one slice, and its difference from the baseline on the same rows."""

    system: str
    condition: Condition
    rows: Ints = field(repr=False)
    score: Score
    difference: Score | None = None


def in_slice(evaluation: Evaluation, feature: str, name: str, system: str) -> Condition:
    """Return the condition that selects one slice of a feature."""
    needs_system = evaluation.is_about_output(feature) and len(evaluation.systems) > 1
    return Condition(feature, Relation.EQUALS, name, system if needs_system else None)


@cached_analysis
def overall(evaluation: Evaluation, method: Method) -> dict[str, dict[str, Estimate]]:
    """Return every score on the selected rows, by system and then by metric."""

    def on_kept_rows(measures: Sequence[Measure]) -> list[Estimate]:
        return estimate(list(map(evaluation.kept_part, measures)), method)

    report_step("Computing the confidence intervals")
    shared = {key: on_kept_rows(evaluation.measures(key)) for key in evaluation.metrics}
    return {
        system.name: {
            key: shared[key][number] if key in shared else on_kept_rows([measure])[0]
            for key, measure in system.measures.items()
        }
        for number, system in enumerate(evaluation.systems)
    }


@cached_analysis
def score_slices(
    evaluation: Evaluation, feature: str, metric: str | None, method: Method
) -> list[SliceScore]:
    """Return each system's score on each slice of a feature.

    Scores are paired with the baseline's, except for a feature of the output, where each system has
    different rows in a slice.
    """
    names, scores = evaluation.system_names, []
    if evaluation.is_about_output(feature):
        for system, measure in zip(names, evaluation.measures(metric), strict=True):
            for name, rows in scored_slices(evaluation, feature, metric, system).items():
                condition = in_slice(evaluation, feature, name, system)
                score = score_of(measure.take(rows), method.seed)
                scores.append(SliceScore(system, condition, rows, score))
        return scores
    for name, rows in scored_slices(evaluation, feature, metric).items():
        condition = Condition(feature, Relation.EQUALS, name)
        estimates = estimate([each.take(rows) for each in evaluation.measures(metric)], method)
        for system, result in zip(names, estimates, strict=True):
            scores.append(SliceScore(system, condition, rows, result.score, result.difference))
    return scores


def scored_slices(
    evaluation: Evaluation, feature: str, metric: str | None, system: str | None = None
) -> dict[str, Ints]:
    """Return the scored rows of each slice, leaving out slices that have none."""
    counted, slices = evaluation.counted(metric), slice_rows(evaluation, feature, system)
    kept = {name: rows[counted[rows]] for name, rows in slices.items()}
    return {name: rows for name, rows in kept.items() if len(rows)}


@cached_analysis
def shares(evaluation: Evaluation, feature: str, metric: str | None) -> list[SliceScore]:
    """Return each system's percentage of the scored rows in each slice of an output feature."""
    all_rows, scores = np.flatnonzero(evaluation.counted(metric)), []
    for system in evaluation.system_names:
        for name, rows in scored_slices(evaluation, feature, metric, system).items():
            is_in = evaluation.clustered(mean_of("Share", np.isin(all_rows, rows)), all_rows)
            share = score_of(is_in, seed=0)
            condition = in_slice(evaluation, feature, name, system)
            scores.append(SliceScore(system, condition, rows, share))
    order = evaluation.feature(feature).order
    return sorted(scores, key=lambda share: order.index(share.condition.value))


@cached_analysis
def crossed(
    evaluation: Evaluation, down: str, across: str, system: str | None = None
) -> dict[tuple[str, str], Ints]:
    """Return the selected rows in each combination of two features' slices."""
    kept = evaluation.kept_mask()

    def kept_slices(feature: str) -> dict[str, Ints]:
        slices = slice_rows(evaluation, feature, system).items()
        return {name: rows[kept[rows]] for name, rows in slices if kept[rows].any()}

    columns = kept_slices(across)
    return {
        (row_name, column_name): np.intersect1d(rows, column_rows, assume_unique=True)
        for row_name, rows in kept_slices(down).items()
        for column_name, column_rows in columns.items()
    }
