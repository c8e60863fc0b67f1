"""The one page of every task: the answer, its tabs, and the examples beside the chart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from nlpeval.core.notices import ChooseColumn, InputError, SetOption
from nlpeval.core.options import Slot
from nlpeval.core.view import with_selection
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.sections import RowOrder, Section, Tab
from nlpeval.reporting.tabs import tags
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.state import address
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import bound_buttons
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import lead, note, plain
from nlpeval.ui.workbench.controls import files, notices
from nlpeval.ui.workbench.examples import examples
from nlpeval.ui.workbench.origins import choose_data
from nlpeval.ui.workbench.reading import reading_view
from nlpeval.ui.workbench.saving import unsaved_warning
from nlpeval.ui.workbench.sections import ChartLinks, listen_to, show_sections
from nlpeval.ui.workbench.sidebar import sidebar
from nlpeval.ui.workbench.unassigned_tags import offer_to_assign
from nlpeval.utils.wording import listed

_NONE = "No example meets the selection."


def workbench(task: AnyTask, *, tab: str | None = None) -> None:
    """A page with a question of its own names the `tab` that answers it."""
    if (workspace := choose_data(task, tab=tab)) is None:
        return
    address.write(workspace.query())
    with st.container():
        unsaved_warning(workspace)
    if result := load(workspace):
        analysis(workspace, result, answering_tab=tab)


def load(workspace: Workspace) -> AnyResult | None:
    """Run the request and draw the sidebar. Without a result, say what is missing or wrong."""
    if workspace.is_pasted:
        files.paste_boxes(workspace)
    result, problem = None, None
    try:
        with working("Scoring"):
            result = workspace.result()
            whole = result.under(result.view.selecting(()))
            _ = whole.summary, whole.notices  # The slow part, while the spinner is there.
    except InputError as error:
        result, problem = None, error
    with st.sidebar:
        sidebar(workspace, result)
    if problem:
        with st.container():
            _explain(workspace, problem)
        if workspace.work.shows_reading:
            st.toast(plain(problem.message))  # The list that caused it may be far down the page.
            reading_view(workspace, None)
        if workspace.takes_uploads:
            files.all_uploaders(workspace, columns=3)
    return result


def _explain(workspace: Workspace, error: InputError) -> None:
    """Show a prompt if input is missing, a question if it is ambiguous, and otherwise the error."""
    task, request, remedy = workspace.task, workspace.request, error.remedy
    lacks_systems = task.system_slots and not request.systems
    lacks_a_column = isinstance(remedy, ChooseColumn) and remedy.columns and not remedy.value
    if missing := task.missing(request):
        _prompt_for(missing)
    elif lacks_systems and lacks_a_column:
        _prompt_for(task.system_slots[:1])
        label, key = "Or choose the columns of the file that you added", workspace.key("columns")
        fold = st.expander(label, type="compact", key=key, on_change="rerun")
        if fold.open:
            with fold:
                notices.question(workspace, error)
    elif error.choices or lacks_a_column:
        notices.question(workspace, error)
    elif isinstance(remedy, SetOption) and task.slot(remedy.name) in files.open_slots(task):
        st.info(plain(error.message))
    else:
        if lacks_systems:
            _prompt_for(task.system_slots[:1])
            note(f"Without them: {error.message}")
        else:
            st.error(plain(error.message))
        if remedy:
            notices.remedy_control(workspace, remedy, key="error")


def _prompt_for(slots: Sequence[Slot]) -> None:
    st.info(f"Add the {listed(slot.label.lower() for slot in slots)} to see the analysis.")


def analysis(workspace: Workspace, result: AnyResult, *, answering_tab: str | None = None) -> None:
    """The answer of a tab that leads, or of `answering_tab`, takes the summary's place."""
    answer = st.container()
    notices.warnings(result.notices, workspace)
    tabs = {tab.name: tab for tab in result.tabs()}
    tab = next(tabs[name] for name in (*workspace.view.tabs, *tabs) if name in tabs)
    with st.container(horizontal=True, vertical_alignment="center"):
        _tab_buttons(workspace, list(tabs.values()), tab)
        notices.information(result.notices, workspace)
    if workspace.work.shows_reading:
        with answer:
            lead(_summary(result))
        reading_view(workspace, result)
        return
    with working("Working"):
        summary, sections = _summary(result), _sections(result, tab)
    if (tab.leads or tab.name == answering_tab) and sections[0].answer:
        summary = with_selection(result.view.obeyed, sections[0].answer)
        sections = [replace(sections[0], answer=""), *sections[1:]]
    with answer:
        lead(summary)
    left, right = st.columns([11, 10], gap="medium")
    with left, st.container(gap="xsmall"):
        _part_buttons(workspace, list(tabs.values()), tab)
        if tab.name == tags.NAME:
            offer_to_assign(workspace, result)
        charts = show_sections(workspace, sections, key=tab.name)
    order = next((each.order for each in sections if each.order), None)
    with right:
        _examples_beside(workspace, charts, order, drawn_for=_seen_elsewhere(workspace, charts))


@st.fragment
def _examples_beside(
    workspace: Workspace, charts: ChartLinks, order: RowOrder | None, *, drawn_for: object
) -> None:
    """A click on a mark or in the list redraws only the list, if that is all that it changes."""
    workspace.work.refresh()
    if workspace.work.is_gone or _seen_elsewhere(workspace, charts) != drawn_for:
        st.rerun()
    with st.container(key="examples", gap="xsmall"):
        examples(workspace, workspace.result(), order)
    listen_to(workspace, charts)
    if workspace.is_kept:  # Last, since a new address makes the browser draw the whole page again.
        address.write(workspace.query())
    workspace.work.save_view()


def _seen_elsewhere(workspace: Workspace, charts: ChartLinks) -> object:
    """What the rest of the page depends on. Picks show in a list of links, or after "Where"."""
    view = replace(workspace.view, order=None, page=1)
    return workspace.request, view.picking(()) if charts and not view.obeyed else view


def _summary(result: AnyResult) -> str:
    """A first click leaves the answer as it is. Once it says "where", it says all of it."""
    told = result.under(replace(result.view, picked=())) if result.view.obeyed else result
    return told.summary if len(told.listing.selected()) else _NONE


def _sections(result: AnyResult, tab: Tab[Any]) -> Sequence[Section]:
    has_rows = len(result.under(result.view.picking(())).listing.selected())
    return result.sections(tab.name) if has_rows else [Section(title=tab.title)]


def _parent(tab: Tab[Any], tabs: Sequence[Tab[Any]]) -> str:
    return next((each.name for each in tabs if each.name == tab.part_of), tab.name)


def _tab_buttons(workspace: Workspace, tabs: Sequence[Tab[Any]], current: Tab[Any]) -> None:
    titles = {tab.name: tab.title for tab in tabs if _parent(tab, tabs) == tab.name}
    lit = None if workspace.work.shows_reading else _parent(current, tabs)
    st.segmented_control(
        "View",
        list(titles),
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **bound_buttons(workspace.key("tab"), lit, workspace.open_tab),
    )


def _part_buttons(workspace: Workspace, tabs: Sequence[Tab[Any]], current: Tab[Any]) -> None:
    parent = _parent(current, tabs)
    titles = {
        tab.name: tab.short_title or tab.title for tab in tabs if _parent(tab, tabs) == parent
    }
    with st.container():
        if len(titles) > 1:
            st.pills(
                "Part",
                list(titles),
                required=True,
                format_func=titles.__getitem__,
                label_visibility="collapsed",
                **bound_buttons(workspace.key("part", parent), current.name, workspace.open_tab),
            )
