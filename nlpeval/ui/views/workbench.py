"""The one page of every task: the answer, its tabs, and the examples beside the chart."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.options import Slot
from nlpeval.core.wording import listed
from nlpeval.reporting.result import AnyResult
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.views.examples import examples
from nlpeval.ui.views.origins import choose_data
from nlpeval.ui.views.reading import reading_view
from nlpeval.ui.views.sections import section
from nlpeval.ui.views.sidebar import sidebar
from nlpeval.ui.widgets import files, notices
from nlpeval.ui.widgets.binding import bound_buttons
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import lead, note, plain
from nlpeval.ui.workspace import Workspace


def workbench(task: AnyTask, *, tab: str | None = None) -> None:
    """A page with a question of its own names the `tab` that answers it."""
    workspace = choose_data(task, tab=tab)
    if workspace and (result := load(workspace)):
        analysis(workspace, result, answering_tab=tab)


def load(workspace: Workspace) -> AnyResult | None:
    """Run the request and draw the sidebar. Without a result, say what is missing or wrong."""
    if workspace.is_pasted:
        files.paste_boxes(workspace)
    result, problem = None, None
    try:
        with working("Scoring"):
            result = workspace.result()
            _ = result.summary, result.notices  # The slow part, while the spinner is there.
    except InputError as error:
        result, problem = None, error
    with st.sidebar:
        sidebar(workspace, result)
    if problem:
        with st.container():
            _explain(workspace, problem)
        if workspace.shows_reading:
            reading_view(workspace, None)
        if workspace.takes_uploads:
            files.all_uploaders(workspace, columns=3)
    return result


def _explain(workspace: Workspace, error: InputError) -> None:
    """Input that is only half given gets a prompt, and not an error."""
    task, request, remedy = workspace.task, workspace.request, error.remedy
    if missing := task.missing(request):
        _prompt_for(missing)
        return
    if isinstance(remedy, SetOption) and task.slot(remedy.name) in files.open_slots(task):
        st.info(plain(error.message))
        return
    if task.system_slots and not request.systems:
        _prompt_for(task.system_slots[:1])
        note(f"Without them: {error.message}")
    else:
        st.error(plain(error.message))
    if remedy:
        notices.remedy_control(workspace, remedy, key="error")


def _prompt_for(slots: Sequence[Slot]) -> None:
    st.info(f"Add the {listed(slot.label.lower() for slot in slots)} to see the analysis.")


def analysis(workspace: Workspace, result: AnyResult, *, answering_tab: str | None = None) -> None:
    """While `answering_tab` is open, its answer takes the place of the result's summary."""
    answer = st.container()
    notices.warnings(result.notices, workspace)
    with st.container(horizontal=True, vertical_alignment="center"):
        tab = _choose_tab(workspace, result)
        notices.information(result.notices, workspace)
    if workspace.shows_reading:
        with answer:
            lead(result.summary)
        reading_view(workspace, result.rows)
        return
    with working("Working"):
        first, *others = sections = result.sections(tab)
    with answer:
        if tab == answering_tab and first.answer:
            lead(first.answer)
            sections = [replace(first, answer=""), *others]
        else:
            lead(result.summary)
    has_examples = any(each.links or each.order for each in sections)
    left, *right = st.columns([11, 10] if has_examples else 1, gap="medium")
    with left:
        for place, each in enumerate(sections):
            section(workspace, each, key=f"{tab}:{place}", is_first=place == 0)
    if has_examples:
        order = next((each.order for each in sections if each.order), None) or result.order()
        with right[0], st.container(key="examples", gap="xsmall"):
            examples(workspace, result, order)


def _choose_tab(workspace: Workspace, result: AnyResult) -> str:
    titles = {tab.name: tab.title for tab in result.tabs()}
    current = next(name for name in (*workspace.view.tabs, *titles) if name in titles)
    st.segmented_control(
        "View",
        list(titles),
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **bound_buttons(
            workspace.key("tab"), None if workspace.shows_reading else current, workspace.open_tab
        ),
    )
    return current
