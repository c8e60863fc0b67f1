"""Signs of work in progress, and its end when the visitor no longer waits for it."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.runtime.scriptrunner import StopException

from nlpeval.ui.widgets.prose import plain
from nlpeval.utils.cancellation import listening

_SECONDS_BETWEEN_LOOKS = 0.05
# Any click ends the page's run. The next run may want the same work, and has this long to say so.
_GRACE_SECONDS = 0.5


@contextmanager
def working(message: str) -> Iterator[None]:
    """A spinner, and with it whatever the library reports of its progress.

    The work stops if the tab is closed, or the visitor asks for something else.
    """
    place = st.empty()
    box, thread, logger = place.container(), threading.get_ident(), logging.getLogger("nlpeval")
    status = box.empty()

    class Progress(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                with suppress(StopException):  # Work stops only at a checkpoint.
                    status.caption(plain(record.getMessage()))

    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler := Progress())
    try:
        with box, st.spinner(message, show_time=True), listening(_Watch()):
            yield
    finally:
        logger.removeHandler(handler)
        place.empty()


class _Watch:
    """Listens at checkpoints, and raises once the page's run has been over for a moment."""

    def __init__(self) -> None:
        self._next_look = -math.inf
        self._is_over = False

    def __call__(self) -> None:
        if time.monotonic() < self._next_look:
            return
        try:
            _raise_if_run_is_over()
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        except StopException:
            if self._is_over:
                raise
            self._is_over = True
            self._next_look = time.monotonic() + _GRACE_SECONDS


def _raise_if_run_is_over() -> None:
    """Streamlit does that whenever the session's state is read, and sends the browser nothing."""
    st.session_state.get("visited")
