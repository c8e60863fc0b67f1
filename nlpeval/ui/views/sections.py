"""A section on a page, where its marks can be clicked and its choices made."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from nlpeval.reporting import marks
from nlpeval.reporting.cards import card_html
from nlpeval.reporting.html import html_table
from nlpeval.reporting.sections import Choice, Link, Section
from nlpeval.ui.widgets import figures, notices
from nlpeval.ui.widgets.binding import bound_list
from nlpeval.ui.widgets.controls import toolbar
from nlpeval.ui.widgets.prose import heading, note, plain
from nlpeval.ui.workspace import Workspace


def section(workspace: Workspace, shown: Section, *, key: str, is_first: bool) -> None:
    """The first section of a tab needs no heading."""
    with st.container(gap="xsmall"):
        if not is_first:
            heading(shown.title)
        if shown.answer:
            st.html(marks.sentence(shown.answer))
        _controls(workspace, shown, key)
        _body(workspace, shown, key)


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
        format_func=choice.options.__getitem__,
        width=220,
        **bound_list(
            workspace.key("choice", choice.label),
            list(choice.options),
            choice.chosen,
            lambda value: workspace.look(workspace.view.choosing(choice.label, value)),
        ),
    )


def _body(workspace: Workspace, shown: Section, key: str) -> None:
    if shown.caption:
        note(shown.caption)
    if shown.chart and shown.links:
        # Plotly keeps a clicked mark lit, so another chart or selection needs another widget.
        chart_key = workspace.key(key, shown.title, workspace.chart_version)
        figures.clickable(shown.chart(), chart_key, partial(_follow, workspace, shown.links))
    elif shown.chart:
        figures.chart(shown.chart(), workspace.key(key, "chart"))
    elif shown.links:
        _link_list(workspace, shown.links, key)
    elif shown.cards:
        st.html("".join(map(card_html, shown.cards)))
    if shown.note:
        note(shown.note)
    if shown.table is None or shown.table.empty or shown.cards:
        return
    if shown.links:  # The examples are beside it, and there is little room.
        with st.expander("Figures", type="compact"):
            _table(shown, workspace.key(key, "table"))
    else:
        _table(shown, workspace.key(key, "table"))


def _follow(workspace: Workspace, links: Sequence[Link], place: int | None) -> None:
    workspace.follow(Link(()) if place is None else links[place])


def _link_list(workspace: Workspace, links: Sequence[Link], key: str) -> None:
    with st.container(key=f"links-{key}", gap="xxsmall"):
        for place, link in enumerate(links):
            is_followed = set(link.selection) == set(workspace.view.selection)
            st.button(
                plain(link.label),
                key=workspace.key(key, "link", place),
                type="primary" if is_followed else "secondary",
                width="stretch",
                wrap=True,
                on_click=partial(_follow, workspace, links, None if is_followed else place),
            )


def _table(shown: Section, key: str) -> None:
    if shown.table is not None:
        st.html(html_table(shown.table))
        figures.download(shown.exported, key)
