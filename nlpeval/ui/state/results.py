"""The server's one cache of results. It goes by content, so a reload or a colleague reuses it."""

import threading
import time

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from nlpeval.core.request import Request
from nlpeval.reporting.results.result import AnyResult
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.state import memory
from nlpeval.ui.state.shelf import Shelf

_SPARE_BYTES = 64 * 2**20
_BYTES_WORTH_A_PAUSE = 32 * 2**20
_SECONDS_BETWEEN_ROUNDS = 1.0


def run(task: AnyTask, request: Request) -> AnyResult:
    """The request's result, which stays cached while it is the last that this tab asked for."""
    context = get_script_run_ctx(suppress_warning=True)
    return task.run(request, _shelf().cache_for(request, context.session_id if context else ""))


@st.cache_resource(show_spinner=False)
def _shelf() -> Shelf:
    memory.limit_slack()
    shelf = Shelf(_SPARE_BYTES)
    threading.Thread(target=_keep_tidy, args=[shelf], name="nlpeval-tidy", daemon=True).start()
    return shelf


def _keep_tidy(shelf: Shelf) -> None:
    """In a thread of its own, so that no click waits for results to be sized."""
    dropped = 0
    while True:
        time.sleep(_SECONDS_BETWEEN_ROUNDS)
        trimmed = shelf.trim(_is_present)
        for visitor in trimmed.visitors:
            memory.free_downloads(visitor)
        dropped += trimmed.size
        if dropped >= _BYTES_WORTH_A_PAUSE:
            memory.give_back()
            dropped = 0


def _is_present(visitor: str) -> bool:
    return not runtime.exists() or runtime.get_instance().is_active_session(visitor)
