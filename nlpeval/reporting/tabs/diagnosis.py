"""Where a system fails: one chart from its score to what that could be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.costs import is_negligible
from nlpeval.analysis.errors.diagnosis import Cause, Diagnosis, Fault, diagnose
from nlpeval.analysis.focus import Focus, wrong
from nlpeval.analysis.slices.conditions import MIN_ROWS
from nlpeval.analysis.slices.other_systems import unsearched_columns
from nlpeval.analysis.slices.phrasing import described
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.core.view import Selection, selection_text
from nlpeval.reporting.charts.style import GREY, colour
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.examples import brief_examples
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs import slices
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.wording import (
    capitalised,
    counted,
    figure,
    joined,
    listed,
    p_value,
    plural,
    quoted,
    shortened,
    with_unit,
)

_NAMED_IN_THE_ANSWER = 2
_LONGEST_TEXT = 110  # Of a typical example, in a table.
_NOTHING_TO_SEARCH = "No feature or word sets ten or more examples apart."
_COLUMNS = ["kind", "name", "slice", "examples", "value", "comparable", "cost", "p"]


@dataclass(frozen=True, kw_only=True)
class _Loss:
    """A cause or a fault, as it is shown."""

    name: str
    selection: Selection
    rows: Ints
    cost: float
    typical: Ints
    comparable: float | None = None
    sentence: str = ""
    p: float | None = None  # A fault is seen, and needs no test.


def _diagnosis(focus: Focus[Evaluation]) -> Diagnosis:
    return diagnose(focus.evaluation, focus.system, focus.metric)


def _outputs_that(code: str) -> str:
    return f"outputs that {CHECKS[code].predicate}"


def _losses(focus: Focus[Evaluation]) -> list[_Loss]:
    """The faults, and then the causes."""
    evaluation, diagnosis = focus.evaluation, _diagnosis(focus)
    faults = (
        _Loss(
            name=_outputs_that(fault.code),
            selection=(evaluation.flagged_as(fault.code, focus.system),),
            rows=fault.rows,
            cost=fault.cost or 0,
            typical=fault.typical,
        )
        for fault in diagnosis.faults
    )
    causes = (
        _Loss(
            name=described(evaluation, cause.conditions),
            selection=cause.selection,
            rows=cause.rows,
            cost=cause.cost,
            typical=cause.typical,
            comparable=cause.comparable,
            sentence=_sentence(focus, cause),
            p=cause.p,
        )
        for cause in diagnosis.causes
    )
    return [*faults, *causes]


def _drawn_losses(focus: Focus[Evaluation]) -> list[_Loss]:
    """A few stray outputs would only clutter the chart. The table still has them."""
    return [
        loss
        for loss in _losses(focus)
        if loss.p is not None or not is_negligible(loss.cost, focus.measure)
    ]


def _sentence(focus: Focus[Evaluation], cause: Cause) -> str:
    by_row, measure = focus.row_measure(focus.system), focus.measure
    name = capitalised(described(focus.evaluation, cause.conditions))
    here, elsewhere = (figure(value, by_row.digits) for value in cause.by_row)
    return (
        f"{name}: {by_row.title} is {here} on "
        f"these {len(cause.rows):,}, against {elsewhere} on comparable ones ({p_value(cause.p)}). "
        f"That costs {with_unit(cause.cost, measure.digits, measure.title)}."
    )


def records(focus: Focus[Evaluation]) -> Record:
    """The causes and the output checks, as the JSON has them."""
    diagnosis, ids = _diagnosis(focus), focus.evaluation.ids

    def of_cause(cause: Cause) -> Record:
        return {
            "slice": selection_text(cause.selection),
            "examples": len(cause.rows),
            "value": cause.value,
            "cost": cause.cost,
            "p": cause.p,
            "sentence": _sentence(focus, cause),
            "typical": [ids[row] for row in cause.typical],
        }

    def of_fault(fault: Fault) -> Record:
        flagged = [ids[row] for row in fault.rows]
        return {"code": fault.code, "examples": len(flagged), "ids": flagged, "cost": fault.cost}

    return {
        "causes": list(map(of_cause, diagnosis.causes)),
        "checks": list(map(of_fault, diagnosis.faults)),
        "not_searched": unsearched_columns(focus.evaluation),
    }


def table(focus: Focus[Evaluation]) -> pd.DataFrame:
    def record(loss: _Loss) -> Record:
        return {
            "kind": "check" if loss.p is None else "cause",
            "name": loss.name,
            "slice": selection_text(loss.selection),
            "examples": len(loss.rows),
            "value": focus.measure.take(loss.rows).value(),
            "comparable": loss.comparable,
            "cost": loss.cost,
            "p": loss.p,
        }

    figures = dict.fromkeys(["value", "comparable", "cost", "p"], float)
    return pd.DataFrame(map(record, _losses(focus)), columns=_COLUMNS).astype(figures)


def _answer(focus: Focus[Evaluation], losses: Sequence[_Loss]) -> str:
    name, measure = focus.system.name, focus.measure
    rows = focus.evaluation.scored_rows(focus.metric, focus.system)
    if (score := measure.take(rows).value()) is None:
        return f"{measure.title} is undefined: {measure.display.reason}."
    scores = f"{name} scores {with_unit(score, measure.digits, measure.title)}"
    if (faults := _diagnosis(focus).faults) and sum(len(each.rows) for each in faults) == len(rows):
        commonest = max(faults, key=lambda fault: len(fault.rows))
        return (
            f"{scores}. A check flags every output, and {len(commonest.rows):,} of {len(rows):,} "
            f"{CHECKS[commonest.code].predicate}."
        )
    costly = sorted((loss for loss in losses if loss.cost > 0), key=lambda loss: -loss.cost)
    if not costly and len(rows) < 2 * MIN_ROWS:
        return f"{scores} on {counted(len(rows), focus.evaluation.unit)}: too few to find a cause."
    if not costly:
        units = counted(len(rows), focus.evaluation.unit)
        return f"{scores} on {units}, and no slice is weaker than chance explains."
    worst = [
        f"{figure(loss.cost, measure.digits)} on {loss.name}"
        for loss in costly[:_NAMED_IN_THE_ANSWER]
    ]
    return f"{scores}. It loses {joined(worst)}."


def typical_first(typical: Sequence[Ints], then: Floats) -> RowOrder:
    """The typical rows in their order, and after them the others by rising key."""
    ranks = np.empty(len(then))
    ranks[np.argsort(then, kind="stable")] = np.arange(len(then))
    first = list(dict.fromkeys(int(row) for rows in typical for row in rows))
    ranks[first] = np.arange(-len(first), 0)
    return RowOrder("typical first", ranks)


def _chart_section(focus: Focus[Evaluation]) -> Section:
    losses, measure, system = _drawn_losses(focus), focus.measure, focus.system
    title = f"Diagnosis of {system.name}"
    section = Section(
        title=title, answer=_answer(focus, losses), note=_left_out(focus), table=table(focus)
    )
    if (score := measure.take(focus.rows).value()) is None:
        return section
    if not losses:
        return _without_causes(focus, section)
    shade = colour(focus.shade(system))
    steps = [
        WaterfallRow(
            f"{loss.name} · {len(loss.rows):,}",
            measure.sign * loss.cost,
            GREY if loss.p is None else shade,
            is_hatched=loss.p is None,
            tooltip=loss.sentence,
        )
        for loss in losses
    ]
    start = WaterfallRow(system.name, score, shade)
    end = WaterfallRow("with these mended", score + sum(step.points for step in steps))
    by_cost = sorted(losses, key=lambda loss: -loss.cost)
    return replace(
        section,
        note=f"{_note(focus)} {section.note}".strip(),
        chart=partial(waterfall, start, steps, end, measure.title, measure.digits),
        links=[
            ViewLink((wrong(system.name),)),
            *(ViewLink(loss.selection) for loss in losses),
            ViewLink(()),
        ],
        order=typical_first([loss.typical for loss in by_cost], focus.row_merits(system)),
    )


def _note(focus: Focus[Evaluation]) -> str:
    diagnosis, units = _diagnosis(focus), plural(focus.evaluation.unit)
    note = f"A cost is the gain if those {units} did as well as comparable ones; costs add up."
    if not diagnosis.causes:
        return f"{note} Apart from them, no slice is weaker than chance explains."
    return f"{note} Each cause is weak beyond chance, given the others."


def _left_out(focus: Focus[Evaluation]) -> str:
    if not (names := unsearched_columns(focus.evaluation)):
        return ""
    return (
        f"Not searched, since they look like outputs or scores: {listed(map(quoted, names))}. "
        "To search one, rename it or its values."
    )


def _without_causes(focus: Focus[Evaluation], section: Section) -> Section:
    """A page still has a chart to explore, which claims nothing."""
    if (feature := _diagnosis(focus).weakest_feature) is None:
        return replace(section, note=f"{_NOTHING_TO_SEARCH} {section.note}".strip())
    nearest = slices.by_feature(focus, feature)
    caption = f"{focus.measure.title} by {feature}, which has the weakest slice. It may be chance."
    return replace(section, caption=caption, chart=nearest.chart, links=nearest.links)


def _typical_section(focus: Focus[Evaluation]) -> list[Section]:
    if not (losses := _drawn_losses(focus)):
        return []
    rows = np.concatenate([loss.typical for loss in losses])
    examples = brief_examples(focus, [focus.system]).iloc[rows].map(_shortened)
    names = [loss.name for loss in losses for _ in loss.typical]
    examples.insert(0, "typical of", names, allow_duplicates=True)
    title = f"Typical examples for {focus.system.name}"
    return [Section(title=title, table=examples)]


def _shortened(cell: object) -> object:
    return shortened(cell, _LONGEST_TEXT) if isinstance(cell, str) else cell


DIAGNOSIS: Tab[Focus[Evaluation]] = Tab(
    name="diagnosis",
    title="Diagnosis",
    short_title="Causes",
    sections=lambda focus: [_chart_section(focus)],
    in_full=for_each_system(lambda focus: [_chart_section(focus), *_typical_section(focus)]),
    leads=True,
)
