"""Columns that hold every system's score on one metric, from which score tables are built."""

from dataclasses import dataclass, replace

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import overall
from nlpeval.analysis.uncertainty.differences import Method, all_pairs
from nlpeval.core.evaluation import Evaluation, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.reporting.result_table import ScoreCell
from nlpeval.utils.wording import SIGNIFICANCE, figure, listed

MEAN = "Mean"


@dataclass(frozen=True)
class ScoreColumn:
    """Every system's score on one metric.

    Attributes:
        name: The test set's name, `MEAN` for the mean over test sets, or blank if there are none.
        metric: The metric's key.
        measure: One system's measure, which gives the metric's title, decimals and direction.
        size: The number of examples that the scores are computed from.
        scores: The scores by system name. Each `p` tests the difference from the baseline, and is
            corrected for all pairs of systems. A system without this metric has no value.
    """

    name: str
    metric: str
    measure: Measure
    size: int
    scores: dict[str, Score]

    def cells(self) -> list[ScoreCell]:
        """Return the rounded scores. Those that round to the best score all count as best."""
        digits, sign, scores = self.measure.digits, self.measure.sign, self.scores.values()
        merits = [sign * round(score.value, digits) for score in scores if score.value is not None]
        best = max(merits) if len(merits) > 1 else None

        def cell(score: Score) -> ScoreCell:
            if score.value is None:
                return ScoreCell("–")
            spread = "" if score.sd is None else f" ± {figure(score.sd, digits)}"
            return ScoreCell(
                figure(score.value, digits).replace("-", "−") + spread,
                is_best=sign * round(score.value, digits) == best,
                is_significant=score.p is not None and score.p < SIGNIFICANCE,
            )

        return list(map(cell, scores))


def score_column(focus: Focus[Evaluation], metric: str, name: str = "") -> ScoreColumn:
    """Return every system's score on a metric, over the selected examples."""
    evaluation, scores = focus.evaluation, {}
    gaps = against_baseline(focus, metric) if metric in evaluation.metrics else {}
    for system, estimates in overall(evaluation, focus.method).items():
        score = estimates[metric].score if metric in estimates else Score(None)
        gap = gaps.get(system, Score(None))
        scores[system] = replace(score, p=gap.p, p_is_bound=gap.p_is_bound)
    measure = next(each.measures[metric] for each in evaluation.systems if metric in each.measures)
    return ScoreColumn(name, metric, measure, len(evaluation.rows_in_score(measure)), scores)


def against_baseline(focus: Focus[Evaluation], metric: str) -> dict[str, Score]:
    """Return each other system's score minus the baseline's, with p corrected for all pairs."""
    evaluation, baseline = focus.evaluation, focus.baseline.name
    estimates = overall(evaluation, focus.method)
    gaps = {name: gap for name, each in estimates.items() if (gap := each[metric].difference)}
    if len(evaluation.systems) <= 2:
        return gaps
    pairs = pair_differences(focus, metric)
    tests = {name: pairs.get((baseline, name)) or pairs[name, baseline] for name in gaps}
    return {
        name: replace(gap, p=tests[name].p, p_is_bound=tests[name].p_is_bound)
        for name, gap in gaps.items()
    }


def name_of_test(focus: Focus[Evaluation]) -> str:
    """Return the name of the test that compares the systems, as a paper would give it."""
    if any(measure.runs for measure in focus.evaluation.measures(focus.metric)):
        return "a two-sided quasi-F test"
    return focus.method.described


def pair_differences(focus: Focus[Evaluation], metric: str) -> dict[tuple[str, str], Score]:
    """Return the second system's score minus the first's for every pair, with corrected p."""
    method = replace(focus.method, baseline=0)  # So that every baseline shares one cached result.
    return _pair_differences(focus.evaluation, metric, method)


@cached_analysis
def _pair_differences(
    evaluation: Evaluation, metric: str, method: Method
) -> dict[tuple[str, str], Score]:
    names, measures = evaluation.system_names, evaluation.measures(metric)
    gaps = all_pairs(list(map(evaluation.kept_part, measures)), method)
    return {(names[first], names[second]): gap for (first, second), gap in gaps.items()}


def scored_metrics(evaluation: Evaluation) -> list[str]:
    """Return the keys of all systems' metrics, except those that no selected test set uses."""
    keys = dict.fromkeys(key for system in evaluation.systems for key in system.measures)
    unused = [key for key in evaluation.metrics if not evaluation.counted(key).any()]
    if evaluation.sets is None or unused == evaluation.metrics:
        return list(keys)
    return [key for key in keys if key not in unused]


def with_a_scored_metric(focus: Focus[Evaluation]) -> Focus[Evaluation]:
    """Return `focus`, switched to another metric if no selected test set uses the current one."""
    scored = [key for key in scored_metrics(focus.evaluation) if key in focus.evaluation.metrics]
    if focus.metric in scored:
        return focus
    return replace(focus, view=replace(focus.view, metric=scored[0]))


def each_set(focus: Focus[Evaluation]) -> dict[str, Focus[Evaluation]]:
    """Return a copy of `focus` for each test set, by name, restricted to that set's examples.

    Test sets with no selected example are left out.
    """
    evaluation, is_kept = focus.evaluation, focus.evaluation.kept_mask()
    all_rows = evaluation.sets.rows() if evaluation.sets else {}
    return {
        name: replace(focus, evaluation=evaluation.within(rows[is_kept[rows]]))
        for name, rows in all_rows.items()
        if is_kept[rows].any()
    }


def is_split_by_set(focus: Focus[Evaluation]) -> bool:
    """Return whether score tables should show a separate score for each test set."""
    sets = focus.evaluation.sets
    return sets is not None and not sets.have_own_metrics and len(each_set(focus)) > 1


def mean_note(focus: Focus[Evaluation]) -> str:
    """Say how the mean over test sets is weighted, and which sets it leaves out."""
    evaluation, sets = focus.evaluation, focus.evaluation.sets
    assert sets
    averaged = sets.names_of(evaluation.rows_in_score(evaluation.measures(focus.metric)[0]))
    scored = sets.names_of(evaluation.scored_rows(focus.metric, evaluation.system()))
    if left_out := [name for name in scored if name not in averaged]:
        return f"{sets.weighting} The mean {focus.measure.title} leaves out {listed(left_out)}."
    return sets.weighting
