"""The layout of an analysis page: the headline, the tabs, and the examples beside the chart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from nlpeval.core.notices import ChooseColumn, InputError, SetOption
from nlpeval.core.options import Slot
from nlpeval.core.view import with_selection
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.sections import RowOrder, Section, Tab
from nlpeval.reporting.tabs import tags
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.prose import lead, note, plain, warning
from nlpeval.ui.state.session import address
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, fold, row, segments
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.workbench.cards import offer_to_assign_tags
from nlpeval.ui.workbench.controls import files, notices
from nlpeval.ui.workbench.controls.reading import reading_view
from nlpeval.ui.workbench.error_panel import select_wanted_error
from nlpeval.ui.workbench.examples import examples
from nlpeval.ui.workbench.sections import ChartLinks, listen_to, show_sections
from nlpeval.ui.workbench.sidebar import sidebar
from nlpeval.ui.workbench.sources import choose_data
from nlpeval.utils.wording import listed


def workbench(task: AnyTask, *, tab: str | None = None) -> None:
    """Draw a task's analysis page.

    If `tab` is given, the page opens on that tab, and that tab's summary sentence is the headline.
    """
    if (workspace := choose_data(task, tab=tab)) is None:
        return
    address().push(workspace.query())
    with st.container():
        if workspace.save_error:
            with row():
                warning(f"The last change would not survive a reload. {workspace.save_error}")
                button("Try again", workspace.save_again)
    if result := score(workspace):
        if isinstance(result, Scores):
            select_wanted_error(workspace, result)
        show_analysis(workspace, result, answering_tab=tab)


def score(workspace: Workspace) -> AnyResult | None:
    """Run the request and draw the sidebar. If there is no result, say what is missing or wrong."""
    if workspace.is_pasted:
        files.paste_boxes(workspace)
    result, problem = None, None
    try:
        with working("Scoring"):
            result = workspace.result()
            whole = result.under(result.view.selecting(()))
            _ = whole.summary, whole.notices  # Do the slow part while the spinner is shown.
    except InputError as error:
        result, problem = None, error
    with st.sidebar:
        sidebar(workspace, result)
    if problem:
        with st.container():
            _show_problem(workspace, problem)
        if workspace.shows_reading:
            st.toast(plain(problem.message))  # The menu that caused it may be far down the page.
            reading_view(workspace, None)
        if workspace.takes_uploads:
            files.all_uploaders(workspace, columns=3)
    return result


def _show_problem(workspace: Workspace, error: InputError) -> None:
    """Show a prompt if input is missing, a question if it is ambiguous, and otherwise the error."""
    task, request, remedy = workspace.task, workspace.request, error.remedy
    lacks_systems = task.system_slots and not request.systems
    lacks_a_column = isinstance(remedy, ChooseColumn) and remedy.columns and not remedy.value
    if missing := task.missing(request):
        _prompt_for(missing)
    elif lacks_systems and lacks_a_column:
        _prompt_for(task.system_slots[:1])
        columns = fold("Or choose the columns of the file that you added", workspace.key("columns"))
        if columns.open:
            with columns:
                notices.question(workspace, error)
    elif error.choices or lacks_a_column:
        notices.question(workspace, error)
    elif isinstance(remedy, SetOption) and task.slot(remedy.name) in files.shared_slots(task):
        st.info(plain(error.message))
    else:
        if lacks_systems:
            _prompt_for(task.system_slots[:1])
            note(f"Your file cannot be scored on its own: {error.message}")
        else:
            st.error(plain(error.message))
        if remedy:
            notices.remedy_control(workspace, remedy, key="error")


def _prompt_for(slots: Sequence[Slot]) -> None:
    st.info(f"Add the {listed(slot.label.lower() for slot in slots)} to see the analysis.")


def show_analysis(
    workspace: Workspace, result: AnyResult, *, answering_tab: str | None = None
) -> None:
    """Draw the headline, the tabs and the examples.

    The headline is normally the summary of the whole result. The open tab's own summary sentence is
    used instead if the tab's `leads` flag is set, or if its name is `answering_tab`.
    """
    answer = st.container()
    notices.warnings(result.notices, workspace)
    tabs = {tab.name: tab for tab in result.tabs()}
    tab = next(tabs[name] for name in (*workspace.view.tabs, *tabs) if name in tabs)
    groups: dict[str, list[Tab[Any]]] = {}  # Each top-level tab, and the tabs that are part of it.
    for each in tabs.values():
        groups.setdefault(each.part_of if each.part_of in tabs else each.name, []).append(each)
    group = next(name for name, parts in groups.items() if tab in parts)
    with row():
        titles = {name: each.title for name, each in tabs.items() if name in groups}
        chosen = None if workspace.shows_reading else group
        segments("View", titles, chosen, workspace.open_tab, key=workspace.key("tab"))
        notices.information(result.notices, workspace)
    if workspace.shows_reading:
        with answer:
            lead(_summary(result))
        reading_view(workspace, result)
        return
    with working("Analysing"):
        summary, sections = _summary(result), _sections(result, tab)
    if (tab.leads or tab.name == answering_tab) and sections[0].answer:
        summary = with_selection(result.view.obeyed, sections[0].answer)
        sections = [replace(sections[0], answer=""), *sections[1:]]
    with answer:
        lead(summary)
    left, right = st.columns([11, 10], gap="medium")
    with left, st.container(gap="xsmall"):
        with st.container():
            titles = {each.name: each.short_title or each.title for each in groups[group]}
            if len(titles) > 1:
                key = workspace.key("part", group)
                segments("Part", titles, tab.name, workspace.open_tab, key=key, widget=st.pills)
        if tab.name == tags.NAME:
            offer_to_assign_tags(workspace, result)
        charts = show_sections(workspace, sections, key=tab.name)
    order = next((each.order for each in sections if each.order), None)
    with right:
        _examples_fragment(workspace, charts, order, drawn_for=_page_inputs(workspace, charts))


@st.fragment
def _examples_fragment(
    workspace: Workspace, charts: ChartLinks, order: RowOrder | None, *, drawn_for: object
) -> None:
    """Draw the examples. A click that changes nothing else redraws only this part of the page."""
    workspace.refresh()
    if workspace.is_missing or _page_inputs(workspace, charts) != drawn_for:
        st.rerun()
    with st.container(key="examples", gap="xsmall"):
        examples(workspace, workspace.result(), order)
    listen_to(workspace, charts)
    if workspace.can_be_stored:  # This comes last, because a new address redraws the whole page.
        address().push(workspace.query())
    workspace.save_view()


def _page_inputs(workspace: Workspace, charts: ChartLinks) -> object:
    """Return the state whose change means that the whole page must be redrawn.

    Other changes redraw only the list of examples. A click on a chart is usually such a change, so
    its selection is left out of the state. It is included if the tab has no clickable chart, or if
    other filters are active, because the headline then lists all the filters.
    """
    view = replace(workspace.view, order=None, page=1)
    return workspace.request, view.picking(()) if charts and not view.obeyed else view


def _summary(result: AnyResult) -> str:
    """Return the page's headline.

    If filters are active, the headline describes the filtered examples, including any selection
    made by a click on a chart. If that click is the only selection, the headline ignores it.
    """
    shown = result.under(replace(result.view, picked=())) if result.view.obeyed else result
    return shown.summary if len(shown.listing.selected()) else "No example matches the selection."


def _sections(result: AnyResult, tab: Tab[Any]) -> Sequence[Section]:
    has_rows = len(result.under(result.view.picking(())).listing.selected())
    return result.sections(tab.name) if has_rows else [Section(title=tab.title)]
