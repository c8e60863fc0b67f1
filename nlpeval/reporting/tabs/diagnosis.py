"""The Where tab: the slices on which a system is weak, and what each of them costs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.diagnosis import Diagnosis, diagnose
from nlpeval.analysis.errors.parts import Part, is_negligible
from nlpeval.analysis.focus import Focus, wrong
from nlpeval.analysis.slices.other_systems import unsearched_columns
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.core.score import Record
from nlpeval.core.view import Selection, selection_text
from nlpeval.reporting.charts.style import GREY, colour
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.examples import brief_examples
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs import slices
from nlpeval.utils.arrays import Floats, Ints, none_if_nan
from nlpeval.utils.wording import (
    counted,
    figure,
    format_interval,
    joined,
    listed,
    plural,
    quoted,
    shortened,
    with_unit,
)

NOTHING_TO_SEARCH = "No feature or word defines a slice of ten or more examples to test."
_NO_WEAK_SLICE = "no slice is significantly worse than the rest"
_NO_SLICE = "there is no slice (subset) of them that can be tested for a lower score"
_BARS = "Each bar is the gain if its {} scored as well as comparable ones. The gains add up."
_CAUSES = (
    "Each slice scores significantly worse than comparable examples. Its 95% confidence interval "
    "is corrected for the number of slices tested."
)
_NAMED_IN_THE_ANSWER = 2
_LONGEST = 110  # Characters of a typical example in a table.
_COLUMNS = ["kind", "name", "slice", "examples", "value", "comparable", "cost", "p", "low", "high"]
_CAUSE_KEYS = ["slice", "examples", "value", "cost", "low", "high", "p", "sentence", "typical"]
_CHECK_KEYS = ["code", "examples", "ids", "cost"]


def _part_record(focus: Focus[Evaluation], part: Part) -> Record:
    """Return the fields that tables and the JSON show for a slice or a group of faulty outputs."""
    ids, measure = focus.evaluation.ids, focus.measure
    return {
        "kind": "check" if part.check else "cause",
        "code": part.check,
        "name": part.name,
        "slice": selection_text(part.selection) or None,
        "examples": len(part.rows),
        "value": measure.take(part.rows).value(),
        "comparable": part.comparable,
        "cost": none_if_nan(part.gain),
        "low": part.interval[0],
        "high": part.interval[1],
        "points": measure.sign * part.gain,
        "p": part.p,
        "sentence": part.sentence,
        "typical": [ids[row] for row in part.typical],
        "ids": [ids[row] for row in part.rows] if part.check else None,
    }


def part_records(
    focus: Focus[Evaluation], parts: Sequence[Part], keys: Sequence[str]
) -> list[Record]:
    """Return a dict for each slice or group of faulty outputs, with the fields in `keys`."""
    full = (_part_record(focus, part) for part in parts)
    return [{key: record[key] for key in keys} for record in full]


def part_row(part: Part, measure: Measure, shade: str) -> WaterfallRow:
    """Return a slice, or a group of faulty outputs (drawn hatched), as a waterfall chart's bar."""
    label, sign, digits = f"{part.name} · {len(part.rows):,}", measure.sign, measure.digits
    aside = format_interval(*part.interval, digits)
    return WaterfallRow(label, sign * part.gain, shade, bool(part.check), part.sentence, aside)


def waterfall_links(
    start: System, steps: Iterable[Selection], end: System | None = None
) -> list[ViewLink]:
    """Return what a click selects for each row of a waterfall chart.

    A click on a step selects its examples, and a click on a system's score selects its errors.
    """
    return list(map(ViewLink, [(wrong(start.name),), *steps, (wrong(end.name),) if end else ()]))


def starting_with(first: Iterable[int], order: Ints, title: str) -> RowOrder:
    """Return an order of all rows, with some of them moved to the front."""
    return RowOrder(title, np.argsort(pd.unique(np.array([*first, *order]))).astype(float))


def typical_first(parts: Sequence[Part], then: Floats) -> RowOrder:
    """Return an order with each slice's typical examples first, and the rest sorted by `then`."""
    first = (row for part in parts for row in part.typical)
    return starting_with(first, np.argsort(then, kind="stable"), "typical first")


def fault_count(fault: Part, whose: str) -> str:
    """Name a fault and say how many outputs have it."""
    return f"{quoted(CHECKS[fault.check].title)}, in {len(fault.rows):,} of {whose}'s outputs"


def _diagnosis(focus: Focus[Evaluation]) -> Diagnosis:
    return diagnose(focus.evaluation, focus.system, focus.metric)


def records(focus: Focus[Evaluation]) -> Record:
    """Return the low-scoring slices (`causes`) and faulty outputs (`checks`) for the JSON."""
    return {
        "causes": part_records(focus, _diagnosis(focus).causes, _CAUSE_KEYS),
        "checks": part_records(focus, _diagnosis(focus).faults, _CHECK_KEYS),
        "not_searched": unsearched_columns(focus.evaluation),
    }


def table(focus: Focus[Evaluation]) -> pd.DataFrame:
    """Return a table with a row for each kind of faulty output and each low-scoring slice."""
    rows = part_records(focus, [*_diagnosis(focus).faults, *_diagnosis(focus).causes], _COLUMNS)
    figures = dict.fromkeys(["value", "comparable", "cost", "p", "low", "high"], float)
    return pd.DataFrame(rows, columns=_COLUMNS).astype(figures)


def _drawn_parts(focus: Focus[Evaluation]) -> list[Part]:
    """Return the faulty outputs and slices to draw, without faults that cost almost nothing."""
    diagnosis = _diagnosis(focus)
    faults = [fault for fault in diagnosis.faults if not is_negligible(fault.gain, focus.measure)]
    return [*faults, *diagnosis.causes]


def _answer(focus: Focus[Evaluation], score: float, by_cost: Sequence[Part]) -> str:
    measure, faults = focus.measure, _diagnosis(focus).faults
    size = len(focus.evaluation.scored_rows(focus.metric, focus.system))
    scores = f"{focus.system.name} scores {with_unit(score, measure.digits, measure.title)}"
    if faults and sum(len(fault.rows) for fault in faults) == size:
        commonest = fault_count(max(faults, key=lambda fault: len(fault.rows)), focus.system.name)
        return f"{scores}. Every output is faulty. The commonest fault is {commonest}."
    costly = [part for part in by_cost if part.gain > 0][:_NAMED_IN_THE_ANSWER]
    if losses := [f"{figure(part.gain, measure.digits)} points on {part.name}" for part in costly]:
        return f"{scores}. It loses {joined(losses)}."
    verdict = _NO_WEAK_SLICE if _diagnosis(focus).weakest_feature else _NO_SLICE
    return f"{scores} on {counted(size, focus.evaluation.unit)}, and {verdict}."


def _chart_section(focus: Focus[Evaluation]) -> Section:
    parts, measure, system = _drawn_parts(focus), focus.measure, focus.system
    section = Section(
        title=f"Where {system.name} loses points", note=_left_out(focus), table=table(focus)
    )
    if (score := measure.take(focus.rows).value()) is None:
        return replace(section, answer=f"{measure.title} is undefined: {measure.display.reason}.")
    by_cost = sorted(parts, key=lambda part: -part.gain)
    section = replace(section, answer=_answer(focus, score, by_cost))
    if not parts:
        return _without_causes(focus, section)
    shade = colour(focus.shade(system))
    verdict = _CAUSES if _diagnosis(focus).causes else f"Faulty outputs aside, {_NO_WEAK_SLICE}."
    start = WaterfallRow(system.name, score, shade)
    steps = [part_row(part, measure, GREY if part.check else shade) for part in parts]
    end = WaterfallRow("if these were fixed", score + sum(step.points for step in steps))
    return replace(
        section,
        note=f"{_BARS.format(plural(focus.evaluation.unit))} {verdict} {section.note}".strip(),
        chart=partial(waterfall, start, steps, end, measure.title, measure.digits),
        links=waterfall_links(system, (part.selection for part in parts)),
        order=typical_first(by_cost, focus.row_merits(system)),
    )


def _left_out(focus: Focus[Evaluation]) -> str:
    if not (names := unsearched_columns(focus.evaluation)):
        return ""
    return (
        "These columns were not searched, because they look like outputs or scores: "
        f"{listed(map(quoted, names))}. To search one, rename it or its values."
    )


def _without_causes(focus: Focus[Evaluation], section: Section) -> Section:
    """Add a chart of the feature with the worst slice, for use when no slice is significant."""
    if (feature := _diagnosis(focus).weakest_feature) is None:
        return replace(section, note=f"{NOTHING_TO_SEARCH} {section.note}".strip())
    nearest = slices.by_feature(focus, feature)
    caption = f"{nearest.title}. This feature has the weakest slice, which is not significant."
    return replace(section, caption=caption, chart=nearest.chart, links=nearest.links)


def examples_section(
    focus: Focus[Evaluation], system: System, rows_of: Mapping[str, Sequence[int] | Ints]
) -> Section:
    """Return a table of typical examples, each labelled with the slice or error it illustrates."""
    table = brief_examples(focus, [system]).iloc[np.concatenate(list(rows_of.values()))]
    table = table.map(lambda cell: shortened(cell, _LONGEST) if isinstance(cell, str) else cell)
    names = [name for name, rows in rows_of.items() for _ in rows]
    table.insert(0, "typical of", names, allow_duplicates=True)
    return Section(title=f"Typical examples for {system.name}", table=table)


def _printed_sections(focus: Focus[Evaluation]) -> list[Section]:
    chart, typical = _chart_section(focus), {p.name: p.typical for p in _drawn_parts(focus)}
    return [chart, examples_section(focus, focus.system, typical)] if typical else [chart]


DIAGNOSIS: Tab[Focus[Evaluation]] = Tab(
    name="diagnosis",
    title="Where",
    short_title="Causes",
    sections=lambda focus: [_chart_section(focus)],
    in_full=for_each_system(_printed_sections),
    leads=True,
)
