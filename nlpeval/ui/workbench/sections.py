"""A section on a page, where its marks can be clicked and its choices made."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.html.marks import html_table
from nlpeval.reporting.sections import Choice, Section, ViewLink
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.binding import bound_list
from nlpeval.ui.widgets.controls import toolbar
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.controls import notices

ChartLinks = dict[str, Sequence[ViewLink]]  # By the name of the chart whose marks they belong to.


def show_sections(workspace: Workspace, sections: Sequence[Section], *, key: str) -> ChartLinks:
    """The first is open, and the others are drawn once unfolded. Call `listen_to` on the result."""
    first, *others = sections
    charts = _section(workspace, first, key=f"{key}:0")
    for place, each in enumerate(others, 1):
        own_key = f"{key}:{place}"
        fold = st.expander(
            plain(each.title), type="compact", key=workspace.key(own_key), on_change="rerun"
        )
        if fold.open:
            with fold:
                charts |= _section(workspace, each, key=own_key)
    return charts


def listen_to(workspace: Workspace, charts: ChartLinks) -> None:
    for name, links in charts.items():
        lit = [place for place, link in enumerate(links) if _is_followed(workspace, link)]
        figures.listen(name, partial(_follow, workspace, links), lit=lit)


def _section(workspace: Workspace, shown: Section, *, key: str) -> ChartLinks:
    with st.container(gap="xsmall"):
        _controls(workspace, shown, key)
        if shown.answer:
            st.html(marks.sentence(shown.answer))
        charts = _body(workspace, shown, key)
        _figures(workspace, shown, key)
    return charts


def _controls(workspace: Workspace, shown: Section, key: str) -> None:
    choices = [choice for choice in shown.choices if len(choice.options) > 1]
    if choices or shown.remedies:
        with toolbar():
            for choice in choices:
                _choice_list(workspace, choice)
            for place, remedy in enumerate(shown.remedies):
                notices.remedy_control(workspace, remedy, key=f"{key}:remedy:{place}")


def _choice_list(workspace: Workspace, choice: Choice) -> None:
    st.selectbox(
        choice.label,
        format_func=lambda value: f"{choice.label}: {choice.options[value]}",
        label_visibility="collapsed",
        width=235,
        **bound_list(
            workspace.key("choice", choice.label),
            list(choice.options),
            choice.chosen,
            lambda value: workspace.look(workspace.view.choosing(choice.label, value)),
        ),
    )


def _body(workspace: Workspace, shown: Section, key: str) -> ChartLinks:
    charts = {}
    if shown.caption:
        note(shown.caption)
    if shown.chart and shown.links:
        charts[figures.clickable_chart(shown.chart(), workspace.key(key, "marks"))] = shown.links
    elif shown.chart:
        figures.chart(shown.chart(), workspace.key(key, "chart"))
    elif shown.links:
        _link_list(workspace, shown.links, key)
    elif shown.cards:
        st.html("".join(map(card_html, shown.cards)))
    if shown.note:
        note(shown.note)
    return charts


def _figures(workspace: Workspace, shown: Section, key: str) -> None:
    if shown.table is None or shown.table.empty or shown.cards:
        return
    is_leaderboard = shown.numbers is not None and not any(link.selection for link in shown.links)
    if not shown.links or is_leaderboard:  # That says more than its chart.
        _table(shown, workspace.key(key, "table"))
        return
    fold = st.expander("Figures", type="compact", key=workspace.key(key, "fold"), on_change="rerun")
    if fold.open:
        with fold:
            _table(shown, workspace.key(key, "table"))


def _is_followed(workspace: Workspace, link: ViewLink) -> bool:
    view = workspace.view
    new = {test for test in link.selection if test not in view.obeyed}
    is_in_view = link.metric in (None, view.metric) and link.order in (None, view.order)
    return bool(new) and new == set(view.picked) and is_in_view


def _follow(workspace: Workspace, links: Sequence[ViewLink], place: int) -> None:
    """A second click on a mark lets it go."""
    if place < len(links):
        workspace.follow(ViewLink(()) if _is_followed(workspace, links[place]) else links[place])


def _link_list(workspace: Workspace, links: Sequence[ViewLink], key: str) -> None:
    with st.container(key=f"links-{key}", gap="xxsmall"):
        for place, link in enumerate(links):
            st.button(
                plain(link.label),
                key=workspace.key(key, "link", place),
                type="primary" if _is_followed(workspace, link) else "secondary",
                width="stretch",
                wrap=True,
                on_click=partial(_follow, workspace, links, place),
            )


def _table(shown: Section, key: str) -> None:
    if shown.table is not None:
        st.html(html_table(shown.table))
        figures.download(shown.exported, key, title=shown.title)
