"""Why an example got its score: by its task's explanation, or else by its part in the whole."""

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.explanation import EvidenceTable, Explanation
from nlpeval.core.measure import Measure
from nlpeval.reporting.html.cards import Card
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure

_ROUNDING = 1e-3  # A model's figures vary a little with its batches.


def explain_row(focus: Focus[Evaluation], system: System, row: int, card: Card) -> Explanation:
    """The task's explanation is taken only if it arrives at a score that the scorer gave.

    It may not, since a threshold or a missing answer lies outside the row's texts.
    """
    measure = system.measures[focus.metric].all_runs[0]  # The card has the first run's outputs.
    if card.work_out and measure.counted()[row] and (worked := card.work_out(system)):
        score = measure.value() if card.explains_whole else _on_row(measure, row)
        if score is not None and worked.value is not None and abs(score - worked.value) < _ROUNDING:
            return worked
    return _part_in_the_whole(focus, system, row)


def _on_row(measure: Measure, row: int) -> float | None:
    return none_if_nan(measure.take(np.array([row])).each()[0]) if measure.scores_rows else None


def _without(measure: Measure, row: int) -> float | None:
    weights = np.ones((1, len(measure)))
    weights[0, row] = 0
    return none_if_nan(measure.weigh(weights)[0])


def _part_in_the_whole(focus: Focus[Evaluation], system: System, row: int) -> Explanation:
    unit, measure = focus.evaluation.unit, system.measures[focus.metric]
    score, digits = _on_row(measure, row), measure.digits + 2
    whole, without = (figure(each, digits) for each in (measure.value(), _without(measure, row)))
    opening = f"{measure.title} gives no {unit} a score of its own."
    if not measure.counted()[row]:
        opening = f"This {unit} does not count towards {measure.title}."
    elif score is not None:
        opening = f"{measure.title} is {figure(score, measure.digits)} on this {unit}."
    rows = [
        [
            each.title,
            "–" if (here := _on_row(each, row)) is None else figure(here, each.digits),
            *(figure(value, each.digits + 2) for value in (each.value(), _without(each, row))),
        ]
        for each in system.measures.values()
    ]
    return Explanation(
        title=measure.title,
        value=score,
        summary=f"{opening} The whole score is {whole} with it, and {without} without.",
        evidence=[EvidenceTable("Scores", ["", f"this {unit}", "all", "all but this"], rows)],
        signature=measure.display.signature,
        digits=measure.digits,
    )
