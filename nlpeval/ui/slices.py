"""Tabs about subsets of the examples: slices, findings, and gaps between groups."""

import streamlit as st

from nlpeval.analysis import slices as engine
from nlpeval.analysis.discovery import by_feature, discover
from nlpeval.analysis.gaps import gap_summary, group_gaps
from nlpeval.analysis.shares import shares
from nlpeval.analysis.slices import SliceScore
from nlpeval.core.arrays import Ints
from nlpeval.core.wording import figure, listed, plural
from nlpeval.reporting import tables
from nlpeval.reporting.plots import Bar, Cell, bars, heat_map
from nlpeval.ui import page
from nlpeval.ui.examples import View, examples

_OWN, _NOTHING = "(define your own)", "(nothing)"
_MAX_BARS = 30  # With more, only the baseline and the system in focus are drawn.
_PER_FEATURE = 2


def slices(view: View) -> None:
    names = engine.feature_names(view.evaluation)
    with (bar := page.toolbar()):
        feature = page.pick(
            "Slice by", [*names, _OWN], view.key("feature"), _telling(view, names), width=300
        )
    if feature == _OWN:
        return _own_slice(view)
    with bar:
        across = page.pick(
            "Cross with",
            [_NOTHING, *(n for n in names if n != feature)],
            view.key("across"),
            width=300,
        )
    if across != _NOTHING:
        return _crossed(view, feature, across)
    return slice_bars(
        view,
        engine.score_slices(view.evaluation, feature, view.metric, view.method),
        view.measure.title,
    )


def _telling(view: View, names: list[str]) -> str:
    """The first feature, passing over the gold label where a slice of one label has no score."""
    is_mean = view.measure.ceiling is not None
    return next((name for name in names if is_mean or name != "label"), names[0])


def slice_bars(
    view: View, scores: list[SliceScore], title: str, key: str = "slices", digits: int | None = None
) -> None:
    """Bars that open their examples, and the same figures as a table."""
    if not scores:
        return page.note("There is nothing to show here.")
    digits = digits or view.measure.digits
    pair = (view.baseline.name, view.evaluation.systems[view.rival].name)
    drawn = scores if len(scores) <= _MAX_BARS else [own for own in scores if own.system in pair]
    if len(drawn) < len(scores):
        page.note(f"Only {listed(pair)} are drawn; put another system in focus to see it.")
    drawing = tables.slices_chart(view.evaluation, drawn, title, digits)
    clicked = page.clickable(
        drawing, view.key(key, scores[0].feature, view.metric, len(drawn), pair), drawn
    )
    with st.expander(
        "The figures, with paired differences" if len(set(pair)) > 1 else "The figures",
        type="compact",
    ):
        page.table(
            tables.slices_table(scores).drop(columns="feature"), view.key(key, "table"), digits
        )
    if clicked is None:
        page.note("Whiskers are 95% intervals. Click a bar for its examples.")
        return examples(view, None, "All", key)
    return examples(view, clicked.rows, f"{clicked.feature}: {clicked.slice}", key, clicked.system)


def clickable_cells(
    view: View,
    rows: dict[tuple[str, str], Ints],
    cells: list[Cell],
    down: str,
    across: str,
    middle: float | None = None,
    reverse: bool = False,
) -> None:
    drawing = heat_map(cells, down, across, middle, reverse)
    clicked = page.clickable(drawing, view.key("cells", down, across, view.system.name), cells)
    if clicked is None:
        return page.note("Click a cell for its examples.")
    title = f"{down}: {clicked.row}; {across}: {clicked.column}"
    return examples(view, rows[clicked.row, clicked.column], title, "cells")


def _crossed(view: View, down: str, across: str) -> None:
    rows, measure = engine.crossed(view.evaluation, view.system, down, across), view.measure
    values = {cell: measure.take(own).value() for cell, own in rows.items()}
    cells = [
        Cell(
            *cell,
            values[cell],
            f"{figure(values[cell], measure.digits - 1)}\nn = {len(own):,}" if len(own) else "",
        )
        for cell, own in rows.items()
    ]
    page.note(
        f"{measure.title} of {view.system.name}. Orange is worse than its overall score, blue "
        "better."
    )
    clickable_cells(
        view,
        rows,
        cells,
        down,
        across,
        middle=measure.value(),
        reverse=not measure.higher_is_better,
    )


def _own_slice(view: View) -> None:
    evaluation = view.evaluation
    left, right = st.columns(2)
    text = left.text_input("The text has all of these words", key=view.key("words"), **page.KEPT)
    options = [
        (name, value)
        for name in engine.feature_names(evaluation)
        for value in engine.slice_rows(evaluation, view.system, name)
    ]
    chosen = right.multiselect(
        "Filters", options, format_func=": ".join, key=view.key("filters"), **page.KEPT
    )
    filters = {name: [value for other, value in chosen if other == name] for name, _ in chosen}
    rows = engine.select(evaluation, view.system, filters, text)
    if not len(rows):
        return page.note("No example fits. Drop a word or a filter.")
    found = zip(
        evaluation.systems,
        engine.score_rows(evaluation, rows, view.metric, view.method),
        strict=True,
    )
    scores = [
        SliceScore(system.name, "own", "your slice", rows, own.score, own.difference)
        for system, own in found
    ]
    page.chart(
        tables.slices_chart(evaluation, scores, view.measure.title, view.measure.digits),
        view.key("own"),
    )
    page.table(
        tables.slices_table(scores).drop(columns=["feature", "slice"]), digits=view.measure.digits
    )
    return examples(view, rows, "Your slice", "own")


def findings(view: View) -> None:
    found = discover(view.evaluation, view.system, view.metric, view.method)
    page.lead(f"{view.system.name}: {tables.discovery_summary(found)}")
    groups = by_feature(found.findings or found.weakest)
    if not groups:
        return None
    bar = page.toolbar()
    hidden = any(len(own) > _PER_FEATURE for own in groups.values())
    everything = hidden and bar.toggle(
        "Show all for each feature", key=view.key("all-findings"), **page.KEPT
    )
    shown = [
        (feature, own)
        for feature, group in groups.items()
        for own in group[: None if everything else _PER_FEATURE]
    ]
    frame = tables.findings_table(own for _, own in shown)
    frame = frame.rename(columns={"value": view.measure.title, "other": "its score"})
    if all(own.against is None for _, own in shown):
        frame = frame.drop(columns="against").rename(columns={"its score": "the rest"})
    frame.insert(0, "about", [feature for feature, _ in shown])
    _, chosen = shown[
        page.selectable(
            frame,
            view.key("findings", view.system.name, view.metric, everything),
            view.measure.digits,
        )
    ]
    with bar:
        page.download(
            lambda: tables.findings_table(found.findings or found.weakest), view.key("findings")
        )
    page.lead(chosen.sentence + " This may be chance." * (not found.findings))
    return examples(view, chosen.rows, "This slice", "finding")


def gaps(view: View) -> None:
    evaluation = view.evaluation
    # Groups made from the outcome, or from a narrow range of gold scores, always differ.
    if not (names := [name for name, own in evaluation.features.items() if own.searchable]):
        page.note("Nothing here divides the examples into groups. Add a column for them.")
        return
    default = view.given.setting("gaps") or next(
        (n for n in names if n.lower() in ("group", "gender")), _telling(view, names)
    )
    feature = page.pick("Groups", names, view.key("groups"), default, width=300)
    found = group_gaps(evaluation, view.system, feature, view.metric, view.method.seed)
    page.lead(f"{view.system.name}: {gap_summary(found)}")
    scores = [
        s
        for s in engine.score_slices(evaluation, feature, view.metric, view.method)
        if s.system == view.system.name
    ]
    items = [Bar(own.slice, own.system, own.score, len(own.rows)) for own in scores]
    chart = bars(
        items,
        view.measure.title,
        [system.name for system in evaluation.systems],
        view.measure.digits,
    )
    clicked = page.clickable(chart, view.key("gaps", feature), scores)
    if found:
        page.note(f"{tables.GAPS_NOTE} A column named “pair” makes the tests paired.")
        page.table(tables.gaps_table(found), view.key("gaps-table"), view.measure.digits)
    if clicked:
        examples(view, clicked.rows, f"{feature}: {clicked.slice}", "gaps")


def share_bars(view: View, feature: str, without: str = "") -> None:
    """What share of the examples falls in each slice of a feature of the output."""
    scores = [own for own in shares(view.evaluation, feature) if own.slice != without]
    slice_bars(view, scores, f"share of all {plural(view.evaluation.unit)} (%)", feature, digits=2)
