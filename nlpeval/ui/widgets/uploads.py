"""An upload box. It hands over its files at once, since Streamlit drops them on a page change."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from nlpeval.core.files import File
from nlpeval.store.saved import archive
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.prose import showing_errors
from nlpeval.ui.state.address import ANALYSIS
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.session import session
from nlpeval.ui.widgets.controls import handle


def upload_box(label: str, take: Callable[[list[File]], None], *, key: str, **style: Any) -> None:
    """Show an upload box that passes its files to `take`. A `.nlpeval` file is opened instead."""
    uploads_so_far = st.session_state.get(f"{key}:uploads", 0)
    widget_key = f"{key}:{uploads_so_far}"  # A new key is the only way to empty the widget.

    def on_upload() -> None:
        # Until the browser has the empty box, each click reports the freed files again.
        reported = st.session_state.get(widget_key)
        entries = reported if isinstance(reported, list) else [reported]
        if uploads := [each for each in entries if isinstance(each, UploadedFile)]:
            files = [File(each.name, each.getvalue()) for each in uploads]
            handle(open_saved_file if files[0].suffix == archive.SUFFIX else take, files)
            st.session_state[f"{key}:uploads"] = uploads_so_far + 1
            _free(uploads)

    st.file_uploader(label, key=widget_key, on_change=on_upload, **style)


def open_saved_file(files: list[File]) -> None:
    """Copy the analysis in the first file into the store, and go to its page."""
    with showing_errors(partial(st.toast, duration="infinite")):
        analysis = archive.unpack(files[0], TASKS)
        path = TASKS[analysis.request.task].page.path
        session().destination = path, {ANALYSIS: [store().create(analysis)]}


def _free(uploads: Iterable[UploadedFile]) -> None:
    """Free Streamlit's copies of the uploads, which it would keep for the whole session.

    Streamlit has no public API for this.
    """
    context: Any = get_script_run_ctx()
    for upload in uploads:
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)
