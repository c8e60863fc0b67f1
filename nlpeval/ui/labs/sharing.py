"""The Share menu, which shows the link to the open exercise or case."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import streamlit as st

from nlpeval.ui.prose import note
from nlpeval.ui.state.address import Query, fits
from nlpeval.ui.state.session import address
from nlpeval.ui.widgets.controls import flat

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@contextmanager
def share_menu(query: Query) -> Iterator[None]:
    """Show the menu. Whatever is drawn in the `with` block comes above the link."""
    with st.popover("Share", **flat("link")).container(width=420):
        yield
        if not fits(query):
            note("These sentences are too long to fit in a link.")
            return
        st.code(link := address().link(query), language=None)
        if st.get_option("server.address") in _LOOPBACK:
            note(
                "Only this computer can open the link. To share it with a class, see "
                "docs/how-to/teach.md."
            )
        elif (host := urlsplit(link).hostname) in (*_LOOPBACK, "0.0.0.0"):
            note(f"To open it on another machine, replace {host} with this computer's address.")
