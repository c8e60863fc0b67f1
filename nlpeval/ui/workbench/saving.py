"""What is stored and where: saving an analysis as a file, opening one, and deleting."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.reporting.html import marks
from nlpeval.store.analyses import AnalysisSummary
from nlpeval.store.saved import archive
from nlpeval.tasks import registry
from nlpeval.ui.state import opening
from nlpeval.ui.state.owner import is_owner, store
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.utils.wording import counted

_RECENT = 8
_ALL = 1000
_ANCHOR = "recent-analyses"


def _megabytes(size: int) -> str:
    return f"{max(size / 1e6, 0.1):,.1f} MB"


def _where() -> str:
    if is_owner():
        return f"on this computer, in {store().folder}"
    return "on this server"


def unsaved_warning(workspace: Workspace) -> None:
    if problem := workspace.work.problem:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(marks.warning(f"The last change would not survive a reload. {problem}"))
            st.button("Try again", on_click=workspace.work.retry)


def save_menu(workspace: Workspace) -> None:
    menu = st.popover("Save", size="small", key=workspace.key("save"), on_change="rerun")
    if not menu.open:
        return
    work = workspace.work
    with menu, st.container(width=360):
        st.download_button(
            "Save as a file",
            lambda: archive.pack(work.analysis, workspace.task),
            file_name=f"{workspace.task.name}{archive.SUFFIX}",
            mime="application/zip",
            type="primary",
            on_click="ignore",
        )
        note("One file with the data, the settings, the selection, and your tags and notes.")
        for sentence in archive.left_out(work.request, workspace.task):
            note(sentence)
        if work.analysis_id is None:
            note(
                f"Nothing is stored yet. Your files, settings, tags and notes will be, {_where()}."
            )
            return
        size = _megabytes(store().bytes_used(work.analysis_id))
        note(f"Your files, settings, tags and notes ({size}) are stored as you go, {_where()}.")
        note("This page's address leads back to them. Anyone you give it to can change them.")
        with st.container(horizontal=True):
            st.button("Start a new analysis", on_click=workspace.start_afresh)
            if store().owns(work.analysis_id):
                key = workspace.key("delete")
                _confirmed("Delete", "Delete for good", workspace.delete, key=key)


def _confirmed(label: str, confirmation: str, act: Callable[[], None], *, key: str) -> None:
    """For what cannot be undone. The second button is never where a double click would land."""

    def attempt() -> None:
        try:
            act()
        except InputError as error:
            st.toast(plain(error.message), duration="long")

    with st.popover(label, key=f"{key}:menu", type="tertiary", icon=":material/delete:"):
        note("The stored files, tags and notes will be gone. Files that you saved stay.")
        st.button(confirmation, key=f"{key}:confirm", type="primary", on_click=attempt)


def recent_entries() -> Sequence[AnalysisSummary]:
    return store().recent(_ALL)


def ways_back(entries: Sequence[AnalysisSummary]) -> None:
    """For the top of the home page, since its list is below the window."""
    if entries:
        st.markdown(f"[Recent analyses ({len(entries):,}) ↓](#{_ANCHOR})", width="content")
    with st.popover("Open a saved analysis", icon=":material/folder_open:"):
        opening.saved_file_uploader()


def stored_analyses(entries: Sequence[AnalysisSummary]) -> None:
    """List this user's analyses, and say what is not listed."""
    if entries:
        _recent_analyses(entries)
    if not is_owner():
        note(
            "Only analyses created in this browser are listed. If you started this server, open "
            "the link that it printed in the terminal to see all of yours."
        )
    elif count := store().visitors_analyses():
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Analyses stored by visitors: {count:,}.")
            delete = store().delete_visitors_analyses
            _confirmed("Delete visitors' analyses", "Delete them for good", delete, key="visitors")


def _recent_analyses(entries: Sequence[AnalysisSummary]) -> None:
    st.subheader("Recent analyses", anchor=_ANCHOR)
    for entry in entries[:_RECENT]:
        _entry(entry)
    if len(entries) > _RECENT:
        with st.expander(f"{len(entries) - _RECENT:,} older", type="compact"):
            for entry in entries[_RECENT:]:
                _entry(entry)
    with st.container(horizontal=True, vertical_alignment="center"):
        size = store().bytes_used() if is_owner() else sum(entry.bytes for entry in entries)
        note(f"{_megabytes(size)} of files, tags and notes are {_where()}.")
        _confirmed("Delete all", "Delete all for good", store().delete_all, key="delete-all")


def _entry(entry: AnalysisSummary) -> None:
    task = registry.TASKS.get(entry.task)
    facts = [
        task.title if task else entry.task,
        f"{entry.changed.astimezone():%d %b %Y, %H:%M}".lstrip("0"),
        _megabytes(entry.bytes),
    ]
    if entry.annotated:
        facts.append(f"{counted(entry.annotated, 'example')} tagged or noted")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            plain(entry.title),
            key=f"open:{entry.id}",
            disabled=task is None,
            on_click=partial(opening.go_to, entry.id, entry.task),
        )
        note(" · ".join(facts))
        delete = partial(store().delete, entry.id)
        _confirmed("Delete", "Delete for good", delete, key=f"delete:{entry.id}")
