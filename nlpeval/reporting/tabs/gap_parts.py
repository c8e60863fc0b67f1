"""Where the gap between two systems arises: the diagnosis' chart, from one score to the other."""

from functools import partial

import pandas as pd

from nlpeval.analysis.errors.gap_parts import GapPart, GapSplit, split_gap
from nlpeval.analysis.focus import BETTER, WORSE, Focus, changed, wrong
from nlpeval.analysis.slices.phrasing import described
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.core.view import selection_text
from nlpeval.reporting.charts.style import BLUE, RED, colour
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.headline import comparison
from nlpeval.reporting.sections import Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs.diagnosis import DIAGNOSIS, typical_first
from nlpeval.utils.wording import figure, plural, without_middle

_WORTH_A_MENTION = 0.25  # The largest part's size, against that of the rest.


def _split(focus: Focus[Evaluation]) -> GapSplit | None:
    return split_gap(focus.evaluation, focus.baseline, focus.rival, focus.metric)


def _name(focus: Focus[Evaluation], part: GapPart) -> str:
    if not part.checks:
        return described(focus.evaluation, part.conditions)
    commonest, *others = (CHECKS[code].title for code in part.checks)
    whose = without_middle(part.conditions[0].system or "", 20)
    return f"faulty outputs of {whose} ({commonest}{', and more' if others else ''})"


def records(focus: Focus[Evaluation]) -> list[Record]:
    """The parts as the JSON has them. The last is the rest, so they add up to the gap."""
    if (split := _split(focus)) is None:
        return []
    parts = [
        {
            "name": _name(focus, part),
            "slice": selection_text(part.conditions),
            "examples": len(part.rows),
            "points": part.points,
            "p": part.p,
        }
        for part in split.parts
    ]
    name = f"all {'other ' if parts else ''}{plural(focus.evaluation.unit)}"
    rest = {"name": name, "slice": None, "examples": split.other_rows, "points": split.rest}
    return [*parts, rest | {"p": None}]


def _where(focus: Focus[Evaluation], split: GapSplit) -> str:
    if not split.parts:
        return "No slice stands out."
    largest, measure = split.parts[0], focus.measure
    if abs(largest.points) < _WORTH_A_MENTION * abs(split.rest):
        return f"Most of the gap is spread over all {plural(focus.evaluation.unit)}."
    verb = "gains" if measure.sign * largest.points > 0 else "loses"
    name = _name(focus, largest)
    if largest.checks and largest.conditions[0].system == focus.rival.name:
        name = "its faulty outputs"
    return f"{focus.rival.name} {verb} {figure(abs(largest.points), measure.digits)} on {name}."


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    baseline, rival, measure = focus.baseline, focus.rival, focus.measure
    title = f"From {baseline.name} to {rival.name}"
    if (split := _split(focus)) is None:
        return [
            Section(title=title, answer=f"{measure.title} is undefined: {measure.display.reason}.")
        ]
    parts = records(focus)
    are_checks = [*(bool(part.checks) for part in split.parts), False]
    steps = [
        WaterfallRow(
            f"{part['name']} · {part['examples']:,}",
            part["points"],
            BLUE if measure.sign * part["points"] > 0 else RED,
            is_hatched=is_check,
        )
        for part, is_check in zip(parts, are_checks, strict=True)
    ]
    start = WaterfallRow(baseline.name, split.start, colour(focus.shade(baseline)))
    end = WaterfallRow(rival.name, split.end, colour(focus.shade(rival)))
    typical = [part.typical for part in split.parts]
    section = Section(
        title=title,
        answer=f"{comparison(focus, rival.name)} {_where(focus, split)}",
        note=(
            f"Each step takes {rival.name}'s outputs for some {plural(focus.evaluation.unit)}. A "
            "slice is named if the gap there differs from the rest's beyond chance."
        ),
        table=pd.DataFrame(parts).astype({"p": float}),
        chart=partial(waterfall, start, steps, end, measure.title, measure.digits),
        links=[
            ViewLink((wrong(baseline.name),)),
            *(ViewLink(part.conditions) for part in split.parts),
            ViewLink((changed(BETTER if measure.sign * split.rest > 0 else WORSE, rival.name),)),
            ViewLink((wrong(rival.name),)),
        ],
        order=typical_first(typical, -abs(focus.gains(rival))),
    )
    return [section]


GAP_PARTS = Tab(
    name="gap",
    title="The gap to the baseline",
    short_title="The gap",
    part_of=DIAGNOSIS.name,
    sections=_sections,
    in_full=for_each_system(_sections),
    applies=lambda focus: focus.has_several_systems,
    leads=True,
)
