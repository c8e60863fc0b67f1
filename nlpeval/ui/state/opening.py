"""Going to a stored analysis: from a list, a saved file, or the command line."""

from dataclasses import dataclass

import streamlit as st

from nlpeval.core.analysis import Analysis
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.store.database import StoreError
from nlpeval.store.saved import archive
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.state import address
from nlpeval.ui.state.owner import store
from nlpeval.ui.widgets.prose import plain
from nlpeval.ui.widgets.uploads import upload_box

_DESTINATION = "destination"


@dataclass(frozen=True)
class Destination:
    analysis_id: str
    task: str


def go_to(analysis_id: str, task: str) -> None:
    """For a callback, in which Streamlit cannot change the page. The frame then does."""
    st.session_state[_DESTINATION] = Destination(analysis_id, task)


def take_destination() -> Destination | None:
    destination: Destination | None = st.session_state.pop(_DESTINATION, None)
    return destination


def open_saved_file(file: File) -> None:
    try:
        analysis = archive.unpack(file, TASKS)
        go_to(store().create(analysis), analysis.request.task)
    except InputError as error:
        st.toast(plain(error.message), duration="infinite")


def saved_file_uploader() -> None:
    label = f"A {archive.SUFFIX} file"
    upload_box(label, lambda files: open_saved_file(files[0]), key="saved-file")


def linked() -> tuple[str, Analysis] | None:
    """The stored analysis that the address names, on arrival."""
    if (analysis_id := address.arrived_with(address.ANALYSIS)) is None:
        return None
    stored = store().load(analysis_id)
    return None if stored is None else (analysis_id, stored)


@st.cache_resource(show_spinner=False)
def stored_once(_analysis: Analysis, identity: int) -> str | None:
    """What the server was started on is one analysis, however many tabs open it."""
    try:
        return store().create(_analysis)
    except StoreError:  # The first edit or tag tries again, and says why it fails.
        return None
