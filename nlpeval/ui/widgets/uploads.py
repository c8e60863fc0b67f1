"""A box that hands its uploads over at once, since Streamlit forgets them when its page is left."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from nlpeval.core.files import File
from nlpeval.ui.state.memory import free_uploads


def upload_box(
    label: str,
    take: Callable[[list[File]], None],
    *,
    key: str,
    takes_several: bool = False,
    hint: str | None = None,
) -> None:
    uploads_so_far = st.session_state.get(f"{key}:uploads", 0)
    widget_key = f"{key}:{uploads_so_far}"  # A new key is the only way to empty the widget.

    def hand_over() -> None:
        # Until the browser has the empty box, each click reports the files that were freed.
        reported = st.session_state.get(widget_key)
        entries = reported if isinstance(reported, list) else [reported]
        if uploads := [each for each in entries if isinstance(each, UploadedFile)]:
            take([File(each.name, each.getvalue()) for each in uploads])
            st.session_state[f"{key}:uploads"] = uploads_so_far + 1
            free_uploads(uploads)

    st.file_uploader(
        label, accept_multiple_files=takes_several, key=widget_key, help=hint, on_change=hand_over
    )
