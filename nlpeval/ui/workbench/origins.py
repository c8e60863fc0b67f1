"""Where a task's data comes from. Each origin keeps a workspace of its own."""

from dataclasses import replace
from functools import partial

import streamlit as st

from nlpeval.core.analysis import Analysis
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.reporting.html import marks
from nlpeval.store.address import KEYS as VIEW_KEYS
from nlpeval.store.address import view_from_query
from nlpeval.store.downloads import catalogue as downloads
from nlpeval.tasks.arguments import request_on, sample_request
from nlpeval.tasks.editing import file_names, without_sample
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.state import address, opening, results
from nlpeval.ui.state.owner import command_line_analysis, store
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import bound_list
from nlpeval.ui.widgets.prose import heading, note, plain
from nlpeval.ui.workbench.controls import files

OPENED, UPLOAD, PASTE, PUBLIC = "Command line", "Your files", "Paste", "Public data"


def choose_data(task: AnyTask, *, tab: str | None = None) -> Workspace | None:
    """Draw the choice in the sidebar. Gives nothing while a public set waits to be downloaded.

    A page that opens the task on a `tab` of its own choosing gets workspaces of its own.
    """
    place = f"{task.name}:{tab}"
    samples = {sample.title: sample for sample in task.samples}
    public = [each for each in downloads.catalogue().values() if each.task == task.name]
    handed = command_line_analysis()
    offered = {
        OPENED: handed and handed.request.task == task.name,
        **samples,
        UPLOAD: True,
        PASTE: any(slot.takes_text for slot in files.open_slots(task)),
        PUBLIC: public,
    }
    origins = [origin for origin, is_offered in offered.items() if is_offered]
    origin = _choose_origin(f"{task.page.path}:{tab}:origin", origins)
    opening_tab = tab or task.opens_on
    first_view = View(tabs=(opening_tab,) if opening_tab else ())
    workspace = Workspace(
        name=f"{place}:{origin}",
        task=task,
        first=Analysis(Request(task=task.name), first_view),
        origin={address.DATA: [origin]},
        is_default=origin == origins[0],
        is_pasted=origin == PASTE,
    )
    if origin in samples:
        first = Analysis(sample_request(task, samples[origin]), first_view)
        workspace = _caught_up(replace(workspace, first=first))
        _warn_of_mixing(workspace)
        return _described(workspace, samples[origin].description)
    if origin == OPENED and handed:
        return _caught_up(_handed_over(workspace, handed))
    if origin == PUBLIC:
        return _public_set(workspace, public)
    _caught_up(workspace)
    if origin == UPLOAD:
        _offer_earlier_files(workspace)
    return workspace


def _choose_origin(key: str, origins: list[str]) -> str:
    """An analysis that is linked to without its origin is the visitor's own."""
    origin = address.remembered_choice(key, address.DATA, origins, origins[0])
    if address.arrived_with(address.ANALYSIS) and address.arrived_with(address.DATA) != origin:
        origin = st.session_state[key] = UPLOAD
    choose = partial(address.choose, key)
    st.sidebar.selectbox("Data", **bound_list(f"{key}:list", origins, origin, choose))
    return origin


def _offer_earlier_files(workspace: Workspace) -> None:
    """Offer files that another task of this page refused, if this task accepts them."""
    task = workspace.task
    slots = (*task.slots, *task.system_slots)
    key = f"{task.page.path}:uploads:{[(slot.name, slot.several) for slot in slots]}"
    if workspace.request.all_files():
        st.session_state[key] = task, workspace.work
        return
    other, work = st.session_state.get(key, (task, None))
    if other is task or not work.request.all_files() or _accepts(other, work.request):
        return
    files = replace(work.request.only(*slots), task=task.name)
    if _accepts(task, files):
        st.button(
            plain(f"Use the files that you gave for {other.title}"),
            on_click=partial(workspace.edit, lambda _: files),
        )


def _accepts(task: AnyTask, request: Request) -> bool:
    try:
        results.run(task, request)
    except InputError:
        return False
    return True


def _handed_over(empty: Workspace, handed: Analysis) -> Workspace:
    view = replace(handed.view, tabs=handed.view.tabs or empty.first.view.tabs)
    workspace = replace(empty, first=replace(handed, view=view))
    is_new = workspace.key("work") not in st.session_state
    analysis_id = opening.stored_once(workspace.first, id(handed)) if is_new else None
    if analysis_id and (stored := store().load(analysis_id)):
        workspace.work.open(analysis_id, stored)
    return workspace


def _caught_up(workspace: Workspace) -> Workspace:
    """With what the address says on arrival, and with what another tab has changed."""
    work, query = workspace.work, address.arrival()
    if query is not None:
        view = workspace.first.view
        linked = opening.linked()
        if linked and linked[1].request.task == workspace.task.name:
            work.open(*linked)
            view = replace(linked[1].view, tabs=linked[1].view.tabs or view.tabs)
        elif address.ANALYSIS in query:
            work.is_gone = True
        work.view = view_from_query(query) if query.keys() & set(VIEW_KEYS) else view
        outdated = {old: new for old, new in work.new_names.items() if not work.request.system(old)}
        work.view, work.shows_reading = work.view.renamed(outdated), False
    work.refresh()
    if work.is_gone:
        work.is_gone = False
        st.warning("That analysis is not stored here. It was deleted, or is on another server.")
    return workspace


def _warn_of_mixing(workspace: Workspace) -> None:
    """A file that is added to a sample may have been meant to take its place."""
    sample = workspace.first.request
    names, of_sample = set(file_names(workspace.request)), set(file_names(sample))
    if names & of_sample and names - of_sample:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(marks.warning("Your files are read together with the sample's."))
            remove = partial(without_sample, workspace.task, sample=sample)
            st.button("Remove the sample", on_click=partial(workspace.edit, remove))


def _described(workspace: Workspace, description: str) -> Workspace:
    has_other_files = file_names(workspace.request) != file_names(workspace.first.request)
    with st.sidebar:
        note(f"Changed by you. It began as: {description}" if has_other_files else description)
    return workspace


def _public_set(empty: Workspace, sets: list[downloads.PublicSet]) -> Workspace | None:
    by_name, key = {each.name: each for each in sets}, empty.key("set")
    name = address.remembered_choice(key, address.PUBLIC_SET, list(by_name), sets[0].name)
    st.sidebar.selectbox(
        "Public set",
        format_func=lambda name: by_name[name].title,
        **bound_list(f"{key}:list", list(by_name), name, partial(address.choose, key)),
    )
    chosen = by_name[name]
    origin = {**empty.origin, address.PUBLIC_SET: [name]}
    workspace = replace(empty, name=empty.key(name), origin=origin)
    if chosen.ready:
        # Named by folder and file, since a visitor has no business with the server's paths.
        by_slot = {
            slot: [File(f"{path.parent.name}/{path.name}", path) for path in paths]
            for slot, paths in chosen.paths().items()
        }
        request = request_on(empty.task, by_slot, chosen.settings)
        workspace = replace(workspace, first=replace(empty.first, request=request))
    elif not opening.linked() and workspace.key("work") not in st.session_state:
        address.write(origin)
        _offer_download(chosen)
        return None
    return _described(_caught_up(workspace), f"Credit: {chosen.credit} Terms: {chosen.terms}")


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
