"""The Gap tab: a waterfall from the baseline's score to another system's, by type of error."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.breakdown import ErrorCost, gap_by_error, rows_with
from nlpeval.analysis.focus import Focus
from nlpeval.checks.outputs.style import output_differences
from nlpeval.core.evaluation import Evaluation
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.headline import comparison
from nlpeval.reporting.sections import Section, Tab, for_each_system
from nlpeval.reporting.tabs.diagnosis import waterfall_links
from nlpeval.reporting.tabs.errors import (
    ERRORS,
    clearest_first,
    error_step,
    explaining,
    in_chart_order,
    of_form,
)
from nlpeval.reporting.tabs.gap_parts import gap_by_slice
from nlpeval.utils.wording import figure, make_unique, plural, quoted, with_unit

_ROUNDING = 1e-9
_NOTABLE_SHARE = 0.25  # The answer names no type with less than this share of the largest part.


def _gaps(focus: Focus[Evaluation]) -> list[ErrorCost]:
    gaps = gap_by_error(focus.evaluation, focus.baseline, focus.rival, focus.metric, focus.seed)
    is_defined = np.isfinite([each.cost for each in gaps]).all()
    return in_chart_order(gaps) if is_defined and explaining(gaps) else []


def explained_comparison(focus: Focus[Evaluation]) -> str:
    """Compare two systems in words, and name the types of error that most explain the gap.

    If most of the gap is from errors of form, which a person might accept, the text starts with
    that fact. The gap then says more about the metric than about the systems.
    """
    gaps, scored = _gaps(focus), comparison(focus, focus.rival.name)
    lead, form = (sum(each.cost for each in some) for some in (gaps, of_form(gaps)))
    if abs(lead) < _ROUNDING or not focus.method.is_tested:
        return scored
    sign, measure = np.sign(lead), focus.measure
    behind, ahead = focus.pair if lead > 0 else focus.pair[::-1]
    by_part = explaining(gaps) if lead > 0 else explaining(gaps)[::-1]
    if form / lead <= 0.5:
        notable = _NOTABLE_SHARE * max(abs(each.cost) for each in gaps)
        losses = (
            f"{system.name} loses {figure(abs(gap.cost), measure.digits)} more points on "
            + quoted(gap.error.name)
            for system, gap, way in ((behind, by_part[0], sign), (ahead, by_part[-1], -sign))
            if way * gap.cost > notable
        )
        return f"{scored} {', but '.join(losses)}." if sign * by_part[0].cost > notable else scored
    largest = of_form(by_part)[0]
    rest = with_unit(abs(lead - form), measure.digits, measure.title)
    outcome = f"the gap is {rest}"
    if form / lead > 1 + _ROUNDING:
        outcome = f"the winner changes, and {behind.name} leads by {rest}"
    return (
        "Most of the gap comes from errors of form, which a person might accept, mainly "
        f"{quoted(largest.error.name)}: without these errors, {outcome}. As scored, {scored}"
    )


def _by_error(focus: Focus[Evaluation], gaps: Sequence[ErrorCost]) -> Section:
    evaluation, measure, (baseline, rival) = focus.evaluation, focus.measure, focus.pair
    scored = evaluation.scored_rows(focus.metric, baseline, rival)
    start, end = (
        WaterfallRow(each.name, each.measures[focus.metric].take(scored).value() or 0)
        for each in focus.pair
    )
    steps, links, rows = [], [], []
    for gap in gaps:
        masks = (rows_with(evaluation, each, focus.metric, gap.error) for each in focus.pair)
        before, after = (int(mask[scored].sum()) for mask in masks)
        steps.append(error_step(gap, measure, f"{before:,} → {after:,}"))
        worse = baseline if before > after else rival
        links.append((evaluation.having_error(gap.error.name, worse, focus.metric),))
        rows.append((gap.error.name, gap.error.group, before, after, gap.cost, gap.low, gap.high))
    columns = make_unique(["kind", "group", baseline.name, rival.name, "gain", "low", "high"])
    return Section(
        title=f"From {baseline.name} to {rival.name}, by type of error",
        answer=explained_comparison(focus),
        note=(
            f"Each type of error is shown with the number of {plural(evaluation.unit)} that have "
            f"it, first for {baseline.name} and then for {rival.name}, and with its part of the "
            "gap (with a 95% confidence interval)."
        ),
        table=pd.DataFrame(rows, columns=columns),
        chart=partial(waterfall, start, steps, end, measure.title, measure.digits),
        links=waterfall_links(baseline, links, rival),
        order=clearest_first(focus, gaps),
    )


def differences(focus: Focus[Evaluation]) -> list[str]:
    """Describe any large differences between the outputs of the two systems being compared."""
    rows, texts = focus.evaluation.scored_rows(focus.metric, *focus.pair).tolist(), {}
    for system in focus.pair:
        for cells in islice(system.outputs.values(), 1):
            texts[system.name] = [cell for row in rows if isinstance(cell := cells[row], str)]
    return output_differences(texts)


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    [section] = [_by_error(focus, gaps)] if (gaps := _gaps(focus)) else gap_by_slice(focus)
    reason = [] if gaps else ["No type of error explains the gap, so it is split by slice."]
    return [replace(section, caption=" ".join([*reason, *differences(focus)]))]


def _printed_sections(focus: Focus[Evaluation]) -> list[Section]:
    """Return the section with its caption in its note, because a terminal shows no captions."""
    [section] = _sections(focus)
    return [replace(section, note=f"{section.caption} {section.note}".strip(), caption="")]


GAP: Tab[Focus[Evaluation]] = Tab(
    name="gap",
    title="The gap to the baseline",
    short_title="The gap",
    part_of=ERRORS.name,
    sections=_sections,
    in_full=for_each_system(_printed_sections),
    applies=lambda focus: focus.has_several_systems,
    leads=True,
)
