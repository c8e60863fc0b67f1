"""The tab that sets a system's errors beside those of a second reference."""

from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.analysis.focus import Focus
from nlpeval.core.score import Score
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs.errors import ERRORS, in_chart_order
from nlpeval.tasks.generation.errors.repairs import repairable_spec
from nlpeval.tasks.generation.errors.second_reference import beside_second_reference
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure, with_unit

_TITLE = "Beside a second reference"


def _sections(focus: Focus[GenerationEvaluation]) -> list[Section]:
    measure, metric = focus.measure, focus.metric
    if (pair := beside_second_reference(focus.evaluation, focus.system, metric)) is None:
        return [Section(title=_TITLE, answer="No selected segment has a second reference.")]
    items, lost = [], []
    for system in pair.systems:
        costs = in_chart_order(break_down(pair, system, metric, focus.seed))
        lost.append(sum(each.cost for each in costs))
        for each in costs:
            cost = Score(value=none_if_nan(each.cost), low=each.low, high=each.high)
            items.append(Bar(each.error.name, system.name, cost))
    rows = [
        (bar.category, bar.series, bar.score.value, bar.score.low, bar.score.high) for bar in items
    ]
    section = Section(
        title=_TITLE,
        answer=(
            f"Against the first reference alone, {focus.system.name} loses "
            f"{with_unit(lost[0], measure.digits, measure.title)}. The second reference is also "
            f"correct, yet it loses {figure(lost[1], measure.digits)}."
        ),
        note=(
            "The second reference is correct, so the points it loses come from wording alone. "
            "Whiskers are 95% intervals."
        ),
        table=pd.DataFrame(rows, columns=["kind", "system", "cost", "low", "high"]),
        chart=partial(bars, items, f"cost in {measure.title}", digits=measure.digits),
    )
    return [section]


def _applies(focus: Focus[GenerationEvaluation]) -> bool:
    has_several = np.diff(focus.evaluation.corpus.first).max() > 1
    return bool(has_several and repairable_spec(focus.evaluation, focus.metric))


SECOND_REFERENCE = Tab(
    name="second-reference",
    title=_TITLE,
    short_title="Second reference",
    part_of=ERRORS.name,
    sections=_sections,
    applies=_applies,
    leads=True,
)
