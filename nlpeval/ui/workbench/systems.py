"""The sidebar's list of systems, each with its colour, its score and a menu of its settings."""

from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from nlpeval.core.options import COLUMNS, GROUP_RUNS
from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.tables import interval_phrase
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state import edits
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, entry, flat, row
from nlpeval.ui.widgets.options import request_option
from nlpeval.ui.workbench.controls import files
from nlpeval.utils.wording import figure, format_interval

_SYSTEMS_IN_VIEW, _LIST_HEIGHT = 4, 227
_NAME_WIDTH = 40  # Two lines.
_METRICS_OF_ONE_SYSTEM = 4  # The other metrics are in the table of scores.


def system_list(workspace: Workspace, scores: Scores | None) -> None:
    """List the systems, even if scoring failed, since changing their settings may fix the error."""
    names = workspace.system_names
    scrolls, labels = len(names) > _SYSTEMS_IN_VIEW, told_apart(names, _NAME_WIDTH)
    height: Any = _LIST_HEIGHT if scrolls else "content"
    with st.container(gap="xsmall", key="systems", height=height, border=False):
        for index, name in enumerate(names):
            with row(wrap=False, gap="xxsmall"):
                shade = workspace.view.palette(names).index(name)
                st.html(_system_html(name, labels[index], shade, scores))
                # The menu stays open when its system is renamed, and closes when one is removed.
                key = "menu-" + workspace.key(index, len(names))
                menu = st.popover(plain(f"Menu of {name}"), key=key, **flat("more_vert"))
                with menu.container(width=320):
                    _menu(workspace, name, scores)
    if scrolls:
        note(f"Scroll the list to see all {len(names)} systems.")


def _system_html(name: str, label: str, shade: int, scores: Scores | None) -> str:
    lines = [Markup('<span dir="auto">{}</span>').format(label)]
    if scores:
        focus = scores.focus
        metrics = [focus.metric]
        if not focus.has_several_systems:
            metrics = [*scores.evaluation.metrics[:_METRICS_OF_ONE_SYSTEM], focus.metric]
        elif name == focus.baseline.name:
            lines[0] += Markup(" <small>baseline</small>")
        lines += (_score_html(scores, name, metric) for metric in dict.fromkeys(metrics))
        if runs := _count_runs(name, scores):
            spread = figure(scores.score(focus.metric, name).sd, focus.measure.digits)
            lines.append(
                Markup("<small>{} runs, standard deviation {}</small>").format(runs, spread)
            )
    box = Markup('<div title="{}" class="nl-system" style="--shade:{}">{}</div>')
    return box.format(name, colour(shade), Markup("<br>").join(lines))


def _count_runs(name: str, scores: Scores | None) -> int:
    """Return the number of training runs that a system averages, or 0 if it is a single run."""
    return len(scores.evaluation.system(name).measures[scores.focus.metric].runs) if scores else 0


def _score_html(scores: Scores, name: str, metric: str) -> Markup:
    score, measure = scores.score(metric, name), scores.evaluation.system(name).measures[metric]
    interval = format_interval(score.low, score.high, measure.digits)
    aside = (interval or "no interval") if scores.focus.has_several_systems else measure.title
    line = Markup('<b>{}</b> <small title="{}">{}</small>')
    tooltip = interval_phrase(score, measure.digits)
    return line.format(figure(score.value, measure.digits), tooltip, aside)


def _menu(workspace: Workspace, name: str, scores: Scores | None) -> None:
    shares_a_table, key = (
        edits.shares_a_table(workspace, name),
        partial(workspace.key, "system", name),
    )
    with row():
        if scores and scores.focus.has_several_systems:
            choose = partial(workspace.set_in_view, "baseline", name)
            is_baseline = name == scores.focus.baseline.name
            button("Make baseline", choose, key=key("baseline"), disabled=is_baseline)
        if _count_runs(name, scores):
            ungroup = partial(edits.set_option, workspace, GROUP_RUNS, False)
            button("Show each run", ungroup, key=key("ungroup"))
            note("To rename or remove a run, or to change its settings, first show each run.")
            return
        remove = partial(edits.remove_system, workspace, name)
        is_last = shares_a_table and len(workspace.system_names) == 1
        button(
            "Remove system", remove, key=key("remove"), icon=":material/delete:", disabled=is_last
        )
    rename = partial(edits.rename_system, workspace, name)
    entry(st.text_input, "Name", name, rename, key=key("name"), max_chars=200)
    owner: str | None = name
    if shares_a_table:
        note("This system was read from one file with others. They all share their settings.")
        systems = workspace.request.systems
        owner = systems[0].name if len(systems) == 1 else None
    else:
        for option in workspace.task.all_options:
            if option.per_system and option is not COLUMNS:
                request_option(workspace, option, key="menu", system=name)
    if owner:
        for slot in workspace.task.system_slots[1:]:
            files.uploader(workspace, slot, key=f"menu:{name}", system=owner)
