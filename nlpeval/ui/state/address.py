"""The page's address (its URL). Its query says what is shown, so links, Back and reloads work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode, urljoin

import streamlit as st

from nlpeval.ui.scripts import run_hidden_script

Query = Mapping[str, Sequence[str]]
# These parameter names are in users' links, so they must never change.
MODE, DATA, PUBLIC_SET, ANALYSIS = "mode", "data", "set", "analysis"
_MAX_LENGTH = 8000  # Common servers refuse longer addresses.
_MAX_REPLACED = 50


@dataclass
class Address:
    """The URL of one browser tab. It distinguishes the user's navigation from the app's changes.

    Attributes:
        page: The path of the open page.
        arrival: The query, if the user has just arrived by a link, a reload or Back. Else `None`.
        page_query: Parameters that the open page adds to every address that it writes.
        has_changes: Whether a widget has changed the state since the address was last written.
    """

    page: str | None = None
    arrival: Query | None = None
    page_query: Query = field(default_factory=dict)
    has_changes: bool = False
    _is_new_page: bool = False
    _pages_seen: int = 0
    _written: Query = field(default_factory=dict)
    _pending: Query | None = None  # For `address.js` to write when this run ends.
    _replaced: list[Query] = field(default_factory=list)  # The browser may still have any of these.

    def start_run(self, page: str) -> None:
        """Read the address before a page is drawn, and set `arrival`."""
        current = _current_query()
        self._is_new_page = page != self.page
        if self._is_new_page:
            # The navigation menu leads to an empty query, which means "as I left this page".
            has_arrived, self._replaced = bool(current), []
            self._pages_seen += 1
        else:
            has_arrived = current != self._written and current not in self._replaced
        # After a quick second click, the browser may not have the first click's address yet.
        self.arrival = current if has_arrived and not self.has_changes else None
        self.page, self.page_query, self.has_changes = page, {}, False
        self._written, self._pending = current, None

    def arrived_with(self, name: str) -> str | None:
        """Return a URL parameter, if the user has just arrived by a link, a reload or Back."""
        return next(iter((self.arrival or {}).get(name, ())), None)

    def push(self, query: Query) -> None:
        """Write the address as a new entry in the browser's history, so that Back undoes it."""
        wanted = _with_lists({**self.page_query, **query})
        was_replaced = bool(self._replaced)  # Then Streamlit does not know the real address.
        self.has_changes, self._replaced = False, []
        if self._is_new_page:  # The browser keeps the previous page's path until this run ends.
            self._pending = wanted if wanted and wanted != _current_query() else None
            return
        self._written = wanted
        if wanted != _current_query() or was_replaced:
            st.query_params.from_dict(wanted)

    def replace(self, query: Query) -> None:
        """Write the address without a history entry. Use it for what changes at each key press."""
        self._pending = _with_lists(query) if fits(query) else {}
        self._replaced = [*self._replaced[-_MAX_REPLACED:], self._written, self._pending]

    def finish_run(self) -> None:
        """Send the browser any address that is still to be written. Call it after the page."""
        if self._pending is not None:
            query = urlencode(self._pending, doseq=True)
            is_new_session = self._pages_seen == 1 and self._is_new_page
            data = {"page": self.page, "query": query, "isNewSession": is_new_session}
            # The event only has to start a run.
            run_hidden_script("address", data, key=None, reconnected=lambda _: None)
        self._is_new_page = False

    def link(self, query: Query) -> str:
        """Return the full URL of the open page with this query."""
        return urljoin(st.context.url or "/", f"{self.page}?{urlencode(query, doseq=True)}")


def fits(query: Query) -> bool:
    """Return whether a query is short enough for an address."""
    return len(urlencode(query, doseq=True)) <= _MAX_LENGTH


def _with_lists(query: Query) -> dict[str, list[str]]:
    return {name: list(values) for name, values in query.items()}


def _current_query() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}
