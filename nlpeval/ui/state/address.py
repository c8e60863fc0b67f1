"""The page's address, which holds what is shown. A reload, Back and a link all arrive by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode, urljoin

import streamlit as st

from nlpeval.ui.scripts import component

Query = Mapping[str, Sequence[str]]
MODE, DATA, PUBLIC_SET, ANALYSIS = "mode", "data", "set", "analysis"  # Links are kept.
_MAX_LENGTH = 8000  # Longer addresses are refused by common servers.
_MOST_BEHIND = 50


@dataclass
class _Address:
    page: str | None = None
    written: Query = field(default_factory=dict)
    arrival: Query | None = None
    has_changes: bool = False
    is_new_page: bool = False
    pages_seen: int = 0
    unwritten: Query | None = None
    rewritten: list[Query] = field(default_factory=list)  # The browser may still have any of these.
    of_page: Query = field(default_factory=dict)  # What the page adds to any address on it.


def _address() -> _Address:
    address: _Address = st.session_state.setdefault("address", _Address())
    return address


def _current() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def enter(page: str) -> None:
    """Call before a page is drawn. The navigation leads to a bare address, and to what was left."""
    address, current = _address(), _current()
    if page != address.page:
        is_news, address.rewritten = bool(current), []
        address.pages_seen += 1
    else:
        is_news = current != address.written and current not in address.rewritten
    # After a quick second click, the browser may not have the first one's address yet.
    address.arrival = current if is_news and not address.has_changes else None
    address.is_new_page, address.unwritten = page != address.page, None
    address.page, address.written, address.has_changes, address.of_page = page, current, False, {}


def arrival() -> Query | None:
    """The address, if it was not this page that wrote it."""
    return _address().arrival


def arrived_with(key: str) -> str | None:
    return next(iter((arrival() or {}).get(key, ())), None)


def note_change() -> None:
    """Call when a widget has changed what the address should hold."""
    _address().has_changes = True


def remembered_choice(key: str, name: str, options: Sequence[str], default: str) -> str:
    """What the address says under `name` on arrival; else what was chosen last."""
    if arrival() is not None:
        st.session_state[key] = arrived_with(name)
    chosen: str = st.session_state.get(key) or default
    return chosen if chosen in options else default


def choose(key: str, value: str) -> None:
    st.session_state[key] = value
    note_change()


def set_for_page(query: Query) -> None:
    """Add parameters to every address that this run writes."""
    _address().of_page = {**_address().of_page, **query}


def write(query: Query) -> None:
    """Each new address is a step for Back, so a run writes only one."""
    address = _address()
    wanted = {key: list(each) for key, each in {**address.of_page, **query}.items()}
    was_rewritten = bool(address.rewritten)  # Then `_current` is not what the browser shows.
    address.has_changes, address.rewritten = False, []
    if address.is_new_page:  # The browser still has the last page's path, until this run ends.
        address.unwritten = wanted if wanted and wanted != _current() else None
        return
    address.written = wanted
    if wanted != _current() or was_rewritten:
        st.query_params.from_dict(wanted)


def rewrite(query: Query) -> bool:
    """For what changes with each key press: no step for Back. Gives whether it fits."""
    address, fits = _address(), _fits(query)
    address.unwritten = {key: list(each) for key, each in query.items()} if fits else {}
    address.rewritten = [*address.rewritten[-_MOST_BEHIND:], address.written, address.unwritten]
    return fits


def link(page: str, query: Query) -> str | None:
    """A page's whole address, if it is not too long."""
    relative = f"{page}?{urlencode(query, doseq=True)}"
    return urljoin(st.context.url or "/", relative) if _fits(query) else None


def _fits(query: Query) -> bool:
    return len(urlencode(query, doseq=True)) <= _MAX_LENGTH


def complete() -> None:
    """Call after a page is drawn."""
    address = _address()
    if address.unwritten is not None:
        query = urlencode(address.unwritten, doseq=True)
        is_new_session = address.pages_seen == 1 and address.is_new_page
        data = {"page": address.page, "query": query, "isNewSession": is_new_session}
        # A reconnection only has to start a run.
        component("address.js")(data=data, on_reconnected_change=lambda: None)
    address.is_new_page = False
