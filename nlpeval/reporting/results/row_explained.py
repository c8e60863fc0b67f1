"""Explain one example's score, or else show how the example affects the overall score."""

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.metrics.common.explanation import EvidenceTable, Explanation
from nlpeval.reporting.html.cards import Card
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure

_ROUNDING = 1e-3  # A neural metric's scores vary a little with the batch.


def explain_row(focus: Focus[Evaluation], system: System, row: int, card: Card) -> Explanation:
    """Explain a system's score on one example.

    The task's own explanation is used if it arrives at the same score. It can differ, because it
    does not know about thresholds or missing answers. In that case, the result shows the overall
    score with and without the example.
    """
    measure = system.measures[focus.metric].all_runs[0]  # The card has the first run's outputs.
    if card.work_out and measure.counted()[row] and (own := card.work_out(system)):
        score = measure.value() if card.explains_whole else _score_on_row(measure, row)
        if score is not None and own.value is not None and abs(score - own.value) < _ROUNDING:
            return own
    return _effect_on_overall_score(focus, system, row)


def _score_on_row(measure: Measure, row: int) -> float | None:
    return none_if_nan(measure.take(np.array([row])).each()[0]) if measure.scores_rows else None


def _leaving_out(measure: Measure, row: int) -> float | None:
    """Return the overall score without this example."""
    weights = np.ones((1, len(measure)))
    weights[0, row] = 0
    return none_if_nan(measure.weigh(weights)[0])


def _effect_on_overall_score(focus: Focus[Evaluation], system: System, row: int) -> Explanation:
    unit, measure = focus.evaluation.unit, system.measures[focus.metric]
    score, digits = _score_on_row(measure, row), measure.digits + 2
    whole, without = (
        figure(each, digits) for each in (measure.value(), _leaving_out(measure, row))
    )
    opening = f"{measure.title} is not defined for a single {unit}."
    if not measure.counted()[row]:
        opening = f"This {unit} does not count towards {measure.title}."
    elif score is not None:
        opening = f"{measure.title} is {figure(score, measure.digits)} on this {unit}."
    rows = [
        [
            each.title,
            "–" if (here := _score_on_row(each, row)) is None else figure(here, each.digits),
            *(figure(value, each.digits + 2) for value in (each.value(), _leaving_out(each, row))),
        ]
        for each in system.measures.values()
    ]
    return Explanation(
        title=measure.title,
        value=score,
        summary=f"{opening} The overall score is {whole} with it, and {without} without it.",
        evidence=[EvidenceTable("Scores", ["", f"this {unit}", "all", "all but this"], rows)],
        signature=measure.display.signature,
        digits=measure.digits,
    )
