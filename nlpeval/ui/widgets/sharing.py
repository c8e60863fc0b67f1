"""The menu that gives a page's link."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import streamlit as st

from nlpeval.ui import address
from nlpeval.ui.address import Query
from nlpeval.ui.widgets.prose import note
from nlpeval.ui.work import is_own_machine

_NAMES_FOR_ONESELF = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


@contextmanager
def share_menu(page: str, query: Query) -> Iterator[None]:
    """What is drawn within it stands above the link."""
    with st.popover("Share", icon=":material/link:", type="tertiary"), st.container(width=420):
        yield
        if (link := address.link(page, query)) is None:
            note("These sentences are too long to go in a link.")
            return
        st.code(link, language=None)
        if is_own_machine():
            note("Only this computer can open it. To let a class in, see docs/lesson.md.")
        elif (host := urlsplit(link).hostname) in _NAMES_FOR_ONESELF:
            note(f"For other machines, put this computer's address in place of {host}.")
