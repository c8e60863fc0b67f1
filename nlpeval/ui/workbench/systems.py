"""The list of systems: each with its colour, its score, and a menu of its own settings."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from nlpeval.core.options import COLUMNS, GROUP_RUNS
from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.results.scores import Scores
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import bound_box
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.controls import files, options
from nlpeval.utils.wording import figure, format_interval

_SYSTEMS_IN_VIEW, _LIST_HEIGHT = 4, 227
_NAME_WIDTH = 40  # Two lines.
_METRICS_OF_ONE_SYSTEM = 4  # The rest are in the table of scores.


def system_list(workspace: Workspace, scores: Scores | None) -> None:
    """Without scores the systems are still listed, since a setting of theirs may be the cure."""
    names = workspace.system_names
    scrolls, labels = len(names) > _SYSTEMS_IN_VIEW, told_apart(names, _NAME_WIDTH)
    entries = st.container(
        gap="xsmall", key="systems", height=_LIST_HEIGHT if scrolls else "content", border=False
    )
    if scrolls:
        note(f"{len(names)} systems; the list scrolls.")
    for place, name in enumerate(names):
        with entries.container(
            horizontal=True, vertical_alignment="center", wrap=False, gap="xxsmall"
        ):
            st.html(_entry(name, labels[place], workspace.view.palette(names).index(name), scores))
            # The menu stays open when its system is renamed, and closes when one is removed.
            key = "menu-" + workspace.key(place, len(names))
            menu = st.popover(
                plain(f"Menu of {name}"), type="tertiary", icon=":material/more_vert:", key=key
            )
            with menu, st.container(width=320):
                _menu(workspace, name, scores)


def _entry(name: str, label: str, shade: int, scores: Scores | None) -> str:
    lines = [f'<span dir="auto">{escape(label)}</span>']
    if scores:
        focus = scores.focus
        metrics = [focus.metric]
        if not focus.has_several_systems:
            metrics = list(
                dict.fromkeys([*scores.evaluation.metrics[:_METRICS_OF_ONE_SYSTEM], *metrics])
            )
        elif name == focus.baseline.name:
            lines[0] += " <small>baseline</small>"
        lines += (_score_line(scores, name, metric) for metric in metrics)
        if runs := _runs(name, scores):
            spread = figure(scores.score(focus.metric, name).sd, focus.measure.digits)
            lines.append(f"<small>{runs} runs, sd {spread}</small>")
    attributes = f'title="{escape(name)}" class="nl-system" style="--shade:{colour(shade)}"'
    return f"<div {attributes}>{'<br>'.join(lines)}</div>"


def _runs(name: str, scores: Scores | None) -> int:
    """How many training runs a system is the mean of; 0 if it is no group."""
    return len(scores.evaluation.system(name).measures[scores.focus.metric].runs) if scores else 0


def _score_line(scores: Scores, name: str, metric: str) -> str:
    score, measure = scores.score(metric, name), scores.evaluation.system(name).measures[metric]
    interval = format_interval(score.low, score.high, measure.digits)
    aside = interval if scores.focus.has_several_systems else measure.title
    return f"<b>{figure(score.value, measure.digits)}</b> <small>{escape(aside)}</small>"


def _menu(workspace: Workspace, name: str, scores: Scores | None) -> None:
    shares_a_table = workspace.shares_a_table(name)
    with st.container(horizontal=True):
        if scores and scores.focus.has_several_systems:
            st.button(
                "Make baseline",
                key=workspace.key("baseline", name),
                disabled=name == scores.focus.baseline.name,
                on_click=lambda: workspace.look(replace(workspace.view, baseline=name)),
            )
        if _runs(name, scores):
            ungroup = partial(workspace.set_option, GROUP_RUNS, False)
            st.button("Show each run", key=workspace.key("ungroup", name), on_click=ungroup)
            note("To rename or remove a run, or to give it its own settings, show each run.")
            return
        st.button(
            "Remove system",
            key=workspace.key("remove", name),
            icon=":material/delete:",
            disabled=shares_a_table and len(workspace.system_names) == 1,
            on_click=partial(workspace.remove_system, name),
        )
    rename = bound_box(
        workspace.key("name", name), name, lambda new: workspace.rename(name, new.strip())
    )
    st.text_input("Name", max_chars=200, **rename)
    if shares_a_table:
        note("It comes from a table, whose systems share their settings.")
        if len(workspace.request.systems) == 1:
            _companions(workspace, workspace.request.systems[0].name, key=f"menu:{name}")
    else:
        _settings(workspace, name)


def _settings(workspace: Workspace, name: str) -> None:
    for option in workspace.task.all_options:
        if option.per_system and option is not COLUMNS:
            options.request_option(workspace, option, key="menu", system=name)
    _companions(workspace, name, key="menu")


def _companions(workspace: Workspace, owner: str, *, key: str) -> None:
    for slot in workspace.task.system_slots[1:]:
        files.uploader(workspace, slot, key=key, system=owner)
