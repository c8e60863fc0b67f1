"""A spinner for slow work, which also cancels the work when the user no longer waits for it."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.runtime.scriptrunner import StopException  # Streamlit has no public name for it.

from nlpeval.ui.prose import plain
from nlpeval.utils.cancellation import listening

_SECONDS_BETWEEN_CHECKS = 0.05
# Any click ends the page's run. The next run may want the same work, and has this long to ask.
_GRACE_SECONDS = 0.5


@contextmanager
def working(message: str) -> Iterator[None]:
    """Show a spinner, with any progress messages that the library logs.

    The work is cancelled if the tab is closed, or if the user asks for something else.
    """
    placeholder = st.empty()
    box, thread = placeholder.container(), threading.get_ident()
    status, logger = box.empty(), logging.getLogger("nlpeval")

    class ProgressHandler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                with suppress(StopException):  # Work may stop only at a checkpoint.
                    status.caption(plain(record.getMessage()))

    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler := ProgressHandler())
    try:
        with box, st.spinner(message, show_time=True), listening(_CancelWhenRunEnds()):
            yield
    finally:
        logger.removeHandler(handler)
        placeholder.empty()


class _CancelWhenRunEnds:
    """A callback for long computations, which stops them soon after the page's run has ended."""

    def __init__(self) -> None:
        self._next_check = -math.inf
        self._is_over = False

    def __call__(self) -> None:
        if time.monotonic() < self._next_check:
            return
        try:
            _raise_if_run_is_over()
            self._next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        except StopException:
            if self._is_over:
                raise
            self._is_over = True
            self._next_check = time.monotonic() + _GRACE_SECONDS


def _raise_if_run_is_over() -> None:
    """Read the session's state, which makes Streamlit raise if the run should stop."""
    st.session_state.get("session")
