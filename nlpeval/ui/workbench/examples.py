"""The selection and its examples: chips, a search, filters, cards and a download."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import filterfalse

import streamlit as st

from nlpeval.analysis.focus import wrong
from nlpeval.analysis.slices.scoring import exact, numbers_of, slice_rows
from nlpeval.core.evaluation import Evaluation, Examples
from nlpeval.core.view import Condition, Relation
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.html import marks
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.sections import RowOrder
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.binding import bound_box, bound_list
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.controls.cards import card_list
from nlpeval.ui.workbench.why import why
from nlpeval.utils.wording import counted, shortened, without_middle

_NAME_WIDTH = 18
_USUAL = ""  # The order that the open tab has of itself.


def examples(workspace: Workspace, result: AnyResult, tab_order: RowOrder | None) -> None:
    usual = tab_order or result.listing.order()
    others = {
        name: each for name, each in result.listing.orders().items() if each.title != usual.title
    }
    orders = {_USUAL: usual, **others}
    chosen = next((name for name in others if name == workspace.view.order), _USUAL)
    rows = result.listing.listed(orders[chosen])
    tools = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    counts = st.container(
        horizontal=True, vertical_alignment="center", gap="xxsmall", key="selection"
    )
    asked = card_list(workspace, result, rows)  # First, since it is what a click waits for.
    with tools:
        _search(workspace)
        _order_list(workspace, orders, chosen)
        _filter_menu(workspace, result)
        figures.download(
            lambda: result.listing.table(rows), workspace.key("examples"), in_words=False
        )
    with counts:
        _chips(workspace, result)
        st.html(_count(result, len(rows)), width="content")
        _changes(workspace, result)
        if not len(rows):
            note("No example meets the selection. Remove one of its conditions.")
        elif workspace.view.selection and (together := result.listing.selection_summary()):
            st.html(marks.note(together), width="content")
    if asked is not None:
        why(workspace, asked)


def _count(result: AnyResult, listed: int) -> str:
    everything = result.rows
    total = counted(len(everything), everything.unit)
    if result.view.selection:
        return marks.heading(f"{listed:,} of {len(everything):,}", "")
    return marks.heading(
        total if listed == len(everything) else f"The {listed:,} scored of {total}", ""
    )


def _order_list(workspace: Workspace, orders: Mapping[str, RowOrder], chosen: str) -> None:
    # A list keeps showing a value's old label, so the labels are the values.
    labels = {name: order.short_title or order.title for name, order in orders.items()}
    names = {label: name for name, label in labels.items()}

    def sort(label: str) -> None:
        workspace.look(replace(workspace.view, order=names[label] or None, page=1))

    st.selectbox(
        "Order of the examples",
        label_visibility="collapsed",
        **bound_list(workspace.key("order"), list(names), labels[chosen], sort),
    )


def _changes(workspace: Workspace, result: AnyResult) -> None:
    """A click keeps only the fixed rows or the broken ones, and a second lets them go."""
    selection = workspace.view.selection
    others = tuple(test for test in selection if test.relation is not Relation.CHANGED)
    for place, link in enumerate(result.listing.changes()):
        is_on = set(link.selection) <= set(selection)
        st.button(
            plain(_with_short_names(link.label, result.rows)),
            key=workspace.key("change", place),
            size="small",
            on_click=partial(workspace.select, others if is_on else (*others, *link.selection)),
        )


def _without(workspace: Workspace, condition: Condition) -> None:
    workspace.select(tuple(each for each in workspace.view.selection if each != condition))


def _narrow(workspace: Workspace, condition: Condition) -> None:
    """A feature's new value or bound takes the place of its old one. Words add up."""

    def is_replaced(old: Condition) -> bool:
        return old.relation is not Relation.HAS and replace(old, value=condition.value) == condition

    workspace.select((*filterfalse(is_replaced, workspace.view.selection), condition))


def _chip_label(condition: Condition, examples: Examples) -> str:
    if condition.relation is Relation.IS_ROW and 0 < int(condition.value) <= len(examples):
        return f"id {without_middle(examples.ids[int(condition.value) - 1], 30)}"
    return shortened(_with_short_names(str(condition), examples), 76)


def _with_short_names(label: str, examples: Examples) -> str:
    names = examples.system_names if isinstance(examples, Evaluation) else []
    short = dict(zip(names, told_apart(names, _NAME_WIDTH), strict=True))
    for name in sorted(names, key=len, reverse=True):
        label = label.replace(name, short[name])
    return label


def _chips(workspace: Workspace, result: AnyResult) -> None:
    for place, condition in enumerate(workspace.view.selection):
        st.button(
            plain(_chip_label(condition, result.rows)),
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
        width=140,
        **bound_box(workspace.key("search"), current, search),
    )


def _filter_menu(workspace: Workspace, result: AnyResult) -> None:
    key = "icon-" + workspace.key("filter")
    menu = st.popover("Filter", icon=":material/filter_list:", key=key, on_change="rerun")
    if menu.open:
        with menu, st.container(width=280):
            _filters(workspace, result)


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
    if isinstance(result, Scores):
        errors = wrong(result.focus.system.name)
        label = plain(f"Only the errors of {errors.system}")
        st.button(label, on_click=partial(_narrow, workspace, errors))
    if names := result.annotated_rows.feature_names():
        _feature_filter(workspace, result, st.selectbox("Feature", names, key=workspace.key("by")))


def _feature_filter(workspace: Workspace, result: AnyResult, feature: str) -> None:
    system = result.listing.describes(feature)

    def narrow(relation: Relation, value: str | float | None) -> None:
        if value is not None:
            text = value if isinstance(value, str) else exact(value)
            _narrow(workspace, Condition(feature, relation, text, system))

    slices = list(slice_rows(result.annotated_rows, feature, system))
    st.selectbox(
        "is",
        **bound_list(workspace.key("is"), slices, None, partial(narrow, Relation.EQUALS)),
    )
    if numbers_of(result.annotated_rows.feature(feature, system)) is not None:
        for label, relation in (("is above", Relation.ABOVE), ("is at most", Relation.AT_MOST)):
            entered = bound_box(workspace.key(label), None, partial(narrow, relation))
            st.number_input(label, step=1.0, format="%g", **entered)
