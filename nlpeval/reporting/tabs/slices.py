"""The Slices tab: scores on the slices of one feature, or of two features crossed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import SliceScore, crossed, in_slice, score_slices, shares
from nlpeval.core.evaluation import Evaluation
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.sections import Choice, Section, Tab, ViewLink
from nlpeval.utils.wording import figure, plural

NO_FEATURES = "These examples have no feature to group them by. Add a column, such as a domain."
_NOTHING = "(nothing)"
_EMPTY = "None of the selected examples has this feature."
_MAX_BARS = 30  # With more, only the baseline and its rival are drawn.


def slices_chart(
    palette: Sequence[str], scores: Sequence[SliceScore], axis: str, digits: int
) -> go.Figure:
    """Draw a bar with its confidence interval for each score."""
    items = [Bar(each.condition.value, each.system, each.score, len(each.rows)) for each in scores]
    return bars(items, axis, palette, digits)


def slice_bars(
    focus: Focus[Evaluation], scores: Sequence[SliceScore], *, title: str, axis: str, digits: int
) -> Section:
    """Return a bar chart and a table of slices. A click on a bar selects its rows."""
    if not scores:
        return Section(title=title, note=_EMPTY)
    drawn, left_out = scores, ""
    pair = [system.name for system in focus.pair]
    if len(scores) > _MAX_BARS and len(pair) < len(focus.evaluation.systems):
        drawn = [scored for scored in scores if scored.system in pair]
        left_out = "The chart has room for only two systems. The table has all of them."
    unwanted = ["feature", "difference_low", "difference_high", "reason"]
    return Section(
        title=title,
        caption=left_out,
        note="Whiskers are 95% confidence intervals.",
        table=tables.slices_table(scores).drop(columns=unwanted, errors="ignore"),
        chart=partial(slices_chart, focus.palette, drawn, axis, digits),
        links=[ViewLink((scored.condition,)) for scored in drawn],
    )


def share_bars(focus: Focus[Evaluation], feature: str, *, title: str, without: str = "") -> Section:
    """Return a section with the share of the examples in each slice of an output feature."""
    scores = [
        each
        for each in shares(focus.evaluation, feature, focus.metric)
        if each.condition.value != without
    ]
    axis = f"share of the scored {plural(focus.evaluation.unit)} (%)"
    return slice_bars(focus, scores, title=title, axis=axis, digits=2)


def cell_links(
    focus: Focus[Evaluation], cells: Sequence[Cell], down: str, across: str
) -> list[ViewLink]:
    """Return a link for each cell of a heat map of two features, which selects the cell's rows."""
    condition = partial(in_slice, focus.evaluation, system=focus.system.name)
    return [ViewLink((condition(down, cell.row), condition(across, cell.column))) for cell in cells]


def default_feature(focus: Focus[Evaluation], names: Sequence[str]) -> str:
    """Return the first feature that is useful for slicing, to show by default.

    Features that describe a system's results are skipped. Under a metric such as MCC, so is the
    gold label, because rows that all have the same label have no useful score.
    """

    def is_informative(name: str) -> bool:
        feature = focus.evaluation.feature(name)
        return feature.searchable and (focus.measure.scores_rows or not feature.is_gold)

    return next(filter(is_informative, names), names[0])


def by_feature(focus: Focus[Evaluation], feature: str) -> Section:
    """Return a section with the systems' scores on each slice of a feature."""
    measure = focus.measure
    scores = score_slices(focus.evaluation, feature, focus.metric, focus.method)
    title = f"{measure.title} by {feature}"
    return slice_bars(focus, scores, title=title, axis=measure.title, digits=measure.digits)


def _by_two_features(focus: Focus[Evaluation], down: str, across: str) -> Section:
    measure, cells, records = focus.measure, [], []
    evaluation = focus.evaluation
    for (row, column), members in crossed(evaluation, down, across, focus.system.name).items():
        rows = members[evaluation.counted(focus.metric)[members]]
        value = measure.take(rows).value()
        text = f"{figure(value, measure.digits - 1)}\nn = {len(rows):,}" if len(rows) else ""
        cells.append(Cell(row, column, value, text))
        records.append((row, column, len(rows), value))
    title = f"{measure.title} of {focus.system.name} by {down} and {across}"
    if not cells:
        return Section(title=title, note=_EMPTY)
    reverse = not measure.higher_is_better
    return Section(
        title=title,
        note=f"Orange is worse than {focus.system.name}'s overall score, and blue is better.",
        table=pd.DataFrame(records, columns=["down", "across", "examples", "value"]),
        chart=partial(heat_map, cells, down, across, middle=measure.value(), reverse=reverse),
        links=cell_links(focus, cells, down, across),
    )


def chosen_slices(focus: Focus[Evaluation]) -> list[Section]:
    """Return the scores by the feature, or the two features, that the user has chosen."""
    if not (names := focus.evaluation.feature_names()):
        return [Section(title="Slices", note=NO_FEATURES)]
    names.append(focus.evaluation.error_feature(focus.metric))
    down = Choice.of(focus.view, "Slice by", names, default_feature(focus, names))
    others = [name for name in names if name != down.chosen]
    across = Choice.of(focus.view, "Cross with", [_NOTHING, *others])
    if across.chosen == _NOTHING:
        section = by_feature(focus, down.chosen)
    else:
        section = _by_two_features(focus, down.chosen, across.chosen)
    return [replace(section, choices=[down, across])]


def _all_slices(focus: Focus[Evaluation]) -> list[Section]:
    return [by_feature(focus, name) for name in focus.evaluation.feature_names()]


SLICES = Tab(
    name="slices",
    title="Slices",
    short_title="Scores",
    sections=chosen_slices,
    in_full=_all_slices,
)
