"""Signs of work in progress."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from nlpeval.ui.widgets.prose import plain


@contextmanager
def working(message: str) -> Iterator[None]:
    """A spinner, and with it whatever the library reports of its progress."""
    place = st.empty()
    box, thread, logger = place.container(), threading.get_ident(), logging.getLogger("nlpeval")
    status = box.empty()

    class Progress(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                status.caption(plain(record.getMessage()))

    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler := Progress())
    try:
        with box, st.spinner(message, show_time=True):
            yield
    finally:
        logger.removeHandler(handler)
        place.empty()
