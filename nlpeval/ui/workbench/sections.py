"""Draws a tab's sections, with their choices and their clickable charts."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import streamlit as st

from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.html.marks import html_table
from nlpeval.reporting.sections import Choice, Section, ViewLink
from nlpeval.ui.prose import note
from nlpeval.ui.state import edits
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import button, dropdown, fold, row
from nlpeval.ui.workbench.controls import notices

ChartLinks = dict[str, Sequence[ViewLink]]  # For each chart's name, the link of each of its marks.


def show_sections(workspace: Workspace, sections: Sequence[Section], *, key: str) -> ChartLinks:
    """Show the first section, and the others folded. Pass the result to `listen_to`."""
    first, *others = sections
    charts = _section(workspace, first, f"{key}:0")
    for index, section in enumerate(others, 1):
        folded = fold(section.title, workspace.key(key, index))
        if folded.open:
            with folded:
                charts |= _section(workspace, section, f"{key}:{index}")
    return charts


def listen_to(workspace: Workspace, charts: ChartLinks) -> None:
    """Handle clicks on the charts' bars and cells, and highlight those that are selected."""
    for name, links in charts.items():
        selected = [index for index, link in enumerate(links) if _is_followed(workspace, link)]
        figures.listen(name, partial(_follow, workspace, links), highlighted=selected)


def _section(workspace: Workspace, section: Section, key: str) -> ChartLinks:
    charts = {}
    with st.container(gap="xsmall"):
        _controls(workspace, section, key)
        if section.answer:
            st.html(marks.sentence(section.answer))
        if section.caption:
            note(section.caption)
        if section.chart and section.links:
            name = figures.clickable_chart(section.chart(), workspace.key(key, "marks"))
            charts[name] = section.links
        elif section.chart:
            figures.chart(section.chart(), workspace.key(key, "chart"))
        elif section.links:
            _link_buttons(workspace, section.links, key)
        elif section.cards:
            st.html("".join(map(card_html, section.cards)))
        if section.note:
            note(section.note)
        _table(section, workspace.key(key, "table"))
    return charts


def _controls(workspace: Workspace, section: Section, key: str) -> None:
    choices = [choice for choice in section.choices if len(choice.options) > 1]
    if choices or section.remedies:
        with row(vertical_alignment="bottom"):
            for choice in choices:
                _choice(workspace, choice)
            for index, remedy in enumerate(section.remedies):
                notices.remedy_control(workspace, remedy, key=f"{key}:remedy:{index}")


def _choice(workspace: Workspace, choice: Choice) -> None:
    def choose(value: str) -> None:
        workspace.view = workspace.view.choosing(choice.label, value)

    titles = {value: f"{choice.label}: {title}" for value, title in choice.options.items()}
    dropdown(choice.label, titles, choice.chosen, choose, label_visibility="collapsed", width=235)


def _table(section: Section, key: str) -> None:
    """Show the table. Under a clickable chart it is folded, unless it ranks the systems."""
    if section.table is None or section.table.empty or section.cards:
        return
    selects_rows = any(link.selection for link in section.links)
    is_leaderboard = section.numbers is not None and not selects_rows
    folded = fold("Table", f"{key}:fold") if section.links and not is_leaderboard else None
    if folded is None or folded.open:
        with folded or nullcontext():
            st.html(html_table(section.table))
            figures.download(section.exported, key, title=section.title)


def _link_buttons(workspace: Workspace, links: Sequence[ViewLink], key: str) -> None:
    with st.container(key=f"links-{key}", gap="xxsmall"):
        for index, link in enumerate(links):
            follow = partial(_follow, workspace, links, index)
            kind = "primary" if _is_followed(workspace, link) else "secondary"
            button(link.label, follow, key=f"{key}:{index}", type=kind, width="stretch", wrap=True)


def _is_followed(workspace: Workspace, link: ViewLink) -> bool:
    view = workspace.view
    new = {condition for condition in link.selection if condition not in view.obeyed}
    is_in_view = link.metric in (None, view.metric) and link.order in (None, view.order)
    return bool(new) and new == set(view.picked) and is_in_view


def _follow(workspace: Workspace, links: Sequence[ViewLink], index: int) -> None:
    """Select what a clicked bar or cell stands for. A second click on it clears the selection."""
    if index >= len(links):
        return
    link = ViewLink(()) if _is_followed(workspace, links[index]) else links[index]
    if link.setting and (option := workspace.task.option(link.setting.name)):
        edits.set_option(workspace, option, link.setting.value, link.setting.system)
    view = workspace.view = workspace.view.picking(link.selection)
    workspace.change_view(
        metric=link.metric or view.metric,
        system=link.system or view.system,
        baseline=link.baseline or view.baseline,
        order=link.order or view.order,
        choices={**view.choices, **link.choices},
    )
