"""The choice of where a task's data comes from. Each source has a workspace of its own."""

from dataclasses import replace
from functools import partial

import streamlit as st

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Inputs, Request
from nlpeval.reporting.html import marks
from nlpeval.store.database import StoreError
from nlpeval.store.downloads import catalogue as downloads
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.arguments import request_on, sample_request
from nlpeval.tasks.editing import file_names, without_sample
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.prose import heading, note, warning
from nlpeval.ui.state.address import ANALYSIS, DATA, PUBLIC_SET, Query
from nlpeval.ui.state.owner import command_line_analysis, store
from nlpeval.ui.state.session import PageState, address, session
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, dropdown, row
from nlpeval.ui.workbench.controls.files import shared_slots

# These names are in users' links.
COMMAND_LINE, UPLOAD, PASTE, PUBLIC = "Command line", "Your files", "Paste", "Public data"


def linked_analysis() -> Analysis | None:
    """Return the stored analysis that the URL names, if the user has just opened that URL."""
    return store().load(address().arrived_with(ANALYSIS) or "")


def choose_data(task: AnyTask, *, tab: str | None = None) -> Workspace | None:
    """Show the sidebar's menu of data sources, and return the chosen source's workspace.

    Returns `None` if the chosen public data set has not been downloaded yet. Workspaces are kept
    separately for each value of `tab`, which is the tab that the page opens on.
    """
    samples = {sample.title: sample for sample in task.samples}
    public = {each.name: each for each in downloads.catalogue().values() if each.task == task.name}
    opened = command_line_analysis()
    offered = {
        COMMAND_LINE: opened and opened.request.task == task.name,
        **samples,
        UPLOAD: True,
        PASTE: any(slot.takes_text for slot in shared_slots(task)),
        PUBLIC: public,
    }
    sources = [source for source, is_offered in offered.items() if is_offered]
    state = PageState.named(f"{task.page.path}:{tab}:data").enter()
    if address().arrived_with(ANALYSIS) and state.get(DATA) not in sources:
        state.set(DATA, UPLOAD)
    source = state.choice(DATA, sources)
    with st.sidebar:
        dropdown("Data", sources, source, partial(state.set, DATA))

    name, description = f"{task.name}:{tab}:{source}", ""
    query: Query = {DATA: [source]}
    initial = Analysis(Request(task=task.name))
    if source in samples:
        initial = Analysis(sample_request(task, samples[source]))
        description = samples[source].description
    elif source == COMMAND_LINE and opened:
        initial = opened
    elif source == PUBLIC:
        chosen = public[state.choice(PUBLIC_SET, public)]
        with st.sidebar:
            titles = {key: each.title for key, each in public.items()}
            dropdown("Public set", titles, chosen.name, partial(state.set, PUBLIC_SET))
        name, query = f"{name}:{chosen.name}", {**query, PUBLIC_SET: [chosen.name]}
        description = f"Credit: {chosen.credit} Terms: {chosen.terms}"
        if chosen.ready:
            initial = Analysis(_public_request(task, chosen))
        elif name not in session().states and not linked_analysis():
            address().push(query)
            _offer_download(chosen)
            return None

    is_new = name not in session().states
    workspace = Workspace.named(name, _opening_on(initial, tab or task.opens_on))
    workspace.values, workspace.fixed = query, Inputs()
    workspace.is_default, workspace.is_pasted = source == sources[0], source == PASTE
    if is_new and source == COMMAND_LINE:
        _share_between_tabs(workspace)
    workspace.enter().refresh()
    if workspace.is_missing:
        workspace.is_missing = False
        st.warning("That analysis is not stored here. It was deleted, or is on another server.")
    if description:
        _describe(workspace, description, is_sample=source in samples)
    return workspace


def _opening_on(analysis: Analysis, tab: str | None) -> Analysis:
    view = analysis.view
    return replace(analysis, view=replace(view, tabs=(tab,))) if tab and not view.tabs else analysis


def _share_between_tabs(workspace: Workspace) -> None:
    """Load the analysis that was passed on the command line, storing it only once.

    All browser tabs then edit the same stored analysis, instead of each making a copy.
    """
    analysis_id = _store_once(workspace.initial, id(command_line_analysis()))
    if analysis_id and (stored := store().load(analysis_id)):
        workspace.load(analysis_id, stored)


@st.cache_resource(show_spinner=False)
def _store_once(_analysis: Analysis, identity: int) -> str | None:
    try:
        return store().create(_analysis)
    except StoreError:  # The first edit or tag tries again, and says why it fails.
        return None


def _describe(workspace: Workspace, description: str, *, is_sample: bool) -> None:
    """Describe the data, and warn if the user's files were added to a sample's."""
    initial = workspace.initial.request
    names, initial_names = set(file_names(workspace.request)), set(file_names(initial))
    with st.sidebar:
        note(
            description if names == initial_names else f"Changed by you. Originally: {description}"
        )
    if is_sample and names & initial_names and names - initial_names:
        with row():
            warning("Your files are read together with the sample's files.")
            remove = partial(without_sample, workspace.task, sample=initial)
            button("Remove the sample", workspace.edit, remove)


def _public_request(task: AnyTask, public: downloads.PublicSet) -> Request:
    """Name each file by its folder and file name only, so that visitors see no server paths."""
    files = {
        slot: [File(f"{path.parent.name}/{path.name}", path) for path in paths]
        for slot, paths in public.paths().items()
    }
    return request_on(task, files, public.settings)


def _offer_download(public: downloads.PublicSet) -> None:
    heading(public.title)
    st.html(marks.rows([("Size", public.size), ("Terms", public.terms), ("Credit", public.credit)]))
    if not st.button("Download", type="primary", icon=":material/download:"):
        return
    bar, shown = st.progress(0, "Downloading"), set[int]()

    def advance(done: int, total: int) -> None:
        if (percent := 100 * done // total) not in shown:
            shown.add(percent)
            bar.progress(percent, "Downloading")

    try:
        downloads.fetch(public, advance)
    except InputError as error:
        bar.error("The download failed.")
        st.code(error.message, language=None, wrap_lines=True)  # So that its URLs can be copied.
    else:
        st.rerun()
