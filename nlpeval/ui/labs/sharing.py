"""The menu that gives a page's link."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import streamlit as st

from nlpeval.ui.state import address
from nlpeval.ui.state.address import Query
from nlpeval.ui.widgets.prose import note

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@contextmanager
def share_menu(page: str, query: Query) -> Iterator[None]:
    """What is drawn within it stands above the link."""
    with st.popover("Share", icon=":material/link:", type="tertiary"), st.container(width=420):
        yield
        if (link := address.link(page, query)) is None:
            note("These sentences are too long to go in a link.")
            return
        st.code(link, language=None)
        if st.get_option("server.address") in _LOOPBACK:
            note("Only this computer can open it. To let a class in, see docs/lesson.md.")
        elif (host := urlsplit(link).hostname) in (*_LOOPBACK, "0.0.0.0"):
            note(f"For other machines, put this computer's address in place of {host}.")
