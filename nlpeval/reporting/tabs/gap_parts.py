"""The gap by slice: a waterfall from the baseline's score to another system's."""

from dataclasses import replace
from functools import partial

import pandas as pd

from nlpeval.analysis.errors.gap_parts import GapSplit, split_gap
from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.reporting.charts.style import BLUE, RED, colour
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.headline import comparison
from nlpeval.reporting.sections import Section, Tab, for_each_system
from nlpeval.reporting.tabs.diagnosis import (
    DIAGNOSIS,
    part_records,
    part_row,
    typical_first,
    waterfall_links,
)
from nlpeval.utils.wording import figure, plural

_WORTH_A_MENTION = 0.25  # The headline names a part that is at least this large next to the rest.
_KEYS = ["name", "slice", "examples", "points", "p"]


def _split(focus: Focus[Evaluation]) -> GapSplit | None:
    return split_gap(focus.evaluation, focus.baseline, focus.rival, focus.metric)


def records(focus: Focus[Evaluation]) -> list[Record]:
    """Return the parts of the gap between two systems, for the JSON output.

    The last part covers all remaining examples, so the parts add up to the whole gap.
    """
    split = _split(focus)
    if split is None:
        return []
    return part_records(focus, [*split.parts, replace(split.rest, selection=())], _KEYS)


def _largest_part(focus: Focus[Evaluation], split: GapSplit) -> str:
    if not split.parts:
        return "The gap is not concentrated in any slice of the examples."
    largest, rival = split.parts[0], focus.rival.name
    if abs(largest.gain) < _WORTH_A_MENTION * abs(split.rest.gain):
        return f"No single slice of the {plural(focus.evaluation.unit)} explains much of the gap."
    verb = "gains" if largest.gain > 0 else "loses"
    name = "its faulty outputs" if largest.selection[0].system == rival else largest.name
    return f"{rival} {verb} {figure(abs(largest.gain), focus.measure.digits)} points on {name}."


def gap_by_slice(focus: Focus[Evaluation]) -> list[Section]:
    """Return a section that splits the gap between two systems by faulty outputs and slices."""
    baseline, rival, measure = focus.baseline, focus.rival, focus.measure
    title = f"From {baseline.name} to {rival.name}, by slice"
    if (split := _split(focus)) is None:
        answer = f"{measure.title} is undefined: {measure.display.reason}."
        return [Section(title=title, answer=answer)]
    parts = [*split.parts, split.rest]
    start = WaterfallRow(baseline.name, split.start, colour(focus.shade(baseline)))
    steps = [part_row(part, measure, BLUE if part.gain > 0 else RED) for part in parts]
    end = WaterfallRow(rival.name, split.end, colour(focus.shade(rival)))
    section = Section(
        title=title,
        answer=f"{comparison(focus, rival.name)} {_largest_part(focus, split)}",
        note=(
            f"Each bar is the change in the score when its {plural(focus.evaluation.unit)} get "
            f"{rival.name}'s outputs. A slice is named if its gap differs significantly from that "
            "of the rest."
        ),
        table=pd.DataFrame(records(focus)).astype({"p": float}),
        chart=partial(waterfall, start, steps, end, measure.title, measure.digits),
        links=waterfall_links(baseline, (part.selection for part in parts), rival),
        order=typical_first(split.parts, -abs(focus.gains(rival))),
    )
    return [section]


GAP_BY_SLICE = Tab(
    name="gap-by-slice",
    title="The gap by slice",
    part_of=DIAGNOSIS.name,
    sections=gap_by_slice,
    in_full=for_each_system(gap_by_slice),
    applies=lambda focus: focus.has_several_systems,
    leads=True,
)
