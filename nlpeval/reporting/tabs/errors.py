"""The Errors tab: a waterfall from a system's score to a perfect one, by type of error."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.breakdown import ErrorCost, break_down, gap_by_error
from nlpeval.analysis.focus import Focus
from nlpeval.core.errors import ErrorGroup, ErrorType
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import Measure
from nlpeval.core.score import Record
from nlpeval.reporting.charts.style import BLUE, GREY, ORANGE
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.error_details import hotspot_sections
from nlpeval.reporting.headline import headline
from nlpeval.reporting.sections import RowOrder, Section, Tab, for_each_system
from nlpeval.reporting.tabs import slices
from nlpeval.reporting.tabs.diagnosis import examples_section, starting_with, waterfall_links
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import (
    capitalised,
    figure,
    format_interval,
    listed,
    plural,
    quoted,
    with_unit,
)

# Each group's colour, and its entry in a chart's key.
_STYLES = {
    ErrorGroup.OUTPUT: (GREY, "no usable output"),
    ErrorGroup.FORM: (ORANGE, "form: a person might accept it"),
    ErrorGroup.CONTENT: (BLUE, "content"),
}
_EXAMPLES = 5
_NO_REPAIRS = "The cost of each type of error cannot be computed for this metric"
_COLUMNS = ["kind", "group", "examples", "cost", "low", "high"]
_NOTABLE_SHARE = 0.05  # The answer names no type with less of the lost points.


def in_chart_order(costs: Sequence[ErrorCost]) -> list[ErrorCost]:
    """Sort types of error by their group, and then with the largest first."""
    return sorted(costs, key=lambda each: (list(_STYLES).index(each.error.group), -abs(each.cost)))


def of_form(costs: Sequence[ErrorCost]) -> list[ErrorCost]:
    """Return the errors of form: those that the metric penalises but a person might accept."""
    return [each for each in costs if each.error.group is ErrorGroup.FORM]


def error_step(cost: ErrorCost, measure: Measure, count: str) -> WaterfallRow:
    """Return a type of error as a step of a waterfall, labelled with `count`."""
    error, (shade, key) = cost.error, _STYLES[cost.error.group]
    low, high = cost.low, cost.high
    if measure.sign < 0 and low is not None and high is not None:
        low, high = -high, -low
    return WaterfallRow(
        f"{error.name} · {count}",
        measure.sign * cost.cost,
        shade,
        is_hatched=error.group is ErrorGroup.OUTPUT,
        tooltip=error.description,
        aside=format_interval(low, high, measure.digits),
        key=key,
    )


def _costs(focus: Focus[Evaluation]) -> list[ErrorCost]:
    return in_chart_order(break_down(focus.evaluation, focus.system, focus.metric, focus.seed))


def _record(error: ErrorType, examples: int, *figures: float | None) -> Record:
    return dict(zip(_COLUMNS, (error.name, str(error.group), examples, *figures), strict=True))


def _own_records(focus: Focus[Evaluation]) -> dict[ErrorType, Record]:
    return {
        each.error: _record(each.error, len(each.rows), none_if_nan(each.cost), each.low, each.high)
        for each in _costs(focus)
    }


def records(focus: Focus[Evaluation]) -> list[Record]:
    """Return a record for each type of error that the selected system makes.

    Unless the system is the baseline, each record has `gap`: that type's part of the difference
    between the two systems' scores.
    """
    found = _own_records(focus)
    if focus.system is focus.baseline:
        return list(found.values())
    gaps = gap_by_error(focus.evaluation, focus.baseline, focus.system, focus.metric, focus.seed)
    points = {each.error: none_if_nan(focus.measure.sign * each.cost) for each in gaps}
    found |= {error: _record(error, 0, 0.0, None, None) for error in points if error not in found}
    return [record | {"gap": points.get(error, 0.0)} for error, record in found.items()]


def table(rows: Sequence[Record]) -> pd.DataFrame:
    """Return records of error types as a table, which has its columns even if it is empty."""
    frame = pd.DataFrame(rows, columns=None if rows else _COLUMNS)
    return frame.astype(dict.fromkeys(["cost", "low", "high"], float))


def explaining(costs: Sequence[ErrorCost]) -> list[ErrorCost]:
    """Return the types of error, costliest first, without the catch-all for unclassified errors."""
    return sorted((each for each in costs if not each.error.is_residual), key=lambda c: -c.cost)


def _answer(focus: Focus[Evaluation], scores: str, costs: Sequence[ErrorCost]) -> str:
    """Name the costliest errors, and say how much is lost on errors that a person might accept."""
    digits, named = focus.measure.digits, explaining(costs)
    lost, form, typed = (sum(each.cost for each in some) for some in (costs, of_form(costs), named))
    if form > lost / 2:
        largest = of_form(named)[0].error.name
        return (
            f"{scores}, but {figure(form, digits)} of its {figure(lost, digits)} lost points are "
            f"errors of form, which a person might accept: mainly {quoted(largest)}."
        )
    top = [each for each in named[:2] if each.cost >= _NOTABLE_SHARE * typed] or named[:1]
    losses = listed(f"{quoted(each.error.name)} ({figure(each.cost, digits)})" for each in top)
    answer = f"{scores}. It loses the most points on {losses}."
    if lost - typed > top[0].cost:
        rest = figure(lost - typed, digits)
        answer = (
            f"{scores}. It loses {rest} points on errors that fit no common type. Of the other "
            f"errors, it loses the most on {losses}."
        )
    accepted = f" Errors of form, which a person might accept, cost {figure(form, digits)} points."
    return answer + accepted if form > 0 else answer


def clearest_first(focus: Focus[Evaluation], costs: Sequence[ErrorCost]) -> RowOrder:
    """Return an order of the examples that starts with one example of each type of error.

    Examples with fewer types of error come earlier, because they show each error more clearly.
    """
    evaluation = focus.evaluation
    types = np.bincount(np.concatenate([each.rows for each in costs]), minlength=len(evaluation))
    lengths = evaluation.cache.get("lengths", lambda: np.array(list(map(len, evaluation.inputs))))
    order = np.lexsort((abs(lengths - np.median(lengths)), types, types == 0))
    ranks, by_cost = np.argsort(order), sorted(costs, key=lambda each: -abs(each.cost))
    first = (each.rows[ranks[each.rows].argmin()] for each in by_cost if len(each.rows))
    return starting_with(first, order, "clearest first")


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    evaluation, system, measure = focus.evaluation, focus.system, focus.measure
    title, costs = f"Errors of {system.name}", _costs(focus)
    if (score := measure.take(focus.rows).value()) is None:
        answer = f"{measure.title} is undefined: {measure.display.reason}."
        return [Section(title=title, answer=answer)]
    scores = f"{system.name} scores {with_unit(score, measure.digits, measure.title)}"
    if not costs and evaluation.repairs(system, focus.metric):
        return [Section(title=title, answer=f"{scores}. No errors were found in its outputs.")]
    if not explaining(costs):
        reason = "The errors fit none of the known error types" if costs else _NO_REPAIRS
        answer = f"{headline(focus)} {reason}, so the score on each slice is shown instead."
        return [replace(slices.chosen_slices(focus)[0], title=title, answer=answer)]
    steps = [error_step(each, measure, f"{len(each.rows):,}") for each in costs]
    end = WaterfallRow("perfect score", score + sum(step.points for step in steps))
    conditions = (evaluation.having_error(each.error.name, system, focus.metric) for each in costs)
    costliest = explaining(costs)[0].error
    section = Section(
        title=title,
        answer=_answer(focus, scores, costs),
        note=(
            f"{quoted(capitalised(costliest.name))}: {costliest.description} Each type of error is "
            f"shown with the number of {plural(evaluation.unit)} that have it, and the points "
            "gained by fixing it (with a 95% confidence interval)."
        ),
        table=table(list(_own_records(focus).values())),
        chart=partial(
            waterfall, WaterfallRow(system.name, score), steps, end, measure.title, measure.digits
        ),
        links=waterfall_links(system, ((condition,) for condition in conditions)),
        order=clearest_first(focus, costs),
    )
    return [section]


def _printed_sections(focus: Focus[Evaluation]) -> list[Section]:
    """Return the Errors tab's sections for the terminal or a report, one for each system.

    If the user has selected a type of error, further sections show the slices where it is common
    and some examples of it.
    """
    sections = [*for_each_system(_sections)(focus), *hotspot_sections(focus)]
    if (selected := focus.selected_error()) and len(focus.rows):
        costs = break_down(focus.evaluation, selected.system, selected.metric, focus.seed)
        rows = focus.rows[np.argsort(clearest_first(focus, costs).keys[focus.rows])][:_EXAMPLES]
        sections.append(examples_section(focus, selected.system, {selected.error.name: rows}))
    return sections


ERRORS: Tab[Focus[Evaluation]] = Tab(
    name="errors",
    title="Errors",
    short_title="Error types",
    sections=_sections,
    in_full=_printed_sections,
    leads=True,
)
