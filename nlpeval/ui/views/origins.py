"""Where a task's data comes from. Each origin keeps a workspace of its own."""

from dataclasses import replace

import streamlit as st

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.reporting import marks
from nlpeval.store import downloads
from nlpeval.store.opened import opened
from nlpeval.tasks.arguments import request_on, sample_request
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.widgets import files
from nlpeval.ui.widgets.controls import KEPT
from nlpeval.ui.widgets.prose import heading, note
from nlpeval.ui.workspace import Workspace

OPENED, UPLOAD, PASTE, PUBLIC = "Command line", "Your files", "Paste", "Public data"


def choose_data(task: AnyTask, *, tab: str | None = None) -> Workspace | None:
    """Draw the choice in the sidebar. Gives nothing while a public set waits to be downloaded.

    A page that opens the task on a `tab` of its own choosing gets workspaces of its own.
    """
    place = f"{task.name}:{tab}"
    samples = {sample.title: sample for sample in task.samples}
    public = [each for each in downloads.catalogue().values() if each.task == task.name]
    handed = opened()
    offered = {
        OPENED: handed and handed.request.task == task.name,
        **samples,
        UPLOAD: True,
        PASTE: any(slot.takes_text for slot in files.open_slots(task)),
        PUBLIC: public,
    }
    origins = [origin for origin, is_offered in offered.items() if is_offered]
    origin = st.sidebar.selectbox("Data", origins, key=f"{place}:origin", **KEPT)
    opening = tab or task.opens_on
    empty = Workspace(
        name=f"{place}:{origin}",
        task=task,
        first_request=Request(task=task.name),
        first_view=View(tabs=(opening,) if opening else ()),
        is_pasted=origin == PASTE,
    )
    if origin in samples:
        workspace = replace(empty, first_request=sample_request(task, samples[origin]))
        _describe(workspace, samples[origin].description)
        return workspace
    if origin == OPENED and handed:
        view = replace(handed.view, tabs=handed.view.tabs or empty.first_view.tabs)
        return replace(empty, first_request=handed.request, first_view=view)
    if origin == PUBLIC:
        return _public_set(empty, public)
    return empty


def _describe(workspace: Workspace, description: str) -> None:
    with st.sidebar:
        has_other_files = workspace.request.all_files() != workspace.first_request.all_files()
        note(f"Changed by you. It began as: {description}" if has_other_files else description)


def _public_set(empty: Workspace, sets: list[downloads.PublicSet]) -> Workspace | None:
    by_title = {each.title: each for each in sets}
    chosen = by_title[st.sidebar.selectbox("Public set", by_title, key=empty.key("set"), **KEPT)]
    if not chosen.ready:
        _offer_download(chosen)
        return None
    # Named by folder and file, since a visitor has no business with the server's paths.
    by_slot = {
        slot: [File(f"{path.parent.name}/{path.name}", path) for path in paths]
        for slot, paths in chosen.paths().items()
    }
    request = request_on(empty.task, by_slot, chosen.settings)
    workspace = replace(empty, name=empty.key(chosen.name), first_request=request)
    _describe(workspace, f"Credit: {chosen.credit} Terms: {chosen.terms}")
    return workspace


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
        st.code(error.message, language=None, wrap_lines=True)  # Its addresses can be copied.
    else:
        st.rerun()
