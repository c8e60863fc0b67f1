"""The controls that save an analysis as a file, and that list, open and delete stored analyses."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from nlpeval.store.analyses import AnalysisSummary
from nlpeval.store.saved import archive
from nlpeval.tasks import registry
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.prose import note
from nlpeval.ui.state.address import ANALYSIS
from nlpeval.ui.state.owner import is_owner, store
from nlpeval.ui.state.session import session
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, flat, row
from nlpeval.ui.widgets.uploads import open_saved_file, upload_box
from nlpeval.utils.wording import counted

_UNFOLDED_ENTRIES = 8
_ANCHOR = "recent-analyses"


def _megabytes(size: int) -> str:
    return f"{max(size / 1e6, 0.1):,.1f} MB"


def _location() -> str:
    return f"on this computer, in {store().folder}" if is_owner() else "on this server"


def save_menu(workspace: Workspace) -> None:
    """Show the menu that says what is stored, saves it as a file, and deletes it."""
    menu = st.popover("Save", size="small", key=workspace.key("save"), on_change="rerun")
    if not menu.open:
        return
    with menu.container(width=360):
        st.download_button(
            "Save as a file",
            lambda: archive.pack(workspace.analysis, workspace.task),
            file_name=f"{workspace.task.name}{archive.SUFFIX}",
            mime="application/zip",
            type="primary",
            on_click="ignore",
        )
        note("The file holds the data, the settings, the selection, and your tags and notes.")
        for sentence in archive.left_out(workspace.own_request, workspace.task):
            note(sentence)
        if workspace.analysis_id is None:
            note(f"Nothing is stored yet. Any changes that you make will be stored {_location()}.")
            return
        size = _megabytes(store().bytes_used(workspace.analysis_id))
        note(f"Your files, settings, tags and notes ({size}) are stored as you go, {_location()}.")
        note("This page's address opens them again. Anyone who has the address can change them.")
        with row():
            button("Start a new analysis", workspace.start_new)
            if store().owns(workspace.analysis_id):
                _delete_menu("Delete", workspace.delete, key=workspace.key("delete"))


def _delete_menu(label: str, delete: Callable[[], None], *, key: str) -> None:
    """Ask before deleting. The confirming button is never where a double click would land."""
    with st.popover(label, key=f"{key}:menu", **flat("delete")):
        note("This deletes the stored files, tags and notes. Files that you downloaded are kept.")
        button(f"{label} permanently", delete, key=f"{key}:confirm", type="primary")


def opening_controls(entries: Sequence[AnalysisSummary]) -> None:
    """Show a link down to the list of stored analyses, and a menu that opens a saved file."""
    if entries:
        st.markdown(f"[Recent analyses ({len(entries):,}) ↓](#{_ANCHOR})", width="content")
    with st.popover("Open a saved analysis", icon=":material/folder_open:"):
        upload_box(f"A {archive.SUFFIX} file", open_saved_file, key="saved-file")


def stored_analyses(entries: Sequence[AnalysisSummary]) -> None:
    """List this user's analyses, with a note if the server may hold other users' analyses too."""
    if entries:
        st.subheader("Recent analyses", anchor=_ANCHOR)
        for entry in entries[:_UNFOLDED_ENTRIES]:
            _entry(entry)
        if older := entries[_UNFOLDED_ENTRIES:]:
            with st.expander(f"{len(older):,} older", type="compact"):
                for entry in older:
                    _entry(entry)
        with row():
            size = store().bytes_used() if is_owner() else sum(entry.bytes for entry in entries)
            note(f"{_megabytes(size)} of files, tags and notes are stored {_location()}.")
            _delete_menu("Delete all", store().delete_all, key="delete-all")
    if not is_owner():
        note(
            "Only analyses created in this browser are listed. If you started this server, open "
            "the link that it printed in the terminal to see all of yours."
        )
    elif count := store().visitors_analyses():
        with row():
            note(f"Analyses stored by visitors: {count:,}.")
            delete = store().delete_visitors_analyses
            _delete_menu("Delete visitors' analyses", delete, key="visitors")


def _entry(entry: AnalysisSummary) -> None:
    def open_entry() -> None:
        session().destination = TASKS[entry.task].page.path, {ANALYSIS: [entry.id]}

    task = registry.TASKS.get(entry.task)
    changed = f"{entry.changed.astimezone():%d %b %Y, %H:%M}".lstrip("0")
    facts = [task.title if task else entry.task, changed, _megabytes(entry.bytes)]
    if entry.annotated:
        facts.append(f"{counted(entry.annotated, 'example')} with a tag or a note")
    with row(gap="xsmall"):
        button(entry.title, open_entry, key=f"open:{entry.id}", disabled=task is None)
        note(" · ".join(facts))
        _delete_menu("Delete", partial(store().delete, entry.id), key=f"delete:{entry.id}")
