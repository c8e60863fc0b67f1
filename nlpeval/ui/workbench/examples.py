"""The list of examples, with the search, the filters and the conditions that select them."""

from dataclasses import replace
from functools import partial

import streamlit as st

from nlpeval.analysis.focus import wrong
from nlpeval.analysis.slices.partition import exact, numbers_of, slice_rows
from nlpeval.core.evaluation import Evaluation, Examples
from nlpeval.core.view import Condition, Relation
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.html import marks
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.sections import RowOrder
from nlpeval.ui.prose import note
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import SEARCH_BOX, button, dropdown, entry, row
from nlpeval.ui.workbench.cards import card_list, why_dialog
from nlpeval.ui.workbench.error_panel import error_panel
from nlpeval.utils.wording import counted, shortened, without_middle

_NAME_WIDTH = 18
_DEFAULT_ORDER = ""  # The order that the open tab gives its examples.


def examples(workspace: Workspace, result: AnyResult, tab_order: RowOrder | None) -> None:
    """Show the selected examples under their toolbar."""
    default = tab_order or result.listing.order()
    others = {
        name: each for name, each in result.listing.orders().items() if each.title != default.title
    }
    orders = {_DEFAULT_ORDER: default, **others}
    chosen = next((name for name in others if name == workspace.view.order), _DEFAULT_ORDER)
    rows = result.listing.listed(orders[chosen])
    tools, counts = row(gap="xsmall", wrap=False), row(gap="xxsmall", key="selection")
    panel = st.container(gap="xxsmall", key="error-panel")
    asked = card_list(workspace, result, rows)  # First, because it is what a click waits for.

    def sort(name: str) -> None:
        workspace.change_view(order=name or None, page=1)

    with tools:
        _search(workspace)
        titles = {name: order.short_title or order.title for name, order in orders.items()}
        dropdown("Order of the examples", titles, chosen, sort, label_visibility="collapsed")
        key = "icon-" + workspace.key("filter")
        menu = st.popover("Filter", icon=":material/filter_list:", key=key, on_change="rerun")
        if menu.open:
            with menu.container(width=280):
                _filters(workspace, result)
        table = partial(result.listing.table, rows)
        figures.download(table, workspace.key("examples"), icon_only=True)
    with counts:
        _chips(workspace, result.rows)
        st.html(marks.heading(_count(result, len(rows))), width="content")
        _change_buttons(workspace, result)
        if not len(rows):
            note("No example matches the selection. Remove one of its conditions.")
        elif workspace.view.selection and (summary := result.listing.selection_summary()):
            st.html(marks.note(summary), width="content")
    if isinstance(result, Scores):
        with panel:
            error_panel(workspace, result)
    if asked is not None:
        why_dialog(workspace, asked)


def _count(result: AnyResult, listed: int) -> str:
    if result.view.selection:
        return f"{listed:,} of {len(result.rows):,}"
    total = counted(len(result.rows), result.rows.unit)
    return total if listed == len(result.rows) else f"{listed:,} of {total} have this score"


def _change_buttons(workspace: Workspace, result: AnyResult) -> None:
    """Show buttons that count the rows that a system fixed and broke, compared with the baseline.

    A click selects those rows, and a second click clears that selection.
    """
    selection = workspace.view.selection
    others = tuple(each for each in selection if each.relation is not Relation.CHANGED)
    for index, link in enumerate(result.listing.changes()):
        label = _with_short_names(link.label, result.rows)
        wanted = others if set(link.selection) <= set(selection) else (*others, *link.selection)
        button(label, workspace.select, wanted, key=f"change:{index}", size="small")


def _chips(workspace: Workspace, examples: Examples) -> None:
    """Show each condition of the selection as a button that removes it."""
    style = {"icon": ":material/close:", "icon_position": "right", "size": "small"}
    for index, condition in enumerate(workspace.view.selection):
        if condition.relation is Relation.IS_ROW and 0 < int(condition.value) <= len(examples):
            label = f"id {without_middle(examples.ids[int(condition.value) - 1], 30)}"
        else:
            label = shortened(_with_short_names(str(condition), examples), 76)
        button(label, _remove, workspace, condition, key=f"chip:{index}", type="primary", **style)


def _with_short_names(label: str, examples: Examples) -> str:
    names = examples.system_names if isinstance(examples, Evaluation) else []
    short = dict(zip(names, told_apart(names, _NAME_WIDTH), strict=True))
    for name in sorted(names, key=len, reverse=True):
        label = label.replace(name, short[name])
    return label


def _remove(workspace: Workspace, condition: Condition) -> None:
    workspace.select(tuple(each for each in workspace.view.selection if each != condition))


def _add(workspace: Workspace, new: Condition) -> None:
    """Add a filter condition, replacing any that differs from it only in its value.

    Conditions on words in the input are never replaced, so several words can be required.
    """

    def stays(old: Condition) -> bool:
        return old.relation is Relation.HAS or replace(old, value=new.value) != new

    workspace.select((*filter(stays, workspace.view.selection), new))


def _search(workspace: Workspace) -> None:
    searches = (each for each in workspace.view.selection if each.relation is Relation.MENTIONS)
    current = next((each.value for each in searches), "")

    def search(text: str) -> None:
        if text.strip():
            _add(workspace, Condition.mentions(text))
        else:
            _remove(workspace, Condition.mentions(current))

    entry(st.text_input, "Search", current, search, width=140, **SEARCH_BOX)


def _filters(workspace: Workspace, result: AnyResult) -> None:
    """Show the inputs for filtering examples. Each adds a filter when used, and is then cleared."""

    def add_words(text: str) -> None:
        if text.strip():
            _add(workspace, Condition.has(text.strip()))

    hint = "Matches whole words in what the system was given. Search also looks in the outputs."
    entry(st.text_input, "The input has the words", "", add_words, help=hint)
    names = result.annotated_rows.feature_names()
    if isinstance(result, Scores):
        names.append(result.evaluation.error_feature(result.focus.metric))
        errors = wrong(result.focus.system.name)
        button(f"Only the errors of {errors.system}", _add, workspace, errors)
    if not names:
        return
    feature = st.selectbox("Feature", names, key=workspace.key("by"))
    system = result.listing.describes(feature)

    def add_value(relation: Relation, value: str | float | None) -> None:
        if value is not None:
            text = value if isinstance(value, str) else exact(value)
            _add(workspace, Condition(feature, relation, text, system))

    slices = list(slice_rows(result.annotated_rows, feature, system))
    dropdown("is", slices, None, partial(add_value, Relation.EQUALS))
    if numbers_of(result.annotated_rows.feature(feature, system)) is not None:
        for label, relation in (("is above", Relation.ABOVE), ("is at most", Relation.AT_MOST)):
            entry(st.number_input, label, None, partial(add_value, relation), step=1.0, format="%g")
