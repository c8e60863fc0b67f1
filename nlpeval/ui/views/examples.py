"""The selection and its examples: chips, a search, filters, cards and a download."""

import math
from dataclasses import replace
from functools import partial
from itertools import filterfalse

import streamlit as st

from nlpeval.analysis.slices import exact, numbers_of, slice_rows
from nlpeval.core.arrays import Ints
from nlpeval.core.view import Condition, Relation
from nlpeval.core.wording import counted, shortened
from nlpeval.reporting.cards import card_html
from nlpeval.reporting.result import AnyResult
from nlpeval.reporting.sections import Order
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.binding import bound_box, bound_list
from nlpeval.ui.widgets.prose import heading, note, plain
from nlpeval.ui.workspace import Workspace

_CARDS_A_PAGE = 20


def examples(workspace: Workspace, result: AnyResult, order: Order) -> None:
    rows, everything = result.listed(order), result.rows
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _search(workspace)
        with st.popover("Filter", icon=":material/filter_list:"):
            _filters(workspace, result)
        figures.download(lambda: result.examples_table(rows), workspace.key("examples"))
    with st.container(gap="xxsmall"):
        total = counted(len(everything), everything.unit)
        if workspace.view.selection:
            _chips(workspace)
            heading(f"{len(rows):,} of {total}", order.title)
            if len(rows) > 1 and (together := result.selection_summary()):
                note(together)
        elif len(rows) < len(everything):
            heading(f"The {len(rows):,} scored of {total}", order.title)
        else:
            heading(total, order.title)
    _cards(
        workspace, result, rows, key=workspace.key("page", workspace.view.selection, order.title)
    )


def _without(workspace: Workspace, condition: Condition) -> None:
    workspace.select(tuple(each for each in workspace.view.selection if each != condition))


def _narrow(workspace: Workspace, condition: Condition) -> None:
    """A feature's new value or bound takes the place of its old one. Words add up."""

    def is_replaced(old: Condition) -> bool:
        return old.relation is not Relation.HAS and replace(old, value=condition.value) == condition

    workspace.select((*filterfalse(is_replaced, workspace.view.selection), condition))


def _chips(workspace: Workspace) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for place, condition in enumerate(workspace.view.selection):
            st.button(
                plain(shortened(str(condition), 70)),
                key=workspace.key("chip", place),
                icon=":material/close:",
                icon_position="right",
                type="primary",
                size="small",
                on_click=partial(_without, workspace, condition),
            )


def _search(workspace: Workspace) -> None:
    searches = (each for each in workspace.view.selection if each.relation is Relation.MENTIONS)
    current = next((each.value for each in searches), "")

    def search(text: str) -> None:
        if text.strip():
            _narrow(workspace, Condition.mentions(text))
        else:
            _without(workspace, Condition.mentions(current))

    st.text_input(
        "Search",
        placeholder="Search",
        label_visibility="collapsed",
        icon=":material/search:",
        **bound_box(workspace.key("search"), current, search),
    )


def _filters(workspace: Workspace, result: AnyResult) -> None:
    """Each entry becomes a chip, and its box is empty again for the next."""

    def having(text: str) -> None:
        if text.strip():
            _narrow(workspace, Condition.has(text.strip()))

    st.text_input(
        "The input has the words",
        help="Whole words of what the system was given. Search looks in the outputs too.",
        **bound_box(workspace.key("has"), "", having),
    )
    if names := result.rows.feature_names():
        _feature_filter(workspace, result, st.selectbox("Feature", names, key=workspace.key("by")))


def _feature_filter(workspace: Workspace, result: AnyResult, feature: str) -> None:
    system = result.describes(feature)

    def narrow(relation: Relation, value: str | float | None) -> None:
        if value is not None:
            text = value if isinstance(value, str) else exact(value)
            _narrow(workspace, Condition(feature, relation, text, system))

    slices = list(slice_rows(result.rows, feature, system))
    st.selectbox(
        "is",
        **bound_list(workspace.key("is"), slices, None, partial(narrow, Relation.EQUALS)),
    )
    if numbers_of(result.rows.feature(feature, system)) is not None:
        for label, relation in (("is above", Relation.ABOVE), ("is at most", Relation.AT_MOST)):
            entered = bound_box(workspace.key(label), None, partial(narrow, relation))
            st.number_input(label, step=1.0, format="%g", **entered)


def _cards(workspace: Workspace, result: AnyResult, rows: Ints, *, key: str) -> None:
    if not len(rows):
        note("No example meets the selection. Remove one of its conditions.")
        return
    pages, place = math.ceil(len(rows) / _CARDS_A_PAGE), st.container()
    page = st.pagination(pages, key=f"{key}:{pages}") if pages > 1 else 1
    shown = rows[(page - 1) * _CARDS_A_PAGE : page * _CARDS_A_PAGE].tolist()
    cards = zip(result.cards(shown), shown, strict=True)
    html = "".join(card_html(card, result.rows.ids[row]) for card, row in cards)
    place.html(f'<div class="nl-cards" tabindex="0">{html}</div>')
